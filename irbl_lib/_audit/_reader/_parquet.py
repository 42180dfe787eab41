"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from irbl_lib._audit._reader._cells import Cells, cell_text
from irbl_lib._audit._reader._collect import collect
from irbl_lib._audit._reader._header import Row, heads_with_header
from irbl_lib._audit._reader._limits import check_rows
from irbl_lib._utils.extras import require


def read_parquet(path: Path, wanted: list[str], notes: list[str]) -> Cells:
    """Its rows get the numbers that they would have under a header."""
    parquet = require("pyarrow.parquet", "parquet")
    with parquet.ParquetFile(path) as file:
        check_rows(path, file.metadata.num_rows)
        heads_with_header({"": [file.schema_arrow.names]}, wanted, path)  # for its refusal
        return collect(_rows(file), path, wanted, notes)


def _rows(file: Any) -> Iterator[Row]:
    yield file.schema_arrow.names
    for batch in file.iter_batches():
        for values in zip(*batch.to_pydict().values(), strict=True):
            yield [cell_text(value) for value in values]
