"""A Sphinx extension: what the pages do beyond the theme."""

import os
import re
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import vl_convert
from docutils import nodes
from sphinx.application import Sphinx

import irbl_lib

sys.path.append(str(Path(__file__).parents[2] / "notebooks"))
from helpers import working

SECTION_LINK = re.compile(r"\]\(([\w./]*)#([^)\s]+)\)")
ARCHIVE = "irbl-lib"
DATE = (2026, 1, 1, 0, 0, 0)  # of every file: jupytext refuses a notebook newer than its script
# By pattern, so that nothing which a reader or a run left beside the notebooks is published.
ARCHIVED = [
    *("LICENSE", "Makefile", "CITATION.cff", "pyproject.toml", "requirements.txt"),
    *("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "_config.yml", "_toc.yml"),
    ".binder/*",
    "irbl_lib/**/*",
    "tests/**/*",
    "tools/*.py",
    *(f"book/**/*.{kind}" for kind in ("py", "md", "js", "css", "txt")),
    *("notebooks/[0-9][0-9]*.py", "notebooks/[0-9][0-9]*.ipynb"),
    *("notebooks/benchmarks/*.py", "notebooks/helpers/*.py"),
    *(f"notebooks/results/**/*.{kind}" for kind in ("csv", "json", "png")),
]


def _site_anchors(app: Sphinx, page: str, source: list[str]) -> None:
    """Links name a section as JupyterLab does, with capitals and punctuation. MyST drops both."""

    def slug(link: re.Match[str]) -> str:
        return f"]({link[1]}#{re.sub(r'[^0-9a-z_-]', '', link[2].lower())})"

    source[0] = SECTION_LINK.sub(slug, source[0])


def _fold_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """A solution goes under "Show the solution", words before code. Its form is for JupyterLab."""
    for cell in list(doctree.findall(nodes.container)):
        if "tag_answer" in cell["classes"]:
            cell.parent.remove(cell)
        elif "tag_solution" in cell["classes"]:
            cell.attributes.pop("hide_mode", None)
            cell.children.reverse()
            block = cell.children[-1].next_node(nodes.literal_block)
            code = working(block.astext())
            block.replace_self(nodes.literal_block(code, code, language=block["language"]))
            opening = '<details class="solution"><summary>Show the solution</summary>'
            section = cell.parent
            section.insert(section.index(cell), nodes.raw("", opening, format="html"))
            section.insert(section.index(cell) + 1, nodes.raw("", "</details>", format="html"))


def _load_vega(app: Sphinx, page: str, template: str, context: dict, _: object) -> None:
    """A page with a moving figure loads Vega from the site, in the build that vl-convert ships."""
    if 'class="irbl-moving"' in context.get("body", ""):
        bundle = Path(app.outdir, "_static/vega.js")
        if not bundle.exists():
            bundle.parent.mkdir(exist_ok=True)
            # In a function, since its short names collide with Sphinx's.
            script = f"(() => {{{vl_convert.javascript_bundle()}\n}})();"
            bundle.write_text(f"/*! Its licences are in licences.txt. */\n{script}", "utf-8")
        app.add_js_file("vega.js", loading_method="defer")
        app.add_js_file("moving.js", loading_method="defer")


def _write_archive(app: Sphinx, error: Exception | None) -> None:
    """The one download: a notebook needs the library and the stored runs, so they come together."""
    project = Path(irbl_lib.__file__).parents[1]
    files = sorted({file for pattern in ARCHIVED for file in project.glob(pattern)})
    with ZipFile(Path(app.outdir, f"{ARCHIVE}.zip"), "w") as archive:
        for file in files:
            if file.is_file() and not {".ipynb_checkpoints", "__pycache__"} & set(file.parts):
                entry = ZipInfo(f"{ARCHIVE}/{file.relative_to(project).as_posix()}", DATE)
                entry.external_attr = 0o100644 << 16  # an ordinary file
                archive.writestr(entry, file.read_bytes(), ZIP_DEFLATED)


def _download_button(app: Sphinx, page: str, template: str, context: dict, _: object) -> None:
    button = {"type": "link", "icon": "fas fa-download", "label": "download-button", "text": ""}
    button["url"] = context["pathto"](f"{ARCHIVE}.zip", True)
    button["tooltip"] = "Download the notebooks and the library"
    context.get("header_buttons", []).insert(0, button)


def _no_dead_launch_button(app: Sphinx, page: str, template: str, context: dict, _: object) -> None:
    """Until the repository has an address, Binder has nothing to launch."""
    groups = context.get("header_buttons", [])
    groups[:] = [group for group in groups if "OWNER/REPOSITORY" not in str(group)]


def _no_thebe(app: Sphinx, page: str, template: str, context: dict, _: object) -> None:
    """Jupyter Book adds Thebe's script twice to every page, which is an error. We do not use it."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ["IRBL_BOOK"] = "1"  # for the notebooks, if Sphinx executes them itself
    app.connect("source-read", _site_anchors)
    app.connect("doctree-read", _fold_solutions)
    app.connect("html-page-context", _load_vega)
    app.connect("build-finished", _write_archive)
    app.connect("html-page-context", _download_button, priority=900)
    app.connect("html-page-context", _no_dead_launch_button, priority=900)
    app.connect("html-page-context", _no_thebe, priority=900)
    return {"parallel_read_safe": True}
