"""The IRBL paper's Figure 2: a critical-difference diagram for each noise model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from irbl_lib import plots, stats
from irbl_lib.experiments._options import NoDataError, Options, choose_sets, run
from irbl_lib.experiments._output import write_figure, write_table
from irbl_lib.experiments.grid._protocol import PAPER_SETS, Grid
from irbl_lib.experiments.table2 import coverage, scores_of, summarise


def scores(summary: pd.DataFrame, noise: str, methods: Sequence[str] | None = None) -> pd.DataFrame:
    """Data sets x methods: the mean over p, q and seeds of a ``table2.summarise``.

    By default, as in the paper, every method but ``clean`` and ``untrusted``.
    """
    methods = methods or _ranked(summary)
    means = summary[summary["noise"] == noise].groupby(["dataset", "method"])["mean"].mean()
    return means.unstack()[list(methods)].round(9)  # so that rounding errors break no tie


def _ranked(runs: pd.DataFrame) -> list[str]:
    return [name for name in runs["method"].unique() if name not in ("clean", "untrusted")]


def rank(
    summary: pd.DataFrame, methods: Sequence[str] | None = None
) -> dict[str, stats.NemenyiResult]:
    """Nemenyi's test under each noise model."""
    return {n: stats.nemenyi(scores(summary, n, methods)) for n in summary["noise"].unique()}


def diagrams(results: Mapping[str, stats.NemenyiResult]) -> Figure:
    """One diagram for each result, one above the other."""
    height = sum(1.5 + 0.15 * len(result.mean_ranks) for result in results.values())
    figure, axes = plots.new_figure(len(results), size=(7.5, height), squeeze=False)
    for ax, (noise, result) in zip(axes[:, 0], results.items(), strict=True):
        title = noise.upper() if noise.islower() else noise
        plots.critical_difference(result, ax).set_title(title, loc="left", parse_math=False)
    return figure


def write(runs: pd.DataFrame, out: str | Path, names: Mapping[str, str] | None = None) -> None:
    """Write the diagrams and the mean ranks of any grid, under both scores.

    ``names`` says how methods, noises and data sets are to be shown, as for ``latex_table``.
    """
    shown = dict(names or {})
    ranked = [shown.get(name, name) for name in _ranked(runs)]
    if len(set(ranked)) < len(ranked):
        raise ValueError(f"names gives two methods the same name: {ranked}.")
    runs = runs[runs["method"].isin(_ranked(runs))].replace({"method": shown, "dataset": shown})
    for score, suffix in scores_of(runs).items():
        by_noise = rank(summarise(runs, score), ranked)
        results = {shown.get(noise, noise): result for noise, result in by_noise.items()}
        caption = f"Mean ranks by {score}; {coverage(runs)}."
        ranks = pd.DataFrame({noise: result.mean_ranks for noise, result in results.items()})
        write_table(ranks.rename_axis("method"), Path(out) / f"ranks{suffix}", caption)
        figure = diagrams(results)
        figure.supxlabel(caption, fontsize="x-small", wrap=True)
        write_figure(figure, Path(out) / f"nemenyi{suffix}")


def reproduce(out: Path, options: Options) -> None:
    """Run the paper's grid, or take it from ``table2`` beside this folder, and rank."""
    names = choose_sets(options, PAPER_SETS)
    if len(names) < 2:
        raise NoDataError("Ranking needs two or more data sets.")
    grid = Grid(names, seeds=range(options.seeds or 5))
    write(run(grid, out, options, reuse=out.with_name("table2")), out)
