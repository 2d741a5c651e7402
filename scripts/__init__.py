"""Scripts that maintain the package. Run them from the repository, as `python -m scripts.NAME`."""
