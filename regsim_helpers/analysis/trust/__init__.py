"""A verdict on each slope."""
