"""Every kind of errors, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ...errors import find
from .clusters import cr1, cr3
from .matrix import Covariance, Residuals
from .rows import LEVERAGE_POWERS, classical, sandwich
from .serial import hac


@dataclass(frozen=True)
class Kind:
    """An estimator, and the option that must describe the rows for it."""

    estimate: Callable[[Residuals], Covariance]
    needs: Literal["cluster", "time"] | None = None


KINDS = {
    "classical": Kind(classical),
    **{name: Kind(partial(sandwich, name)) for name in LEVERAGE_POWERS},
    "cr1": Kind(cr1, "cluster"),
    "cr3": Kind(cr3, "cluster"),
    "hac": Kind(hac, "time"),
}


def covariance(kind: str, rows: Residuals) -> Covariance:
    return KINDS[find("kind of errors", kind, KINDS)].estimate(rows)
