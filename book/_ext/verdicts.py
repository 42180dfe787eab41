"""The page of verdicts, in Markdown."""

from collections import Counter
from pathlib import Path

import claims
from claims import _claim
from claims._claim import Answer, Claim

BADGES = {
    _claim.REPRODUCED: "success",
    _claim.PROVED: "success",
    _claim.HOLDS: "success",
    _claim.IN_PART: "warning",
    _claim.NEEDS_A_CONDITION: "warning",
    _claim.NOT_REPRODUCED: "danger",
    _claim.FAILS: "danger",
}


def in_order(results: Path) -> list[Claim]:
    """The central claims first."""
    every = [claim for paper in claims.by_paper(results).values() for claim in paper.values()]
    return sorted(every, key=lambda claim: not claim.is_central)


def tally(results: Path) -> str:
    every = in_order(results)
    own, beyond = (Counter(getattr(c, which).verdict for c in every) for which in ("own", "beyond"))
    rerun = (_claim.REPRODUCED, _claim.IN_PART, _claim.NOT_REPRODUCED, _claim.PROVED)
    tried = (_claim.HOLDS, _claim.NEEDS_A_CONDITION, _claim.FAILS, _claim.NOT_SHOWN)
    counts = [
        ", ".join(f"{verdict} ({counted[verdict]})" for verdict in verdicts)
        for counted, verdicts in ((own, rerun), (beyond, tried))
    ]
    return f"In all, under the authors' protocol: {counts[0]}. Beyond it: {counts[1]}."


def listing(results: Path, central: bool) -> str:
    return "\n\n".join(_item(claim) for claim in in_order(results) if claim.is_central == central)


def _item(claim: Claim) -> str:
    answers = {"Their protocol": claim.own, "Beyond it": claim.beyond}
    if claim.own.verdict == _claim.DOES_NOT_APPLY:
        answers = {"By the same rule": claim.beyond}
    said = [
        f"    *{question}:* {_answer(answer)}"
        for question, answer in answers.items()
        if answer.verdict != _claim.DOES_NOT_APPLY
    ]
    lines = ["\\\n".join([f"1.  **{claim.statement}** ({claim.where})", *said])]
    if claim.rule:
        lines += ["", '    <details class="rule"><summary>The rule</summary>', ""]
        lines += [f"    {claim.rule}", "", "    </details>"]
    return "\n".join(lines)


def _answer(answer: Answer) -> str:
    text = f"{{bdg-{BADGES.get(answer.verdict, 'muted-line')}}}`{answer.verdict}` {answer.evidence}"
    if answer.chapter:
        words = "Proof" if answer.verdict == _claim.PROVED else "Evidence"
        text += f" [{words}](../notebooks/{answer.chapter}.ipynb#{answer.section})."
    return text.strip()
