"""Resumable work for a study that is no grid: calls that each give a small table."""

import io
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from irbl_lib.experiments import _output
from irbl_lib.experiments._options import Options
from irbl_lib.experiments.grid._files_read import files_read
from irbl_lib.experiments.grid._fingerprint import describe, has_own_code, packages
from irbl_lib.experiments.grid._pool import spread
from irbl_lib.experiments.grid._store import open_store


def run_pieces(
    pieces: Sequence[partial], out: Path, options: Options, data: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The pieces' tables, end to end. ``data`` holds a hash of each data set that they name.

    A piece in the folder's checkpoint is not run again, unless something that it rests on has
    changed: its function, its arguments, its data, a file that was read, or a package's version.
    """
    names = [_name(piece, data or {}) for piece in pieces]
    versions = repr(_output.versions() | packages(pieces))
    with open_store(out) as store:
        done = store.pieces(versions)
        lacking = {
            name: piece for name, piece in zip(names, pieces, strict=True) if name not in done
        }
        calls = [(_run, named, "") for named in lacking.items()]
        with closing(spread(calls, {}, options.jobs, options.scheduler)) as results:
            bar = tqdm(results, total=len(pieces), initial=len(pieces) - len(calls))
            for name, table, files in bar:
                store.record(files)
                store.save_piece(name, versions, table)
                done[name] = table
    return pd.concat(pd.read_json(io.StringIO(done[name]), orient="table") for name in names)


def _name(piece: partial, data: Mapping[str, str]) -> str:
    call = describe(piece)
    return " ".join([call, *(digest for name, digest in data.items() if repr(name) in call)])


def _run(named: tuple[str, partial], _: None) -> tuple[str, str, dict[str, str]]:
    name, piece = named
    with threadpool_limits(1), files_read(has_own_code(name)) as files:
        table = piece()
    return name, table.to_json(orient="table", double_precision=15), files
