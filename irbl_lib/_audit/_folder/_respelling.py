"""What a spreadsheet made of each class in a CSV file: 02-Jan of 1-2, or WAHR of TRUE.

It treats the column of given labels as it treats the answers, and we know what that column held.
"""

import re

import numpy as np
import pandas as pd

from irbl_lib._audit._reader._labels import as_number, label_key, parse_answers
from irbl_lib._utils.text import tidy
from irbl_lib._utils.typing import Array

_DIGIT = re.compile(r"\d")


def respellings(written: Array, shown: Array, classes: list[str]) -> dict[str, list[str]]:
    """By a new spelling's key, the classes that it may stand for."""
    found: dict[str, list[str]] = {}
    for label, cells in pd.Series(shown).groupby(written):
        counts = cells.map(tidy).value_counts()
        text = counts.index[0]
        if label and counts.iloc[0] > len(cells) / 2 and _is_respelled(label, text, classes):
            meanings = [*found.get(label_key(text), []), *same_number(label, classes)]
            found[label_key(text)] = list(dict.fromkeys(meanings))
    return found


def undone(cells: Array, meanings: dict[str, list[str]]) -> Array:
    return np.array([meanings.get(label_key(cell), [cell])[0] for cell in cells], object)


def same_number(label: str, classes: list[str]) -> list[str]:
    """The label, and the classes that are the same number, as 1.1 and 1.10 are."""
    return [each for each in classes if each == label or as_number(each) == as_number(label)]


def is_fragile(label: str) -> bool:
    """Whether a spreadsheet could turn it into something that does not show what it was."""
    if label_key(label) in ("true", "false"):
        return True
    return bool(_DIGIT.search(label)) and not label_key(label).lstrip("-").isdecimal()


def _is_respelled(label: str, text: str, classes: list[str]) -> bool:
    """And not overwritten by someone who corrected it."""
    [read] = parse_answers(np.array([text], object), np.array(classes, object))
    if read == label or not text:
        return False
    if as_number(text) == as_number(label):
        return True
    return read not in classes and (is_fragile(label) or not label.isascii())
