"""Which method for which situation. Each piece of advice is checked against the stored results."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from claims import _dependent
from claims._findings import CONVERGED, STUDY, TREES, Finding, blend_by_count, span
from helpers.summaries import on_other_sets
from irbl_lib.experiments import learners, sizes
from irbl_lib.experiments.compare import Lead, by_method, lead
from irbl_lib.stats import half_width

_STUDY = f"../notebooks/{STUDY}.ipynb"
_BLEND = "../notebooks/11_auto_biquality.ipynb"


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
        *_by_counts(sizes.read(results / "sizes")),
        _unknown_learner(stored),
        *_known_noise(stored),
        _rare_class(stored),
        _probabilities(results),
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


def _by_counts(runs: pd.DataFrame) -> list[_Advice]:
    few, many = blend_by_count(runs, 100), blend_by_count(runs, 1000)
    return [
        _Advice(
            "Up to a few hundred labels are trusted, beside thousands of unknown quality",
            "[`AutoBiquality`](#blend-the-methods)",
            Finding(
                f"With boosting and 100 trusted rows, [it gains {span(few)}]"
                f"({_STUDY}#a-rule-in-counts), depending on the noise.",
                few["20% wrong"].ahead and not any(each.behind for each in few),
            ),
        ),
        _Advice(
            "A thousand are trusted",
            "Your learner, on those rows alone",
            Finding(
                f"With boosting, [the blend gains only {span(many)}]({_STUDY}#a-rule-in-counts).",
                max(each.points for each in many) < 1,
            ),
        ),
    ]


def _unknown_learner(stored: dict[str, pd.DataFrame]) -> _Advice:
    means = {name: by_method(on_other_sets(stored)[name], ["dataset"]) for name in sizes.LEARNERS}
    better = pd.concat([each["auto"] for each in means.values()], axis=1).max(axis=1)
    listed = Lead.of(means["boosting"]["auto_list"] - better)
    return _Advice(
        "You do not know which learner suits the table",
        "[`AutoBiquality` with a list](#blend-the-learners-too)",
        Finding(
            "Given a logistic regression, boosting and 100 trusted rows, it ends "
            f"[{listed} from the better learner]({_STUDY}#a-blend-of-methods).",
            not listed.behind,
        ),
    )


def _known_noise(stored: dict[str, pd.DataFrame]) -> list[_Advice]:
    mixed, irbl = _gains(stored, CONVERGED, "mixed"), _gains(stored, TREES, "irbl")
    return [
        _Advice(
            "You know that the labels are nearly all right",
            "[`Mixed`](#believe-every-label)",
            Finding(
                "With a logistic regression or trees, and 100 trusted rows, "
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
                "With a forest or boosting, and 100 trusted rows, "
                f"[it gains {span(irbl['20% wrong'])}]({_STUDY}#irbl-learner-by-learner) if 20% "
                "are wrong at random.",
                all(each.ahead for each in irbl["20% wrong"]),
            ),
        ),
    ]


def _rare_class(stored: dict[str, pd.DataFrame]) -> _Advice:
    balanced = lead(stored["logistic"], "glc", "trusted", "balanced_accuracy")
    return _Advice(
        "A rare class matters, your model is linear, and no rule made the labels",
        "[`GLC`](#correct-the-loss)",
        Finding(
            f"With a logistic regression and 100 trusted rows, [it gains {balanced}]"
            f"({_STUDY}#balanced-accuracy) in balanced accuracy, over all noises.",
            balanced.ahead,
        ),
    )


def _probabilities(results: Path) -> _Advice:
    found = pd.read_csv(results / "benchmark-estimators/probabilities.csv")
    loss = found.query("learner == 'boosting'").groupby("method")["log_loss"].mean().drop("clean")
    return _Advice(
        "The probability matters, and not only the class",
        "[`AutoBiquality`](#blend-the-methods)",
        Finding(
            "With boosting as the learner, 300 trusted rows and one-sided noise, "
            f"[its log loss is {loss['auto']:.3f}]({_BLEND}#when-the-probability-matters), where "
            f"mixing's is {loss['mixed']:.3f} and cleanlab's {loss['cleanlab']:.3f}.",
            loss.idxmin() == "auto",
        ),
    )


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
