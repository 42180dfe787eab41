"""The claims in sections 5 and 6 of the IRBL paper: its results, and its advice."""

from functools import partial
from pathlib import Path

import pandas as pd

from claims._claim import NOT_TESTED, Answer, Claim, holds, reproduces
from claims._findings import CONVERGED, span
from helpers.summaries import first_ranked, spread_over_ncar
from irbl_lib.experiments import compare, learners, nemenyi, read_runs, table2
from irbl_lib.experiments.compare import by_method
from irbl_lib.experiments.published import nodet
from irbl_lib.experiments.table2 import BEST
from irbl_lib.plots import label
from irbl_lib.stats import wilcoxon_holm

Stored = dict[str, pd.DataFrame]  # the study across learners
_BY_LEARNER = "13_when_labels_help", "irbl-learner-by-learner"
_STATE_OF_THE_ART = ["rll", "glc"]

lead = partial(compare.lead, over="dataset")


def claims(results: Path, stored: Stored) -> list[Claim]:
    on_ad = read_runs(results / "figure1").query("dataset == 'ad'")
    figure1a, spread = by_method(on_ad, ["q"], BEST), spread_over_ncar(stored)[list(CONVERGED)]
    runs = read_runs(results / "table2")
    ours = table2.summarise(runs, BEST)
    return [
        _weights(pd.read_csv(results / "figure1/weights.csv").query("dataset == 'ad'")),
        _stable(figure1a, spread),
        _beats_trusted(figure1a, stored),
        _table2(ours, pd.read_csv(results / "table2/published_by_the_authors.csv")),
        _steadiest(ours, spread),
        _always_best(runs, pd.read_csv(results / "table2/published_by_quality.csv"), stored),
        _ranks_first(ours, stored),
        _significant(ours, table2.summarise(runs)),
        _method_to_choose(runs, stored),
        _no_tuning(read_runs(results / "why-irbl/ablation-sgd")),
    ]


def _learners(names: list[str]) -> str:
    *others, last = [learners.TITLES[name] for name in names] or ["no other learner"]
    return f"{', '.join(others)} and {last}" if others else last


def _weights(boxes: pd.DataFrame) -> Claim:
    median = boxes.set_index(["labels", "q"])["median"]
    gap = (median - nodet.FIGURE1B["median"]).abs().max()
    changed, clean = median["changed"].max(), boxes[boxes["q"] == 1].iloc[0]
    narrow = abs(clean["median"] - 1) < 0.05 and clean["q3"] - clean["q1"] < 0.25
    return Claim(
        "Corrupted labels get weights near 0, and perfect ones weights near 1.",
        "section 5, Figure 1b",
        Answer(
            reproduces(changed < 0.35 and narrow),
            f"On the set `ad`, changed labels have a median weight of at most {changed:.2f}, and "
            f"perfect ones {clean['median']:.2f}. Our medians are within {gap:.2f} of theirs.",
            "Changed labels' medians must be under 0.35; at q = 1, the median within 0.05 of 1 and "
            "the quartiles within 0.25 of each other.",
            "04_figure1",
            "the-weights",
        ),
        Answer(NOT_TESTED),
    )


def _stable(accuracy: pd.DataFrame, spread: pd.DataFrame) -> Claim:
    fall = accuracy.max() - accuracy.min()
    irbl, mixed = spread.loc["irbl"], spread.loc["mixed"]
    return Claim(
        "As the quality falls, IRBL stays stable while mixed and untrusted-only degrade.",
        "section 5, Figure 1a",
        Answer(
            reproduces(fall["irbl"] < fall[["mixed", "untrusted"]].min() / 3),
            f"On `ad`, IRBL varies by {fall['irbl']:.1f} points, and mixed by {fall['mixed']:.1f}.",
            "IRBL's range over q must be under a third of theirs.",
            "04_figure1",
            "the-error",
        ),
        Answer(
            holds(bool((irbl < mixed / 3).all())),
            f"With three other learners under NCAR, IRBL's deviation is from {irbl.min():.1f} to "
            f"{irbl.max():.1f} points, and mixed's from {mixed.min():.1f} to {mixed.max():.1f}.",
            "With each other learner, its deviation must be under a third of mixed's.",
            *_BY_LEARNER,
        ),
    )


def _beats_trusted(accuracy: pd.DataFrame, stored: Stored) -> Claim:
    wins = accuracy["irbl"] > accuracy["trusted"]
    like_it = "dataset == 'ad' and noise == 'ncar' and p == 0.25"
    on_ad = pd.concat([by_method(stored[name].query(like_it), ["q"]) for name in CONVERGED])
    again = on_ad["irbl"] > on_ad["trusted"]
    return Claim(
        "On `ad`, IRBL always beats trusted-only.",
        "section 5",
        Answer(
            reproduces(bool(wins.all())),
            f"It does at {wins.sum()} of {len(wins)} qualities.",
            "IRBL's mean must be the higher at every q.",
            "04_figure1",
            "the-error",
        ),
        Answer(
            holds(bool(again.all()), is_refuted=again.mean() <= 0.5),
            f"With three other learners it does in {again.sum()} of {len(again)} cases, on a "
            "sample of the set and with one seed.",
            "So it must with each other learner. One seed refutes that only if IRBL loses at least "
            "half the cases.",
            "04_figure1",
            "the-error",
        ),
    )


def _table2(ours: pd.DataFrame, authors: pd.DataFrame) -> Claim:
    gap = table2.gap_to_authors(ours, authors).abs().to_numpy()
    misprints = ((table2.table(authors)["mean"] - nodet.TABLE2["mean"]).abs() > 0.0101).sum().sum()
    return Claim(
        "The accuracies are those of Table 2.",
        "section 5",
        Answer(
            reproduces(gap.max() <= 2),
            f"Our {gap.size} means over {ours['dataset'].nunique()} sets are within "
            f"{gap.max():.2f} points of those in the authors' result files. {misprints} printed "
            "cells differ from those files.",
            "Every mean must be within 2 points of theirs on the same sets.",
            "05_table2",
            "like-for-like",
        ),
    )


def _steadiest(ours: pd.DataFrame, spread: pd.DataFrame) -> Claim:
    deviation = table2.table(ours)["deviation"][nodet.METHODS].mean()
    second = str(deviation.drop("irbl").idxmin())
    steadier = lead(ours.assign(share=ours["deviation"] / 100), second, "irbl", "share")
    unsteady = [name for name in spread if spread[name]["glc"] < spread[name]["irbl"]]
    return Claim(
        "IRBL's accuracy varies less than its competitors'.",
        "section 5",
        Answer(
            reproduces(steadier.ahead),
            f"Its deviation over q is {deviation['irbl']:.1f} points. The next steadiest method "
            f"differs from that by {steadier}.",
            "IRBL's mean deviation must clearly be the lowest.",
            "05_table2",
            "quality-by-quality",
        ),
        Answer(
            holds(not unsteady),
            f"Under NCAR, GLC varies less with {_learners(unsteady)}.",
            "With no other learner may GLC's be lower.",
            *_BY_LEARNER,
        ),
    )


def _always_best(runs: pd.DataFrame, authors: pd.DataFrame, stored: Stored) -> Claim:
    ours, theirs = (
        by_method(each, ["noise", "p", "q"], BEST)[nodet.METHODS].idxmax(axis=1) == "irbl"
        for each in (runs, authors)
    )
    mixing = lead(runs.query("noise == 'ncar' and q == 0.9"), "mixed", "irbl", BEST)
    elsewhere = [
        lead(stored[name].query("setting == '5% wrong'"), "mixed", "irbl") for name in CONVERGED
    ]
    return Claim(
        "IRBL is the best for every noise model and level of noise.",
        "section 5",
        Answer(
            reproduces(not mixing.ahead),
            f"It is best in {ours.sum()} of {len(ours)} settings, and the authors' own result "
            f"files agree: there it is best in {theirs.sum()}. Under light NCAR, mixing leads it "
            f"by {mixing} points.",
            "Under the lightest NCAR, mixing must not clearly lead IRBL.",
            "05_table2",
            "quality-by-quality",
        ),
        Answer(
            holds(not any(each.ahead for each in elsewhere)),
            f"With three other learners and 5% of the labels wrong, mixing's lead over IRBL is "
            f"{span(elsewhere)} points.",
            "Nor may it with another learner.",
            "13_when_labels_help",
            "the-other-methods",
        ),
    )


def _ranks_first(ours: pd.DataFrame, stored: Stored) -> Claim:
    ranked = nemenyi.rank(ours)
    ncar, nnar = ranked["ncar"].mean_ranks, ranked["nnar"].mean_ranks
    beaten = [name for name in CONVERGED if set(first_ranked(stored[name])) != {"irbl"}]
    return Claim(
        "IRBL ranks first under both noise models.",
        "section 5, Figure 2",
        Answer(
            reproduces(ncar.index[0] == nnar.index[0] == "irbl"),
            f"Its mean ranks are {ncar['irbl']:.2f} and {nnar['irbl']:.2f}.",
            "IRBL must have the best mean rank under both.",
            "06_nemenyi",
            "our-ranks",
        ),
        Answer(
            holds(not beaten),
            f"Another of the paper's methods ranks above it with {_learners(beaten)}.",
            "So it must with each other learner.",
            "13_when_labels_help",
            "the-ranks-again",
        ),
    )


def _significant(ours: pd.DataFrame, last_epoch: pd.DataFrame) -> Claim:
    at_best, at_last = {}, {}
    for noise, result in nemenyi.rank(ours).items():
        is_behind = result.mean_ranks - result.mean_ranks["irbl"] > result.critical_difference
        at_best[noise] = [name for name in _STATE_OF_THE_ART if is_behind[name]]
        tests = wilcoxon_holm(nemenyi.scores(last_epoch, noise), against="irbl").loc["irbl"]
        is_beaten = tests["significant"] & (tests["difference"] > 0)
        at_last[noise] = [name for name in _STATE_OF_THE_ART if is_beaten[name]]

    def listed(found: dict[str, list[str]]) -> str:
        names = {n: " and ".join(map(label, each)) or "neither" for n, each in found.items()}
        return ", and ".join(f"{each} under {n.upper()}" for n, each in names.items())

    return Claim(
        "IRBL significantly outperforms some methods of the state of the art.",
        "section 6",
        Answer(
            reproduces(all(at_best.values())),
            f"It beats {listed(at_best)}.",
            "Under each noise model, Nemenyi's test must put IRBL ahead of RLL or of GLC at 5%.",
            "06_nemenyi",
            "a-sharper-test",
        ),
        Answer(
            holds(all(at_last.values()), is_refuted=False),
            f"If no test label picks the epoch, it beats {listed(at_last)}.",
            "So must Wilcoxon's test, at the last epoch.",
            "06_nemenyi",
            "a-sharper-test",
        ),
    )


def _method_to_choose(runs: pd.DataFrame, stored: Stored) -> Claim:
    own = [lead(runs, "irbl", rival, BEST) for rival in nodet.METHODS if rival != "irbl"]
    over_trusted, over_glc = (
        [lead(stored[name], "irbl", rival) for name in CONVERGED] for rival in ("trusted", "glc")
    )
    every = [*over_trusted, *over_glc]
    return Claim(
        "IRBL is the method to choose for biquality data.",
        "section 5",
        Answer(
            reproduces(all(each.points > 0 for each in own)),
            f"It has the best mean accuracy, with leads {span(own)} points over its four rivals.",
            "IRBL must have the best mean over all of Table 2.",
            "05_table2",
            "is-the-lead-real",
        ),
        Answer(
            holds(all(each.ahead for each in every), any(each.behind for each in every)),
            f"With three other learners, over all our noises, it gains {span(over_trusted)} points "
            f"over trusted-only, and {span(over_glc)} over GLC.",
            "With each other learner it must clearly lead both; it fails if it clearly trails one.",
            *_BY_LEARNER,
        ),
    )


def _no_tuning(ablation: pd.DataFrame) -> Claim:
    plain, cap = lead(ablation, "irbl", "trusted"), lead(ablation, "cap 1", "irbl")
    place = "14_why_irbl", "calibration-and-a-cap"
    return Claim(
        "IRBL needs no tuning.",
        "section 5",
        Answer(
            reproduces(plain.ahead),
            f"Untuned, it leads trusted-only by {plain} points under NCAR.",
            "Untuned IRBL must clearly lead trusted-only.",
            *place,
        ),
        Answer(
            holds(not cap.ahead),
            f"A cap of 1 on the weights then changes its accuracy by {cap} points.",
            "A cap on its weights must not clearly improve it.",
            *place,
        ),
    )
