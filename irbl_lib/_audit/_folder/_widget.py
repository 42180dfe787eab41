"""``check_rows``: a round's sheet as buttons in a notebook."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from irbl_lib._audit._folder._desk import PASS, Desk
from irbl_lib._utils.extras import require

_ROW_STYLE = "max-height: 20em; overflow: auto; line-height: 1.4; overflow-wrap: anywhere"
_CELL_STYLE = "text-align: left; vertical-align: top; padding: 0 1em 0 0; white-space: pre-wrap"


def check_rows(folder: str | Path = "audit", *, encoding: str | None = None) -> Any:
    """A widget for Jupyter that shows the rows of the last sheet, with a button for each class.

    Each answer is saved at once, to ``round-N (notebook).csv`` in the folder. So you can stop at
    any time, and go on later or in a spreadsheet. Needs the ``widget`` extra.

    Parameters
    ----------
    folder : str or Path
        The ``out`` of :func:`audit_file`.
    encoding : str, optional
        Of sheets that were saved neither as Unicode nor as Windows-1252.

    Returns
    -------
    ipywidgets.VBox
    """
    return _Checker(Desk(Path(folder).expanduser(), encoding)).box


class _Checker:
    def __init__(self, desk: Desk) -> None:
        widgets = require("ipywidgets", "widget")
        self._widgets, self._desk = widgets, desk
        self._number: int | None = None
        self._status, self._row = widgets.HTML(), widgets.HTML()
        self._classes = widgets.HBox(layout={"flex_flow": "row wrap"})
        self._other = widgets.Text(placeholder="Another class", layout={"width": "11em"})
        self._add = self._button("Use this class", self._answer_other)
        self._skip = self._button("Skip", partial(self._answer, PASS))
        self._undo = self._button("Undo", desk.undo)
        others = [self._undo, self._skip, self._other, self._add]
        # The buttons come before the row, so that they stay in place whatever its length.
        parts = [
            self._status,
            self._classes,
            widgets.HBox(others, layout={"flex_flow": "row wrap"}),
        ]
        self.box = widgets.VBox([*parts, self._row])
        self._show()

    def _button(self, text: str, action: Callable[[], None], style: str = "") -> Any:
        layout = {"width": "auto", "min_width": "5em", "max_width": "100%"}
        button = self._widgets.Button(description=text, button_style=style, layout=layout)
        button.on_click(lambda _: self._do(action))
        return button

    def _do(self, action: Callable[[], None]) -> None:
        """A notebook hides the errors of a button, so they are shown here."""
        try:
            try:
                action()
            finally:
                self._show()
        except (ValueError, OSError) as error:
            self._status.value = f'<b role="alert">Not saved. {escape(str(error))}</b>'

    def _answer(self, label: str) -> None:
        if self._number is not None:
            self._desk.answer(self._number, label)

    def _answer_other(self) -> None:
        if not self._other.value.strip():
            raise ValueError("Type the class in the box first.")
        self._answer(self._desk.spelled(self._other.value.strip()))
        self._other.value = ""

    def _show(self) -> None:
        desk = self._desk
        waiting, classes = desk.waiting(), desk.classes
        self._number = waiting[0] if waiting else None
        if classes != [button.description for button in self._classes.children]:
            self._classes.children = [
                self._button(name, partial(self._answer, name), "primary") for name in classes
            ]
        for control in (*self._classes.children, self._skip, self._other, self._add):
            control.disabled = not waiting
        own, total = desk.own(), len(desk.round.numbers)
        self._undo.disabled = own.empty
        self._row.value = _last_answer(own) + (self._as_html(waiting[0]) if waiting else "")
        n_skipped = (own == PASS).sum()
        skipped = f", {n_skipped} of them skipped" if n_skipped else ""
        ask = "What is this row's true class?" if waiting else "Now run the audit again."
        self._status.value = (
            f"Round {desk.number}: {total - len(waiting)} of {total} saved{skipped}. <b>{ask}</b>"
        )

    def _as_html(self, number: int) -> str:
        each = self._desk.round
        cells = each.table.loc[number]
        pairs = [("row", str(number)), (f"{each.label} (given)", cells[each.label])]
        pairs += cells.drop(each.label).items()
        lines = "".join(
            f'<tr><th style="{_CELL_STYLE}">{escape(name)}</th>'
            f'<td style="{_CELL_STYLE}">{escape(text)}</td></tr>'
            for name, text in pairs
        )
        return f'<div style="{_ROW_STYLE}"><table>{lines}</table></div>'


def _last_answer(own: pd.Series) -> str:
    """So that a double click, which also answers the next row, can be seen and undone."""
    if own.empty:
        return ""
    answer = "skipped" if own.iloc[-1] == PASS else own.iloc[-1]
    return f"<i>Last saved: row {escape(own.index[-1])}, {escape(answer)}.</i>"
