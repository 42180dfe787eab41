"""The verdicts on the IRBL paper can fail, and follow the sets that were run."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import claims
from claims import _irbl
from claims._claim import FAILS, HOLDS, NEEDS_A_CONDITION, NOT_SHOWN, in_cases
from irbl_lib import IRBL
from irbl_lib.experiments.compare import Lead
from irbl_lib.experiments.published import nodet

RESULTS = Path(__file__).parents[2] / "notebooks/results"


def claim(words, results=RESULTS):
    (found,) = (each for each in _irbl.claims(results) if words in each.statement)
    return found


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(RESULTS, tmp_path / "results")


def test_wrong_weights_in_the_library_overturn_the_verdict_on_reweighting(monkeypatch):
    assert claim("ratio of the two concepts").verdict == claims.REPRODUCED
    fit = IRBL.fit
    monkeypatch.setattr(IRBL, "fit", lambda self, *data: fit(self.set_params(max_weight=1), *data))
    assert claim("ratio of the two concepts").verdict == claims.NOT_REPRODUCED


def test_the_choice_of_method_is_judged_over_data_sets(results):
    paths = [results / f"learners/{name}/runs.csv" for name in ("logistic", "forest", "boosting")]
    runs = pd.read_csv(paths[0])
    means = 100 * runs.pivot_table("accuracy", "dataset", "method")
    high = ttest_rel(means["irbl"], means["glc"]).confidence_interval().high
    for loss, verdict in (high - 0.01, NOT_SHOWN), (high + 0.01, FAILS):
        accuracy = runs["accuracy"] - (runs["method"] == "irbl") * loss / 100
        accuracy[~runs["method"].isin(["irbl", "glc"])] = 0.5  # so that GLC alone decides
        for path in paths:
            runs.assign(accuracy=accuracy).to_csv(path, index=False)
        assert claim("method to choose", results).beyond.verdict == verdict


@pytest.mark.parametrize(
    ("points", "verdict"),
    [([2, 3], HOLDS), ([2, -3], NEEDS_A_CONDITION), ([0, -3], FAILS), ([0.9, -0.9], NOT_SHOWN)],
)
def test_one_rule_judges_a_lead_in_its_cases(points, verdict):
    assert in_cases({str(each): Lead(each, half=1) for each in points}) == verdict


def test_the_sets_that_we_lack_are_read_from_the_results(results):
    nodet.TABLE1.drop(["ad", "zebra"]).to_csv(results / "table1/table1.csv")
    assert "18 sets (we lack ad, zebra)" in claim("Table 1", results).evidence


def test_the_quartiles_read_from_the_drawing_are_in_order_and_near_the_theory():
    boxes = nodet.FIGURE1B.dropna()
    assert (np.diff(boxes[["q1", "median", "q3"]]) > 0).all()
    median = boxes.loc["unchanged", "median"]
    np.testing.assert_allclose(median, 2 / (1 + median.index), atol=0.13)
