"""The studies of the second paper, on a small scale, and the verdicts on its claims."""

import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks import naive_bayes as benchmark
from claims import NOT_REPRODUCED, NOT_TESTABLE, REPRODUCED
from claims._claim import FAILS, HOLDS
from claims._naive_bayes import claims
from helpers.dependent import what_noise_still_costs
from helpers.uci import accuracy_gaps, name_cells, open_cells, rates_apart
from irbl_lib import CCCNNaiveBayes, NaiveBayes
from irbl_lib.experiments import Options, both_papers, naive_bayes
from irbl_lib.experiments._options import NoDataError
from irbl_lib.experiments._output import read_manifest
from irbl_lib.experiments.grid import _pieces
from irbl_lib.experiments.naive_bayes._guesses import guess
from irbl_lib.experiments.naive_bayes._summed import summed_rates
from irbl_lib.experiments.naive_bayes._uci import as_numbers, published
from irbl_lib.experiments.published import denis

RESULTS = Path(__file__).parents[2] / "notebooks" / "results"


def test_the_exact_risk_is_that_of_a_large_test_set():
    target = naive_bayes.Target.draw(3)
    X, y = target.sample(100_000, 0)
    assert target.risk(target.points[:, 0]) == pytest.approx(np.mean(X[:, 0] != y), abs=0.005)


def test_nb_gives_the_published_figures_on_clean_labels():
    names = denis.results().index.unique("dataset")
    table = naive_bayes.uci_table(naive_bayes.uci_runs(names, 3, methods=["NB"]))
    clean = table.xs("clean", level="labels")
    nats = (clean["likelihood"] - clean["likelihood_published"]).drop("hepatitis").abs()
    assert nats.max() < 3  # less than a single row contributes
    assert (clean["accuracy"] - clean["accuracy_published"]).abs().max() < 0.02


@pytest.mark.parametrize("name", naive_bayes.UCI_SETS)
def test_the_numbered_table_gives_the_model_of_the_raw_one(name):
    X, y = naive_bayes.load_binary(name)
    assert X.shape[1] == denis.datasets()["attributes"][name]
    assert y.mean() >= 0.5
    raw, numbered = (NaiveBayes().fit(rows, y).log_likelihood_ for rows in (X, as_numbers(X)))
    assert raw == pytest.approx(numbered)


def test_the_improved_formulas_need_fewer_rows():
    runs = naive_bayes.artificial_runs(range(30), sizes=[1000])
    excess = runs.groupby("method")["excess"].median()
    assert excess[["NB-CCCN", "NB-CCCN-EM"]].max() < excess[naive_bayes.PAIRS] / 2


def test_reproduce_writes_tables_and_figures(tmp_path):
    naive_bayes.reproduce(tmp_path, Options(datasets=("balance_scale", "spam"), seeds=1))
    assert list(read_manifest(tmp_path)["data"]) == ["balance_scale"]
    written = {path.name for path in tmp_path.iterdir()}
    assert {"artificial-risk.png", "independence.pdf", "uci-rates.tex", "uci.csv"} <= written
    stored = pd.read_csv(RESULTS / "naive-bayes" / "uci-runs.csv")
    stored = stored.query("dataset == 'balance_scale' and repetition < 10")
    fresh = pd.read_csv(tmp_path / "uci-runs.csv")
    np.testing.assert_allclose(fresh["accuracy"], stored["accuracy"], atol=0.005)


def test_an_interrupted_study_goes_on_and_may_run_on_a_cluster(tmp_path, monkeypatch):
    from distributed import LocalCluster

    options, run, seen = Options(datasets=("balance_scale",), seeds=1), _pieces._run, []

    def stop_at_the_third(piece, data):
        seen.append(piece[1].args)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return run(piece, data)

    with monkeypatch.context() as patched:
        patched.setattr(_pieces, "_run", stop_at_the_third)
        with pytest.raises(KeyboardInterrupt):
            both_papers.reproduce(tmp_path / "resumed", options)
        both_papers.reproduce(tmp_path / "resumed", options)
    assert seen[3:] == [("artificial", 2), ("balance_scale", 0)]
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        both_papers.reproduce(
            tmp_path / "far", replace(options, scheduler=cluster.scheduler_address)
        )
        assert cluster.scheduler.n_tasks >= 4
    resumed, far = (pd.read_csv(tmp_path / name / "runs.csv") for name in ("resumed", "far"))
    pd.testing.assert_frame_equal(resumed, far)
    assert len(far.merge(pd.read_csv(RESULTS / "both-papers/runs.csv"), on=list(far)[:3])) == len(
        far
    )


def test_the_stored_readings_are_those_of_the_code():
    fresh = naive_bayes.readings(["house_votes"], draws=2)
    stored = pd.read_csv(RESULTS / "naive-bayes" / "readings.csv", index_col=[0, 1])
    np.testing.assert_allclose(
        fresh, stored.loc[fresh.index].assign(draws=2, reached=fresh["reached"]), atol=0.03
    )


@pytest.mark.parametrize("study", [naive_bayes, both_papers])
def test_a_study_refuses_other_data(study, tmp_path):
    with pytest.raises(NoDataError, match="house_votes"):
        study.reproduce(tmp_path, Options(datasets=("spam",)))


def test_the_benchmark_counts_memory_in_proportion_to_rows():
    small, large = (benchmark._measure(rows, 4, "array")["MB"] for rows in (25_000, 50_000))
    assert 1.3 < large / small < 2.1


@pytest.mark.parametrize("name", ["artificial", "house_votes"])
def test_the_stored_runs_of_both_papers_are_those_of_the_code(name):
    fresh = both_papers.run(name, 0, counts=[20]).set_index(["dataset", "n_trusted", "seed"])
    stored = pd.read_csv(RESULTS / "both-papers" / "runs.csv", index_col=[0, 1, 2])
    np.testing.assert_allclose(fresh, stored.loc[fresh.index], atol=0.012)


def test_worth_is_the_first_count_that_reaches_em():
    rising = np.repeat([0.6, 0.79, 0.81, 0.9], 4) + np.tile([-0.02, 0.02], 8)
    runs = pd.DataFrame({"dataset": "artificial", "n_trusted": np.repeat([5, 10, 20, 40], 4)})
    runs = runs.assign(
        trusted=rising, irbl=0.9, glc=0.5, **{"irbl-logistic": 0.5, "NB-CCCN-EM": 0.8}
    )
    found = both_papers.worth(runs).loc["Artificial"]
    assert found[:3].tolist() == ["20 [10, 40]", "≤5 [≤5, ≤5]", ">40 [>40, >40]"]


@pytest.fixture
def results(tmp_path):
    for name in ("dependent", "naive-bayes", "benchmark-naive-bayes"):
        shutil.copytree(RESULTS / name, tmp_path / name)
    return tmp_path


def verdict_on(words, results):
    (found,) = (claim.verdict for claim in claims(results) if words in claim.statement)
    return found


def test_coin_flips_fail_the_check_of_the_likelihoods(results):
    names = ["house_votes", "tic_tac_toe", "breast_cancer_ljubljana"]
    coins = naive_bayes.uci_runs(names, 5, methods=["NB", "NB-CCCN-EM"], rates=(0.5, 0.5))
    table = pd.read_csv(results / "naive-bayes" / "uci.csv", index_col=[0, 1, 2])
    table.update(naive_bayes.uci_table(coins.query("labels == 'noisy'")))
    table.to_csv(results / "naive-bayes" / "uci.csv")
    assert verdict_on("likelihoods of NB and", RESULTS) != NOT_REPRODUCED
    assert verdict_on("likelihoods of NB and", results) == NOT_REPRODUCED


@pytest.mark.parametrize("words", ["identifiable under", "identifiable from"])
def test_the_verdicts_on_identifiability_exercise_the_library(words, monkeypatch):
    assert verdict_on(words, RESULTS) == REPRODUCED
    monkeypatch.setattr(CCCNNaiveBayes, "fit", NaiveBayes.fit)
    assert verdict_on(words, RESULTS) == NOT_REPRODUCED


def test_success_and_failure_of_our_formulas_say_equally_little_about_theirs(results):
    runs = pd.read_csv(results / "naive-bayes" / "uci-runs.csv")
    runs.loc[runs["method"] == "NB-CCCN", "accuracy"] -= 0.3
    runs.to_csv(results / "naive-bayes" / "uci-runs.csv", index=False)
    for folder, beyond in (RESULTS, HOLDS), (results, FAILS):
        (claim,) = (each for each in claims(folder) if each.statement.startswith("Under noise"))
        assert (claim.own.verdict, claim.beyond.verdict) == (NOT_TESTABLE, beyond)


def test_a_cell_is_open_only_if_it_is_far_and_luck_does_not_reach_it(tmp_path):
    gaps = {
        ("hepatitis", "clean", "NB"): [0.03, 0.03],  # ours may also be too high
        ("house_votes", "clean", "NB"): [-0.01, -0.01],
        ("house_votes", "noisy", "NB"): [-0.05, -0.05],
        ("hepatitis", "noisy", "NB"): [-0.05, -0.05],
        ("tic_tac_toe", "noisy", "NB"): [-0.2, 0.01],  # one lucky draw
        ("house_votes", "noisy", "NB-CCCN"): [-0.1, -0.1],  # but the pairs formulas match
    }
    cells = published()["accuracy"]
    runs = pd.concat([cells, cells]).sort_index()
    for cell, gap in gaps.items():
        runs.loc[cell] = cells[cell] + np.array(gap)
    (tmp_path / "naive-bayes").mkdir()
    runs.to_csv(tmp_path / "naive-bayes" / "uci-runs.csv")
    named = name_cells(open_cells(tmp_path))
    assert named == "NB on clean Hepatitis; NB on noisy Votes and Hepatitis"


def test_each_published_accuracy_has_one_gap_although_we_have_two_formulas():
    theirs = published()["accuracy"]
    ours = theirs - np.where(theirs.index.get_level_values("method") == naive_bayes.PAIRS, 0.5, 0.1)
    gaps = accuracy_gaps(pd.DataFrame({"accuracy": ours, "accuracy_published": theirs}))
    np.testing.assert_allclose(gaps, [0.1] * 32)


def test_the_cost_of_noise_is_a_mean_over_sets_and_a_set_under_a_half_counts_once():
    accuracies = {"none": (0.9, 0.8), "light": (0.9, 0.48), "heavy": (0.8, 0.4)}
    rows = [
        (noise, name, "cccn", accuracy)
        for noise, pair in accuracies.items()
        for name, accuracy in zip("ab", pair, strict=True)
    ]
    said = what_noise_still_costs(
        pd.DataFrame(rows, columns=["noise", "dataset", "method", "accuracy"])
    )
    assert "16.0 to 25.0 points" in said
    assert "on 1 of the sets" in said


def test_rates_may_be_named_the_other_way_round_on_clean_labels_alone():
    index = pd.Index(["clean", "noisy"], name="labels")
    ours, theirs = {"eta0": 0.2, "eta1": 0.03}, {"eta0_published": 0.04, "eta1_published": 0.2}
    np.testing.assert_allclose(rates_apart(pd.DataFrame(ours | theirs, index)), [0.01, 0.17])


@pytest.mark.parametrize("rates", [(0.2, 0.5), (0.1, 0.1), (0.6, 0.1), (0.0, 0.3)])
def test_the_summed_formula_finds_the_rates_of_an_exact_table(rates):
    ones = np.array([[0.2, 0.4, 0.8], [0.8, 0.6, 0.2]])  # P(attribute = 1 | class)
    says_one, prior = (rates[0], 1 - rates[1]), (0.4, 0.6)
    rows = np.array(list(product([0, 1], repeat=4)))  # three attributes and the label
    shares = sum(prior[k] * np.abs(1 - rows - [*ones[k], says_one[k]]).prod(axis=1) for k in (0, 1))
    table = rows.repeat(np.rint(6250 * shares).astype(int), axis=0)
    found = summed_rates(table[:, :3].astype(float), table[:, 3])
    np.testing.assert_allclose(found, rates, atol=1e-9)


@pytest.mark.parametrize("which", ["8 bins", "summed"])
def test_the_stored_guesses_are_those_of_the_code(which):
    fresh = guess(which, "hepatitis", 2).query("labels == 'clean'")
    stored = pd.read_csv(RESULTS / "naive-bayes/guesses.csv")
    both = fresh.merge(stored, on=["guess", "dataset", "labels", "method"])
    assert len(both) == len(fresh)
    np.testing.assert_allclose(both["accuracy_x"], both["accuracy_y"], atol=0.02)
