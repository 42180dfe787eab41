"""A method against its rivals, case by case: IRBL's claims and ours are put to the same ones."""

from collections.abc import Iterable, Mapping

import pandas as pd

from claims._claim import Answer, in_cases
from claims._findings import CONVERGED, STUDY, span
from irbl_lib.experiments.compare import Lead, lead
from irbl_lib.experiments.learners import TITLES, by_setting

Stored = Mapping[str, pd.DataFrame]  # the study across learners
PLAIN = ("trusted", "mixed", "irbl", "glc")


def weakest(leads: Iterable[Lead]) -> Lead:
    """Of one method's leads over its rivals: ahead only if all are, and behind if any is."""
    return min(leads, key=lambda each: (not each.behind, each.points - each.half))


def where(leads: Mapping[str, Lead]) -> str:
    """The cases with a clear lead, which are the claim's condition, and those with a clear loss."""
    ahead = "; ".join(case for case, each in leads.items() if each.ahead) or "none"
    behind = "; ".join(case for case, each in leads.items() if each.behind) or "none"
    return f"Clearly ahead: {ahead}. Clearly behind: {behind}."


def beats_trusted(stored: Stored, method: str, section: str) -> Answer:
    by_learner = {TITLES[name]: by_setting(stored[name], method) for name in CONVERGED}
    leads = {f"{name}, {noise}": x for name, own in by_learner.items() for noise, x in own.items()}
    conditions = [
        f"{name} ({', '.join(noise for noise, each in own.items() if each.ahead)})"
        for name, own in by_learner.items()
        if any(each.ahead for each in own)
    ]
    return Answer(
        in_cases(leads),
        f"With 100 trusted rows, it gains {span(leads.values())} points, by learner and noise. The "
        f"gain is clear only with: {'; '.join(conditions) or 'none'}.",
        "A case is a learner and a noise, and the lead is over trusted-only.",
        STUDY,
        section,
    )


def best_of_all(stored: Stored, method: str) -> Answer:
    rivals = [name for name in (*PLAIN, "auto") if name != method]
    leads = {
        TITLES[name]: weakest(lead(stored[name], method, rival) for rival in rivals)
        for name in CONVERGED
    }
    return Answer(
        in_cases(leads),
        f"With 100 trusted rows, over all noises, it leads its hardest rival by "
        f"{span(leads.values()).removeprefix('from ')} points. {where(leads)}",
        "A case is a learner. The rivals are the others of trusted-only, mixing, GLC, IRBL and "
        "our blend.",
        STUDY,
        "which-method-to-choose",
    )
