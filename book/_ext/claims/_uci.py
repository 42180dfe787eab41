"""The claims that the slides' UCI tables make."""

from pathlib import Path

import pandas as pd

from claims._claim import NOT_SHOWN, NOT_TESTABLE, Answer, Claim, holds, in_cases, reproduces
from helpers.uci import name_cells, open_cells, rates_apart
from irbl_lib.experiments.compare import Lead
from irbl_lib.experiments.naive_bayes import TITLES
from irbl_lib.experiments.published import denis

_CCCN, _EM = "NB-CCCN", "NB-CCCN-EM"
_WHERE, _CHAPTER = "UCI tables", "09_uci_tables"


def claims(results: Path) -> list[Claim]:
    folder = results / "naive-bayes"
    table = pd.read_csv(folder / "uci.csv", index_col=["dataset", "labels", "method"])
    table = table.loc[denis.results().index]
    runs = pd.read_csv(folder / "uci-runs.csv")
    accuracy = runs.pivot(index=["labels", "dataset", "repetition"], columns="method")["accuracy"]
    still_open = open_cells(results)
    return [
        _likelihoods(table),
        _accuracies(table, still_open, ["MC", "NB"]),
        _accuracies(table, still_open, [_EM]),
        _their_accuracies(still_open),
        _beats_nb(accuracy.loc["noisy"]),
        Claim(
            "On clean labels, NB-CCCN beats NB on three of the four.",
            _WHERE,
            Answer(NOT_TESTABLE),
            Answer(
                NOT_SHOWN,
                "Our formulas lose there. With no noise to correct, that says little of theirs.",
                chapter=_CHAPTER,
                section="does-the-correction-help",
            ),
        ),
        _em_trade(table),
        _their_rates(table),
        _em_rates(table),
    ]


def _likelihoods(table: pd.DataFrame) -> Claim:
    cells = table.query("dataset != 'hepatitis' and method in ['NB', @_EM]").unstack("labels")
    gap = (cells["likelihood"] - cells["likelihood_published"]).abs()
    close = gap.le(2 * cells["likelihood_sd"]["noisy"], axis=0)
    return Claim(
        "The published likelihoods of NB and NB-CCCN-EM on the UCI sets.",
        _WHERE,
        Answer(
            reproduces(close.all(axis=None), in_part=(close.mean() > 0.5).all()),
            f"We match {close['clean'].sum()} of {len(close)} on clean labels, and "
            f"{close['noisy'].sum()} on noisy ones. Hepatitis is left out: its bins are unknown.",
            "A match is within two deviations over draws of the noise. All must match; in part if "
            "most clean and most noisy ones do.",
            _CHAPTER,
            "likelihood",
        ),
    )


def _accuracies(table: pd.DataFrame, still_open: pd.DataFrame, methods: list[str]) -> Claim:
    cells, still_open = (rows[rows.index.isin(methods, "method")] for rows in (table, still_open))
    close = (cells["accuracy"] - cells["accuracy_published"]).abs() <= 0.02
    luck = "Luck could explain any other."
    if len(still_open):
        luck = f"Luck hardly explains {name_cells(still_open)}."
    return Claim(
        f"The published accuracies of {' and '.join(methods)} on the UCI sets.",
        _WHERE,
        Answer(
            reproduces(close.all(), close.mean() > 0.5 and len(still_open) <= len(cells) / 4),
            f"{close.sum()} of {len(cells)} are within 0.02 of ours. {luck}",
            "All must be within 0.02; in part if most are, and luck explains all but a quarter.",
            _CHAPTER,
            "the-cells-that-stay-open",
        ),
    )


def _their_accuracies(still_open: pd.DataFrame) -> Claim:
    cells = still_open[still_open.index.isin([_CCCN], "method")]
    return Claim(
        "The published accuracies and likelihoods of NB-CCCN on the UCI sets.",
        _WHERE,
        Answer(
            NOT_TESTABLE,
            f"The accuracies that our formulas do not reach are: {name_cells(cells)}.",
            chapter=_CHAPTER,
            section="the-cells-that-stay-open",
        ),
    )


def _beats_nb(accuracy: pd.DataFrame) -> Claim:
    gains = accuracy[_CCCN] - accuracy["NB"]
    leads = {TITLES[name]: Lead.of(gains[name]) for name in denis.results().index.unique("dataset")}
    listed = ", ".join(f"{each.points:+.3f} on {name}" for name, each in leads.items())
    return Claim(
        "Under noise, NB-CCCN beats NB on all four UCI sets.",
        _WHERE,
        Answer(NOT_TESTABLE),
        Answer(
            in_cases(leads),
            f"With our formulas, accuracy changes by {listed.replace('-0', '−0')}.",
            "A case is one of those sets, and its interval runs over repetitions.",
            _CHAPTER,
            "does-the-correction-help",
        ),
        is_central=True,
    )


def _em_trade(table: pd.DataFrame) -> Claim:
    change = table.xs(_EM, level="method") - table.xs(_CCCN, level="method")
    higher, lower = change["likelihood"] > 0, change["accuracy"] < -1e-6  # not a tie
    return Claim(
        "EM mostly raises NB-CCCN's likelihood, and lowers its accuracy.",
        _WHERE,
        Answer(NOT_TESTABLE),
        Answer(
            holds(higher.mean() > 0.5 and lower.mean() > 0.5),
            f"With our formulas, the likelihood rises in {higher.sum()} of {len(change)} settings, "
            f"and the accuracy falls in {lower.sum()}.",
            "Each must happen in most settings.",
            _CHAPTER,
            "likelihood",
        ),
    )


def _their_rates(table: pd.DataFrame) -> Claim:
    close = rates_apart(table).xs(_CCCN, level="method") <= 0.1
    return Claim(
        "The published noise rates that NB-CCCN estimates on the UCI sets.",
        _WHERE,
        Answer(
            NOT_TESTABLE,
            f"With our formulas, {close.sum()} of the {len(close)} pairs are within 0.1 of theirs.",
            chapter=_CHAPTER,
            section="estimated-rates",
        ),
    )


def _em_rates(table: pd.DataFrame) -> Claim:
    close = rates_apart(table).xs(_EM, level="method") <= 0.1
    return Claim(
        "The published noise rates that NB-CCCN-EM estimates on the UCI sets.",
        _WHERE,
        Answer(
            reproduces(close.all(), in_part=close.mean() >= 0.75),
            f"{close.sum()} of our {len(close)} pairs are within 0.1 of theirs. On clean labels we "
            "accept either order, since only noise reveals which class is named first.",
            "All must be within 0.1; in part if three quarters are.",
            _CHAPTER,
            "estimated-rates",
        ),
    )
