"""The whole `regsim report` command."""

from collections.abc import Iterator
from pathlib import Path

import regsim_helpers as rs

from .inputs import folder
from .timing import Race, command

CARS = Path(rs.datasets.__file__).with_name("cars93.csv")
CARS_MODEL = (
    "--response Price --predictors EngineSize Horsepower RPM Rev.per.mile Fuel.tank.capacity Passengers "
    "Length Wheelbase Width Turn.circle Weight"
)
REPORT = ["-m", "regsim_helpers", "report"]


def races() -> Iterator[Race]:
    yield Race(
        "`regsim report`, Cars93",
        command(*REPORT, CARS, *CARS_MODEL.split(), "-o", folder() / "cars.html"),
        "importing statsmodels and seaborn",
        command("-c", "import statsmodels.api, seaborn"),
        0.5,
    )
