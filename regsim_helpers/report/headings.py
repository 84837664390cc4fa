"""The code names of results, in words."""

import pandas as pd

# Any other name is its own words, with spaces for its underscores.
WORDS = {
    "absorbed": "Parameters absorbed",
    "adj_r2": "Adjusted R²",
    "adjusted_p": "p-value, allowing for the number of terms",
    "aic": "AIC",
    "aicc": "AIC, corrected for few rows",
    "beta": "Standardised slope",
    "bic": "BIC",
    "bound": "Slope at worst, with a confounder as strong as another term",
    "breusch_pagan": "Breusch–Pagan",
    "car": "CAR score, squared",
    "conf_high": "Interval, high end",
    "conf_low": "Interval, low end",
    "change_percent": "Change, in percent",
    "cooks": "Cook's distance",
    "df": "Degrees of freedom",
    "dropped": "Rows left out",
    "durbin_watson": "Durbin–Watson",
    "ei": "Efficiency indicator",
    "exaggeration": "Overstated by",
    "f": "F statistic",
    "f_p": "p-value of F",
    "first": "Gain in R² if entered first",
    "gvif": "Generalised variance inflation",
    "included": "Mean slope with it",
    "johnson": "Johnson's weight",
    "last": "Gain in R² if entered last",
    "left_out": "Mean slope without it",
    "log_share": "The correlation's part of the log contribution",
    "loglik": "Log-likelihood",
    "mae": "Mean absolute error",
    "mape": "Mean absolute error, in percent",
    "mpe": "Mean error, in percent",
    "missing_information": "Share of the information that is missing",
    "n": "Rows",
    "n_advised": "Rows advised",
    "n_for_power": "Rows for 80% power",
    "n_for_precision": "Rows for a margin of half the effect",
    "p": "p-value",
    "partial_r2": "Partial R²",
    "partial": "Partial correlation",
    "pratt": "Pratt's measure",
    "press": "Sum of squared leave-one-out errors",
    "r": "Correlation with the response",
    "r2": "R²",
    "r2_others": "R² on the other predictors",
    "r2_response": "Its partial R² with the response",
    "r2_term": "Its partial R² with the term",
    "rank_high": "Worst rank",
    "rank_low": "Best rank",
    "ri": "Relation index",
    "rm_r": "Reference-matrix correlation",
    "rm_r_std": "Reference-matrix correlation, standardised",
    "robustness_value_alpha": "Robustness value for significance",
    "se": "Standard error",
    "semipartial": "Semipartial correlation",
    "shapley": "Shapley share",
    "share": "Contribution over R²",
    "sigma": "Residual standard deviation",
    "standardized": "Standardised residual",
    "sum_sq": "Sum of squares",
    "t": "t statistic",
    "tipping_chance": "Rows that plain noise would need",
    "tipping_chance_draws": "Simulated tables",
    "tipping_chance_rows": "Rows that plain noise would need",
    "tipping_conf": "Interval without them",
    "tipping_estimate": "Slope without them",
    "tipping_p": "p-value without them",
    "tipping_rows": "Rows that tip the test",
    "tipping_share": "Their share of all rows",
    "type_s": "Wrong sign when significant",
    "uncentred": "R² is uncentred (1 if so)",
    "vif": "Variance inflation",
    "within_r2": "R² within the absorbed effects",
}
ENDINGS = {"mcse": "Monte Carlo error", "low": "low end", "high": "high end"}
# In these sheets the columns are the user's own names, and in those the rows are code names too.
USERS_COLUMNS, CODED_ROWS = (
    ["Correlations", "Reference matrix", "Segment shares"],
    ["Fit", "Residual tests", "Audit"],
)


def in_words(sheet: str, table: pd.DataFrame) -> pd.DataFrame:
    table = table if sheet in USERS_COLUMNS else table.rename(columns=heading)
    table = table.rename(index=heading) if sheet in CODED_ROWS else table
    return table.rename_axis(table.index.name and heading(str(table.index.name)))


def heading(name: str) -> str:
    stem, _, ending = name.rpartition("_")
    if name not in WORDS and stem and ending in ENDINGS:
        return f"{heading(stem)}, {ENDINGS[ending]}"
    return WORDS.get(name) or name.replace("_", " ").capitalize()
