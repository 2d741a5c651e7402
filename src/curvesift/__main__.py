"""`python -m curvesift`."""

from curvesift.cli.main import main

main()
