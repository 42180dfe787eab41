"""Which stored fits this version would compute differently."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Change(NamedTuple):
    version: str  # the first with the new result
    pattern: str  # found in the description of each method, learner or noise that it touches
    reason: str


CHANGES = [
    Change("0.2.0", r"AutoBiquality\(|Rival\(", "AutoBiquality has new candidates and votes"),
    Change(
        "0.2.0",
        r"GLC\(estimator=(?!None|Logistic\(|SGDLogistic\(|TorchClassifier\()",
        "GLC's EM stops before it learns labels by heart, and applies class weights last",
    ),
    Change(
        "0.2.0", r"CalibratedClassifierCV\(.*Pipeline\(", "weights now reach a calibrated Pipeline"
    ),
    Change(
        "0.3.0",
        r"GLC\(.*(RandomForest|ExtraTrees)Classifier\(",
        "GLC's EM takes its steps with a part of a forest's trees",
    ),
    Change(
        "0.3.0",
        r"(AutoBiquality|Rival)\(.*(max_depth=|CatBoost)",
        "AutoBiquality has other candidates for trees",
    ),
    Change(
        "0.4.0",
        r"(RLL\(.*TorchClassifier\(.*|loss='unhinged', )module=(?!None)",
        "the unhinged loss of a network is bounded",
    ),
    Change("0.4.0", r"AutoBiquality\(|Rival\(", "AutoBiquality's probabilities are calibrated"),
    Change(
        "0.4.0",
        r"GLC\((?!.*(RandomForest|ExtraTrees)Classifier).*(max_depth=|CatBoost)",
        "GLC refits boosting once",
    ),
    Change(
        "0.4.0",
        r"(IRBL|GLC|Mixed)\(.*HistGradientBoosting",
        "a weighted fit of histogram boosting has other bins",
    ),
    Change(
        "0.4.0",
        r"; calls .*\b(IRBL|GLC|AutoBiquality|RLL|SGDLogistic|TorchClassifier|CCCNNaiveBayes)\b",
        "your code calls an estimator whose defaults have changed",
    ),
]


class NewSetting(NamedTuple):
    """One whose default computes otherwise than the versions that lacked it."""

    default: str
    as_before: str
    reason: str


_NEW_SETTINGS = {
    "trusted_sample": NewSetting("'auto'", "'random'", "trusted rows may be drawn by class"),
    "safeguard": NewSetting("True", "False", "GLC stops short of an optimum that would mislead"),
    "standardise": NewSetting("True", "False", "the SGD learners standardise their columns"),
}


def unnamed_settings(stored: str) -> list[str]:
    """Those that a stored description stands for, although it is too old to name them."""
    return [f"{name}={new.as_before}" for name, new in _lacking(stored).items()]


def with_new_defaults(stored: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """The parts that were stored without a setting, and now have it at its default; and why."""
    return {
        part: new.reason
        for part in sorted(stored.keys() & now.keys())
        for name, new in _lacking(stored[part]).items()
        if f"{name}={new.default}" in now[part]
    }


def _lacking(stored: str) -> dict[str, NewSetting]:
    return {name: new for name, new in _NEW_SETTINGS.items() if f"{name}=" not in stored}


def stale_parts(made_with: str, parts: Mapping[str, str]) -> dict[str, str]:
    """The parts whose results have changed since that version of the library, and why."""
    return {
        name: change.reason
        for change in CHANGES
        for name, description in parts.items()
        if is_older(made_with, change.version) and re.search(change.pattern, description)
    }


def is_older(version: str, than: str) -> bool:
    """An edited copy, whose version has a plus, is neither older nor newer than any other."""
    if "+" in version + than:
        return False
    first, second = ([*map(int, re.findall(r"\d+", text))] for text in (version, than))
    return first < second
