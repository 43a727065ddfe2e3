"""Writes the table of lowest opsets into the manual: python -m tests.onnx.opset_table"""

import collections
import re
from pathlib import Path

import paddle_ops_jax as pj
from tests.support.cases import CASES

PAGE = Path(__file__).parents[2] / "docs" / "onnx.md"


def render_page():
    opsets_by_operator, operators_by_opsets = collections.defaultdict(set), collections.defaultdict(list)
    for case in CASES:
        if case.traceable:
            opsets_by_operator[case.operator].add(pj.onnx.export(case.run, *case.make_arrays()).opset_import[0].version)
    for operator, opsets in opsets_by_operator.items():
        operators_by_opsets[", ".join(map(str, sorted(opsets)))].append(f"`{operator}`")
    rows = "".join(f"| {opsets} | {' '.join(names)} |\n" for opsets, names in sorted(operators_by_opsets.items()))
    table = f"<!-- opsets -->\n\n| Opset | Operators |\n|---|---|\n{rows}\n<!-- end -->"
    return re.sub(r"(?s)<!-- opsets -->.*<!-- end -->", table, PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(render_page())
