"""Scores against a setting, and the distribution of IRBL's weights."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from irbl_lib.plots._style import line_style
from irbl_lib.stats import half_width


def curves(
    ax: Axes, runs: pd.DataFrame, x: str, y: str, methods: Sequence[str], over: str = "seed"
) -> None:
    """The mean of column ``y`` against ``x``, with a 95% band over seeds or over data sets."""
    for method in methods:
        means = runs[runs["method"] == method].groupby([x, over])[y].mean().groupby(x)
        mean, half = means.mean(), means.agg(half_width)
        (line,) = ax.plot(mean.index, mean, **line_style(method))
        ax.fill_between(
            mean.index, mean - half, mean + half, color=line.get_color(), alpha=0.15, lw=0
        )


def weight_boxes(ax: Axes, quantiles: pd.DataFrame) -> None:
    """Box plots of β against q, from ``experiments.figure1.weights``."""
    for labels, shift, shade in (("unchanged", -0.018, "#BBCCEE"), ("changed", 0.018, "#CC3311")):
        rows = quantiles[quantiles["labels"] == labels]
        names = {"low": "whislo", "median": "med", "high": "whishi"}
        drawn = ax.bxp(
            rows.rename(columns=names).to_dict("records"),
            positions=rows["q"] + shift,
            widths=0.03,
            showfliers=False,
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": shade},
            medianprops={"color": "black"},
        )
        drawn["boxes"][0].set_label(f"{labels} labels")
    ax.set(xlabel="quality q", ylabel="weight β")
    ax.legend(frameon=False)
