"""The `variable` set."""
