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
    _claim.NOT_SHOWN: "warning",
    _claim.NOT_REPRODUCED: "danger",
    _claim.FAILS: "danger",
}


def tally(results: Path) -> str:
    every = [claim for paper in claims.by_paper(results).values() for claim in paper.values()]
    own = Counter(claim.own.verdict for claim in every)
    beyond = Counter(claim.beyond.verdict for claim in every)
    rerun = [own[each] for each in (_claim.REPRODUCED, _claim.IN_PART, _claim.NOT_REPRODUCED)]
    tried = [beyond[each] for each in (_claim.HOLDS, _claim.FAILS, _claim.NOT_SHOWN)]
    rest = len(every) - sum(rerun) - own[_claim.PROVED]
    return (
        f"We asked two questions of each of the papers' {len(every)} claims.\n\n"
        "- **Does it reproduce under the authors' own protocol?** Of the {} that we could rerun, "
        "**{} do**, {} in part, and {} not. ".format(sum(rerun), *rerun)
        + f"We prove {own[_claim.PROVED]} more. For the other {rest}, the paper has no experiment, "
        "or we lack its formulas or figures.\n"
        "- **Does it hold beyond that protocol**, with other learners, noise or formulas? Of the "
        "{} that we tried, **{} do** and {} do not. Our data cannot settle {}.".format(
            sum(tried), *tried
        )
    )


def listing(results: Path, title: str) -> str:
    (numbered,) = (each for name, each in claims.by_paper(results).items() if title in name)
    return "\n\n".join(_item(number, claim) for number, claim in numbered.items())


def _item(number: int, claim: Claim) -> str:
    lines = [
        f"{number}. **{claim.statement}** ({claim.where})\\",
        f"    *Their protocol:* {_answer(claim.own)}\\",
        f"    *Beyond it:* {_answer(claim.beyond)}",
    ]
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
