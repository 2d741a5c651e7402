"""The anomaly score."""
