"""Which terms to keep."""
