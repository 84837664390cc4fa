"""From typed columns to a fit: formula, coding, usable rows, least squares and its errors."""
