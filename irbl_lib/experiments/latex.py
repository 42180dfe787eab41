"""A table for a paper: one row a data set, and one block of columns for each learner."""

from collections.abc import Mapping, Sequence

import pandas as pd

from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.experiments.grid._protocol import CLEAN
from irbl_lib.experiments.grid._runs import check_complete
from irbl_lib.plots import label
from irbl_lib.stats import wilcoxon_holm

# For each score: its name, the factor by which it is shown, and its decimals.
_SCORES = {
    "accuracy": ("Accuracy (\\%)", 100, 1),
    "balanced_accuracy": ("Balanced accuracy (\\%)", 100, 1),
    "accuracy_best_epoch": ("Accuracy (\\%) at the best epoch on the test set", 100, 1),
    "auc": ("AUC (\\%)", 100, 1),
    "log_loss": ("Log loss", 1, 3),
    "fit_seconds": ("CPU seconds of a fit", 1, 2),
}
_LOWER_IS_BETTER = ("log_loss", "fit_seconds")
_BETTER, _WORSE = r"$^{+}$", r"$^{-}$"
_LEVEL = 0.05
_MOST_COLUMNS = 7  # that fit a page of text without being scaled down
_MEAN = "Mean"


def latex_table(
    runs: pd.DataFrame | Mapping[str, pd.DataFrame],
    methods: Sequence[str] | None = None,
    *,
    against: str = "trusted",
    score: str = "accuracy",
    names: Mapping[str, str] | None = None,
) -> str:
    r"""A LaTeX table of mean scores, with the best in bold and marks of significance.

    In the row of means, a mark comes from Wilcoxon's test over data sets, with Holm's correction
    within the learner. In a data set's row, it comes from the 95% interval of the difference over
    seeds, if there are several. The caption says so. The table needs the packages ``booktabs`` and
    ``graphicx``.

    Parameters
    ----------
    runs : DataFrame, or mapping of a learner's title to DataFrame
        From :func:`run_grid` or :func:`read_runs`. Several learners stand side by side.
    methods : sequence of str, optional
        The columns, in order. By default every method, but for ``"clean"``.
    against : str
        The method with which the marks compare each other one.
    score : str
        A column of ``runs``.
    names : mapping, optional
        Titles for your own methods and data sets. They are plain text, and are escaped.

    Examples
    --------
    >>> from irbl_lib.experiments import Grid, run_grid
    >>> runs = run_grid(Grid(["breast", "diabetes"], p=[0.1], q=[0.5]), progress=False)
    >>> latex_table(runs, ["trusted", "irbl"]).splitlines()[0]
    '\\begin{table}'
    """
    if score not in _SCORES:
        raise ValueError(f"score must be one of {', '.join(_SCORES)}; not {score!r}.")
    by_learner = {"": runs} if isinstance(runs, pd.DataFrame) else runs
    if not by_learner:
        raise ValueError("runs is empty.")
    names, blocks = names or {}, {}
    for title, each in by_learner.items():
        chosen = _chosen(each, methods, against, score)
        block = _block(chosen, against, score)
        blocks[title] = block.rename(columns=lambda method: names.get(method, label(method)))
    sets = [block.index for block in blocks.values()]
    if not all(each.equals(sets[0]) for each in sets):
        raise ValueError("The learners were run on different data sets: keep those that all have.")
    table = pd.concat(blocks, axis=1).rename(index=names).rename_axis(None)
    if isinstance(runs, pd.DataFrame):
        table = table.droplevel(0, axis=1)
    caption = _caption(score, _escaped(names.get(against, label(against))), chosen)
    return _as_latex(table, caption)


def _chosen(
    runs: pd.DataFrame, methods: Sequence[str] | None, against: str, score: str
) -> pd.DataFrame:
    """The runs of these methods, in their order, if each has the score in every cell."""
    present = list(runs["method"].unique())
    methods = methods or [method for method in present if method != CLEAN]
    for method in methods:
        if method not in present:
            raise ValueError(f"The runs have no method {method!r}, only {present}.")
    if against not in methods:
        raise ValueError(
            f"The marks compare each method with {against!r}, which is not in the table. "
            f"Name another with against=, from {methods}."
        )
    chosen = pd.concat(runs[runs["method"] == method] for method in methods)
    check_complete(chosen)
    lacking = chosen["method"][chosen.reindex(columns=[score])[score].isna()]
    if len(lacking):
        raise ValueError(f"Some runs of {lacking.iloc[0]!r} have no {score}: choose another score.")
    return chosen


def _block(runs: pd.DataFrame, against: str, score: str) -> pd.DataFrame:
    """One learner's cells, as LaTeX."""
    _, factor, decimals = _SCORES[score]
    sign = -1 if score in _LOWER_IS_BETTER else 1
    by_set = by_method(runs, ["dataset"], score) * factor / 100
    shown = pd.concat([by_set, by_set.mean().to_frame(_MEAN).T]).round(decimals)
    contenders = sign * shown.drop(columns=CLEAN, errors="ignore")  # clean labels are no method
    is_best = contenders.eq(contenders.max(axis=1), axis=0).reindex_like(shown).eq(True)
    text = shown.map(f"{{:.{decimals}f}}".format)
    signed = runs.assign(**{score: sign * runs[score]})
    return text.mask(is_best, r"\textbf{" + text + "}") + _marks(signed, against, score)


def _marks(runs: pd.DataFrame, against: str, score: str) -> pd.DataFrame:
    by_set = by_method(runs, ["dataset"], score)
    marks = pd.DataFrame("", [*by_set.index, _MEAN], by_set.columns)
    others = by_set.columns.drop(against)
    for name, of_set in runs.groupby("dataset"):
        for method in others:
            found = lead(of_set, method, against, score, over="seed")
            if found.ahead or found.behind:
                marks.loc[name, method] = _BETTER if found.ahead else _WORSE
    if _can_test(len(by_set), len(others)):
        tests = wilcoxon_holm(by_set, _LEVEL, against=against).loc[against]
        for method, test in tests[tests["significant"]].iterrows():
            marks.loc[_MEAN, method] = _WORSE if test["difference"] > 0 else _BETTER
    return marks


def _can_test(n_sets: int, n_rivals: int) -> bool:
    """Whether even a win on every set would be significant, after Holm's correction."""
    return n_rivals > 0 and n_rivals * 2 / 2**n_sets <= _LEVEL


def _caption(score: str, against: str, runs: pd.DataFrame) -> str:
    tests = []
    n_settings = len(runs[["noise", "p", "q"]].drop_duplicates())
    n_sets, n_seeds = runs["dataset"].nunique(), runs["seed"].nunique()
    if _can_test(n_sets, runs["method"].nunique() - 1):
        tests.append("for the mean, by Wilcoxon's test over data sets with Holm's correction")
    if n_seeds > 1:
        tests.append(f"for a data set, by a paired $t$-test over {n_seeds} seeds")
    caption = (
        f"{_SCORES[score][0]}, as a mean over the settings of noise and trusted share "
        f"({n_settings}). The best method for each learner is in bold."
    )
    if not tests:
        return f"{caption} One seed and so few data sets allow no test of significance."
    return f"{caption} {_BETTER}/{_WORSE}: better/worse than {against} at 5\\%; {'; '.join(tests)}."


def _as_latex(table: pd.DataFrame, caption: str) -> str:
    style = table.style.format_index(escape="latex").format_index(escape="latex", axis=1)
    tabular = style.to_latex(
        column_format="l" + "r" * table.shape[1], hrules=True, multicol_align="c"
    )
    *upper, means, rule, end = tabular.splitlines()
    tabular = "\n".join([*upper, r"\midrule", means, rule, end])
    if table.shape[1] > _MOST_COLUMNS:
        tabular = f"\\resizebox{{\\textwidth}}{{!}}{{%\n{tabular}}}"
    return f"\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n{tabular}\n\\end{{table}}\n"


def _escaped(text: str) -> str:
    cell = pd.DataFrame([text]).style.format(escape="latex").hide(axis=0).hide(axis=1)
    return cell.to_string().strip()
