"""The grids behind the result folders of a release. To store them, with that release importable:

python tests/release/grids.py tests/release/VERSION
"""

import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from irbl_lib import GLC, IRBL, AutoBiquality, Mixed, TrustedOnly, noise
from irbl_lib.experiments import Grid, run_grid
from irbl_lib.learners import Logistic

SHIFT = 1


def shifted(X):
    return X + SHIFT


class Own(TrustedOnly):
    """A reader's method, which a folder knows by a hash of its code."""

    def fit(self, X, y, sample_quality=None):
        return super().fit(shifted(X), y, sample_quality)


AXES = {"p": [0.1], "q": [0.3, 0.8]}
OURS = {"irbl": IRBL(), "glc": GLC(), "equal": Mixed(equal_weight=True), "auto": AutoBiquality()}
GRIDS = {
    "paper": Grid(["diabetes"], **AXES),
    "logistic": Grid(["diabetes"], OURS, {"ncar": noise.ncar}, Logistic(), **AXES),
    "scikit-learn": Grid(["diabetes"], OURS, {"ncar": noise.ncar}, LogisticRegression(), **AXES),
    "own": Grid(["diabetes"], {"own": Own()}, {"ncar": noise.ncar}, Logistic(), **AXES),
}

if __name__ == "__main__":
    for name, grid in GRIDS.items():
        run_grid(grid, Path(sys.argv[1], name))
