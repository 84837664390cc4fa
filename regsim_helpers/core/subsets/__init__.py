"""The fit of every subset of terms, and the best of each size."""
