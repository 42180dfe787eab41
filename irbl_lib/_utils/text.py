"""Text as people type it, and how messages quote it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

# How programs and people write "no value", in lower case.
MISSING = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "none", "null", "<na>"}
    | {"\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m"  # a terminal's colour code
    # Control characters other than white space; the zero-width space; the byte-order mark.
    r"|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff]"
)
# These keep a message short, however long the cells and however many the rows.
_QUOTED_CHARACTERS = 60
_NAMED_ROWS = 3


def tidy(text: str) -> str:
    """One spelling for each accent, and no stray spaces or invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """What two spellings of a name share: neither case nor the width of letters counts."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def listing(items: Sequence[Any], most: int = 8) -> str:
    """The first few items, with text quoted and cut short."""
    shown = ", ".join(_quoted(item) for item in items[:most])
    if len(items) > most:
        return f"{shown} and {len(items) - most:,} more"
    return shown


def _quoted(item: Any) -> str:
    if not isinstance(item, str):
        return str(item)
    if len(item) > _QUOTED_CHARACTERS:
        return repr(item[:_QUOTED_CHARACTERS] + "…")
    return repr(str(item))


def rows_named(rows: Sequence[int]) -> str:
    """``row 4``, or ``rows 4, 9, 12 and 30 more``."""
    noun = "rows" if len(rows) > 1 else "row"
    return f"{noun} {listing(rows, _NAMED_ROWS)}"


def position_of(names: Sequence[str], name: str) -> int | None:
    """Of the first column with that name, in any letter case."""
    return next((at for at, each in enumerate(names) if fold(each) == fold(name)), None)
