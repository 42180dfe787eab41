import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from irbl_lib.cli import _studies, app
from irbl_lib.experiments import nemenyi, read_runs, table2


@pytest.fixture
def nothing_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("IRBL_DATA_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("IRBL_DATA_MIRROR", raising=False)


def reproduce(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)], catch_exceptions=False)


def test_each_study_leaves_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(_studies, "STUDIES", ("table1", "figure1", "table2", "nemenyi"))
    assert (
        reproduce(
            "all", "--out", tmp_path, "--datasets", "breast, diabetes", "--seeds", 1
        ).exit_code
        == 0
    )
    for file in (
        *("table1/table1.csv", "figure1/figure1a_breast.png", "figure1/figure1b_diabetes.pdf"),
        *("table2/table2.md", "table2/table2.tex", "nemenyi/nemenyi.pdf", "nemenyi/ranks.csv"),
    ):
        assert (tmp_path / file).stat().st_size > 50
    assert "2 sets (breast, diabetes), 1 seed" in (tmp_path / "table2/table2.md").read_text()
    runs = read_runs(tmp_path / "table2")
    pd.testing.assert_frame_equal(runs, read_runs(tmp_path / "nemenyi"))
    assert len(runs.merge(read_runs(tmp_path / "figure1"))) == 2 * 11 * 5


@pytest.mark.usefixtures("nothing_downloaded")
def test_all_skips_a_study_whose_data_is_not_at_hand(tmp_path, monkeypatch):
    monkeypatch.setattr(_studies, "STUDIES", ("figure1", "table1"))
    result = reproduce("all", "--out", tmp_path)
    assert result.exit_code == 0
    assert "Skipped figure1" in result.stderr
    assert len(pd.read_csv(tmp_path / "table1/table1.csv")) == 5


@pytest.mark.usefixtures("nothing_downloaded")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["figure1"], "irbl data ad"),
        (["table2", "--datasets", "spma"], "No data set is named 'spma'"),
        (["table3"], "'table3' is not one of"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(tmp_path, arguments, message):
    command = [sys.executable, "-m", "irbl_lib.cli", "reproduce", *arguments, "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_the_authors_figures_are_printed_beside_ours(tmp_path, monkeypatch):
    monkeypatch.setattr(_studies, "STUDIES", ("table1", "table2", "nemenyi"))
    monkeypatch.setattr(table2.datasets, "at_hand", lambda name: name != "irbl-results")
    said = reproduce("all", "--out", tmp_path, "--datasets", "breast,diabetes", "--seeds", 1).stdout
    ours = pd.read_csv(tmp_path / "table2/table2.csv", index_col=["noise", "p", "method"])
    assert f"{ours.loc[('ncar', 0.02, 'irbl'), 'mean']:.2f} (83.46)" in said
    assert "their Table 2, on twenty sets" in said
    assert "768 (768)" in said
    assert re.search(r"IRBL +\d\.\d\d \(1\.70\) +\d\.\d\d \(1\.45\)", said)


def test_the_ranks_take_display_names(tmp_path):
    runs = read_runs(Path(__file__).parents[2] / "notebooks/results/table2").query("seed == 0")
    nemenyi.write(runs, tmp_path, names={"glc": "Mine $1", "ncar": "Even noise", "clean": "Ideal"})
    ranks = pd.read_csv(tmp_path / "ranks.csv", index_col="method")
    expected = nemenyi.rank(table2.summarise(runs, table2.BEST))["ncar"].mean_ranks
    assert ranks["Even noise"].to_dict() == pytest.approx(
        expected.rename({"glc": "Mine $1"}).to_dict()
    )
    with pytest.raises(ValueError, match="two methods the same name"):
        nemenyi.write(runs, tmp_path, names={"glc": "irbl"})
