"""The error that bad input raises, and how its advice names a setting."""

from contextvars import ContextVar

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)

# Where the keyword is not the option's own name.
_KEYWORDS = {
    "column": "columns=",
    "band": "bands=",
    "class_weight": "class_weights=",
    "object": "object_id=",
    "label_column": "read_labels(column=)",
    "difference": "difference=True",
    "total": "difference=False",
    "no_level": "level=False",
    "tune": "tune=True",
    "kaggle": "kaggle=True",
}


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the file, the cause and what to do."""


def option(name: str, value: object = "", /, **pairs: object) -> str:
    """A setting as its user types it: `--band R=r` to the command, and `bands={'R': 'r'}` in Python."""
    if not ON_COMMAND_LINE.get():
        return _KEYWORDS.get(name, f"{name}=") + (repr(pairs or value) if pairs or value != "" else "")
    values = [f"{key}={one}" for key, one in pairs.items()] or [str(value)]
    return " ".join(f"--{name.replace('_', '-')} {one}".rstrip() for one in values)
