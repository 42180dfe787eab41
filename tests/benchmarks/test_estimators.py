import numpy as np
import pytest

from benchmarks import estimators as benchmark


@pytest.mark.parametrize("share", benchmark.RARE_SHARES)
def test_a_thinned_table_has_that_share_of_the_rare_class(share):
    table = benchmark._table("spam", 0, 8000, share)
    assert np.concatenate([table.y, table.y_test]).mean() == pytest.approx(share, abs=0.001)


def test_clean_labels_give_better_probabilities_than_the_noisy_ones():
    pytest.importorskip("cleanlab")
    found = benchmark.probabilities("german", "logistic", 0).set_index("method")
    for score in "log_loss", "calibration_error":
        assert found.loc["clean", score] < found.loc["untrusted", score]
