"""The registry of studies, by their names on the command line."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from irbl_lib.experiments._options import Options
from irbl_lib.experiments.grid._protocol import Grid

STUDIES = (
    "table1",
    "figure1",
    "table2",
    "nemenyi",
    "naive-bayes",
    "dependent",
    "learners",
    "sizes",
    "why-irbl",
    "many-classes",
    "real-noise",
    "both-papers",
)


def load_study(name: str) -> ModuleType:
    """Its module, which has ``reproduce(out, options)``. Most load Matplotlib, which is slow."""
    return import_module(f"irbl_lib.experiments.{name.replace('-', '_')}")


def beside_published(name: str, folder: Path) -> str:
    """A finished study's figures and the authors', as text. Empty if they published none."""
    return import_module("irbl_lib.experiments._beside_published").text_of(name, folder)


def study_grid(name: str, datasets: Sequence[str] | None = None, seeds: int | None = None) -> Grid:
    """The grid that a study of the book runs, so that you can add a method to it.

    Parameters
    ----------
    name : str
        The grid's folder under ``notebooks/results``, such as ``"table2"`` or
        ``"learners/forest"``. A name that is unknown or incomplete gets the choices as its error.
    datasets : sequence of str, optional
        By default, each of the study's sets that is at hand.
    seeds : int, optional
        How many; by default, as many as in the book.

    Examples
    --------
    >>> grid = study_grid("learners/boosting", ["diabetes"])
    >>> len(grid.cells()), "irbl2" in grid.methods
    (7, True)
    """
    study, _, part = name.partition("/")
    with_grids = [each for each in STUDIES if hasattr(load_study(each), "_grids")]
    if study not in with_grids:
        raise ValueError(f"{study!r} is no study with a grid. Those are: {', '.join(with_grids)}.")
    if isinstance(datasets, str):
        datasets = [datasets]
    options = Options(None if datasets is None else tuple(datasets), seeds)
    grids = load_study(study)._grids(options)
    if part not in grids:
        choices = ", ".join(f"{study}/{each}".rstrip("/") for each in grids)
        raise ValueError(f"There is no grid {name!r} for these data sets. Choose from: {choices}.")
    return grids[part]
