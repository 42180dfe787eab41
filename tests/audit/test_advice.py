"""The report's sentences, for figures on either side of each boundary."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from irbl_lib import audit
from irbl_lib._audit import _next_step


@pytest.fixture(scope="module")
def report():
    """1,000 rows, of which 200 are verified; a fifth of the labels are wrong."""
    rng = np.random.default_rng(0)
    truth = np.arange(1000) % 2
    X = pd.DataFrame(rng.normal(size=(1000, 6)) + 2 * truth[:, None]).add_prefix("column ")
    verified = np.where(np.arange(1000) < 200, truth, np.nan)
    return audit(X, truth ^ (rng.random(1000) < 0.2), verified=verified, random_state=0)


def with_most_left(report, most):
    return replace(
        report, corrected_error=pd.Series([0, 0, most / 1000], ["estimate", "low", "high"])
    )


@pytest.mark.parametrize(
    ("most_left", "advice"),
    [
        (9, "You can stop. .* Up to 9 labels are still wrong: at most 1%"),
        (11, "You can stop. .* Up to 11 labels are still wrong, but under one check in ten"),
        (150, "Check the rows .* Up to 150 labels are still wrong, and 100 checks should mend"),
    ],
)
def test_there_is_one_piece_of_advice_on_what_to_do_next(report, most_left, advice):
    said = str(with_most_left(report, most_left))
    assert re.search(rf"What next\? {advice}", said)
    assert said.count("stop") == advice.count("stop")


def test_checking_the_last_rows_is_said_to_mend_all_that_remain(report):
    whole = replace(report, _details=report._details._replace(batch=800))
    facts = whole._facts()
    assert _next_step._mended_by_a_round(facts) == pytest.approx(facts.still_wrong, abs=1e-3)


@pytest.mark.parametrize(
    ("low", "high", "is_small"), [(-0.008, 0.008, True), (-0.008, 0.013, False), (-0.013, 0, False)]
)
def test_less_than_a_point_is_said_only_if_both_ends_are_within_one(report, low, high, is_small):
    said = str(replace(report, gain=pd.Series([0, low, high])))
    assert ("By less than a point" in said) == is_small


@pytest.mark.parametrize(("high", "written"), [(0.009, "+0.10 to +0.90"), (0.014, "+0.1 to +1.4")])
def test_a_narrow_gain_gets_a_second_decimal(report, high, written):
    assert f"({written})" in str(replace(report, gain=pd.Series([0.005, 0.001, high])))


@pytest.mark.parametrize(
    ("hits", "total", "score", "is_named"),
    [
        (0, 4, 0.95, False),
        (0, 6, 0.95, True),
        (9, 20, 0.95, True),
        (11, 20, 0.95, False),
        (8, 20, 0.65, True),
        (8, 20, 0.55, False),
    ],
)
def test_a_class_is_named_if_it_is_mostly_missed_and_the_score_hides_that(
    report, hits, total, score, is_named
):
    found = report._details.findings
    true = np.where(found.rows.random, np.arange(1000) < total, -1)
    predicted = {"auto": (np.arange(200) < hits).astype(int)}
    found = found._replace(rows=replace(found.rows, true=true), predicted=predicted)
    changed = replace(
        report,
        comparison=report.comparison.assign(score=score),
        _details=report._details._replace(findings=found),
    )
    assert (f"finds only {hits} of the {total} rows of class 1" in str(changed)) == is_named


def test_a_notebook_shows_a_few_suspects_and_the_saved_page_more(report, tmp_path):
    report.save(tmp_path)
    pages = [report._repr_html_(), (tmp_path / "report.html").read_text(encoding="utf-8")]
    sections = [section for page in pages for section in page.split("Merely doubtful")]
    assert [section.count('class="suspect"') for section in sections] == [3, 3, 24, 12]
    assert "column 3" in pages[0]
    assert "column 4" not in pages[0]
