"""The units that enter and leave a model whole. A set of them is an integer with bit i for player i."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .moments import Moments


@dataclass(frozen=True)
class Players:
    """Predictors, factors or groups of them.

    Attributes:
        columns: Each player's positions among the predictors.
        needs: For each player, the set of all that must enter before it, as an interaction's main effects.
        always: The positions of predictors that are in every model.
    """

    columns: Sequence[Sequence[int]]
    needs: Sequence[int]
    always: Sequence[int] = ()

    @classmethod
    def of(cls, moments: Moments, players: "Lineup") -> "Players":
        if isinstance(players, Players):
            return players
        columns = [[j] for j in range(moments.p)] if players is None else players
        return cls(columns, [0] * len(columns))

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def needed_by(self) -> list[int]:
        """For each player, the set of all that must wait for it."""
        waiting = [0] * len(self)
        for player, needs in enumerate(self.needs):
            for other in members(needs):
                waiting[other] |= 1 << player
        return waiting

    @cached_property
    def widths(self) -> list[int]:
        return [len(columns) for columns in self.columns]

    def positions(self, players: Iterable[int]) -> list[int]:
        """The predictors of the model with these players, in their order, after those always in."""
        return [*self.always, *(j for player in players for j in self.columns[player])]

    def may_enter(self, player: int, sets: np.ndarray, undecided: int = 0) -> np.ndarray:
        """Whether each set holds all that `player` needs, or may yet."""
        needs = self.needs[player] & ~undecided
        return sets & needs == needs

    def may_leave(self, player: int, sets: np.ndarray) -> np.ndarray:
        """Whether each set holds nothing that needs `player`."""
        return sets & self.needed_by[player] == 0


# Lists of column positions, or None for one player a predictor.
Lineup = Players | Sequence[Sequence[int]] | None


def members(players: int) -> list[int]:
    """The players in a set."""
    return [i for i in range(players.bit_length()) if players >> i & 1]


def set_of(players: Iterable[int]) -> int:
    return sum(1 << int(player) for player in set(players))


def membership(sets: np.ndarray, count: int) -> np.ndarray:
    """`(..., count)`: whether each player is in each set."""
    octets = np.ascontiguousarray(sets[..., None], dtype="<i8").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(bool)
