import csv
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest

from irbl_lib import audit
from irbl_lib._utils.spreadsheets import guarded

MARKUP, FORMULA = "<img src=x> é", "=1+1"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(biquality_data):
    X, y, _, truth = biquality_data(n=300, share=0)
    trusted = np.arange(300) < 60
    table = pd.DataFrame(X).assign(**{"@<i>key": [f"+<u>{row}" for row in range(300)]})
    table.index = pd.MultiIndex.from_product([["<s>", "b"], range(150)], names=["<em>", "score"])
    names = np.array([MARKUP, FORMULA], object)
    return audit(table, names[y], verified=np.where(trusted, names[truth], None), random_state=0)


def test_users_text_stays_text_in_the_pages(report, tmp_path):
    report.save(tmp_path)
    for html in (report._repr_html_(), (tmp_path / "report.html").read_text(encoding="utf-8")):
        page = Page(html)
        assert not page.tags & {"img", "i", "u", "s", "em", "script", "link"}
        assert all(text in page.text for text in (MARKUP, "@<i>key", "<em>"))
        assert f"{report.noise_rates['high'].iloc[0]:.1%}" in page.text


def test_the_csv_has_every_suspect_with_its_identifier_and_its_workbook_no_formula(
    report, tmp_path
):
    report.save(tmp_path)
    with (tmp_path / "suspects.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["<em>", "score (input)", "@<i>key", "given", "suggested", "score"]
    assert [float(row[5]) for row in rows] == pytest.approx(report.suspects["score"], abs=1e-9)
    assert {row[3] for row in rows} == {MARKUP, FORMULA}
    assert all(row[2] == f"+<u>{int(row[1]) + 150 * (row[0] == 'b')}" for row in rows)
    cells = [
        cell for row in openpyxl.load_workbook(tmp_path / "suspects.xlsx").active for cell in row
    ]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("-1", "-1"),
        ("-1+A1", "'-1+A1"),
        (" =A1", "' =A1"),
        ("a;=A1", "a;'=A1"),
        ("a-b", "a-b"),
        ("a\n- b", "a\n- b"),
        ("a;@SUM(1)", "a;'@SUM(1)"),
    ],
)
def test_only_what_could_be_a_formula_gets_an_apostrophe(text, written):
    assert guarded(text) == written


@pytest.mark.parametrize(
    ("gain", "answer"),
    [
        ((0.05, 0.01, 0.09), "Yes."),
        ((-0.05, -0.09, -0.01), "No."),
        ((0.02, -0.01, 0.05), "The verified rows cannot tell."),
        ((-0.138, -0.3, 0.005), "The verified rows cannot tell."),
        ((0.001, -0.002, 0.004), "By less than a point"),
    ],
)
def test_the_answer_follows_the_interval(report, gain, answer):
    assert f"help? {answer}" in str(replace(report, gain=pd.Series(gain)))
