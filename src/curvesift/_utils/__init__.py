"""Plumbing that knows no astronomy."""
