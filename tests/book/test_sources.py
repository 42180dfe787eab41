import ast
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import pytest

import irbl_lib

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted({path.stem for path in (ROOT / "notebooks").glob("[0-9]*.*")})


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_pair_has_not_drifted_and_holds_no_output(name):
    script, notebook = (
        jupytext.read(ROOT / f"notebooks/{name}.{kind}") for kind in ("py", "ipynb")
    )
    cells = [
        [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in each.cells]
        for each in (script, notebook)
    ]
    assert cells[0] == cells[1], "run `make pairs`"
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert next(tags for kind, _, tags in cells[0] if kind == "code") == ["parameters"]
    assert f"notebooks/{name}\n" in (ROOT / "_toc.yml").read_text()


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_exercise_has_a_folded_solution_and_then_a_form(name):
    cells = jupytext.read(ROOT / f"notebooks/{name}.ipynb").cells
    outline, inside = "", False  # E: an exercise's text; S: its solution; A: the form
    for cell in cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            headings = re.findall(r"(?m)^## (.*)", cell.source)
            inside = headings[-1].startswith("Exercise") if headings else inside
            outline += "E" * inside
        elif "solution" in tags:
            assert cell.metadata.get("jupyter") == {"source_hidden": True}, "run `make pairs`"
            [work] = ast.parse(cell.source).body  # so nothing runs until it is asked for
            assert cell.source.startswith("@solution\n")  # the line that shows when it is folded
            shown = re.findall(r"(?m)^ +(say|show|show_table|print)\(", cell.source)
            assert shown[0] == "say", "the words come first"
            assert any(isinstance(node, ast.Assert) for node in ast.walk(work))
            outline += "S"
        elif "answer" in tags:
            assert f"{work.name}.check(" in cell.source
            outline += "A"
    assert re.fullmatch("(E+SA)+", outline), outline


def headings_as_jupyterlab_names_them(path):
    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        cells = jupytext.read(path).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return [heading.replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", text)]


@pytest.mark.parametrize(
    "path",
    [*sorted(ROOT.glob("notebooks/*.ipynb")), *sorted(ROOT.glob("book/**/*.md"))],
    ids=lambda path: path.name,
)
def test_links_lead_to_files_and_sections_that_jupyterlab_can_open(path):
    text = path.read_text("utf-8")
    for file, section in re.findall(r"\]\(([\w./]+\.(?:md|ipynb)|)(?:#([^)\s]+))?\)", text):
        target = path.parent / file if file else path
        assert target.is_file(), file
        if section and target.suffix == ".ipynb":
            assert section in headings_as_jupyterlab_names_them(target)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_opens_with_its_aim_its_needs_and_its_time(chapter):
    opening = jupytext.read(ROOT / f"notebooks/{chapter}.py").cells[0].source
    parts = r"\*\*You will be able to\*\*.+\*\*You need\*\*.+\*\*It takes\*\* about \d+ minutes"
    assert re.search(parts, opening, re.S)


def test_the_readmes_example_runs_without_the_heavy_packages():
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    heavy = "import sys; print(*{'torch', 'numba', 'matplotlib'} & set(sys.modules))"
    command = [sys.executable, "-W", "error", "-c", f"{example}\n{heavy}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    naive, ours = map(float, done.stdout.split())
    assert ours > naive + 0.05


def test_each_call_of_the_guide_runs_as_copied():
    page = (ROOT / "book/guide.md").read_text("utf-8")
    setup, *calls = re.findall(r"```python\n(.*?)```", page, re.S)
    made_up = {}
    exec(setup, made_up)
    assert len(calls) == page.count("\n### ")
    for call in calls:
        names = {name: made_up[name] for name in ("X", "y", "trusted", "truth")}
        exec(call, names)
        if ".fit(X, y" in call:
            assert names["model"].score(made_up["X"], made_up["truth"]) > 0.8


def test_every_name_at_the_top_of_the_library_is_documented():
    pages = "".join(page.read_text("utf-8") for page in ROOT.glob("book/api/*.md"))
    assert set(irbl_lib.__all__) <= set(re.findall(r":: irbl_lib\.(\w+)\n", pages))


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[torch\]"'):
        irbl_lib.TorchClassifier().fit([[0], [1]], [0, 1])
