"""From the tournament's results to advice: the best entrant for each aim."""

from dataclasses import dataclass

import pandas as pd

from ..text import listing
from .averages import stated
from .tournament import Tournament
from .tournament_field import FROM_THE_PAPER, RULE_NAMES


@dataclass(frozen=True)
class Aim:
    """The measure that judges an aim, the stop at which it is taken, and the designs that can show it."""

    measure: str
    stop: str
    designs: tuple[str, ...] = ("paper", "real", "zeros", "suppressor")
    lowest: bool = True


SCORES = {
    "r2_lost": "R² lost",
    "error": "% error",
    "mistakes": "mistakes",
    "false": "useless kept",
    "agreement": "% agreement",
}
WITH_ZEROS = ("zeros", "suppressor")
AIMS = {
    "Predict": Aim("r2_lost", "own"),
    "Predict at a set size": Aim("r2_lost", "equal"),
    "Estimate the slopes": Aim("error", "own"),
    "Tell real from useless": Aim("mistakes", "own", WITH_ZEROS),
    "Keep the useless out": Aim("false", "own", WITH_ZEROS),
    "Choose the same again": Aim("agreement", "equal", lowest=False),
}


def standings_by_aim(results: Tournament) -> pd.DataFrame:
    """`Tournament.standings` by `aim`, `n` and `entrant`, with each `place` and `from_the_paper`."""
    parts = {
        (name, n): results.standings(aim.measure, aim.stop, aim.lowest, design=aim.designs, n=n)
        for name, aim in AIMS.items()
        for n in results.scenarios.n.unique()
    }
    table = pd.concat(parts, names=["aim", "n"])
    return table.assign(
        place=table.groupby(["aim", "n"]).gap.rank(method="min").astype(int),
        from_the_paper=table.index.get_level_values("entrant").isin(FROM_THE_PAPER.values()),
    )


def named(standings: pd.DataFrame, place: int = 0, unit: str = "") -> str:
    """The entrant at a position of `Tournament.standings`, with its score."""
    return f"{standings.index[place]} ({stated(standings.iloc[place], 'score')}{unit})"


def the_papers_best(standings: pd.DataFrame) -> str:
    """A sentence on how far the best of the paper's rules is behind the leader."""
    best = standings[standings.index.isin(FROM_THE_PAPER.values())].iloc[0]
    if best.name == standings.index[0]:
        return "That is one of the paper's rules."
    verdict = "is level with it" if best.level else f"trails by {stated(best, 'gap')}"
    return f"The paper's best rule, {best.name}, {verdict}."


def winners(standings: pd.DataFrame, aim: str) -> str:
    """Who wins an aim of `standings_by_aim` at each N, in words."""
    first = standings.xs(aim).reset_index().drop_duplicates("n")
    if first.entrant.nunique() == 1:
        return f"**{first.entrant.iloc[0]}** at every N"
    return listing(f"**{row.entrant}** at N = {row.n:,}" for row in first.itertuples())


def contests(standings: pd.DataFrame) -> pd.DataFrame:
    """By `aim` and `n`: the `winner`, and whether a rule of the paper is `level` with it, or `beats_t`."""
    groups = standings[standings.from_the_paper].groupby(["aim", "n"], sort=False)
    winner = standings.reset_index().groupby(["aim", "n"], sort=False).entrant.first()
    beats_t = groups.place.min().lt(standings.place.xs(RULE_NAMES["t"], level="entrant"))
    return winner.to_frame("winner").assign(level=groups["level"].any(), beats_t=beats_t)


def advice(standings: pd.DataFrame) -> pd.DataFrame:
    """For each aim and N, as text: the winner, those level with it, and the best of the paper's rules."""
    rows = {}
    for (aim, n), group in standings.reset_index(["aim", "n"]).groupby(["aim", "n"], sort=False):
        level, papers = list(group.index[group.level])[1:], group[group.from_the_paper]
        rows[f"{aim} ({SCORES[AIMS[aim].measure]})", f"{n:,}"] = {
            "Use": named(group),
            "Level with it": "; ".join(level) or "none",
            "The paper's best": named(papers),
            "Its place": f"{papers.place.iloc[0]}/{len(group)}",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Aim", "N"])
