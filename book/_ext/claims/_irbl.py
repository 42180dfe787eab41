"""The claims of Nodet, Lemaire, Bondu and Cornuéjols. Here, those of sections 1 to 4."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from claims import _irbl_results
from claims._claim import (
    NO_EXPERIMENT,
    NOT_SHOWN,
    PROVED,
    Answer,
    Claim,
    in_cases,
    reproduces,
    unless,
)
from claims._contests import weakest, where
from irbl_lib import IRBL
from irbl_lib.experiments import learners, read_runs
from irbl_lib.experiments.compare import lead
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
    "The chapters beyond the paper change the learner, and run the library's default IRBL, which "
    "does not calibrate if a class has under five trusted rows. The study across learners has "
    f"one seed, at most {learners.MOST_TRAINING_ROWS:,} training rows and {learners.MOST_COLUMNS} "
    "columns a set, and draws NNAR from one logistic regression, whatever the learner.",
]


def claims(results: Path) -> list[Claim]:
    """The verdicts on each claim. ``results`` holds the folders of the stored runs."""
    stored = learners.read(results / "learners")
    return [
        _drift(results / "why-irbl"),
        Claim(
            "The approach covers missing labels.",
            "section 1",
            Answer(NO_EXPERIMENT),
            Answer(
                NOT_SHOWN,
                "The paper gives no recipe, and a coin toss for each label is only our reading.",
                chapter="14_why_irbl",
                section="missing-labels",
            ),
        ),
        Claim(
            "The approach covers several such weaknesses at once.",
            "section 1",
            Answer(NO_EXPERIMENT),
            Answer(NOT_SHOWN, "We tried each weakness alone."),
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
    return Claim(
        "The approach covers concept drift, where the untrusted labels follow an older rule.",
        "section 1",
        Answer(NO_EXPERIMENT),
        Answer(
            in_cases(dict(zip(("sgd", "logistic"), strong, strict=True))),
            f"IRBL withstands our strongest drift: it leads mixing by {strong[0]} points with the "
            f"paper's learner, and by {strong[1]} with a logistic regression.",
            "A case is one of these learners, and the lead is over mixing.",
            "14_why_irbl",
            "concept-drift",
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
            "It does under the paper's noise.",
            "On rows that can be counted by hand, the library's weights must give that risk.",
            "02_reweighting",
            "proof-that-reweighting-reaches-the-goal",
        ),
        Answer(
            unless(without_support > 1e-12, exact < 1e-12),
            "Every label must be able to occur among the untrusted rows. In an example where one "
            f"cannot, the risk is off by {without_support:.2f}.",
            "It needs that condition if they miss the risk without it.",
            "02_reweighting",
            "when-it-fails",
        ),
        is_central=True,
    )


def _quality() -> Claim:
    proba = np.linspace(0, 1, 1001)
    wrong = np.array([nnar_rate(proba, q).mean() / 2 for q in np.linspace(0, 1, 11)])
    is_falling = bool((np.diff(wrong) < 0).all())
    place = "01_biquality", "the-same-q-is-not-the-same-noise"
    return Claim(
        "The quality q measures how good the untrusted labels are.",
        "sections 1 and 4.1",
        Answer(
            reproduces(is_falling),
            "Within each noise model, fewer labels are wrong as q rises.",
            "NNAR's share of wrong labels must fall at each step of q, as NCAR's does by design.",
            *place,
        ),
        Answer(
            unless(wrong[-1] > 0, is_falling),
            "It does so within one noise model only. At q = 1, NCAR changes no label, "
            f"and NNAR {wrong[-1]:.0%} if the clean model's probabilities are spread evenly.",
            "It needs that condition if the two differ at q = 1.",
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
    rivals = ("mixed", "trusted")
    leads = {
        f"{noise} noise": weakest(lead(part, "irbl", rival) for rival in rivals)
        for noise, part in runs.groupby("noise")
    }
    return Claim(
        "IRBL can handle more than two classes.",
        "sections 4.2 and 6",
        Answer(NO_EXPERIMENT),
        Answer(
            in_cases(leads),
            f"It runs, but to be of use it must beat both mixing and trusted-only. {where(leads)}",
            "A case is a noise, with a logistic regression.",
            "15_many_classes",
            "the-result",
        ),
    )
