"""What is made of the probabilities: labels to condemn, an overall rate, and rows to check."""

import numpy as np
import pytest

from irbl_lib import audit
from irbl_lib._audit import _from_trusted, _from_verified
from irbl_lib._audit._batch import choose_batch
from irbl_lib._audit._findings import Findings, Problem
from irbl_lib._audit._input import Rows
from irbl_lib._audit._rates import Inferred
from irbl_lib._utils.labels import Labels


@pytest.mark.parametrize(("doubt", "is_first"), [(0.75, True), (0.65, False)])
def test_a_row_of_unsure_class_goes_before_a_likelier_error_but_not_a_far_likelier(doubt, is_first):
    # All are labelled 0. Row 0 is wrong nine times in ten, and then of class 1. Row 1 is wrong
    # less often, and then of any class.
    posterior = np.tile([1.0, 0, 0, 0, 0], (100, 1))
    posterior[0] = [0.1, 0.9, 0, 0, 0]
    posterior[1] = [1 - doubt, *[doubt / 4] * 4]
    checked = np.arange(100) >= 90
    rows = Rows(np.arange(5), np.zeros(100, int), np.where(checked, 0, -1), checked)
    found = Findings(rows, posterior, None, None, None, {}, None)
    targeted = choose_batch(found, 1 - posterior[:, 0], size=2, seed=0)
    assert targeted.index[targeted].tolist() == [1 if is_first else 0]


def is_condemned(doubt, mends):
    """A label beside verified rows on which the model found an error, and broke nothing."""
    true = np.array([-1] + [1] * mends)
    rows = Rows(np.arange(2), np.zeros(len(true), int), true, true >= 0)
    posterior = np.tile([1 - doubt, doubt], (len(true), 1))
    may_be = _from_verified._may_be_condemned(posterior, rows)
    return may_be[0] and _from_verified._is_contradicted(posterior, rows)[0]


def test_suggestions_are_followed_once_luck_hardly_explains_their_record():
    # A coin is right twice running one time in four, and three times running one time in eight.
    assert not is_condemned(0.9, mends=2)
    assert is_condemned(0.9, mends=3)


def test_a_label_is_condemned_only_on_clearly_more_than_even_odds():
    assert not is_condemned(0.55, mends=10)
    assert is_condemned(0.65, mends=10)


@pytest.mark.parametrize(
    ("known", "expected"), [(0.85, [0.2, 0.085, 0.255 + 0.15]), (0.75, [np.nan, 0, 1])]
)
def test_the_overall_rate_needs_the_rates_of_most_rows(known, expected):
    rates = np.array([[0.2, 0.1, 0.3], [np.nan, 0, 1]])
    shares = np.repeat([[known], [1 - known]], 3, axis=1)
    share = _from_trusted._share_of_wrong_labels(Inferred(rates, shares))
    assert list(share) == pytest.approx(expected, nan_ok=True)


def audit_with_a_class_never_trusted(its_share):
    """Class 2 is clean and never trusted. The two others swap 30% of their untrusted labels."""
    rng = np.random.default_rng(0)
    y = rng.choice(3, 3000, p=[(1 - its_share) / 2, (1 - its_share) / 2, its_share])
    X = 4 * np.eye(3)[y] + rng.normal(size=(3000, 3))
    trusted = (y < 2) & (rng.random(3000) < 0.3)
    wrong = (y < 2) & ~trusted & (rng.random(3000) < 0.3)
    with pytest.warns(UserWarning, match="No trusted row has class 2"):
        report = audit(X, np.where(wrong, 1 - y, y), trusted, random_state=0)
    return report, wrong[~trusted].mean(), (y[~trusted] == 2).mean()


def test_the_overall_rate_is_unknown_if_a_common_class_is_never_trusted():
    report, _, unseen = audit_with_a_class_never_trusted(0.6)
    assert report.error_rate.loc["given"].tolist() == pytest.approx([np.nan, 0, 1], nan_ok=True)
    assert f"{unseen:.0%} of the untrusted rows have a label that no trusted" in str(report)


def test_a_rare_class_that_is_never_trusted_may_be_all_right_or_all_wrong():
    report, truth, unseen = audit_with_a_class_never_trusted(0.12)
    _, low, high = report.error_rate.loc["given"]
    _, class_low, class_high = report.noise_rates.iloc[:2].mean()  # the two are equally common
    assert low == pytest.approx((1 - unseen) * class_low, abs=0.005)
    assert high == pytest.approx((1 - unseen) * class_high + unseen, abs=0.005)
    assert low < truth < high


def test_a_class_that_is_never_trusted_does_not_bend_the_shares_of_the_others():
    # Classes 0 and 1 are even among the trusted rows, and three to one among the others.
    codes = np.repeat([0, 1, 0, 1, 2], [50, 50, 300, 100, 600])
    trusted = np.arange(1100) < 100
    labels = Labels(np.arange(3), codes, trusted, ~trusted)
    inferred = Inferred(None, np.array([[0.75, 0.65, 0.85], [0.25, 0.15, 0.35], [0, 0, 0]]))
    proba = _from_trusted._at_untrusted_shares(np.array([[0.2, 0.2, 0.6]]), inferred, labels)
    assert proba[0] == pytest.approx([0.3, 0.1, 0.6], abs=0.002)


@pytest.mark.parametrize(("zeros", "differ"), [(58, False), (62, True), (42, False), (38, True)])
def test_trusted_shares_are_corrected_only_if_well_outside_the_others_interval(zeros, differ):
    codes = (np.arange(100) >= zeros).astype(int)
    labels = Labels(np.arange(2), codes, np.ones(100, bool), np.zeros(100, bool))
    inferred = Inferred(None, np.array([[0.5, 0.45, 0.55]] * 2))
    assert _from_trusted._trusted_shares_differ(inferred, labels) == differ


@pytest.mark.parametrize(("n_distinct", "n_after"), [(40, 100), (60, 60)])
def test_ties_are_broken_if_they_are_common_and_no_other_order_changes(n_distinct, n_after):
    rng = np.random.default_rng(0)
    position = np.arange(100)
    y, trusted = position % 2, position < 50
    rows = Rows(np.arange(2), np.where(trusted, -1, y), np.where(trusted, y, -1), trusted)
    problem = Problem(None, rng.normal(size=(100, 1)) + 3 * y[:, None], rows, position, "accuracy")
    one = 0.4 + 0.002 * (position % n_distinct)
    after = _from_trusted._with_ties_broken(np.column_stack([1 - one, one]), problem, rng)[:, 1]
    assert len(np.unique(after)) == n_after
    assert (np.diff(one[np.argsort(after)]) >= 0).all()
