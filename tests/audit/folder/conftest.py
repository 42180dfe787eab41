from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from irbl_lib import audit_file


class Job:
    """A table in the working folder, its true labels by identifier, and a checker who is right."""

    def __init__(self, classes=("fig", "pear", "quince"), size=400, wrong=0.2):
        self.classes, self.rng = np.array(classes, object), np.random.default_rng(0)
        self.truth = pd.Series(dtype=object)
        self.table = self.more(size, wrong)
        self.write()

    def more(self, size, wrong):
        n_classes = len(self.classes)
        true = self.rng.integers(n_classes, size=size)
        shift = self.rng.integers(1, n_classes, size) * (self.rng.random(size) < wrong)
        ids = [f"k{len(self.truth) + row}" for row in range(size)]
        self.truth = pd.Series(
            [*self.truth, *self.classes[true]], [*self.truth.index, *ids], object
        )
        columns = {
            "id": ids,
            "grams": self.rng.normal(60 + 50 * true, 12).round(2),
            "sugar": self.rng.normal(size=size).round(3),
            "kind": self.classes[(true + shift) % n_classes],
        }
        return pd.DataFrame(columns)

    def write(self, table=None, **options):
        self.table = self.table if table is None else table.reset_index(drop=True)
        self.table.to_csv("fruit.csv", index=False, **options)

    def run(self, file="fruit.csv", **options):
        return audit_file(file, "kind", **{"batch": 60, "estimator": "linear", **options})

    def filled(self, number):
        sheet = self.read(f"audit/round-{number}.csv")
        if "id" not in sheet:  # it is ignored
            return sheet.assign(
                verified=self.truth[self.table["id"][sheet["row"].astype(int) - 2]].to_numpy()
            )
        return sheet.assign(verified=self.truth[sheet["id"]].to_numpy())

    def fill(self, number):
        self.filled(number).to_csv(f"audit/round-{number}.csv", index=False)

    def fill_workbook(self, number, answer=lambda true: true):
        book = openpyxl.load_workbook(f"audit/round-{number}.xlsx")
        header, *rows = book.active.iter_rows(min_row=2)
        names = [cell.value for cell in header]
        for row in rows:
            row[names.index("verified")].value = answer(self.truth[row[names.index("id")].value])
        book.save(f"audit/round-{number}.xlsx")

    def after(self, n_rounds, **options):
        for number in range(1, n_rounds + 1):
            self.run(**options)
            self.fill(number)
        return self.run(**options)

    def verified(self, report):
        """The report's answers, by identifier."""
        corrected = report.corrected.set_axis(self.table["id"])
        return corrected["corrected"][corrected["source"] == "verified"].to_dict()

    def are_right(self, report):
        answers = self.verified(report)
        return answers == self.truth[list(answers)].to_dict()

    @staticmethod
    def read(path):
        options = {"dtype": str, "keep_default_na": False, "encoding": "utf-8-sig"}
        return pd.read_csv(path, sep=None, engine="python", **options)

    @staticmethod
    def files():
        return {path.name: path.read_bytes() for path in Path("audit").glob("[!.]*")}


@pytest.fixture
def new_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Job


@pytest.fixture
def job(new_job):
    return new_job()
