import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import claims

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "notebooks/results"
TREES = ("forest", "boosting")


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
    assert len(changed) == 5
    assert {after[statement] for statement in changed} == {claims.NOT_REPRODUCED}


def test_advice_that_the_results_contradict_is_an_error(swapped):
    assert claims.guide(RESULTS)["Evidence"].str.contains("regression|boosting|Bayes").all()
    with pytest.raises(ValueError, match="no longer support the advice on 'Up to a few hundred"):
        claims.guide(swapped("sizes/boosting-all", "auto", "mixed"))


def test_a_headline_quotes_the_whole_range_over_noises_and_learners():
    runs = pd.concat(
        {name: pd.read_csv(RESULTS / f"learners/{name}/runs.csv") for name in TREES}, names=["tree"]
    )
    means = 100 * runs.reset_index().pivot_table("accuracy", ["tree", "noise", "q"], "method")
    gains = means["irbl"] - means["trusted"]
    line = claims.headlines(RESULTS)[1]
    for name in TREES:
        assert f"from −{-gains[name].min():.1f} to +{gains[name].max():.1f}" in line


def test_each_of_five_headlines_names_its_learner_its_noise_and_its_rows():
    lines = claims.headlines(RESULTS)
    assert len(lines) == 5
    for line in lines:
        assert re.search("linear learner|regression|boosting|Bayes", line), line
        assert re.search("errors|wrong|mislabelled", line), line
        assert re.search(r"\d (training )?rows", line), line


def test_headlines_that_the_results_contradict_are_an_error(swapped):
    with pytest.raises(ValueError, match="no longer support the headlines"):
        claims.headlines(swapped("learners/sgd", "irbl", "trusted"))


def test_the_book_flags_what_more_sets_overturn_and_goes_on(swapped):
    results = swapped("sizes/boosting-all", "auto", "mixed")
    headlines = claims.headlines(results, strict=False)
    advice = claims.guide(results, strict=False)["Evidence"]
    assert [n for n, line in enumerate(headlines) if "no longer" in line] == [2]
    assert [n for n, line in enumerate(advice) if "no longer" in line] == [0]


def test_a_table_that_does_not_reproduce_is_a_finding(swapped):
    assert "table reproduces" in claims.headlines(RESULTS)[0]
    assert "table does not reproduce" in claims.headlines(swapped("table2", "irbl", "rll"))[0]


def test_the_readme_repeats_the_computed_headlines():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    for line in claims.headlines(RESULTS):
        assert " ".join(line.split()) in readme
