"""Rewrite the README's findings from the stored runs: ``python book/_ext/readme.py``."""

import re
import textwrap
from pathlib import Path

import claims

ROOT = Path(__file__).parents[2]


def update(readme: Path, results: Path) -> None:
    style = textwrap.TextWrapper(100, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    findings = "".join(f"{style.fill(line)}\n" for line in claims.headlines(results, strict=False))
    old = re.compile(r"(?m)(^- \*\*\[.*\n(  .*\n)*)+")
    readme.write_text(old.sub(lambda _: findings, readme.read_text("utf-8"), 1), "utf-8")


if __name__ == "__main__":
    update(ROOT / "README.md", ROOT / "notebooks/results")
