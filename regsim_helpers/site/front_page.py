"""The picture and the table of the front page, computed as the site is built."""

from html import escape
from pathlib import Path

import numpy as np
from docutils import nodes
from matplotlib.figure import Figure
from sphinx.util.docutils import SphinxDirective

from .. import Analysis, Scenario, analyze, datasets, simulate
from ..display import png
from ..paper import CARS_PREDICTORS
from ..plots.theme import BLUE, INK, ORANGE, canvas, themed
from ..text import amount
from .renderer import html, publish_image

SAMPLES, ROWS = 60, 50
# The correlation of the two predictors, and the SD of the noise. Both true slopes are 1.
CASES = {"Little noise": (0, 1), "Much noise": (0, 10), "Little noise, but\nhigh collinearity": (0.995, 1)}


class RefittedLines(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        figure = refitted_lines()
        address = publish_image(self.env, png(figure))
        caption = (
            f"One true slope (dashed), estimated from {SAMPLES} simulated samples of {ROWS} rows in each "
            "panel. Orange lines point the wrong way. You get only one of these lines."
        )
        image = f'<img class="dark-light" src="{address}" alt="{escape(str(figure.get_label()))}">'
        return [html(f'<figure class="opening">{image}<figcaption>{caption}</figcaption></figure>')]


class SampleVerdicts(SphinxDirective):
    """The sample report's first slope of each verdict and cause."""

    def run(self) -> list[nodes.Node]:
        trust = sample_analysis().trust.drop_duplicates(["verdict", "cause"])
        rows = "".join(
            f'<tr><th>{escape(row.Index)}</th><td class="verdict {row.verdict}">{row.verdict}</td>'
            f"<td>{amount(row.conf_low)} to {amount(row.conf_high)}</td></tr>"
            f'<tr><td class="reason" colspan="3">{escape(row.reason)}</td></tr>'
            for row in trust.sort_values("verdict", kind="stable").itertuples()
        )
        head = "<tr><th>Predictor</th><th>Verdict</th><th>Slope's interval</th></tr>"
        return [html(f'<table class="sample-verdicts"><thead>{head}</thead><tbody>{rows}</tbody></table>')]


def sample_analysis() -> Analysis:
    return analyze(Path(datasets.__file__).with_name("cars93.csv"), "Price", CARS_PREDICTORS)


@themed
def refitted_lines() -> Figure:
    """Narrow enough to need no second copy for phones."""
    alt = (
        "Three fans of fitted lines around one true line. With little noise they agree. With much noise, or "
        "beside a nearly identical predictor, they scatter and some slope the wrong way."
    )
    figure, panels = canvas(alt, columns=len(CASES), height=1.9, width=4.6, sharey=True)
    scenarios = [Scenario([1, 1], correlation, sigma, ROWS) for correlation, sigma in CASES.values()]
    draws = simulate(scenarios, SAMPLES, seed=1).draws.query("term == 'x1'")
    ends = np.array([-1, 1])
    for axes, title, (_, slopes) in zip(panels, CASES, draws.groupby("scenario").estimate, strict=True):
        for slope in slopes:
            axes.plot(ends, slope * ends, color=BLUE if slope > 0 else ORANGE, alpha=0.45, linewidth=0.7)
        axes.plot(ends, ends, "--", color=INK, linewidth=1.3)
        axes.set_title(title, loc="center", size=9, weight="normal")
        axes.set_ylim(-3.5, 3.5)
        axes.set_axis_off()
    return figure
