"""What every figure shares: type, colours and markers."""

from collections.abc import Sequence
from typing import Any

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#666666", "#E4E4E4"
_COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK)
_MARKERS = "os^vDPX<>p"

STYLE: dict[str, Any] = {
    "font.size": 8,
    # Hinted letters are measured narrower than a PDF or a browser draws them.
    "text.hinting": "no_hinting",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    # A fixed place spares matplotlib from measuring every tick to find one.
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "curvesift",
    **{f"{axis}tick.labelsize": 7.5 for axis in "xy"},
    **{f"{axis}tick.direction": "in" for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
}

# Bands that are seen together differ in both colour and marker.
_BANDS = {
    **{"u": (BLUE, "v"), "g": (GREEN, "o"), "r": (RED, "s"), "i": (ORANGE, "^"), "z": (PURPLE, "D")},
    **{"y": (INK, "p"), "Y": (INK, "X"), "U": (PURPLE, "v"), "B": (SKY, "^"), "V": (BLUE, "o")},
    **{"R": (ORANGE, "D"), "I": (RED, "v"), "J": (SKY, "P"), "H": (ORANGE, "X"), "K": (INK, "<")},
    **{"Ks": (INK, ">"), "BP": (BLUE, "^"), "G": (GREEN, "D"), "RP": (RED, "P"), "c": (SKY, "o")},
    **{"o": (ORANGE, "s"), "B_E": (BLUE, "o"), "R_E": (RED, "s"), "V_CSS": (BLUE, "o")},
}


def series_style(index: int) -> tuple[str, str]:
    """The colour and marker of a class, model or metric. No two of the first 70 share both."""
    return _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]


def band_styles(bands: Sequence[str]) -> list[tuple[str, str]]:
    """Each band's colour and marker: fixed for the known ones, and for others a colour not yet in use."""
    taken = {_BANDS[band][0] for band in bands if band in _BANDS}
    spare = iter(sorted(range(len(bands) + len(_COLOURS)), key=lambda at: series_style(at)[0] in taken))
    return [_BANDS.get(band) or series_style(next(spare)) for band in bands]
