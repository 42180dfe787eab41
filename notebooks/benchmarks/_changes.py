"""The error rate of a table that changes between rounds, through a real folder of sheets.

No count depends on the model. So a column stands in for its doubts, and nothing is fitted.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from irbl_lib._audit import _counted as counted
from irbl_lib._audit._folder._rounds import Rounds
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._read import read

ROWS = 1000
BATCH = 100
WRONG = 0.15
WORSE = 0.5  # the share of wrong labels in a bad delivery


def run(seed: int) -> pd.DataFrame:
    """Two rounds, and each change in turn; the rate right after it, and after one more round."""
    rng = np.random.default_rng(seed)
    table, found = _rows(ROWS, WRONG, rng), []
    with TemporaryDirectory() as scratch:
        start = Path(scratch, "start")
        for _ in range(2):
            _check_a_round(_open(table, start, seed), table, rng)
        table["checked"] = _open(table, start, seed).rows.verified
        for name, change in _changes(table, rng).items():
            folder, changed = shutil.copytree(start, Path(scratch, name)), change()
            rounds = _open(changed, folder, seed)
            found.append({"change": name, "rounds_since": 0, **_marks(rounds, changed)})
            _check_a_round(rounds, changed, rng)
            rounds = _open(changed, folder, seed)
            found.append({"change": name, "rounds_since": 1, **_marks(rounds, changed)})
    return pd.DataFrame(found)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Coverage and width are over the runs that gave a rate."""
    groups = runs.astype({"given": float, "unverified": float, "width": float}).groupby(
        ["change", "rounds_since"], sort=False
    )
    return groups.mean().assign(runs=groups.size()).reset_index()


def _changes(
    table: pd.DataFrame, rng: np.random.Generator
) -> dict[str, Callable[[], pd.DataFrame]]:
    def appended(size: int, wrong: float) -> pd.DataFrame:
        return pd.concat([table, _rows(size, wrong, rng)], ignore_index=True)

    was_found = table["checked"] & (table["label"] != table["true"])
    suspects = table[~table["checked"]].nlargest(BATCH, "doubt").index
    return {
        "sorted": lambda: table.sort_values("doubt"),
        "a tenth appended": lambda: appended(ROWS // 10, WRONG),
        "a tenth appended, worse": lambda: appended(ROWS // 10, WORSE),
        "doubled, worse": lambda: appended(ROWS, WORSE),
        "a third deleted": lambda: table[rng.random(ROWS) > 1 / 3],
        "found errors deleted": lambda: table[~was_found],
        "suspects deleted": lambda: table.drop(suspects),
        "answers pasted": lambda: table.assign(label=table["label"].mask(was_found, table["true"])),
    }


def _rows(size: int, wrong: float, rng: np.random.Generator) -> pd.DataFrame:
    true, is_wrong = rng.integers(2, size=size), rng.random(size) < wrong
    names = np.array(["cat", "dog"])
    doubt = (is_wrong + rng.normal(size=size)).round(8)
    return pd.DataFrame({"doubt": doubt, "label": names[true ^ is_wrong], "true": names[true]})


def _open(table: pd.DataFrame, folder: Path, seed: int) -> Rounds:
    file = folder.with_suffix(".csv")
    table[["doubt", "label"]].to_csv(file, index=False)
    return Rounds(read(Options(file, "label", folder, seed=seed), []), [])


def _check_a_round(rounds: Rounds, table: pd.DataFrame, rng: np.random.Generator) -> None:
    batch = counted.draw_batch(rounds.rows, rounds.data["doubt"].to_numpy(), BATCH, rng)
    rounds.plan(batch, [], restarts=False)
    rounds.save()
    path = rounds.folder / f"round-{rounds.open_round}.csv"
    path.with_suffix(".xlsx").unlink()
    sheet = pd.read_csv(path)
    answers = table["true"].to_numpy()[sheet["row"] - 2]  # the header is row 1
    sheet.assign(verified=answers).to_csv(path, index=False)


def _marks(rounds: Rounds, table: pd.DataFrame) -> dict[str, float]:
    """Whether each interval holds the truth of the table as it now is."""
    rates = counted.error_rate(rounds.rows)
    if rates["estimate"].isna().any():
        return {"has_rate": 0, "given": np.nan, "unverified": np.nan, "width": np.nan}
    is_wrong = (table["label"] != table["true"]).to_numpy()
    truth = np.array([is_wrong.mean(), is_wrong[~rounds.rows.verified[: len(table)]].mean()])
    holds = (rates["low"] - 1e-12 <= truth) & (truth <= rates["high"] + 1e-12)
    width = rates.loc["given", "high"] - rates.loc["given", "low"]
    return {"has_rate": 1, **holds.astype(float), "width": width}
