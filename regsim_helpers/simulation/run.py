"""Run a study."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from .. import limits
from ..core.threads import one_thread
from ..errors import AnalysisWarning, InputError, Note, fraction, one_of, warn, whole_number
from ..progress import progress_bar
from ..text import listing, quoted
from .design import Design
from .design_file import design_text
from .methods import NAMED_METHODS, Method, Methods, labelled, resolved
from .output import foreign_files, study_files
from .paper_design import REPS
from .performance import COMPARING, MEASURES
from .replication import DRAWN_INDICATORS, Batch, Measure, Outcome, batches, replicate, source
from .results import Results
from .study import Study

WAYS_TO_DRAW = ["auto", "moments", "rows"]
COLUMNS = {"scenario", "rep", "term", "true", "estimate", "se", "t", "rd", "r2", "proper", "max_rd"}
COLUMNS_OF_METHODS = {"method", "conf_low", "conf_high", *COMPARING}
# A scenario past either of these would run for days.
MOST_REPS, MOST_DRAWN_ROWS = 10**10, 10**12


def simulate(
    scenarios: Design | Iterable[Design],
    reps: int = REPS,
    seed: int = 1,
    method: str = "auto",
    n_jobs: int = 1,
    measure: Measure | None = None,
    *,
    methods: Methods | None = None,
    level: float = 0.95,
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
            rows. `"rows"` makes real rows. `"auto"` takes moments for independent rows with normal noise,
            unless there are `methods`.
        n_jobs: Cores to use; -1 for all. Under joblib's Dask back end, the cluster is used.
        measure: A function from a batch of `Moments` to a dict of arrays. Those shaped `(data sets,)` join
            `models`, and those shaped `(data sets, p)` join `draws`.
        methods: What to compare on the same data sets: kinds of errors, selection rules and shrinkage
            methods by name, and your own functions from a DataFrame to estimates. A dict gives them labels.
        level: The confidence level of the intervals, and so of the tests.
        folds: Draw each data set in this many parts, which `measure` finds in `moments.folds`.
        keep_draws: False keeps only `performance`. By default, draws are kept if they fit the limit.
        output: A folder for the tables as Parquet files, with the design and seed.
    """
    given = {} if methods is None else labelled(methods)
    compared = {label: resolved(label, one) for label, one in given.items()}
    designs, level = _designs(scenarios, method, compared), fraction("level", level)
    reps, seed = checked_reps(reps), whole_number("seed", seed, least=0)
    n_jobs = n_jobs if n_jobs == -1 else min(whole_number("n_jobs", n_jobs, least=1), os.cpu_count() or 1)
    folds = None if folds is None else whole_number("folds", folds, least=2)
    if folds is not None and folds > min(design.n for design in designs):
        raise InputError("There are more folds than rows. Ask for fewer folds.")
    if any(source(d, method, bool(compared)) != "moments" and reps * d.n > MOST_DRAWN_ROWS for d in designs):
        raise InputError(f"reps × n is past the limit of {MOST_DRAWN_ROWS:,} rows to draw for a scenario.")
    draws = reps * max(len(compared), 1) * sum(design.p for design in designs)
    keep = _keeps_draws(draws, keep_draws, measure, output)
    details = keep or (output is not None and keep_draws is None)
    results, redrawn = Results(designs, reps, seed, list(compared)), np.zeros(len(designs), dtype=int)
    study = Study(results)
    with ExitStack() as stack:
        if output is not None:
            if left := foreign_files(Path(output), details):
                raise InputError(
                    f"{quoted(output)} holds {listing(left)} of another study. Choose a new folder."
                )
            design = design_text(
                designs, reps=reps, seed=seed, method=method, folds=folds, methods=given or None, level=level
            )
            append = stack.enter_context(study_files(Path(output), design, results.labels, details))
        bar = stack.enter_context(progress_bar(reps * len(designs), "Simulating", " data sets"))
        stack.enter_context(one_thread())
        work = partial(
            replicate,
            methods=[*compared.values()],
            measure=measure,
            folds=folds,
            details=details,
            level=level,
        )
        for outcome in _in_parallel(work, batches(designs, reps, seed, method, bool(compared)), n_jobs):
            results.sums[outcome.batch.scenario] += outcome.sums
            redrawn[outcome.batch.scenario] += outcome.redrawn
            if keep:
                results.outcomes.append(outcome)
            if output is not None and details:
                append("draws", results.draws([outcome]))
                append("models", results.models([outcome]))
            bar.update(outcome.batch.reps)
        if output is not None:
            append("performance", study.performance)
    study.notes += [*design_notes(designs), *_redrawn_notes(redrawn, reps)]
    warn(study.notes)
    return study


def checked_reps(reps: object) -> int:
    if (count := whole_number("reps", reps, least=1)) > MOST_REPS:
        raise InputError(f"reps is past the limit of {MOST_REPS:,}.")
    return count


def without_warnings() -> warnings.catch_warnings:
    """For a study whose notes its caller expects, or words in its own way."""
    return warnings.catch_warnings(action="ignore", category=AnalysisWarning)


def _in_parallel(work: Callable[[Batch], Outcome], parts: Iterable[Batch], n_jobs: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    return Parallel(n_jobs, return_as="generator")(map(delayed(work), parts))


def _designs(
    scenarios: Design | Iterable[Design], method: str, compared: Mapping[str, Method]
) -> list[Design]:
    designs = list(scenarios) if isinstance(scenarios, Iterable) else [scenarios]
    if not designs or not all(isinstance(design, Design) for design in designs):
        raise InputError("scenarios must be a Scenario or a list of them, such as paper_scenarios().")
    if str(method) in NAMED_METHODS.keys() - WAYS_TO_DRAW:
        raise InputError(
            f"method says how data sets are drawn. To score {quoted(method)}, list it in methods."
        )
    one_of("method", str(method), WAYS_TO_DRAW)
    columns = {*COLUMNS, *DRAWN_INDICATORS, *MEASURES, *(COLUMNS_OF_METHODS if compared else ())}
    for design in designs:
        if taken := sorted(design.labels.keys() & columns):
            raise InputError(f"The label {quoted(taken[0])} is the name of a result column. Rename it.")
        _require_drawable(design, method, compared)
    return designs


def _require_drawable(design: Design, method: str, compared: Mapping[str, Method]) -> None:
    if method == "moments" and not design.exact:
        raise InputError(
            'Exact draws of the moments need independent rows and normal noise. Use method="rows" or "auto".'
        )
    if method == "rows" and not design.has_rows:
        raise InputError('A fixed design keeps no rows. Use method="auto", which is exact for it.')
    whole = source(design, method, bool(compared)) == "rows"
    if whole and design.n * (design.p + 1) > limits.SIMULATED_NUMBERS:
        raise InputError(
            f"A data set of {design.n:,} rows and {design.p + 1:,} columns is past the limit of "
            f"{limits.SIMULATED_NUMBERS:,} numbers for one that is held whole."
        )
    for label, one in compared.items():
        if one.needs_rows and not whole:
            cause = 'method="moments" draws' if design.has_rows else "a fixed design keeps"
            raise InputError(f"The method {quoted(label)} needs rows, and {cause} none.")
        if one.needs_groups and not design.grouped:
            raise InputError(
                f"The method {quoted(label)} needs rows in groups. Give each Scenario its groups, and each "
                "Population its cluster."
            )


def _keeps_draws(draws: int, wish: bool | None, measure: Measure | None, output: object) -> bool:
    if wish is False and measure is not None:
        raise InputError("With keep_draws=False, what measure returns would be lost.")
    if draws > limits.KEPT_DRAWS and (wish or (measure is not None and output is None)):
        raise InputError(
            f"{draws:,} draws (data sets × terms) are past the limit of {limits.KEPT_DRAWS:,} in memory. "
            "Write them to Parquet with output=, or keep only the performance with keep_draws=False."
        )
    return wish is not False and draws <= limits.KEPT_DRAWS


def _redrawn_notes(redrawn: np.ndarray, reps: int) -> list[Note]:
    shares = [f"{count:,} of {count + reps:,} in scenario {i}" for i, count in enumerate(redrawn) if count]
    message = (
        f"Some samples could not be fitted, as when they lack a rare level, and were drawn again: "
        f"{listing(shares)}. The results describe the others."
    )
    return [Note("redrawn", message)] if shares else []


def design_notes(designs: Sequence[Design]) -> list[Note]:
    """Why some results of these designs are NaN."""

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
