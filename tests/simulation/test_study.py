import json
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest

import regsim_helpers as rs
from regsim_helpers import limits

SMALL = rs.paper_scenarios([0.3, 0.9], [100], n=200)


@pytest.mark.parametrize("method", ["moments", "rows"])
def test_a_seed_decides_whatever_the_workers_the_neighbours_or_the_length(method):
    def draws(scenarios=SMALL, reps=1200, **options):
        return rs.simulate(scenarios, reps, method=method, **options).draws

    whole = draws()
    pd.testing.assert_frame_equal(draws(n_jobs=2), whole, check_exact=True)
    assert draws(SMALL[1], 7).estimate.tolist() == whole.query("scenario == 1 and rep < 7").estimate.tolist()
    assert not whole.estimate.duplicated().any()
    assert not draws(reps=7, seed=2).estimate.isin(whole.estimate).any()


def test_more_jobs_than_cores_take_the_cores(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert len(rs.simulate(SMALL, reps=2, n_jobs=10**9).models) == 4


def test_performance_is_what_the_draws_give():
    study = rs.simulate(SMALL[1], reps=2500)
    draws, ours = study.draws.query("term == 'x3'"), study.performance.set_index("term").loc["x3"]
    error, critical = draws.estimate - 10, rs.core.ols.critical_t(189)
    significant = draws.estimate[draws.t.abs() > critical]
    expected = {
        "bias": error.mean(),
        "bias_mcse": error.sem(),
        "emp_se": error.std(),
        "rmse": np.sqrt((error**2).mean()),
        "coverage": (error.abs() <= critical * draws.se).mean(),
        "power": len(significant) / 2500,
        "wrong_sign": (draws.estimate < 0).mean(),
        "type_s": (significant < 0).mean(),
        "exaggeration": significant.abs().mean() / 10,
        "exaggeration_mcse": significant.abs().sem() / 10,
    }
    assert ours[list(expected)].to_dict() == pytest.approx(expected)
    by_model = study.draws.assign(rd=study.draws.rd.abs()).groupby("rep").rd.max()
    np.testing.assert_array_equal(study.models.max_rd, by_model)


def test_monte_carlo_errors_match_the_spread_between_studies():
    design = rs.Scenario([0.3], n=12)
    reruns = pd.concat(rs.simulate(design, 1500, seed, keep_draws=False).performance for seed in range(200))
    for name in [column.removesuffix("_mcse") for column in reruns if column.endswith("_mcse")]:
        assert reruns[f"{name}_mcse"].mean() == pytest.approx(reruns[name].std(), rel=0.2), name


def test_measure_joins_draws_and_models_by_shape():
    def measure(moments):
        return {"r2_of_two": rs.OLS(moments.subset([4, 5])).r2, "slope": rs.OLS(moments).slopes}

    study = rs.simulate(SMALL, reps=10, measure=measure, n_jobs=2)
    assert (study.models.r2_of_two < study.models.r2).all()
    assert study.draws.slope.tolist() == study.draws.estimate.tolist()


def test_undefined_values_are_nan_with_a_reason():
    with pytest.warns(rs.AnalysisWarning) as caught:
        study = rs.simulate(rs.Scenario([1, 0], means=[0, 1]), reps=20)
    assert ["zero for x2" in str(caught[0].message), "mean is zero for x1" in str(caught[1].message)] == [
        True
    ] * 2
    assert study.draws.rd.isna().tolist() == [False, True] * 20
    assert study.draws.rm_r.isna().all()
    assert study.models.max_rd.notna().all()
    assert study.performance.wrong_sign.isna().tolist() == [False, True]


def test_scenarios_may_differ_in_terms_and_labels():
    study = rs.simulate([rs.Scenario([1], names=["<b>"], labels={"kind": "one"}), SMALL[0]], reps=3)
    assert study.draws.groupby("scenario").size().tolist() == [3, 30]
    assert study.performance.kind.isna().sum() == 10
    assert "&lt;b&gt;" in study._repr_html_()


def test_a_long_study_keeps_its_performance_only(monkeypatch):
    kept = rs.simulate(SMALL, reps=50)
    monkeypatch.setattr(limits, "KEPT_DRAWS", 999)
    study = rs.simulate(SMALL, reps=50)
    pd.testing.assert_frame_equal(study.performance, kept.performance, check_exact=True)
    with pytest.raises(rs.InputError, match="output="):
        _ = study.draws
    with pytest.raises(rs.InputError, match="past the limit"):
        rs.simulate(SMALL, reps=10**9, keep_draws=True)


def test_output_holds_the_tables_the_design_and_the_seed(tmp_path):
    study = rs.simulate(SMALL, reps=1200, seed=5, output=tmp_path / "study")
    design = json.loads((tmp_path / "study/design.json").read_text())
    for name in ["draws", "models", "performance"]:
        path = tmp_path / f"study/{name}.parquet"
        pd.testing.assert_frame_equal(pd.read_parquet(path), getattr(study, name))
        assert json.loads(pq.read_schema(path).metadata[b"regsim"]) == design
    settings = design["scenarios"][1]
    again = rs.simulate(rs.Scenario(**settings), design["reps"], design["seed"])
    assert again.draws.estimate.tolist() == study.draws.query("scenario == 1").estimate.tolist()
    with pytest.raises(rs.InputError, match="another study"):
        rs.simulate(SMALL, output=tmp_path / "study", keep_draws=False)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_no_file(tmp_path, name):
    folder = tmp_path / "study"
    command = [sys.executable, "-m", "regsim_helpers", "simulate", "--reps", "1000000", "-o", folder]
    with subprocess.Popen(command) as process:
        # The libraries load in about a second of CPU, and batches are written from then on.
        while process.poll() is None and psutil.Process(process.pid).cpu_times().user < 2:
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
    assert process.returncode < 0
    assert not list(tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenarios": []}, "Scenario"),
        ({"reps": 0}, "reps"),
        ({"reps": 1e30}, "reps is past"),
        ({"scenarios": rs.Scenario([1], n=10**15), "method": "rows"}, "rows to draw"),
        ({"seed": -1}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"method": "row"}, 'Did you mean "rows"'),
        ({"method": "hc3"}, "list it in methods"),
        ({"level": 95}, "between 0 and 1"),
        ({"scenarios": rs.Scenario([1], noise="heavy_tailed"), "method": "moments"}, "normal noise"),
        ({"scenarios": rs.Scenario([1], labels={"term": 1})}, "label"),
        ({"measure": lambda moments: {"all": moments.factor}}, "shape"),
        ({"measure": lambda moments: {"vif": moments.means[:, 0]}}, "already"),
    ],
)
def test_bad_studies_are_refused_with_the_cause(options, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.simulate(**{"scenarios": SMALL, "reps": 3} | options)
