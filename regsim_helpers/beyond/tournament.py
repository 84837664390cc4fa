"""Every selection rule and shrinkage method on the same simulated data sets."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.moments import Array
from ..core.selection.candidates import Mask
from ..errors import InputError, find, whole_number
from ..progress import progress_bar
from ..simulation.design import Design
from ..simulation.replication import batches
from ..simulation.samples import FOLDS
from .tournament_field import (
    ENTRANTS,
    RULE_NAMES,
    SHRINKAGE_NAMES,
    Entry,
    agreement,
    equal_size,
    judge,
    play,
    refitted,
)

POOLED = "pooled"


@dataclass(frozen=True, eq=False, repr=False)
class Tournament:
    """The results. Each figure is a mean over scenarios, with its Monte Carlo error in `…_mcse`.

    The measures are `size`; `true` and `false`, the real and the useless predictors kept; `mistakes`, the
    real ones missed plus the useless ones kept; `r2` on new rows and `r2_lost` against the true model, in
    points; `error`, the distance from the true slopes as a percentage of their length, both per SD of each
    predictor; and `agreement`.

    Attributes:
        scenarios: The labels of each scenario.
        values: For each entrant and stop, each measure as `(scenarios, data sets)`. A predictor that
            all scenarios have is a measure too: 100 where it was kept, and 0 where not.
    """

    scenarios: pd.DataFrame
    values: dict[Entry, dict[str, Array]]

    def scores(
        self, stop: str, by: Sequence[str] = ("design", "n"), pooled: bool = False, **where: object
    ) -> pd.DataFrame:
        """By the labels `by` and then `entrant`, at the `"equal"` size or each one's `"own"`.

        `pooled` puts first the means over all values of the first label, under the value `"pooled"`.
        """
        rows: dict[tuple, dict[str, Any]] = {}
        chosen = self._among(where)
        if pooled:
            chosen = pd.concat([chosen.assign(**{by[0]: POOLED}), chosen])
        for labels, group in chosen.groupby(list(by), sort=False):
            for entrant, measures in self._entrants(stop).items():
                row = rows[*labels, entrant] = {}
                for name, values in measures.items():
                    part = values[group.index]
                    row[name], row[f"{name}_mcse"] = part.mean(), np.linalg.norm(_deviations(part))
        # Levels in order of appearance count as sorted, so that pandas looks rows up without a warning.
        codes, levels = zip(
            *(pd.factorize(pd.Index(level)) for level in zip(*rows, strict=True)), strict=True
        )
        return pd.DataFrame(rows.values(), pd.MultiIndex(levels, codes, names=[*by, "entrant"]))

    def standings(self, measure: str, stop: str, lowest: bool = True, **where: object) -> pd.DataFrame:
        """The entrants, the best first: `score`, and the `gap` behind the best.

        All played the same data sets, so a gap is often surer than the scores. `level` marks a gap within
        two of its Monte Carlo errors.
        """
        chosen = self._among(where).index
        values = {entrant: measures[measure][chosen] for entrant, measures in self._entrants(stop).items()}
        score = pd.Series({entrant: part.mean() for entrant, part in values.items()}).round(9)
        score = score.sort_values(ascending=lowest, kind="stable")
        most = max(part.shape[1] for part in values.values())
        deviations = np.zeros((len(score), len(chosen), most))
        for row, entrant in zip(deviations, score.index, strict=True):
            row[:, : values[entrant].shape[1]] = _deviations(values[entrant])
        gap, gap_mcse = (score - score.iloc[0]).abs(), np.linalg.norm(deviations - deviations[0], axis=(1, 2))
        columns = {"score": score, "score_mcse": np.linalg.norm(deviations, axis=(1, 2))}
        columns |= {"gap": gap, "gap_mcse": gap_mcse, "level": gap <= 2 * gap_mcse}
        return pd.DataFrame(columns).rename_axis("entrant")

    def _entrants(self, stop: str) -> dict[str, dict[str, Array]]:
        if stop not in ("equal", "own"):
            raise InputError(f'stop must be "equal" or "own", not {stop!r}.')
        names = dict.fromkeys([*ENTRANTS, *(name for name, _ in self.values)])
        return {name: self.values[name, stop] for name in names if (name, stop) in self.values}

    def _among(self, where: dict[str, object]) -> pd.DataFrame:
        chosen = self.scenarios
        for label, wanted in where.items():
            chosen = chosen[chosen[label].isin(np.atleast_1d(np.array(wanted)))]
        if not len(chosen):
            raise InputError(f"No scenario has the labels {where}.")
        return chosen


def tournament(
    scenarios: Sequence[Design],
    reps: int = 200,
    slow_reps: int = 20,
    seed: int = 1,
    guests: Mapping[str, Sequence[Mask]] | None = None,
    without: Collection[str] = (),
) -> Tournament:
    """Let every entrant choose and fit, on the data sets that `simulate(scenarios, folds=10)` would draw.

    Args:
        scenarios: Designs, such as `tournament_scenarios` gives.
        reps: Data sets for each scenario.
        slow_reps: How many of them, the first, go to the entrants that refit on folds.
        seed: One seed gives one result.
        guests: More entrants, which have chosen already. For each scenario, what they keep of its first data
            sets: `(data sets, p)`.
        without: Entrants that do not play.
    """
    reps, seed = whole_number("reps", reps, least=3), whole_number("seed", seed, least=0)
    slow_reps = whole_number("slow_reps", slow_reps, least=3)
    if not scenarios:
        raise InputError("A tournament needs one or more scenarios.")
    without = [find("entrant", name, [*RULE_NAMES.values(), *SHRINKAGE_NAMES.values()]) for name in without]
    results = []
    with progress_bar(len(scenarios), "Playing", " scenarios") as bar:
        for number, design in enumerate(scenarios):
            choices = {name: kept[number] for name, kept in (guests or {}).items()}
            results.append(_contest(design, reps, slow_reps, seed, choices, without))
            bar.update()
    values = {
        entry: {
            name: np.array([result[entry][name] for result in results])
            for name in measures
            if all(name in result[entry] for result in results)
        }
        for entry, measures in results[0].items()
    }
    return Tournament(pd.DataFrame([design.labels for design in scenarios]), values)


def _contest(
    design: Design, reps: int, slow_reps: int, seed: int, guests: Mapping[str, Mask], without: Collection[str]
) -> dict[Entry, dict[str, Array]]:
    parts = defaultdict(list)
    for batch in batches([design], reps, seed):
        moments = batch.data_sets(FOLDS).moments
        played = play(moments, equal_size(design), slow_reps - batch.first, without)
        for name, choices in guests.items():
            if len(own := choices[batch.first : batch.first + batch.reps]):
                played[name, "own"] = own, refitted(moments[: len(own)], own)
        for entry, (kept, slopes) in played.items():
            parts[entry].append(judge(design, kept, slopes, moments[: len(kept)]) | {"kept": kept})
    results: dict[Entry, dict[str, Any]] = {}
    for entry, judged in parts.items():
        found = {name: np.concatenate([part[name] for part in judged]) for name in judged[0]}
        kept = found.pop("kept").astype(bool)
        by_predictor = dict(zip(design.names, np.uint8(100) * kept.T, strict=True))
        results[entry] = by_predictor | found | {"agreement": agreement(kept)}
    return results


def _deviations(values: Array) -> Array:
    """Each data set's part of the error of the mean: their squares sum to its variance."""
    scenarios, reps = values.shape
    return (values - values.mean(axis=1, keepdims=True)) / (scenarios * np.sqrt(reps * (reps - 1)))
