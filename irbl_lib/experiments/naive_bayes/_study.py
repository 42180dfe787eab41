"""``irbl reproduce naive-bayes``."""

from functools import partial
from pathlib import Path

import pandas as pd

from irbl_lib import plots
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import (
    frame_hash,
    write_csv,
    write_figure,
    write_manifest,
    write_table,
)
from irbl_lib.experiments.grid._pieces import run_pieces
from irbl_lib.experiments.naive_bayes._artificial import SIZES, artificial_runs, artificial_table
from irbl_lib.experiments.naive_bayes._diagnosis import hepatitis_bins, independence, readings
from irbl_lib.experiments.naive_bayes._guesses import GUESSES, changes, guess, with_rates_given
from irbl_lib.experiments.naive_bayes._uci import (
    TITLES,
    UCI_SETS,
    load_binary,
    side_by_side,
    uci_runs,
    uci_table,
)
from irbl_lib.experiments.published import denis


def reproduce(out: Path, options: Options) -> None:
    """Write the tables and figures of the naive Bayes chapters.

    For each of ``options.seeds``, 10 by default, there are 20 artificial targets, 10
    cross-validations of each UCI set, and 2 behind the other readings of the protocol.
    """
    names = choose_sets(options, UCI_SETS)
    seeds = options.seeds or 10
    _write_artificial(out, 20 * seeds, options)
    _write_uci(out, names, seeds, options)
    settings = {"datasets": names, "seeds": seeds, "rates": denis.RATES, "sizes": SIZES}
    write_manifest(out, settings, hashes(names))


def hashes(names: list[str]) -> dict[str, str]:
    loaded = {name: load_binary(name) for name in names}
    return {name: frame_hash(X, pd.Series(y)) for name, (X, y) in loaded.items()}


def _write_artificial(out: Path, targets: int, options: Options) -> None:
    runs = run_pieces([partial(artificial_runs, [seed]) for seed in range(targets)], out, options)
    write_csv(runs, out / "artificial-runs.csv")
    table = artificial_table(runs)
    write_table(table, out / "artificial", f"Artificial data, {targets} targets.", digits=3)
    for measure in ("risk", "likelihood"):
        write_figure(plots.learning_curves(table, measure), out / f"artificial-{measure}")


def _write_uci(out: Path, names: list[str], seeds: int, options: Options) -> None:
    draws, data = 10 * seeds, hashes(names)
    runs = run_pieces([partial(uci_runs, [name], draws) for name in names], out, options, data)
    write_csv(runs, out / "uci-runs.csv")
    table = uci_table(runs)
    write_csv(table.reset_index(), out / "uci.csv")
    for measure in ("accuracy", "likelihood", "rates"):
        caption = f"UCI sets: {measure}, mean and deviation over {draws} cross-validations."
        write_table(side_by_side(table, measure), out / f"uci-{measure}", caption)
    cases = [(which, name) for which in GUESSES for name in names if changes(which, name)]
    guesses = run_pieces([partial(guess, *case, draws) for case in cases], out, options, data)
    write_csv(guesses, out / "guesses.csv")

    rates = run_pieces([partial(independence, [name], seeds) for name in names], out, options, data)
    write_csv(rates, out / "independence.csv")
    write_figure(plots.estimated_rates(rates.replace(TITLES), denis.RATES), out / "independence")
    shown = [name for name in names if name in denis.results().index]
    if shown:
        pieces = [partial(with_rates_given, name, draws) for name in shown]
        write_csv(run_pieces(pieces, out, options, data), out / "rates-given.csv")
        found = run_pieces(
            [partial(readings, [name], 2 * seeds) for name in shown], out, options, data
        )
        write_table(found, out / "readings", "Other readings of the protocol.", digits=3)
    if "hepatitis" in names:
        write_table(hepatitis_bins(), out / "hepatitis-bins", "Ways to bin Hepatitis.", digits=0)
