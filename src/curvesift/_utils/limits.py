"""Limits on input, far above real use, past which it is refused at once; and the memory budget."""

MAX_BANDS = 100
# Four years of Kepler's one-minute cadence are two million.
MAX_POINTS_PER_OBJECT = 10_000_000
# An alert in a list of alerts is four levels deep.
MAX_NESTING = 12
MAX_ARCHIVES_IN_ARCHIVES = 3
# Photometry packs to no less than a thirtieth. Up to the second number, any ratio will do.
MAX_UNPACKING_RATIO = 200
FREE_UNPACKED_BYTES = 100_000_000

# The budget of a run, unless the user gives another.
DEFAULT_MEMORY = "2GB"
