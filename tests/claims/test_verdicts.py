"""Every verdict that rests on results fails on bad ones, and passes on good ones."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import claims
from claims import _irbl
from claims._claim import (
    FAILS,
    HOLDS,
    IN_PART,
    NEEDS_A_CONDITION,
    NOT_REPRODUCED,
    NOT_SHOWN,
    REPRODUCED,
)
from irbl_lib import IRBL, CCCNNaiveBayes, NaiveBayes
from irbl_lib.experiments import naive_bayes, read_runs, table2
from irbl_lib.experiments.naive_bayes._uci import KEYS, published
from irbl_lib.experiments.published import nodet

RESULTS = Path(__file__).parents[2] / "notebooks/results"
SCORES = ["accuracy", "accuracy_best_epoch"]


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(RESULTS, tmp_path / "results")


@contextmanager
def edited(path):
    table = pd.read_csv(path)
    yield table
    table.to_csv(path, index=False)


def score(results, method, accuracy_at):
    for path in results.rglob("runs.csv"):
        with edited(path) as runs:
            if {"method", "q"} <= set(runs):
                is_it = runs["method"] == method
                for column in runs.columns.intersection(SCORES):
                    runs.loc[is_it, column] = accuracy_at(runs["q"])


def score_cccn(results, accuracy):
    for name in "dependent/runs.csv", "benchmark-cccn/whole.csv":
        with edited(results / name) as runs:
            runs.loc[runs["method"] == "cccn", "accuracy"] = accuracy


def score_uci(results, change):
    with edited(results / "naive-bayes/uci-runs.csv") as runs:
        change(runs)
    naive_bayes.uci_table(runs).to_csv(results / "naive-bayes/uci.csv")


def answers_other_than(verdicts, results):
    """Of the answers that have a rule, by the number of the claim and the question."""
    return {
        (number, question): answer.verdict
        for paper in claims.by_paper(results).values()
        for number, claim in paper.items()
        for question, answer in {"own": claim.own, "beyond": claim.beyond}.items()
        if answer.rule and answer.verdict not in verdicts
    }


def test_bad_results_fail_every_verdict_that_has_a_rule(results, monkeypatch):
    for method in "irbl", "auto":
        score(results, method, lambda q: 0.8 * q - 0.4)
    score_cccn(results, 0.0)
    with edited(results / "figure1/weights.csv") as boxes:
        boxes["median"] = 1.0
    with edited(results / "table1/table1.csv") as sets:
        sets["minority"] += 5
    with edited(results / "benchmark-naive-bayes/speed.csv") as speed:
        speed["ratio"] *= 3
    with edited(results / "benchmark-naive-bayes/risk.csv") as risk:
        risk["excess"] = 0.1

    with edited(results / "dependent/runs.csv") as race:
        race.loc[race["method"] == "cccn", "rate_error"] = 0.5

    def spoil(runs):
        runs["accuracy"] *= np.where(runs["method"] == "NB-CCCN", 0.3, 0.8)
        runs["likelihood"] -= np.where(runs["method"] == "NB-CCCN", 0, 2000)
        runs["eta0"] += 0.5

    score_uci(results, spoil)
    fit = IRBL.fit
    monkeypatch.setattr(IRBL, "fit", lambda self, *data: fit(self.set_params(max_weight=1), *data))
    monkeypatch.setattr(_irbl, "nnar_rate", lambda proba, q: proba * q)
    monkeypatch.setattr(CCCNNaiveBayes, "fit", NaiveBayes.fit)
    # A test that finds no significant lead cannot show that there is none.
    assert answers_other_than({NOT_REPRODUCED, FAILS}, results) == {(16, "beyond"): NOT_SHOWN}


def test_good_results_pass_every_verdict_that_no_counterexample_settles(results):
    score(results, "irbl", lambda q: 1.0)
    for rival in "trusted", "mixed":  # or three sets would differ too much to show a lead
        score(results / "many-classes", rival, lambda q: 0.5)
    score_cccn(results, 1.0)
    ours = table2.summarise(read_runs(results / "table2"), table2.BEST)
    ours.to_csv(results / "table2/published_by_the_authors.csv", index=False)
    nodet.TABLE1.to_csv(results / "table1/table1.csv")

    def copy_the_slides(runs):
        runs.update(runs[KEYS].join(published(), on=KEYS))

    score_uci(results, copy_the_slides)
    others = answers_other_than({REPRODUCED, HOLDS}, results)
    ours = list(claims.by_paper(results)["This book"])[:2]  # no two methods can both be the best
    counterexamples = {(number, "beyond"): NEEDS_A_CONDITION for number in (5, 6, 22, 23)}
    assert {key: each for key, each in others.items() if key[0] not in ours} == counterexamples

    score(results, "auto", lambda q: 1.1)
    assert not {number for number, _ in answers_other_than({REPRODUCED, HOLDS}, results)} & {*ours}


def test_every_verdict_that_judges_results_has_a_rule():
    judged = {REPRODUCED, IN_PART, NOT_REPRODUCED, HOLDS, NEEDS_A_CONDITION, FAILS}
    for paper in claims.by_paper(RESULTS).values():
        for claim in paper.values():
            for answer in claim.own, claim.beyond:
                if answer.verdict != NOT_SHOWN:  # which may be for want of a test
                    assert bool(answer.rule) == (answer.verdict in judged), claim.statement
