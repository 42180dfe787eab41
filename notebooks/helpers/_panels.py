"""A figure that only a chapter draws."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from irbl_lib.plots import curves, new_figure


def curve_panels(
    panels: Mapping[str, pd.DataFrame], x: str, methods: Sequence[str] | None = None
) -> Figure:
    """Accuracy against ``"p"`` or ``"q"``, with one titled panel for each table of runs."""
    size = (7.5 if len(panels) > 1 else 4.2, 3.9)
    figure, axes = new_figure(1, len(panels), size, sharey=True, squeeze=False)
    for ax, (title, runs) in zip(axes[0], panels.items(), strict=True):
        shown = methods or list(runs["method"].unique())
        curves(ax, runs.assign(percent=100 * runs["accuracy"]), x, "percent", shown)
        name, scale = {"p": ("trusted share p", "log"), "q": ("quality q", "linear")}[x]
        ax.set(title=title, xlabel=name, xscale=scale)
        ax.set_xticks(runs[x].unique(), runs[x].unique())
        ax.minorticks_off()
    axes[0, 0].set_ylabel("accuracy (%)")
    legend = ax.get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=2 * len(panels), frameon=False)
    return figure
