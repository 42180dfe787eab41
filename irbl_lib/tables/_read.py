"""From a file to the arguments of ``audit``."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._utils.text import rows_named
from irbl_lib._utils.typing import Array
from irbl_lib.tables._cells import Cells
from irbl_lib.tables._features import choose_ways, parse_features
from irbl_lib.tables._formats import read_cells
from irbl_lib.tables._labels import note_unread_answers, parse_answers, parse_labels
from irbl_lib.tables._margins import are_comments, ends_with_totals, starts_with_units
from irbl_lib.tables._roles import Roles, find_roles, wanted_names
from irbl_lib.tables._trust import check_marks, parse_trust


@dataclass(frozen=True)
class _Labels:
    """The labels of the rows that are kept, with None where a row has none."""

    positions: Array  # of those rows, among all under the header
    given: Array
    verified: Array

    def without(self, is_out: Array) -> "_Labels":
        return _Labels(self.positions[~is_out], self.given[~is_out], self.verified[~is_out])


def read_table(
    path: str | Path,
    label: str,
    trusted: str | None = None,
    *,
    verified: str | None = None,
    ignore: Iterable[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Bunch:
    """Read a CSV, TSV, xlsx or Parquet file that has a column of labels.

    The header is the first row that holds the names. The separator, the encoding and the way in
    which numbers and dates are written are found from the file. The limits are ``MAX_ROWS``,
    ``MAX_BYTES``, a million characters in a cell, and 1,000 unnamed columns in a workbook.

    Parameters
    ----------
    path : str or Path
    label : str
        The name of the column of labels. Letter case does not count, here or below.
    trusted : str, optional
        A column of marks. A trusted row says yes, true, 1 or x; any other says no, false, 0 or
        nothing.
    verified : str, optional
        In place of that, a column with the true label where someone checked it.
    ignore : list of str
        Columns to leave out.
    sheet : str, optional
        Needed if several sheets of a workbook have the two columns.
    encoding : str, optional
        Needed if the text is neither Unicode nor Windows-1252.
    decimal : {".", ","}, optional
        Needed if nothing in the file tells whether ``1,234`` is above a thousand.

    Returns
    -------
    Bunch
        ``data`` (DataFrame), ``target``, ``trusted`` and ``verified`` (Series), all indexed by the
        row's number in the file, as a spreadsheet shows it; and ``notes``, on what was left out or
        changed. A row with no label stays, and its ``target`` is missing.

    Raises
    ------
    ValueError
        If the file is ambiguous or malformed. The message names the cause and the row.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "fruit.csv")
    ...     _ = path.write_text("Harvest\\n\\nkg;Kind;Seen\\n0,25;pear;x\\n1,5; Pear;\\n")
    ...     table = read_table(path, label="kind", trusted="seen")
    >>> table.data["kg"].to_dict(), table.target.tolist(), table.trusted.tolist()
    ({4: 0.25, 5: 1.5}, ['pear', 'pear'], [True, False])
    """
    table = read_whole(path, label, trusted, verified, ignore, sheet, encoding, decimal)
    del table["cells"], table["ways"]
    return table


def read_whole(
    path: str | Path,
    label: str,
    trusted: str | None = None,
    verified: str | None = None,
    ignore: Iterable[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    classes: Iterable[str] = (),
) -> Bunch:
    """As :func:`read_table`, with the ``cells`` too, and the ``ways`` of reading them.

    ``classes`` are words such as NA that are classes, and no gaps.
    """
    wanted = wanted_names(label, trusted, verified)
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    notes: list[str] = []
    cells = read_cells(Path(path).expanduser(), wanted, sheet, encoding, notes)
    roles = find_roles(cells, label, trusted, verified, ignore)
    for position in (roles.label, roles.checks, *roles.features):
        if position is not None:
            cells.check_lengths(position)

    labels = _read_labels(cells, roles, classes, notes)
    is_out = _are_no_data(cells, roles, labels)
    if is_out.any():
        left_out = cells.rows[labels.positions[is_out]]
        notes.append(f"Left out {rows_named(left_out.tolist())}: no label.")
        labels = labels.without(is_out)

    columns = parse_features(cells, roles.features, labels.positions, notes)
    ways = choose_ways(columns, decimal, cells.separator)
    data = {name: column.readings[ways[name].reading] for name, column in columns.items()}

    index = pd.Index(cells.rows[labels.positions], name="row")
    checks_name = None if roles.checks is None else cells.names[roles.checks]
    return Bunch(
        data=pd.DataFrame(data, index),
        target=pd.Series(labels.given, index, name=cells.names[roles.label]),
        trusted=pd.Series(pd.notna(labels.verified), index, name=checks_name),
        verified=pd.Series(labels.verified, index, object),
        notes=notes,
        cells=cells,
        ways=ways,
    )


def _read_labels(cells: Cells, roles: Roles, classes: Iterable[str], notes: list[str]) -> _Labels:
    """The labels of all rows, but for a last one of totals."""
    texts = cells.column(roles.label)
    kept = np.arange(len(texts))
    if ends_with_totals(cells, texts):
        notes.append(f"Left out row {cells.rows[-1]}: totals.")
        kept = kept[:-1]
    texts, rows = texts[kept], cells.rows[kept]

    if roles.trusted is not None:
        marks, name = cells.column(roles.trusted)[kept], cells.names[roles.trusted]
        is_trusted = parse_trust(marks, rows, name)
        check_marks(marks, texts, name, notes)
        given = parse_labels(texts, rows, is_trusted, classes, notes)
        return _Labels(kept, given, verified=np.where(is_trusted, given, np.array(None)))

    given = parse_labels(texts, rows, None, classes, notes)
    if roles.verified is not None:
        written, name = cells.column(roles.verified)[kept], cells.names[roles.verified]
        answers = parse_answers(written, given)
        note_unread_answers(written, answers, rows, name, notes)
        return _Labels(kept, given, verified=answers)
    return _Labels(kept, given, verified=np.full(len(kept), None))


def _are_no_data(cells: Cells, roles: Roles, labels: _Labels) -> Array:
    """Rows with no label that hold a comment, or the columns' units."""
    is_unlabelled = pd.isna(labels.given) & pd.isna(labels.verified)
    is_out = np.zeros_like(is_unlabelled)
    # With one other column, a comment looks like any row.
    if len(roles.others) <= 1 or not is_unlabelled.any():
        return is_out
    is_out[is_unlabelled] = are_comments(cells, labels.positions[is_unlabelled], roles.others)
    if len(labels.given) > 1 and pd.isna(labels.given[0]) and starts_with_units(cells):
        is_out[0] = True
    return is_out
