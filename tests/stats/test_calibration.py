import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from irbl_lib.stats import calibration_error


def test_it_is_the_weighted_gap_of_scikit_learns_curve():
    rng = np.random.default_rng(0)
    stated = rng.beta(2, 3, 2000)
    y = (rng.random(2000) < stated**2).astype(int)
    true, mean = calibration_curve(y, stated, n_bins=10)
    sizes = np.histogram(stated, np.linspace(0, 1, 11))[0]
    expected = np.average(np.abs(true - mean), weights=sizes[sizes > 0])
    assert calibration_error(y, np.column_stack([1 - stated, stated])) == pytest.approx(expected)


def test_of_many_classes_it_judges_the_likeliest():
    assert calibration_error([2, 0], [[0.2, 0.0, 0.8]] * 2) == pytest.approx(0.3)


@pytest.mark.parametrize("y", [["a", "b"], [0, 2], [0]])
def test_labels_that_are_no_columns_are_refused(y):
    with pytest.raises(ValueError, match="number of a column"):
        calibration_error(y, [[0.5, 0.5]] * 2)
