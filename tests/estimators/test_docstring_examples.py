"""The examples in the package's docstrings."""

import doctest
import importlib
from pathlib import Path

import pytest

import adaboost_fast


def find_modules_with_examples():
    package_directory = Path(adaboost_fast.__file__).parent
    for path in sorted(package_directory.rglob("*.py")):
        if ">>> " in path.read_text(encoding="utf-8"):
            parts = path.relative_to(package_directory.parent).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__")


@pytest.mark.parametrize("module_name", list(find_modules_with_examples()))
def test_docstring_examples_pass(module_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    module = importlib.import_module(module_name)
    results = doctest.testmod(module, optionflags=doctest.ELLIPSIS)
    assert results.attempted
    assert not results.failed
