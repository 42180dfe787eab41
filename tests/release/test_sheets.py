"""An audit that a release began goes on, with every answer and the same count."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import pandas as pd
import pytest

from irbl_lib import audit_file

HERE = Path(__file__).parent
sheets = run_path(str(HERE / "sheets.py"))
changed = run_path(str(HERE / "changed.py"))
FOLDERS = sorted(HERE.glob("*/sheets"))
FORMAT_1 = HERE / "0.2.0/sheets"
each_release = pytest.mark.parametrize("stored", FOLDERS, ids=lambda path: path.parent.name)


def count_of_wrong_labels(printed):
    return re.search("How many labels are wrong.*", printed.decode())[0]


def verified(folder):
    table = pd.read_csv(folder / "audit/corrected.csv", encoding="utf-8-sig")
    return table.query("source == 'verified'").set_index("id")["corrected"]


@each_release
def test_it_keeps_its_answers_its_rate_and_its_sheets(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "copy")
    printed = sheets["run_command"](folder)
    released = (stored / "printed.txt").read_bytes()
    assert count_of_wrong_labels(printed) == count_of_wrong_labels(released)
    assert len(verified(folder)) == 100
    assert verified(folder).equals(verified(stored))
    for sheet in (stored / "audit").glob("round-*"):
        assert (folder / "audit" / sheet.name).read_bytes() == sheet.read_bytes()


@each_release
def test_its_open_sheet_can_be_filled(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "copy")
    third, (table, truth) = folder / "audit/round-3.csv", sheets["fruit"]()
    sheets["filled"](third, truth).to_csv(third, index=False)
    sheets["run_command"](folder)
    answers = verified(folder)
    assert len(answers) == 150
    assert answers.tolist() == truth.set_axis(table["id"])[answers.index].tolist()
    assert (folder / "audit/round-4.csv").exists()


KILL = """
import os, pathlib, sys
from irbl_lib.cli import main
replace, left = pathlib.Path.replace, int(sys.argv.pop())
def die_in_mid_write(partial, path):
    global left
    left -= 1
    if not left:
        os.truncate(partial, 30)
        os.kill(os.getpid(), 9)
    return replace(partial, path)
pathlib.Path.replace = die_in_mid_write
main()
"""


def audited(folder, **options):
    file, out = folder / "fruit.csv", folder / "audit"
    return audit_file(file, "kind", out=out, batch=50, estimator="linear", **options)


@pytest.mark.skipif(os.name != "posix", reason="uses a POSIX signal")
@pytest.mark.parametrize("nth_write", [1, 2, 3])  # the old record's copy, the new one, a workbook
def test_a_kill_during_the_migration_loses_nothing(tmp_path, nth_write):
    folder = shutil.copytree(FORMAT_1, tmp_path / "copy")
    command = [sys.executable, "-c", KILL, *sheets["COMMAND"], str(nth_write)]
    assert subprocess.run(command, cwd=folder).returncode == -9
    printed = str(audited(folder)).encode()
    assert count_of_wrong_labels(printed) == count_of_wrong_labels(
        (FORMAT_1 / "printed.txt").read_bytes()
    )
    assert verified(folder).equals(verified(FORMAT_1))


@each_release
def test_rows_may_be_appended_before_the_first_run_and_sorted_after_it(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "copy")
    table = sheets["fruit"]()[0]
    table = pd.concat([table, table[:20].assign(id=range(20))])
    for each in table, table[::-1]:
        each.to_csv(folder / "fruit.csv", index=False)
        audited(folder)
        assert verified(folder).to_dict() == verified(stored).to_dict()


def test_a_table_sorted_before_the_migration_is_refused_and_can_be_recovered(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "copy")
    sheets["fruit"]()[0][::-1].to_csv(folder / "fruit.csv", index=False)
    with pytest.raises(ValueError, match=r"knew rows by their numbers.*--recover"):
        audited(folder)
    audited(folder, recover=True)
    assert verified(folder).to_dict() == verified(FORMAT_1).to_dict()


@pytest.mark.parametrize("case", changed["CASES"])
def test_format_2_keeps_each_answer_that_it_had_matched(case, tmp_path):
    folder = shutil.copytree(HERE / "0.3.0/changed" / case, tmp_path / "copy")
    released = json.loads((folder / "verified.json").read_bytes())
    assert len(released) >= 30
    for _ in "the migration", "the run after it":
        assert changed["verified"](changed["audited"](folder, case)) == released
    assert (folder / "audit/rounds.format-2.json").exists()
