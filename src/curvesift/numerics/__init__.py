"""Compiled mathematics on arrays."""
