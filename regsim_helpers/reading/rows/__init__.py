"""The rows of a text file or a sheet that are no observations."""
