"""A table's means and leads, each drawn with a dot for every data set behind it."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from irbl_lib.experiments.compare import Lead

_WIDTH, _HEIGHT, _MARGIN = 96, 16, 4  # pixels


@dataclass(frozen=True)
class Mean:
    """A score's mean over data sets. ``each`` has the score on every one."""

    each: dict[str, float]


def mean_cells(by_set: pd.DataFrame, group: str) -> pd.DataFrame:
    """From scores indexed by ``group`` and data set: a ``Mean`` for each column and group."""
    return pd.DataFrame(
        {
            name: {
                column: Mean(scores.dropna().to_dict()) if scores.notna().any() else np.nan
                for column, scores in part.droplevel(group).items()
            }
            for name, part in by_set.groupby(group, sort=False)
        }
    )


def has_dots(table: pd.DataFrame) -> bool:
    return bool(_drawn(table))


def with_dots(table: pd.DataFrame, digits: int) -> tuple[pd.DataFrame, str]:
    """The table in HTML, with one scale for all its cells; and a sentence on that scale."""
    values = [value for cell in _drawn(table) for value in cell.each.values()]
    has_leads = any(isinstance(cell, Lead) for cell in _drawn(table))
    form, zero = ("+z.1f", [0.0]) if has_leads else (f".{digits}f", [])
    low, high = min(values + zero), max(values + zero)
    cells = table.map(lambda cell: _cell(cell, low, high, form))
    names = [axis.map(lambda name: escape(str(name))) for axis in table.axes]
    scale = f"A dot is a data set, from {low:{form}} on the left to {high:{form}}"
    scale += "; the line is 0." if has_leads else "; the line is their mean."
    return cells.set_axis(names[0]).set_axis(names[1], axis=1), scale.replace("-", "−")


def _drawn(table: pd.DataFrame) -> list[Lead | Mean]:
    cells = table.to_numpy().ravel()
    return [cell for cell in cells if isinstance(cell, Lead | Mean) and cell.each]


def _cell(cell: object, low: float, high: float, form: str) -> str:
    if not isinstance(cell, Lead | Mean):
        return "–" if pd.isna(cell) else escape(str(cell))

    def x(value: float) -> float:
        return round(np.interp(value, [low, high], [_MARGIN, _WIDTH - _MARGIN]), 1)

    if isinstance(cell, Lead):
        line, text = 0.0, str(cell)
    else:
        line = float(np.mean(list(cell.each.values())))
        text = f"{line:{form}}"
    heights = np.linspace(_MARGIN, _HEIGHT - _MARGIN, len(cell.each))
    dots = "".join(
        f'<circle cx="{x(value)}" cy="{y:.1f}" r="2"><title>{escape(name)}: {value:{form}}</title>'
        "</circle>"
        for (name, value), y in zip(cell.each.items(), heights, strict=True)
    )
    return (
        f'{text}<br><svg width="{_WIDTH}" height="{_HEIGHT}" fill="#2C8FCB" fill-opacity="0.75">'
        f'<path d="M{x(line)} 0v{_HEIGHT}" stroke="currentColor"/>{dots}</svg>'
    )
