"""IRBL taken apart, and tried on concept drift and on a biased selection of rows."""

from pathlib import Path
from typing import Any

from sklearn.base import clone

from irbl_lib import IRBL, TrustedOnly
from irbl_lib._utils.typing import Array
from irbl_lib.experiments import _noises
from irbl_lib.experiments._methods import methods
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments.compare import write_intervals
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import SMALL_SETS, Grid, paper_learner, paper_methods
from irbl_lib.experiments.learners._rivals import _Distilled
from irbl_lib.learners import Logistic
from irbl_lib.noise import ncar

QUALITIES = (0.0, 0.3, 0.6, 0.9)


class _Teacher(IRBL):
    """IRBL's calibrated ``f_T``, as the classifier."""

    def _fit_final(self, *_: Any, **__: Any) -> None:
        self.final_estimator_ = self.trusted_estimator_

    def predict(self, X: Any) -> Array:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _variants() -> dict[str, Any]:
    paper = paper_methods()["irbl"]
    return {
        "trusted": TrustedOnly(),
        "irbl": paper,
        "f_T alone": _Teacher(**paper.get_params()),
        "distilled": _Distilled(**paper.get_params()),
        "uncalibrated": clone(paper).set_params(calibration=None),
        "sigmoid": clone(paper).set_params(calibration="sigmoid"),
        "cap 2": clone(paper).set_params(max_weight=2),
        "cap 1": clone(paper).set_params(max_weight=1),
    }


def reproduce(out: Path, options: Options) -> None:
    """Two grids, each with the paper's learner and with a converged one."""
    for folder, grid in _grids(options).items():
        write_intervals(run(grid, out / folder, options), out / folder, ["noise", "p", "q"])


def _grids(options: Options) -> dict[str, Grid]:
    sets = [Dataset.load(name) for name in choose_sets(options, SMALL_SETS)]
    seeds, grids = range(options.seeds or 5), {}
    others: dict[str, Any] = {"drift": _noises.drift, "missing": _noises.missing}
    for name, learner in {"sgd": paper_learner(), "logistic": Logistic(tol=1e-4)}.items():
        grids[f"ablation-{name}"] = Grid(
            sets, _variants(), {"ncar": ncar}, learner, (0.02, 0.1), QUALITIES, seeds
        )
        grids[f"weaknesses-{name}"] = Grid(
            sets, methods(name != "sgd"), others, learner, (0.1,), (0.1, 0.5, 0.9), seeds
        )
    return grids
