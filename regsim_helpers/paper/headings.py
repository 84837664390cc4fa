"""The headings that chapters print in place of the code's names for simulated results."""

import re

import pandas as pd

HEADINGS = {
    "term": "Predictor",
    "rho": "ρ",
    "sigma": "σ",
    "n": "Rows",
    "true": "True slope",
    "ei": "EI",
    "t2": "t²",
    "abs_t": "|t|",
    "vif": "VIF",
    "ei_grouped": "EI, grouped",
    "t2_grouped": "t², grouped",
    "vif_grouped": "VIF, grouped",
    "sd": "SD",
    "emp_se": "Simulated SD",
    "exact_sd": "Exact SD",
    "type_s": "Type S",
    "mean_rd": "Mean |RD|",
    "r2": "R²",
    "true_r2": "True R²",
    "high_ei": "EI above 0.5",
}


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """The table with words for the names of its columns and its index."""
    return table.rename(columns=_heading).rename_axis([_heading(name) for name in table.index.names])


def _heading(name: object) -> object:
    if name in HEADINGS:
        return HEADINGS[str(name)]
    # A name with a digit or a symbol, such as x10, stays as it is.
    is_words = isinstance(name, str) and re.fullmatch("[a-z_ ]+", name)
    return str(name).replace("_", " ").capitalize() if is_words else name
