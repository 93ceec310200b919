"""The public surface is deliberate, and imports point one way."""

import ast
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

import sklearn_mtm

PACKAGE = Path(sklearn_mtm.__file__).parent
DOCS = Path(__file__).parent.parent / "docs"
PUBLIC = ["sklearn_mtm"] + [
    module.name
    for module in pkgutil.walk_packages(sklearn_mtm.__path__, "sklearn_mtm.")
    if "._" not in module.name
]


def test_the_reference_lists_exactly_what_is_public():
    listed = re.findall(r"^ +~(\S+)$", (DOCS / "api.rst").read_text(), re.MULTILINE)
    offered = {
        f"{module}.{name}"
        for module in PUBLIC
        for name in import_module(module).__all__
    }
    assert sorted(listed) == sorted(offered - set(PUBLIC))


@pytest.mark.parametrize("name", PUBLIC)
def test_nothing_else_looks_public(name):
    module = import_module(name)
    visible = {one for one in vars(module) if not one.startswith("_")}
    assert {one for one in visible if f"{name}.{one}" not in PUBLIC} <= {
        *module.__all__
    }


def test_imports_point_down_the_documented_layers():
    text = (DOCS / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \|(.*?)\|", text, re.MULTILINE)
    layer = {name: int(n) for n, row in rows for name in re.findall(r"`(\w+)`", row)}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if own.startswith("__"):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(
                "sklearn_mtm"
            ):
                for alias in node.names:
                    other = f"{node.module}.{alias.name}".split(".")[1]
                    is_public = own == "_cli" and other in sklearn_mtm.__all__
                    if not is_public and other not in (own, "__version__"):
                        assert layer[other] < layer[own], (path, other)


def test_the_command_imports_only_public_names():
    for path in (PACKAGE / "_cli").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                assert not any("sklearn_mtm" in alias.name for alias in node.names)
            module = getattr(node, "module", "")
            if module.startswith("sklearn_mtm") and "._cli" not in module:
                assert module in PUBLIC, path
                offered = {*import_module(module).__all__, "__version__"}
                assert {alias.name for alias in node.names} <= offered, path


def test_neural_libraries_are_imported_in_one_place_and_only_on_use():
    pattern = r"^( *)(?:from|import) (?:torch|transformers|sentence_transformers)\b"
    found = [
        (path.name, bool(indent))
        for path in PACKAGE.rglob("*.py")
        for indent in re.findall(pattern, path.read_text("utf-8"), re.MULTILINE)
    ]
    assert found == [("_runtimes.py", True)]
