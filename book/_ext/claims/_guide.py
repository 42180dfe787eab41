"""Which method for which situation. Each piece of advice is checked against the stored results."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from claims import _dependent
from claims._findings import CONVERGED, TREES, Finding, span
from irbl_lib.experiments import learners
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.stats import half_width

_STUDY = "../notebooks/13_when_labels_help.ipynb"


class _Advice(NamedTuple):
    situation: str
    use: str  # a link to its call, on the guide's own page
    evidence: Finding


def guide(results: Path, *, strict: bool = True) -> pd.DataFrame:
    """The advice, in Markdown.

    A line that the results no longer support is an error; or, if not ``strict``, says so.
    """
    stored = learners.read(results / "learners")
    advice = [
        *_unknown_noise(stored),
        *_known_noise(stored),
        *_special_cases(stored),
        _wrong_labels(results),
        *_no_trusted_label(results),
    ]
    for situation, _, evidence in advice:
        if strict and not evidence.holds:
            raise ValueError(
                f"The results no longer support the advice on {situation!r}: {evidence.text}"
            )
    rows = [(situation, use, evidence.flagged()) for situation, use, evidence in advice]
    return pd.DataFrame(rows, columns=["Situation", "Use", "Evidence"])


def _gains(
    stored: dict[str, pd.DataFrame], names: tuple[str, ...], method: str, score: str = "accuracy"
) -> pd.Series:
    """A ``Lead`` over trusted-only for each of these learners, under the name of each noise."""
    return pd.concat([learners.by_setting(stored[name], method, score) for name in names])


def _unknown_noise(stored: dict[str, pd.DataFrame]) -> list[_Advice]:
    others = {
        name: runs.query("dataset not in @learners.DESIGN_SETS") for name, runs in stored.items()
    }
    overall = [lead(others[name], "auto", "trusted", over="dataset") for name in CONVERGED]
    linear, forest = (by_method(others[name], ["dataset"]) for name in ("logistic", "forest"))
    singles = pd.concat([linear["auto"], forest["auto"]], axis=1)
    better, worse = (
        forest["auto_list"] - each for each in (singles.max(axis=1), singles.min(axis=1))
    )
    ends = f"from {better.min():+z.1f} to {better.max():+z.1f}".replace("-", "−")
    return [
        _Advice(
            "Some labels are trusted, and you do not know the noise",
            "[`AutoBiquality`](#blend-the-methods)",
            Finding(
                "With a logistic regression, a forest or boosting, "
                f"[it gains {span(_gains(others, CONVERGED, 'auto'))}]"
                f"({_STUDY}#a-blend-of-methods), depending on the noise.",
                all(each.ahead for each in overall),
            ),
        ),
        _Advice(
            "Nor do you know which learner suits the table",
            "[`AutoBiquality` with a list](#blend-the-learners-too)",
            Finding(
                "Given a logistic regression and a forest, it mostly ends near the better of the "
                f"two: [{ends}]({_STUDY}#several-learners-at-once), depending on the data set.",
                better.median() > -0.5 and worse.min() > 0,
            ),
        ),
    ]


def _known_noise(stored: dict[str, pd.DataFrame]) -> list[_Advice]:
    mixed, irbl = _gains(stored, CONVERGED, "mixed"), _gains(stored, TREES, "irbl")
    return [
        _Advice(
            "You know that the labels are nearly all right",
            "[`Mixed`](#believe-every-label)",
            Finding(
                "With a logistic regression, a forest or boosting, "
                f"[it gains {span(mixed['5% wrong'])}]({_STUDY}#the-other-methods) if 5% are wrong "
                "at random. It loses by one-sided errors, and heavily by coin tosses.",
                all(each.ahead for each in mixed["5% wrong"])
                and all(each.behind for each in mixed["one-sided"])
                and all(each.behind and each.points < -10 for each in mixed["coin tosses"]),
            ),
        ),
        _Advice(
            "You use trees, most labels are right, and you want a weight for each row",
            "[`IRBL`](#weight-the-rows)",
            Finding(
                f"With a forest or boosting, [it gains {span(irbl['20% wrong'])}]"
                f"({_STUDY}#irbl-learner-by-learner) if 20% are wrong at random. If they are coin "
                "tosses, it loses.",
                all(each.ahead for each in irbl["20% wrong"])
                and all(each.behind for each in irbl["coin tosses"]),
            ),
        ),
    ]


def _special_cases(stored: dict[str, pd.DataFrame]) -> list[_Advice]:
    balanced = _gains(stored, ("logistic",), "glc", "balanced_accuracy")
    overall = lead(stored["logistic"], "glc", "trusted", "balanced_accuracy", over="dataset")
    plain = lead(stored["logistic"], "glc", "trusted", over="dataset")
    early, mixed = (_gains(stored, ("sgd",), method) for method in ("irbl", "mixed"))
    return [
        _Advice(
            "A rare class matters, and your model is a well-trained linear one",
            "[`GLC`](#correct-the-loss)",
            Finding(
                f"With a logistic regression, [it gains {span(balanced)}]"
                f"({_STUDY}#balanced-accuracy) in balanced accuracy, depending on the noise. In "
                "plain accuracy it has no clear gain overall.",
                overall.ahead and not plain.ahead,
            ),
        ),
        _Advice(
            "Your learner stops before it has learned the trusted rows",
            "Longer training; failing that, [`IRBL`](#weight-the-rows)",
            Finding(
                f"With the IRBL paper's learner, [it gains {span(early)}]"
                f"({_STUDY}#irbl-learner-by-learner), depending on the noise. If a few labels are "
                "wrong at random, plain mixing gains more.",
                all(each.ahead for each in early)
                and all(mixed[few].points > early[few].points for few in ("5% wrong", "20% wrong")),
            ),
        ),
    ]


def _wrong_labels(results: Path) -> _Advice:
    real = pd.read_csv(results / "benchmark-rounds/quality.csv").query("not embedded")
    suspects = real.groupby("dataset")[["auroc", "cleanlab_auroc"]].mean()
    ahead = 100 * (suspects["auroc"] - suspects["cleanlab_auroc"])
    return _Advice(
        "You want to know which labels are wrong",
        "[`audit`](#find-the-wrong-labels)",
        Finding(
            "With real noise, mostly on text with a logistic regression, and a tenth of the rows "
            "verified, "
            "[it ranks the wrong labels better than cleanlab]"
            f"(../notebooks/16_real_noise.ipynb#the-audit), by {ahead.mean():+.1f}\xa0±\xa0"
            f"{half_width(ahead):.1f} points of AUROC.",
            ahead.min() > 0,
        ),
    )


def _no_trusted_label(results: Path) -> list[_Advice]:
    risks = pd.read_csv(results / "benchmark-naive-bayes/risk.csv", index_col="method")["risk"]
    return [
        _Advice(
            "No label is trusted, and errors depend on the class alone",
            "[`CCCNClassifier`](#find-the-noise-rates)",
            _dependent.for_any_table(results),
        ),
        _Advice(
            "The same, with two classes and attributes that may be independent within each",
            "[`CCCNNaiveBayes`](#correct-naive-bayes)",
            Finding(
                "On artificial problems of that kind, its formulas "
                f"[cut naive Bayes's error from {risks['NB']:.1%} to {risks['NB-CCCN']:.1%}]"
                "(../notebooks/08_artificial_data.ipynb#many-targets). They can fail outright if a "
                "class is rare.",
                risks["NB-CCCN"] < risks["NB"] / 2,
            ),
        ),
        _Advice(
            "Some rows are known to be positive, and the rest have no label",
            "[`CCCNClassifier` with a known rate](#learn-from-positive-and-unlabelled-rows)",
            _dependent.for_positive_and_unlabelled(results),
        ),
        _Advice(
            "Three or more labellers answered each row, and nobody knows the truth",
            "[`UnlabeledNaiveBayes`](#weigh-several-labellers)",
            Finding(
                "If they err independently, naive Bayes on their answers [finds each one's error "
                f"rates](../notebooks/{_dependent.CHAPTER}.ipynb#three-labellers-and-no-truth), "
                "and weighs their votes by them. We show that on simulated labellers only.",
                holds=True,  # the chapter asserts it
            ),
        ),
        _Advice(
            "No label is trusted, and a rule, a model or a crowd made them",
            "[Check a few rows](#find-the-wrong-labels), and start again at the top",
            _dependent.for_labels_by_a_rule(results),
        ),
    ]
