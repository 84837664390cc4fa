"""The audit of one slope. Each part is computed when first asked for."""

from functools import cached_property

import pandas as pd

from ...core.covariance import KINDS
from ...errors import InputError, find, whole_number
from ...model.dependence import AUTO
from ...model.fit import Fit
from ...model.hierarchy import predictors
from ...summary import Summarised, Summary
from ...text import named, quoted
from . import wording
from .confounder import Confounder
from .specifications import Controls, movers, specifications
from .tipping import Tipping

# These differ little from HC1 and HC3, so they are shown only when in use.
SELDOM = ("hc0", "hc2")
# A summary shows so many of the other terms.
MOST_SHOWN = 8


class Audit(Summarised):
    """How far one slope depends on the errors, a few rows, what was not measured and the other terms.

    Attributes:
        term: The model column.
        coefficient: Its row of the coefficient table, under the errors that the audit tests it by.
    """

    def __init__(self, fit: Fit, term: str, seed: int) -> None:
        self.term = term = _slope_called(fit, term)
        if fit.perfect:
            raise InputError("The fit is perfect, so there is no test to audit.")
        self.coefficient = fit.estimates.table().loc[term]
        self.level, self.n = fit.level, fit.n
        self._fit, self._seed = fit, whole_number("seed", seed, least=0)
        self._controls, self._tipping = Controls.of(fit, term), Tipping(fit, term, self._seed)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """By each kind of errors that applies: `estimate se conf_low conf_high p`, `label` and `in_use`.

        Clusters and time apply if they were named, or if `"auto"` finds them.
        """
        fit, design, kinds = self._fit, self._auto.specification.design, {}
        for kind, known in KINDS.items():
            applies = (
                getattr(design, known.needs) if known.needs else kind != "classical" or not design.survey
            )
            if kind == self._in_use or (applies and kind not in SELDOM):
                kinds[kind] = fit if kind == self._in_use else self._auto.with_errors(kind)
        kinds[AUTO] = self._auto
        rows = [found.estimates.table().loc[self.term] for found in kinds.values()]
        table = pd.DataFrame(rows, pd.Index(list(kinds), name="errors"))
        labels = [
            found.covariance.label if kind != AUTO else "chosen by the data" for kind, found in kinds.items()
        ]
        columns = ["estimate", "se", "conf_low", "conf_high", "p"]
        return table[columns].assign(label=labels, in_use=table.index == self._in_use)

    @cached_property
    def tipping_rows(self) -> list:
        """The labels of the fewest rows found whose removal tips the test; empty if half the rows do not."""
        return self._tipping.labels()

    @property
    def tipping_positions(self) -> list[int]:
        """The same rows by their position in the table, from 0, for where labels repeat."""
        return [] if self._tipping.places is None else self._tipping.places.tolist()

    @cached_property
    def tipping(self) -> pd.Series:
        """How many `rows` those are, and the refit without them.

        `chance_rows`, `chance_low` and `chance_high` are the median and the range of what the same search
        needs in `chance_draws` tables with this estimate, this interval and plain normal noise.
        """
        return self._tipping.table()

    @cached_property
    def confounder(self) -> pd.Series:
        """The slope's `partial_r2` and its `robustness_value`, and the worst `bound` among the `benchmarks`.

        A confounder with that partial R², with both the term and the response, could bring the slope to zero.
        One with `robustness_value_alpha` could bring its interval to zero.
        """
        return self._confounder.table(self.benchmarks)

    @cached_property
    def benchmarks(self) -> pd.DataFrame:
        """For a confounder as strong as each other term: `r2_term r2_response`, and the slope at worst."""
        columns = map(list, self._controls.terms.columns)
        return self._confounder.benchmarks(dict(zip(self._controls.names, columns, strict=True)))

    @cached_property
    def specifications(self) -> pd.DataFrame:
        """For each set of the other terms: a true/false column a term, then `estimate se conf_low conf_high`.

        The errors are classical. Past 20 terms the sets are sampled, and `attrs["exact"]` is false.
        """
        return specifications(self._fit, self._controls, self._seed)

    @cached_property
    def movers(self) -> pd.DataFrame:
        """The slope's mean with each term `left_out` and `included`, by the size of the `shift`."""
        return movers(self.specifications, self._controls)

    @cached_property
    def sentences(self) -> dict[str, str]:
        """What each part shows, in words."""
        fit = self._fit
        return {
            "slope": wording.slope(self.term, self.coefficient, fit, self._controls.column),
            "intervals": wording.intervals(self.intervals, self._auto.choice),
            "tipping": wording.tipping(self.tipping, self.coefficient, self.tipping_rows, self._tipping.most),
            "confounder": wording.confounder(self.confounder, self.benchmarks),
            "specifications": wording.specifications(
                self.specifications, self.movers, self.coefficient.estimate
            ),
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame | pd.Series | list]:
        """Every part by name, but for `specifications`, which can have a million rows."""
        names = ["intervals", "tipping", "tipping_rows", "confounder", "benchmarks", "movers"]
        return {name: getattr(self, name) for name in names}

    def summary(self) -> Summary:
        """The sentences and the short tables, as a notebook or a terminal shows an audit."""
        tables = {
            "Intervals": self.intervals.drop(columns="label"),
            "At worst, with a confounder as strong as": self.benchmarks.head(MOST_SHOWN),
            "Mean slope without and with each term": self.movers.head(MOST_SHOWN),
        }
        return Summary(list(self.sentences.values()), {title: t for title, t in tables.items() if len(t)})

    @cached_property
    def _auto(self) -> Fit:
        return self._fit.with_errors(AUTO) if self._fit.repaired.asked != AUTO else self._fit.repaired

    @cached_property
    def _confounder(self) -> Confounder:
        return Confounder(self._fit, self.term)

    @property
    def _in_use(self) -> str:
        return AUTO if self._fit.asked == AUTO else self._fit.errors


def _slope_called(fit: Fit, name: str) -> str:
    """A model column, or a term or variable that has only one."""
    coded = fit.model.coding.names
    columns = {
        p.name: [coded[j] for j in p.columns] for p in predictors(fit, fit.model.coding.terms).values()
    }
    for variable in fit.specification.variables.values():
        if len(variable.inputs) == 1 and variable.name in columns:
            columns.setdefault(variable.inputs[0], columns[variable.name])
    columns |= {term.name: [coded[j] for j in term.columns] for term in fit.model.coding.terms}
    columns |= {column: [column] for column in coded}
    if not columns:
        raise InputError("The model has no slope to audit.")
    asked = find("term", name, columns)
    if not (kept := [column for column in columns[asked] if column in fit.names]):
        raise InputError(f"{quoted(asked)} has no slope: it is constant, aliased or absorbed (see aliased).")
    if len(kept) > 1:
        raise InputError(f"{quoted(asked)} has several slopes. Audit one of them: {named(kept)}.")
    return kept[0]
