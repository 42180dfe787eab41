"""One name, colour and marker for each method, in every figure."""

import zlib
from typing import Any

from matplotlib.figure import Figure

# Colours from the Okabe-Ito and Paul Tol palettes, which colour-blind readers can tell apart.
_METHODS = {
    "irbl": ("IRBL", "#D55E00", "o"),
    "glc": ("GLC", "#009E73", "^"),
    "rll": ("RLL", "#CC79A7", "v"),
    "mixed": ("mixed", "#0072B2", "s"),
    "trusted": ("trusted", "#E69F00", "D"),
    "untrusted": ("untrusted", "#56B4E9", "X"),
    "clean": ("clean", "#000000", "."),
    "auto": ("AutoBiquality", "#332288", "*"),
    "auto_list": ("AutoBiquality, two learners", "#AA3377", "P"),
    "irbl2": ("IRBL2", "#CC6677", "d"),
    "k_pdr": ("K-PDR", "#88CCEE", "X"),
    "self_training": ("self-training", "#999999", "<"),
    "cap 1": ("IRBL, capped", "#AA4499", ">"),
    "equal": ("equal weight", "#999933", "P"),
    "distilled": ("distilled", "#882255", "h"),
    "f_T alone": ("f_T alone", "#666666", "p"),
    "irbl, paper's folds": ("IRBL, the paper's folds", "#AA4499", ">"),
    "uncalibrated": ("IRBL, uncalibrated", "#AA4499", ">"),
    "MC": ("MC", "#888888", "x"),
    "NB": ("NB", "#0072B2", "s"),
    "NB-CCCN": ("NB-CCCN", "#882255", "o"),
    "NB-CCCN (pairs)": ("NB-CCCN (pairs)", "#CC6677", "d"),
    "NB-CCCN-EM": ("NB-CCCN-EM", "#56B4E9", "^"),
    "both": ("EM with trusted rows", "#332288", "*"),
    "irbl-logistic": ("IRBL (logistic)", "#CC79A7", "h"),
    "NB-UNL": ("NB-UNL", "#999933", "v"),
    "Bayes": ("Bayes", "#000000", "."),
}
_OTHERS = [("#882255", "h"), ("#117733", "<"), ("#AA4499", ">"), ("#666666", "p")]


def _style(method: str) -> tuple[str, str, str]:
    return _METHODS.get(method) or (method, *_OTHERS[zlib.crc32(method.encode()) % len(_OTHERS)])


def label(method: str) -> str:
    """The name that a reader sees: ``"IRBL"`` for ``"irbl"``."""
    return _style(method)[0]


def colour(method: str) -> str:
    """The method's colour."""
    return _style(method)[1]


def line_style(method: str) -> dict[str, Any]:
    """Keywords for ``Axes.plot``: the method's label, colour and marker."""
    return dict(zip(("label", "color", "marker"), _style(method), strict=True), markersize=4.5)


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.5, 3.6), **options: Any
) -> tuple[Figure, Any]:
    """As ``pyplot.subplots``, in the book's style and without pyplot's global state."""
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes
