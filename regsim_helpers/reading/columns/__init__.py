"""What a column holds, judged by its own cells."""
