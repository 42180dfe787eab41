"""One cell of a grid: corrupt the labels, fit, score.

Each random step is seeded by a hash of just the part of the cell that it depends on. So a result
is the same whatever else is in the grid, in whatever order and on whichever worker it runs.
"""

import hashlib
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from irbl_lib._utils.keywords import accepts
from irbl_lib._utils.labels import check_mask
from irbl_lib._utils.rows import take
from irbl_lib._utils.sharing import SharedFits
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.experiments.grid._dataset import Dataset, split
from irbl_lib.experiments.grid._files_read import files_read
from irbl_lib.experiments.grid._protocol import CLEAN, Cell, asked_by
from irbl_lib.experiments.grid._scores import Scores, score
from irbl_lib.noise import trusted_split


def seed_of(*key: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:4]) >> 1


class _Timed(NamedTuple):
    model: Any
    seconds: float


class Repetition:
    """What the cells of one data set and seed share: the split, the masks and the clean model."""

    def __init__(self, data: Dataset, seed: int, learner: Any) -> None:
        self._key, self._learner = (data.name, seed), learner
        self._masks: dict[float, Array] = {}
        self.fits = SharedFits()
        self.split = split(data, seed_of("split", *self._key))
        self.classes = np.arange(data.y.max() + 1)

    def trusted(self, p: float, choose: Callable[..., Any] | None = None) -> Array:
        """A stratified random share of the training rows, unless a function is to choose them."""
        y, seed = self.split.y, seed_of("trusted", *self._key, p)
        if p >= len(y):
            raise ValueError(f"{p:g} trusted rows leave none of the {len(y)} training rows over.")
        share = p / len(y) if p > 1 else p
        if choose is not None:
            return check_mask(choose(y, self.split.X, share, seed), len(y))
        if p not in self._masks:
            self._masks[p] = trusted_split(y, share, seed)
        return self._masks[p].copy()

    @cached_property
    def _clean(self) -> _Timed:
        rng = np.random.default_rng(seed_of(CLEAN, *self._key))
        return self.timed(lambda: fit_clone(self._learner, self.split.X, self.split.y, rng))

    @cached_property
    def clean_proba(self) -> Array:
        return proba_by_class(self._clean.model, self.split.X, self.classes)

    @cached_property
    def clean_scores(self) -> Scores:
        return self.score(self._clean)

    def timed(self, fit: Callable[[], Any]) -> _Timed:
        """With the CPU time that the fit would take alone: a shared part counts in full."""
        start, saved = time.process_time(), self.fits.seconds_saved
        model = fit()
        return _Timed(model, time.process_time() - start + self.fits.seconds_saved - saved)

    def score(self, fitted: _Timed) -> Scores:
        X, y = self.split.X_test, self.split.y_test
        return score(fitted.model, X, y, self.classes, fitted.seconds)


class Trial:
    """The training labels of one cell, ``y``, and the mask ``trusted``."""

    def __init__(
        self,
        shared: Repetition,
        cell: Cell,
        noise: Callable[..., Any],
        choose_trusted: Callable[..., Any] | None = None,
    ) -> None:
        self.shared, self.cell = shared, cell
        self.trusted = shared.trusted(cell.p, choose_trusted)
        new = self._checked(self._corrupt(noise))
        self.y = shared.split.y.astype(np.result_type(shared.split.y, new))
        self.y[~self.trusted] = new

    def fit(self, method: Any) -> Any:
        mask = {"sample_quality": self.trusted.copy()} if accepts(method, "sample_quality") else {}
        rng = np.random.default_rng(seed_of("fit", *self.cell))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BiqualityWarning)  # few trusted rows are the point
            return fit_clone(method, self.shared.split.X, self.y.copy(), rng, **mask)

    def scores(self, name: str, method: Any) -> Scores:
        if name == CLEAN:
            return self.shared.clean_scores
        return self.shared.score(self.shared.timed(lambda: self.fit(method)))

    def _corrupt(self, noise: Callable[..., Any]) -> Array:
        rows, data = ~self.trusted, self.shared.split
        offers: dict[str, Callable[[], Any]] = {
            "quality": lambda: self.cell.q,
            "random_state": lambda: seed_of("noise", *self.cell),
            "classes": lambda: self.shared.classes,
            "X": lambda: take(data.X, rows),
            "proba": lambda: take(self.shared.clean_proba, rows),
            "given": lambda: None if data.given is None else data.given[rows],
        }
        return np.asarray(noise(data.y[rows], **{name: offers[name]() for name in asked_by(noise)}))

    def _checked(self, new: Array) -> Array:
        n_rows, classes = np.count_nonzero(~self.trusted), self.shared.classes
        if new.shape != (n_rows,):
            raise ValueError(
                f"The noise function made labels of shape {new.shape} for {n_rows} rows."
            )
        if new.dtype.kind not in "biu":
            new = np.where(pd.isna(new), np.nan, new).astype(float)
        strange = new[~np.isin(new, classes) & ~np.isnan(new)]
        if strange.size:
            raise ValueError(
                f"The noise function made the label {strange[0]}. It must give one of the classes "
                f"{classes.tolist()}, or NaN for no label."
            )
        return new


@dataclass(frozen=True)
class Task:
    """The fits that one cell still needs. The method ``clean`` maps to the learner."""

    cell: Cell
    noise: Callable[..., Any]
    methods: Mapping[str, Any]
    learner: Any
    learner_key: str
    choose_trusted: Callable[..., Any] | None = None
    has_own_code: bool = False  # which alone may read files


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    scores: dict[str, Scores]
    errors: dict[str, str]
    files: dict[str, str] = field(default_factory=dict)


def run_task(task: Task, data: Dataset) -> Outcome:
    """Run a cell on one thread. A method that fails costs only its own result."""
    with _thread_pools().limit(limits=1), files_read(task.has_own_code) as files:
        outcome = _outcome(task, data)
    return replace(outcome, files=files)


def _outcome(task: Task, data: Dataset) -> Outcome:
    outcome = Outcome(task.cell, {}, {})
    try:
        trial = Trial(_repetition(task, data), task.cell, task.noise, task.choose_trusted)
    except Exception as error:
        return Outcome(task.cell, {}, dict.fromkeys(task.methods, _describe(error)))
    with trial.shared.fits.cell():
        for name, method in task.methods.items():
            try:
                outcome.scores[name] = trial.scores(name, method)
            except Exception as error:
                outcome.errors[name] = _describe(error) + _hint(name, method)
    return outcome


latest: dict[object, Repetition] = {}  # one at most: a worker gets its cells in order


def _repetition(task: Task, data: Dataset) -> Repetition:
    key = (data.name, data.digest, task.cell.seed, task.learner_key)
    shared = latest.get(key)
    if shared is None:
        latest.clear()
        shared = latest[key] = Repetition(data, task.cell.seed, task.learner)
    return shared


@lru_cache(maxsize=1)
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding the pools takes longer than a small cell


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _hint(name: str, method: Any) -> str:
    if name == CLEAN or accepts(method, "sample_quality"):
        return ""
    return " (Its fit takes no sample_quality, so it got neither the mask nor the learner.)"
