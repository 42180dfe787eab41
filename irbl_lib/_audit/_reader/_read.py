"""From a file to the arguments of ``audit``."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._cells import Cells
from irbl_lib._audit._reader._features import Way, choose_ways, parse_features
from irbl_lib._audit._reader._formats import read_cells
from irbl_lib._audit._reader._labels import note_unread_answers, parse_answers, parse_labels
from irbl_lib._audit._reader._margins import are_no_data, ends_with_totals
from irbl_lib._audit._reader._roles import Roles, find_roles, wanted_names
from irbl_lib._audit._reader._trust import check_marks, parse_trust
from irbl_lib._utils.text import rows_named
from irbl_lib._utils.typing import Array


@dataclass(frozen=True)
class Table:
    """A file's rows of data, by their numbers there."""

    options: Options  # less any earlier call's columns that the file lacks
    cells: Cells
    roles: Roles
    data: pd.DataFrame  # the columns to learn from
    ways: dict[str, Way]  # in which those were read
    labels: pd.Series
    verified: pd.Series  # by the table's own column; a trusted row has its label here too

    @property
    def first_labels(self) -> pd.Series:
        """A trusted row's is lost."""
        return self.labels.mask(self.verified.notna()) if self.options.trusted else self.labels

    def written(self, name: str) -> Array:
        """A column's cells as they are."""
        cells = self.cells.column(self.cells.position(name, may_repeat=True))
        return cells[np.isin(self.cells.rows, self.labels.index)]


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
    case: str | None = None,
) -> Bunch:
    """Read a CSV, TSV, xlsx or Parquet file that has a column of labels.

    ``label`` names that column, and each other keyword is the option of that name of
    ``irbl audit``. The header is the first row that holds the named columns, in any letter case.
    The separator, the encoding and the way in which numbers and dates are written are found from
    the file.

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
    given = dict(locals())
    options = Options.of(file=given.pop("path"), **given)
    notes: list[str] = []
    table = read(options, notes)
    return Bunch(
        data=table.data,
        target=table.labels,
        trusted=table.verified.notna(),
        verified=table.verified.rename(None),
        notes=notes,
    )


def read(options: Options, notes: list[str]) -> Table:
    cells = read_cells(options.file, wanted_names(options), options.sheet, options.encoding, notes)
    options = options.within(cells.names)
    roles = find_roles(cells, options)
    kept = np.arange(len(cells.rows))
    if ends_with_totals(cells, cells.column(roles.label)):
        notes.append(f"Left out row {cells.rows[-1]}: totals.")
        kept = kept[:-1]

    given, verified = _labels(cells, roles, kept, options, notes)
    is_out = are_no_data(cells, roles.others, pd.isna(given) & pd.isna(verified))
    if is_out.any():
        notes.append(f"Left out {rows_named(cells.rows[kept[is_out]].tolist())}: no label.")
    kept, given, verified = kept[~is_out], given[~is_out], verified[~is_out]

    columns = parse_features(cells, roles.features, kept, notes)
    ways = choose_ways(columns, options.decimal, cells.separator)
    data = {name: column.readings[ways[name].reading] for name, column in columns.items()}
    index = pd.Index(cells.rows[kept], name="row")
    checks = None if roles.checks is None else cells.names[roles.checks]
    return Table(
        options,
        cells,
        roles,
        pd.DataFrame(data, index),
        ways,
        labels=pd.Series(given, index, name=cells.names[roles.label]),
        verified=pd.Series(verified, index, object, name=checks),
    )


def _labels(
    cells: Cells, roles: Roles, kept: Array, options: Options, notes: list[str]
) -> tuple[Array, Array]:
    """The given labels and the verified ones, with None where a row has none."""
    texts, rows = cells.column(roles.label)[kept], cells.rows[kept]
    if roles.checks is None:
        return parse_labels(texts, rows, None, options, notes), np.full(len(kept), None)
    checks, name = cells.column(roles.checks)[kept], cells.names[roles.checks]
    if options.trusted:
        is_trusted = parse_trust(checks, rows, name)
        check_marks(checks, texts, name)
        given = parse_labels(texts, rows, is_trusted, options, notes)
        return given, np.where(is_trusted, given, np.array(None))
    given = parse_labels(texts, rows, None, options, notes)
    answers = parse_answers(checks, given)
    note_unread_answers(checks, answers, rows, name, notes)
    return given, answers
