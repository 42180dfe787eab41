"""A claim and its two answers. Each paper's module has ``claims(results) -> list[Claim]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from irbl_lib.experiments.compare import Lead

# Does it reproduce under the authors' own protocol?
REPRODUCED = "reproduced"
IN_PART = "reproduced in part"
NOT_REPRODUCED = "not reproduced"
PROVED = "proved"
NO_EXPERIMENT = "no experiment in the paper"
NOT_TESTABLE = "cannot be tested without their formulas"
NOT_TESTED = "not tested"

# Does it hold beyond that protocol?
HOLDS = "holds"
NEEDS_A_CONDITION = "needs a condition"
FAILS = "does not hold"
NOT_SHOWN = "not established"

DOES_NOT_APPLY = "does not apply"  # to either question, which is then not shown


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
    is_central: bool = False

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


def in_cases(leads: Mapping[str, Lead]) -> str:
    """The one rule for a claimed lead, whether the claim is the authors' or ours."""
    ahead = [each.ahead for each in leads.values()]
    if any(ahead):
        return HOLDS if all(ahead) else NEEDS_A_CONDITION
    return FAILS if any(each.behind for each in leads.values()) else NOT_SHOWN


def unless(has_counterexample: bool, is_true_otherwise: bool) -> str:
    if not is_true_otherwise:
        return FAILS
    return NEEDS_A_CONDITION if has_counterexample else HOLDS
