"""A claim and its two answers. Each paper's module has ``claims(results) -> list[Claim]``."""

from dataclasses import dataclass

# Does it reproduce under the authors' own protocol?
REPRODUCED = "reproduced"
IN_PART = "reproduced in part"  # only for a table of many cells
NOT_REPRODUCED = "not reproduced"
PROVED = "proved"
NO_EXPERIMENT = "no experiment in the paper"
NOT_TESTABLE = "cannot be tested without their formulas"

# Does it hold beyond that protocol?
HOLDS = "holds"
FAILS = "does not hold"
NOT_SHOWN = "not established"
DOES_NOT_APPLY = "does not apply"

NOT_TESTED = "not tested"  # an answer to either


@dataclass(frozen=True)
class Answer:
    """``evidence`` and ``rule`` are one or two sentences of Markdown."""

    verdict: str
    evidence: str = ""  # the deciding figures, computed
    rule: str = ""  # what would have given each verdict; empty if no result could change it
    chapter: str = ""  # the notebook with the evidence: "05_table2"
    section: str = ""  # the slug of the heading under which it shows those figures: "the-result"


@dataclass(frozen=True)
class Claim:
    statement: str  # in our words
    where: str  # in the paper: "section 5", "conclusions"
    own: Answer  # under the authors' protocol
    beyond: Answer = Answer(DOES_NOT_APPLY)  # as for a theorem, or a published number

    @property
    def verdict(self) -> str:
        return self.own.verdict

    @property
    def evidence(self) -> str:
        return f"{self.own.evidence} {self.beyond.evidence}".strip()

    @property
    def rule(self) -> str:
        return f"{self.own.rule} {self.beyond.rule}".strip()

    @property
    def chapter(self) -> str:
        return self.own.chapter or self.beyond.chapter

    @property
    def section(self) -> str:
        return self.own.section or self.beyond.section


def reproduces(wholly: bool, in_part: bool = False) -> str:
    if wholly:
        return REPRODUCED
    return IN_PART if in_part else NOT_REPRODUCED


def holds(is_shown: bool, is_refuted: bool = True) -> str:
    """By default, what is not shown is refuted. An interval can leave it open."""
    if is_shown:
        return HOLDS
    return FAILS if is_refuted else NOT_SHOWN
