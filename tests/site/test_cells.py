"""The code that the site shows for a cell."""

import pytest

from regsim_helpers.site.cells import without_prose


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            'ρ = 1  # kept\nshow(\n    draw(ρ, "σ"),\n    "A "\n    "caption.",\n)',
            'ρ = 1  # kept\ndraw(ρ, "σ")',
        ),
        ('show(\n    draw(\n        a,\n    ),\n    "A caption.",\n)', "draw(\n    a,\n)"),
        ('say(f"""\n{a}\n""")', ""),
        ("for a in b:\n    say(a)", "for a in b:\n    say(a)"),
        ("%time say(a)", "%time say(a)"),
    ],
)
def test_captions_and_prose_are_left_out(source, shown):
    assert without_prose(source) == shown
