"""What an audit makes of X: the columns that it uses, their encoding, and the learner for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from irbl_lib._audit import _learners
from irbl_lib._audit._columns import IDENTIFIER, KINDS, WIDTH, Role, columns_of_kind, role_of
from irbl_lib._audit._encoder import TableEncoder
from irbl_lib._audit._input import Rows
from irbl_lib._audit._leaks import GUESSES, leaks
from irbl_lib._utils.keywords import require_proba, require_weights
from irbl_lib._utils.scores import check_scoring
from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Seed

_NOTED_RARE = 0.1  # of a column's cells: if more fall into merged categories, the user is told
_WORTH_KEEPING = (IDENTIFIER, *GUESSES)  # guesses that the user may overrule


@dataclass(frozen=True)
class Settings:
    """The arguments of :func:`audit` that are no data."""

    estimator: Any
    random_state: Seed
    scoring: str
    embed: str | None
    keep: Iterable[Any]

    def __post_init__(self) -> None:
        check_scoring(self.scoring)
        if isinstance(self.estimator, str):
            _learners.check_name(self.estimator)
        elif self.estimator is not None:
            require_proba(self.estimator)
            require_weights(self.estimator)

    @property
    def kept(self) -> list[Any]:
        return [self.keep] if isinstance(self.keep, str) else list(self.keep)


class Features(NamedTuple):
    learners: list[Any]
    encoder: Any
    X: Any
    roles: dict[Any, Role]  # of every column, used or not


def features(X: Any, rows: Rows, settings: Settings, notes: list[str]) -> Features:
    """X as the learner will see it."""
    own = _learners.by_name(settings.estimator)  # None is the linear model
    if has_pipeline(own) or sparse.issparse(X):
        return _without_encoding(X, own, settings)
    table = pd.DataFrame(X, copy=False)
    roles = _roles(X, rows, settings.kept, notes)
    used = {name: roles[name] for name in columns_of_kind(roles, *KINDS)}
    if not used:
        raise ValueError(" ".join(["No column is left to learn from.", *_left_out_notes(roles)]))
    has_text = bool(columns_of_kind(roles, "text"))
    if settings.embed and not has_text:
        raise ValueError("embed needs a column of free text, and there is none.")
    notes += _left_out_notes(roles)
    notes += _merged_category_notes(table, roles)

    learners = [_learners.linear() if own is None else own]
    encoder = TableEncoder(used, _needs_dense(own), own is None, settings.embed)
    encoded = encoder.fit_transform(table)
    notes += encoder.notes_on_long_texts(table)
    with_trees = settings.estimator in (None, "both")
    if with_trees and not has_text:
        learners.append(_learners.trees())
    elif with_trees and encoder.n_before_text_:
        learners.append(_learners.trees_beside_text(encoder.n_before_text_))
    return Features(learners, encoder, encoded, roles)


def has_pipeline(estimator: Any) -> bool:
    if estimator is None or isinstance(estimator, str):
        return False
    parts = [estimator, *estimator.get_params().values()]
    return any(isinstance(part, Pipeline) for part in parts)


def _without_encoding(X: Any, own: Any, settings: Settings) -> Features:
    """A Pipeline does its own encoding, and a sparse matrix is at most scaled as a whole."""
    if settings.embed or settings.kept:
        raise ValueError("embed and keep need a table that the audit encodes itself.")
    if own is not None:
        return Features([own], "passthrough", X, {})
    row_length = np.sqrt(np.square(X.data, dtype=float).sum() / X.shape[0]) or 1
    scale = FunctionTransformer(_divide, kw_args={"by": row_length}, accept_sparse=True).fit(X)
    return Features([_learners.linear()], scale, scale.transform(X), {})


def _divide(X: Any, by: float) -> Any:
    """Not a lambda, so that the model can be pickled."""
    return X / by


def _needs_dense(estimator: Any) -> bool:
    if estimator is None:
        return False
    return not (hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse)


def _roles(X: Any, rows: Rows, keep: list[Any], notes: list[str]) -> dict[Any, Role]:
    """Each column's kind, or the reason to leave it out.

    Only a table with names is searched for identifiers and leaks, and a lone column is no leak.
    """
    table = pd.DataFrame(X, copy=False)
    has_names = isinstance(X, pd.DataFrame)
    unknown = [name for name in keep if name not in table]
    if unknown:
        raise ValueError(f"There is no column {listing(unknown)} to keep.")
    roles = {name: role_of(each, has_names, name in keep, notes) for name, each in table.items()}
    usable = columns_of_kind(roles, *KINDS)
    if not has_names or len(usable) < 2:
        return roles
    judged = {name: roles[name] for name in usable if name not in keep}
    return roles | {name: Role.left_out(why) for name, why in leaks(table, judged, rows).items()}


def _left_out_notes(roles: dict[Any, Role]) -> list[str]:
    """One note for each reason."""
    notes = []
    reasons = dict.fromkeys(role.kind for role in roles.values() if role.kind not in KINDS)
    for reason in reasons:
        names = columns_of_kind(roles, reason)
        noun = "columns" if len(names) > 1 else "column"
        notes.append(f"Left out {noun} {listing(names)}: {reason}.")
    if columns_of_kind(roles, *_WORTH_KEEPING):
        notes.append("To use a column that was left out, name it with --keep (in Python, keep=).")
    return notes


def _merged_category_notes(table: pd.DataFrame, roles: dict[Any, Role]) -> list[str]:
    return [
        f"Column {name!r} has many values, and only the {WIDTH} commonest are told apart."
        for name in columns_of_kind(roles, "categories")
        if table[name].value_counts(normalize=True)[WIDTH:].sum() > _NOTED_RARE
    ]
