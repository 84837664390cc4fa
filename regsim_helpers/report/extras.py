"""What a report holds only when asked: the audit of one slope, segments, and the plan of a study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..analysis import Analysis
from ..analysis.audit.result import Audit
from ..analysis.effects.segments import Segments
from ..analysis.planning import Effects, PlannedStudy


@dataclass(frozen=True)
class Extras:
    audit: Audit | None = None
    segments: Segments | None = None
    study: PlannedStudy | None = None
    seed: int = 1

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        focus: str | None = None,
        by: str | None = None,
        effects: Effects = None,
        n: int | None = None,
        seed: int = 1,
    ) -> "Extras":
        """Each has the errors of the verdicts."""
        repaired = analysis.repaired
        stated = effects is not None and not (isinstance(effects, Mapping) and not effects)
        return cls(
            None if focus is None else repaired.audit(focus, seed),
            None if by is None else repaired.by(by),
            repaired.simulate(effects, n, seed=seed) if stated or n is not None else None,
            seed,
        )

    @property
    def parameters(self) -> dict[str, Any]:
        """The same request in plain values, for the notebook."""
        asked: dict[str, Any] = {
            "focus": self.audit and self.audit.term,
            "by": self.segments and self.segments.column,
            "seed": self.seed,
        }
        if self.study is not None:
            stated = self.study.plan.query("source == 'stated'").effect
            asked |= {"effects": stated.to_dict(), "n": int(self.study.scenarios[0].n)}
        return asked
