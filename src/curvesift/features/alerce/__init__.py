"""The `alerce` set."""
