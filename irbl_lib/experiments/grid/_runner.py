"""Run what a grid still lacks, and leave ``runs.csv``."""

import warnings
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from irbl_lib._utils.keywords import last_step
from irbl_lib.experiments._output import read_manifest, write_manifest, write_text
from irbl_lib.experiments.grid import _trial
from irbl_lib.experiments.grid._comparison import PACKAGE
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._fingerprint import describe, has_own_code, packages
from irbl_lib.experiments.grid._pairings import check_pairings
from irbl_lib.experiments.grid._pool import spread
from irbl_lib.experiments.grid._protocol import CLEAN, Grid, with_learner
from irbl_lib.experiments.grid._reuse import borrow
from irbl_lib.experiments.grid._runs import KEY, MEASURES, SCORES, untimed
from irbl_lib.experiments.grid._scores import has_epochs
from irbl_lib.experiments.grid._store import Store, open_store
from irbl_lib.experiments.grid._trial import Outcome, Task, run_task

NO_BEST_EPOCH = "No best-epoch score"  # how that warning begins


class GridError(RuntimeError):
    """Some fits failed. ``failures`` lists them, and ``runs`` holds all the others."""

    def __init__(self, failures: pd.DataFrame, runs: pd.DataFrame) -> None:
        self.failures, self.runs = failures, runs
        causes = failures.drop_duplicates("error").head(5).itertuples(index=False)
        lines = [
            f"  {f.method} on {f.dataset}, {f.noise}, p={f.p}, q={f.q}, seed {f.seed}: {f.error}"
            for f in causes
        ]
        head = f"{len(failures)} fits failed; the other {len(runs)} are kept. The first causes:"
        super().__init__("\n".join([head, *lines]))


def run_grid(
    grid: Grid,
    out: str | Path | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = True,
    reuse: str | Path | None = None,
    timed: bool = False,
) -> pd.DataFrame:
    """Run a grid, and return one row a fit.

    Parameters
    ----------
    grid : Grid
    out : path, optional
        A folder for ``runs.csv``, ``manifest.json`` and the checkpoint. Fits that it already
        holds are not run again, so a grid can be resumed or extended. It is an error if a name
        there meant other data, another learner, or a method or noise with other settings; or if a
        package's version, the library's code or a file that your code reads has changed.
        Fits that this version would compute differently are set aside, with a warning.
    jobs : int
        How many processes; -1 for one a core. The results do not depend on it.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers have this library installed.
    progress : bool
        Whether to show a progress bar.
    reuse : path, optional
        Another result folder. Those of its fits that had the same data and settings are copied,
        and a printed line says how many, or why not.
    timed : bool
        Also return ``fit_seconds``, the CPU time that each fit would take alone. ``runs.csv``
        always has it. It is the only column that differs from run to run.

    Returns
    -------
    DataFrame
        The columns ``dataset, noise, p, q, seed, learner, method`` name the fit. On the test rows
        follow ``accuracy``, ``balanced_accuracy``, ``accuracy_best_epoch``, ``log_loss`` and
        ``auc``. The third picks the best epoch on the test labels, as the IRBL authors did, and
        needs a learner with epochs. The last two need probabilities.

    Raises
    ------
    ValueError
        Before any fit, if a method cannot work with the learner or with a data set.
    GridError
        If some fits failed, once all the others are done and saved.

    Examples
    --------
    >>> runs = run_grid(Grid(["diabetes"], p=[0.1], q=[0.5]), progress=False)
    >>> runs.query("noise == 'ncar'")["method"].tolist()
    ['trusted', 'irbl', 'mixed', 'glc', 'rll', 'untrusted', 'clean']
    """
    folder = None if out is None else Path(out)
    methods = _methods(grid)
    loaded = [Dataset.load(data) if isinstance(data, str) else data for data in grid.datasets]
    sets = {data.name: data for data in loaded}
    check_pairings(methods, sets)
    parts = _parts(grid, methods, sets)
    described = {name: describe(part) for name, part in parts.items()}
    with open_store(folder) as store:
        _resume(store, parts, folder)
        if reuse is not None:
            print(borrow(store, Path(reuse), parts, _keys(grid, methods)))
        tasks = _pending(grid, methods, sets, store)
        done = len(grid.cells()) - len(tasks)
        bar = tqdm(total=len(grid.cells()), initial=done, unit="cell", disable=not progress)
        calls = [(run_task, task, task.cell.dataset) for task in tasks]
        outcomes = []
        with bar, closing(spread(calls, sets, jobs, scheduler)) as finished:
            for outcome in finished:
                store.record(outcome.files)
                store.save((*outcome.cell, name, *each) for name, each in outcome.scores.items())
                outcomes.append(outcome)
                bar.update()
        _trial.latest.clear()
        runs = _table(grid, methods, store)
        if folder is not None:
            _write(folder, runs, grid, described | store.files(), sets)
    _warn_of_missing_epochs(grid, outcomes)
    runs = runs if timed else untimed(runs)
    failures = [(*each.cell, *failure) for each in outcomes for failure in each.errors.items()]
    if failures:
        raise GridError(pd.DataFrame(sorted(failures), columns=[*KEY, "error"]), runs)
    return runs


def _methods(grid: Grid) -> dict[str, Any]:
    methods = {name: with_learner(method, grid.learner) for name, method in grid.methods.items()}
    return {**methods, CLEAN: grid.learner}


def _parts(grid: Grid, methods: Mapping[str, Any], sets: Mapping[str, Dataset]) -> dict[str, Any]:
    used = [methods, grid.noises, grid.trusted_rows]
    return {
        "learner": grid.learner,
        **{f"method {name}": method for name, method in methods.items()},
        **{f"noise {name}": _corruption(grid, name) for name in grid.noises},
        **{f"data set {name}": data for name, data in sets.items()},
        **{f"columns of {name}": data.columns for name, data in sets.items() if data.columns},
        **{PACKAGE + name: version for name, version in packages(used).items()},
    }


def _corruption(grid: Grid, name: str) -> Any:
    """All that a noise's name stands for."""
    noise = grid.noises[name]
    return [noise, grid.trusted_rows[name]] if name in grid.trusted_rows else noise


def _keys(grid: Grid, methods: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    return [(*cell, name) for cell in grid.cells() for name in methods]


def _resume(store: Store, parts: dict[str, Any], folder: Path | None) -> None:
    if folder is not None and (folder / "manifest.json").exists():
        read_manifest(folder)
    if folder is not None and (folder / "runs.csv").exists() and not store.fits():
        store.adopt(folder)  # a finished folder needs no checkpoint
    store.claim(parts)


def _pending(
    grid: Grid, methods: Mapping[str, Any], sets: Mapping[str, Dataset], store: Store
) -> list[Task]:
    """Large sets first, so that no worker ends alone. Then by seed and p, to share fits."""
    done, tasks, key = store.fits(), [], describe(grid.learner)
    size = {name: np.prod(data.X.shape) for name, data in sets.items()}
    is_own = has_own_code(describe([methods, grid.noises, grid.trusted_rows]))
    for cell in sorted(grid.cells(), key=lambda c: (-size[c.dataset], c.dataset, c.seed, c.p)):
        lacking = {name: method for name, method in methods.items() if (*cell, name) not in done}
        if lacking:
            noise, choose = grid.noises[cell.noise], grid.trusted_rows.get(cell.noise)
            tasks.append(Task(cell, noise, lacking, grid.learner, key, choose, is_own))
    return tasks


def _table(grid: Grid, methods: Mapping[str, Any], store: Store) -> pd.DataFrame:
    done, numbers = store.fits(), SCORES + MEASURES
    rows = [key + done[key] for key in _keys(grid, methods) if key in done]
    runs = pd.DataFrame(rows, columns=KEY + numbers)
    learner = type(last_step(grid.learner)[1]).__name__.lstrip("_")
    runs.insert(KEY.index("method"), "learner", learner)
    return runs.astype(dict.fromkeys(numbers, float))


def _write(
    folder: Path,
    runs: pd.DataFrame,
    grid: Grid,
    described: dict[str, str],
    sets: dict[str, Dataset],
) -> None:
    """In this order, no kill leaves a runs.csv beside another grid's manifest."""
    (folder / "runs.csv").unlink(missing_ok=True)
    hashes = {name: data.digest for name, data in sets.items()}
    write_manifest(folder, {**grid.axes(), "fits": len(runs), "parts": described}, hashes)
    write_text(runs.to_csv(index=False, lineterminator="\n"), folder / "runs.csv")


def _warn_of_missing_epochs(grid: Grid, outcomes: list[Outcome]) -> None:
    """In the authors' tables, such a method would stand beside others that chose their epoch."""
    scored = [pair for outcome in outcomes for pair in outcome.scores.items()]
    with_epoch = {name for name, scores in scored if scores.accuracy_best_epoch is not None}
    without = sorted({name for name, _ in scored} - with_epoch)
    if without and has_epochs(last_step(grid.learner)[1]):
        warnings.warn(
            f"{NO_BEST_EPOCH} for {', '.join(without)}: that needs the learner's last fit in an "
            "attribute final_estimator_. Tables of that score show the last epoch in its place, "
            "which is never higher. For a fair comparison, use the score 'accuracy'.",
            stacklevel=3,
        )
