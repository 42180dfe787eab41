"""Which column holds the labels, which the checks, and which are learned from."""

from typing import NamedTuple

from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._cells import Cells
from irbl_lib._utils.text import fold


class Roles(NamedTuple):
    """The positions of the columns."""

    label: int
    checks: int | None  # of trust marks, or of verified labels
    others: list[int]
    ignored: list[int]  # of the others: neither learned from nor shown to a checker
    features: list[int]  # the rest, less the identifier and the group


def wanted_names(options: Options) -> list[str]:
    """The names by which the header is recognised."""
    if options.trusted and options.verified:
        raise ValueError("Name a column of trust marks or one of verified labels, not both.")
    wanted = [options.label, *filter(None, [options.trusted, options.verified])]
    folded = {fold(name) for name in wanted}
    if "" in folded or len(folded) < len(wanted):
        raise ValueError("The labels and the checks must be in two different, named columns.")
    return [name for name in wanted if name not in options.recalled]


def find_roles(cells: Cells, options: Options) -> Roles:
    checks_name = options.trusted or options.verified
    label = cells.position(options.label)
    checks = cells.position(checks_name) if checks_name else None
    others = [at for at in range(len(cells.names)) if at not in (label, checks)]
    # A column that was ignored before stays so, if it is there.
    named = [name for name in options.ignore if name not in options.recalled or name in cells]
    unlearned = [cells.position(name) for name in (options.id, options.group) if name]
    positions = [*map(cells.position, named), *([0] if cells.has_row_names else [])]
    ignored = [at for at in others if at in positions]
    features = [at for at in others if at not in (*ignored, *unlearned)]
    for position in label, checks, *features:
        if position is not None:
            cells.check_lengths(position)
    return Roles(label, checks, others, ignored, features)
