"""Captioned output that reads the same in JupyterLab and in the built book."""

import base64
import io
import json
from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from helpers._building import is_building_book
from helpers._dots import has_dots, with_dots

# The version that JupyterLab draws. Our charts use nothing that is newer.
_VEGA_LITE = "application/vnd.vegalite.v5+json"
_SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"
_SOURCES = {
    "ours": "Ours.",
    "theirs": "The authors’ numbers, redrawn.",
    "both": "Ours beside the authors’.",
}
# A legend at the side would take half of a phone's width.
_CHART_STYLE = {
    "axis": {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"},
    "legend": {"orient": "top", "labelFontSize": 12, "titleFontSize": 12},
}


def say(markdown: str) -> None:
    """Show a paragraph whose figures were computed."""
    _display("text/markdown", markdown)


def expect(holds: Any, statement: str) -> None:
    """For prose that more data sets could overturn: if they have, the page says so."""
    if not holds:
        say(f"> **The stored run no longer shows that {statement}.** Go by the figures here.")


def show(
    figure: Figure | Sequence[Figure], caption: str, alt: str | Sequence[str], source: str = "ours"
) -> None:
    """Show a figure, or a list of panels: side by side where there is room, stacked on a phone.

    The caption says what to see; ``alt`` describes the figure, or each panel, to a screen reader.
    ``source`` says whose numbers are drawn: ``"ours"``, ``"theirs"`` or ``"both"``.
    """
    panels = [figure] if isinstance(figure, Figure) else figure
    if isinstance(alt, str):
        count = len(panels)
        alt = [f"Panel {i + 1} of {count}. {alt}" for i in range(count)] if count > 1 else [alt]
    images = ""
    for panel, description in zip(panels, alt, strict=True):
        png = io.BytesIO()
        panel.savefig(png, format="png", dpi=150)
        images += _image(png.getvalue(), description, round(100 * panel.get_figwidth()))
    columns = "repeat(auto-fit,minmax(min(100%,290px),1fr))"
    grid = f'<div style="display:grid;gap:8px;grid-template-columns:{columns}">{images}</div>'
    _display("text/html", f"<figure>{grid}{_caption(caption, source)}</figure>")


def show_moving(chart: Any, caption: str, alt: str, source: str = "ours") -> None:
    """Show an Altair chart whose parameters are bound to inputs. Otherwise as :func:`show`.

    JupyterLab draws it with its own Vega, and the book's pages with theirs, so neither needs a
    network. Any other viewer gets a still. This needs ``altair`` and ``vl-convert-python``.
    """
    import altair
    import vl_convert

    with altair.data_transformers.disable_max_rows():
        chart = chart.to_dict()
    chart["config"] = _CHART_STYLE | chart.get("config", {})
    text = json.dumps(chart, separators=(",", ":"), allow_nan=False)
    sized = text.replace('"width":"container"', '"width":520')
    still = vl_convert.vegalite_to_png(sized, scale=2)
    if not is_building_book():
        _display_chart(json.loads(sized), still, alt)
        _display("text/html", _caption(caption, source))
        return
    text = text.replace("<", r"\u003c")  # so that no label can end the script element
    _display(
        "text/html",
        f'<figure class="irbl-moving"><div>{_image(still, alt, 620)}'
        "<p><small>A still. With JavaScript, this figure has controls.</small></p></div>"
        f'<script type="application/json">{text}</script>{_caption(caption, source)}</figure>',
    )


def show_table(
    table: pd.DataFrame, caption: str, digits: int = 2, index: bool = True, wrap: bool = False
) -> None:
    """Show a whole table under its caption. It scrolls if wide, unless ``wrap`` breaks lines.

    A cell that is a ``Lead`` or a ``Mean`` also shows a dot for each data set.
    """
    is_drawn = has_dots(table)
    if is_drawn:
        table, scale = with_dots(table, digits)
        caption = f"{caption} {scale}"
    number = f"{{:.{digits}f}}".format
    body = table.to_html(
        float_format=number, na_rep="–", border=0, index=index, escape=not is_drawn
    )
    _display(
        "text/html",
        f'<figure class="irbl-table{" prose" if wrap else ""}">'
        f"<figcaption>{escape(caption)}</figcaption>"
        f'<div style="overflow-x:auto">{body}</div></figure>',
    )


def _image(png: bytes, alt: str, width: int) -> str:
    data = "data:image/png;base64," + base64.b64encode(png).decode()
    return f'<img src="{data}" alt="{escape(alt)}" width="{width}" style="max-width:100%">'


def _caption(caption: str, source: str) -> str:
    if source not in _SOURCES:
        raise ValueError(f"source must be one of {', '.join(_SOURCES)}; got {source!r}.")
    return f"<figcaption><strong>{_SOURCES[source]}</strong> {escape(caption)}</figcaption>"


def _display_chart(chart: dict[str, Any], still: bytes, alt: str) -> None:
    from IPython.display import display

    chart = chart | {"$schema": _SCHEMA, "description": alt}
    bundle = {_VEGA_LITE: chart, "image/png": base64.b64encode(still).decode(), "text/plain": alt}
    options = {"embed_options": {"actions": False, "renderer": "svg"}}
    display(bundle, raw=True, metadata={_VEGA_LITE: options})


def _display(mime_type: str, content: str) -> None:
    from IPython.display import display  # present wherever a notebook runs

    display({mime_type: content}, raw=True)
