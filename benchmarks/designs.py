"""Long fits, clusters and absorbed effects, beside the tools that are fastest at them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
import pyfixest

import regsim_helpers as rs

from .analysis import coefficients, ours
from .inputs import csv_file, folder, table
from .timing import Race, in_r

MILLION = 1_000_000


def report(frame: pl.DataFrame, **options: str) -> pl.DataFrame:
    """The table of coefficients with their errors and intervals, as ours is."""
    predictors = [name for name in frame.columns if name != "y"]
    return frame.select(pds.lin_reg_report(*predictors, target="y", add_bias=True, **options))


def panel(n: int, *levels: int) -> pd.DataFrame:
    """Ten predictors, and rows dealt at random to each `g1` … whose effects are in `y` and `x1`."""
    rows, rng = table(n, 10), np.random.default_rng(2)
    for i, count in enumerate(levels, 1):
        rows[f"g{i}"] = codes = rng.integers(count, size=n)
        rows[["x1", "y"]] += rng.normal(size=(count, 2))[codes]
    return rows


def fixest(rows: pd.DataFrame, formula: str) -> Callable[[], object]:
    """On the same rows, which R reads before its clock starts."""
    path = folder() / "panel.bin"
    rows.to_numpy(float).T.tofile(path)
    names = ", ".join(f'"{name}"' for name in rows)
    setup = f"""setFixest_nthreads(1); setFixest_notes(FALSE)
        d <- data.frame(matrix(readBin("{path.as_posix()}", "double", {rows.size}), {len(rows)}))
        names(d) <- c({names}); d$g1 <- as.integer(d$g1); d$g2 <- as.integer(d$g2)
        job <- function() coeftable(feols({formula}, d, cluster = ~g1)); invisible(job())"""
    return partial(in_r, setup, "job()", "fixest")


def races() -> Iterator[Race]:
    rows, path = table(MILLION, 20).copy(), csv_file(MILLION, 20)
    frame, predictors = pl.from_pandas(rows), list(rows.columns.drop("y"))
    fit, robust = ours("coefficients", rows), ours("coefficients", rows, errors="hc3")
    yield Race("Fit, a million × 20", fit, "polars-ds", partial(report, frame), 2)
    slopes = partial(frame.select, pds.lin_reg(*predictors, target="y", add_bias=True))
    yield Race("The same, against slopes without errors", fit, "polars-ds", slopes)
    yield Race("The same with HC3", robust, "polars-ds", partial(report, frame, std_err="hc3"), 1.5)
    from_text = ours("coefficients", path)
    yield Race("The same from CSV", from_text, "Polars and polars-ds", lambda: report(pl.read_csv(path)), 0.8)
    once = partial(coefficients, rows, cov_type="HC3")
    yield Race("All of `trust`, a million × 20", ours("trust", rows), "one statsmodels HC3 fit", once, 1)

    plain = "y ~ " + " + ".join(predictors[:10])
    grouped = panel(MILLION, 50_000, 200)
    for job, formula, errors, floor in [
        ("Clusters (CR1), a million × 10 in 50,000 groups", plain, "cr1", 2),
        ("The same with our default, the jackknife", plain, "cr3", None),
        ("CR1, absorbing 50,000 and 200 levels", f"{plain} | g1 + g2", "cr1", 2),
    ]:
        fitted = partial(rs.analyze, grouped, formula, cluster="g1", errors=errors)
        yield Race(
            job, lambda fitted=fitted: fitted().coefficients, "fixest", fixest(grouped, formula), floor
        )
    few = panel(20_000, 200)
    yield Race(
        "Jackknife, 20,000 × 10 in 200 clusters",
        lambda: rs.analyze(few, plain, cluster="g1").coefficients,
        "pyfixest",
        lambda: pyfixest.feols(plain, few, vcov={"CRV3": "g1"}).tidy(),
        2,
    )
