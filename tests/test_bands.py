import math

import pytest

from curvesift.bands import band_name, by_wavelength, wavelength
from curvesift.errors import InputError


@pytest.mark.parametrize("spelling", ["g", "zg", "ZTF_g", "ztfg", "LSST-g", "sdss::g", "g_ZTF"])
def test_surveys_spell_one_band_in_many_ways(spelling):
    assert band_name(spelling) == "g"


def test_case_is_kept_and_numbers_mean_something_only_in_their_survey():
    assert [band_name(name) for name in ("G", "R", "1")] == ["G", "R", "1"]
    assert (band_name("1", "ztf"), band_name("2", "ztf"), band_name("2", "plasticc")) == ("g", "r", "r")
    assert band_name("3", "ztf") == band_name("3", "plasticc") == "i"


def test_the_user_renames_bands_and_gives_wavelengths():
    choices = {"R": "r", "X": "6200", "g": 4700}
    assert [band_name(name, choices=choices) for name in ("R", "X", "zg")] == ["r", "X", "g"]
    assert [wavelength(name, choices) for name in ("X", "g")] == [6200, 4700]
    assert math.isnan(wavelength("Q"))
    with pytest.raises(InputError, match="ångströms"):
        wavelength("X", {"X": 0.62})


def test_unknown_wavelengths_come_last():
    bands = [(name, wavelength(name)) for name in ("Q", "r", "A", "u")]
    assert [name for name, _ in by_wavelength(bands)] == ["u", "r", "A", "Q"]


def test_an_instrument_s_name_beside_a_band_s_does_not_hide_it():
    spellings = {
        **{"CFA3K-B/q": "B", "CSP-n/i": "V", "Swope_B": "B", "MEGACAMPSF::z": "z", "g'": "g", "r.ztf": "r"},
        **{"UVW2.uvot": "UVW2", "W1.wise": "W1", "Swift_W1": "UVW1", "bessellv": "V", "orange": "o"},
        **{"Rl": "R", "Ic": "I", "iP1": "i", "814W": "F814W", "B-V": "B-V", "V_CSS": "V_CSS", "g+r": "g+r"},
    }
    assert {spelling: band_name(spelling) for spelling in spellings} == spellings
    assert band_name("Swope_B", choices={"Swope_B": 4400}) == "Swope_B"
