"""Rerun the paper's simulation study, or run the design in a file."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from ..errors import InputError
from .json_output import as_json


def add_arguments(parser: ArgumentParser) -> None:
    design = parser.add_argument_group("the design (default: the paper's)")
    design.add_argument("--design", metavar="FILE", help="a design file, or the folder of a stored study")
    design.add_argument("--rho", dest="rhos", type=float, nargs="+", metavar="R", help="correlations")
    design.add_argument("--sigma", dest="sigmas", type=float, nargs="+", metavar="S", help="SDs of the noise")
    design.add_argument("--n", type=float, help="rows in a data set")
    design.add_argument("--distorted", action="store_true", default=None, help="use the clustered data")
    design.add_argument("--reps", type=float, help="data sets for each scenario")
    parser.add_argument("--seed", type=int, help="default: 1")
    parser.add_argument("--method", choices=["auto", "moments", "rows"], help="how to draw (default: auto)")
    parser.add_argument(
        "--methods", nargs="+", metavar="NAME", help="compare these, as in: classical hc3 ridge"
    )
    parser.add_argument("--jobs", dest="n_jobs", type=int, metavar="N", help="cores to use; -1 for all")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("-o", "--output", metavar="DIR", help="write the tables there as Parquet")
    parser.add_argument("--no-draws", action="store_true", help="with -o, write the performance alone")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> str:
    from ..simulation import paper_scenarios, read_design, simulate
    from ..simulation.dask_cluster import on_cluster

    def given(*names: str) -> dict:
        return {name: value for name in names if (value := getattr(arguments, name)) is not None}

    paper = given("rhos", "sigmas", "n", "distorted")
    if arguments.design is not None and paper:
        raise InputError("--rho, --sigma, --n and --distorted belong to the paper's design, not to --design.")
    design = (
        {"scenarios": paper_scenarios(**paper)} if arguments.design is None else read_design(arguments.design)
    )
    options = design | given("reps", "seed", "method", "methods", "n_jobs", "output")
    keep_draws = False if arguments.no_draws or arguments.output is None else None
    with on_cluster(arguments.scheduler) if arguments.scheduler else nullcontext():
        study = simulate(keep_draws=keep_draws, **options)
    if arguments.json:
        return as_json({"reps": study.reps, "seed": study.seed, "performance": study.performance})
    return repr(study.summary(most_rows=None))
