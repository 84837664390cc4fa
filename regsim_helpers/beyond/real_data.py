"""The paper's indicators and our verdicts on samples from real tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..analysis import analyze
from ..errors import find
from ..simulation import Design, Population, simulate
from ..simulation.replication import PROPER_T
from ..simulation.run import without_warnings
from .averages import averaged


@dataclass(frozen=True)
class RealTable:
    """A model of a table in `statsmodels.datasets`."""

    dataset: str
    response: str
    predictors: str

    def rows(self) -> pd.DataFrame:
        from statsmodels import datasets

        return getattr(datasets, self.dataset).load_pandas().data[[*self.predictors.split(), self.response]]


# statsmodels gives each of these as public domain.
TABLES = {
    "Health": RealTable("randhie", "mdvis", "lncoins idp lpi fmde physlm disea hlthg hlthf hlthp"),
    "Votes": RealTable("anes96", "PID", "logpopul TVnews selfLR ClinLR DoleLR age educ income"),
    "Economy": RealTable(
        "macrodata", "unemp", "realgdp realcons realinv realgovt realdpi cpi m1 tbilrate infl"
    ),
}
# How firmly each verdict backs an estimate's sign and size.
FIRMNESS = {"solid": 2, "fragile": 1, "negligible": 0, "unclear": 0}
# Each guide's column in the draws, and the sign of its correlation with the error if it is a good one.
GUIDES = {"EI": ("ei", -1), "t": ("abs_t", -1), "VIF": ("vif", 1), "Verdict": ("firmness", -1)}
# When each guide vouches for a slope. EI's limit is where its two parts are equal; VIF's is the usual one.
VOUCHES: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "|t| ≥ 1.96": lambda draws: draws.abs_t >= PROPER_T,
    "VIF < 5": lambda draws: draws.vif < 5,
    "EI > 0.5": lambda draws: draws.ei > 0.5,
    "Verdict: solid": lambda draws: (draws.verdict == "solid").where(draws.verdict.notna()),
}
# A Monte Carlo error leaves out each of this many parts of the samples in turn.
JACKKNIFE_PARTS = 20


def real_scenarios(tables: Sequence[str], ns: Sequence[int], zeros: bool = False) -> list[Design]:
    """Each of `TABLES` at each size, labelled `design`, `table` and `n`.

    With `zeros`, the half of the predictors that have the smallest |t| in the whole table lose their effect.
    """
    scenarios: list[Design] = []
    for name in (find("table", given, TABLES) for given in tables):
        rows, response = TABLES[name].rows(), TABLES[name].response
        t = analyze(rows, response).coefficients.t[1:].abs()
        useless = dict.fromkeys(t.nsmallest(len(t) // 2).index, 0.0) if zeros else None
        for n in ns:
            labels = {"design": "zeros" if zeros else "real", "table": name, "n": n}
            scenarios.append(Population(rows, response, n=n, coefficients=useless, labels=labels))
    return scenarios


def judged_draws(scenarios: Sequence[Design], reps: int, judged: int, seed: int) -> pd.DataFrame:
    """A study's `draws`, with `abs_rd`, `abs_t` and `t2`.

    The first `judged` samples of each scenario also have the `verdict` of `Analysis.trust`, its `firmness`,
    and whether its interval `covered` the truth.
    """
    verdicts: list[str] = []

    def trust(sample: pd.DataFrame) -> pd.DataFrame:
        table = analyze(sample, sample.columns[-1]).trust
        verdicts.extend(table.verdict)
        return table

    with without_warnings():
        draws = simulate(scenarios, reps, seed).draws
        first = simulate(scenarios, min(judged, reps), seed, methods=trust).draws
    covered = first.true.between(first.conf_low, first.conf_high).astype(float).where(first.conf_low.notna())
    first = first[["scenario", "rep", "term"]].assign(verdict=verdicts, covered=covered)
    draws = draws.merge(first, how="left")
    return draws.assign(
        abs_rd=draws.rd.abs(), abs_t=draws.t.abs(), t2=draws.t**2, firmness=draws.verdict.map(FIRMNESS)
    )


def solid_choices(draws: pd.DataFrame) -> list[np.ndarray]:
    """For each scenario: which slopes of its judged samples are solid, `(samples, p)`."""
    judged = draws.dropna(subset="verdict").groupby("scenario")
    return [(rows.verdict == "solid").to_numpy().reshape(rows.rep.nunique(), -1) for _, rows in judged]


def error_correlations(draws: pd.DataFrame, grouped: bool = False, by_term: bool = True) -> pd.DataFrame:
    """The paper's Table 2: by `table` and `term`, each guide's correlation with |RD|, with its `…_mcse`.

    Args:
        draws: From `judged_draws`.
        grouped: Correlate the scenarios' averages, and not the samples.
        by_term: False averages over each table's terms, where the correlation exists.
    """
    columns = {"ei": "EI", "t2": "t²", "vif": "VIF", "firmness": "Verdict"}

    def correlations(part: pd.DataFrame) -> pd.DataFrame:
        values = part.set_index(["table", "term", "scenario"])[["abs_rd", *columns]]
        if grouped:
            values = values.groupby(level=[0, 1, 2], sort=False, observed=True).mean()
        terms = values.groupby(level=[0, 1], sort=False, observed=True)
        found = terms.corr().xs("abs_rd", level=2)[list(columns)].rename(columns=columns)
        return found if by_term else found.groupby(level=0, sort=False).mean()

    return _with_jackknife(correlations, draws)


def rank_correlations(draws: pd.DataFrame) -> pd.DataFrame:
    """The paper's Figure 8: by `table` and `n`, each guide's mean rank correlation with |RD| in a sample.

    A guide that ranks all of a sample's slopes alike scores 0 there.
    """
    sample = [draws.table, draws.n, draws.rep]
    columns = {column: guide for guide, (column, _) in GUIDES.items()}
    ranks = draws[[*columns, "abs_rd"]].groupby(sample).rank()
    ranks -= ranks.groupby(sample).transform("mean")
    squares = (ranks**2).groupby(sample, sort=False).sum(min_count=1)
    products = ranks.mul(ranks.abs_rd, axis=0).groupby(sample, sort=False).sum(min_count=1)
    spearman = (products / np.sqrt(squares.mul(squares.abs_rd, axis=0))).mask(squares == 0, 0)
    return averaged(spearman.rename(columns=columns).reset_index(), ["table", "n"], list(GUIDES))


def vouching(real: pd.DataFrame, zeros: pd.DataFrame) -> pd.DataFrame:
    """By guide, the shares of slopes that it vouches for, each with its `…_mcse`.

    It has `backed` some of the `real` slopes. Of those, some have the `wrong_sign`, and some are `far_off`,
    by more than half of the truth. It also backs some of the `useless` predictors of `zeros`.
    """

    def shares(part: pd.DataFrame) -> pd.DataFrame:
        rows, own, useless = {}, part[part.design == "real"], part[part.true == 0]
        for guide, vouches in VOUCHES.items():
            backed = vouches(own).astype(float)
            rows[guide] = {
                "backed": backed.mean(),
                "wrong_sign": (own.rd[backed == 1] < -1).mean(),
                "far_off": (own.abs_rd[backed == 1] > 0.5).mean(),
                "useless": vouches(useless).astype(float).mean(),
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    needed = ["design", "rep", "true", "rd", "abs_rd", "abs_t", "vif", "ei", "verdict"]
    return _with_jackknife(shares, pd.concat([real[needed], zeros[needed]], ignore_index=True))


def _with_jackknife(statistic: Callable[[pd.DataFrame], pd.DataFrame], draws: pd.DataFrame) -> pd.DataFrame:
    """The parts are no more than the judged samples, so that each part holds some of those."""
    parts = min(JACKKNIFE_PARTS, draws.rep[draws.verdict.notna()].nunique())
    whole = statistic(draws)
    without = np.array([statistic(draws[draws.rep % parts != k]).loc[whole.index] for k in range(parts)])
    # A guide that varies in one sample only has no correlation once that sample is left out.
    errors = np.sqrt((parts - 1) * np.var(without, axis=0))
    return whole.mask(np.isnan(errors)).join(pd.DataFrame(errors, whole.index, whole.columns + "_mcse"))
