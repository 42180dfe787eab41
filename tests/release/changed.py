"""Small audits with what format 2 allowed or guessed. To store them, with that release importable:

python tests/release/changed.py tests/release/0.3.0/changed
"""

import json
import sys
from pathlib import Path
from runpy import run_path

import openpyxl
import pandas as pd

from irbl_lib import audit_file

fruit = run_path(str(Path(__file__).with_name("sheets.py")))["fruit"]
TABLE, TRUTH = (each[:80] for each in fruit())
CASES = {
    "mended": ("fruit.csv", {"id": "id"}),
    "capitals": ("fruit.csv", {}),
    "renamed": ("fruit.csv", {}),
    "added": ("fruit.csv", {}),
    "twins": ("fruit.csv", {"ignore": ["id"]}),
    "workbook": ("fruit.xlsx", {}),
    "postcodes": ("fruit.xlsx", {"id": "id"}),
}


def audited(folder, case):
    file, options = CASES[case]
    out = folder / "audit"
    return audit_file(folder / file, "kind", out=out, batch=15, estimator="linear", **options)


def verified(report):
    answers = report.corrected.query("source == 'verified'")["corrected"]
    return {str(row): answer for row, answer in answers.items()}


def write(table, path):
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
        return
    table.assign(farm=table["farm"] + "_x000D_\nfield").to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    for cell in book.active["A"][1:]:
        cell.number_format = "00000"
    book.save(path)


def fill(path, truth, one_more=False):
    sheet = pd.read_csv(path, dtype=str, encoding="utf-8-sig")
    if one_more:
        sheet.loc[len(sheet), "row"] = str(truth.index.difference(sheet["row"].astype(int))[0])
    sheet.assign(verified=truth[sheet["row"].astype(int)].to_numpy()).to_csv(path, index=False)


def store(folder, case):
    table, truth, path = TABLE.copy(), TRUTH.copy(), folder / CASES[case][0]
    if case == "capitals":
        table.loc[::4, "kind"] = table["kind"].str.upper()
    if case == "twins":
        table.iloc[40:, 1:] = table.iloc[:40, 1:].to_numpy()
    folder.mkdir(parents=True)
    write(table, path)
    audited(folder, case)
    fill(folder / "audit/round-1.csv", truth, one_more=case == "added")
    if case == "mended":
        table["sugar"] += table.index % 2
    if case == "renamed":
        table, truth = table.replace("fig", "date"), truth.replace("fig", "date")
    write(table, path)
    audited(folder, case)
    fill(folder / "audit/round-2.csv", truth)
    (folder / "verified.json").write_text(json.dumps(verified(audited(folder, case))) + "\n")
    for output in (folder / "audit").iterdir():
        if not output.name.startswith("round") or output.suffix == ".xlsx":
            output.unlink()


if __name__ == "__main__":
    for name in CASES:
        store(Path(sys.argv[1], name), name)
