"""When inferred rates are withheld. The tables are built to lie on either side of each alarm."""

import numpy as np
import pytest
from scipy.stats import beta

from irbl_lib._audit._held_out import HeldOut
from irbl_lib._audit._rates import noise_rates
from irbl_lib._utils.labels import Labels


def rows(n, agreement=1.0, confidence=(0.6, 0.9), zeros=0.5):
    """Probabilities and labels. The model's confidence is spread evenly over the given range."""
    rng = np.random.default_rng(n)
    proba, labels = [], []
    for label, size in enumerate([round(n * zeros), n - round(n * zeros)]):
        sure = rng.permutation(np.interp(np.arange(size) + 0.5, [0, size], confidence))
        of_label = np.where(np.arange(size) < round(agreement * size), sure, 1 - sure)
        of_one = of_label if label else 1 - of_label
        proba.append(np.column_stack([1 - of_one, of_one]))
        labels.append(np.full(size, label))
    return np.concatenate(proba), np.concatenate(labels)


def infer(trusted, untrusted):
    proba, codes = (np.concatenate(pair) for pair in zip(trusted, untrusted, strict=True))
    is_trusted = np.arange(len(codes)) < len(trusted[1])
    labels = Labels(np.arange(2), codes, is_trusted, ~is_trusted)
    return noise_rates(HeldOut(proba, proba, proba), labels, np.random.default_rng(0))


def surer(by):
    return 0.6 + by, 0.9 + by


STEADY = (0.799, 0.801)


@pytest.mark.parametrize(("agreement", "is_refused"), [(0.826, False), (0.837, True)])
def test_labels_that_agree_with_the_model_more_than_true_ones_do_are_an_alarm(
    agreement, is_refused
):
    # The model is right on 80% of the trusted rows, give or take sqrt(0.8 * 0.2 / 1600): 1 point.
    # Beyond the 0.6 point that is always let pass, these agree two and three points more.
    found = infer(rows(1600, 0.8, STEADY), rows(40_000, agreement, STEADY))
    assert found.is_atypical == is_refused
    assert np.isnan(found.rates[:, 0]).all() == is_refused


@pytest.mark.parametrize(("rate", "is_refused"), [(-0.015, False), (-0.022, True)])
def test_in_a_large_table_a_rate_just_below_zero_is_no_alarm(rate, is_refused):
    # Labels flipped at a rate r agree with the model on 0.8 - 0.6 r. The standard error is 0.003.
    found = infer(rows(100_000, 0.8, STEADY), rows(100_000, 0.8 - 0.6 * rate, STEADY))
    assert found.is_atypical == is_refused


@pytest.mark.parametrize(("errors", "is_refused"), [(2.8, False), (4.2, True)])
def test_trusted_rows_that_are_clearer_than_any_mixture_are_an_alarm(errors, is_refused):
    # The standard error of a uniform mean, from 50 rows of each class that count for 80% and 20%.
    error = 0.3 / np.sqrt(12) * np.sqrt((0.8**2 + 0.2**2) / 50)
    trusted = rows(100, confidence=surer(0.005 + errors * error))
    assert infer(trusted, rows(4000, zeros=0.8)).is_atypical == is_refused


@pytest.mark.parametrize(("in_each_class", "is_refused"), [(7, False), (14, True)])
def test_a_handful_of_trusted_rows_raises_no_alarm(in_each_class, is_refused):
    trusted = rows(2 * in_each_class, confidence=STEADY)
    assert infer(trusted, rows(1000, confidence=(0.68, 0.99))).is_atypical == is_refused


@pytest.mark.parametrize(
    ("shift", "zeros", "is_refused"),
    [
        (0.022, 0.5, False),
        (0.029, 0.5, True),
        (0.029, 0.72, True),
        (0.029, 0.79, False),
    ],
)
def test_a_smaller_difference_is_an_alarm_if_the_classes_are_mixed_alike(shift, zeros, is_refused):
    # On 100 rows, the rank test's statistic has the standard error 0.029. The shifts move it by
    # 2.4 and 3.1 of those; the shares of zeros, by about 3 and 4.
    trusted = rows(100, confidence=surer(shift))
    assert infer(trusted, rows(4000, zeros=zeros)).is_atypical == is_refused


@pytest.mark.parametrize(("effect", "is_refused"), [(0.02, False), (0.045, True)])
def test_in_a_large_table_slightly_clearer_trusted_rows_are_no_alarm(effect, is_refused):
    shift = effect * 0.02  # a trusted row is then the clearer of two about 0.5 + effect of the time
    trusted = rows(20_000, confidence=(0.8 + shift, 0.82 + shift))
    assert infer(trusted, rows(20_000, confidence=(0.8, 0.82))).is_atypical == is_refused


@pytest.mark.parametrize(("in_each_class", "is_known"), [(3, False), (4, True)])
def test_a_class_has_a_rate_only_if_the_model_tells_it_apart_beyond_luck(in_each_class, is_known):
    # By luck, 3 rows all outrank 3 others one time in 20; and 4 outrank 4 one time in 70.
    rates = infer(rows(2 * in_each_class, confidence=STEADY), rows(400, confidence=STEADY)).rates
    assert np.isfinite(rates[:, 0]).tolist() == [is_known] * 2


@pytest.mark.parametrize(("n_untrusted", "is_known"), [(4, False), (6, False), (12, True)])
def test_an_interval_that_spans_nearly_everything_gives_no_estimate(n_untrusted, is_known):
    # About half of the labels are wrong. On the 2, 3 and 6 rows of a class, even Wilson's interval
    # is 0.81, 0.73 and 0.62 wide, and the bootstrap's is about 0.1 wider.
    rates = infer(rows(200, confidence=STEADY), rows(n_untrusted, 0.5, STEADY)).rates
    assert np.isfinite(rates[:, 0]).tolist() == [is_known] * 2


def test_an_interval_leaves_out_about_a_twentieth_of_the_posterior():
    # With a faultless model, a Bayesian bootstrap gives the share of 60 rows in 200 a beta law.
    _, low, high = infer(rows(200, 1, STEADY), rows(200, 1, STEADY, zeros=0.3)).shares[0]
    assert 0.025 < beta(60, 140).cdf(low) + beta(60, 140).sf(high) < 0.06
