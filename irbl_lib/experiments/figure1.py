"""The IRBL paper's Figure 1: test error and the weights β against q, on one data set."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure

from irbl_lib import datasets, plots
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments._output import write_csv, write_figure
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import PAPER_SETS, Grid, paper_methods, with_learner
from irbl_lib.experiments.grid._trial import Repetition, Trial
from irbl_lib.experiments.published import nodet
from irbl_lib.noise import ncar

_METHODS = ("irbl", "trusted", "mixed", "untrusted")


def grid(names: list[str], seeds: int = 5, p: float = 0.25) -> Grid:
    """NCAR at every q. The paper's figure is on ``["ad"]``."""
    methods = {name: paper_methods()[name] for name in _METHODS}
    sets = [Dataset.load(name) for name in names]
    return Grid(sets, methods, {"ncar": ncar}, p=[p], seeds=range(seeds))


def weights(grid: Grid) -> pd.DataFrame:
    """Quartiles and whiskers of β on untrusted rows, pooled over the seeds of a :func:`grid`."""
    irbl, rows = with_learner(grid.methods["irbl"], grid.learner), []
    for data in grid.datasets:
        assert isinstance(data, Dataset)
        pooled: dict[tuple[float, str], list[float]] = {}
        for seed in grid.seeds:
            shared = Repetition(data, seed, grid.learner)
            for cell in (c for c in grid.cells() if (c.dataset, c.seed) == (data.name, seed)):
                trial = Trial(shared, cell, grid.noises[cell.noise])
                beta, changed = trial.fit(irbl).sample_weight_, trial.y != shared.split.y
                pooled.setdefault((cell.q, "changed"), []).extend(beta[changed])
                pooled.setdefault((cell.q, "unchanged"), []).extend(beta[~changed & ~trial.trusted])
        for key, values in pooled.items():
            if values:
                (box,) = boxplot_stats(np.array(values))
                rows.append(
                    (data.name, *key, *map(box.get, ("whislo", "q1", "med", "q3", "whishi")))
                )
    return pd.DataFrame(
        rows, columns=["dataset", "q", "labels", "low", "q1", "median", "q3", "high"]
    )


def error_figure(runs: pd.DataFrame) -> Figure:
    """Figure 1a for one data set, under both scores."""
    figure, axes = plots.new_figure(1, 2, sharey=True)
    titles = {"accuracy_best_epoch": "best epoch (the authors' score)", "accuracy": "last epoch"}
    for ax, (score, title) in zip(axes, titles.items(), strict=True):
        errors = runs.assign(error=100 * (1 - runs[score]))
        plots.curves(ax, errors, "q", "error", [*_METHODS, "clean"])
        ax.set(xlabel="quality q", title=f"{runs['dataset'].iloc[0]}: {title}")
    axes[0].set(ylabel="test error (%)", ylim=(0, None))
    axes[1].legend(frameon=False)
    return figure


def weight_figure(quantiles: pd.DataFrame) -> Figure:
    """Figure 1b for one data set."""
    figure, ax = plots.new_figure(size=(4.8, 3.6))
    plots.weight_boxes(ax, quantiles)
    ax.set_title(quantiles["dataset"].iloc[0])
    return figure


def reproduce(out: Path, options: Options) -> None:
    """Write both panels for ``ad``, or for each set asked for."""
    experiment = _grids(options)[""]
    runs, quantiles = run(experiment, out, options), weights(experiment)
    write_csv(quantiles, out / "weights.csv")
    if datasets.at_hand("irbl-results"):
        authors = nodet.runs().merge(
            runs[["dataset", "noise", "p", "q", "method"]].drop_duplicates()
        )
        write_csv(authors, out / "published_by_the_authors.csv")
    for outdated in [*out.glob("figure1[ab]_*.png"), *out.glob("figure1[ab]_*.pdf")]:
        outdated.unlink()  # it may show a set that runs.csv no longer holds
    for name in experiment.axes()["dataset"]:
        write_figure(error_figure(runs[runs["dataset"] == name]), out / f"figure1a_{name}")
        write_figure(
            weight_figure(quantiles[quantiles["dataset"] == name]), out / f"figure1b_{name}"
        )


def _grids(options: Options) -> dict[str, Grid]:
    names = choose_sets(options, PAPER_SETS if options.datasets else ["ad"])
    return {"": grid(names, options.seeds or 5)}
