"""``check_rows``: a round's sheet as buttons in a notebook."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from irbl_lib._audit._folder._desk import PASS, Desk
from irbl_lib._utils.extras import require

# A new button ignores the mouse for as long as a double click may take.
_WAKING = (
    "<style>@keyframes irbl-waking { from, to { pointer-events: none } }"
    " .irbl-waking { animation: irbl-waking 0.5s }</style>"
)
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
    """Each row gets buttons of its own, so that a double click cannot answer the next one.

    The second click meets the old button, which is spent, or a new one, which is not yet awake.
    """

    def __init__(self, desk: Desk) -> None:
        widgets = require("ipywidgets", "widget")
        self._widgets, self._desk = widgets, desk
        self._status, self._row = widgets.HTML(), widgets.HTML()
        self._other = widgets.Text(placeholder="Another class", layout={"width": "11em"})
        self._classes = widgets.HBox(layout={"flex_flow": "row wrap"})
        self._others = widgets.HBox(layout={"flex_flow": "row wrap"})
        # The buttons come before the row, so that they stay in place whatever its length.
        self.box = widgets.VBox([self._status, self._classes, self._others, self._row])
        self._show()

    def _button(self, text: str, action: Callable[[], None], is_on: bool, style: str = "") -> Any:
        layout = {"width": "auto", "min_width": "5em", "max_width": "100%"}
        button = self._widgets.Button(
            description=text, button_style=style, layout=layout, disabled=not is_on
        )
        button.on_click(partial(self._do, action))
        return button.add_class("irbl-waking")

    def _do(self, action: Callable[[], None], button: Any) -> None:
        """A notebook hides the errors of a button, so they are shown here."""
        if button not in (*self._classes.children, *self._others.children):
            return
        try:
            try:
                action()
                self._other.value = ""
            finally:
                self._show()
        except (ValueError, OSError) as error:
            self._status.value += f' <b role="alert">Not saved. {escape(str(error))}</b>'

    def _answer_other(self, number: int) -> None:
        if not self._other.value.strip():
            raise ValueError("Type the class in the box first, or press a class's button.")
        self._desk.answer(number, self._desk.spelled(self._other.value.strip()))

    def _show(self) -> None:
        desk = self._desk
        waiting, own, total = desk.waiting(), desk.own(), len(desk.round.numbers)
        number, is_on = waiting[0] if waiting else 0, bool(waiting)
        self._classes.children = [
            self._button(name, partial(desk.answer, number, name), is_on, "primary")
            for name in desk.classes
        ]
        self._other.disabled = not is_on
        self._others.children = [
            self._button("Undo", desk.undo, not own.empty),
            self._button("Skip", partial(desk.answer, number, PASS), is_on),
            self._other,
            self._button("Use this class", partial(self._answer_other, number), is_on),
            *(
                self._button(f"Take back {name}", partial(desk.take_back, name), True)
                for name in desk.new_classes
            ),
        ]
        self._row.value = _WAKING + _last_answer(own) + (self._as_html(number) if waiting else "")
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
    if own.empty:
        return ""
    answer = "skipped" if own.iloc[-1] == PASS else own.iloc[-1]
    return f"<i>Last saved: row {escape(own.index[-1])}, {escape(answer)}.</i>"
