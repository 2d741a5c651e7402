"""Saying how a table was understood."""

import re
from collections.abc import Mapping, Sequence

from curvesift.io.columns.names import key, unit
from curvesift.io.surveys.formats import PLAIN
from curvesift.io.surveys.observations import Account
from curvesift.io.surveys.roles import Roles

# Columns that could change what the others mean.
_WEIGHTY = re.compile(
    r"flag|qual|grade|valid|mask|lim(it|$|mag)|upper|detect(ed)?$|saturat|^zp|zp$|zerop|^(mag|zp)?sys(tem)?$"
    r"|^(good|ok|use|keep|outlier|status|phase)$|^(time|date|ut|[hbm]*jd)(utc|tdb|obs)?$"
)
_ORDER = ("object_id", "time", "time of day", "band", "mag", "flux", "mag_err", "flux_err")


def account_of(
    roles: Roles,
    names: Sequence[str],
    sources: Mapping[str, Sequence[str]],
    details: Mapping[str, str],
    scale: str,
) -> Account:
    """`names` are the file's own columns, `sources` those behind a column that reading made of them, and
    `details` what else there is to say of a role."""
    layout, by_role = roles.layout, dict[str, list[str]]()
    worked_from = [name for name in names if key(name) in layout.reads.split()]
    for column, role in roles.used.items():
        by_role.setdefault(role, []).extend(sources.get(column, [column] if column in names else []))
    phrases = []
    for role in dict.fromkeys([*(role for role in _ORDER if role in by_role or role in details), *by_role]):
        # What is said of the time includes its unit.
        own = ", ".join(
            name.partition(" (")[0] if role == "time" else name
            for name in dict.fromkeys(by_role.get(role, ()))
        )
        detail = details.get(role, "")
        if own or detail:
            phrases.append(
                f"{role} from {own}{detail and f' ({detail})'}"
                if own
                else f"{role}{'' if detail.startswith('from') else ':'} {detail}"
            )
    phrases += [f"worked out from {', '.join(worked_from)}"] if worked_from else []
    used = {*worked_from, *(name for each in by_role.values() for name in each)}
    unused = [name for name in names if name and name not in used and not name.startswith("_")]
    weighty = [name for name in unused if _WEIGHTY.search(key(name)) or _WEIGHTY.search(unit(name).lower())]
    choices = {
        role: ", ".join(by_role.get(role, ())) for role in ("object_id", "time", "band", "mag", "flux")
    }
    return Account(
        layout.name, "; ".join(phrases), scale, unused, weighty if layout is PLAIN else [], choices
    )
