"""Imports point one way, from the command line down to the curves."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import curvesift

PACKAGE = Path(curvesift.__file__).parent
PLUMBING = {
    "display",
    "errors",
    "arrays",
    "wording",
    "compiled",
    "numba_hooks",
    "threads",
    "progress",
    "limits",
}
LOWEST_FIRST = [
    PLUMBING,
    {"curves", "bands", "brightness"},
    {"io"},
    {"features", "distance"},
    {"models", "simulate"},
    {"analysis"},
    {"report"},
    {"batch"},
    {"cli"},
    {"__main__"},
]
HEIGHT = {part: height for height, parts in enumerate(LOWEST_FIRST) for part in parts}


def imported_by(path):
    nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
    return {node.module.removeprefix("curvesift.") for node in nodes if node.module.startswith("curvesift.")}


IMPORTS = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): imported_by(path)
    for path in PACKAGE.rglob("*.py")
    if path.name != "__init__.py"
}
BETWEEN_PARTS = {
    (module.split(".")[0], other.split(".")[0]) for module, others in IMPORTS.items() for other in others
}


def test_no_part_imports_a_higher_one():
    assert [(part, other) for part, other in BETWEEN_PARTS if HEIGHT[other] > HEIGHT[part]] == []


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(IMPORTS)


def test_distance_knows_no_astronomy_and_only_the_entries_of_features_read_files():
    assert {other for part, other in BETWEEN_PARTS if part == "distance"} <= {"distance", *PLUMBING}
    readers = {module for module, others in IMPORTS.items() if any(o.startswith("io.") for o in others)}
    assert {module for module in readers if module.startswith("features.")} == {
        "features.sets",
        "features.periods",
    }


def test_every_public_name_loads():
    assert all(callable(getattr(curvesift, name)) for name in curvesift.__all__)
