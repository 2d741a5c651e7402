"""Step 3 of reading: many files' observations as one `LightCurves`."""
