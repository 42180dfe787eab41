"""An audit after two filled rounds. To store it, with that release importable:

python tests/release/sheets.py tests/release/VERSION/sheets
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

ROWS = 300
FIRST_ROW = 2  # as a spreadsheet numbers the one under the header
COMMAND = ["audit", "fruit.csv", "--label", "kind", "--batch", "50"]


def fruit():
    """A made-up table in which a fifth of the labels were drawn again, and its true labels."""
    rng = np.random.default_rng(0)
    kinds, true = np.array(["fig", "pêche", "quince"]), rng.integers(3, size=ROWS)
    given = np.where(rng.random(ROWS) < 0.2, rng.integers(3, size=ROWS), true)
    columns = {
        "id": np.arange(ROWS) + 700,
        "grams": rng.normal(60 + 50 * true, 15).round(1),
        "sugar": rng.normal(16 - 3 * true, 2).round(2),
        "farm": rng.choice(["north", "south"], ROWS),
        "kind": kinds[given],
    }
    return pd.DataFrame(columns), pd.Series(kinds[true], np.arange(ROWS) + FIRST_ROW)


def run_command(folder):
    command = [sys.executable, "-m", "irbl_lib.cli", *COMMAND]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def filled(path, truth):
    sheet = pd.read_csv(path, dtype=str, encoding="utf-8-sig")
    return sheet.assign(verified=truth[sheet["row"].astype(int)].to_numpy())


def fill_workbook(path, truth):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows(min_row=2)  # under the instructions
    names = [cell.value for cell in header]
    for row in rows:
        row[names.index("verified")].value = truth[int(row[names.index("row")].value)]
    book.save(path)


if __name__ == "__main__":
    folder, (table, truth) = Path(sys.argv[1]), fruit()
    first = folder / "audit/round-1.csv"
    folder.mkdir(parents=True)
    table.to_csv(folder / "fruit.csv", index=False)
    run_command(folder)
    filled(first, truth).to_csv(first, index=False, sep=";", encoding="cp1252")  # as Excel does
    run_command(folder)
    fill_workbook(folder / "audit/round-2.xlsx", truth)
    (folder / "printed.txt").write_bytes(run_command(folder))
