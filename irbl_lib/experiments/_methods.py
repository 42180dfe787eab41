"""The methods that the studies beyond the IRBL paper compare."""

from typing import Any

from irbl_lib import AutoBiquality, Mixed
from irbl_lib.experiments.grid._protocol import paper_methods


def methods(auto: bool = True) -> dict[str, Any]:
    """The paper's methods that take any learner, the equal-weight baseline, and AutoBiquality."""
    chosen = {name: paper_methods()[name] for name in ("trusted", "irbl", "mixed", "glc")}
    chosen["equal"] = Mixed(equal_weight=True)
    return {**chosen, "auto": AutoBiquality()} if auto else chosen
