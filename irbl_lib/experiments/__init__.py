"""The grid runner, and one module for each study."""

from irbl_lib.experiments._options import NoDataError, Options, obtainable
from irbl_lib.experiments._studies import STUDIES, beside_published, load_study, study_grid
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import (
    PAPER_SETS,
    SMALL_SETS,
    Grid,
    PaperFolds,
    paper_methods,
    paper_noises,
)
from irbl_lib.experiments.grid._runner import GridError, run_grid
from irbl_lib.experiments.grid._runs import read_runs

__all__ = [
    "PAPER_SETS",
    "SMALL_SETS",
    "STUDIES",
    "Dataset",
    "Grid",
    "GridError",
    "NoDataError",
    "Options",
    "PaperFolds",
    "beside_published",
    "load_study",
    "obtainable",
    "paper_methods",
    "paper_noises",
    "read_runs",
    "run_grid",
    "study_grid",
]
