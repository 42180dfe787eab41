"""The slides' closing question, and what our answer to it gives on real tables."""

from pathlib import Path

import pandas as pd

from claims._claim import NO_EXPERIMENT, Answer, Claim, holds
from claims._findings import Finding, span
from helpers.dependent import gains, stored_runs
from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.dependent import NOISES, PU, by_set

CHAPTER = "09b_dependent"


def claim(results: Path) -> Claim:
    runs = _simulated(results)
    errors = by_set(runs, "rate_error")[["cccn", "analytic"]].mean()
    closer = lead(runs, "analytic", "cccn", "rate_error", over="dataset")
    return Claim(
        "Noisy labels may identify other families of distributions too.",
        "perspectives, as a question",
        Answer(NO_EXPERIMENT),
        Answer(
            holds(closer.ahead, is_refuted=closer.behind),
            "It is enough that some rows are surely of each class. On real tables under simulated "
            f"noise, a logistic regression with trees then misses a rate by {errors['cccn']:.3f} "
            f"on average, and the formulas by {errors['analytic']:.3f}.",
            "Over clean labels and three noises, its error must be clearly the smaller.",
            CHAPTER,
            "the-race",
        ),
    )


def headline(results: Path) -> Finding:
    found = gains(_simulated(results), "cccn", "plain")
    return Finding(
        f"**[Another assumption suits real tables better](notebooks/{CHAPTER}.ipynb"
        "#the-race):** that some rows are surely of each class. On tables of up to three "
        "thousand training rows, with no trusted label, our `CCCNClassifier` beats its logistic "
        f"regression and trees uncorrected by {span(found).removeprefix('from ')} points, "
        "depending on the noise. It cannot see errors that follow the attributes.",
        all(each.ahead for each in found),
    )


def for_any_table(results: Path) -> Finding:
    found = gains(_simulated(results), "cccn", "plain")
    return Finding(
        f"Over its logistic regression and trees uncorrected, [it gains {span(found)}]"
        f"(../notebooks/{CHAPTER}.ipynb#the-race), depending on the noise. Heavy noise on few rows "
        "or a rare class can defeat it.",
        all(each.ahead for each in found),
    )


def for_positive_and_unlabelled(results: Path) -> Finding:
    runs = stored_runs(results)
    gain = lead(runs[runs["noise"] == PU], "cccn", "elkan-noto", over="dataset")
    return Finding(
        f"With a logistic regression and trees, [it gains {gain} over Elkan and Noto's method]"
        f"(../notebooks/{CHAPTER}.ipynb#positive-and-unlabelled-rows) if half of the positives "
        "are labelled.",
        not gain.behind,
    )


def for_labels_by_a_rule(results: Path) -> Finding:
    real = stored_runs(results).query("noise == 'real'")
    found, wrong = (by_set(real, measure)["cccn"].mean() for measure in ("found_wrong", "wrong"))
    return Finding(
        "Errors that follow the attributes look like right labels. With real noise and a logistic "
        f"regression with trees, [`CCCNClassifier` finds {found:.0%} wrong where {wrong:.0%} are]"
        f"(../notebooks/{CHAPTER}.ipynb#where-it-loses).",
        found < wrong,
    )


def _simulated(results: Path) -> pd.DataFrame:
    runs = stored_runs(results)
    return runs[runs["noise"].isin(NOISES)]
