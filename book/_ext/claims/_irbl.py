"""The claims of Nodet, Lemaire, Bondu and Cornuéjols. Here, those of sections 1 to 4."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from claims import _irbl_results
from claims._claim import (
    NO_EXPERIMENT,
    NOT_TESTED,
    PROVED,
    Answer,
    Claim,
    holds,
    reproduces,
)
from claims._findings import span
from irbl_lib import IRBL
from irbl_lib.experiments import learners, read_runs
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.experiments.published import nodet
from irbl_lib.noise import nnar_rate

DEVIATIONS = [
    "Comparisons with the authors use their results on just the sets that we ran. The chapter on "
    "Table 1 names any that we lack.",
    "We run five seeds where the authors ran one, with our own random numbers. For one seed, both "
    "noise models share the split and the trusted rows.",
    "The learner is a compiled twin of the PyTorch one, tested to reach the same weights.",
    "The missing values of `ad` get the training median. The authors' rule is unknown.",
    "If no class has five trusted rows, calibration uses as many folds as the largest class has "
    "rows. A fold whose training rows hold one class gets a constant model.",
    "We report the last epoch beside the authors' best one, and alone outside the reproduction.",
    "The chapters beyond the paper change the learner, take fewer values of p and q, and stop "
    "GLC's refits early for boosting and for untuned models of text. The study across learners has "
    f"one seed, at most {learners.MOST_TRAINING_ROWS:,} training rows and {learners.MOST_COLUMNS} "
    "columns a set, and draws NNAR from one logistic regression, whatever the learner.",
]


def claims(results: Path) -> list[Claim]:
    """The verdicts on each claim. ``results`` holds the folders of the stored runs."""
    stored = learners.read(results / "learners")
    return [
        _drift(results / "why-irbl"),
        _missing_labels(stored),
        Claim(
            "The approach covers several such weaknesses at once.",
            "section 1",
            Answer(NO_EXPERIMENT),
            Answer(NOT_TESTED, "We tried each weakness alone."),
        ),
        Claim(
            "The risk splits over the two sets, and a mapping of the untrusted losses can stand in "
            "for their missing trusted labels.",
            "section 2, equations 1 and 2",
            Answer(
                PROVED,
                "The split is the law of total expectation, and reweighting is such a mapping.",
                chapter="02_reweighting",
                section="equations-1-and-2",
            ),
        ),
        _reweighting(),
        _quality(),
        _table1(pd.read_csv(results / "table1/table1.csv", index_col="dataset")),
        _many_classes(read_runs(results / "many-classes/logistic")),
        *_irbl_results.claims(results, stored),
    ]


def _drift(folder: Path) -> Claim:
    drift = [
        read_runs(folder / f"weaknesses-{name}").query("noise == 'drift'")
        for name in ("sgd", "logistic")
    ]
    strong = [lead(runs.query("q == q.min()"), "irbl", "mixed", over="dataset") for runs in drift]
    overall = [lead(runs, "irbl", "trusted", over="dataset") for runs in drift]
    return Claim(
        "The approach covers concept drift, where the untrusted labels follow an older rule.",
        "section 1",
        Answer(NO_EXPERIMENT),
        Answer(
            holds(all(each.ahead for each in strong) and not any(each.behind for each in overall)),
            f"IRBL withstands our strongest drift: it leads mixing by {strong[0]} points with the "
            f"paper's learner, and by {strong[1]} with a logistic regression. We did not "
            "try trees.",
            "With both learners, IRBL must clearly lead mixing under the strongest drift, and not "
            "clearly trail trusted-only over all drifts.",
            "14_why_irbl",
            "concept-drift",
        ),
    )


def _missing_labels(stored: dict[str, pd.DataFrame]) -> Claim:
    tossed = {
        name: learners.by_setting(runs, "irbl")["coin tosses"] for name, runs in stored.items()
    }
    paper = tossed.pop("sgd")
    every = [paper, *tossed.values()]
    return Claim(
        "The approach covers missing labels.",
        "section 1",
        Answer(NO_EXPERIMENT),
        Answer(
            holds(not any(each.behind for each in every)),
            "The paper gives an unlabelled row no weight, so we label each by a coin toss. IRBL "
            f"then gains {paper} points over trusted-only with the paper's learner, but "
            f"{span(tossed.values())} with the other three.",
            "With every untrusted label missing, IRBL may clearly trail trusted-only with no "
            "learner.",
            "14_why_irbl",
            "missing-labels",
        ),
    )


def _risk_gap(untrusted_ones: list[int]) -> float:
    """How far the library's weights leave the risk from the trusted one, on the chapter's rows."""
    ones = np.array([2, 7, *untrusted_ones])
    X, y = np.tile([0, 1], 2).repeat(10)[:, None], (np.arange(10) < ones[:, None]).ravel()
    trusted = np.arange(40) < 20
    beta = IRBL(DecisionTreeClassifier(), calibration=None).fit(X, y, trusted).sample_weight_
    loss = -np.log(np.array([[0.9, 0.1], [0.4, 0.6]]))[X[:, 0], y.astype(int)]
    return float(abs((beta * loss)[~trusted].mean() - loss[trusted].mean()))


def _reweighting() -> Claim:
    exact, without_support = _risk_gap([6, 4]), _risk_gap([0, 4])
    return Claim(
        "Weighting by the ratio of the two concepts gives the trusted risk, whatever the weakness.",
        "section 3",
        Answer(
            reproduces(exact < 1e-12),
            "It does if every label can occur among the untrusted rows, as in the paper's noise.",
            "On rows that can be counted by hand, the library's weights must give that risk.",
            "02_reweighting",
            "proof-that-reweighting-reaches-the-goal",
        ),
        Answer(
            holds(without_support < 1e-12),
            f"In an example where a label never occurs, the risk is off by {without_support:.2f}.",
            "They must do so too if a label never occurs.",
            "02_reweighting",
            "when-it-fails",
        ),
    )


def _quality() -> Claim:
    proba = np.linspace(0, 1, 1001)
    wrong = np.array([nnar_rate(proba, q).mean() / 2 for q in np.linspace(0, 1, 11)])
    place = "01_biquality", "the-same-q-is-not-the-same-noise"
    return Claim(
        "The quality q measures how good the untrusted labels are.",
        "sections 1 and 4.1",
        Answer(
            reproduces(bool((np.diff(wrong) < 0).all())),
            "Within each noise model, fewer labels are wrong as q rises.",
            "NNAR's share of wrong labels must fall at each step of q, as NCAR's does by design.",
            *place,
        ),
        Answer(
            holds(wrong[-1] == 0),
            "It does not compare one noise model with another. At q = 1, NCAR changes no label, "
            f"and NNAR {wrong[-1]:.0%} if the clean model's probabilities are spread evenly.",
            "At q = 1 the two must agree.",
            *place,
        ),
    )


def _table1(ours: pd.DataFrame) -> Claim:
    gap = (ours - nodet.TABLE1.loc[ours.index]).abs()
    slips, share = (gap[["rows", "columns"]] > 0).to_numpy().sum(), gap["minority"].max()
    lacking = ", ".join(nodet.TABLE1.index.difference(ours.index)) or "none"
    return Claim(
        "The data sets are as in Table 1.",
        "section 4.2",
        Answer(
            reproduces(share <= 1 and slips == 0, in_part=share <= 1),
            f"On our {len(ours)} sets (we lack {lacking}), the class shares agree within "
            f"{share:.1f} points. {slips} of the printed sizes differ from the data.",
            "Class shares must agree within a point; in part if a size differs.",
            "03_table1",
            "where-the-two-differ",
        ),
    )


def _many_classes(runs: pd.DataFrame) -> Claim:
    means = by_method(runs, ["dataset"])
    mixed, trusted = ((means["irbl"] > means[rival]).sum() for rival in ("mixed", "trusted"))
    return Claim(
        "IRBL can handle more than two classes.",
        "sections 4.2 and 6",
        Answer(NO_EXPERIMENT),
        Answer(
            holds(mixed == len(means)),
            f"With a logistic regression, it beats mixing on {mixed} of {len(means)} sets, though "
            f"trusted-only on just {trusted}. The sets are too few for an interval.",
            "IRBL must beat mixing on every set.",
            "15_many_classes",
            "the-result",
        ),
    )
