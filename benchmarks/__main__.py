"""Print the tables of timings: `python -m benchmarks [TOPIC …]`. The status is 1 if a promise is missed."""

import os
import sys
import warnings
from importlib import import_module

from .timing import Race, Unavailable, best_time, duration

TOPICS = [
    "simulation",
    "analysis",
    "designs",
    "audit",
    "gaps",
    "command_line",
    "importance",
    "selection",
    "report",
    "verdicts",
    "ceilings",
    "growth",
]
HEADER = "| Job | Ours | Peer | Its time | Times as fast | Floor |\n|---|--:|---|--:|--:|--:|"


def run(race: Race) -> tuple[list[str], bool]:
    ours = best_time(race.ours, clock=race.clock)
    floor = f"{race.floor:g}" if race.floor else ""
    try:
        peer = best_time(race.peer, clock=race.clock)
    except Unavailable as reason:
        return [race.job, duration(ours), race.peer_name, str(reason), "", floor], False
    ratio = f"{peer / ours:,.{0 if peer / ours > 10 else 1 if peer > ours else 2}f}"
    return [race.job, duration(ours), race.peer_name, duration(peer), ratio, floor], peer / ours < (
        race.floor or 0
    )


def main() -> int:
    # Before any numerical library loads. Arrow and the child processes read it too.
    os.environ |= dict.fromkeys(
        [
            "OMP_NUM_THREADS",
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "POLARS_MAX_THREADS",
            "NUMBA_NUM_THREADS",
            "RAYON_NUM_THREADS",
        ],
        "1",
    )
    misses = 0
    for topic in sys.argv[1:] or TOPICS:
        # A topic has `races` against peers, or `rows` of its own under its own `HEADER`.
        module = import_module(f"benchmarks.{topic}")
        warnings.simplefilter("ignore")
        print(f"\n## {topic.replace('_', ' ').capitalize()}\n\n{getattr(module, 'HEADER', HEADER)}")
        for cells, missed in map(run, module.races()) if hasattr(module, "races") else module.rows():
            print("|", " | ".join(cells) + (" **miss**" if missed else ""), "|", flush=True)
            misses += missed
    return int(misses > 0)


sys.exit(main())
