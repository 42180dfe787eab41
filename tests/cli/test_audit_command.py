import os
import re
import sys

import numpy as np
import pandas as pd
import pytest

from irbl_lib.cli import main


@pytest.fixture
def table(biquality_data):
    X, y, trusted, _ = biquality_data(n=200)
    X[150], y[150] = [9, -9, 0], 0  # far inside class 1
    columns = {"id": np.arange(200) + 700, "a": X[:, 0].round(4), "b": X[:, 1].round(4)}
    labels = {"kind": np.array(["pêche", "fig"])[y], "seen": np.where(trusted, "x", "")}
    return pd.DataFrame(columns | labels)


@pytest.fixture
def run(monkeypatch):
    def run_audit(file, out, *more):
        options = ["--label", "kind", "--trusted", "seen", "--out", str(out), *more]
        monkeypatch.setattr(sys, "argv", ["irbl", "audit", str(file), *options])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return run_audit


def test_three_forms_of_a_table_give_one_result(table, run, tmp_path, capsys):
    table.to_csv(tmp_path / "plain.csv", index=False)
    table.to_excel(tmp_path / "book.xlsx", index=False, startrow=2)
    european = "Harvest\r\n\r\n" + table.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "european.csv").write_bytes(european.encode("cp1252"))
    found = []
    for name, first_row in {"plain.csv": 2, "book.xlsx": 4, "european.csv": 4}.items():
        assert not run(tmp_path / name, tmp_path / "out")
        suspects = pd.read_csv(tmp_path / "out" / "suspects.csv")
        assert suspects.iloc[0].tolist()[:4] == [150 + first_row, 850, "pêche", "fig"]
        found.append(suspects.drop(columns="row"))
    assert found[0].equals(found[1])
    assert found[0].equals(found[2])
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for text in (capsys.readouterr().out, page):
        assert "read as Windows-1252" in text
        assert "probably an identifier" in text


@pytest.mark.parametrize("out", [".", "link", "new/.."])
def test_the_input_is_never_overwritten(table, run, tmp_path, out):
    path = tmp_path / "suspects.csv"
    table.to_csv(path, index=False)
    if out == "link":
        if os.name != "posix":
            pytest.skip("a symbolic link needs privileges here")
        (tmp_path / "link").symlink_to(tmp_path)
    before = path.read_bytes()
    assert not run(path, tmp_path / out)
    assert "would overwrite the input" in run(tmp_path / "corrected.csv", tmp_path / out)
    assert "must name a folder" in run(path, path)
    assert path.read_bytes() == before


def test_an_identifier_beside_a_blank_is_written_as_it_was(table, run, tmp_path):
    table.astype({"id": "Int64"}).replace({"id": {701: None}}).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert not run(tmp_path / "t.csv", tmp_path / "out")
    for name in ("suspects.csv", "corrected.csv", "report.html"):
        assert re.search(r"\b850\b(?!\.)", (tmp_path / "out" / name).read_text("utf-8"))


def test_a_refusal_is_a_message_and_writes_nothing(table, run, tmp_path):
    path, out = tmp_path / "table.csv", tmp_path / "out"
    assert "There is no file" in run(path, out)
    table.to_csv(path, index=False)
    assert "No column is left" in run(path, out, "--ignore", "a", "--ignore", "b")
    assert not out.exists()
