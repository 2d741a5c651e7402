"""Reading photometry, labels and tables, and writing results."""
