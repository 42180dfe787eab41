"""What the notebooks use for their settings, their exercises and a reader's own file."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import (
    Answer,
    Number,
    OneOf,
    SomeOf,
    StopError,
    Whole,
    _download,
    _exercises,
    audit_own,
    check_settings,
    solution,
    working,
)
from irbl_lib import check_rows


def test_a_setting_is_put_in_its_plain_form():
    names = {"N": 1e3, "SET": " Spam", "SETS": "spam"}
    check_settings(names, N=Whole(1, 2000), SET=OneOf(["spam"]), SETS=SomeOf(["ad", "spam"]))
    assert repr(names) == "{'N': 1000, 'SET': 'spam', 'SETS': ['spam']}"


def test_a_decimal_comma_is_named_in_one_line():
    with pytest.raises(StopError) as stop:
        check_settings({"Q": (0, 8)}, Q=Number(0, 1))
    [line] = stop.value._render_traceback_()
    assert line.startswith(
        "Q must be a number from 0 to 1; it is (0, 8). In a number, write a point"
    )


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (Answer(0.26, "", 0.005), [0.26, 0.265, np.float32(0.26)], [0.27, "0.26", (0, 26), None]),
        (Answer(np.False_, ""), ["No", False], ["yes", True, 0.5]),
        (Answer("irbl", ""), ["IRBL", " irbl"], ["glc", 1]),
    ],
)
def test_what_an_answer_accepts(answer, right, wrong):
    assert [answer.accepts(each) for each in right + wrong] == [True] * len(right) + [False] * len(
        wrong
    )


@pytest.mark.parametrize(
    ("value", "given", "advice"),
    [
        (0.987, 98.7, "not in per cent"),
        (0.987, 0.98, "close. It must be right to within 0.005"),
        (0.987, "0.987", "one number, such as 0.25, with no quotation marks"),
        (np.int64(3), "fewer", "one whole number"),
        (0.987, 0.5, "The hint."),
        (0.0, 0.4, "The hint."),
    ],
)
def test_a_slip_of_form_gets_no_hint_about_the_method(value, given, advice):
    assert advice in Answer(value, "The hint.", 0.005).advice(given)


def test_a_reader_sees_a_solutions_working_alone():
    source = """@solution
def exercise():
    for n in 1, 2:
        total = n  # the last
    say(
        "It is two."
    )
    assert total == 2
    if DEFAULTS:
        assert total > 1
    return {"total": Answer(total, "Count.")}"""
    assert working(source) == "for n in 1, 2:\n    total = n  # the last"


def test_a_solution_waits_in_jupyterlab_and_runs_in_the_build(monkeypatch):
    def work():
        runs.append(1)
        return {"n": Answer(2, "Count again.")}

    runs, said = [], []
    monkeypatch.setattr(_exercises, "say", said.append)
    exercise = solution(work)
    exercise.check(n=...)
    assert runs == []
    exercise.check(n=3)
    exercise.check(n=2)
    assert (runs, said[1:]) == (
        [1],
        ["- ✗ `n` is not right yet. Count again.", "- ✓ `n` is right."],
    )
    monkeypatch.setenv("IRBL_BOOK", "1")
    with pytest.raises(AssertionError, match="other answers"):
        solution(work).check(m=...)
    assert runs == [1, 1]


@pytest.fixture
def table(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    grams = np.random.default_rng(0).normal(150, 30, 100).round(1)
    table = pd.DataFrame({"grams": grams, "kind": np.where(grams > 150, "pear", "fig")})
    table.to_csv("../fruit.csv", index=False)
    audit_own("fruit.csv", "kind", "audit", estimator="linear")
    check_rows().children[1].children[0].click()
    return table


@pytest.mark.parametrize(
    ("file", "label", "advice"),
    [
        ("fruits.csv", "kind", "Drag it into the file browser, or change FILE"),
        ("fruit.csv", "kinds", "Did you mean 'kind'.*Change LABEL"),
        ("second.csv", "kind", "For another table, use another FOLDER"),
    ],
)
def test_a_slip_with_ones_own_file_says_what_to_do(table, file, label, advice):
    table.assign(grams=-table["grams"]).to_csv("second.csv", index=False)
    with pytest.raises(StopError, match=advice):
        audit_own(file, label, "audit")


@pytest.mark.usefixtures("table")
def test_uploaded_work_never_replaces_a_folder():
    Path("audit.zip").write_bytes(_download._packed(Path("../fruit.csv"), Path("audit")))
    with pytest.raises(StopError, match=r"Both audit\.zip and the folder audit hold an audit"):
        audit_own("fruit.csv", "kind", "audit")
    shutil.rmtree("audit")
    Path("../fruit.csv").unlink()
    for _ in range(2):
        report = audit_own("fruit.csv", "kind", "audit", estimator="linear")
        assert (report.corrected["source"] == "verified").sum() == 1
