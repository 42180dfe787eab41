"""The first page's picture: the problem on made-up data, and the finding on the stored runs."""

import base64
import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from irbl_lib import noise, plots
from irbl_lib.experiments import sizes

SIZE = (3.7, 2.9)


def picture(results: Path) -> str:
    runs = sizes.read(results / "sizes")
    problem = "Two clouds of points. Many small points have the wrong colour; a few large ones, "
    problem += "the trusted rows, are all right."
    finding = "Each method's gain falls as more rows are trusted. Mixing and AutoBiquality gain "
    finding += "more than IRBL."
    return (
        f'<figure class="opening"><div>{_image(_problem(), problem)}'
        f"{_image(sizes.headline_figure(runs), finding)}</div>"
        "<figcaption><strong>Ours.</strong> The problem, on made-up data; and the gain in test "
        "accuracy with boosting, if a fifth of thousands of other labels are wrong at random. "
        "A dot is a data set, and a line their mean.</figcaption></figure>"
    )


def _problem() -> Figure:
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 2
    X = rng.normal(size=(300, 2)) + np.outer(truth, [3.6, 1.2])
    trusted = noise.trusted_split(truth, 0.04, random_state=0)
    given = np.where(trusted, truth, noise.cccn(truth, (0.15, 0.4), random_state=0))
    figure, ax = plots.new_figure(size=SIZE)
    for label, colour, marker in (0, "#0072B2", "o"), (1, "#D55E00", "^"):
        style = {"color": colour, "marker": marker}
        ax.scatter(*X[(given == label) & ~trusted].T, s=16, alpha=0.55, lw=0, **style)
        ax.scatter(*X[(given == label) & trusted].T, s=85, edgecolor="black", zorder=3, **style)
    ax.scatter([], [], s=16, color="grey", lw=0, label="often wrong")
    ax.scatter([], [], s=85, color="grey", edgecolor="black", label="trusted")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    ax.set_title("Two classes, labelled cheaply", fontsize=10, fontweight="bold")
    ax.set_axis_off()
    return figure


def _image(figure: Figure, alt: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=200)
    return (
        f'<img src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}" alt="{alt}">'
    )
