import base64
import io
import json
import re

import IPython.display
import pandas as pd
import pytest
from matplotlib.image import imread

import helpers
from irbl_lib import plots
from irbl_lib.experiments.compare import Lead


@pytest.fixture
def shown(monkeypatch):
    shown = []
    monkeypatch.setattr(
        IPython.display, "display", lambda data, raw: shown.append(data["text/html"])
    )
    return shown


def test_text_in_a_table_or_a_caption_stays_text(shown):
    helpers.show_table(pd.DataFrame({"<b>": ["<b>" + "x" * 200]}, index=["<b>"]), "<b>")
    helpers.show(plots.new_figure()[0], "<b>", '"><b>')
    assert "<b>" not in "".join(shown)
    assert "x" * 200 in shown[0]


def test_panels_share_a_caption_that_says_whose_they_are(shown):
    panels = [plots.new_figure()[0] for _ in range(2)]
    helpers.show(panels, "Two panels.", ["left", "right"], source="theirs")
    assert re.findall(r'alt="(\w+)"', shown[0]) == ["left", "right"]
    assert re.findall("<figcaption>(.*?)</figcaption>", shown[0]) == [
        "<strong>The authors’ numbers, redrawn.</strong> Two panels."
    ]
    with pytest.raises(ValueError, match="one of ours, theirs, both; got 'mine'"):
        helpers.show(panels, "", "", source="mine")


def test_on_the_site_a_moving_figure_carries_its_data_and_a_still(shown, monkeypatch):
    monkeypatch.setenv("IRBL_BOOK", "1")
    altair = pytest.importorskip("altair")
    rows = [{"x": 1, "name": "</script><b>"}, {"x": 2, "name": "plain"}]
    chart = altair.Chart(pd.DataFrame(rows)).mark_point().encode(x="x", color="name")
    helpers.show_moving(chart.properties(width="container"), "A caption.", "Two points.")
    spec = json.loads(re.search('json">(.*?)</script>', shown[0])[1])
    assert list(spec["datasets"].values()) == [rows]
    still = imread(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', shown[0])[1])))
    assert still.shape[1] > 1000
    assert still.std() > 0


def test_a_mean_has_a_dot_for_each_set_that_has_a_score(shown):
    index = pd.MultiIndex.from_product([["light", "heavy"], ["a", "<b>"]], names=["noise", "set"])
    scores = pd.DataFrame({"ours": [10, 30, 50, None], "theirs": [20, 20, None, None]}, index)
    helpers.show_table(helpers.mean_cells(scores, "noise"), "Accuracy.", 1)
    cells = re.findall("<td>(.*?)</td>", shown[0])
    assert [cell.split("<br>")[0] for cell in cells] == ["20.0", "50.0", "20.0", "–"]
    assert re.findall("<title>(.*?)</title>", cells[0]) == ["a: 10.0", "&lt;b&gt;: 30.0"]
    places = [re.findall(r'cx="([\d.]+)"', cell) for cell in cells]
    assert places == [["4.0", "48.0"], ["92.0"], ["26.0", "26.0"], []]
    assert "from 10.0 on the left to 50.0" in shown[0]


def test_a_lead_is_drawn_against_zero(shown):
    leads = pd.DataFrame({"gain": [Lead.of(pd.Series({"a": 2.0, "b": 4.0}))]})
    helpers.show_table(leads, "Gains.")
    assert re.findall(r'd="M([\d.]+) ', shown[0]) == ["4.0"]
    assert re.findall(r'cx="([\d.]+)"', shown[0]) == ["48.0", "92.0"]
