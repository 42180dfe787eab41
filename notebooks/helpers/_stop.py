"""Stopping a notebook with one line."""

import time

# Jupyter drops only the cells that are queued when one fails. After "Run All", the others may
# still be on their way, and would run with the bad setting.
_SECONDS_TO_QUEUE = 1.5


def wait_for_queued_cells() -> None:
    time.sleep(_SECONDS_TO_QUEUE)


class StopError(ValueError):
    """Something that the reader can mend. IPython shows its message in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        wait_for_queued_cells()
        return [str(self)]
