"""Labels and metadata."""

import pytest

import curvesift as cs

CURVES = {"id": [1, 2, 3], "time": [1, 1, 1], "mag": [15, 15, 15], "err": [0.1, 0.1, 0.1]}


@pytest.mark.parametrize(
    "text",
    [
        "object_id,label\n1,SN Ia\n2,AGN\n",
        "\ufeffMy labels, 2024\n\nID;Class\n1; SN\xa0Ia\n;\n# unsure\n2;AGN\n2;AGN\n3;\n",
        "id,target,true_target\n1.0,0,SN Ia\n2.0,0,AGN\n",
    ],
)
def test_labels_read_alike_however_they_were_typed(saved, text):
    assert cs.read_labels(saved(text)).rows() == [(1, "SN Ia"), (2, "AGN")]


def test_labels_are_text():
    assert cs.read_labels({"a": 90, "b": 42}).rows() == [("a", "90"), ("b", "42")]


def test_a_named_column_and_the_folds_are_read(saved):
    assert cs.read_labels(saved("id,type,fold\n007,90,2\n"), "Type").rows() == [("007", "90", 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,label,class\n1,a,b\n", "could each be the class"),
        ("id,label\n1,RRab\n1,EW\n", "object 1 has label 'RRab' in one row and 'EW'"),
        ("id,label\n1,Mira\n2,MIRA\n", "may be one class"),
        ("id,label\n1,Mira\n,EW\n", "row 2 has values but no id"),
        ("id,kind\n1,Mira\n", "--label-column"),
    ],
)
def test_doubtful_labels_are_refused(saved, text, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.read_labels(saved(text))


def test_metadata_takes_standard_names_and_unknown_stays_unknown(saved, caplog):
    path = saved("Object ID;hostgal_photoz;E(B-V);field\n2;-9;0,02;deep\n1;0,0;;wide\n9;0,5;0,1;wide\n")
    metadata = cs.read(CURVES, metadata=path).metadata
    assert {name: values.to_list() for name, values in metadata.items()} == {
        "redshift": [0, None, None],
        "mwebv": [None, 0.02, None],
        "field": ["wide", "deep", None],
    }
    assert "1 of 3 objects have no row" in caplog.text


def test_metadata_of_other_objects_is_refused():
    with pytest.raises(cs.InputError, match="none of its ids"):
        cs.read(CURVES, metadata={"id": ["01"], "redshift": [0.1]})


def positioned(ra, dec):
    points = {"object_id": [1, 2], "time": [1.0, 2.0], "mag": [15.0, 15.0], "err": [0.1, 0.1]}
    return cs.read(points, metadata={"object_id": [1, 2], "ra": ["10.5", ra], "dec": ["3", dec]})


@pytest.mark.parametrize(
    ("ra", "dec"),
    [("05:34:31.94", "-00:30:52.2"), ("5h34m31.94s", "-0d30m52.2s"), ("05 34 31.94", "−00 30 52.2")],
)
def test_sexagesimal_positions_are_read_as_astropy_reads_them(ra, dec):
    from astropy.coordinates import SkyCoord

    expected, found = SkyCoord(ra, dec, unit=("hourangle", "deg")), positioned(ra, dec).metadata
    assert found["ra"].to_list() == pytest.approx([10.5, expected.ra.deg])
    assert found["dec"].to_list() == pytest.approx([3, expected.dec.deg])


@pytest.mark.parametrize(
    ("ra", "dec", "named"), [("1O.5", "3", "1O.5"), ("10", "3,5", "3,5"), ("10", "120", "120")]
)
def test_a_malformed_position_is_named(ra, dec, named):
    with pytest.raises(cs.InputError, match=named):
        positioned(ra, dec)
