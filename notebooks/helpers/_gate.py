"""After a slip in the cell of settings, no other cell runs until that one has been mended.

The kernel still holds the old settings and their results, which would pass for the new ones'.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from helpers._stop import wait_for_queued_cells

_REFUSAL = """
from helpers import StopError
raise StopError("The settings at the top were not taken. Mend them, and run all cells again.")
"""


class Gate:
    def __init__(self) -> None:
        self.names: Iterable[str] = ()
        self.is_shut = False

    def after_cell(self, result: Any) -> None:
        if result is not None and self._are_settings(result.info.raw_cell):
            self.is_shut = not result.success
            if self.is_shut:
                wait_for_queued_cells()

    def before_cell(self, lines: list[str]) -> list[str]:
        may_run = not self.is_shut or self._are_settings("".join(lines))
        return lines if may_run else _REFUSAL.splitlines(keepends=True)

    def _are_settings(self, source: str) -> bool:
        return any(re.search(rf"(?m)^ ?(\w+, *)*{name}\b[\w, ]*=", source) for name in self.names)


@cache
def gate_of(shell: Any) -> Gate:
    gate = Gate()
    if shell is not None:
        shell.events.register("post_run_cell", gate.after_cell)
        shell.input_transformers_post.append(gate.before_cell)
    return gate
