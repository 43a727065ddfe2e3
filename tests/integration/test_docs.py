"""The examples in the docstrings, the manual and the README run and print what they show."""

import doctest
import importlib
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
import paddle_ops_jax.sparse
from paddle_ops_jax._dispatch.registry import OPERATORS
from tests.support.case import get_attribute
from tests.support.subprocesses import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
PUBLIC_FUNCTIONS = sorted(
    {*OPERATORS, "onnx.export", "onnx.save", *(name for name in pj.__all__ if callable(getattr(pj, name)))}
)


def assert_examples_pass(text, name):
    """Run the examples in `text`, of which there must be at least one."""
    test = doctest.DocTestParser().get_doctest(text, {"pj": pj, "jax": jax, "jnp": jnp, "np": np}, name, name, 0)
    results = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(test)
    assert results.failed == 0
    assert results.attempted == len(test.examples) > 0


def imports_module(page, module):
    return re.search(rf"(?m)^\s*>>> (import (.*, )?|from ){module}\b", page.read_text()) is not None


def make_page_parameter(page):
    return pytest.param(page, id=page.name, marks=pytest.mark.paddle if imports_module(page, "paddle") else ())


@pytest.mark.parametrize("name", PUBLIC_FUNCTIONS)
def test_docstring_examples(name):
    assert_examples_pass(get_attribute(pj, name).__doc__, name)


@pytest.mark.parametrize("page", [make_page_parameter(page) for page in PAGES if ">>>" in page.read_text()])
def test_page_examples(page, tmp_path, monkeypatch, request):
    if imports_module(page, "paddle"):
        request.getfixturevalue("paddle")
    if imports_module(page, "onnxruntime"):
        importlib.import_module("tests.support.onnx_runtime")  # Skips if onnxruntime is not installed.
    monkeypatch.chdir(tmp_path)
    assert_examples_pass(page.read_text(), page.name)


def test_every_python_block_is_a_doctest():
    blocks = [
        (page.name, code)
        for page in PAGES
        for code in re.findall(r"(?s)```(?:pycon|python|py)\n(.*?)```", page.read_text())
    ]
    # The exception requires jax2onnx, so the plugin's tests run it.
    assert [name for name, code in blocks if ">>>" not in code] == ["onnx.md"]
