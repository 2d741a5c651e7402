"""The classes of the built-in model: their periods, their colours, and where their examples come from."""

from typing import NamedTuple

import numpy as np

from curvesift.models.period_rules import AS_FOUND, IF_SECURE, NO_PERIOD, ONE_WAVE, TWO_WAVES
from scripts.variables import simulated
from scripts.variables.observing import Colours


class StarClass(NamedTuple):
    """`periods` are far wider than the catalogues', so that only an impossible one is outside.

    `stretches` and `amplitudes` are the factors that carry a labelled star to the rest of its class.
    """

    reading: int
    periods: tuple[float, float]
    needs_period: bool
    colours: Colours
    stretches: tuple[float, float] = (0.85, 1.2)
    amplitudes: tuple[float, float] = (0.7, 1.4)


ANY = (0.0, np.inf)
# Rough ranges for each kind of star's temperature. A hot star or a disc is bright in u.
_A_TO_F, _HOT = Colours((-0.1, 0.9), (-1.1, -0.7), 0.5, 1.0), Colours((-1.5, -0.4), (-0.4, 0.3), 1.2, 0.3)
_FIELD = Colours((0.0, 4.0), (-0.9, -0.45), 0.7, 0.15)
UNKNOWN = "unknown"
CLASSES = {
    "RRab": StarClass(
        ONE_WAVE, (0.25, 1.5), True, _A_TO_F._replace(slope=(0.3, 0.95)), (0.96, 1.04), (0.75, 1.25)
    ),
    "RRc": StarClass(
        ONE_WAVE, (0.15, 0.7), True, _A_TO_F._replace(slope=(-0.1, 0.55)), (0.96, 1.04), (0.75, 1.25)
    ),
    "RRd": StarClass(
        ONE_WAVE, (0.2, 0.7), True, _A_TO_F._replace(slope=(0.1, 0.65)), (0.97, 1.03), (0.75, 1.3)
    ),
    "CEP": StarClass(
        ONE_WAVE, (0.2, 300), True, Colours((0.6, 2.0), (-1.0, -0.6), 1.5, 1.25), (0.92, 1.2), (0.7, 1.3)
    ),
    "T2CEP": StarClass(
        AS_FOUND, (0.7, 300), True, Colours((0.5, 2.2), (-1.0, -0.6), 0.8, 1.1), (0.9, 1.15), (0.85, 1.6)
    ),
    "DSCT": StarClass(ONE_WAVE, (0.005, 0.4), True, _A_TO_F, (0.5, 1.05), (0.4, 1.4)),
    "EA": StarClass(
        AS_FOUND, (0.03, np.inf), True, _FIELD._replace(slope=(-1.0, 3.0)), (0.8, 3.5), (0.3, 1.3)
    ),
    "EW": StarClass(TWO_WAVES, (0.15, 600), True, _FIELD._replace(slope=(0.0, 2.7)), (0.92, 1.5), (0.5, 1.3)),
    "LPV": StarClass(
        ONE_WAVE, (5, np.inf), False, Colours((3.0, 8.0), (-1.2, 1.0), 1.0, 1.4), (0.6, 1.3), (0.4, 2.0)
    ),
    "ROT": StarClass(
        AS_FOUND, (0.1, 400), True, Colours((-0.5, 4.5), (-0.9, -0.4), 0.4, 0.7), amplitudes=(0.4, 1.2)
    ),
    "NONE": StarClass(NO_PERIOD, ANY, False, _FIELD._replace(slope=(-0.7, 5.0))),
    "AGN": StarClass(
        NO_PERIOD, ANY, False, Colours((0.0, 1.7), (-0.35, 0.25), 0.15, 0.6), (0.7, 1.4), (0.8, 1.5)
    ),
    "YSO": StarClass(IF_SECURE, ANY, False, Colours((2.5, 6.0), (-0.3, 1.3), 1.5, 0.8), (0.7, 1.4)),
    "CV": StarClass(
        IF_SECURE, ANY, False, Colours((-0.4, 1.6), (-0.2, 0.5), 0.5, 0.4), amplitudes=(0.9, 1.6)
    ),
    "MICROLENS": StarClass(NO_PERIOD, ANY, False, Colours((0.8, 3.5), (-0.9, -0.45), 2.5, 0.0)),
    "BE": StarClass(IF_SECURE, ANY, False, _HOT._replace(amplitude_slope=-0.6)),
    "GDOR": StarClass(ONE_WAVE, (0.2, 8), True, Colours((-1.2, 0.8), (-1.0, -0.2), 0.4, 0.9)),
    "BCEP": StarClass(ONE_WAVE, (0.07, 0.7), True, _HOT),
    "ACYG": StarClass(IF_SECURE, ANY, False, _HOT._replace(slope=(-1.3, 0.3))),
    "TRANSIT": StarClass(AS_FOUND, (0.15, np.inf), True, _FIELD._replace(amplitude_slope=0.0)),
    "FLARE": StarClass(IF_SECURE, ANY, False, Colours((3.0, 6.0), (-0.9, 0.0), 0.1, 2.0)),
    UNKNOWN: StarClass(NO_PERIOD, ANY, False, Colours((-1.0, 4.0), (-1.2, 0.5), 0.7, 0.5)),
}

# The share of each class that is taken to be brighter than about 12 mag, where it is not `USUALLY_BRIGHT`.
USUALLY_BRIGHT = 0.25
BRIGHT = {"AGN": 0.002, "MICROLENS": 0.005, "CV": 0.03, "YSO": 0.06, "LPV": 0.4, UNKNOWN: 0.1}
BRIGHT |= dict.fromkeys(("RRab", "RRc", "RRd"), 0.12) | dict.fromkeys(("BE", "ACYG", "BCEP", "GDOR"), 0.55)

# Set, its labels, our class, copies of its stars' own points, and of their cycles at other times.
# With the simulated stars, these numbers are the model's prior.
REAL = (
    ("crts", ("RRab",), "RRab", 900, 1200),
    ("crts", ("Blazhko",), "RRab", 200, 0),
    ("eros", ("RRL_RRab",), "RRab", 350, 250),
    ("sdss_rrlyrae", ("RRab",), "RRab", 600, 450),
    ("hipparcos_ogle", ("RR Lyrae, Fundamental Mode",), "RRab", 150, 100),
    ("crts", ("RRc",), "RRc", 700, 800),
    ("eros", ("RRL_RRc", "RRL_RRe"), "RRc", 350, 250),
    ("sdss_rrlyrae", ("RRc",), "RRc", 200, 200),
    ("hipparcos_ogle", ("RR Lyrae, First Overtone",), "RRc", 50, 50),
    ("crts", ("RRd",), "RRd", 200, 0),
    ("eros", ("RRL_RRd",), "RRd", 350, 300),
    ("hipparcos_ogle", ("RR Lyrae, Double Mode",), "RRd", 120, 80),
    ("ogle_cepheids", ("CEP_F",), "CEP", 450, 600),
    ("ogle_cepheids", ("CEP_1O", "CEP_2O"), "CEP", 250, 300),
    ("ogle_cepheids", ("CEP_F/1O", "CEP_1O/2O"), "CEP", 450, 0),
    ("eros", ("CEPH_1O",), "CEP", 150, 0),
    ("hipparcos_ogle", ("Classical Cepheid",), "CEP", 300, 300),
    ("hipparcos_ogle", ("Multiple Mode Cepheid",), "CEP", 150, 0),
    ("crts", ("CepII",), "T2CEP", 550, 450),
    ("hipparcos_ogle", ("Population II Cepheid", "RV Tauri"), "T2CEP", 150, 100),
    ("crts", ("DSCT",), "DSCT", 300, 450),
    ("hipparcos_ogle", ("Delta Scuti", "SX Phoenicis", "Lambda Bootis Variable"), "DSCT", 300, 100),
    ("kepler_delta_scuti", ("DSCT",), "DSCT", 60, 0),
    ("crts", ("EA",), "EA", 800, 900),
    ("eros", ("EB_ED",), "EA", 400, 300),
    ("ztf_eclipsing", ("EA",), "EA", 150, 150),
    ("hipparcos_ogle", ("Algol (Beta Persei)",), "EA", 350, 100),
    ("crts", ("EW_EB",), "EW", 1000, 1200),
    ("eros", ("EB_ESD",), "EW", 450, 400),
    ("hipparcos_ogle", ("Beta Lyrae", "W Ursae Majoris"), "EW", 500, 400),
    ("crts", ("LPV",), "LPV", 1000, 300),
    ("hipparcos_ogle", ("Mira", "Semiregular Pulsating Variable"), "LPV", 800, 100),
    ("crts", ("Rotational",), "ROT", 500, 150),
    ("hipparcos_ogle", ("Chemically Peculiar Stars", "Ellipsoidal"), "ROT", 200, 100),
    ("crts_field", ("non-transient",), "NONE", 1500, 0),
    ("sdss_quasars", ("QSO",), "AGN", 1300, 0),
    ("ztf_yso", ("YSO",), "YSO", 1400, 0),
    ("hipparcos_ogle", ("T Tauri", "Herbig AE/BE Star"), "YSO", 100, 0),
    ("ogle_dwarf_novae", ("DN",), "CV", 1200, 0),
    ("aavso_novae", ("nova",), "CV", 120, 0),
    ("ogle2_be", ("Be",), "BE", 450, 0),
    ("hipparcos_ogle", ("Gamma Doradus", "Slowly Pulsating B-stars"), "GDOR", 200, 0),
    ("hipparcos_ogle", ("Beta Cephei",), "BCEP", 130, 0),
    ("hipparcos_ogle", ("Periodically variable supergiants", "Wolf-Rayet", "S Doradus"), "ACYG", 350, 0),
    ("ztf_supernovae", ("SNIa", "SNII", "SNIbc", "SNIIn", "SLSN-I"), UNKNOWN, 900, 0),
    ("slsne", ("SLSN-I",), UNKNOWN, 150, 0),
)
# Catalina's fastest rotational stars are what other surveys call EW, and its slowest are red giants.
CATALOGUE_PERIODS = {("crts", "ROT"): (1.0, 50.0)}
SIMULATED = (
    ("NONE", 6000, simulated.constant),
    ("DSCT", 1400, simulated.delta_scuti),
    ("LPV", 3800, simulated.red_giant),
    ("ROT", 1200, simulated.rotator),
    ("AGN", 2200, simulated.quasar),
    ("YSO", 1200, simulated.young_star),
    ("CV", 2000, simulated.cataclysmic),
    ("MICROLENS", 4600, simulated.microlens),
    ("BE", 500, simulated.be_star),
    ("GDOR", 600, simulated.gamma_doradus),
    ("BCEP", 200, simulated.beta_cephei),
    ("ACYG", 200, simulated.supergiant),
    ("TRANSIT", 450, simulated.transit),
    ("FLARE", 300, simulated.flare_star),
    (UNKNOWN, 1800, simulated.nothing_known),
)
