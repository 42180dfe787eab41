"""The main findings: each a plain sentence, and then at most two numbers."""

from pathlib import Path

import pandas as pd

from claims import _dependent
from claims._findings import CONVERGED, TREES, Finding, artificial_risks, span
from helpers.uci import misses_the_rates, open_cells
from irbl_lib.experiments import learners, read_runs, table2
from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.published import denis

_BY_LEARNER = "notebooks/13_when_labels_help.ipynb#irbl-learner-by-learner"


def headlines(results: Path, *, strict: bool = True) -> list[str]:
    """The main findings, in Markdown, for the first page and the README.

    One that the results no longer support is an error; or, if not ``strict``, says so.
    """
    stored = learners.read(results / "learners")
    findings = [
        _table(results),
        *_irbl(stored),
        _blend(stored),
        _real_noise(results),
        *_naive_bayes(results),
    ]
    for finding in findings:
        if strict and not finding.holds:
            raise ValueError(f"The results no longer support the headlines: {finding.text}")
    return [finding.flagged() for finding in findings]


def _table(results: Path) -> Finding:
    ours = table2.summarise(read_runs(results / "table2"), table2.BEST)
    authors = pd.read_csv(results / "table2/published_by_the_authors.csv")
    gap = table2.gap_to_authors(ours, authors).abs().max(axis=None)
    verdict = "reproduces" if gap <= 2 else "does not reproduce"
    return Finding(
        f"**[The IRBL paper's table {verdict}](notebooks/05_table2.ipynb#like-for-like).** On the "
        f"same data sets, our means are within {gap:.2f} points of the authors'. Like them, we let "
        "the test set choose when to stop training, for this comparison alone.",
        holds=True,
    )


def _irbl(stored: dict[str, pd.DataFrame]) -> list[Finding]:
    gains = {name: learners.by_setting(runs, "irbl") for name, runs in stored.items()}
    trees = pd.concat([gains[name] for name in TREES])
    balanced = lead(stored["sgd"], "irbl", "trusted", "balanced_accuracy", over="dataset")
    return [
        Finding(
            f"**[With the paper's learner, IRBL gains a great deal]({_BY_LEARNER}).** That learner "
            "stops too early to learn from a few rows. Depending on the noise, the gain is "
            f"{span(gains['sgd'])} points, [most of it on the commoner class]"
            "(notebooks/13_when_labels_help.ipynb#balanced-accuracy).",
            all(each.ahead for each in gains["sgd"])
            and balanced.points < min(each.points for each in gains["sgd"]) / 2,
        ),
        Finding(
            f"**[With a tuned logistic regression, IRBL gains nothing clear]({_BY_LEARNER}).** It "
            "mostly copies what the trusted rows teach. Depending on the noise, the gain is "
            f"{span(gains['logistic'])} points.",
            not any(each.ahead for each in gains["logistic"]),
        ),
        Finding(
            f"**[With trees, IRBL gains from good labels and loses by random ones]({_BY_LEARNER})"
            ".** Trees keep learning from more rows, and they learn the errors too. With a random "
            f"forest or boosting, the gain is {span(trees)} points.",
            all(each.ahead for each in trees["5% wrong"])
            and all(each.behind for each in trees["coin tosses"]),
        ),
    ]


def _blend(stored: dict[str, pd.DataFrame]) -> Finding:
    others = [stored[name].query("dataset not in @learners.DESIGN_SETS") for name in CONVERGED]
    gains = pd.concat([learners.by_setting(runs, "auto") for runs in others])
    return Finding(
        "**[Our blend of methods gains with the logistic regression and with trees]"
        "(notebooks/13_when_labels_help.ipynb#a-blend-of-methods).** `AutoBiquality` lets the trusted "
        "rows decide how far to believe the others. On the half of the data sets that had the "
        f"least part in its design, and depending on the noise, the gain is {span(gains)} points.",
        all(lead(runs, "auto", "trusted", over="dataset").ahead for runs in others)
        and not any(each.behind for each in gains),
    )


def _real_noise(results: Path) -> Finding:
    gains = [
        lead(runs, "irbl", "trusted", over="dataset")
        for name in ("logistic", "forest")
        for _, runs in read_runs(results / "real-noise" / name).groupby("p")
    ]
    return Finding(
        "**[With real wrong labels, our few data sets establish no gain for IRBL]"
        "(notebooks/16_real_noise.ipynb#the-biquality-methods).** With a tuned logistic regression "
        f"or a forest, and depending on the trusted share, its mean gain is {span(gains)} points.",
        not any(each.ahead for each in gains),
    )


def _naive_bayes(results: Path) -> list[Finding]:
    nb, em = artificial_risks(results)
    uci = pd.read_csv(results / "naive-bayes/uci.csv", index_col=["dataset", "labels", "method"])
    misses = misses_the_rates(uci)
    return [
        Finding(
            "**[Noise rates can be found with no trusted label]"
            "(notebooks/08_artificial_data.ipynb#many-targets), if attributes are independent "
            "within each class.** On artificial problems of that kind, our correction cuts naive "
            f"Bayes's mean error from {nb.risk:.1%} to {em.risk:.1%}. It can fail outright if a "
            "class is rare.",
            em.risk <= nb.risk / 2,
        ),
        Finding(
            "**[On real tables, the paper's rates often go wrong]"
            "(notebooks/09_uci_tables.ipynb#estimated-rates).** The method takes dependence "
            "between attributes for noise. It misses a true rate by over a tenth on "
            f"{misses.sum()} of {len(misses)} data sets.",
            misses.mean() >= 1 / 3,
        ),
        _dependent.headline(results),
        Finding(
            "**[Some published naive Bayes accuracies do not reproduce]"
            "(notebooks/09_uci_tables.ipynb#the-cells-that-stay-open).** The authors' slides print "
            "no formulas, so we derived our own. We cannot match "
            f"{len(open_cells(results))} of their {len(denis.results())} accuracies.",
            holds=True,
        ),
    ]
