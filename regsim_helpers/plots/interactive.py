"""Interactive charts. The browser only picks rows and places them: it computes no statistic."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from .theme import BLUE, GRID, INK, MUTED, ORANGE, PREDICTOR_COLOURS

Chart = dict[str, Any]

# The newest version that JupyterLab draws. Altair names a later one, but these charts use nothing from it.
SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"
SETTINGS = {"term": "Predictor", "rho": "Correlation ρ", "sigma": "Noise σ", "n": "Rows N"}
READOUTS = {
    "Wrong sign": ("wrong_sign", ".1%"),
    "Power": ("power", ".1%"),
    "VIF": ("vif", ".2f"),
    "EI": ("ei", ".2f"),
}
# The areas of a dot and of the picked predictor's dots, and the area around a dot that a finger may hit.
DOT, PICKED_DOT, FINGER = 45, 130, 1200


def explorer(grid: pd.DataFrame, curves: pd.DataFrame, start: Mapping[str, Any]) -> Chart:
    """The distribution of one estimate. A setting with even steps gets a slider, and any other a menu.

    Args:
        grid: From `theory_grid`. Its smallest `rho` is drawn in grey for comparison.
        curves: From `standard_curves`.
        start: The `term`, `rho`, `sigma` and `n` to begin near.
    """
    rows = grid[[*SETTINGS, "true", "scale", *(column for column, _ in READOUTS.values())]]
    controls = {name: _control(name, rows[name], start[name]) for name in SETTINGS}
    shapes = [
        {"n": n, **curves[curves.n == n][["z", "density"]].round(5).to_dict("list")}
        for n in curves.n.unique().tolist()
    ]
    chosen = alt.Chart().transform_filter(alt.datum.rho == controls["rho"])
    uncorrelated = alt.Chart().transform_filter(alt.datum.rho == float(grid.rho.min()))

    def curve(row: alt.Chart) -> alt.Chart:
        return (
            row.transform_lookup("n", alt.LookupData(alt.InlineData(shapes), "n", ["z", "density"]))
            .transform_flatten(["z", "density"])
            .transform_calculate(
                estimate="datum['true'] + datum.scale * datum.z", height="datum.density / datum.scale"
            )
            .encode(
                alt.X("estimate:Q", title="Estimate of the coefficient").axis(tickCount=7),
                alt.Y("height:Q", axis=None, stack=None),
            )
        )

    below_zero = curve(chosen).transform_calculate(estimate="min(datum.estimate, 0)")
    layers = [
        curve(chosen).mark_area(color=BLUE, opacity=0.25, aria=False),
        below_zero.mark_area(color=ORANGE, opacity=0.8, aria=False),
        curve(uncorrelated).mark_line(color=MUTED, strokeDash=[4, 3], strokeWidth=1.2, aria=False),
        curve(chosen).mark_line(color=BLUE, aria=False),
        chosen.mark_rule(color=INK, aria=False).encode(alt.XDatum(0, type="quantitative")),
        chosen.mark_rule(color=BLUE, strokeDash=[2, 2]).encode(x="true:Q"),
    ]
    for i, (label, (column, style)) in enumerate(READOUTS.items()):
        at: dict[str, Any] = {"x": alt.expr(f"width * {(i + 0.5) / len(READOUTS)}")}
        at["color"] = ORANGE if i == 0 else INK
        value = alt.Text(f"{column}:Q", format=style, title=label)
        layers += [
            chosen.mark_text(text=label, y=-42, fontSize=12, aria=False, **at),
            chosen.mark_text(y=-21, fontSize=20, fontWeight="bold", **at).encode(value),
        ]
    title = "pick_term + ':  ρ = ' + pick_rho + ',  σ = ' + pick_sigma + ',  N = ' + format(pick_n, ',')"
    return _chart(
        "The distribution of a coefficient's estimate, its chance of the wrong sign, its power, VIF and EI",
        rows,
        alt.layer(*layers, title=alt.Title(alt.expr(title), anchor="start", offset=12)),
        controls,
        filters=["term", "sigma", "n"],
    )


def figure_picker(figures: Mapping[str, pd.DataFrame], logarithmic: Collection[str] = ()) -> Chart:
    """The paper's figures, one panel at a time. Pointing at a dot, or tapping it, shows its value.

    Args:
        figures: For each figure's title, its `rho`, `sigma`, `term`, `value` and `mcse`.
        logarithmic: The titles of figures whose values span several powers of ten.
    """
    rows = pd.concat([table.assign(figure=i) for i, table in enumerate(figures.values())])
    terms, sigmas, titles = list(rows.term.unique()), sorted(rows.sigma.unique().tolist()), list(figures)
    menu = alt.binding_select(options=list(range(len(titles))), labels=titles, name="Figure")
    controls = {
        "figure": alt.param("pick_figure", value=0, bind=menu),
        "sigma": _control("sigma", rows.sigma, sigmas[len(sigmas) // 2]),
        "term": _control("term", rows.term, terms[0]),
    }
    # A scale's type cannot follow a control, but a symmetric log scale with a huge constant is linear.
    is_log = f"{[int(title in logarithmic) for title in titles]}[pick_figure]"
    ticks = f"{is_log} ? [0, 1, 10, 100, 1000, 10000] : null"
    y = alt.Y("value:Q", title=None).scale(type="symlog", constant=alt.expr(f"{is_log} ? 1 : 1e9"))
    base = alt.Chart().encode(
        alt.X("rho:Q", title=SETTINGS["rho"]).axis(
            values=rows.rho.unique().tolist(), labelOverlap=True, format=".3~f"
        ),
        y.axis(values=alt.expr(ticks), format=",~r", tickCount=6),
        alt.Color("term:N", legend=None).scale(domain=terms, range=[PREDICTOR_COLOURS[t] for t in terms]),
    )
    picked = base.transform_filter(alt.datum.term == controls["term"])
    band = picked.transform_calculate(low="datum.value - 2 * datum.mcse", high="datum.value + 2 * datum.mcse")
    last = picked.transform_filter(alt.datum.rho == float(rows.rho.max()))
    pointed = alt.selection_point(
        "pointed",
        fields=["term", "rho"],
        on="symbol:pointerover, symbol:click",
        toggle=False,
        clear=False,
        empty=False,
    )
    tooltip = [
        alt.Tooltip("term:N", title=SETTINGS["term"]),
        alt.Tooltip("rho:Q", title="ρ"),
        alt.Tooltip("value:Q", title="Value", format=",.3~r"),
        alt.Tooltip("mcse:Q", title="Monte Carlo error", format=",.2~r"),
    ]
    # A phone has no tooltips, so the value is also written above the lines.
    words = (
        "datum.term + ' at ρ = ' + datum.rho + ':  ' + format(datum.value, ',.3~r') + ' ± ' + "
        "format(datum.mcse, ',.2~r')"
    )
    readout = alt.Chart().transform_filter(pointed).transform_calculate(words=words)
    hint = alt.Chart().transform_filter("!isValid(pointed.term)").transform_aggregate(rows="count()")
    above: dict[str, Any] = {"x": 0, "y": -14, "align": "left", "fontSize": 13}
    # A later layer takes the pointer first: the picked dots, then the other dots, then the space near them.
    layers = [
        band.mark_area(opacity=0.18, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=1.5, opacity=0.3, aria=False),
        picked.mark_line(strokeWidth=2.2, aria=False),
        picked.mark_circle(size=FINGER, opacity=0, aria=False).encode(tooltip=tooltip),
        base.mark_circle(size=DOT, opacity=0.4).encode(tooltip=tooltip).add_params(pointed),
        picked.mark_circle(size=PICKED_DOT, opacity=1).encode(tooltip=tooltip),
        last.mark_text(align="left", dx=10, fontWeight="bold").encode(text="term:N"),
        readout.mark_text(**above).encode(text="words:N"),
        hint.mark_text(text="Point at a dot, or tap it, for its value.", **above),
    ]
    title = alt.Title(alt.expr(f"{titles}[pick_figure]"), anchor="start", offset=10)
    return _chart(
        "The paper's figures, with pickers for the figure, the noise and the predictor",
        rows,
        alt.layer(*layers, title=title),
        controls,
        filters=["figure", "sigma"],
    )


def _control(name: str, column: pd.Series, start: Any) -> alt.Parameter:
    """A control that holds the setting's own value, which is what a screen reader announces."""
    values = column.unique().tolist()
    control: Any = alt.binding_select(options=values, name=SETTINGS[name])
    if pd.api.types.is_numeric_dtype(column):
        values = sorted(np.round(values, 9).tolist())
        start, steps = min(values, key=lambda value: abs(value - start)), np.diff(values).round(9)
        control.options = values
        if len(steps) > 2 and np.ptp(steps) == 0:
            control = alt.binding_range(min=values[0], max=values[-1], step=steps[0], name=SETTINGS[name])
    return alt.param(f"pick_{name}", value=start, bind=control)


def _chart(
    description: str,
    rows: pd.DataFrame,
    layers: Any,
    controls: Mapping[str, alt.Parameter],
    filters: Sequence[str],
) -> Chart:
    """The layers, on the rows that match each of the controls in `filters`."""
    # Rounding twice keeps a value that lies exactly between two digits from differing between machines.
    text = rows.round(9).to_csv(index=False, float_format=lambda value: f"{value:z.4g}", lineterminator="\n")
    numbers: Any = dict.fromkeys(rows.select_dtypes("number"), "number")
    chart = (
        layers.add_params(*controls.values())
        .transform_filter(*(alt.datum[name] == controls[name] for name in filters))
        .properties(description=description, width=560, height=330, padding=10, background="white")
        # Labels change their width with the settings, so the layout must be redone each time.
        .properties(autosize=alt.AutoSizeParams(type="fit", contains="padding", resize=True))
        .configure_view(stroke=None)
        .configure_axis(gridColor=GRID, labelFontSize=12, titleFontSize=12, titleFontWeight="normal")
    )
    chart.data = alt.InlineData(text, format=alt.CsvDataFormat(type="csv", parse=numbers))
    with alt.data_transformers.enable(consolidate_datasets=False):
        return chart.to_dict() | {"$schema": SCHEMA}
