"""From the text of a formula to variables and terms."""
