"""The five main findings. Each names its learner, its noise and its counts of rows."""

from pathlib import Path

import pandas as pd

from claims import _dependent
from claims._findings import STUDY, TREES, Finding, artificial_risks, blend_by_count, span
from helpers.summaries import single_set_gaps, training_rows
from helpers.uci import accuracy_gaps, misses_the_rates, open_cells
from irbl_lib import datasets
from irbl_lib.experiments import learners, read_runs, sizes, table2
from irbl_lib.experiments.compare import by_method


def headlines(results: Path, *, strict: bool = True) -> list[str]:
    """The main findings, in Markdown, for the first page and the README.

    One that the results no longer support is an error; or, if not ``strict``, says so.
    """
    findings = [
        _table(results),
        _irbl(results),
        _counts(results),
        _naive_bayes(results),
        _dependent.headline(results),
    ]
    for finding in findings:
        if strict and not finding.holds:
            raise ValueError(f"The results no longer support the headlines: {finding.text}")
    return [finding.flagged() for finding in findings]


def _sets(rows: pd.Series) -> str:
    return f"{len(rows)} sets of {rows.min():,.0f} to {rows.max():,.0f} training rows"


def _whole_sets(runs: pd.DataFrame) -> str:
    rows = training_rows(runs)
    return (
        f"one split each of {len(rows)} sets of {rows.min():,} training rows or more, cut to at "
        f"most {rows.max():,} rows and {learners.MOST_COLUMNS} columns"
    )


def _table(results: Path) -> Finding:
    runs = read_runs(results / "table2")
    authors = pd.read_csv(results / "table2/published_by_the_authors.csv")
    ours = table2.summarise(runs, table2.BEST)
    gap = table2.gap_to_authors(ours, authors).abs().max(axis=None)
    verdict = "reproduces" if gap <= 2 else "does not reproduce"
    rows = 0.8 * datasets.catalogue()["rows"][runs["dataset"].unique()]
    return Finding(
        f"**[The IRBL paper's table {verdict}](notebooks/05_table2.ipynb#like-for-like).** With "
        "its linear learner, errors at random or where the classes meet, and 2% to 25% of the rows "
        f"trusted, our means for its five methods over {_sets(rows)} are within {gap:.2f} points "
        "of its authors' on the same sets. Single sets differ by up to "
        f"{single_set_gaps(ours, authors).max():.1f}. "
        "Like them, we let the test set choose when to stop training, for this comparison alone.",
        holds=True,
    )


def _irbl(results: Path) -> Finding:
    stored = learners.read(results / "learners")
    gains = {name: learners.by_setting(runs, "irbl") for name, runs in stored.items()}
    trees = pd.concat([gains[name] for name in TREES])
    forest, sgd = (
        learners.by_setting(stored[name], "irbl", "balanced_accuracy") for name in ("forest", "sgd")
    )
    means = by_method(read_runs(results / "real-noise/logistic"), ["dataset", "p"])
    real = means["irbl"] - means["trusted"]
    return Finding(
        f"**[IRBL gains far less with a well-trained learner](notebooks/{STUDY}.ipynb"
        "#irbl-learner-by-learner).** With 100 trusted rows, on "
        f"{_whole_sets(stored['sgd'])}, and depending on the simulated noise, it gains "
        f"{span(gains['sgd'])} points with the paper's learner, which stops after twenty epochs "
        f"and is erratic on so few rows; {span(gains['logistic'])} with a tuned logistic "
        f"regression; {span(gains['boosting'])} with boosting; and {span(gains['forest'])} with a "
        f"forest, under random errors alone. [If each class counts alike](notebooks/{STUDY}.ipynb"
        "#balanced-accuracy), it gains more with the forest than with the paper's learner, "
        "though not clearly. "
        "[Real wrong labels](notebooks/16_real_noise.ipynb#the-biquality-methods) from rules and "
        "crowds can help or harm. With the regression and 2% to 25% trusted, on "
        f"{means.index.levshape[0]} sets of a few hundred to a few thousand rows, IRBL gains up to "
        f"{real.max():.1f} points on one set, and loses up to {-real.min():.1f} on another.",
        all(each.ahead for each in gains["sgd"])
        and all(each.points > sgd[noise].points for noise, each in forest.items())
        and max(each.points for each in [*trees, *gains["logistic"]])
        < min(each.points for each in gains["sgd"]),
    )


def _counts(results: Path) -> Finding:
    runs = sizes.read(results / "sizes")
    few, many = blend_by_count(runs, 100), blend_by_count(runs, 1000)
    return Finding(
        f"**[Mostly right labels add most when few rows are trusted](notebooks/{STUDY}.ipynb"
        "#a-rule-in-counts).** Our `AutoBiquality` averages several methods, and is partly tuned "
        f"to these sets. With boosting and 100 trusted rows, on {_whole_sets(runs)}, it gains "
        f"{few['20% wrong']} points if 20% of the other labels are wrong at random, and "
        f"{few['one-sided']} if one class's are wrong far more often. Wholly random labels give no "
        f"clear gain ({few['coin tosses']}), nor do a shallow decision tree's ({few['a rule']}). "
        f"With 1,000 trusted rows, it gains {span(many)}. A logistic regression has less to gain.",
        few["20% wrong"].ahead
        and few["one-sided"].ahead
        and not (few["coin tosses"].ahead or few["a rule"].ahead)
        and max(each.points for each in many) < few["one-sided"].points,
    )


def _naive_bayes(results: Path) -> Finding:
    nb, em = artificial_risks(results)
    uci = pd.read_csv(results / "naive-bayes/uci.csv", index_col=["dataset", "labels", "method"])
    misses = misses_the_rates(uci)
    gaps = accuracy_gaps(uci)
    far = gaps[gaps.abs() > 0.02]
    return Finding(
        "**[Naive Bayes finds the noise with no trusted label]"
        "(notebooks/08_artificial_data.ipynb#many-targets), if columns are independent within each "
        "class.** With a fifth of one class and half of the other mislabelled, on artificial "
        f"problems of {nb.rows:,.0f} rows, its iterated correction cuts its error from "
        f"{nb.risk:.1%} to {em.risk:.1%}. On the second paper's real sets, each of under a "
        "thousand rows, it [misjudges a class's share of wrong labels]"
        f"(notebooks/09_uci_tables.ipynb#estimated-rates) by over 0.1 on {misses.sum()} of "
        f"{len(misses)}. Of the paper's {len(gaps)} accuracies, {len(far)} are over 0.02 from "
        f"ours, and mostly higher. Of those, {len(open_cells(results))} "
        "[stay unexplained](notebooks/09_uci_tables.ipynb#the-cells-that-stay-open): at most 5 of "
        "our 100 runs get as far. We call a cell of the paper's formulas unexplained only if our "
        "simpler version of them (*pairs*) is over 0.02 away too.",
        em.risk <= nb.risk / 2 and misses.mean() >= 1 / 3 and far.median() > 0,
    )
