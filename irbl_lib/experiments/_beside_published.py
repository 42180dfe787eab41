"""A finished study's figures beside the authors', as text for a terminal."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from irbl_lib.experiments import table2
from irbl_lib.experiments.grid._runs import read_runs
from irbl_lib.experiments.published import denis, nodet
from irbl_lib.plots import label


def text_of(study: str, folder: Path) -> str:
    """Empty for a study that goes beyond the papers."""
    return _BY_STUDY[study](folder) if study in _BY_STUDY else ""


def _table1(folder: Path) -> str:
    ours = pd.read_csv(folder / "table1.csv", index_col="dataset")
    return _text("The data sets; the minority class in percent.", ours.round(1), nodet.TABLE1, "g")


def _figure1(folder: Path) -> str:
    weights = pd.read_csv(folder / "weights.csv").query("dataset == 'ad'")
    if weights.empty:
        return "The paper's Figure 1 is of the set ad, which was not run.\n"
    ours = weights.pivot_table("median", "q", "labels")
    theirs = nodet.FIGURE1B["median"].unstack("labels")
    return _text("Median weight on ad; the published ones are read from a drawing.", ours, theirs)


def _table2(folder: Path) -> str:
    runs = read_runs(folder)
    ours = table2.table(table2.summarise(runs, table2.BEST))["mean"][nodet.METHODS]
    theirs, source = nodet.TABLE2["mean"], "their Table 2, on twenty sets"
    if (folder / "published_by_the_authors.csv").exists():
        authors = pd.read_csv(folder / "published_by_the_authors.csv")
        theirs = table2.table(authors[authors["dataset"].isin(runs["dataset"])])["mean"]
        source = "their result files, on the same sets"
    caption = f"Accuracy (%) at the best epoch; {table2.coverage(runs)}. Published: {source}."
    return _text(caption, ours.rename(columns=label), theirs.rename(columns=label))


def _nemenyi(folder: Path) -> str:
    ours = pd.read_csv(folder / "ranks.csv", index_col="method")
    caption = f"Mean ranks; {table2.coverage(read_runs(folder))}. Published: on twenty sets."
    return _text(caption, ours.rename(label), nodet.RANKS.rename(label))


def _naive_bayes(folder: Path) -> str:
    table = pd.read_csv(folder / "uci.csv", index_col=["dataset", "labels", "method"])
    theirs = denis.results()["accuracy"].unstack("method")
    ours = table["accuracy"].unstack("method")[theirs.columns]
    return _text("Accuracy on the UCI sets.", ours, theirs, ".3f")


def _text(caption: str, ours: pd.DataFrame, theirs: pd.DataFrame, spelling: str = ".2f") -> str:
    def spelled(table: pd.DataFrame) -> pd.DataFrame:
        return table.map(lambda value: "-" if pd.isna(value) else format(value, spelling))

    cells = spelled(ours) + " (" + spelled(theirs.reindex_like(ours)) + ")"
    table = cells.reset_index().to_markdown(index=False, tablefmt="simple")
    return f"{caption}\nOurs, and in brackets the published figure.\n\n{table}\n\n"


_BY_STUDY: dict[str, Callable[[Path], str]] = {
    "table1": _table1,
    "figure1": _figure1,
    "table2": _table2,
    "nemenyi": _nemenyi,
    "naive-bayes": _naive_bayes,
}
