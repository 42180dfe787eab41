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
]


def stale_parts(made_with: str, parts: Mapping[str, str]) -> dict[str, str]:
    """The parts whose results have changed since that version of the library, and why."""
    return {
        name: change.reason
        for change in CHANGES
        for name, description in parts.items()
        if is_older(made_with, change.version) and re.search(change.pattern, description)
    }


def is_older(version: str, than: str) -> bool:
    first, second = ([*map(int, re.findall(r"\d+", text))] for text in (version, than))
    return first < second
