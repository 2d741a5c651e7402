"""The search for an object's physical period."""
