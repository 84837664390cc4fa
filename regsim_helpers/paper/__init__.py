"""The replication: the paper's figures and tables from our code, and a computed verdict on each claim."""

from . import figures
from .cars import CARS_PREDICTORS, gains, held_out_errors, most_efficient, significant, table5
from .choices import children_with_mean_rho, readings
from .claims import CLAIMS
from .distortions import DISTORTIONS, distorted_scenarios, simulate_readings
from .figures import FIGURES
from .headings import in_words
from .judging import judge
from .presentation import (
    beside_published,
    evidence_link,
    ledger,
    ledger_text,
    markdown_table,
    settings_text,
    tally_text,
    verdict_text,
)
from .published import is_papers_design, published_table
from .small_models import submodels
from .tables import small_model_table, table2, table3
from .verdicts import Judgement, Verdict, all_numbers

__all__ = [
    "CARS_PREDICTORS",
    "CLAIMS",
    "DISTORTIONS",
    "FIGURES",
    "Judgement",
    "Verdict",
    "all_numbers",
    "beside_published",
    "children_with_mean_rho",
    "distorted_scenarios",
    "evidence_link",
    "figures",
    "gains",
    "held_out_errors",
    "in_words",
    "is_papers_design",
    "judge",
    "ledger",
    "ledger_text",
    "markdown_table",
    "most_efficient",
    "published_table",
    "readings",
    "settings_text",
    "significant",
    "simulate_readings",
    "small_model_table",
    "submodels",
    "table2",
    "table3",
    "table5",
    "tally_text",
    "verdict_text",
]
