"""The stored runs of the study, by the names that a reader sees."""

from pathlib import Path

import pandas as pd

from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.grid._runs import read_runs

TITLES = {
    "sgd": "the paper's learner",
    "logistic": "logistic regression",
    "forest": "random forest",
    "boosting": "boosting",
}
SETTINGS = {
    ("ncar", 0.9): "5% wrong",
    ("ncar", 0.6): "20% wrong",
    ("ncar", 0.0): "coin tosses",
    ("nnar", 0.6): "boundary",
    ("uneven", 0.3): "one-sided",
    ("rule", 0.0): "a rule",
    ("easy trusted", 0.6): "easy rows trusted",
}


def read(folder: str | Path) -> dict[str, pd.DataFrame]:
    """The runs of each learner that the folder holds. The column ``setting`` names the noise."""
    held = [name for name in TITLES if Path(folder, name, "runs.csv").exists()]
    found = {name: read_named(Path(folder, name)) for name in held}
    if not found:
        raise ValueError(f"{folder} holds no run of `irbl reproduce learners`.")
    return found


def read_named(folder: Path) -> pd.DataFrame:
    runs = read_runs(folder)
    keys = zip(runs["noise"], runs["q"], strict=True)
    return runs.assign(setting=[SETTINGS.get(key, f"{key[0]} at {key[1]}") for key in keys])


def by_setting(runs: pd.DataFrame, method: str, score: str = "accuracy") -> pd.Series:
    """Under each noise, the method's ``Lead`` over trusted-only, with an interval over sets."""
    parts = {setting: runs[runs["setting"] == setting] for setting in SETTINGS.values()}
    met = {setting: part for setting, part in parts.items() if len(part)}
    return pd.Series({name: lead(part, method, "trusted", score) for name, part in met.items()})
