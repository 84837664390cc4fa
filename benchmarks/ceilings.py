"""Long jobs that must stay under a ceiling of memory, and refusals that must come at once."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import regsim_helpers as rs

from .inputs import csv_file, folder, parquet_file, table
from .timing import best_time, duration

HEADER = "| Job | Time | Peak memory | Must stay under |\n|---|--:|--:|---|"
REGSIM = ["-m", "regsim_helpers"]
SHAPLEY = (
    "import regsim_helpers as rs; rs.analyze(rs.Scenario([1] * 25, 0.3, n=1000).sample(), 'y').importance()"
)


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak MB of a Python process and its children together, sampled every 20 ms."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak / 1e6


def refused(job: Callable[[], object]) -> None:
    try:
        job()
    except rs.InputError:
        return
    raise AssertionError("The job was not refused.")


def long_jobs() -> Iterator[tuple[list[str], bool]]:
    text, binary = csv_file(10_000_000, 10), parquet_file(10_000_000, 10)
    grouped = csv_file(10_000_000, 10, 100_000)
    analyze = [*REGSIM, "analyze", "--response", "y"]
    simulate = [*REGSIM, "simulate", "--rho", 0.9, "--sigma", 100, "--reps", 1e7]
    for name, arguments, ceiling in [
        ("`regsim analyze`, CSV of 10 million × 10, with the verdicts", [*analyze, text], 600),
        ("The same, in 100,000 clusters", [*analyze, grouped, "--cluster", "group"], 600),
        ("The same, with the residual tests", [*analyze, text, "--tables", "fit", "tests"], 600),
        ("`regsim analyze`, Parquet of 10 million × 10", [*analyze, binary], 600),
        ("`regsim simulate`, 10 million replications", simulate, 1000),
        ("Exact Shapley shares of 25 terms", ["-c", SHAPLEY], 1000),
    ]:
        seconds, peak = measured(*arguments)
        yield [name, duration(seconds), f"{peak:,.0f} MB", f"{ceiling:,} MB"], peak >= ceiling
    page = folder() / "long.html"
    seconds, peak = measured(*REGSIM, "report", csv_file(1_000_000, 20), "--response", "y", "-o", page)
    size = page.stat().st_size / 1e6
    name = f"`regsim report`, a million × 20, giving {size:.1f} MB of HTML"
    cells = [name, duration(seconds), f"{peak:,.0f} MB", "60 s, 2,000 MB, 5 MB of HTML"]
    yield cells, seconds >= 60 or peak >= 2000 or size >= 5
    seconds, peak = measured(*REGSIM, "report", parquet_file(4000, 1900), "--response", "y", "-o", page)
    yield ["`regsim report`, 4,000 × 1,900", duration(seconds), f"{peak:,.0f} MB", "60 s"], seconds >= 60
    seconds, peak = measured(*REGSIM, "plan", parquet_file(2000, 500), "--response", "y")
    yield ["`regsim plan`, 500 columns", duration(seconds), f"{peak:,.0f} MB", "1,000 MB"], peak >= 1000


def rows() -> Iterator[tuple[list[str], bool]]:
    yield from long_jobs()
    chapters = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
    runs = {path.stem: measured(*REGSIM, "run", path, folder() / "out.ipynb") for path in chapters}
    for name, names, ceiling in [
        ("The tournament chapter", [name for name in runs if "tournament" in name], 120),
        ("The slowest other chapter", [name for name in runs if "tournament" not in name], 60),
    ]:
        seconds, peak = max(runs[chapter] for chapter in names)
        yield [name, duration(seconds), f"{peak:,.0f} MB", f"{ceiling} s"], seconds >= ceiling
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(5000, 2101))).rename(columns={0: "y"})
    levels, terms = table(1_000_000, 3, levels=5000), table(1000, 41)
    for name, job in {
        "2,100 columns": lambda: rs.analyze(wide, "y"),
        "5,000 levels in a million rows": lambda: rs.analyze(levels, "y", ["x1", "group"]),
        "best subsets of 41 terms": lambda: rs.analyze(terms, "y").best_subsets(),
        "keeping a billion draws": lambda: rs.simulate(rs.paper_scenarios(), 10**7, keep_draws=True),
    }.items():
        seconds = best_time(partial(refused, job), 0.2)
        yield [f"Refusing {name}", duration(seconds), "", "1 s"], seconds >= 1
