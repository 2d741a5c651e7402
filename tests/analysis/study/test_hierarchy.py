import pytest

import curvesift as cs
from curvesift.analysis.study.hierarchy import read_hierarchy


def test_a_table_gives_each_class_its_parent(tmp_path):
    (tmp_path / "tree.csv").write_text("Parent,class\nSN,90\nSN,42\nall,SN\n,all\n")
    assert read_hierarchy(tmp_path / "tree.csv") == {"90": "SN", "42": "SN", "SN": "all"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("class,parent\nA,B\nB,A\n", "loop"),
        ("class,parent\nA,A\n", "loop"),
        ("class,parent\nA,B\nA,C\n", "keep one"),
        ("one,other\nA,B\n", "class and parent"),
    ],
)
def test_what_is_no_tree_is_refused(tmp_path, text, cause):
    (tmp_path / "tree.csv").write_text(text)
    with pytest.raises(cs.InputError, match=rf"tree\.csv.*{cause}"):
        read_hierarchy(tmp_path / "tree.csv")
