"""Step 1 of reading: from bytes to a `RawTable`."""
