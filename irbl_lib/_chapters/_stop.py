"""Stopping a notebook with one line."""


class StopError(ValueError):
    """Something that the reader can mend. IPython shows its message in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]
