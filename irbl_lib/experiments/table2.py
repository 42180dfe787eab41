"""The IRBL paper's Table 2: accuracy by noise model and trusted share."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from irbl_lib import datasets
from irbl_lib.experiments._options import Options, choose_sets, run
from irbl_lib.experiments._output import write_csv, write_table
from irbl_lib.experiments.grid._protocol import PAPER_SETS, Grid
from irbl_lib.experiments.grid._runs import check_complete
from irbl_lib.experiments.published import nodet
from irbl_lib.plots import label
from irbl_lib.stats import half_width

BEST, LAST = "accuracy_best_epoch", "accuracy"
_TITLES = {BEST: "best epoch on the test set (the authors' score)", LAST: "last epoch"}
_KEY = ["dataset", "noise", "p", "seed", "method"]


def summarise(runs: pd.DataFrame, score: str = LAST) -> pd.DataFrame:
    """The ``mean`` and the sample ``deviation`` over q, in percent, of one column of ``runs``.

    Under ``BEST``, a method without epochs keeps its only score.
    """
    check_complete(runs)
    values = runs[score].fillna(runs.get(LAST, float("nan"))) if score == BEST else runs[score]
    by_key = runs.assign(percent=100 * values).groupby(_KEY, sort=False)["percent"]
    return by_key.agg(mean="mean", deviation="std").reset_index()


def table(summary: pd.DataFrame) -> pd.DataFrame:
    """Table 2, from :func:`summarise`: one row a (noise, p), and three blocks of methods.

    ``mean`` and ``deviation`` (over q) are averaged over data sets and seeds, as in the paper.
    ``interval`` is half the width of the mean's 95% interval over seeds.

    Examples
    --------
    >>> from irbl_lib.experiments import run_grid
    >>> runs = run_grid(Grid(["diabetes"], p=[0.1], q=[0, 1]), progress=False)
    >>> table(summarise(runs))["mean"].shape
    (2, 7)
    """
    by_seed = (
        summary.groupby(_KEY[1:])[["mean", "deviation"]].mean().groupby(["noise", "p", "method"])
    )
    cells = by_seed.mean().assign(interval=by_seed["mean"].agg(half_width)).unstack("method")
    return cells.reindex(columns=summary["method"].unique(), level="method")


def formatted(
    cells: pd.DataFrame, spread: str = "deviation", methods: Sequence[str] | None = None
) -> pd.DataFrame:
    """A :func:`table` as text: "mean ± spread"."""
    mean = cells["mean"].map("{:.2f}".format)
    text = mean + cells[spread].map(lambda value: f" ± {value:.2f}" if pd.notna(value) else "")
    text = text[list(methods or text)].rename(columns=label).rename_axis(columns=None)
    return text.rename(index=str.upper, level="noise")


def coverage(runs: pd.DataFrame) -> str:
    """Which data sets and how many seeds, for a caption."""
    names, seeds = sorted(runs["dataset"].unique()), runs["seed"].nunique()
    sets = f"{len(names)} sets ({', '.join(names)})" if len(names) > 1 else names[0]
    return f"{sets}, {seeds} seeds" if seeds > 1 else f"{sets}, 1 seed"


def disagreement(fresh: pd.DataFrame, stored: pd.DataFrame) -> float:
    """The largest gap, in points, between two runs' means over q; on the cells that both hold."""
    both = fresh.merge(stored, on=[*_KEY, "q"], suffixes=("", "_stored"))
    if both.empty:
        raise ValueError("The two runs have no cell in common.")
    gaps = both[[BEST, LAST]] - both[[f"{BEST}_stored", f"{LAST}_stored"]].to_numpy()
    return float(100 * gaps.groupby([both[key] for key in _KEY]).mean().abs().max(axis=None))


def gap_to_authors(ours: pd.DataFrame, authors: pd.DataFrame) -> pd.DataFrame:
    """Table 2's means from one summary, minus those from the authors' on the same sets."""
    same = authors[authors["dataset"].isin(ours["dataset"])]
    return (table(ours)["mean"] - table(same)["mean"])[nodet.METHODS]


def scores_of(runs: pd.DataFrame) -> dict[str, str]:
    """The scores that a grid has, and the end of their files' names."""
    return {BEST: "", LAST: "_last_epoch"} if runs[BEST].notna().any() else {LAST: ""}


def write(runs: pd.DataFrame, out: str | Path) -> None:
    """Write Table 2 of any grid, under both scores."""
    for score, suffix in scores_of(runs).items():
        stem = f"table2{suffix}"
        cells = table(summarise(runs, score))
        caption = f"Accuracy (%) ± deviation over q; {_TITLES[score]}; {coverage(runs)}."
        write_table(formatted(cells), Path(out) / stem, caption)
        numbers = cells.stack("method", future_stack=True).reset_index()
        write_csv(numbers, Path(out) / f"{stem}.csv")  # numbers, where the other two hold text


def reproduce(out: Path, options: Options) -> None:
    """Run the paper's grid, and write the table. Summaries of the authors' go beside it."""
    write(run(_grids(options)[""], out, options, reuse=out.with_name("nemenyi")), out)
    if datasets.at_hand("irbl-results"):
        authors = nodet.runs()
        write_csv(summarise(authors, BEST), out / "published_by_the_authors.csv")
        by_quality = authors.groupby(["noise", "p", "q", "method"], as_index=False)[BEST].mean()
        write_csv(by_quality, out / "published_by_quality.csv")


def _grids(options: Options) -> dict[str, Grid]:
    return {"": Grid(choose_sets(options, PAPER_SETS), seeds=range(options.seeds or 5))}
