"""Limits on input, far above real use, past which it is refused at once."""

MAX_BANDS = 100
# Four years of Kepler's one-minute cadence are two million.
MAX_POINTS_PER_OBJECT = 10_000_000
