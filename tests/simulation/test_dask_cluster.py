import json
import threading
import time

import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers.cli import main
from regsim_helpers.simulation.dask_cluster import on_cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as local:
        yield local


def test_a_cluster_gives_the_same_numbers_though_a_worker_stops(cluster, capsys):
    scenarios = rs.paper_scenarios(n=500)
    nanny, stopped = cluster.workers[0], []

    def measure(moments):
        time.sleep(0.15)
        return {"worker": [distributed.get_worker().name] * moments.shape[0]}

    def stop_in_mid_run():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not stopped:
            worker = cluster.scheduler.workers[nanny.worker_address]
            if worker.processing and cluster.scheduler.n_tasks >= 10:
                stopped.append(cluster.sync(nanny.kill, timeout=10))
            time.sleep(0.01)

    saboteur = threading.Thread(target=stop_in_mid_run, daemon=True)
    saboteur.start()
    with on_cluster(cluster.scheduler_address):
        remote = rs.simulate(scenarios, reps=400, method="rows", measure=measure)
    saboteur.join()
    assert stopped
    assert remote.models.worker.nunique() == 2
    pd.testing.assert_frame_equal(
        remote.draws, rs.simulate(scenarios, 400, method="rows").draws, check_exact=True
    )

    outputs = []
    for extra in [[], ["--scheduler", cluster.scheduler_address]]:
        before = cluster.scheduler.n_tasks
        assert main(["simulate", "--rho", "0.6", "--json", *extra]) == 0
        assert (cluster.scheduler.n_tasks > before) == bool(extra)
        outputs.append(json.loads(capsys.readouterr().out))
    assert outputs[0] == outputs[1]
