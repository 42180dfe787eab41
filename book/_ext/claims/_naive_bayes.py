"""The claims in the slides of Denis, Magnan and Ralaivola.

Experimental claims are judged on the stored results. A theorem is either proved in its chapter, or
put to the library on exact distributions.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from claims import _dependent, _uci
from claims._claim import (
    NO_EXPERIMENT,
    NOT_TESTABLE,
    NOT_TESTED,
    PROVED,
    Answer,
    Claim,
    holds,
    reproduces,
    unless,
)
from irbl_lib.experiments.naive_bayes import Target
from irbl_lib.experiments.published import denis
from irbl_lib.naive_bayes import CCCNNaiveBayes

DEVIATIONS = [
    "The slides do not print the formulas of NB-CCCN or NB-UNL, so we derived our own. NB-CCCN "
    "pools the label with all pairs and triples of attributes, and falls back on NB where the rows "
    "show no sign of two classes. The tables also show the simpler formulas on pairs.",
    "Our EM gives each row a probability for each class, and runs from both sets of formulas. The "
    "slides speak of relabelling the rows; that reading is reported beside ours.",
    "NB-UNL's two classes are named by the noisy training labels. The slides do not say how.",
    "On artificial data, risk and likelihood are exact means over the clean distribution, where "
    "the slides draw 10,000 test rows. The sample sizes and the number of targets are ours.",
    "The slides do not state their UCI protocol. We use repeated ten-fold cross-validation with "
    "new noise each time, the majority class as class 1, add-one smoothing, and skip missing "
    "values, which gives their likelihoods.",
    "Hepatitis's measurements are cut into at most ten bins of equal count on each training fold. "
    "The slides' rule is unknown, so likelihoods on that set are not comparable.",
    "House Votes has 435 rows, where the slides count 433. Balance Scale drops its third class, "
    "which gives their 576 rows, and class 1 there is the right side.",
]

_THEORY, _ARTIFICIAL = "07_identifiability", "08_artificial_data"


def claims(results: Path) -> list[Claim]:
    """The verdicts on each claim. ``results`` holds the folders of the stored runs."""
    benchmark = results / "benchmark-naive-bayes"
    return [
        Claim(
            "In general, noisy labels do not determine the best classifier.",
            "the general case",
            _proved("Two worlds with opposite ones give the same data.", "two-worlds-one-table"),
        ),
        Claim(
            "Rates below one half leave the best classifier alone if they are equal, or if the "
            "classes do not overlap.",
            "trivial cases",
            _proved(
                "In both cases the more frequent label is the more probable class.",
                "when-the-noise-does-no-harm",
            ),
        ),
        Claim(
            "The two mixture weights and the noisy distribution determine the prior and rates.",
            "proposition",
            _proved(
                "Counting the true members of each observed class gives them.",
                "each-observed-class-is-a-mixture",
            ),
        ),
        _identifiable(
            "Naive Bayes classifiers are identifiable under this noise, by analytic formulas.",
            "conclusions",
            "the-theorem",
            CCCNNaiveBayes("pairs"),
            denis.RATES,
        ),
        _identifiable(
            "It follows that they are identifiable from positive and unlabelled rows.",
            "corollary",
            "positive-and-unlabelled-rows",
            CCCNNaiveBayes("pairs", known_rates=(0, None)),
            (0, denis.RATES[1]),
        ),
        Claim(
            "The true risk can be computed from noisy test labels and the two rates.",
            "perspectives",
            _proved(
                "Each mistake raises the chance of disagreeing with the label by the same amount.",
                "when-the-test-labels-are-noisy-too",
                "07b_estimators",
            ),
        ),
        _efficient(pd.read_csv(benchmark / "speed.csv")),
        _converges(pd.read_csv(benchmark / "risk.csv", index_col="method")),
        Claim(
            "The published curves of risk and likelihood on artificial data.",
            "results on artificial data",
            Answer(NOT_TESTED, "Our copy of the slides has no figures."),
        ),
        *_uci.claims(results),
        _dependent.claim(results),
    ]


def _proved(evidence: str, section: str, chapter: str = _THEORY) -> Answer:
    return Answer(PROVED, evidence, chapter=chapter, section=section)


def _identifiable(
    statement: str, where: str, section: str, model: CCCNNaiveBayes, rates: tuple[float, float]
) -> Claim:
    def fits(model: CCCNNaiveBayes, target: Target, joint: np.ndarray) -> bool:
        found = model.fit(**target.exact(rates)).predict_joint_log_proba(target.points)
        return np.allclose(np.exp(found).ravel(), joint.ravel(), rtol=0, atol=1e-9)

    targets = [Target.draw(seed, n_attributes=4) for seed in range(20)]
    recovered = sum(fits(model, target, target.joint) for target in targets)
    single = Target.draw(0, n_attributes=1)
    noisy = single.exact(rates)["sample_weight"]
    has_rival = fits(CCCNNaiveBayes("analytic", known_rates=(0, 0)), single, noisy / noisy.sum())
    return Claim(
        statement,
        where,
        Answer(
            reproduces(recovered == len(targets)),
            f"We prove it for two or more attributes that depend on the class. The library "
            f"recovers {recovered} of {len(targets)} exact distributions.",
            "All must be recovered to within 1e-9.",
            _THEORY,
            section,
        ),
        Answer(
            unless(has_rival, recovered == len(targets)),
            "It takes two such attributes: one is not enough, and the slides do not say so.",
            "It needs that condition if, with one attribute, a model with no noise fits as well.",
            _THEORY,
            "two-worlds-one-table",
        ),
        is_central=where == "conclusions",
    )


def _efficient(speed: pd.DataFrame) -> Claim:
    largest = speed[speed["rows"] == speed["rows"].max()]
    ratio = largest["ratio"].max()
    return Claim(
        "The analytic method is efficient.",
        "conclusions",
        Answer(NO_EXPERIMENT),
        Answer(
            holds(ratio <= 2),
            f"On {largest['rows'].max():,} rows, our formulas take at most {ratio:.1f} times as "
            "long as scikit-learn's plain naive Bayes.",
            "They may take up to twice as long.",
            _ARTIFICIAL,
            "what-it-costs",
        ),
    )


def _converges(table: pd.DataFrame) -> Claim:
    ours, nb = table.loc["NB-CCCN"], table.loc["NB"]
    worst = ours["excess"] + 1.96 * ours["excess_se"]
    return Claim(
        "On artificial data, NB-CCCN converges fast.",
        "contribution, and results on artificial data",
        Answer(NOT_TESTABLE),
        Answer(
            holds(worst < nb["excess"] / 4),
            f"With our formulas and {ours['rows']:,.0f} rows, its error rate is "
            f"{ours['risk']:.1%}, against {nb['risk']:.1%} for NB and "
            f"{table['risk']['Bayes']:.1%} at best. It fails outright on {ours['failed']:.1%} of "
            "the problems.",
            "Its error above the best possible must clearly be under a quarter of NB's.",
            _ARTIFICIAL,
            "many-targets",
        ),
    )
