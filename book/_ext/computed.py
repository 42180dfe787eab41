"""A Sphinx extension: ``<!-- computed: name words -->`` becomes ``name(*words)``, from below.

The rest of that line is dropped. It is for those who read the Markdown itself, as in JupyterLab.
"""

import os
import platform
import re
import xml.etree.ElementTree as ElementTree
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from sphinx.application import Sphinx

import claims
import irbl_lib
import opening
import verdicts
from irbl_lib import datasets

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "notebooks/results"
LIBRARY = Path(irbl_lib.__file__).parent
PARTS = {
    "The methods": ("biquality", "cccn", "naive_bayes", "learners", "noise", "stats"),
    "Your labels": ("_audit",),
    "The studies": ("datasets", "experiments", "plots"),
    "What they share, and the command": ("_utils", "cli", "__init__"),
}


def picture() -> str:
    return f"```{{raw}} html\n{opening.picture(RESULTS)}\n```"


def headlines() -> str:
    findings = "\n".join(f"1. {line}" for line in claims.headlines(RESULTS, strict=False))
    return findings.replace("](notebooks/", "](../notebooks/")


def tally() -> str:
    return verdicts.tally(RESULTS)


def claims_that_are(kind: str) -> str:
    return verdicts.listing(RESULTS, central=kind == "central")


def guide() -> str:
    return _table(claims.guide(RESULTS, strict=False))


def deviations() -> str:
    return "\n\n".join(
        f"## {paper}\n\n" + "\n".join(f"- {item}" for item in items)
        for paper, items in claims.DEVIATIONS.items()
    )


def catalogue() -> str:
    sets, parts = datasets.catalogue(), []
    titles = {"bundled": "Bundled", "download": "Downloaded"}
    for kind, title in titles.items():
        rows = [
            (
                f"[`{name}`]({entry.source})" if "://" in entry.source else f"`{name}`",
                f"{entry.rows:,}&nbsp;×&nbsp;{entry['columns']:,}",
                entry.credit + ("" if "://" in entry.source else f". Taken from {entry.source}"),
                entry.licence,
            )
            for name, entry in sets[sets["kind"] == kind].iterrows()
        ]
        table = pd.DataFrame(rows, columns=["Name", "Shape", "Credit", "Licence"])
        parts.append(f"### {title}\n\n{_table(table)}")
    return "\n\n".join(parts)


def sizes() -> str:
    rows = []
    for part, names in PARTS.items():
        files = [file for file in LIBRARY.rglob("*.py") if _top_name(file) in names]
        lines = sum(len(file.read_text("utf-8").splitlines()) for file in files)
        rows.append((part, len(files), f"{lines:,}"))
    return _table(pd.DataFrame(rows, columns=["Part", "Files", "Lines"]))


def _top_name(file: Path) -> str:
    return file.relative_to(LIBRARY).parts[0].removesuffix(".py")


def versions() -> str:
    names = ["irbl-lib", "numpy", "scipy", "pandas", "scikit-learn", "numba", "matplotlib"]
    names += ["jupyter-book", "torch"] if find_spec("torch") else ["jupyter-book"]
    rows = [("Python", platform.python_version()), *((name, version(name)) for name in names)]
    computer = f"Built on {platform.system()} ({platform.machine()}), {os.cpu_count()} cores."
    return f"{computer}\n\n{_table(pd.DataFrame(rows, columns=['Package', 'Version']))}"


def run_times() -> str:
    report = ROOT / "notebooks.xml"
    if not report.exists():
        return "Run times are recorded by `make book`, and this book was built another way."
    cases = ElementTree.parse(report).iter("testcase")
    times = sorted((case.attrib["name"], round(float(case.attrib["time"]))) for case in cases)
    rows = [(f"[](../notebooks/{name})", seconds) for name, seconds in times]
    return _table(pd.DataFrame(rows, columns=["Chapter", "Seconds"]))


def _table(frame: pd.DataFrame) -> str:
    return frame.to_markdown(index=False, disable_numparse=True)


def _fill(app: Sphinx, page: str, source: list[str]) -> None:
    marker = re.compile(r"<!-- computed: (\w+)(.*?) -->.*$", re.MULTILINE)
    source[0] = marker.sub(lambda found: globals()[found[1]](*found[2].split()), source[0])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _fill)
    return {"parallel_read_safe": True}
