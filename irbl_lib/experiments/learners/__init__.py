"""When do the untrusted labels help? The same methods, rows and noisy labels under four learners.

The protocol:

- **Rows.** Each of the IRBL paper's sets, with at most ``MOST_TRAINING_ROWS`` to train on and
  ``MOST_COLUMNS``. One seed, since a claim's interval runs over data sets.
- **Trusted rows.** A stratified random share of 2%, 10% or 25%.
- **Noise.** Completely at random at three qualities; near the boundary of one reference model at
  two; uneven between the classes; a labelling rule; and random noise beside trusted rows that are
  easy ones.
- **A win.** One method beats another if the 95% interval of their paired difference in accuracy,
  over data sets, lies above 0. Balanced accuracy is judged alike, and reported beside it.
- **AutoBiquality** is designed on ``DESIGN_SETS`` alone, and reported on the others apart.
"""

from pathlib import Path
from typing import Any

from irbl_lib import IRBL, AutoBiquality, Mixed, TrustedOnly
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments._output import write_figure
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import PAPER_SETS, Grid, paper_methods
from irbl_lib.experiments.learners import _problems
from irbl_lib.experiments.learners._learners import learners
from irbl_lib.experiments.learners._problems import MOST_COLUMNS, MOST_TRAINING_ROWS
from irbl_lib.experiments.learners._results import (
    SETTINGS,
    TITLES,
    by_setting,
    headline_figure,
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
    "by_setting",
    "headline_figure",
    "read",
    "reproduce",
]

# The first eight of the small sets, in alphabetical order.
DESIGN_SETS = (
    *("australian", "banknote", "breast", "diabetes"),
    *("fourclass", "german", "phishing", "spam"),
)
_BOOSTING_REFITS = 3  # on the design sets, more gave no better accuracy


def reproduce(out: Path, options: Options) -> None:
    """One grid for each learner. Each is written as it ends, and each cell is kept as it ends."""
    for name, grid in _grids(options).items():
        run(grid, out / name, options)
        write_figure(headline_figure(read(out)), out / "gains")


def _grids(options: Options) -> dict[str, Grid]:
    sets = [_problems.capped(Dataset.load(name)) for name in choose_sets(options, PAPER_SETS)]
    return {
        name: Grid(
            sets,
            _methods(name),
            _problems.NOISES,
            learner,
            p=_problems.SHARES,
            q=_problems.QUALITIES,
            seeds=range(options.seeds or 1),
            trusted_rows=_problems.TRUSTED_ROWS,
        )
        for name, learner in learners().items()
    }


def _methods(learner: str) -> dict[str, Any]:
    irbl, glc = paper_methods()["irbl"], paper_methods()["glc"]
    methods = {
        "trusted": TrustedOnly(),
        "mixed": Mixed(),
        "irbl": irbl,
        "glc": glc.set_params(max_iter=_BOOSTING_REFITS) if learner == "boosting" else glc,
        "auto": AutoBiquality(random_state=0),
        "irbl2": _IRBL2(**irbl.get_params()),
        "k_pdr": _KPDR(trusted_sample="random"),
        "self_training": _SelfTraining(),
    }
    if learner != "boosting":  # the slowest learner is spared IRBL's ablations
        methods["cap 1"] = IRBL(**irbl.get_params() | {"max_weight": 1})
        methods["distilled"] = _Distilled(**irbl.get_params())
    if learner == "forest":  # here, it shares the fits of "auto"
        methods["auto_list"] = AutoBiquality([Logistic(), learners()["forest"]], random_state=0)
    return methods
