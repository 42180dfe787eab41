"""The registry of studies and benchmarks, by their names on the command line."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from irbl_lib.experiments._options import Options
from irbl_lib.experiments.grid._protocol import Grid


class Study(NamedTuple):
    """Named, not imported: most load Matplotlib, and some need an extra."""

    module: str
    function: str
    folder: str

    def run(self, out: Path, options: Options) -> None:
        getattr(self.load(), self.function)(out / self.folder, options)

    def load(self) -> ModuleType:
        return import_module(f"irbl_lib.experiments.{self.module.replace('-', '_')}")


STUDIES = {
    name: Study(name, "reproduce", name)
    for name in (
        *("table1", "figure1", "table2", "nemenyi", "naive-bayes"),
        *("learners", "converged", "why-irbl", "many-classes", "real-noise", "both-papers"),
    )
}
BENCHMARKS = {
    name: Study(f"benchmarks.{name}", "run", f"benchmark-{name}")
    for name in ("speed", "naive-bayes", "auto", "audit")
}
BENCHMARKS["rounds"] = Study("benchmarks._rounds", "run", "benchmark-rounds")
BENCHMARKS["tables"] = Study("benchmarks._tables", "run", "benchmark-tables")
_WITH_GRIDS = (
    "figure1",
    "table2",
    "learners",
    "converged",
    "why-irbl",
    "many-classes",
    "real-noise",
)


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
    >>> grid = study_grid("learners/forest", ["diabetes"])
    >>> len(grid.cells()), "irbl2" in grid.methods
    (24, True)
    """
    study, _, part = name.partition("/")
    if study not in _WITH_GRIDS:
        raise ValueError(f"{study!r} is no study with a grid. Those are: {', '.join(_WITH_GRIDS)}.")
    if isinstance(datasets, str):
        datasets = [datasets]
    options = Options(None if datasets is None else tuple(datasets), seeds)
    grids = STUDIES[study].load()._grids(options)
    if part not in grids:
        choices = ", ".join(f"{study}/{each}".rstrip("/") for each in grids)
        raise ValueError(f"There is no grid {name!r} for these data sets. Choose from: {choices}.")
    return grids[part]
