"""`cimport` follows the core's layers. import-linter checks the Python modules."""

import re
from graphlib import TopologicalSorter

from helpers.paths import PROJECT_DIRECTORY

CORE_DIRECTORY = PROJECT_DIRECTORY / "src" / "adaboost_fast" / "_core"
DIRECT_DEPENDENCIES = {
    "testing": ["tree"],
    "boosting": ["samples"],
    "tree": ["split"],
    "split": ["histogram"],
    "histogram": ["samples", "data"],
    "predict": ["data"],
    "samples": ["runtime"],
    "data": ["runtime"],
    "runtime": ["kernels"],
    "kernels": [],
}
IMPORT_PATTERN = re.compile(r"^from \.(?:\.(\w+)\.)?(\w+) c?import", re.MULTILINE)


def list_allowed_packages(package):
    dependencies = DIRECT_DEPENDENCIES[package]
    return {package}.union(*map(list_allowed_packages, dependencies))


def read_import_graph():
    """Map each (package, module) to those that its .pyx or .pxd file imports."""
    graph = {}
    for path in CORE_DIRECTORY.glob("*/*.p[xy][dx]"):
        package = path.parent.name
        graph.setdefault((package, path.stem), set()).update(
            (other_package or package, module)
            for other_package, module in IMPORT_PATTERN.findall(path.read_text())
        )
    assert ("histogram", "_histogram_builder") in graph["split", "_stump"]
    return graph


def test_modules_import_only_from_lower_layers():
    assert not [
        (module, imported)
        for module, imports in read_import_graph().items()
        for imported in imports
        if imported[0] not in list_allowed_packages(module[0])
    ]


def test_modules_have_no_import_cycle():
    TopologicalSorter(read_import_graph()).prepare()  # raises CycleError
