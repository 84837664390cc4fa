from importlib.resources import files

import pytest

import regsim_helpers as rs


@pytest.mark.parametrize(
    ("name", "rows"), [("bikeshare", 365), ("cars93", 93), ("personality", 2800), ("salaries", 397)]
)
def test_each_table_is_whole_and_has_its_licence(name, rows):
    assert len(getattr(rs.datasets, name)()) == rows
    assert "Licence:" in (files(rs.datasets) / f"{name}.txt").read_text()


def test_the_survey_keeps_its_gaps_and_its_codes_get_their_words():
    people = rs.datasets.personality()
    assert people.iloc[:, :25].isna().sum().sum() == 508
    assert people.gender.value_counts().to_dict() == {"Female": 1881, "Male": 919}
    assert people.education.value_counts(sort=False, dropna=False).tolist() == [224, 292, 1249, 394, 418, 223]


def test_only_the_unrounded_fahrenheit_is_exactly_collinear():
    with pytest.warns(rs.AnalysisWarning, match="32 . 1.8·celsius"):
        model = rs.analyze(
            rs.datasets.bikeshare(), "log_rentals", ["celsius", "fahrenheit", "rounded_fahrenheit"]
        )
    assert list(model.aliased) == ["fahrenheit"]
