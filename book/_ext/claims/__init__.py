"""The papers' claims, each judged by a stated rule on the stored results."""

import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3] / "notebooks"))  # for the chapters' helpers

from claims import _irbl, _naive_bayes, _ours
from claims._claim import (
    NOT_REPRODUCED,
    NOT_TESTABLE,
    NOT_TESTED,
    PROVED,
    REPRODUCED,
    Claim,
)
from claims._guide import guide
from claims._headlines import headlines

__all__ = [
    "DEVIATIONS",
    "NOT_REPRODUCED",
    "NOT_TESTABLE",
    "NOT_TESTED",
    "PROVED",
    "REPRODUCED",
    "by_paper",
    "guide",
    "headlines",
]

_PAPERS = {"The IRBL paper": _irbl, "The naive Bayes slides": _naive_bayes}
DEVIATIONS = {paper: module.DEVIATIONS for paper, module in _PAPERS.items()}


def by_paper(results: Path) -> dict[str, dict[int, Claim]]:
    """Each paper's claims, and ours, by number. ``results`` holds the stored runs."""
    numbers = count(1)
    return {
        paper: {next(numbers): _placed(claim, paper) for claim in module.claims(results)}
        for paper, module in (_PAPERS | {"This book": _ours}).items()
    }


def _placed(claim: Claim, paper: str) -> Claim:
    return replace(claim, where=", ".join(filter(None, [paper, claim.where])))
