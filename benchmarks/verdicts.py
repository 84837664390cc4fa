"""How often intervals, verdicts and findings are right on real tables: `python -m benchmarks verdicts`."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import regsim_helpers as rs
from regsim_helpers.text import amount, with_error

from . import populations
from .populations import Draw

HEADER = "| Samples | Measure | Percent | Promise |\n|---|---|--:|--:|"
SAMPLES, SEED = 600, 2027
# By design: how to draw, the least coverage, the most false solids, and the least share of solids.
DESIGNS = {
    "Independent rows": (populations.independent_rows, 93.5, 0.5, 75),
    "Groups": (populations.groups, 91, 0.8, 55),
    "Time series": (populations.time_series, 82, 7, 75),
}
SOUND = {
    "Sound, normal errors": partial(populations.sound, real_errors=False),
    "Sound, real errors": partial(populations.sound, real_errors=True),
}
MOST_FALSE_ALARMS = 10
SLIPS = {
    "Pounds for kilograms": ("wt", 2.2046),
    "Inches for centimetres": ("ht", 1 / 2.54),
    "Tonnes for kilograms": ("wt", 0.001),
}


def scored(draws: Iterable[Draw]) -> pd.DataFrame:
    """Counts of slopes for each sample that can carry its model."""
    counts = []
    for draw in draws:
        truth = draw.truth
        analysis = rs.analyze(draw.table, draw.table.columns[0], list(truth.index))
        if analysis.aliased:
            continue
        trust, stars = analysis.trust, analysis.coefficients.loc[truth.index]
        hc3 = rs.analyze(draw.table, draw.table.columns[0], list(truth.index), errors="hc3").coefficients
        wrong, solid = np.sign(trust.estimate) != np.sign(truth), trust.verdict == "solid"
        slopes = {
            "covers": truth.between(trust.conf_low, trust.conf_high),
            "textbook_covers": truth.between(stars.conf_low, stars.conf_high),
            "false_solid": solid & wrong,
            "false_star": (stars.p < 0.05) & wrong,
            # In a pair of series, only a slope of zero is at risk of a false verdict.
            "at_risk": (truth == 0) | (len(truth) > 1),
            "solid": solid & (truth != 0),
            "significant": (hc3.p[truth.index] < 0.05) & (truth != 0),
        }
        whole = {"slopes": len(truth), "samples": 1, "serious": int(analysis.findings.serious.any())}
        counts.append({name: marks.sum() for name, marks in slopes.items()} | whole)
    return pd.DataFrame(counts)


def slips(column: str, factor: float, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """For each sample with one cell in the wrong unit, whether a finding quotes that cell."""
    athletes, quoted = populations.population(*populations.ATHLETES), []
    for _ in range(SAMPLES // 6):
        table = athletes.sample(n, random_state=rng, ignore_index=True)
        table.loc[0, column] *= factor
        seen = " ".join(rs.analyze(table, table.columns[0]).findings.seen)
        quoted.append(f'row 0, "{column}" is {amount(table.loc[0, column])},' in seen)
    return pd.DataFrame({"quoted": quoted, "samples": 1})


def share(counts: pd.DataFrame, part: str, whole: str) -> tuple[float, float]:
    """A ratio of totals in percent, and its Monte Carlo error. A sample's slopes are not independent."""
    value = counts[part].sum() / counts[whole].sum()
    return 100 * value, 100 * np.linalg.norm(counts[part] - value * counts[whole]) / counts[whole].sum()


def row(
    samples: str, measure: str, found: tuple[float, float], least: float = 0, most: float = np.inf
) -> tuple[list[str], bool]:
    promise = f"≥ {least:g}" if least else f"≤ {most:g}" if most < np.inf else ""
    return [samples, measure, with_error(*found), promise], not least <= found[0] <= most


def rows() -> Iterator[tuple[list[str], bool]]:
    for name, (draw, covers, false, solid) in DESIGNS.items():
        of = partial(share, scored(draw(SAMPLES, np.random.default_rng(SEED))))
        yield row(name, "The interval covers", of("covers", "slopes"), least=covers)
        yield row(name, "The textbook's covers", of("textbook_covers", "slopes"))
        yield row(name, "Solid but false", of("false_solid", "at_risk"), most=false)
        yield row(name, "A star but false", of("false_star", "at_risk"))
        yield row(name, "Solid, of HC3's significant slopes", of("solid", "significant"), least=solid)
        yield row(name, "Any serious finding", of("serious", "samples"))
    for name, draw in SOUND.items():
        of = partial(share, scored(draw(SAMPLES, np.random.default_rng(SEED))))
        yield row(name, "Any serious finding", of("serious", "samples"), most=MOST_FALSE_ALARMS)
    for (name, slip), n in product(SLIPS.items(), (60, 200)):
        found = share(slips(*slip, n, np.random.default_rng(SEED)), "quoted", "samples")
        yield row(f"{name}, {n} rows", "The cell is quoted", found)
