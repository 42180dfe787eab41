"""The methods that the studies beyond the IRBL paper compare."""

from typing import Any

from irbl_lib import GLC, IRBL, AutoBiquality, Mixed, TrustedOnly


def defaults() -> dict[str, Any]:
    """Each as a user gets it. A grid puts its learner inside."""
    return {
        "trusted": TrustedOnly(),
        "mixed": Mixed(),
        "irbl": IRBL(),
        "glc": GLC(),
        "auto": AutoBiquality(random_state=0),
    }


def methods(auto: bool = True) -> dict[str, Any]:
    """Those, and the baseline that gives both sets of rows the same weight."""
    chosen = defaults() | {"equal": Mixed(equal_weight=True)}
    return {name: method for name, method in chosen.items() if auto or name != "auto"}
