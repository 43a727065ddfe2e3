"""The type stubs describe the functions and methods that exist at run time."""

import ast

import paddle_ops_jax.frontend as frontend

from .generate_stubs import PACKAGE_DIRECTORY, generate_stubs


def test_stubs_are_up_to_date():
    outdated = [path.name for path, content in generate_stubs().items() if path.read_text() != content]
    assert outdated == [], "run python -m tests.frontend.generate_stubs"


def test_stub_declares_every_public_name():
    declared_names = set()
    for node in ast.walk(ast.parse((PACKAGE_DIRECTORY / "__init__.pyi").read_text())):
        match node:
            case ast.FunctionDef(name=name) | ast.alias(asname=str(name)) | ast.Name(id=name, ctx=ast.Store()):
                declared_names.add(name)
    assert declared_names == {name for name in vars(frontend) if not name.startswith("_")} | {"sparse"}
