"""The lines of the paper's figures in words, each value with its Monte Carlo error."""

import numpy as np
import pandas as pd

from ..beyond.averages import Estimate, mean_of
from ..text import listing

__all__ = ["Estimate", "Reader", "mean_of"]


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


def _change(ends: dict[str, Estimate]) -> str:
    """A change within twice its Monte Carlo error is given no direction."""
    places = [f"{estimate} at {place}" for place, estimate in ends.items()]
    if len(ends) == 1:
        return f"is {places[0]}"
    first, last = ends.values()
    if abs(last.value - first.value) > 2 * np.hypot(first.mcse, last.mcse):
        return f"{'rises' if last.value > first.value else 'falls'} from {places[0]} to {places[1]}"
    return f"shows no clear change ({places[0]}, {places[1]})"
