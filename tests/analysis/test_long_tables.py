"""A table that is read in parts gives what it gives in memory."""

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers.reading import storage

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")


@pytest.fixture(scope="module")
def table():
    """A level, a decimal and a gap that first appear in the last rows."""
    rows = rs.Scenario([1, 0.5, 0.2], 0.5, n=3000).sample()
    rows["region"] = [*["north", "south"] * 1497, *["east"] * 6]
    rows["visits"] = (5 * rows.pop("x3")).round()
    rows.loc[2990, "visits"], rows.loc[2995, "visits"], rows.loc[7, "x1"] = 1.6, np.nan, np.nan
    return rows.assign(w=np.arange(3000) % 5 + 0.5)


@pytest.fixture(params=["csv", "parquet", "dask"])
def streamed(request, table, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "CHUNK_CELLS", 2500)
    monkeypatch.setattr(storage, "MEMORY_CELLS", 2500)
    if request.param == "dask":
        return pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=7)
    path = tmp_path / f"long.{request.param}"
    written = {"float_format": "%.17g", "na_rep": "?"} if request.param == "csv" else {}
    getattr(table, f"to_{request.param}")(path, index=False, **written)
    return path


def results(analysis, new):
    tables = ["coefficients", "indicators", "reference_matrix", "terms", "rows", "dfbetas", "tests"]
    return {name: getattr(analysis, name) for name in tables} | {
        "fit": analysis.fit.to_frame(),
        "predict": analysis.predict(new),
        "importance": analysis.importance(resamples=20),
        "shrinkage": analysis.shrinkage("ridge").coefficients,
        "confounding": analysis.confounding("x2", by="region"),
        "changes": analysis.changes(analysis.rows.cooks.idxmax()),
        "findings": analysis.findings[["topic", "serious"]],
    }


@pytest.mark.parametrize(
    "model",
    [
        {"response": "y"},
        {"response": "y ~ x1 * region + x2 + I(visits**2) + C(w)", "weights": "w", "errors": "hc3"},
    ],
)
def test_every_table_is_the_same(table, streamed, model):
    analysis = rs.analyze(streamed, **model)
    assert analysis.engine.specification.dataset.streamed
    ours, expected = (results(a, table.head()) for a in [analysis, rs.analyze(table, **model)])
    for name, frame in expected.items():
        # A CSV file's rows are numbered as in a spreadsheet.
        same_labels = ours[name].set_axis(frame.index) if name in {"rows", "dfbetas"} else ours[name]
        pd.testing.assert_frame_equal(same_labels, frame, rtol=1e-6, atol=1e-9, obj=name)
    assert (
        rs.compare(rs.analyze(streamed, "y ~ x2"), rs.analyze(streamed, "y ~ x2 + x1")).n.tolist()
        == [2999] * 2
    )


def test_a_transform_that_needs_all_rows_gets_them(table, streamed):
    ours, expected = (rs.analyze(data, "y ~ center(x1)").coefficients for data in (streamed, table))
    pd.testing.assert_frame_equal(ours, expected)
