"""The dense operators in plain NumPy, written for clarity and not for speed. They assume valid input."""

from . import geometric
from ._gather_scatter import *
from ._lookup import *
from ._masks import *
from ._rearrange import *
from ._shapes import *
from ._slices import *
from ._sorting import *
