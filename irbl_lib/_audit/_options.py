"""What a call says about an audit, and how a folder's earlier calls fill in the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from irbl_lib._utils.text import fold

# The folder remembers all that shapes the result. Those that name columns come first.
_COLUMNS = ("verified", "trusted", "id", "group")
_SINGLE = (*_COLUMNS, "estimator", "score", "embed", "case", "encoding", "seed")
_OF_ONE_FILE = ("sheet", "decimal")
_LISTS = ("classes", "keep", "ignore")
_PATHS = ("file", "out", "predict")


@dataclass(frozen=True)
class Options:
    """Each is the command's option of that name. None is one that was not given."""

    file: Path
    label: str
    out: Path = Path("audit")
    batch: int = 100
    verified: str | None = None
    trusted: str | None = None
    id: str | None = None
    classes: tuple[str, ...] = ()
    case: str | None = None
    group: str | None = None
    keep: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    estimator: Any = None
    score: str | None = None
    embed: str | None = None
    predict: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    seed: int | None = None
    recover: bool = False
    recalled: tuple[str, ...] = ()  # columns that only an earlier call named, which may be gone

    def __post_init__(self) -> None:
        for name, value, least in ("batch", self.batch, 1), ("seed", self.seed or 0, 0):
            if not (isinstance(value, Integral) and int(value) >= least):
                raise ValueError(f"{name} must be a whole number from {least}, not {value!r}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.case not in (None, "ignore", "keep"):
            raise ValueError(f"case must be 'ignore' or 'keep', not {self.case!r}.")

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From a user's arguments, in which a path may be text, and a list a single name."""
        for name in _PATHS:
            if given.get(name) is not None:
                given[name] = Path(given[name]).expanduser()
        given |= {name: _as_names(given.get(name)) for name in _LISTS}
        return cls(**given)

    @property
    def inputs(self) -> list[Path]:
        """They are no sheets, wherever they lie."""
        return [self.file] if self.predict is None else [self.file, self.predict]

    def to_remember(self) -> dict[str, Any]:
        """As JSON takes them. A classifier of the user's own cannot be stored."""
        values = {name: getattr(self, name) for name in (*_SINGLE, *_OF_ONE_FILE, *_LISTS)}
        values["seed"] = self.seed and int(self.seed)
        values["estimator"] = self.estimator if isinstance(self.estimator, str) else None
        stored = {name: value for name, value in values.items() if value}
        return {"file": self.file.name, "label": self.label, **stored}

    def after(self, earlier: dict[str, Any]) -> Self:
        """With the earlier value of each that is not given. An empty name takes one back."""
        singles = [*_SINGLE, *(_OF_ONE_FILE if earlier.get("file") == self.file.name else ())]
        if self.verified or self.trusted:  # either takes the place of the other
            singles = [name for name in singles if name not in ("verified", "trusted")]
        unset = [name for name in singles if getattr(self, name) is None]
        values: dict[str, Any] = {name: earlier.get(name) for name in unset}
        ignore = _without(earlier.get("ignore", ()), [*self.keep, *self.ignore])
        keep = _without(earlier.get("keep", ()), [*self.keep, *self.ignore])
        named = [values.get(name) for name in _COLUMNS]
        return replace(
            self,
            **values,
            classes=tuple(dict.fromkeys([*earlier.get("classes", ()), *self.classes])),
            keep=(*keep, *self.keep),
            ignore=(*ignore, *self.ignore),
            recalled=(*keep, *ignore, *filter(None, named)),
        )

    def beyond(self, given: Self) -> str:
        """Those that the other lacks, as one would type them."""
        words = []
        for name in (*_SINGLE, *_OF_ONE_FILE):
            if getattr(given, name) is None and getattr(self, name):
                words.append(f"--{name} {getattr(self, name)}")
        for name, flag in zip(_LISTS, ("class", "keep", "ignore"), strict=True):
            words += [
                f"--{flag} {each}" for each in _without(getattr(self, name), getattr(given, name))
            ]
        return ", ".join(words)

    def within(self, columns: list[str]) -> Self:
        """Without the columns of earlier calls that the table no longer has."""
        gone = _without(self.recalled, columns)
        lost = {name: getattr(self, name) for name in _COLUMNS if getattr(self, name) in gone}
        if lost and not self.recover:
            flag, column = lost.popitem()
            raise ValueError(
                f"The audit in {self.out} began with --{flag} {column!r}, and this table lacks "
                "that column. For another table, use another --out. Otherwise put it back, or add "
                "--recover to go on without it."
            )
        cleared: dict[str, Any] = dict.fromkeys(lost)
        return replace(self, **cleared, keep=_without(self.keep, gone))


def _as_names(names: Iterable[Any] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, () if names is None else names))


def _without(names: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    folded = set(map(fold, others))
    return tuple(name for name in names if fold(name) not in folded)
