"""Rows that do not belong with the rest, and what they do to the slopes."""
