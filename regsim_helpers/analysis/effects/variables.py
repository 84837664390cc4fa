"""The user's variables: the columns of the table behind a model's squares, logs and interactions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np

from ...core.moments import Array
from ...model.fit import Fit
from ...model.specification import Variable, column_name, level_name
from ...model.usable_rows import input_key

Values = Mapping[str, np.ndarray]

# A central difference over this share of a value balances curvature against rounding: about ε to the 1/3.
NUDGE = 1e-5
# An expression that a nudge moves by this share of its whole range has jumped there.
JUMP = 1e-3


@dataclass(frozen=True, eq=False)
class Focus:
    """One thing that can be changed while the others are held.

    Attributes:
        key: What its `forms` call it.
        forms: The model's variables that change with it, and the offset if that does.
        sample: Its values in `fit.sample`.
        stands_alone: It is one of the model's variables, and not the column behind some.
        levels: For a factor, the value of each level that has rows.
    """

    name: str
    key: str
    forms: tuple[Variable, ...]
    sample: np.ndarray
    stands_alone: bool = False
    levels: dict[str, float] = field(default_factory=dict)
    reference: str | None = None

    @property
    def continuous(self) -> bool:
        return not (self.levels or _is_dummy(self.sample))

    def inputs(self, form: Variable, values: Values) -> dict[str, np.ndarray]:
        return {self.key: values[self.key]} if self.stands_alone else _inputs(form, values)


def user_variables(fit: Fit) -> dict[str, Focus]:
    """By name, in model order.

    A lag is a column of its own. An expression stands for itself if its columns enter only in steps, as in
    `I(age > 65)`.
    """
    specification, values = fit.specification, fit.sample.rows.source.values
    used = {name for term in specification.terms for name in term}
    variables = [variable for variable in specification.variables.values() if variable.name in used]
    forms = defaultdict(list)
    for variable in [*variables, *filter(None, [specification.offset])]:
        for key in variable.inputs:
            forms[key].append(variable)
    smooth = {key for variable in variables if _follows(fit, variable, values) for key in variable.inputs}
    found = {}
    for variable in variables:
        keys = [key for key in variable.inputs if key in smooth]
        for key in keys:
            if (name := column_name(key).strip()) not in found:
                found[name] = _of_column(fit, name, key, tuple(forms[key]))
        if not (keys or variable.parts):
            found[variable.name] = _of_variable(fit, variable)
    return found


def derivative(form: Variable, key: str, inputs: Values, here: Array) -> Array:
    """Of an expression whose values are `here`, by one of its inputs. A jump adds nothing."""
    x = inputs[key]
    spread = float(x.std()) or abs(float(x[0])) or 1
    step = NUDGE * np.clip(np.abs(x), NUDGE * spread, spread)
    step = (x + step) - x

    def slope(by: float, rows: slice | np.ndarray = slice(None)) -> Array:
        moved = {name: values[rows] for name, values in inputs.items()} | {key: x[rows] + by * step[rows]}
        return ((form.read(moved) - here[rows]).T / (by * step[rows])).T

    down, up, whole = slope(-1), slope(1), np.ptp(here, axis=0)
    slopes = (up + down) / 2
    jumped = JUMP * whole < (np.abs(slopes).T * 2 * step).T
    slopes[jumped] = np.where(np.abs(down[jumped]) < np.abs(up[jumped]), down[jumped], up[jumped])
    if len(edge := np.unique(np.nonzero(np.isnan(slopes))[0])):
        # A spline ends at its outer knots, and has a slope there. A root ends at zero, and has none.
        inward, nearer = np.fmax(down[edge], up[edge]), np.fmax(slope(-0.25, edge), slope(0.25, edge))
        slopes[edge] = np.where(
            np.abs(nearer) > np.maximum(1.1 * np.abs(inward), whole / spread), np.nan, inward
        )
    return slopes


def is_plain(form: Variable) -> bool:
    return isinstance(form.read, itemgetter)


def _follows(fit: Fit, variable: Variable, values: Values) -> bool:
    """Whether it is a numeric column, or moves smoothly with one."""
    if variable.levels is not None:
        return False
    if is_plain(variable):
        return True
    inputs, columns = _inputs(variable, values), fit.specification.dataset.columns
    numbers = [key for key, x in inputs.items() if columns[key].kind == "number" and not _is_dummy(x)]
    return any(derivative(variable, key, inputs, values[variable.name]).any() for key in numbers)


def _of_variable(fit: Fit, variable: Variable) -> Focus:
    name, coding = variable.name, fit.model.coding
    form = replace(variable, read=itemgetter(name), inputs=(name,))
    focus = Focus(name, name, (form,), fit.sample.rows.values(name), stands_alone=True)
    if variable.levels is None:
        return focus
    levels: dict[str, float] = {variable.levels[code]: code for code in coding.present[name]}
    return replace(focus, levels=levels, reference=variable.levels[coding.references[name] or 0])


def _of_column(fit: Fit, name: str, key: str, forms: tuple[Variable, ...]) -> Focus:
    values, column = fit.sample.rows.source.values, fit.specification.dataset.columns[key]
    held = input_key(key) if input_key(key) in values else key
    focus = Focus(name, key, forms, values[held])
    factors = [_of_variable(fit, form) for form in forms if form.levels and form.inputs == (key,)]
    if column.kind == "number" and not any(len(f.levels) >= len(np.unique(focus.sample)) for f in factors):
        return focus
    distinct = np.unique(fit.model.column(held)).tolist()
    levels = {column.levels[v] if column.levels else level_name(v): v for v in distinct}
    references = [factor.reference for factor in factors if factor.reference in levels]
    return replace(focus, levels=levels, reference=[*references, *levels][0])


def _inputs(form: Variable, values: Values) -> dict[str, np.ndarray]:
    return {key: values[input_key(key) if input_key(key) in values else key] for key in form.inputs}


def _is_dummy(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1)).all())
