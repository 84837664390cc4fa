"""Multiple imputation by chained equations, on arrays."""
