"""What a text file says about its object above the header."""

import re

from curvesift.io.columns.names import METADATA, ROLES, key

_PATTERNS = {
    "object_id": re.compile(r"\A(Gaia\d\d\w+)\s"),
    "ra": re.compile(r"Requested input R\.A\. = *(\S+)"),
    "dec": re.compile(r"Requested input Dec\. = *(\S+)"),
}
# As in SALT2's lists and sncosmo's tables.
_AT_LINE = re.compile(r"(?m)^@(\S+)[ \t]+(\S+)")
_NAMES = {**METADATA, "object_id": f"{ROLES['object_id']} sn"}


def keywords_in(preamble: bytes) -> dict[str, str]:
    """The object's id and metadata: from `@name value` lines, or a line of names over one of values."""
    if preamble.count(b"\n") < 2:
        return {}
    text = preamble.decode("utf-8-sig")
    stated = {key(name): value for name, value in _AT_LINE.findall(text)}
    names, values = (line.split() for line in text.splitlines()[:2])
    if len(names) == len(values) > 1 and set(map(key, names)) <= set(" ".join(_NAMES.values()).split()):
        stated |= dict(zip(map(key, names), values, strict=True))
    found = {role: [stated[name] for name in keys.split() if name in stated] for role, keys in _NAMES.items()}
    matches = {role: match[1] for role, pattern in _PATTERNS.items() if (match := pattern.search(text))}
    return {role: each[0] for role, each in found.items() if each} | matches
