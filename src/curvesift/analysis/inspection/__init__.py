"""The numbers that reports draw."""
