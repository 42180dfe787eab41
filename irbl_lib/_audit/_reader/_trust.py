"""The column of marks that says which labels are trusted."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from irbl_lib._audit._reader._labels import label_key
from irbl_lib._utils.text import MISSING, listing, rows_named
from irbl_lib._utils.typing import Array

_TICKS = {"✓", "✔", "✔\ufe0f", "☑", "✅"}
_YES = _TICKS | {"1", "yes", "y", "true", "t", "x", "trusted", "verified", "checked"}
_YES |= {"oui", "vrai", "ja", "wahr", "si", "sí", "sì", "sim", "verdadero", "vero"}
_NO = MISSING | {"0", "no", "n", "false", "f", "untrusted", "unverified", "unchecked"}
_NO |= {"non", "faux", "nein", "falsch", "nee", "não", "falso", "✗", "✘", "☐", "❌"}
# Marks that follow the labels can get a file refused, so chance should seldom explain it.
_FOLLOWS_P_VALUE = 0.001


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


def check_marks(marks: Array, labels: Array, name: str, notes: list[str]) -> None:
    """A column of 0, 1 and blanks may hold verified labels, and not marks.

    Two things suggest it: blanks beside both values, and values that follow the given labels.
    One earns a note, and both a refusal.
    """
    said = pd.Series(marks).map(cache(label_key))
    given = pd.Series(labels).map(cache(label_key))
    is_blank = said.isin(MISSING)
    values = set(said[~is_blank])
    could_be_labels = len(values) == 2 and values <= set(given)
    if not could_be_labels:
        return

    has_blanks = is_blank.any()
    follows = _follows_labels(said[~is_blank], given[~is_blank])
    advice = "If those are the verified labels themselves, name the column with --verified."
    if follows and has_blanks:
        raise ValueError(
            f"Column {name!r} holds both labels and blanks, and follows the given labels. {advice} "
            "If they are trust marks, fill the blanks."
        )
    if follows or has_blanks:
        notes.append(f"Read column {name!r} as trust marks. {advice}")


def _follows_labels(said: pd.Series, given: pd.Series) -> bool:
    """Whether a column of two values depends on the given labels, by Fisher's exact test.

    Only the rows whose label is one of those two values are tested.
    """
    is_tested = given.isin(said.unique())
    table = pd.crosstab(said[is_tested], given[is_tested])
    return table.shape == (2, 2) and fisher_exact(table).pvalue < _FOLLOWS_P_VALUE
