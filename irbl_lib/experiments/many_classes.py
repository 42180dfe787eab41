"""IRBL with more than two classes: the paper's future work."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sklearn.datasets import load_digits

from irbl_lib import TorchClassifier
from irbl_lib._utils.extras import require
from irbl_lib.experiments._methods import methods
from irbl_lib.experiments._noises import pair_flip
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments.compare import write_intervals
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import Grid
from irbl_lib.learners import Logistic
from irbl_lib.noise import ncar


def network(n_features: int, n_classes: int) -> Any:
    """One hidden layer of 64 units, for ``TorchClassifier``."""
    nn = require("torch", "torch").nn
    return nn.Sequential(nn.Linear(n_features, 64), nn.ReLU(), nn.Linear(64, n_classes))


def reproduce(out: Path, options: Options) -> None:
    """Logistic regression on three sets; a small network on the digits, which always take part."""
    for name, grid in _grids(options).items():
        write_intervals(run(grid, out / name, options), out / name, ["dataset", "noise", "q"])


def _grids(options: Options) -> dict[str, Grid]:
    digits = Dataset("digits", *load_digits(return_X_y=True))
    sets: list[str | Dataset] = [*choose_sets(options, ["satimage", "vehicle"]), digits]
    noises: dict[str, Any] = {"uniform": ncar, "pair flip": pair_flip}
    axes = (0.1,), (0.2, 0.5, 0.8), range(options.seeds or 5)
    grids = {"logistic": Grid(sets, methods(), noises, Logistic(tol=1e-4), *axes)}
    if find_spec("torch"):
        learner = TorchClassifier(network, learning_rate=0.1, standardise=False)  # a grid does so
        grids["network"] = Grid([digits], methods(auto=False), noises, learner, *axes)
    else:
        print('The network is left out. It needs: pip install ".[torch]"', file=sys.stderr)
    return grids
