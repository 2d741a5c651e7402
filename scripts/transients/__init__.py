"""The recipe of the built-in `transients` model: `python -m scripts.transients.train`."""
