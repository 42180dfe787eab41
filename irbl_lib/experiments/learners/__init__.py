"""When do the untrusted labels help? The same methods, rows and noisy labels under four learners.

The protocol:

- **Rows.** Each of the IRBL paper's sets, whole up to ``MOST_TRAINING_ROWS`` to train on and
  ``MOST_COLUMNS``. One seed, since a claim's interval runs over data sets.
- **Trusted rows.** A stratified random sample of ``TRUSTED`` rows. The study ``sizes`` varies that.
- **Noise.** Completely at random at three qualities; near the boundary of one reference model;
  uneven between the classes; a labelling rule; and random noise beside trusted rows that are
  easy ones. The forest, which is the slowest learner, meets the first kind only.
- **Methods.** Each with its default settings.
- **A win.** One method beats another if the 95% interval of their paired difference in accuracy,
  over data sets, lies above 0. Balanced accuracy is judged alike, and reported beside it.
- **AutoBiquality** is designed on ``DESIGN_SETS`` alone, and reported on the others apart.
"""

from pathlib import Path
from typing import Any

from irbl_lib import IRBL, AutoBiquality
from irbl_lib.experiments._methods import defaults
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import PAPER_SETS, Grid
from irbl_lib.experiments.learners import _problems
from irbl_lib.experiments.learners._learners import learners
from irbl_lib.experiments.learners._problems import MOST_COLUMNS, MOST_TRAINING_ROWS, TRUSTED
from irbl_lib.experiments.learners._results import (
    SETTINGS,
    TITLES,
    by_setting,
    read,
)
from irbl_lib.experiments.learners._rivals import _IRBL2, _KPDR, _Distilled, _SelfTraining
from irbl_lib.learners import Logistic

__all__ = [
    "DESIGN_SETS",
    "MOST_COLUMNS",
    "MOST_TRAINING_ROWS",
    "SETTINGS",
    "TITLES",
    "TRUSTED",
    "by_setting",
    "read",
    "reproduce",
]

# The first eight of the small sets, in alphabetical order.
DESIGN_SETS = (
    *("australian", "banknote", "breast", "diabetes"),
    *("fourclass", "german", "phishing", "spam"),
)


def reproduce(out: Path, options: Options) -> None:
    """One grid for each learner. Each is written as it ends, and each cell is kept as it ends."""
    for name, grid in _grids(options).items():
        run(grid, out / name, options)


def _grids(options: Options) -> dict[str, Grid]:
    sets = [_problems.prepared(Dataset.load(name)) for name in choose_sets(options, PAPER_SETS)]
    return {
        name: Grid(
            sets,
            _methods(name),
            {"ncar": _problems.NOISES["ncar"]} if name == "forest" else _problems.NOISES,
            learner,
            p=[TRUSTED],
            q=_problems.QUALITIES,
            seeds=range(options.seeds or 1),
            trusted_rows=_problems.TRUSTED_ROWS,
        )
        for name, learner in learners().items()
    }


def _methods(learner: str) -> dict[str, Any]:
    """Beside the five that every study has: IRBL's later rivals, and the variants of a chapter."""
    methods = defaults() | {"irbl2": _IRBL2(), "k_pdr": _KPDR(), "self_training": _SelfTraining()}
    if learner == "boosting":  # here, it shares the fits of "auto"
        methods["auto_list"] = AutoBiquality([Logistic(), learners()["boosting"]], random_state=0)
    else:
        methods |= {"cap 1": IRBL(max_weight=1), "distilled": _Distilled()}
    return methods
