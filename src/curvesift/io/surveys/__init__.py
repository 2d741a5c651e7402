"""Step 2 of reading: what a table's columns mean, as `Observations`."""
