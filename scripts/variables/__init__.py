"""The recipe of the built-in `variables` model."""
