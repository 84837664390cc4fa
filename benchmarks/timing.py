"""Time a job beside its peer, in the same run."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


class Seconds(float):
    """What a job returns when it has timed itself, such as R without its start-up."""


class Unavailable(Exception):
    """The peer is not installed."""


def cpu_time() -> float:
    """Of this process, and of the children that have ended."""
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


@dataclass(frozen=True)
class Race:
    """`floor` is how many times as fast as the peer we must be, if anything is promised."""

    job: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    floor: float | None = None
    clock: Callable[[], float] = cpu_time


def best_time(job: Callable[[], object], budget: float = 2.0, clock: Callable[[], float] = cpu_time) -> float:
    """The shortest of as many runs as fit in the budget, and of at least two unless one is very long."""
    times: list[float] = []
    began = time.perf_counter()
    while time.perf_counter() - began < (budget if len(times) > 1 else 5 * budget):
        start = clock()
        result = job()
        times.append(result if isinstance(result, Seconds) else clock() - start)
    return min(times)


def in_r(setup: str, timed: str, package: str = "stats") -> Seconds:
    """The CPU time of the R expression `timed`, repeated if it is too short for R's clock."""
    if shutil.which("Rscript") is None:
        raise Unavailable("R is not installed")
    code = f"""if (!require({package}, quietly = TRUE)) quit(status = 3)
        {setup}
        runs <- 0; start <- proc.time()
        repeat {{ invisible({{{timed}}}); runs <- runs + 1; used <- sum((proc.time() - start)[1:2])
                  if (used > 0.2) break }}
        cat("", used / runs)"""
    result = subprocess.run(["Rscript", "-"], input=code, capture_output=True, text=True)
    if result.returncode == 3:
        raise Unavailable(f"R lacks {package}")
    result.check_returncode()
    return Seconds(result.stdout.split()[-1])


def command(*arguments: object) -> Callable[[], object]:
    """A job that starts this Python with these arguments."""
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
