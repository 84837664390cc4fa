"""Simulated numbers for a sentence, each with its Monte Carlo error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..text import listing, minus, with_error

# A smaller error is rounded up to this, so that no sentence carries more than four decimals.
LEAST_ERROR = 0.0002


@dataclass(frozen=True)
class Estimate:
    """A simulated value, which prints as `value ± Monte Carlo standard error`."""

    value: float
    mcse: float
    percent: bool = False

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "undefined"
        scale, unit = (100, "%") if self.percent else (1, "")
        error = max(self.mcse, LEAST_ERROR) if self.mcse > 0 else 0
        text = with_error(scale * self.value, scale * error) + unit
        return minus(text).replace(" ", "\N{NO-BREAK SPACE}")


class Reader:
    """Reads aloud a frame from `figures`. Call it with a term, ρ and σ for one value."""

    def __init__(self, frame: pd.DataFrame, percent: bool = False) -> None:
        self._frame, self._percent = frame, percent
        self._rows = frame.set_index(["term", "rho", "sigma"])

    def __call__(self, term: str, rho: float, sigma: float) -> Estimate:
        row = self._rows.loc[term, rho, sigma]
        return Estimate(row.value, row.mcse, self._percent)

    def over_rho(self, term: str, sigma: float) -> str:
        """How a line moves from the weakest ρ to the strongest, such as `rises from … to …`."""
        rhos = min(self._frame.rho, key=abs), max(self._frame.rho, key=abs)
        return _change({f"ρ = {rho:g}": self(term, rho, sigma) for rho in rhos})

    def over_sigma(self, term: str, rho: float) -> str:
        """The same from the least noise to the most."""
        sigmas = min(self._frame.sigma), max(self._frame.sigma)
        return _change({f"σ = {sigma:g}": self(term, rho, sigma) for sigma in sigmas})

    def each(self, rho: float, sigma: float) -> str:
        """Every line's value in one scenario."""
        terms = self._frame.term.unique()
        return listing([f"{self(term, rho, sigma)} ({term})" for term in terms], most=len(terms))


def mean_of(
    values: pd.Series | np.ndarray, percent: bool = False, scenarios: pd.Series | None = None
) -> Estimate:
    """The mean of independent values.

    Where they come from several `scenarios`, the gaps between those are by design and add no error.
    """
    series = pd.Series(values, dtype=float)
    if scenarios is None:
        return Estimate(series.mean(), series.sem(), percent)
    variances = series.groupby(scenarios).transform("var")
    return Estimate(series.mean(), np.sqrt(variances.mean() / len(series)), percent)


def _change(ends: dict[str, Estimate]) -> str:
    """A change within twice its Monte Carlo error is given no direction."""
    places = [f"{estimate} at {place}" for place, estimate in ends.items()]
    if len(ends) == 1:
        return f"is {places[0]}"
    first, last = ends.values()
    if abs(last.value - first.value) > 2 * np.hypot(first.mcse, last.mcse):
        return f"{'rises' if last.value > first.value else 'falls'} from {places[0]} to {places[1]}"
    return f"shows no clear change ({places[0]}, {places[1]})"
