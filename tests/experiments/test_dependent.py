from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from irbl_lib.experiments import Options, dependent

STORED = Path(__file__).parents[2] / "notebooks/results/dependent/runs.csv"
KEY = ["dataset", "noise", "seed", "method"]


def test_the_study_gives_its_stored_results(tmp_path):
    dependent.reproduce(tmp_path, Options(datasets=("breast",), seeds=1))
    fresh = pd.read_csv(tmp_path / "runs.csv")
    both = fresh.merge(pd.read_csv(STORED), on=KEY)
    assert len(both) == len(fresh) == 35
    # Other versions of scikit-learn grow other trees from one seed.
    assert (both["accuracy_x"] - both["accuracy_y"]).abs().mean() < 0.02


def test_noise_goes_to_the_class_that_its_name_says():
    problem = dependent.draw("spam", "0.2 and 0.5", 0)
    commoner = problem.y_test.mean()
    assert commoner > 0.5
    assert problem.given.mean() == pytest.approx(0.2 * (1 - commoner) + 0.5 * commoner, abs=0.02)
    assert dependent.draw("spam", dependent.PU, 0).y_test.mean() < 0.5


@pytest.mark.parametrize("rival", [dependent.cleanlab, dependent.elkan_noto])
def test_a_rivals_matrix_has_a_row_for_each_true_class(rival):
    truth = np.arange(4000) % 2
    X, given = 1.0 * truth[:, None], truth * (np.arange(4000) % 10 < 6)
    problem = dependent.Problem(X, given, X, truth, np.array([[1, 0], [0.4, 0.6]]))
    scores = dependent.score(problem, rival(LogisticRegression(), problem))
    assert scores["rate_error"] < 0.1  # transposed, it would be 0.2
    assert scores["accuracy"] == 1
