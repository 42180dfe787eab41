"""The audit of rows that show both of their labels."""

import pickle

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from scipy import sparse
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, confusion_matrix
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import audit, datasets
from irbl_lib._audit import _next_step

NAMES = np.array(["cat", "dog"], dtype=object)


def world(n=1500, rates=(0.1, 0.3), seed=0):
    """X, the true and the given labels, and by Bayes' rule the probability that each is wrong."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), np.arange(n) * 2 + 7, list("abc"))
    one = expit(3 * X["a"] - 2 * X["b"]).to_numpy()
    truth = (rng.random(n) < one).astype(int)
    given = truth ^ (rng.random(n) < np.take(rates, truth))
    matrix = np.array([[1 - rates[0], rates[0]], [rates[1], 1 - rates[1]]])
    joint = np.c_[1 - one, one] * matrix.T[given]
    bayes = joint[range(n), 1 - given] / joint.sum(axis=1)
    return X, pd.Series(NAMES[truth], X.index), pd.Series(NAMES[given], X.index), bayes


X, TRUTH, GIVEN, BAYES = world()
SAMPLE = np.arange(len(X)) < 300
WRONG = (TRUTH != GIVEN).to_numpy()


@pytest.fixture(scope="module")
def report():
    return audit(X, GIVEN, verified=TRUTH.where(SAMPLE), random_state=0)


def test_rates_and_confusion_are_counted_on_the_sample(report):
    counts = confusion_matrix(TRUTH[SAMPLE], GIVEN[SAMPLE])
    assert report.confusion.to_numpy().tolist() == counts.tolist()
    expected = binomtest(counts[1, 0], counts[1].sum())
    interval = [expected.statistic, *expected.proportion_ci(method="wilson")]
    assert report.noise_rates.loc["dog"].tolist() == pytest.approx(interval)
    assert report.confusion_rates.loc["dog", "cat"].tolist() == pytest.approx(interval)
    assert report.error_rate["estimate"].tolist() == pytest.approx([WRONG[SAMPLE].mean()] * 2)


def test_the_scores_are_near_those_of_bayes_rule(report):
    score = report.corrected["score"][~SAMPLE]
    assert np.abs(score - BAYES[~SAMPLE]).mean() < 0.05
    assert report.suspects["score"].to_dict() == score.to_dict()
    assert report.suspects["score"].is_monotonic_decreasing


def test_corrected_keeps_what_was_verified_and_has_fewer_errors(report):
    given, corrected, source, score = (column for _, column in report.corrected.items())
    assert given.tolist() == GIVEN.tolist()
    assert (corrected == TRUTH)[SAMPLE].all()
    assert (source == "verified").tolist() == SAMPLE.tolist()
    assert score[SAMPLE].tolist() == WRONG[SAMPLE].tolist()
    assert ((corrected != given) == (source == "suggested"))[~SAMPLE].all()
    assert score[source == "suggested"].min() > 0.6 >= score[source == "given"].max()
    likely, doubtful = report._repr_html_().split("Likely wrong")[1].split("Merely doubtful")
    assert f"</small>&nbsp;{report.suspects.index[0]} " in likely
    assert f"</small>&nbsp;{score[source == 'given'].idxmax()} " in doubtful
    assert (corrected != TRUTH)[~SAMPLE].mean() < 0.6 * WRONG[~SAMPLE].mean()


def test_the_model_gives_the_true_probabilities_and_its_score_holds_on_new_rows(report):
    new, truth, *_ = world(20_000, seed=1)
    model = pickle.loads(pickle.dumps(report)).model
    assert is_classifier(model)
    proba, best = model.predict_proba(new)[:, 1], expit(3 * new["a"] - 2 * new["b"])
    assert brier_score_loss(truth == "dog", proba) < brier_score_loss(truth == "dog", best) + 0.004
    assert (
        report.comparison.loc["auto", "low"]
        < model.score(new, truth)
        < report.comparison.loc["auto", "high"]
    )


def test_targeted_rows_teach_but_move_no_rate(report):
    worst = X.index.isin(report.suspects.index[:150])
    again = audit(X, GIVEN, verified=TRUTH.where(SAMPLE | worst), targeted=worst, random_state=0)
    pd.testing.assert_frame_equal(again.noise_rates, report.noise_rates)
    assert again.error_rate.loc["given", "estimate"] == report.error_rate.loc["given", "estimate"]
    left = (1500 * WRONG[SAMPLE].mean() - WRONG[SAMPLE | worst].sum()) / 1050
    assert again.error_rate.loc["unverified", "estimate"] == pytest.approx(left)
    assert again.comparison.loc["auto", "score"] == pytest.approx(
        report.comparison.loc["auto", "score"], abs=0.03
    )


def test_three_rounds_from_nothing_find_errors_and_hold_the_rate():
    verified, targeted, hits = pd.Series(None, X.index, object), pd.Series(False, X.index), []
    for _ in range(3):
        batch = audit(X, GIVEN, verified=verified, targeted=targeted, random_state=0).next_batch(
            150
        )
        new = batch[verified[batch.index].isna()]
        assert len(new) == 150
        assert not batch.drop(new.index)["targeted"].any()
        hits += (TRUTH != GIVEN)[new.index[new["targeted"]]].tolist()
        verified[batch.index], targeted[batch.index] = TRUTH[batch.index], batch["targeted"]
    assert 150 <= len(hits) < 170
    assert np.mean(hits) > 0.7
    rates = audit(X, GIVEN, verified=verified.dropna(), targeted=targeted).error_rate
    truth = [WRONG.mean(), WRONG[verified.isna()].mean()]
    assert ((rates["low"] <= truth) & (truth <= rates["high"])).all()


def test_with_nothing_verified_it_ranks_and_claims_nothing():
    report = audit(X, GIVEN, random_state=0)
    assert report.error_rate["estimate"].isna().all()
    assert report.comparison.isna().all(axis=None)
    assert (report.corrected["source"] == "given").all()
    assert (TRUTH != GIVEN)[report.suspects.index[:100]].mean() > 0.6
    assert "cannot be known: no random row is verified" in str(report)


def test_with_everything_verified_the_count_is_exact():
    report = audit(X[:200], GIVEN[:200], verified=TRUTH[:200], targeted=np.arange(200) > 150)
    assert report.error_rate.to_numpy() == pytest.approx(np.outer([WRONG[:200].mean(), 0], [1] * 3))
    assert report.next_batch(5).empty
    assert f"About {WRONG[:200].sum()} ({WRONG[:200].sum()} to" in report._repr_html_()


def test_rows_with_no_label_are_predicted_and_count_in_no_rate():
    bare = np.arange(1500) % 3 == 0
    report = audit(X, GIVEN.mask(bare), verified=TRUTH.where(SAMPLE), random_state=0)
    assert report.error_rate.loc["given", "estimate"] == pytest.approx(WRONG[SAMPLE & ~bare].mean())
    filled = report.corrected[bare & ~SAMPLE]
    assert (filled["source"] == "suggested").all()
    assert (filled["corrected"] == TRUTH[filled.index]).mean() > 0.8


def test_a_score_for_rare_classes_finds_them_and_accuracy_says_what_it_hides():
    rng = np.random.default_rng(0)
    y = (rng.random(6000) < 0.04).astype(int)
    rows, verified = (
        rng.normal(size=(6000, 2)) + 1.2 * y[:, None],
        np.where(np.arange(6000) < 1000, y, np.nan),
    )
    plain, balanced = (
        audit(rows, y, verified=verified, scoring=name, random_state=0)
        for name in ("accuracy", "balanced_accuracy")
    )
    assert "rows of class 1. For rare classes, choose" in str(plain)
    scores = [balanced_accuracy_score(y, each.model.predict(rows)) for each in (plain, balanced)]
    assert scores[0] + 0.15 < balanced.comparison.loc["auto", "high"]
    assert (
        balanced.comparison.loc["auto", "low"] < scores[1] < balanced.comparison.loc["auto", "high"]
    )


def test_a_memorising_classifier_gets_no_credit_even_through_near_copies_of_a_row():
    rng, groups = np.random.default_rng(0), np.arange(900) % 300
    rows, y = (
        rng.normal(size=(300, 3))[groups] + rng.normal(0, 1e-6, (900, 3)),
        rng.integers(2, size=300)[groups],
    )
    known = {"verified": np.where(rng.random(900) < 0.4, y, np.nan), "random_state": 0}
    assert audit(rows, y, None, DecisionTreeClassifier(), **known).comparison["score"].max() > 0.9
    grouped = audit(rows, y, None, DecisionTreeClassifier(), groups=groups, **known)
    assert grouped.comparison["score"].max() < 0.6


def test_boosting_gets_dense_columns_of_text_and_is_fitted_11_times():
    class Counted(HistGradientBoostingClassifier):
        def fit(self, X, y, sample_weight=None):
            fits.append(type(X))
            return super().fit(X, y)  # weights would only slow the binning

    fits, texts = [], TRUTH[:400] + " seen on day " + X.index[:400].astype(str)
    report = audit(texts, GIVEN[:400], None, Counted(max_iter=9), 0, verified=TRUTH[:150])
    assert fits == [np.ndarray] * 11
    assert report.model.score(texts, TRUTH[:400]) > 0.9


def test_sparse_input_is_scaled_as_a_whole(report):
    again = audit(
        sparse.csr_array(1000 * X.to_numpy()), GIVEN, verified=TRUTH.where(SAMPLE), random_state=0
    )
    assert np.abs(again.corrected["score"].to_numpy() - report.corrected["score"]).mean() < 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"verified": TRUTH.to_numpy()[1:]}, r"verified has the shape \(1499,\)"),
        ({"verified": TRUTH[::-1]}, "different orders"),
        ({"verified": np.where(SAMPLE, 1, np.nan)}, "y with verified mixes strings and numbers"),
        ({"verified": SAMPLE}, "not a mask"),
        ({"verified": TRUTH.where(SAMPLE, "nan")}, "mostly 'nan'"),
        ({"targeted": ["no"] * 1500}, "targeted must hold only 0 and 1"),
        ({"groups": np.arange(1500) % 3}, "only 3 groups"),
        ({"scoring": "auc"}, "one of accuracy, balanced_accuracy, f1_macro"),
        ({"keep": ["d"]}, "no column 'd' to keep"),
        ({"embed": "a-model"}, "needs a column of free text"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        audit(X, GIVEN, **options)


@pytest.mark.parametrize("call", ["verified", "sample_quality"])
class TestNeverConfidentlyWrong:
    @pytest.fixture
    def run(self, call):
        def audited(table, truth, given, checked, **options):
            truth, given = np.asarray(truth), np.asarray(given)
            if call == "verified":
                verified = np.where(checked, truth.astype(object), None)
                return audit(table, given, verified=verified, random_state=0, **options)
            return audit(table, np.where(checked, truth, given), checked, random_state=0, **options)

        return audited

    @pytest.mark.parametrize("seed", range(3))
    @pytest.mark.parametrize(("flips", "keeps_sample"), [(0.3, True), (0.13, False)])
    def test_suspects_passed_as_random(self, run, seed, flips, keeps_sample):
        data, rng = datasets.load("diabetes"), np.random.default_rng(seed)
        truth = pd.factorize(data.target)[0]
        given, first = truth ^ (rng.random(768) < flips), rng.random(768) < 0.1
        worst = run(data.data, truth, given, first).suspects.index[: 200 if keeps_sample else 77]
        checked = data.data.index.isin(worst) | (first & keeps_sample)
        _, low, high = run(data.data, truth, given, checked).error_rate.loc["unverified"]
        assert low <= (truth != given)[~checked].mean() <= high

    @pytest.mark.parametrize("seed", range(3))
    def test_clean_labels_with_a_rare_class_verified_as_often_as_the_other(self, run, seed):
        rng = np.random.default_rng(seed)
        y = (rng.random(3000) < 0.05).astype(int)
        checked = pd.Series(y).groupby(y).cumcount() < 50
        report = run(rng.normal(size=(3000, 5)) + y[:, None] * [1.5, 0.5, 0, 0, 0], y, y, checked)
        assert (report.suspects["score"] > 0.5).sum() < 15
        assert (report.corrected["corrected"] == y).all()

    @pytest.mark.parametrize("seed", range(3))
    def test_columns_that_say_nothing(self, run, seed):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=400)
        report = run(rng.normal(size=(400, 5)), y, y, np.arange(400) < 63)
        assert report.suspects["score"].max() <= 0.5

    @pytest.mark.filterwarnings("ignore:No trusted row")
    @pytest.mark.parametrize(
        "checked", [SAMPLE & (TRUTH == "cat"), SAMPLE & WRONG & (TRUTH == "cat")]
    )
    def test_only_one_class_verified(self, run, checked):
        report = run(X, TRUTH, GIVEN, checked)
        assert "help? That cannot be known" in str(report)
        assert "suggested" not in set(report.corrected["source"])

    @pytest.mark.parametrize("leak", ["time", "date", "copy", "numbered copy", "edited copy"])
    def test_a_column_that_gives_the_label_away(self, run, leak):
        order = np.argsort(GIVEN.to_numpy(), kind="stable")
        truth, given, checked = TRUTH.iloc[order], GIVEN.iloc[order], SAMPLE[order]
        column = {
            "time": np.sqrt(np.arange(1500)),
            "date": pd.date_range("2024", periods=1500, freq="h"),
            "copy": given.mask(np.arange(1500) == 700),
            "numbered copy": (given == "cat").astype(float).mask(np.arange(1500) == 700),
            "edited copy": truth.where(checked | (np.arange(1500) % 100 == 0), given),
        }[leak]
        table = X.iloc[order].assign(leak=column)
        report = run(table, truth, given, checked)
        assert "Left out column 'leak'" in report.notes[0]
        assert (TRUTH != GIVEN)[report.suspects.index[:100]].mean() > 0.8
        assert "leak" in run(table, truth, given, checked, keep=["leak"]).model[0].roles

    def test_a_column_that_is_simply_good_stays(self, run):
        table, given = X.assign(tail=TRUTH == "cat"), TRUTH.mask(np.arange(1500) % 100 == 7, GIVEN)
        assert run(table, TRUTH, given, SAMPLE).notes == []

    def test_nines_for_missing(self, run):
        gaps = np.arange(1500) % 7 == 0
        nines, blank = (
            run(X.assign(a=X["a"].mask(gaps, v)), TRUTH, GIVEN, SAMPLE) for v in (-9999, np.nan)
        )
        assert nines.notes == ["Read -9999 as missing in column 'a' (215 rows)."]
        pd.testing.assert_frame_equal(nines.corrected, blank.corrected)

    @pytest.mark.parametrize("convert", [polars.from_pandas, pyarrow.Table.from_pandas])
    def test_other_libraries_tables(self, run, convert):
        table = X.reset_index(drop=True).assign(id=[f"k{row}" for row in range(1500)])
        theirs, ours = (run(each, TRUTH, GIVEN, SAMPLE) for each in (convert(table), table))
        pd.testing.assert_frame_equal(theirs.corrected, ours.corrected)
        assert (theirs.model.predict(convert(table)) == ours.model.predict(table)).all()

    def test_a_repeated_index(self, run):
        report = run(X.set_axis(np.arange(1500) // 3), TRUTH, GIVEN, SAMPLE)
        assert WRONG[report.suspects["position"][:50]].mean() > 0.8
        batch = report.next_batch(20)
        assert (batch["position"] // 3 == batch.index).all()


@pytest.mark.parametrize(
    "checked",
    [
        WRONG & (np.arange(1500) < 600),
        GIVEN.groupby(GIVEN).cumcount() < GIVEN.map({"cat": 20, "dog": 120}),
    ],
)
def test_a_sample_that_is_not_uniform_is_turned_down_and_the_next_batch_starts_anew(checked):
    rows = np.random.default_rng(0).normal(size=(1500, 2))  # the columns cannot show it
    verified, targeted = TRUTH.where(checked).reset_index(drop=True), pd.Series(False, range(1500))
    report = audit(rows, GIVEN, verified=verified, random_state=0)
    assert report.error_rate["estimate"].isna().all()
    batch = report.next_batch(200)
    verified[batch.index], targeted[batch.index] = TRUTH.to_numpy()[batch.index], batch["targeted"]
    _, low, high = audit(rows, GIVEN, verified=verified, targeted=targeted).error_rate.loc["given"]
    assert low < WRONG.mean() < high < low + 0.15


def test_repeated_rows_are_scored_as_one():
    rng = np.random.default_rng(0)
    copies = rng.permutation(1500) % 150
    table, y = (
        pd.DataFrame(rng.normal(size=(150, 5))[copies]),
        rng.integers(2, size=150)[copies],
    )
    verified = np.where(SAMPLE, y, np.nan)
    report = audit(table, y, None, RandomForestClassifier(5), 0, verified=verified)
    score, low, high = report.comparison.loc["auto"]
    assert low < 0.55 and score < 0.65  # noqa: PT018
    assert high - low > 0.16  # Wilson's on 150 rows; on 300 it would be 0.11


def test_the_advice_is_to_stop_when_labels_are_clean_and_to_go_on_when_not(report):
    assert "What next? You can stop" in str(audit(X, TRUTH, verified=TRUTH[:600], random_state=0))
    assert "checks should mend about" in str(report)
    assert f"Checking has found {WRONG[SAMPLE].sum()}. About {WRONG[SAMPLE].sum() * 4} (" in str(
        report
    )


def test_the_range_of_what_a_round_would_mend_holds_what_it_then_mends():
    hits = []
    for seed in range(40):
        X, truth, given, _ = world(seed=seed)
        report = audit(X, given, None, "linear", seed, verified=truth[:600])
        _, low, high = np.round(_next_step._mended_by_a_round(report._facts()))
        is_still_wrong = report.corrected["corrected"] != truth
        hits.append(low <= is_still_wrong[report.next_batch(100).index].sum() <= high)
    assert binomtest(sum(hits), len(hits), 0.95, alternative="less").pvalue > 0.01


def test_a_classifier_that_only_memorises_the_verified_rows_is_not_believed():
    rng = np.random.default_rng(0)
    rows, y = rng.normal(size=(600, 3)), rng.integers(2, size=600)
    given, verified = y ^ (rng.random(600) < 0.2), np.where(np.arange(600) < 300, y, np.nan)
    score = audit(rows, given, None, DecisionTreeClassifier(), 0, verified=verified).suspects[
        "score"
    ]
    assert score.between(0.05, 0.5).all()  # each is 0.2 in truth


def test_no_label_is_replaced_on_the_word_of_a_handful_of_rows():
    few = np.flatnonzero(~WRONG)[:8].tolist() + np.flatnonzero(WRONG)[:2].tolist()
    report = audit(X, GIVEN, verified=TRUTH.iloc[few], random_state=0)
    assert report.suspects["score"].max() > 0.6
    assert "suggested" not in set(report.corrected["source"])
