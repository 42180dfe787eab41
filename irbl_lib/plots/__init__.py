"""The figures that the studies write."""

from irbl_lib.plots._curves import curves, weight_boxes
from irbl_lib.plots._naive_bayes import estimated_rates, learning_curves, trusted_curves
from irbl_lib.plots._ranks import critical_difference
from irbl_lib.plots._style import colour, label, line_style, new_figure

__all__ = [
    "colour",
    "critical_difference",
    "curves",
    "estimated_rates",
    "label",
    "learning_curves",
    "line_style",
    "new_figure",
    "trusted_curves",
    "weight_boxes",
]
