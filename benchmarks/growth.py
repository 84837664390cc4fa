"""Each job at its usual size and at ten times that. A cost that grew with N² would show as 100×."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import regsim_helpers as rs
from regsim_helpers.display import png

from .inputs import table
from .timing import best_time, duration

HEADER = "| Job | 100,000 rows | 1,000,000 rows | Time grew | Memory grew |\n|---|--:|--:|--:|--:|"
MOST = 20

TABLES = [
    "coefficients",
    "indicators",
    "fit",
    "terms",
    "rows",
    "dfbetas",
    "tests",
    "durbin_watson",
    "trust",
    "effects",
]
PLOTS = ["coefficients", "correlations", "scatter", "added_variable", "residuals", "qq", "influence"]
JOBS: dict[str, Callable[[rs.Analysis, Any], object]] = {
    **{f"`{name}`": lambda a, data, name=name: getattr(a, name) for name in TABLES},
    "`cluster`": lambda a, data: rs.analyze(data, "y", cluster="group").coefficients,
    "`absorb`": lambda a, data: rs.analyze(data, "y", absorb="group").coefficients,
    "`time`": lambda a, data: rs.analyze(data.assign(t=data.index), "y", time="t").coefficients,
    "`audit`": lambda a, data: repr(a.audit("x9")),
    "`by`": lambda a, data: repr(a.by("group")),
    "`predict`": lambda a, data: a.predict(data),
    "`compare`": lambda a, data: rs.compare(rs.analyze(data, "y", ["x1"]), a),
    "`changes`": lambda a, data: a.changes(without=[0, 1]),
    "`confounding`": lambda a, data: a.confounding("x1", by="group"),
    "`importance` with resamples": lambda a, data: a.importance(1000),
    "`best_subsets`": lambda a, data: a.best_subsets(),
    '`select("stability")`': lambda a, data: a.select("stability"),
    "`shrinkage`": lambda a, data: a.shrinkage(),
    "`simulate`": lambda a, data: a.simulate(),
    "All seven plots": lambda a, data: [png(getattr(rs.plots, name)(a)) for name in PLOTS],
}


def analysed(job: Callable[[rs.Analysis, Any], object], data: Any) -> object:
    return job(rs.analyze(data, "y"), data)


def allocated(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def rows() -> Iterator[tuple[list[str], bool]]:
    sizes = [table(n, 10, levels=5) for n in [100_000, 1_000_000]]
    for name, job in JOBS.items():
        usual, large = (partial(analysed, job, data) for data in sizes)
        times = best_time(usual, 0.5), best_time(large, 0.5)
        growth = times[1] / times[0], allocated(large) / allocated(usual)
        yield [name, *map(duration, times), *(f"{ratio:.1f}×" for ratio in growth)], max(growth) > MOST
