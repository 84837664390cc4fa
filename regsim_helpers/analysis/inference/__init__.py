"""Estimates, tests and predictions."""
