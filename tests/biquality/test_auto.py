import numpy as np
import pytest
from scipy.special import expit, logit, softmax
from scipy.stats import chi2, chi2_contingency, pearsonr
from sklearn.datasets import make_blobs
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, get_scorer
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import GLC, IRBL, AutoBiquality, Mixed, TrustedOnly, noise
from irbl_lib._utils.probabilities import fill_unverified, likeliest_matrix
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.biquality._evidence import distrust, link
from oracles import logistic

PUBLIC = {
    "trusted": TrustedOnly(),
    "mixed": Mixed(),
    "equal": Mixed(equal_weight=True),
    "irbl": IRBL(calibration=None),
    "glc": GLC(max_iter=5, safeguard=False),
}


def before_the_curve(auto, X):
    (only,) = auto.final_estimator_.models
    return only.predict_proba(X)


@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.parametrize("base", [None, LogisticRegression()])
def test_a_candidate_is_the_public_estimator_in_each_fold_and_at_last(name, base, biquality_data):
    X, y, trusted, _ = biquality_data(n=200)
    auto = AutoBiquality(base, 0, candidates=[name]).fit(X, y, trusted)
    public = PUBLIC[name].set_params(estimator=base)
    expected = public.fit(X, y, trusted).predict_proba(X)
    np.testing.assert_allclose(before_the_curve(auto, X), expected, atol=1e-6)
    for k in range(3):
        test = np.flatnonzero(trusted)[auto.folds_ == k]
        public.fit(*(np.delete(each, test, axis=0) for each in (X, y, trusted)))
        held_out = auto.held_out_proba_[name][auto.folds_ == k]
        np.testing.assert_allclose(held_out, public.predict_proba(X[test]), atol=1e-6)


def test_the_scores_and_weights_are_the_documented_ones(biquality_data):
    X, y, trusted, _ = biquality_data(n=300, share=0.2)
    auto = AutoBiquality(random_state=0).fit(X, y, trusted)
    for name, row in auto.scores_.iterrows():
        proba = auto.held_out_proba_[name][:, 1]
        assert row["brier"] == pytest.approx(2 * brier_score_loss(y[trusted], proba))
        assert row["accuracy"] == np.mean((proba > 0.5) == y[trusted])
    expected = np.exp(-60 * auto.scores_["brier"] / 2)
    expected[["trusted", "cautious", "irbl"]] *= [0.25, 0.25, 0.5]  # the labels are clearly useful
    expected[expected < expected.max() / 20] = 0
    np.testing.assert_allclose(auto.weights_, expected / expected.sum())
    alone = [
        weight * before_the_curve(AutoBiquality(candidates=[name]).fit(X, y, trusted), X)
        for name, weight in auto.weights_.items()
    ]
    np.testing.assert_allclose(auto.predict_proba(X), auto.final_estimator_.curve(sum(alone)))


def test_the_held_out_blend_is_weighted_on_the_other_folds(biquality_data):
    X, y, trusted, _ = biquality_data(n=300, share=0.2)
    auto = AutoBiquality(random_state=0).fit(X, y, trusted)
    names, test = list(auto.weights_.index), auto.folds_ == 0
    proba = np.array([auto.held_out_proba_[name] for name in names])
    weights = np.exp(-np.square(proba[:, ~test, 1] - y[trusted][~test]).sum(axis=1))
    weights[[*map(names.index, ["trusted", "cautious", "irbl"])]] *= [0.25, 0.25, 0.5]
    weights[weights < weights.max() / 20] = 0
    expected = np.average(proba[:, test], axis=0, weights=weights)
    np.testing.assert_allclose(auto.held_out_proba_["auto"][test], expected)


def test_a_learner_that_memorises_scores_at_chance_on_random_labels():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 3)), rng.integers(2, size=600)
    auto = AutoBiquality(DecisionTreeClassifier(), 0).fit(X, y, np.arange(600) < 400)
    assert auto.scores_["accuracy"].between(0.4, 0.6).all()


@pytest.mark.parametrize("base", [None, DecisionTreeClassifier(min_samples_leaf=20)])
def test_it_learns_from_labels_that_are_mostly_another_class(base):
    X, truth = make_blobs(1500, centers=[[-2, 0], [0, 3], [2, 0]], random_state=0)
    X = np.column_stack([X, np.random.default_rng(0).normal(size=(1500, 20))])
    trusted = noise.trusted_split(truth, 0.02, 0)
    cycle = 0.2 * np.eye(3) + 0.8 * np.roll(np.eye(3), 1, axis=1)
    y = np.where(trusted, truth, noise.transition(truth, cycle, 0))
    auto = AutoBiquality(base, 0).fit(X, y, trusted)
    assert auto.weights_["mixed"] == 0
    assert auto.score(X, truth) > TrustedOnly(base, 0).fit(X, y, trusted).score(X, truth) + 0.05


def test_pure_noise_costs_under_a_point(biquality_data):
    def gain(seed):
        X, y, trusted, truth = biquality_data(rates=(0.5, 0.5), share=0.04, seed=seed)
        auto, alone = (M(None, 0).fit(X, y, trusted) for M in (AutoBiquality, TrustedOnly))
        return auto.score(X, truth) - alone.score(X, truth)

    assert np.mean([gain(seed) for seed in range(10)]) > -0.01


def test_a_sample_of_untrusted_rows_stands_for_them_all(biquality_data):
    X, y, trusted, _ = biquality_data(n=4000, rates=(0.9, 0.9), share=0.1)
    whole, part = (
        AutoBiquality(None, 0, candidates=["mixed"], max_samples=size).fit(X, y, trusted)
        for size in (None, 300)
    )
    assert 0 < abs(part.scores_["brier"] - whole.scores_["brier"]).item() < 0.15
    np.testing.assert_array_equal(part.predict_proba(X), whole.predict_proba(X))


@pytest.mark.parametrize("n_trusted", [1, 2, 3])
@pytest.mark.parametrize("n_untrusted", [1, 2, 40])
def test_the_smallest_sets_give_probabilities(n_trusted, n_untrusted):
    y = np.arange(n_trusted + n_untrusted) % 2
    with pytest.warns(BiqualityWarning) as caught:
        auto = AutoBiquality(random_state=0).fit(y[:, None], y, np.arange(len(y)) < n_trusted)
    assert len(caught) == 1
    assert auto.weights_.sum() == pytest.approx(1)
    assert auto.scores_.empty == (n_trusted == 1)
    np.testing.assert_allclose(auto.predict_proba([[0], [1]]).sum(axis=1), 1)


@pytest.mark.parametrize("base", [None, LogisticRegression()])
def test_a_class_of_one_trusted_row_may_be_missing_from_a_fold(base, biquality_data):
    X, y, trusted, truth = biquality_data(n=200)
    y[0] = 2
    with pytest.warns(BiqualityWarning, match="class 2 has 1"):
        auto = AutoBiquality(base, 0).fit(X, y, trusted)
    assert auto.predict_proba(X)[0, 2] > 0
    assert auto.score(X, truth) > 0.8


def test_weights_stay_finite_when_the_classifier_returns_nan(biquality_data):
    class Broken(LogisticRegression):
        def predict_proba(self, X):
            return np.where(X[:, :1] > 1, np.nan, super().predict_proba(X))

    X, y, trusted, truth = biquality_data(n=200)
    auto = AutoBiquality(Broken(), 0).fit(X, y, trusted)
    assert auto.weights_.sum(skipna=False) == pytest.approx(1)
    assert auto.score(X[X[:, 0] < 1], truth[X[:, 0] < 1]) > 0.8


def test_the_likeliest_matrix_recovers_the_noise():
    rng = np.random.default_rng(0)
    proba = rng.dirichlet([0.2] * 3, 30_000)
    matrix = np.array([[0.7, 0.3, 0.0], [0.1, 0.2, 0.7], [0.25, 0.25, 0.5]])
    given = noise.transition(rng.multinomial(1, proba).argmax(axis=1), matrix, rng)
    found = likeliest_matrix(proba, given, np.full((3, 3), 1 / 3))
    np.testing.assert_allclose(found, matrix, atol=0.02)


def test_on_hard_predictions_the_link_test_is_near_pearsons():
    rng = np.random.default_rng(0)
    for _ in range(20):
        predicted = rng.integers(3, size=2000)
        given = noise.ncar(predicted, 0.03, rng)
        table = np.eye(3)[predicted].T @ np.eye(3)[given]
        pearson = chi2_contingency(table).pvalue
        assert link(np.eye(3)[predicted], given) == pytest.approx(pearson, rel=0.05)


def test_the_link_test_keeps_its_level_and_ignores_a_constant():
    rng = np.random.default_rng(0)
    p = expit(rng.normal(size=300))
    alarms = [link(np.c_[1 - p, p], rng.integers(2, size=300)) < 0.05 for _ in range(600)]
    assert 0.025 < np.mean(alarms) < 0.075
    assert link(np.tile([0.3, 0.7], (300, 1)), (p > 0.5).astype(int)) == pytest.approx(1)


def test_distrust_is_1500_times_the_p_value_of_the_likelihood_ratio_for_a_correlation():
    truth, p = np.arange(10) % 2, np.array([1, 9, 2, 4, 6, 7, 3, 8, 5, 6]) / 10
    expected = 1500 * chi2.sf(-10 * np.log(1 - pearsonr(p, truth).statistic ** 2), 1)
    assert distrust(np.c_[1 - p, p], truth, True) == pytest.approx(expected)
    assert distrust(np.c_[p, 1 - p], truth, True) == pytest.approx(20 * expected)
    assert distrust(np.c_[p, 1 - p], truth, False) == 20
    assert distrust(np.eye(2)[truth], truth, True) == 0.5


def test_a_rule_that_has_nothing_to_do_with_the_classes_does_no_harm():
    gaps = []
    for rng in map(np.random.default_rng, range(40)):
        X, trusted = rng.normal(size=(600, 3)), np.arange(600) < 10
        X[:10, 0] = np.abs(X[:10, 0]) * np.tile([1, -1], 5)
        y, truth = np.where(trusted, X[:, 0], X[:, 1]) > 0, X[:, 0] > 0
        auto, alone = (M(None, 0).fit(X, y, trusted) for M in (AutoBiquality, TrustedOnly))
        gaps.append(auto.score(X, truth) - alone.score(X, truth))
    assert np.mean(gaps) > -0.01


@pytest.mark.parametrize("scoring", ["balanced_accuracy", "f1_macro"])
def test_the_chosen_score_is_higher_than_under_accuracy(scoring):
    rng = np.random.default_rng(0)
    truth, trusted = (rng.random(6000) < 0.06).astype(int), np.arange(6000) < 500
    X = rng.normal(size=(6000, 3)) + 1.3 * truth[:, None] * [1, 0, 0]
    y = np.where(trusted, truth, noise.ncar(truth, 0.8, rng))
    chosen, plain = (
        get_scorer(scoring)(AutoBiquality(None, 0, scoring=name).fit(X, y, trusted), X, truth)
        for name in (scoring, "accuracy")
    )
    assert chosen > plain + 0.05


def test_a_timid_model_that_is_right_beats_a_bold_one_that_is_often_wrong(biquality_data):
    X, y, trusted, truth = biquality_data(n=3000, rates=(0, 0), share=0.07)
    y = np.where(trusted, truth, X[:, 0] + 0.2 * X[:, 1] > 0)
    auto = AutoBiquality(logistic(C=0.01), 0, candidates=["trusted", "mixed"])
    assert auto.fit(X, y, trusted).scores_["brier"].idxmin() == "mixed"
    assert auto.weights_["trusted"] > 0.9


def test_a_group_is_held_out_whole_even_from_the_untrusted_rows():
    rng, groups = np.random.default_rng(0), np.arange(1000) % 100
    X, y = rng.normal(size=(100, 3))[groups], rng.integers(2, size=100)[groups]
    auto, trusted = AutoBiquality(DecisionTreeClassifier(), 0), np.arange(1000) < 200
    assert auto.fit(X, y, trusted).scores_["accuracy"].max() == 1
    assert auto.fit(X, y, trusted, groups=groups).scores_["accuracy"].max() < 0.65


def test_the_groups_of_one_fold_may_hold_every_untrusted_row(biquality_data):
    X, y, trusted, truth = biquality_data(n=300, rates=(0.1, 0.1))
    site = np.arange(300) < 30
    assert AutoBiquality(None, 0).fit(X, y, trusted, groups=site).score(X, truth) > 0.8


def test_boosting_is_fitted_to_many_rows_at_most_13_times(biquality_data):
    class Counted(HistGradientBoostingClassifier):
        def fit(self, X, y, sample_weight=None):
            sizes.append(len(X))
            return super().fit(X, y, sample_weight)

    sizes, (X, y, trusted, _) = [], biquality_data(share=0.1)
    auto = AutoBiquality(Counted(max_iter=10), 0).fit(X, y, trusted)
    # f_U, its half and its three folds; then mixed and relabelled, four times.
    assert sum(size > 60 for size in sizes) <= 5 + 2 * 4
    assert auto.scores_.index.tolist() == ["trusted", "mixed", "relabelled"]
    assert (auto.weights_[["glc", "anchored", "refined"]] == 0).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv": 1}, "cv must be"),
        ({"scoring": "auc"}, "score must be one of accuracy"),
        ({"em_steps": 0}, "em_steps must be"),
        ({"max_samples": 0.5}, "max_samples must be"),
        ({"candidates": []}, "list of names"),
        ({"candidates": "glc"}, "list of names"),
        ({"candidates": ["glc", "rll"]}, "list of names"),
    ],
)
def test_a_bad_setting_is_named(settings, message, biquality_data):
    with pytest.raises(ValueError, match=message):
        AutoBiquality(**settings).fit(*biquality_data()[:3])


def test_a_class_that_no_trusted_row_has_takes_its_share_from_the_others():
    filled = fill_unverified(
        np.array([[0.25, 0.75, 0]]), np.array([[0.5, 0.3, 0.2]]), np.arange(3) == 2
    )
    np.testing.assert_allclose(filled, [[0.2, 0.6, 0.2]])


def test_under_balanced_accuracy_each_class_weighs_alike_in_the_errors(biquality_data):
    X, y, trusted, truth = biquality_data(n=900)
    kept = (truth == 0) | (np.arange(900) % 4 == 0)
    X, y, trusted = X[kept], y[kept], trusted[kept]
    auto = AutoBiquality(None, 0, candidates=["glc", "refined"], scoring="balanced_accuracy")
    auto.fit(X, y, trusted)
    by_class, errors = 1 / (np.bincount(y[trusted]) + 1), []
    for name in auto.candidates:
        proba = normalize(auto.held_out_proba_[name] * by_class, "l1")[:, 1]
        errors.append(
            trusted.sum() * brier_score_loss(y[trusted], proba, sample_weight=by_class[y[trusted]])
        )
    np.testing.assert_allclose(auto.weights_, softmax(-np.array(errors)))


@pytest.mark.parametrize(
    ("name", "C"), [("cautious", 1 / 5), ("refined", 1 / 5), ("smooth", 1 / 20)]
)
def test_a_lighter_candidate_is_the_model_with_a_stronger_penalty(name, C, biquality_data):
    X, y, _, _ = biquality_data(rates=(0, 0))
    trusted = np.arange(600) > 0  # so that the matrix hardly matters
    light = AutoBiquality(LogisticRegression(), candidates=[name]).fit(X, y, trusted)
    expected = logistic(C=C).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(before_the_curve(light, X), expected, atol=0.01)


def test_anchored_finds_the_true_slope_where_glcs_matrix_is_biased_by_overlap():
    rng = np.random.default_rng(0)
    X, trusted = rng.normal(size=(40_000, 1)), np.arange(40_000) < 2000
    truth = (rng.random(40_000) < expit(2 * X[:, 0])).astype(int)
    y = np.where(trusted, truth, noise.cccn(truth, (0.1, 0.3), rng))
    anchored, glc = (
        logit(before_the_curve(AutoBiquality(candidates=[name]).fit(X, y, trusted), [[1]])[0, 1])
        for name in ("anchored", "glc")
    )
    assert abs(anchored - 2) < 0.3 < abs(glc - 2)
