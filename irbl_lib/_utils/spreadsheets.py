"""CSV files that a spreadsheet opens rightly, and in which users' text stays text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from irbl_lib._utils.files import replacing

# Where a spreadsheet may begin a formula: at the start of a cell, whichever separator it splits on.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@＝＋－＠])")
# A comma is one too, in a file with another separator: only there is such a cell left unquoted.
_FORMULA_AFTER_COMMA = re.compile(r"(,)(?=[\s\"]*[-=+@＝＋－＠])")
_GUARD = re.compile(r"(^|[,;\t\r\n])'(?=[\s\"]*[-=+@＝＋－＠])")
# A signed number or a row of dashes starts like a formula, and is harmless.
_NUMBER = re.compile(r"\s*([-+]?[\d.,' ]*\d([eE][-+]?\d+)?%?|-+)\s*")
_FLOAT_FORMAT = "%.15g"  # a spreadsheet keeps 15 significant digits
_SCORE_DECIMALS = 9  # hides the rounding noise in a score's last digits


def beside(*parts: pd.DataFrame) -> pd.DataFrame:
    """Tables side by side. Of two columns with one name, the earlier is marked as the input's."""
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    names = pd.Index(map(str, table.columns))
    comes_again = names.duplicated(keep="last")
    return table.set_axis(names.where(~comes_again, names + " (input)"), axis=1)


def write_sheet(
    chunks: Iterable[pd.DataFrame], path: Path, separator: str = ",", decimal: str = "."
) -> None:
    """Write the chunks one under another, with one header."""
    texts = [
        _as_csv(chunk, separator, decimal, with_header=position == 0)
        for position, chunk in enumerate(chunks)
    ]
    # Excel reads UTF-8 only after a byte-order mark, so a file that needs one gets it.
    encoding = "ascii" if all(text.isascii() for text in texts) else "utf-8-sig"
    with replacing(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
        file.writelines(texts)


def as_text(value: Any, separator: str = ",") -> str:
    """The value as text, with an apostrophe wherever a spreadsheet would begin a formula."""
    if pd.isna(value) is True:  # of a list, the answer is an array
        return ""
    text = str(value)
    if _NUMBER.fullmatch(text):
        return text
    if separator != ",":
        text = _FORMULA_AFTER_COMMA.sub(r"\1'", text)
    return _FORMULA.sub(r"\1'", text)


def unguarded(text: str) -> str:
    """Without the apostrophes that ``as_text`` adds."""
    return _GUARD.sub(r"\1", text)


def _as_csv(chunk: pd.DataFrame, separator: str, decimal: str, with_header: bool) -> str:
    names = [as_text(name, separator) for name in chunk.columns]
    return chunk.apply(_as_written, separator=separator).to_csv(
        sep=separator,
        decimal=decimal,
        index=False,
        header=names if with_header else False,
        float_format=_FLOAT_FORMAT,
        lineterminator="\r\n",
    )


def _as_written(column: pd.Series, separator: str) -> pd.Series:
    """Numbers stay numbers, and all else becomes text that is no formula."""
    if pd.api.types.is_numeric_dtype(column):
        return column.round(_SCORE_DECIMALS) if column.name == "score" else column
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    texts = pd.Index([as_text(value, separator) for value in distinct], dtype=object)
    return pd.Series(texts.take(codes), column.index)
