"""The column of marks that says which labels are trusted."""

import numpy as np
import pandas as pd

from irbl_lib._audit._reader._labels import label_key
from irbl_lib._utils.text import MISSING, listing, rows_named
from irbl_lib._utils.typing import Array

_TICKS = {"✓", "✔", "✔\ufe0f", "☑", "✅"}
_YES = _TICKS | {"1", "yes", "y", "true", "t", "x", "trusted", "verified", "checked"}
_YES |= {"oui", "vrai", "ja", "wahr", "si", "sí", "sì", "sim", "verdadero", "vero"}
_NO = MISSING | {"0", "no", "n", "false", "f", "untrusted", "unverified", "unchecked"}
_NO |= {"non", "faux", "nein", "falsch", "nee", "não", "falso", "✗", "✘", "☐", "❌"}


def parse_trust(cells: Array, rows: Array, name: str) -> Array:
    """True for yes, true, 1, x and the like; False for no, false, 0 and an empty cell."""
    codes, distinct = pd.factorize(cells)
    keys = [label_key(text) for text in distinct]
    unknown = np.array([key not in _YES and key not in _NO for key in keys])
    if unknown.any():
        raise ValueError(
            f"Column {name!r} must say whether each label is trusted, and it holds "
            f"{listing(distinct[unknown].tolist(), 3)} "
            f"({rows_named(rows[unknown[codes]].tolist())}). Write yes, true, 1 or x for a "
            "trusted row, and no, false, 0 or nothing for the others."
        )
    if "x" in keys and _TICKS.intersection(keys):
        raise ValueError(
            f"Column {name!r} holds both ticks and x, so x may mean yes or no. Write yes or no."
        )
    trusted = np.array([key in _YES for key in keys])[codes]
    if not trusted.any():
        raise ValueError(f"Column {name!r} marks no row as trusted. Write yes, true, 1 or x.")
    return trusted


def check_marks(marks: Array, labels: Array, name: str) -> None:
    """A column of 0, 1 and blanks beside labels of 0 and 1 may hold verified labels."""
    said, given = ({label_key(cell) for cell in pd.unique(each)} for each in (marks, labels))
    if len(said - MISSING) == 2 and said - MISSING <= given and said & MISSING:
        raise ValueError(
            f"Column {name!r} holds two of the labels, and blanks. If those are verified labels, "
            "name the column with --verified. If they are trust marks, fill the blanks."
        )
