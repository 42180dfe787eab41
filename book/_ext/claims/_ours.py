"""What we claim for our own methods."""

from pathlib import Path

from claims import _contests, _dependent
from claims._claim import DOES_NOT_APPLY, Answer, Claim
from helpers.summaries import on_other_sets
from irbl_lib.experiments import learners


def claims(results: Path) -> list[Claim]:
    """The blend is judged on the sets that had the least part in its design."""
    stored, no_paper = on_other_sets(learners.read(results / "learners")), Answer(DOES_NOT_APPLY)
    return [
        Claim(
            "Our blend, `AutoBiquality`, beats the trusted rows alone.",
            "",
            no_paper,
            _contests.beats_trusted(stored, "auto", "a-blend-of-methods"),
        ),
        Claim(
            "Our blend, `AutoBiquality`, is the method to choose.",
            "",
            no_paper,
            _contests.best_of_all(stored, "auto"),
            is_central=True,
        ),
        Claim(
            "With no trusted label, our `CCCNClassifier` beats the uncorrected classifier.",
            "",
            no_paper,
            _dependent.beats_uncorrected(results),
            is_central=True,
        ),
    ]
