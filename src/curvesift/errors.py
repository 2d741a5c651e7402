"""The error that bad input raises."""

import re

_KEYWORDS = {
    "--column": "columns={ROLE: NAME}",
    "--band": "bands={BAND: NAME_OR_WAVELENGTH}",
    "--label-column": "read_labels(..., column=)",
    "--class-weight": "class_weights=",
    "--object": "object_id=",
    "--difference": "difference=True",
    "--total": "difference=False",
    **{
        f"--{name.replace('_', '-')}": f"{name}="
        for name in "metadata zero_point features use min_period model like copies tune holdout".split()  # noqa: SIM905
    },
}


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the file, the cause and the mend.

    A mend names the command's option. A note, which only a traceback shows, names the keyword.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        for option in dict.fromkeys(re.findall(r"--[a-z-]+", message)):
            if option in _KEYWORDS:
                self.add_note(f"In Python, {option} is {_KEYWORDS[option]}")
