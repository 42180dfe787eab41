import numpy as np
import pandas as pd
import pytest
from scipy import stats

from irbl_lib.experiments import _noises
from irbl_lib.experiments.compare import intervals, lead


@pytest.fixture
def runs():
    """At q = 0, `a` is far ahead on every set. At q = 1, `a` and `b` differ by chance."""
    axes = {
        "dataset": range(12),
        "noise": ["n"],
        "p": [0.1],
        "q": [0, 1],
        "seed": range(5),
        "method": list("abc"),
    }
    runs = pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)
    level = 0.1 * ((runs["method"] == "a") | ((runs["method"] == "b") & (runs["q"] == 1)))
    return runs.assign(accuracy=0.7 + level + np.random.default_rng(0).normal(0, 0.01, len(runs)))


def test_a_lead_is_a_paired_t_interval(runs):
    a, b = (100 * runs[runs["method"] == m].groupby("seed")["accuracy"].mean() for m in "ab")
    ours = lead(runs, "a", "b", over="seed")
    assert (ours.points - ours.half, ours.points + ours.half) == pytest.approx(
        tuple(stats.ttest_rel(a, b).confidence_interval())
    )
    assert (ours.ahead, ours.behind, lead(runs, "b", "a").behind) == (True, False, True)
    assert intervals(runs, ["noise"]).loc["n", "a"] == f"{a.mean():.1f} ± {2.776 * a.sem():.1f}"


def test_by_default_the_interval_runs_over_data_sets_if_there_are_several(runs):
    assert lead(runs, "a", "b") == lead(runs, "a", "b", over="dataset")
    assert lead(runs, "a", "b") != lead(runs, "a", "b", over="seed")
    one = runs[runs["dataset"] == 0]
    assert lead(one, "a", "b") == lead(one, "a", "b", over="seed")


def test_a_lead_over_data_sets_pairs_the_sets_and_needs_two_of_them(runs):
    a, b = (100 * runs[runs["method"] == m].groupby("dataset")["accuracy"].mean() for m in "ab")
    ours = lead(runs, "a", "b", over="dataset")
    assert (ours.points - ours.half, ours.points + ours.half) == pytest.approx(
        tuple(stats.ttest_rel(a, b).confidence_interval())
    )
    alone = lead(runs[runs["dataset"] == 0], "a", "b", over="dataset")
    assert (str(alone), alone.ahead) == (f"{a[0] - b[0]:+.1f}", False)
    with pytest.raises(ValueError, match="'seed' or 'dataset', not 'q'"):
        lead(runs, "a", "b", over="q")


@pytest.mark.parametrize("quality", [0, 0.5, 1])
def test_drift_sweeps_the_share_of_a_gaussian_cloud_that_its_angle_covers(quality):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    y, one = (X[:, 0] > 0).astype(int), stats.logistic.cdf(X[:, 0])
    drifted = _noises.drift(y, X, np.column_stack([1 - one, one]), quality, 0)
    assert (drifted != y).mean() == pytest.approx((1 - quality) / 2, abs=0.015)


def test_pair_flips_go_to_the_next_class_and_only_class_one_goes_missing():
    y = np.arange(30_000) % 3
    step = (_noises.pair_flip(y, 0.8, np.arange(3), 0) - y) % 3
    np.testing.assert_allclose(np.bincount(step, minlength=3) / len(y), [0.8, 0.2, 0], atol=0.01)
    lost = np.isnan(_noises.missing(y, 0.8, 0))
    np.testing.assert_allclose(np.bincount(y, lost) / 10_000, [0, 0.2, 0], atol=0.015)
