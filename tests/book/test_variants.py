"""Each chapter, solutions included, with settings drawn from those that it allows.

IRBL_SWEEP says how many for each chapter. The first has each setting at an edge, and the second at
the other edge. If a chapter allows fewer, all are run.
"""

import os
import re
import shutil
import warnings
from pathlib import Path

import jupytext
import numpy as np
import pytest
from IPython import InteractiveShell
from IPython.utils.capture import capture_output

import helpers
from helpers import ListOf, Name, Number, OneOf, Rates, SomeOf, StopError, Whole

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
CHAPTERS = [script.stem for script in sorted(NOTEBOOKS.glob("[0-9]*.py"))]
SWEEP = int(os.environ.get("IRBL_SWEEP", "1"))
TRIES = 500


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    shutil.copytree(NOTEBOOKS / "results", tmp_path / "notebooks/results")
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.setenv("IRBL_BOOK", "1")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    InteractiveShell.instance()
    yield
    InteractiveShell.clear_instance()


def code_of(chapter):
    cells = jupytext.read(NOTEBOOKS / f"{chapter}.py").cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def run(cells, settings):
    names = {"__name__": "__main__"}
    exec(cells[0], names)
    names |= settings
    for number, cell in enumerate(cells[1:], start=2):
        exec(compile(cell, f"code cell {number}", "exec"), names)
    return names


def rules_of(cells):
    rules, check = {}, helpers.check_settings
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(helpers, "check_settings", lambda _, **found: rules.update(found))
        run(cells[:2], {})
    assert helpers.check_settings is check
    return rules


def draw(rule, rng, edge):
    """``edge`` is 0 or -1 for the lowest or the highest value, and None for any."""
    if edge is None and rng.random() < 0.3:
        edge = rng.choice([0, -1])
    match rule:
        case Number(low, high) if edge is not None:
            return [low, high][edge]
        case Whole(low, high):
            return round(np.expm1(rng.uniform(np.log1p(low), np.log1p(high))))
        case Number(low, high):
            return float(np.clip(round(rng.uniform(low, high), 3), low, high))
        case SomeOf(choices):
            size = rng.integers(1, len(choices) + 1) if edge is None else [1, len(choices)][edge]
            return [choices[at] for at in sorted(rng.permutation(len(choices))[:size])]
        case OneOf(choices):
            return choices[rng.integers(len(choices)) if edge is None else edge]
        case ListOf(each, most):
            return [draw(each, rng, edge) for _ in range(rng.integers(1, most + 1))]
        case Rates(each, total):
            first = draw(Number(0, each), rng, edge)
            second = draw(Number(0, round(min(each, total - first), 3)), rng, edge)
            return tuple(rng.permutation([first, second]).tolist())


def allowed(cells):
    """Distinct settings, none of them the chapter's own. A name is left as it is."""
    rules = {name: rule for name, rule in rules_of(cells).items() if not isinstance(rule, Name)}
    defaults, rng = run(cells[:1], {}), np.random.default_rng(0)
    seen = [{name: defaults[name] for name in rules}]
    for edge in [0, -1, *[None] * TRIES]:
        settings = {name: draw(rule, rng, edge) for name, rule in rules.items()}
        if settings in seen:
            continue
        seen.append(settings)
        try:
            run(cells[:2], settings)
        except StopError:  # two settings may exclude each other
            continue
        yield settings


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("nth", range(SWEEP))
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_runs_with_other_settings(chapter, nth):
    cells = code_of(chapter)
    found = [settings for _, settings in zip(range(nth + 1), allowed(cells), strict=False)]
    if len(found) <= nth:
        pytest.skip("every allowed setting has been run")
    print(found[nth])
    with capture_output() as output, warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()
        warnings.simplefilter("ignore", ResourceWarning)  # which a notebook does not show
        run(cells, found[nth])
    assert [str(warning.message) for warning in caught] == []
    assert output.stderr == ""
    texts = [output.stdout, *(str(text) for each in output.outputs for text in each.data.values())]
    shown = re.sub(r"<script.*?</script>|<[^>]*>", " ", " ".join(texts))
    assert re.findall(r".{0,40}\b(?:nan|inf)\b.{0,40}", shown) == []


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_setting_is_checked_and_a_slip_takes_one_line(chapter):
    cells = code_of(chapter)
    names = [name for name in run(cells[:1], {}) if name.isupper()]
    assert list(rules_of(cells)) == names
    for name in names:
        for slip in -1, (0, 8), float("nan"), "", [], np.zeros(3):
            with pytest.raises(StopError, match=f"^{name} must be [^\n]*$"):
                run(cells[:2], {name: slip})
