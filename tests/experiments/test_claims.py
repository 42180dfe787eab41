import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import ttest_rel

from irbl_lib.experiments import claims

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "notebooks/results"


@pytest.fixture
def swapped(tmp_path):
    """The stored results, with the scores of two methods exchanged in one grid."""

    def swap(folder, first, second):
        shutil.copytree(RESULTS, tmp_path, dirs_exist_ok=True)
        runs = pd.read_csv(tmp_path / folder / "runs.csv")
        runs["method"] = runs["method"].replace({first: second, second: first})
        runs.to_csv(tmp_path / folder / "runs.csv", index=False)
        return tmp_path

    return swap


def verdicts(results):
    return {c.statement: c.verdict for c in claims.by_paper(results)["The IRBL paper"].values()}


def test_verdicts_follow_the_results(swapped):
    before, after = verdicts(RESULTS), verdicts(swapped("table2", "irbl", "rll"))
    changed = [statement for statement in before if before[statement] != after[statement]]
    assert len(changed) == 4
    assert {after[statement] for statement in changed} == {claims.NOT_REPRODUCED}


def test_advice_that_the_results_contradict_is_an_error(swapped):
    assert len(claims.guide(RESULTS)) == 6
    with pytest.raises(ValueError, match="no longer support the advice on 'Some trusted labels"):
        claims.guide(swapped("converged/logistic", "auto", "mixed"))


def test_the_headline_interval_runs_over_data_sets():
    runs = pd.read_csv(RESULTS / "converged/logistic/runs.csv")
    means = 100 * runs.pivot_table("accuracy", "dataset", "method")
    low, high = ttest_rel(means["auto"], means["trusted"]).confidence_interval()
    expected = f"{(low + high) / 2:+.1f}\xa0±\xa0{(high - low) / 2:.1f}"
    assert expected in claims.headlines(RESULTS)[2]
    assert claims.guide(RESULTS)["Evidence"][0].startswith(expected)


def test_headlines_that_the_results_contradict_are_an_error(swapped):
    with pytest.raises(ValueError, match="no longer support the headlines"):
        claims.headlines(swapped("converged/sgd", "irbl", "trusted"))


def test_the_book_flags_what_more_sets_overturn_and_goes_on(swapped):
    results = swapped("converged/logistic", "auto", "mixed")
    headlines = claims.headlines(results, strict=False)
    advice = claims.guide(results, strict=False)["Evidence"]
    assert [n for n, line in enumerate(headlines) if "no longer" in line] == [2]
    assert [n for n, line in enumerate(advice) if "no longer" in line] == [0, 3]


def test_a_table_that_does_not_reproduce_is_a_finding(swapped):
    assert "table reproduces" in claims.headlines(RESULTS)[0]
    assert "table does not reproduce" in claims.headlines(swapped("table2", "irbl", "rll"))[0]


def test_the_readme_repeats_the_computed_headlines():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    for line in claims.headlines(RESULTS):
        assert " ".join(line.split()) in readme
