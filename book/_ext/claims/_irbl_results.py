"""The claims in sections 5 and 6 of the IRBL paper: its results, and its advice."""

from functools import partial
from pathlib import Path

import pandas as pd

from claims._claim import NOT_SHOWN, Answer, Claim, holds, in_cases, reproduces
from claims._contests import PLAIN, Stored, beats_trusted, best_of_all, weakest, where
from claims._findings import CONVERGED, STUDY, span
from helpers.summaries import steadier
from irbl_lib.experiments import compare, learners, nemenyi, read_runs, table2
from irbl_lib.experiments.compare import by_method
from irbl_lib.experiments.published import nodet
from irbl_lib.experiments.table2 import BEST
from irbl_lib.plots import label
from irbl_lib.stats import wilcoxon_holm

_STATE_OF_THE_ART = ["rll", "glc"]

lead = partial(compare.lead, over="dataset")


def claims(results: Path, stored: Stored) -> list[Claim]:
    on_ad = read_runs(results / "figure1").query("dataset == 'ad'")
    figure1a = by_method(on_ad, ["q"], BEST)
    runs = read_runs(results / "table2")
    ours = table2.summarise(runs, BEST)
    return [
        _weights(pd.read_csv(results / "figure1/weights.csv").query("dataset == 'ad'")),
        _stable(figure1a, stored),
        _beats_trusted(figure1a, stored),
        _table2(ours, pd.read_csv(results / "table2/published_by_the_authors.csv")),
        _steadiest(ours, stored),
        _always_best(runs, pd.read_csv(results / "table2/published_by_quality.csv"), stored),
        _ranks_first(ours, stored),
        _significant(ours, table2.summarise(runs)),
        _method_to_choose(runs, stored),
        _no_tuning(read_runs(results / "why-irbl/ablation-sgd")),
    ]


def _steadier_than(stored: Stored, rivals: list[str]) -> Answer:
    leads = {
        learners.TITLES[name]: weakest(steadier(stored[name], rival) for rival in rivals)
        for name in CONVERGED
    }
    return Answer(
        in_cases(leads),
        f"Under NCAR, its margin in steadiness is {span(leads.values())} points. {where(leads)}",
        f"A case is another learner. IRBL must vary less than {' and '.join(map(label, rivals))}.",
        STUDY,
        "the-other-methods",
    )


def _ahead_of_the_papers_rivals(stored: Stored, by: str) -> Answer:
    """Under the paper's noises. A case is a learner and a value of the column ``by``."""
    leads = [
        weakest(lead(part, "irbl", rival) for rival in PLAIN if rival != "irbl")
        for name in CONVERGED
        for _, part in stored[name].query("noise in ['ncar', 'nnar']").groupby(by)
    ]
    ahead, behind = sum(each.ahead for each in leads), sum(each.behind for each in leads)
    return Answer(
        in_cases({str(case): each for case, each in enumerate(leads)}),
        f"With other learners, it is clearly the best in {_share(ahead, leads)} of the cases, and "
        f"clearly beaten in {_share(behind, leads)}.",
        f"A case is another learner and a {by}. The rivals are trusted-only, mixing and GLC.",
        STUDY,
        "the-other-methods",
    )


def _share(count: int, cases: list[compare.Lead]) -> str:
    if count in (0, len(cases)):
        return "all" if count else "none"
    return "most" if count > len(cases) / 2 else "some"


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
    )


def _stable(accuracy: pd.DataFrame, stored: Stored) -> Claim:
    fall = accuracy.max() - accuracy.min()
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
        _steadier_than(stored, ["mixed"]),
    )


def _beats_trusted(accuracy: pd.DataFrame, stored: Stored) -> Claim:
    wins = accuracy["irbl"] > accuracy["trusted"]
    return Claim(
        "IRBL always beats the trusted rows alone.",
        "section 5",
        Answer(
            reproduces(bool(wins.all())),
            f"On the set `ad`, it does at {wins.sum()} of {len(wins)} qualities.",
            "IRBL's mean must be the higher at every q.",
            "04_figure1",
            "the-error",
        ),
        beats_trusted(stored, "irbl", "irbl-learner-by-learner"),
        is_central=True,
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
        is_central=True,
    )


def _steadiest(ours: pd.DataFrame, stored: Stored) -> Claim:
    deviation = table2.table(ours)["deviation"][nodet.METHODS].mean()
    second = str(deviation.drop("irbl").idxmin())
    margin = lead(ours.assign(share=ours["deviation"] / 100), second, "irbl", "share")
    return Claim(
        "IRBL's accuracy varies less than its competitors'.",
        "section 5",
        Answer(
            reproduces(margin.ahead),
            f"Its deviation over q is {deviation['irbl']:.1f} points. The next steadiest method "
            f"differs from that by {margin}.",
            "IRBL's mean deviation must clearly be the lowest.",
            "05_table2",
            "quality-by-quality",
        ),
        _steadier_than(stored, ["mixed", "glc"]),
    )


def _always_best(runs: pd.DataFrame, authors: pd.DataFrame, stored: Stored) -> Claim:
    ours, theirs = (
        by_method(each, ["noise", "p", "q"], BEST)[nodet.METHODS].idxmax(axis=1) == "irbl"
        for each in (runs, authors)
    )
    mixing = lead(runs.query("noise == 'ncar' and q == 0.9"), "mixed", "irbl", BEST)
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
        _ahead_of_the_papers_rivals(stored, "setting"),
    )


def _ranks_first(ours: pd.DataFrame, stored: Stored) -> Claim:
    ranked = nemenyi.rank(ours)
    ncar, nnar = ranked["ncar"].mean_ranks, ranked["nnar"].mean_ranks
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
        _ahead_of_the_papers_rivals(stored, "noise"),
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
    return Claim(
        "IRBL is the method to choose for biquality data.",
        "section 5",
        Answer(
            reproduces(weakest(own).ahead, in_part=all(each.points > 0 for each in own)),
            f"Its leads over its four rivals are {span(own)} points, and the least sure of them is "
            f"{weakest(own)}.",
            "IRBL must clearly lead each rival in Table 2; in part if it has the best mean.",
            "05_table2",
            "is-the-lead-real",
        ),
        best_of_all(stored, "irbl"),
        is_central=True,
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
            NOT_SHOWN,
            "The authors mean that it has no setting to tune, and we did not tune its rivals to "
            f"compare. A cap of 1 on the weights, which is our addition, gains {cap} points.",
            "",
            *place,
        ),
    )
