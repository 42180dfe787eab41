"""Each formula of the audit, against something from outside it."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import binomtest, bootstrap
from sklearn.metrics import balanced_accuracy_score, f1_score

from irbl_lib._audit import _counted as counted
from irbl_lib._audit import _logit
from irbl_lib._audit import _suspects as suspects
from irbl_lib._audit._comparison import compare
from irbl_lib._audit._input import Rows
from irbl_lib._utils.probabilities import temper

RNG = np.random.default_rng(0)


def test_lowering_divides_all_odds_alike_until_their_mean_is_the_share():
    proba, given = np.array([[0.2, 0.8], [0.5, 0.5]] * 5), np.zeros(10, int)
    assert suspects.lowered(proba, given, 0.35)[:2, 1] == pytest.approx([0.5, 0.2])  # odds over 4
    assert suspects.lowered(proba, given, np.nan)[:2, 1] == pytest.approx([0.5, 0.2], abs=1e-5)
    assert suspects.lowered(proba, given, 0.9) == pytest.approx(proba)


def test_tempering_undoes_overconfidence():
    logits = RNG.normal(size=(20_000, 3))
    truth = RNG.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    tempered = temper(softmax(3 * logits, axis=1), np.ones(20_000, bool), truth)
    np.testing.assert_allclose(tempered, softmax(logits, axis=1), atol=0.02)


def test_accuracy_has_wilsons_interval_and_the_gain_that_of_agresti_and_min():
    wrong = np.arange(100)[:, None] >= [70, 80]
    predicted = {"trusted": wrong[:, 0], "auto": wrong[:, 1]}
    table, gain = compare(predicted, np.zeros(100, int), np.arange(100), "accuracy", RNG)
    assert table.loc["trusted"].tolist() == pytest.approx(
        [0.7, *binomtest(70, 100).proportion_ci(method="wilson")]
    )
    # Wald's interval for paired shares, after adding a half to each of the four cells.
    won, lost, n = 10.5, 0.5, 102
    half = 1.959964 * np.sqrt(won + lost - (won - lost) ** 2 / n) / n
    assert gain.tolist() == pytest.approx([0.1, (won - lost) / n - half, (won - lost) / n + half])
    twice = {name: np.repeat(labels, 2) for name, labels in predicted.items()}
    assert compare(twice, np.zeros(200, int), np.arange(200) // 2, "accuracy", RNG)[0].equals(table)


@pytest.mark.parametrize(
    ("scoring", "metric"),
    [
        ("balanced_accuracy", balanced_accuracy_score),
        ("f1_macro", lambda *pair: f1_score(*pair, average="macro")),
    ],
)
def test_the_other_scores_are_scikit_learns_with_scipys_bootstrap(scoring, metric):
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 500, p=[0.7, 0.2, 0.1])
    said = np.where(rng.random(500) < 0.6, truth, rng.integers(3, size=500))
    table, gain = compare({"trusted": said, "auto": truth}, truth, np.arange(500), scoring, rng)
    oracle = bootstrap(
        (truth, said), metric, paired=True, n_resamples=200, method="percentile", random_state=0
    )
    assert table.loc["trusted", "score"] == pytest.approx(metric(truth, said))
    assert table.loc["trusted"][1:].tolist() == pytest.approx(oracle.confidence_interval, abs=0.015)
    assert table.loc["auto", "low"] < 0.99
    assert gain["estimate"] == pytest.approx(1 - metric(truth, said))


@pytest.mark.parametrize("wrong", range(13))
def test_over_every_sample_of_a_small_table_each_end_of_the_interval_errs_rarely(wrong):
    ends = np.array([counted.wrong_labels(hits, 6, 12) for hits in range(7)])
    found = ends[[sum(row < wrong for row in sample) for sample in combinations(range(12), 6)]]
    assert found[:, 0].mean() == pytest.approx(wrong)
    assert max((found[:, 1] > wrong).mean(), (found[:, 2] < wrong).mean()) <= 0.025


def test_in_a_vast_table_the_interval_is_clopper_and_pearsons():
    found = counted.wrong_labels(9, 50, 10**6)[1:] / 10**6
    assert found == pytest.approx(binomtest(9, 50).proportion_ci(), abs=1e-4)


def test_the_sample_stays_uniform_though_targeting_takes_every_wrong_label_first():
    given, true, shares, refused = np.arange(200) < 60, np.zeros(200, int), [], []
    for rng in map(np.random.default_rng, range(200)):
        rows = Rows(np.arange(2), given.astype(int), np.full(200, -1), *np.zeros((2, 200), bool))
        for _ in range(3):
            batch = counted.draw_batch(rows, given * 1.0, 40, rng)
            assert (rows.true[batch.index] < 0).sum() == 40
            rows.true[batch.index], rows.random[batch.index] = true[batch.index], ~batch
        shares.append(given[rows.random].mean())
        refused.append(not counted.looks_uniform(rows, [np.arange(200.0)]))
    assert np.mean(shares) == pytest.approx(0.3, abs=0.008)  # three standard errors
    assert sum(refused) <= 2
    assert 0.2 < batch[:20].mean() < 0.8


def test_the_logit_learns_the_conditional_from_rows_picked_by_their_doubt():
    rng = np.random.default_rng(0)
    one = expit(rng.normal(0, 1.5, 40_000))
    true = (rng.random(40_000) < one).astype(int)
    given, matrix = (
        true ^ (rng.random(40_000) < np.take([0.05, 0.4], true)),
        np.array([[0.95, 0.05], [0.4, 0.6]]),
    )
    taught = rng.random(40_000) < np.where(given == (one > 0.5), 0.1, 0.9)
    rows = Rows(np.arange(2), given, np.where(taught, true, -1), *np.zeros((2, 40_000), bool))
    useless, joint = rng.dirichlet([2, 2], 40_000), np.c_[1 - one, one] * matrix.T[given]
    for models in (np.c_[1 - one, one], useless), (useless, np.c_[1 - one, one]):
        found = _logit.combine(rows, taught, *models, 1)
        assert np.abs(found - joint / joint.sum(axis=1, keepdims=True)).mean() < 0.01


def test_the_given_label_alone_tells_a_class_that_it_is_always_mistaken_for():
    true = np.arange(600) % 3
    is_checked = np.arange(600) < 150
    answers = np.where(is_checked, true, -1)
    rows = Rows(np.arange(3), (true + 1) % 3, answers, is_checked, np.zeros(600, bool))
    flat = np.full((600, 3), 1 / 3)
    assert _logit.combine(rows, rows.verified, flat, flat, 1)[range(600), true].min() > 0.9


def test_a_verified_row_does_not_vouch_for_itself_through_the_counts():
    """With many labels on two verified rows each, a row's own count would always name its class."""
    rng = np.random.default_rng(0)
    given, true = np.arange(120) % 60, rng.integers(60, size=120)
    rows, flat = (
        Rows(np.arange(60), given, true, np.ones(120, bool), np.zeros(120, bool)),
        np.full((120, 60), 1 / 60),
    )
    assert _logit.combine(rows, rows.verified, flat, flat, 1)[range(120), true].mean() < 2 / 60
