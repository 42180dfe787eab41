"""The slides' closing question, and what our answer to it gives on real tables."""

from pathlib import Path

import pandas as pd

from claims._claim import NO_EXPERIMENT, Answer, Claim, holds, in_cases
from claims._contests import where
from claims._findings import Finding, span, span_of_sets
from helpers.dependent import gains, on_whole_tables, stored_runs, what_noise_still_costs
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


def beats_uncorrected(results: Path) -> Answer:
    simulated = gains(on_whole_tables(results), "cccn", "plain").drop("none")
    real = lead(stored_runs(results).query("noise == 'real'"), "cccn", "plain")
    leads = {f"the rates {noise}": each for noise, each in simulated.items()}
    leads["real noise"] = real
    return Answer(
        in_cases(leads),
        f"If errors depend on the class alone, it gains {span(simulated)} points; with real noise, "
        f"{real}. {where(leads)}",
        "A case is a noise.",
        CHAPTER,
        "on-whole-tables",
    )


def headline(results: Path) -> Finding:
    whole = on_whole_tables(results)
    every = gains(whole, "cccn", "plain")
    found = every.drop("none")
    return Finding(
        f"**[Real tables can be partly corrected without that independence](notebooks/{CHAPTER}"
        ".ipynb#on-whole-tables),** if some rows are clear cases of each class. With no trusted "
        "label, our `CCCNClassifier` corrects a blend of a logistic regression and trees. When we "
        "flip 10% to 50% of each class's labels, at unequal rates, it leads the uncorrected one by "
        f"{span(found).removeprefix('from ')} points; single sets run {span_of_sets(found)}. With "
        f"none flipped, it still leads by {every['none'].points:+.1f}. That is on "
        f"{whole['dataset'].nunique()} whole sets of {whole['rows'].min():,} to "
        f"{whole['rows'].max():,} training rows. {what_noise_still_costs(whole)} It cannot see "
        "errors that depend on the columns.",
        all(each.ahead for each in found),
    )


def for_any_table(results: Path) -> Finding:
    found = gains(on_whole_tables(results), "cccn", "plain").drop("none")
    return Finding(
        f"Over its logistic regression and trees uncorrected, [it gains {span(found)}]"
        f"(../notebooks/{CHAPTER}.ipynb#on-whole-tables), depending on the noise. Heavy noise on "
        "few rows or a rare class can defeat it.",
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
