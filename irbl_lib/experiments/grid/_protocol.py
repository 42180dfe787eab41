"""The IRBL paper's protocol, as the defaults of a grid."""

import inspect
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from irbl_lib import GLC, IRBL, RLL, Mixed, SGDLogistic, TrustedOnly, UntrustedOnly, noise
from irbl_lib._utils.keywords import accepts, last_step, require_instance
from irbl_lib._utils.typing import Array
from irbl_lib.experiments.grid._dataset import Dataset

SMALL_SETS = (
    *("australian", "banknote", "breast", "diabetes", "fourclass"),
    *("german", "phishing", "spam", "svmguide1", "svmguide3"),
)
_LARGE_SETS = ("ad", "adult", "eeg", "hiva", "ibn_sina", "ijcnn1", "musk", "sylva", "web", "zebra")
PAPER_SETS = tuple(sorted(SMALL_SETS + _LARGE_SETS))
CLEAN = "clean"


class Cell(NamedTuple):
    dataset: str
    noise: str
    p: float
    q: float
    seed: int


class PaperFolds:
    """Five stratified folds, or as many as the largest class has rows.

    With 2% of a small set trusted, a class may be missing from some folds. The paper's
    experiments calibrate all the same.
    """

    def get_n_splits(self, X: Any, y: Array, groups: Any = None) -> int:
        return min(5, int(np.unique(y, return_counts=True)[1].max()))

    def split(self, X: Any, y: Array, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            return iter(list(StratifiedKFold(self.get_n_splits(X, y)).split(X, y)))


def paper_learner() -> SGDLogistic:
    """The paper standardises a whole table once, as a grid does, and not in every fit."""
    return SGDLogistic(standardise=False)


def paper_methods() -> dict[str, Any]:
    """The paper's six methods, by their names in ``runs.csv``."""
    return {
        "trusted": TrustedOnly(),
        "irbl": IRBL(cv=PaperFolds(), trusted_sample="random"),
        "mixed": Mixed(),
        "glc": GLC(trusted_sample="random", safeguard=False),
        "rll": RLL(),
        "untrusted": UntrustedOnly(),
    }


def paper_noises() -> dict[str, Callable[..., Any]]:
    """The paper's two noise models."""
    return {"ncar": noise.ncar, "nnar": noise.nnar}


@dataclass(frozen=True)
class Grid:
    """An experiment: each method on each data set, noise, p, q and seed.

    The defaults are the IRBL paper's, with one seed.

    Attributes
    ----------
    datasets : sequence of str or Dataset
        Names from the catalogue, or your own data.
    methods : mapping of name to estimator
        ``fit`` gets ``sample_quality`` if it takes it; such a method's ``estimator=None`` stands
        for ``learner``. Any other classifier is trained on all rows. The method ``clean``, the
        learner on uncorrupted labels, is always added.
    noises : mapping of name to function
        A function returns new labels for the untrusted rows. It gets their true labels first,
        then whichever it names of ``quality``, ``random_state``, ``X``, ``classes``, ``proba``
        (from the clean model) and ``given`` (see :class:`Dataset`).
    learner : classifier
        By default the paper's, ``SGDLogistic(standardise=False)``.
    p : sequence of float
        The trusted shares of the training rows; or, as whole numbers from 2 up, their counts.
    q : sequence of float, or mapping of a noise's name to such a sequence
        The qualities of the untrusted labels: the same for every noise, or for each its own.
    seeds : sequence of int
    trusted_rows : mapping of a noise's name to function
        Under these noises, the trusted rows are no random sample. The function gets the true labels
        of the training rows, their ``X``, the share p and a seed, and returns a mask.

    Examples
    --------
    >>> len(Grid(["diabetes", "spam"]).cells())
    176
    """

    datasets: Sequence[str | Dataset]
    methods: Mapping[str, Any] = field(default_factory=paper_methods)
    noises: Mapping[str, Callable[..., Any]] = field(default_factory=paper_noises)
    learner: Any = field(default_factory=paper_learner)
    p: Sequence[float] = (0.02, 0.05, 0.1, 0.25)
    q: Sequence[float] | Mapping[str, Sequence[float]] = tuple(step / 10 for step in range(11))
    seeds: Sequence[int] = (0,)
    trusted_rows: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._check_kinds()
        self._check_names()
        self._check_values()

    def _check_kinds(self) -> None:
        for axis in ("datasets", "p", "q", "seeds"):
            if np.isscalar(getattr(self, axis)):
                raise ValueError(f"{axis} must be a sequence, not {getattr(self, axis)!r}.")
        if not all(isinstance(data, str | Dataset) for data in self.datasets):
            raise ValueError("Each of datasets must be a name, or a Dataset(name, X, y).")
        if not (isinstance(self.methods, Mapping) and isinstance(self.noises, Mapping)):
            raise ValueError('methods and noises must have names, as in {"irbl": IRBL()}.')
        for estimator in (*self.methods.values(), self.learner):
            require_instance(estimator)
        for function in self.noises.values():
            asked_by(function)
        if isinstance(self.q, Mapping):
            lacking = [name for name in self.noises if np.ndim(self.q.get(name, 0)) != 1]
            if lacking:
                raise ValueError(f"q has no sequence of qualities for the noise {lacking[0]!r}.")

    def _check_names(self) -> None:
        for name in (*self.axes()["dataset"], *self.methods, *self.noises):
            if not (isinstance(name, str) and re.fullmatch(r"\w[^|<>\r\n]*", name)):
                raise ValueError(
                    f"The name {name!r} would not stay text in a table. Begin it with a letter or "
                    "a digit, and leave out |, < and >."
                )
        if CLEAN in self.methods:
            raise ValueError(f"The method name {CLEAN!r} is taken: every grid has that method.")

    def _check_values(self) -> None:
        axes = self.axes()
        by_noise = [("q", self._qualities(name)) for name in self.noises]
        for axis, values in (*axes.items(), *by_noise):
            if not values or len(set(values)) < len(values):
                raise ValueError(f"The grid needs one or more distinct values of {axis}: {values}.")
        if not (all(0 < p < 1 for p in self.p) or all(p > 1 and p % 1 == 0 for p in self.p)):
            raise ValueError(f"p must hold shares in (0, 1), or else counts of rows; p={self.p}.")
        if not all(0 <= q <= 1 for q in axes["q"]):
            raise ValueError(f"q must lie in [0, 1]; q={self.q}.")

    def axes(self) -> dict[str, list[Any]]:
        """The values of ``dataset``, ``noise``, ``p``, ``q`` and ``seed``."""
        qualities = [q for name in self.noises for q in self._qualities(name)]
        return {
            "dataset": [data if isinstance(data, str) else data.name for data in self.datasets],
            "noise": list(self.noises),
            "p": _rounded(self.p),
            "q": list(dict.fromkeys(qualities)),
            "seed": [int(seed) for seed in self.seeds],
        }

    def cells(self) -> list[Cell]:
        """Every (dataset, noise, p, q, seed)."""
        axes = self.axes()
        return [
            Cell(dataset, noise, p, q, seed)
            for dataset, noise, p in product(axes["dataset"], axes["noise"], axes["p"])
            for q, seed in product(self._qualities(noise), axes["seed"])
        ]

    def _qualities(self, noise: str) -> list[float]:
        return _rounded(self.q[noise] if isinstance(self.q, Mapping) else self.q)


def _rounded(shares: Sequence[float]) -> list[float]:
    return [round(float(share), 10) for share in shares]  # 3 * 0.1 is the cell of 0.3


def with_learner(method: Any, learner: Any) -> Any:
    """A copy of a biquality method around ``learner``, unless it has a classifier of its own."""
    prefix, step = last_step(method)
    is_open = accepts(step, "sample_quality") and getattr(step, "estimator", False) is None
    return clone(method).set_params(**{f"{prefix}estimator": learner}) if is_open else method


def asked_by(noise: Callable[..., Any]) -> list[str]:
    """Which of the things on offer a noise function names, and has not had bound to it."""
    names = list(inspect.signature(noise).parameters)[1:]
    names = [name for name in names if name not in getattr(noise, "keywords", ())]
    for wrong, right in {"q": "quality", "seed": "random_state", "rng": "random_state"}.items():
        if wrong in names:
            raise ValueError(f"A noise function is given {right}, not {wrong}: rename it.")
    offered = ("quality", "random_state", "classes", "X", "proba", "given")
    return [name for name in names if name in offered]
