"""A study's arrays, and the long tables that are made of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import Note
from .design import Design
from .performance import COMPARING, performance
from .replication import Outcome


class Results:
    """What a study has found so far. Its tables have the same types for any of its batches.

    Attributes:
        labels: For each of the designs' labels, its value in each design.
        methods: The labels of the methods that are compared; empty if none were asked for.
        sums: For each design, what `performance` needs: `(sums, methods, p)`.
        outcomes: The batches, if their draws are kept.
    """

    def __init__(self, designs: Sequence[Design], reps: int, seed: int, methods: Sequence[str] = ()) -> None:
        self.designs, self.reps, self.seed, self.methods = list(designs), reps, seed, list(methods)
        self.sums: list[Any] = [0.0] * len(designs)
        self.outcomes: list[Outcome] = []
        self.notes: list[Note] = []
        keys = dict.fromkeys(key for design in designs for key in design.labels)
        self.labels = {key: pd.Series([design.labels.get(key) for design in designs]).array for key in keys}
        terms = list(dict.fromkeys(name for design in designs for name in design.names))
        self._types = {"term": pd.CategoricalDtype(terms), "method": pd.CategoricalDtype(self.methods)}
        position = {name: code for code, name in enumerate(terms)}
        self._terms = [np.array([position[name] for name in design.names]) for design in designs]

    def draws(self, outcomes: Sequence[Outcome]) -> pd.DataFrame:
        return self._frame([self._keys(o.batch.scenario, o.batch.numbers) | o.draws for o in outcomes])

    def models(self, outcomes: Sequence[Outcome]) -> pd.DataFrame:
        return self._frame(
            [{"scenario": o.batch.scenario, "rep": o.batch.numbers} | o.models for o in outcomes]
        )

    def performance(self) -> pd.DataFrame:
        keys = [self._keys(scenario) for scenario in range(len(self.designs))]
        table = self._frame(keys)
        sums = np.concatenate([part.reshape(len(part), -1) for part in self.sums], axis=1)
        measures = performance(sums, table.true.to_numpy())
        shown = {
            k: v for k, v in measures.items() if self.methods or k.removesuffix("_mcse") not in COMPARING
        }
        return pd.concat([table, pd.DataFrame(shown)], axis=1)

    def _keys(self, scenario: int, reps: np.ndarray | None = None) -> dict[str, Any]:
        """The columns that identify a row, shaped to fit `(data sets, methods, p)`."""
        return {
            "scenario": scenario,
            **({} if reps is None else {"rep": reps[:, None, None]}),
            **({"method": np.arange(len(self.methods))[:, None]} if self.methods else {}),
            "term": self._terms[scenario],
            "true": self.designs[scenario].coefficients,
        }

    def _frame(self, parts: Sequence[dict[str, Any]]) -> pd.DataFrame:
        """Each part's arrays are spread to one shape, which gives its rows."""
        shapes = [np.broadcast_shapes(*set(map(np.shape, part.values()))) for part in parts]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        columns: dict[str, Any] = {}
        for key in parts[0]:
            columns[key] = np.empty(ends[-1], np.result_type(*{np.asarray(p[key]).dtype for p in parts}))
            for part, shape, start, end in zip(parts, shapes, [0, *ends], ends, strict=False):
                columns[key][start:end].reshape(shape)[...] = part[key]
        for key in ["term", *(["method"] if self.methods else [])]:
            if key in columns:
                columns[key] = pd.Categorical.from_codes(columns[key], dtype=self._types[key])
        scenario = columns.pop("scenario")
        labels = {key: values.take(scenario) for key, values in self.labels.items()}
        return pd.DataFrame({"scenario": scenario, **labels, **columns}, copy=False)
