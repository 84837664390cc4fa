"""What the residuals and the predictors show."""
