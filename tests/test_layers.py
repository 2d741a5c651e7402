"""Imports point one way, from the command line down to the curves."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import curvesift

PACKAGE = Path(curvesift.__file__).parent
PLUMBING = {"_utils", "_version", "errors"}
LOWEST_FIRST = [
    PLUMBING,
    {"numerics"},
    {"curves", "bands", "photometry"},
    {"io"},
    {"features", "distance"},
    {"models", "simulate"},
    {"analysis"},
    {"report"},
    {"batch"},
    {"cli"},
    {"__main__", ""},
]
HEIGHT = {part: height for height, parts in enumerate(LOWEST_FIRST) for part in parts}
NODES = {
    ".".join(part for part in path.relative_to(PACKAGE).with_suffix("").parts if part != "__init__"): list(
        ast.walk(ast.parse(path.read_text("utf-8")))
    )
    for path in PACKAGE.rglob("*.py")
}


def imported_by(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "curvesift":
            home = node.module.partition(".")[2]
            for name in node.names:
                yield inner if (inner := f"{home}.{name.name}".lstrip(".")) in NODES else home


IMPORTS = {module: set(imported_by(nodes)) for module, nodes in NODES.items()}
BETWEEN_PARTS = {
    (module.split(".")[0], other.split(".")[0]) for module, others in IMPORTS.items() for other in others
}


def test_no_part_imports_a_higher_one():
    assert [(part, other) for part, other in BETWEEN_PARTS if HEIGHT[other] > HEIGHT[part]] == []


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(IMPORTS)


def test_nothing_is_imported_by_a_string_or_a_relative_path():
    nodes = [node for some in NODES.values() for node in some]
    assert not {getattr(node, "id", getattr(node, "attr", "")) for node in nodes} & {
        "import_module",
        "__import__",
    }
    assert not any(node.level for node in nodes if isinstance(node, ast.ImportFrom))


def test_no_two_classes_share_a_name():
    names = Counter(node.name for some in NODES.values() for node in some if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_distance_knows_no_astronomy_and_only_the_entries_of_features_read_files():
    assert {other for part, other in BETWEEN_PARTS if part == "distance"} <= {"distance", *PLUMBING}
    readers = {module for module, others in IMPORTS.items() if any(o.startswith("io.") for o in others)}
    assert {module for module in readers if module.startswith("features.")} == {
        "features.extract",
        "features.frequencies",
        "features.periods",
    }
