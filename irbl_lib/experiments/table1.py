"""The IRBL paper's Table 1: the data sets, measured."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_manifest, write_table
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._protocol import PAPER_SETS


def measure(sets: Sequence[Dataset]) -> pd.DataFrame:
    """Rows, columns, and the minority class in percent."""
    rows = {d.name: (*d.X.shape, 100 * min(d.y.mean(), 1 - d.y.mean())) for d in sets}
    columns = ["rows", "columns", "minority"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("dataset")


def reproduce(out: Path, options: Options) -> None:
    """Write the table."""
    sets = [Dataset.load(name) for name in choose_sets(options, PAPER_SETS)]
    write_table(measure(sets), out / "table1", "The data sets; minority class in percent.", 1)
    write_manifest(out, {}, {data.name: data.digest for data in sets})
