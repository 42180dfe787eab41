"""Which column holds the labels, which the checks, and which are learned from."""

from collections.abc import Iterable
from dataclasses import dataclass

from irbl_lib._utils.text import fold
from irbl_lib.tables._cells import Cells


@dataclass(frozen=True)
class Roles:
    """The positions of the columns. At most one of ``trusted`` and ``verified`` is set."""

    label: int
    trusted: int | None
    verified: int | None
    others: list[int]
    features: list[int]  # the others, less those to ignore

    @property
    def checks(self) -> int | None:
        """The column of trust marks or of verified labels, if there is one."""
        return self.verified if self.trusted is None else self.trusted


def wanted_names(label: str, trusted: str | None, verified: str | None) -> list[str]:
    """The names by which the header is recognised."""
    if trusted is not None and verified is not None:
        raise ValueError("Name a column of trust marks or one of verified labels, not both.")
    wanted = [name for name in (label, trusted, verified) if name is not None]
    folded = {fold(name) for name in wanted}
    if "" in folded or len(folded) < len(wanted):
        raise ValueError("The labels and the checks must be in two different, named columns.")
    return wanted


def find_roles(
    cells: Cells, label: str, trusted: str | None, verified: str | None, ignore: Iterable[str]
) -> Roles:
    label_at = cells.position(label)
    trusted_at = None if trusted is None else cells.position(trusted)
    verified_at = None if verified is None else cells.position(verified)
    if isinstance(ignore, str):
        ignore = [ignore]
    ignored = {cells.position(name) for name in ignore}
    others = [at for at in range(len(cells.names)) if at not in (label_at, trusted_at, verified_at)]
    features = [at for at in others if at not in ignored]
    return Roles(label_at, trusted_at, verified_at, others, features)
