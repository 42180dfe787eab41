"""The column of labels, and a column of verified ones."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from irbl_lib._audit._options import Options
from irbl_lib._utils.spreadsheets import unguarded
from irbl_lib._utils.text import MISSING, fold, listing, rows_named, tidy
from irbl_lib._utils.typing import Array

# Not 1.000, which may be a thousand.
_WHOLE_NUMBER = re.compile(r"(?:\+|(?P<minus>[-−]))?(?P<digits>\d+)(?:[.,]00?)?\.?")
_FINAL_FULL_STOP = re.compile(r"(?<=\w)\.$")
_CODE = re.compile("[A-Z]{2,5}")
_YES_OR_NO = {"yes", "true", "false"}
_NO_SLIP = 3  # rows
# These keep the note on merged spellings short.
_NOTED_LABELS = 8
_NOTED_SPELLINGS = 4

Spellings = dict[str, list[str]]  # for each key, how it is written; the commonest first


def label_key(text: str) -> str:
    """``Spam``, ``spam`` and ``spam.`` are one label, and so are ``1``, ``+1`` and ``1.0``."""
    folded = fold(unguarded(text))
    number = _WHOLE_NUMBER.fullmatch(folded)
    if number is None:
        return _FINAL_FULL_STOP.sub("", folded)
    if number["minus"]:
        return "-" + number["digits"]
    return number["digits"]


def parse_labels(
    cells: Array, rows: Array, trusted: Array | None, options: Options, notes: list[str]
) -> Array:
    """Each label in its commonest spelling, and None where there is none."""
    codes, distinct = pd.factorize(cells)
    keys = np.array([label_key(text) for text in distinct], dtype=object)
    if trusted is not None:
        _check_trusted_have_labels(keys[codes[trusted]], rows[trusted])
    written = pd.Series([tidy(unguarded(text)) for text in distinct], dtype=object)
    cased = np.where(pd.Index(keys).isin(MISSING), keys, written.str.removesuffix("."))
    cased = np.where([key.islower() for key in keys], cased, keys)  # only letters have a case
    counts = pd.Series(np.bincount(codes))
    if options.case == "keep":
        keys = cased
    elif options.case is None:
        _check_case(counts.groupby([keys, cased]).sum())

    spellings: Spellings = {}
    for position in counts.sort_values(ascending=False, kind="stable").index:
        spellings.setdefault(keys[position], []).append(written[position])
    no_label = _keys_for_no_label(keys[codes], trusted)
    if _is_na_a_code(spellings):
        no_label -= {"na"}
    declared = {label_key(name) for name in options.classes} - {""}
    no_label -= declared
    _note_doubtful_words({k: v for k, v in spellings.items() if k not in declared}, no_label, notes)
    _note_merged_spellings(spellings, no_label, notes)
    labels = [None if key in no_label else spellings[key][0] for key in keys]
    return np.array(labels, dtype=object)[codes]


def _check_case(counts: pd.Series) -> None:
    """From the rows of each label in each letter case. One case that is rare is a slip."""
    for key, by_case in counts.groupby(level=0):
        if len(by_case) > 1 and (len(key) == 1 or by_case.nlargest(2).min() >= _NO_SLIP):
            raise ValueError(
                f"The labels {listing(by_case[key].index.tolist())} differ only in letter case. If "
                "they are one class, add --case ignore; if not, --case keep (in Python, case=)."
            )


def _check_trusted_have_labels(keys: Array, rows: Array) -> None:
    empty_rows = rows[keys == ""].tolist()
    if empty_rows:
        raise ValueError(
            f"There is no label in trusted {rows_named(empty_rows)}. "
            "Fill it in, or mark the row as not trusted."
        )


def _keys_for_no_label(keys: Array, trusted: Array | None) -> frozenset[str]:
    """The words for "no value", less those that name a class in this column."""
    if trusted is not None:  # "None" or "NA" is a class if someone has verified it
        return MISSING - set(keys[trusted])
    if "+" in keys:  # then "-" is its opposite
        return MISSING - {"none", "-"}
    return MISSING - {"none"}


def _is_na_a_code(spellings: Spellings) -> bool:
    """Among codes such as EU and APAC, NA is one more. Beside words, it is how R writes a gap."""
    others = {key: written[0] for key, written in spellings.items() if key not in MISSING}
    are_codes = all(_CODE.fullmatch(label) for label in others.values())
    return "NA" in spellings.get("na", []) and are_codes and not _YES_OR_NO.intersection(others)


def _note_doubtful_words(spellings: Spellings, no_label: frozenset[str], notes: list[str]) -> None:
    """Say which way each word such as "None" was taken."""
    doubtful = [key for key in spellings if key in MISSING]
    classes = [spellings[key][0] for key in doubtful if key not in no_label]
    gaps = [spellings[key][0] for key in doubtful if key in no_label and key != ""]
    if classes:
        notes.append(
            f"Read {listing(classes)} as a class. If it means no label, empty those cells."
        )
    if gaps:
        notes.append(
            f"Read {listing(gaps)} as no label. If it is a class, give it another name, or name "
            "it with --class."
        )


def _note_merged_spellings(
    spellings: Spellings, no_label: frozenset[str], notes: list[str]
) -> None:
    merged = []
    for key, written in spellings.items():
        different = list(dict.fromkeys(written))
        if key not in no_label and len(different) > 1:
            merged.append(listing(different, _NOTED_SPELLINGS))
    if len(merged) > _NOTED_LABELS:
        merged = [*merged[:_NOTED_LABELS], "…"]
    if merged:
        notes.append(f"Read as one label: {'; '.join(merged)}.")


def parse_answers(cells: Array, labels: Array) -> Array:
    """Verified labels, in the spelling of ``labels`` where those have one; None for no answer."""
    classes = [label for label in pd.unique(labels) if label is not None]
    keys = Counter(map(label_key, classes))  # classes that differ only in case share one
    known = {label_key(label): label for label in classes if keys[label_key(label)] == 1}
    numbers = {label: as_number(label) for label in known.values()}
    spelling: dict[str, str | None] = {**dict.fromkeys(MISSING), **known}

    codes, distinct = pd.factorize(cells)
    answers: list[str | None] = []
    for cell in distinct:
        text = tidy(unguarded(cell))
        if label_key(text) not in known:
            text = text.removeprefix("'")  # as people keep a spreadsheet from respelling a cell
        key = label_key(text)
        if keys[key] > 1:
            answers.append(text)
        else:
            answers.append(spelling.setdefault(key, _label_of_same_number(text, numbers)))
    return np.array(answers, object)[codes]


def note_unread_answers(
    cells: Array, answers: Array, rows: Array, name: str, notes: list[str]
) -> None:
    """Name the cells that hold a word, such as "none", and were yet read as no answer."""
    codes, distinct = pd.factorize(cells)
    texts = np.array([tidy(cell) for cell in distinct], dtype=object)[codes]
    is_unread = pd.isna(answers) & (texts != "")
    if not is_unread.any():
        return
    words = listing(pd.unique(texts[is_unread]).tolist())
    where = rows_named(rows[is_unread].tolist())
    notes.append(
        f"In column {name!r}, read {words} ({where}) as no answer. "
        "If it is a class, give it another name."
    )


def _label_of_same_number(text: str, numbers: dict[str, float]) -> str:
    """A spreadsheet saves 08 as 8, and 0.5 as 0,5. If no one label fits, the text is a new one."""
    number = as_number(text)
    equal = [label for label, value in numbers.items() if value == number]
    return equal[0] if len(equal) == 1 else text


def as_number(text: str) -> float:
    """NaN, which equals nothing, if the text is no number."""
    return float(pd.to_numeric(text.replace(",", "."), errors="coerce"))
