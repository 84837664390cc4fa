"""Which terms explain R²."""
