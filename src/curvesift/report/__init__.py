"""Figures and pages. They draw results and compute none."""
