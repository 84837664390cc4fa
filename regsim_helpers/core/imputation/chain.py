"""One completed table: each column's gaps are drawn in turn, given all the rest, for some rounds.

Every regression of a chain weights the rows by one draw of the Bayesian bootstrap. Its parameters thereby
vary between chains as they would between samples, whatever the rows' scatter, and by cluster if need be.

A column that enters the model alone and in a straight line is regressed on the others and the response. That
would flatten a square or an interaction, so such a column is predicted without the response, and each
candidate is then weighed by the model's own likelihood (substantive-model-compatible imputation).
"""

from collections.abc import Callable

import numpy as np

from ..moments import Array
from .problem import Incomplete, Problem
from .regressions import log_odds, lower_root, products, solve

# A logit on the observed rows is costly and soon settles, so it is fitted in these rounds only.
LOGIT_ROUNDS = (0, 1, 3, 6)
CANDIDATES = 16
# A candidate borrows the residual of a row whose prediction ranks within this share of the rows of its own.
NEARBY = 0.1
# Predictions closer than this share of the column's range are ranked by lot.
TIED = 1e-6
# Rows that predict each other must not be drawn at once, so they take turns.
TURNS = 4
# With this many rows a feature, a regression spends a few percent of them, and a rough count will do.
AMPLE_ROWS = 50
# The candidates' rows of the model matrix are built this many numbers at a time.
CODED_NUMBERS = 2**21


class Chain:
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.values = {name: column.copy() for name, column in problem.values.items()}
        self.features = problem.features.copy()
        self.weights = problem.weights * -np.log(self._luck(self._stream(), problem.units))
        self.weights /= self.weights.mean()
        self.gram = products(self.features, self.weights)
        self._mean_square = np.mean(self.weights**2)
        self._spent: dict[tuple[int, bytes], float] = {}
        self._round = 0
        self._log_odds: dict[str, Array] = {}

    def run(self) -> dict[str, np.ndarray]:
        """The completed columns."""
        while self._round < self.problem.rounds:
            for column in self.problem.incomplete:
                self._redraw(column, first=self._round == 0)
            self._round += 1
        return self.values

    def _stream(self) -> int:
        return int(self.rng.integers(2**62))

    def _luck(self, stream: int, lots: np.ndarray) -> Array:
        """Uniform and above zero. A lot's number in a stream does not depend on which others are drawn."""
        return np.maximum(self.problem.uniform(stream + lots.astype(np.int64)), np.finfo(float).eps)

    def _redraw(self, column: Incomplete, first: bool) -> None:
        problem, weights = self.problem, self.weights[column.rows]
        observed = self.gram - products(self.features[column.rows], weights)
        used, weighed = problem.predictors(column, first), column.weighed and not first
        # Who answered may depend on the response, so a regression without it needs the imputed rows too.
        gram, skipped = (self.gram, column.rows[:0]) if weighed else (observed, column.rows)
        if column.method == "normal":
            draw = self._normal(column, gram, used)
        else:
            offer = self._levels if column.method == "level" else self._donors
            draw = self._chosen(column, offer(column, gram, used, skipped), weighed)
        for turn in self._turns(column):
            self._store(column, column.rows[turn], *draw(column.rows[turn]))
        if column.leaders is not None:
            sources = column.rows[column.leaders]
            shared = self.values[column.name][sources]
            self._store(column, column.rows, shared, self._code(column, column.rows, shared[:, None])[:, 0])
        if problem.neighbours:
            self.gram = products(self.features, self.weights)
        else:
            self.gram = observed + products(self.features[column.rows], weights)

    def _turns(self, column: Incomplete) -> list[slice]:
        count = TURNS if self.problem.neighbours else 1
        if column.method != "normal":
            offered = len(column.support) if column.method == "level" else CANDIDATES
            count = max(count, len(column.rows) * offered * self.problem.response // CODED_NUMBERS)
        return [slice(start, None, count) for start in range(min(count, len(column.rows)))]

    def _store(self, column: Incomplete, rows: np.ndarray, values: np.ndarray, coded: Array) -> None:
        own = 1 + column.columns
        self.values[column.name][rows] = values
        self.features[rows[:, None], own] = coded
        if self.problem.neighbours:
            for neighbours, at in zip(
                self.problem.neighbours, self.problem.context(column.columns), strict=True
            ):
                self.features[:, at] = neighbours.means(self.features[:, own])

    def _code(self, column: Incomplete, rows: np.ndarray, candidates: np.ndarray) -> Array:
        """`(rows, candidates, column.columns)`, standardised; not finite where an expression is undefined."""
        values = {name: self.values[name][rows].repeat(candidates.shape[1]) for name in column.inputs}
        coded = column.coded(values | {column.name: candidates.ravel()})
        centre, spread = (scale[column.columns] for scale in self.problem.scales)
        return ((coded - centre) / spread).reshape(*candidates.shape, -1)

    def _linear(self, gram: Array, used: np.ndarray, target: int, skipped: np.ndarray) -> tuple[Array, float]:
        """A slope for every feature, and the residual SD. `gram` holds the rows that are not `skipped`."""
        root, slopes = lower_root(gram[used][:, used]), np.zeros(len(gram))
        slopes[used] = solve(root, gram[used, target])
        if (key := (target, used.tobytes())) not in self._spent:
            self._spent[key] = self._weight_spent(root, used, skipped)
        left = max(gram[0, 0] - self._spent[key], gram[0, 0] / len(self.weights))
        return slopes, np.sqrt(max(gram[target, target] - slopes @ gram[target], 0) / left)

    def _weight_spent(self, root: Array, used: np.ndarray, skipped: np.ndarray) -> float:
        """What a regression's residuals lack of the weight: its degrees of freedom, at equal weights."""
        if len(self.weights) - len(skipped) > AMPLE_ROWS * len(used):
            return len(used) * self._mean_square
        squares = self.weights**2
        squares[skipped] = 0
        return np.trace(solve(root, products(self.features, squares)[used][:, used]))

    def _normal(self, column: Incomplete, gram: Array, used: np.ndarray) -> "Draw":
        from scipy.special import ndtri

        (at,), problem, stream = column.columns, self.problem, self._stream()
        slopes, sigma = self._linear(gram, used, 1 + at, column.rows)

        def draw(rows: np.ndarray) -> tuple[np.ndarray, Array]:
            drawn = self.features[rows] @ slopes + sigma * ndtri(self._luck(stream, problem.lots[rows]))
            value = problem.scales[0][at] + problem.scales[1][at] * drawn
            return value if column.inverse is None else column.inverse(value), drawn[:, None]

        return draw

    def _levels(self, column: Incomplete, gram: Array, used: np.ndarray, skipped: np.ndarray) -> "Offer":
        support = column.support
        slopes = self._log_odds.setdefault(column.name, np.zeros((len(gram), len(support))))
        if column.weighed or self._round in LOGIT_ROUNDS:
            known, root = np.delete(np.arange(len(self.weights)), skipped), lower_root(gram[used][:, used])
            levels = np.searchsorted(support, self.values[column.name][known])
            found = log_odds(self.features[known][:, used], levels, self.weights[known], root, slopes[used])
            slopes[:] = 0
            slopes[used] = found
        return lambda rows: (np.tile(support, (len(rows), 1)), self.features[rows] @ slopes)

    def _donors(self, column: Incomplete, gram: Array, used: np.ndarray, skipped: np.ndarray) -> "Offer":
        weights, support = self.weights.copy(), column.support
        scale = support if column.scale is None else column.scale
        values = scale[np.searchsorted(support, self.values[column.name])]
        weights[skipped] = 0
        slopes = np.zeros(len(gram))
        slopes[used] = solve(lower_root(gram[used][:, used]), ((weights * values) @ self.features)[used])
        predicted = self.features @ slopes
        # Factors alone give many rows one prediction, and the rows come sorted by their values.
        luck = self._luck(self._stream(), self.problem.lots)
        order = np.argsort(predicted + TIED * np.ptp(scale) * luck)
        residuals, below = (values - predicted)[order], np.cumsum(weights[order]) / weights.sum()
        ranks = np.empty(len(order))
        ranks[order] = below
        stream = self._stream()
        midpoints = scale[:-1] + np.diff(scale) / 2

        def offer(rows: np.ndarray) -> tuple[np.ndarray, Array]:
            own = self.features[rows] @ slopes
            lots = self.problem.lots[rows, None] * CANDIDATES + np.arange(CANDIDATES)
            places = ranks[rows, None] + NEARBY * (2 * self._luck(stream, lots) - 1)
            donors = np.searchsorted(below, 1 - np.abs(1 - np.abs(places))).clip(max=len(order) - 1)
            candidates = support[np.searchsorted(midpoints, own[:, None] + residuals[donors])]
            if not len(skipped):
                # With the present value among them, a choice among few candidates has the right law.
                candidates[:, 0] = self.values[column.name][rows]
            return candidates, np.zeros(candidates.shape)

        return offer

    def _chosen(self, column: Incomplete, offer: "Offer", weighed: bool) -> "Draw":
        problem, own, stream = self.problem, 1 + column.columns, self._stream()
        if weighed:
            used = np.delete(np.arange(len(self.gram) - problem.group_level.shape[1]), problem.response)
            slopes, sigma = self._linear(self.gram, used, problem.response, column.rows[:0])

        def draw(rows: np.ndarray) -> tuple[np.ndarray, Array]:
            candidates, scores = offer(rows)
            coded = self._code(column, rows, candidates)
            defined = np.isfinite(coded).all(axis=2)
            coded[~defined] = 0
            if weighed:
                present = self.features[rows]
                rest = present[:, problem.response] - present @ slopes + present[:, own] @ slopes[own]
                precision = problem.weights[rows, None] if problem.precise else 1
                scores = scores - precision * ((rest[:, None] - coded @ slopes[own]) / sigma) ** 2 / 2
            scores = np.where(defined, scores, -np.finfo(float).max)
            below = np.exp(scores - scores.max(axis=1, keepdims=True)).cumsum(axis=1)
            luck = self._luck(stream, problem.lots[rows, None])
            chosen = np.arange(len(rows)), (below < luck * below[:, -1:]).sum(axis=1)
            return candidates[chosen], coded[chosen]

        return draw


# From rows to their new values and their standardised model columns.
Draw = Callable[[np.ndarray], tuple[np.ndarray, Array]]
# From rows to their candidates, and the log of each one's chance.
Offer = Draw
