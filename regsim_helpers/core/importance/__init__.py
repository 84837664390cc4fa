"""Ways to divide R² among terms."""
