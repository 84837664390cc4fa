"""A study's design as JSON, written and read. It holds numbers and names, and never code."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import Parameter, signature
from os import PathLike
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import InputError, Note, one_of, warn, whole_number
from ..text import quoted
from .blocks import Blocks
from .design import Design, name_of, number
from .fixed import FixedDesign
from .population import Population
from .scenario import Scenario

FILE_NAME = "design.json"
FORMAT_VERSION = 2
OPTIONS = ["reps", "seed", "method", "folds", "methods", "level"]


def design_text(designs: Sequence[Design], **options: Any) -> str:
    """What it takes to repeat a study. Of a Python function, only the name is kept."""

    def plain(value: Any) -> Any:
        if callable(value):
            return {"function": name_of(value)}
        return value.item() if hasattr(value, "item") else str(value)

    scenarios = [design.record() for design in designs]
    content = {"format_version": FORMAT_VERSION, "regsim": __version__, **options, "scenarios": scenarios}
    return json.dumps(content, indent=1, default=plain)


def read_design(path: str | PathLike[str]) -> dict[str, Any]:
    """The arguments that a design file holds, as in `simulate(**read_design("design.json"))`.

    Args:
        path: A JSON file, or the folder of a stored study.
    """
    file = Path(path).expanduser()
    file = file / FILE_NAME if file.is_dir() else file
    try:
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {quoted(file)}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{quoted(file)} is not valid JSON: {error}.") from error
    if not isinstance(content, dict) or not isinstance(content.get("scenarios"), list):
        raise InputError(f'{quoted(file)} is not a design: it has no list of "scenarios".')
    version = whole_number("format_version", content.get("format_version", FORMAT_VERSION), least=1)
    if version > FORMAT_VERSION:
        raise InputError(f"{quoted(file)} has format {version}, which needs a newer regsim.")
    for key in content:
        one_of("setting", key, ["scenarios", *OPTIONS, "format_version", "regsim"])
    if isinstance(methods := content.get("methods"), dict):
        for method in methods.values():
            _refuse_function("method", method)
    designs = []
    for position, settings in enumerate(content["scenarios"]):
        try:
            designs.append(_design(settings, file.parent))
        except InputError as error:
            raise InputError(f"Scenario {position} of {quoted(file)}: {error}") from error
    if version == 1:
        warn(_format_1_notes(designs, content.get("method")))
    return {"scenarios": designs} | {key: content[key] for key in OPTIONS if content.get(key) is not None}


def _design(settings: Any, folder: Path) -> Design:
    if not isinstance(settings, dict):
        raise InputError('It must be an object, such as {"coefficients": [1, 2]}.')
    if "data" in settings:
        return _population(settings, folder)
    if "blocks" in settings:
        blocks, names = settings["blocks"], {"names": settings.pop("names", None)}
        if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
            raise InputError("blocks must be a list of scenarios.")
        return _built(Blocks, settings | {"blocks": [_scenario(names | block) for block in blocks]})
    if settings.get("predictors") == "fixed":
        del settings["predictors"]
        return _fixed(settings)
    return _scenario(settings)


def _scenario(settings: dict[str, Any]) -> Scenario:
    _refuse_function("noise", settings.get("noise"))
    return _built(Scenario, settings)


def _fixed(settings: dict[str, Any]) -> FixedDesign:
    """The predictors' moments are those of a scenario with the observed means, spreads and correlations."""
    observed = settings.pop("observed", {})
    if not isinstance(observed, dict):
        raise InputError('observed must be an object, such as {"n": 100}.')
    like = _scenario(settings)
    n = whole_number("observed n", observed.get("n", like.n), least=like.p + 2)
    weight = number("observed weight", observed.get("weight", n))
    if weight <= 0:
        raise InputError("The observed weight must be positive.")
    moments = _scenario(settings | {"sigma": 1}).population()
    factor = moments.factor * (weight * (n - 1) / n / (like.n - 1)) ** 0.5
    moments = replace(
        moments, n=n, weight=weight, factor=factor, intercept=observed.get("intercept") is not False
    )
    return FixedDesign(moments, like.coefficients, like.sigma, like.n, names=like.names, labels=like.labels)


def _population(settings: dict[str, Any], folder: Path) -> Population:
    if not isinstance(settings["data"], str):
        raise InputError(
            'Its table was a DataFrame, and a study stores no rows. Save it, and give its path as "data".'
        )
    recorded = settings.pop("fingerprint", None)
    design = _built(Population, settings | {"data": folder / Path(settings["data"]).expanduser()})
    if recorded not in (None, design.fingerprint.hex()):
        message = f"{quoted(settings['data'])} or its settings have changed, so the numbers will differ."
        warn([Note("design", message)])
    return design


def _built(kind: Callable[..., Any], settings: Mapping[str, Any]) -> Any:
    parameters = signature(kind).parameters
    for name, parameter in parameters.items():
        if parameter.kind is Parameter.VAR_KEYWORD:
            return kind(**settings)
        if parameter.default is Parameter.empty and name not in settings:
            raise InputError(f"It lacks {quoted(name)}.")
    return kind(**{one_of("setting", key, parameters): value for key, value in settings.items()})


def _refuse_function(role: str, value: Any) -> None:
    if isinstance(value, dict) and "function" in value:
        raise InputError(
            f"The {role} {quoted(value['function'])} was a Python function, and a design file holds no code. "
            "Remove it, or pass it to simulate in Python."
        )


def _format_1_notes(designs: Sequence[Design], method: object) -> list[Note]:
    notes = []
    if method == "rows" or not all(design.exact for design in designs):
        message = "Format 1 drew rows with another generator, so the numbers agree only to Monte Carlo error."
        notes.append(Note("design", message))
    if any(isinstance(design, FixedDesign) for design in designs):
        message = (
            "Format 1 does not say how many rows a fixed design was observed on, or with what weights. "
            "They are taken to be n unweighted rows, with an intercept."
        )
        notes.append(Note("design", message))
    return notes
