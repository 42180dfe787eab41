"""The widget's buttons, without a browser. `tests/book/test_lab.py` clicks them in one."""

import shutil

import pytest

from irbl_lib import check_rows


class Screen:
    def __init__(self):
        self.status, self.classes, self.others, self.row = check_rows().children

    def click(self, *names):
        for name in names:
            controls = (*self.classes.children, *self.others.children)
            next(each for each in controls if each.description == name).click()


def test_answers_skips_and_undoing_are_saved_at_once(new_job):
    job = new_job(["fig", "=pear", "<b>quince"])
    job.write(job.table.assign(note="<script>"))
    job.run()
    ids, sheets = job.filled(1)["id"], job.files()
    screen = Screen()
    assert f">{ids[0]}<" in screen.row.value
    assert "<script>" not in screen.row.value
    screen.click("fig", "Undo", "=pear", "Skip", "fig", "Undo")
    screen = Screen()
    assert "2 of 60 saved, 1 of them skipped" in screen.status.value
    screen.others.children[2].value = "plum"
    screen.click("Use this class", "plum")
    assert sheets.items() < job.files().items()
    assert job.verified(job.run()) == {ids[0]: "=pear", ids[2]: "plum", ids[3]: "plum"}


def test_a_typed_class_gets_no_second_button_and_the_last_answer_shows(job):
    job.run()
    screen = Screen()
    screen.others.children[2].value = " Fig"
    screen.click("Use this class")
    assert [each.description for each in screen.classes.children] == ["fig", "pear", "quince"]
    assert f"Last saved: row {job.filled(1)['row'][0]}, fig." in screen.row.value


def test_a_whole_round_counts_as_a_sheet_does(job):
    job.run(batch=20)
    screen = Screen()
    screen.click(*job.filled(1)["verified"])
    assert "run the audit again" in screen.status.value
    report = job.run()
    assert "counted on 20 random rows" in str(report)
    assert job.are_right(report)
    assert "Round 2: 0 of" in Screen().status.value


def test_a_row_that_was_answered_elsewhere_keeps_that_answer(job):
    job.run()
    first, second = Screen(), Screen()
    first.click("fig")
    second.click("pear")
    assert "answered elsewhere" in second.status.value
    second.click("quince")
    ids = job.filled(1)["id"]
    assert job.verified(job.run()) == {ids[0]: "fig", ids[1]: "quince"}


def test_it_saves_nothing_into_another_audit(job):
    with pytest.raises(ValueError, match="Run audit_file first"):
        check_rows()
    job.run()
    screen = Screen()
    shutil.rmtree("audit")
    job.run(seed=1)
    screen.click("fig")
    assert "Not saved" in screen.status.value
    assert job.verified(job.run()) == {}


def test_a_second_click_on_one_button_answers_nothing(job):
    job.run()
    fig = Screen().classes.children[0]
    fig.click()
    fig.click()
    assert len(job.verified(job.run())) == 1


def test_another_class_can_be_left_and_taken_back(job):
    job.run()
    screen = Screen()
    box = screen.others.children[2]
    for typed, button in ("plmu", "Use this class"), ("never mind", "fig"), ("f", "Use this class"):
        box.value = typed
        screen.click(button)
    assert "2 of 60 saved" in screen.status.value
    assert "abbreviation" in screen.status.value
    screen.click("Take back plmu")
    assert box.value == ""
    assert [each.description for each in screen.classes.children] == ["fig", "pear", "quince"]
    assert job.verified(job.run()) == {job.filled(1)["id"][1]: "fig"}


def test_a_notebook_is_pointed_to_the_buttons_and_a_terminal_to_the_workbook(job):
    report = job.run()
    assert "check_rows(" in report._repr_html_()
    assert "round-1.xlsx" not in report._repr_html_()
    assert "round-1.xlsx" in str(report)
