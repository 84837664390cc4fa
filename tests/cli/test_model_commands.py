"""`analyze`, `compare` and `predict` give the library's numbers."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")

MODEL = "cars.csv --response Price --predictors Weight Luggage.room"


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--cluster Manufacturer --errors CR1", {"cluster": "Manufacturer", "errors": "cr1"}),
        ("--absorb Type Origin", {"absorb": ["Type", "Origin"]}),
        ("--time order --lags 2", {"time": "order", "lags": 2}),
        ("--survey-weights Width", {"survey_weights": "Width"}),
        ("--gaps impute --imputations 3 --seed 4", {"gaps": "impute", "imputations": 3, "seed": 4}),
        ("--where Width>66", {"where": "Width > 66"}),
        ("--recode Weight 2705 2000", {"recode": {"Weight": {2705: 2000}}}),
    ],
)
def test_options_reach_the_library(regsim, cars, flags, keywords):
    cars.assign(order=np.arange(93) * 7 % 93).to_csv("cars.csv", index=False)
    expected = rs.analyze("cars.csv", "Price", ["Weight", "Luggage.room"], **keywords).coefficients
    result = json.loads(regsim(f"analyze {MODEL} {flags} --json --tables coefficients")[1])
    assert result["coefficients"]["Weight"]["se"] == expected.se["Weight"]


def test_the_verdicts_come_first_and_only_when_wanted(regsim, monkeypatch):
    out = regsim(f"analyze {MODEL}")[1]
    assert out.index("Verdicts") < out.index("Coefficients")
    monkeypatch.setattr(rs.Analysis, "trust", None)
    monkeypatch.setattr(rs.Analysis, "_examination", property(lambda _: pytest.fail("the checks ran")))
    assert regsim(f"analyze {MODEL} --tables coefficients indicators fit")[0] == 0


def test_an_audit_and_segments_print_in_both_forms(regsim):
    analysis, line = (
        rs.analyze("cars.csv", "Price ~ Weight + Width"),
        "analyze cars.csv --audit Width --by Origin",
    )
    out = regsim(line, "--formula", analysis.formula)[1]
    assert repr(analysis.audit("Width")) in out
    assert repr(analysis.by("Origin")) in out
    result = json.loads(regsim(line, "--json", "--formula", analysis.formula)[1])
    assert result["audit"]["tipping_rows"] == analysis.audit("Width").tipping_rows
    assert result["by"]["slopes"]["USA"]["Width"]["se"] == analysis.by("Origin").slopes.se["USA", "Width"]


def test_compare_tests_what_it_can_and_tabulates_the_rest(regsim, cars):
    formulas = ["Price ~ Weight", "Price ~ Weight + Origin"]
    models = [rs.analyze(cars, formula) for formula in formulas]
    result = json.loads(regsim("compare cars.csv --json --reference Origin=non-USA --formula", *formulas)[1])
    assert result["comparison"]["(2)"]["p"] == pytest.approx(rs.compare(*models).p.iloc[1])
    assert "Origin[USA]" in result["models"]["(2)"]["coefficients"]
    assert regsim("compare cars.csv -o models.tex --formula", *formulas)[0] == 0
    assert Path("models.tex").read_text() == regsim("compare cars.csv --format latex --formula", *formulas)[1]
    status, out, err = regsim("compare cars.csv --formula", "Price ~ Weight", "log(Price) ~ Weight")
    assert (status, "Comparison" in out, "cannot be compared" in err) == (0, False, True)


def test_predictions_stand_beside_their_rows_and_text_stays_text(regsim, cars):
    Path("new.csv").write_text("id,Weight,=note,fit\n007,3000,=1+1,-3\n12345678901234567890,2500,-a,1.50\n")
    line = "predict cars.csv --new new.csv --own-units --formula log(Price)~Weight -o"
    assert regsim(line, "out.csv")[0] == regsim(line, "out.xlsx")[0] == 0
    expected = rs.analyze(cars, "log(Price) ~ Weight").predict("new.csv", own_units=True)["fit"]
    text = pd.read_csv("out.csv", dtype=str)
    np.testing.assert_allclose(text["fit"].astype(float), expected)
    assert text.iloc[:, 1:5].to_dict("list") == {
        "id": ["007", "12345678901234567890"],
        "Weight": ["3000", "2500"],
        "'=note": ["'=1+1", "'-a"],
        "fit (given)": ["-3", "1.50"],
    }
    heading, first, second = openpyxl.load_workbook("out.xlsx").active.iter_rows(min_col=2, max_col=6)
    assert [cell.value for cell in heading] == ["id", "Weight", "=note", "fit (given)", "fit"]
    assert [cell.value for cell in first] == ["007", 3000, "=1+1", -3, pytest.approx(expected.iloc[0])]
    assert {cell.data_type for cell in [heading[2], first[2], second[0]]} == {"s"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"analyze {MODEL} --errors hc9", "hc9"),
        (f"analyze {MODEL} --where Width", "true or false"),
        (f"analyze {MODEL} --where Width>999", "No row"),
        (f"analyze {MODEL} --where Origin=='UK'", 'no level "UK"'),
        (f"analyze {MODEL} --where Width=66", "=="),
        (f"analyze {MODEL} --where Width.to_csv('out.csv')", "no function"),
        (f"analyze {MODEL} --audit Wieght", 'Did you mean "Weight"'),
        (f"predict {MODEL} -o cars.csv", "table being analysed"),
        (f"predict {MODEL} -o out.html", "must end in"),
        ("compare cars.csv --formula Price~Weight Price~Width --names A", "2 different names"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(regsim, line, cause):
    status, out, err = regsim(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert [path.name for path in Path().iterdir()] == ["cars.csv"]
