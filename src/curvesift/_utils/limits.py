"""Limits on input, far above real use, past which it is refused at once; and the memory budget."""

MAX_BANDS = 100
# Four years of Kepler's one-minute cadence are two million.
MAX_POINTS_PER_OBJECT = 10_000_000

# The budget of a run, unless the user gives another.
DEFAULT_MEMORY = "2GB"
