"""How fragile one coefficient is."""
