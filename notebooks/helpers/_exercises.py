"""An exercise's solution, which checks a student's answers and shows itself only when asked."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from helpers._building import is_building_book
from helpers._display import say
from helpers._stop import StopError
from irbl_lib._utils.extras import require
from irbl_lib._utils.text import fold
from irbl_lib.plots import label

_CLOSE = 3  # times what is allowed: so near a miss is one of rounding


class Answer(NamedTuple):
    """A number, a word or a truth value; and a hint that does not give it away."""

    value: Any
    hint: str
    within: float = 0  # how far off a number may be

    def accepts(self, given: Any) -> bool:
        if isinstance(self.value, bool | np.bool_):
            return fold(str(given)) in (("yes", "true") if self.value else ("no", "false"))
        if isinstance(self.value, str):
            return fold(str(given)) in (fold(self.value), fold(label(self.value)))
        return isinstance(given, Real) and abs(given - self.value) <= self.within + 1e-9

    def advice(self, given: Any) -> str:
        if isinstance(self.value, bool | np.bool_):
            is_in_form = fold(str(given)) in ("yes", "true", "no", "false")
            return self.hint if is_in_form else 'Write "yes" or "no".'
        if isinstance(self.value, str):
            return self.hint if isinstance(given, str) else "Write a word in quotation marks."
        if not isinstance(given, Real):
            form = "whole number" if isinstance(self.value, Integral) else "number, such as 0.25"
            return f"Write one {form}, with no quotation marks."
        if self.accepts(given / 100) and not self.accepts(0):
            return "Write it as a share, and not in per cent."
        if abs(given - self.value) <= _CLOSE * self.within:
            return f"You are close. It must be right to within {self.within:.2g}."
        return self.hint


Work = Callable[[], dict[str, Answer]]


class _Solution:
    def __init__(self, work: Work) -> None:
        self._work = work

    def check(self, **given: Any) -> None:
        """Say of each answer whether it is right. Dots stand for one that is still to come."""
        if is_building_book():
            self._check_the_blank_form(given)
            return
        answered = {name: value for name, value in given.items() if value is not ...}
        expected = self._answers() if answered else {}
        lines = [_mark(name, value, expected) for name, value in answered.items()]
        say("\n".join(lines) or "Put your answers in place of the dots, and run this cell.")
        self._offer()

    def _run(self) -> None:
        self._expected = self._work()

    def _check_the_blank_form(self, given: dict[str, Any]) -> None:
        assert list(given) == list(self._expected), "the form asks for other answers"
        assert all(each.accepts(each.value) for each in self._expected.values())

    def _answers(self) -> dict[str, Answer]:
        """Worked out in silence, and only once: some take a while."""
        from IPython.utils.capture import capture_output

        if not hasattr(self, "_shown"):
            try:
                with capture_output() as captured:
                    self._run()
            except Exception as error:
                raise StopError(
                    f"The solution could not be worked out ({error!r}). It needs the chapter's "
                    "variables as they were: give yours other names, and run all cells again."
                ) from error
            self._shown = captured
        return self._expected

    def _offer(self) -> None:
        from IPython.display import display

        widgets = require("ipywidgets", "widget")
        button, place = widgets.Button(description="Show the solution"), widgets.Output()

        def reveal(_: Any) -> None:
            button.disabled = True
            with place:
                self._answers()
                self._shown.show()
                if code := working(inspect.getsource(self._work)):
                    say(f"```python\n{code}\n```")

        button.on_click(reveal)
        display(widgets.VBox([button, place]))


def solution(work: Work) -> _Solution:
    """Decorates a function that explains the solution with ``say``, and returns the answers.

    The book's build runs it at once. In JupyterLab it waits, so that running all cells gives
    nothing away.
    """
    found = _Solution(work)
    if is_building_book():
        found._run()
    return found


def working(source: str) -> str:
    """The lines of a solution that a student would write: none that explain, assert or mark."""
    [function] = ast.parse(source).body
    assert isinstance(function, ast.FunctionDef)
    lines = source.splitlines()
    steps = (each for each in function.body if not _is_for_the_book(each))
    kept = (line for each in steps for line in lines[each.lineno - 1 : each.end_lineno])
    return textwrap.dedent("\n".join(kept))


def _is_for_the_book(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Return() | ast.If(test=ast.Name("DEFAULTS")):
            return True
        case ast.Expr(ast.Call(ast.Name("say" | "show" | "show_table" | "print"))):
            return True
    return False


def _mark(name: str, given: Any, expected: dict[str, Answer]) -> str:
    if name not in expected:
        return f"- `{name}` is not asked for. The answers are {', '.join(expected)}."
    if expected[name].accepts(given):
        return f"- ✓ `{name}` is right."
    return f"- ✗ `{name}` is not right yet. {expected[name].advice(given)}"
