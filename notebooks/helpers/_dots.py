"""A table's leads, each drawn with a dot for every data set behind its mean."""

from html import escape

import numpy as np
import pandas as pd

from irbl_lib.experiments.compare import Lead

_WIDTH, _HEIGHT, _MARGIN = 96, 16, 4  # pixels


def has_leads(table: pd.DataFrame) -> bool:
    return bool(_values(table))


def with_dots(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The table in HTML, with one scale for all its cells; and a sentence on that scale."""
    low, high = min(0, *_values(table)), max(0, *_values(table))
    cells = table.map(lambda cell: _cell(cell, low, high))
    names = [axis.map(lambda name: escape(str(name))) for axis in table.axes]
    scale = f"A dot is a data set, from {low:+z.1f} on the left to {high:+z.1f}; the line is 0."
    return cells.set_axis(names[0]).set_axis(names[1], axis=1), scale.replace("-", "−")


def _values(table: pd.DataFrame) -> list[float]:
    leads = (cell for cell in table.to_numpy().ravel() if isinstance(cell, Lead))
    return [value for each in leads for value in each.each.values()]


def _cell(cell: object, low: float, high: float) -> str:
    if not isinstance(cell, Lead):
        return "–" if pd.isna(cell) else escape(str(cell))

    def x(value: float) -> float:
        return round(np.interp(value, [low, high], [_MARGIN, _WIDTH - _MARGIN]), 1)

    heights = np.linspace(_MARGIN, _HEIGHT - _MARGIN, len(cell.each))
    dots = "".join(
        f'<circle cx="{x(value)}" cy="{y:.1f}" r="2"><title>{escape(name)}: {value:+z.1f}</title>'
        "</circle>"
        for (name, value), y in zip(cell.each.items(), heights, strict=True)
    )
    return (
        f'{cell}<br><svg width="{_WIDTH}" height="{_HEIGHT}" fill="#2C8FCB" fill-opacity="0.75">'
        f'<path d="M{x(0)} 0v{_HEIGHT}" stroke="currentColor"/>{dots}</svg>'
    )
