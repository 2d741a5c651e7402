"""Distance classifiers for any table of numbers. Nothing here knows astronomy."""
