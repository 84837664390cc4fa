"""Simulate a table's own design: power, wrong signs, exaggeration, and the rows needed."""

from argparse import ArgumentParser, Namespace

from .json_output import as_json
from .model_options import add_effect_arguments, add_model_arguments, model_keywords, pairs


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    add_effect_arguments(parser)
    parser.add_argument("--sigma", type=float, help="the SD of the noise (default: the fitted one)")
    parser.add_argument("--power", type=float, default=0.8, help="the power to find N for (default: 0.8)")
    parser.add_argument(
        "--precision",
        type=float,
        default=0.5,
        help="the margin to find N for, over the effect (default: 0.5)",
    )
    parser.add_argument("--reps", type=float, default=2000, help="simulated data sets (default: 2000)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> str:
    from ..analysis import analyze

    options = {
        name: getattr(arguments, name) for name in ["n", "reps", "seed", "sigma", "power", "precision"]
    }
    effects: dict = pairs("--effects", arguments.effects)
    study = analyze(**model_keywords(arguments)).simulate(effects, **options)
    return as_json({"plan": study.plan}) if arguments.json else repr(study.summary(notes=False))
