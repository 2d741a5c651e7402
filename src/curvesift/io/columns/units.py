"""What the unit in a column's name means. Astropy is asked only about those that are not plain."""

import functools
import math
import re

# The parts in which a relative flux is counted.
_PARTS = {"ppm": 1e-6, "ppt": 1e-3, "%": 1e-2, "percent": 1e-2}
_JANSKY_ZERO_POINT = 8.9
# Spellings that astropy lacks, in lower case.
_SPELLINGS = {
    **{"sec": "s", "hr": "h", "jy": "Jy", "njy": "nJy", "mjy": "mJy", "microjy": "uJy"},
    **dict.fromkeys(("ujy", "µjy", "μjy", "mujy"), "uJy"),
}
_NANOMAGGY_ZERO_POINT = 22.5
_CLOCK = re.compile(r"jd|^(ut|utc|tdb|tai|tt)$", re.IGNORECASE)


@functools.lru_cache(256)
def _size(unit: str, target: str) -> float | None:
    """So many of `target` make one `unit`; None if it is no unit of that kind."""
    if not re.fullmatch(r"[^\W\d]+", unit):
        return None
    from astropy import units

    for word in (unit, unit.lower(), unit.lower().removesuffix("s")):
        # "MJy" is a unit of its own, but no star is measured in it.
        parsed = units.Unit(_SPELLINGS.get(word.lower(), word), parse_strict="silent")
        if parsed.is_equivalent(target):
            return float(parsed.to(target))
    return None


def days_per(unit: str) -> float | None:
    """The length of a unit of time; None for anything else."""
    if unit.lower() in ("d", "day", "days"):
        return 1.0
    return None if _CLOCK.search(unit) else _size(unit, "d")


def is_time_unit(unit: str) -> bool:
    """Whether it is a length of time, or the name of a clock such as BJD."""
    return bool(_CLOCK.search(unit) or days_per(unit))


def zero_point_of(unit: str) -> float | None:
    """The AB magnitude of a flux of one such unit; None if it has none."""
    if unit.lower().startswith(("nanomagg", "nmgy")):
        return _NANOMAGGY_ZERO_POINT
    janskys = _size(unit, "Jy") if re.search(r"(?i)jy|jansky", unit) else None
    return None if janskys is None else round(_JANSKY_ZERO_POINT - 2.5 * math.log10(janskys), 9)


def magnitudes_per(unit: str) -> float:
    return 1e-3 if unit.lower() in ("mmag", "millimag") else 1.0


def part_of(unit: str) -> float | None:
    """The share of the whole that one part per million, thousand or hundred is."""
    return _PARTS.get(unit.lower())
