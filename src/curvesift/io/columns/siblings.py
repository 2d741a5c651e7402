"""Columns that are named after a brightness: its error, and its band."""

import re
from collections.abc import Sequence

import pyarrow as pa

from curvesift.bands import WAVELENGTHS, band_name
from curvesift.errors import InputError
from curvesift.io.columns.names import bare, key, words
from curvesift.io.columns.times import time_columns

_ERROR_WORDS = ("uncertainty", "error", "sigma", "err", "unc", "sig")
_KIND_WORDS = {"mag": r"mag(?:nitude)?", "flux": "flux"}
# With one of these, a column that speaks of a magnitude or a flux holds something else than the measurement.
_OTHER_WORDS = (
    "e d l f lim limit limiting zp zero zeropoint flag sys system ref reference template comp check host"
    " sky background bkg abs absolute mean median min max peak snr unit units"
)


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", bare(name))


def is_error(name: str) -> bool:
    return any(word in _ERROR_WORDS or word.endswith(("err", "error")) for word in words(name))


def is_plain_brightness(name: str, kind: str) -> bool:
    """Whether the name speaks of a magnitude or of a flux, and of nothing like its error or its limit."""
    own = words(name)
    speaks = any(re.fullmatch(rf"\w*{_KIND_WORDS[kind]}", word) for word in own)
    return speaks and not is_error(name) and own.isdisjoint(_OTHER_WORDS.split())


def error_beside(value: str, names: Sequence[str], band: str = "") -> str | None:
    """The column named as the error of `value`, as `e_Vmag` is of `Vmag`; or of its band, as `g_err` is."""
    stems = [_squashed(value), *([band, f"{band}mag", f"mag{band}"] if band else [])]
    others = {name: _without_error_word(_squashed(name)) for name in names if name != value}
    # Case first, as R and r may both be there.
    for same in (str, str.lower):
        for stem in stems:
            for name, rests in others.items():
                if same(stem) in map(same, rests):
                    return name
    return None


def _without_error_word(name: str) -> list[str]:
    lower = name.lower()
    rests = [name[:at] + name[at + len(word) :] for word in _ERROR_WORDS if (at := lower.find(word)) >= 0]
    return rests + [name[1:]] * (lower[:1] in "eds") + [name[:-1]] * lower.endswith("e")


def with_distinct_names(table: pa.Table) -> pa.Table:
    """With a number after each `err` of several. Other names that recur are refused if they could be used."""
    names = table.column_names
    if len(set(names)) == len(names):
        return table
    repeated = {name for name in names if names.count(name) > 1}
    numbered = {name for name in repeated if key(name) in (*_ERROR_WORDS, "e")}
    for name in sorted(repeated - numbered):
        if band_in(name) or is_error(name) or time_columns([name]) or re.search("mag|flux", key(name)):
            raise InputError(
                f"two columns are called {name!r}, and could each be meant: rename or remove one"
            )
    return table.rename_columns([f"err.{at}" if name in numbered else name for at, name in enumerate(names)])


def band_in(name: str) -> tuple[str, str, str] | None:
    """The band that a name such as `Vmag`, `flux_g` or `r` gives, as spelled and by name; and any kind."""
    text = bare(name)
    for kind, word in _KIND_WORDS.items():
        if found := re.fullmatch(rf"(?i)(.+?)[-_ ]*{word}|{word}[-_ ]*(.+)", text):
            spelling = found[1] or found[2]
            band = next((b for b in map(band_name, (spelling, spelling.upper())) if b in WAVELENGTHS), None)
            return (spelling, band, kind) if band else None
    return (text, band, "") if (band := band_name(text)) in WAVELENGTHS else None
