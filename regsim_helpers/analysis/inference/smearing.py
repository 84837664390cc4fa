"""From a transformed response back to its own units, by Duan's smearing estimate of the mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.moments import Array
from ...errors import InputError
from ...model.fit import Fit, FittedRows
from ...text import quoted

# More predictions than this are interpolated between as many, which is exact for a square root.
KNOTS = 64


@dataclass(frozen=True, eq=False)
class Smearing:
    """The mean of a response is that of `inverse(prediction + residual)` over the fitted rows.

    Attributes:
        shift: For a logarithm, the one residual that does the same as all of them.
        variance: What estimating the correction adds to a prediction's variance, on the model's scale.
    """

    inverse: Callable[[Array], Array]
    residuals: Array
    weights: Array | None
    shift: float | None
    variance: float

    @classmethod
    def of(cls, fit: Fit) -> "Smearing | None":
        """None if the response is in its own units already."""
        response = fit.specification.response
        if (inverse := response.inverse) is None:
            if observed_name(fit) in response.inputs:
                return None
            raise InputError(
                f"own_units can undo a logarithm or a square root, and {quoted(response.name)} is neither."
            )
        residuals, weights = fit.sample.residuals, _survey_weights(fit, fit.sample)
        # The delta method at the mean prediction.
        values, step = fit.moments.means[-1] + residuals, 1e-6 * fit.typical_error or 1
        back = inverse(values)
        slope = np.average(inverse(values + step) - back, weights=weights) / step
        variance = max(np.var(back / slope) - np.var(residuals), 0) / fit.n
        return cls(inverse, residuals, weights, _shift(fit, inverse), float(variance))

    def mean(self, predictions: Array) -> Array:
        if self.shift is not None:
            return self.inverse(predictions + self.shift)
        known = np.unique(predictions[np.isfinite(predictions)])
        knots = known if len(known) <= KNOTS else np.linspace(known[0], known[-1], KNOTS)
        means = [np.average(self.inverse(knot + self.residuals), weights=self.weights) for knot in knots]
        if len(knots) < 2:
            return np.where(np.isfinite(predictions), np.sum(means), np.nan)
        from scipy.interpolate import CubicSpline

        return CubicSpline(knots, means)(predictions)


def observed_name(fit: Fit) -> str:
    """The response as the user wrote it, without the offsets that were taken from it."""
    specification = fit.specification
    name = specification.response.name
    return name.partition(" - offset(")[0] if specification.offset else name


def _shift(fit: Fit, inverse: Callable[[Array], Array]) -> float | None:
    base, steps = fit.specification.response.log_base, np.diff(inverse(np.arange(3.0)))
    if base is None or not np.isclose(steps[1], base * steps[0]):
        return None

    def sums(piece: FittedRows) -> Array:
        weights = _survey_weights(fit, piece)
        weights = np.ones(len(piece.residuals)) if weights is None else weights
        return np.array([weights @ base**piece.residuals, weights.sum()])

    total, weight = np.sum(list(fit.each(sums)), axis=0)
    return float(np.log(total / weight) / np.log(base))


def _survey_weights(fit: Fit, piece: FittedRows) -> Array | None:
    return piece.rows.weights if fit.specification.design.survey else None
