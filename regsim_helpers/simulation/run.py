"""Run a study."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..core.threads import one_thread
from ..errors import InputError, Note, one_of, warn, whole_number
from ..progress import progress_bar
from ..text import listing, quoted
from .design import Design
from .frames import Frames
from .output import foreign_files, record, study_files
from .paper_design import REPS
from .replication import DRAWN_INDICATORS, Block, Measure, Outcome, blocks, replicate
from .study import HEADLINES, Study

METHODS = ["auto", "moments", "rows"]
COLUMNS = {"scenario", "rep", "term", "true", "estimate", "se", "t", "rd", "r2", "proper", "max_rd"}


def simulate(
    scenarios: Design | Iterable[Design],
    reps: int = REPS,
    seed: int = 1,
    method: str = "auto",
    n_jobs: int = 1,
    measure: Measure | None = None,
    *,
    folds: int | None = None,
    keep_draws: bool | None = None,
    output: str | PathLike[str] | None = None,
) -> Study:
    """Fit a regression to `reps` data sets from each scenario.

    Args:
        scenarios: One scenario or several.
        reps: Data sets for each scenario. With more, the first ones stay the same.
        seed: One seed gives one result, whatever `n_jobs` and the other scenarios are.
        method: `"moments"` draws each data set's moments exactly, at a cost that does not depend on its
            rows. `"rows"` makes real rows. `"auto"` takes moments wherever the noise is normal.
        n_jobs: Cores to use; -1 for all. Under joblib's Dask back end, the cluster is used.
        measure: A function from a batch of `Moments` to a dict of arrays. Those shaped `(data sets,)` join
            `models`, and those shaped `(data sets, p)` join `draws`.
        folds: Draw each data set in this many parts, which `measure` finds in `moments.folds`.
        keep_draws: False keeps only `performance`. By default, draws are kept if they fit the limit.
        output: A folder for the tables as Parquet files, with the design and seed.
    """
    designs = _designs(scenarios, method)
    study = run_study(designs, reps, seed, method, n_jobs, measure, folds, keep_draws, output)
    warn(study.notes)
    return study


def run_study(
    designs: Sequence[Design],
    reps: int,
    seed: int,
    method: str = "auto",
    n_jobs: int = 1,
    measure: Measure | None = None,
    folds: int | None = None,
    keep_draws: bool | None = None,
    output: str | PathLike[str] | None = None,
    level: float = 0.95,
) -> Study:
    """`simulate`, with its notes left unspoken, and with any confidence level."""
    reps, seed = whole_number("reps", reps, least=1), whole_number("seed", seed, least=0)
    n_jobs = n_jobs if n_jobs == -1 else whole_number("n_jobs", n_jobs, least=1)
    folds = None if folds is None else whole_number("folds", folds, least=2)
    keep = _keeps_draws(reps * sum(design.p for design in designs), keep_draws, measure, output)
    details = keep or (output is not None and keep_draws is None)
    frames = Frames(designs)
    sums: list[Any] = [0.0] * len(designs)
    outcomes = []
    with ExitStack() as stack:
        if output is not None:
            if left := foreign_files(Path(output), details):
                raise InputError(
                    f"{quoted(output)} holds {listing(left)} of another study. Choose a new folder."
                )
            design = record(designs, reps=reps, seed=seed, method=method, folds=folds)
            append = stack.enter_context(study_files(Path(output), design, details))
        bar = stack.enter_context(progress_bar(reps * len(designs), "Simulating", " data sets"))
        stack.enter_context(one_thread())
        work = partial(replicate, measure=measure, folds=folds, details=details, level=level)
        for outcome in _in_parallel(work, blocks(designs, reps, seed, method), n_jobs):
            sums[outcome.block.scenario] += outcome.sums
            if keep:
                outcomes.append(outcome)
            if output is not None and details:
                append("draws", frames.draws([outcome]))
                append("models", frames.models([outcome]))
            bar.update(outcome.block.reps)
        study = Study(frames, reps, seed, sums, outcomes, _notes(designs))
        if output is not None:
            append("performance", study.performance)
    return study


def _in_parallel(work: Callable[[Block], Outcome], parts: Iterable[Block], n_jobs: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    return Parallel(n_jobs, return_as="generator")(map(delayed(work), parts))


def _designs(scenarios: Design | Iterable[Design], method: str) -> list[Design]:
    designs = list(scenarios) if isinstance(scenarios, Iterable) else [scenarios]
    if not designs or not all(isinstance(design, Design) for design in designs):
        raise InputError("scenarios must be a Scenario or a list of them, such as paper_scenarios().")
    one_of("method", method, METHODS)
    for design in designs:
        if method == "moments" and not design.exact:
            raise InputError('Exact draws of the moments need normal noise. Use method="rows" or "auto".')
        if method == "rows" and not design.has_rows:
            raise InputError('A fixed design keeps no rows. Use method="auto", which is exact for it.')
        if taken := sorted(
            design.labels.keys() & {*COLUMNS, *DRAWN_INDICATORS, *HEADLINES, "rmse", "type_s"}
        ):
            raise InputError(f"The label {quoted(taken[0])} is the name of a result column. Rename it.")
    return designs


def _keeps_draws(draws: int, wish: bool | None, measure: Measure | None, output: object) -> bool:
    if wish is False and measure is not None:
        raise InputError("With keep_draws=False, what measure returns would be lost.")
    if draws > limits.KEPT_DRAWS and (wish or (measure is not None and output is None)):
        raise InputError(
            f"{draws:,} draws (data sets × terms) are past the limit of {limits.KEPT_DRAWS:,} in memory. "
            "Write them to Parquet with output=, or keep only the performance with keep_draws=False."
        )
    return wish is not False and draws <= limits.KEPT_DRAWS


def _notes(designs: Sequence[Design]) -> list[Note]:
    def among(flags: Iterable[np.ndarray]) -> str:
        pairs = zip(designs, flags, strict=True)
        return listing(
            dict.fromkeys(design.names[j] for design, found in pairs for j in np.flatnonzero(found))
        )

    notes = []
    if names := among(design.coefficients == 0 for design in designs):
        message = (
            f"The true coefficient is zero for {names}. Zero has no sign and cannot be divided by, so rd, "
            "wrong_sign, type_s and exaggeration are NaN there, and power is the rate of false alarms."
        )
        notes.append(Note("zero", message))
    if names := among(design.centred for design in designs):
        message = f"The mean is zero for {names}. The reference matrix divides by it, so rm_r is NaN."
        notes.append(Note("centred", message))
    if any(design.sigma == 0 for design in designs):
        notes.append(Note("perfect", "With sigma = 0 every fit is perfect: t and coverage mean nothing."))
    return notes
