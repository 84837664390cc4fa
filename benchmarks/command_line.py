"""Whole commands, start-up included, beside the script that one would write."""

from collections.abc import Iterator
from functools import cache, partial

from .inputs import csv_file
from .timing import Race, Seconds, best_time, command

SCRIPT = """
import sys, numpy as np, pandas as pd, statsmodels.api as sm
data = pd.read_csv(sys.argv[1])
x = pd.get_dummies(data.drop(columns="y"), drop_first=True, dtype=float)
print(sm.OLS(data.y, sm.add_constant(x)).fit().summary())
print(np.linalg.inv(np.corrcoef(x.T)).diagonal())
"""
TABLES = ["--tables", "coefficients", "indicators"]


def races() -> Iterator[Race]:
    yield Race(
        "`regsim --help`",
        command("-m", "regsim_helpers", "--help"),
        "importing NumPy",
        command("-c", "import numpy"),
    )
    for name, shape, floor in [
        ("100 rows", (100, 10), 2),
        ("1 GB", (10_000_000, 10), 2),
        ("a million rows with a factor", (1_000_000, 10, 20), None),
    ]:
        path = csv_file(*shape)
        usual = ["-m", "regsim_helpers", "analyze", path, "--response", "y"]
        script = cache(partial(best_time, command("-c", SCRIPT, path)))
        for job, arguments, least in [
            (f"`regsim analyze --tables coefficients indicators`, {name}", TABLES, floor),
            ("The same, with the default output and its verdicts", [], None),
        ]:
            peer = "pandas and statsmodels script"
            yield Race(job, command(*usual, *arguments), peer, lambda s=script: Seconds(s()), least)
