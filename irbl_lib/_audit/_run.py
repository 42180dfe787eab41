"""``audit``: check the input, predict every row out of sample, and gather the findings."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import indexable

from irbl_lib._audit._assembly import assemble
from irbl_lib._audit._columns import as_table
from irbl_lib._audit._findings import Problem
from irbl_lib._audit._groups import group_rows
from irbl_lib._audit._input import Rows, check_one_label_a_row, checked_rows, column
from irbl_lib._audit._judging import find
from irbl_lib._audit._report import AuditReport
from irbl_lib._audit._table import Settings, features, has_pipeline
from irbl_lib._utils.labels import check_mask, check_order
from irbl_lib._utils.random import generator
from irbl_lib._utils.typing import Seed


def audit(
    X: Any,
    y: Any,
    sample_quality: Any = None,
    estimator: Any = None,
    random_state: Seed = None,
    *,
    verified: Any = None,
    targeted: Any = None,
    groups: Any = None,
    scoring: str = "accuracy",
    embed: str | None = None,
    keep: Iterable[Any] = (),
) -> AuditReport:
    """How many labels are wrong, which ones, and which rows should be checked next?

    Start with ``y`` alone, check the rows of ``report.next_batch(n)``, and call again with
    ``verified`` and ``targeted``. Every row is judged by models that never saw it.

    Parameters
    ----------
    X : DataFrame of pandas, polars or pyarrow; array; or sparse matrix
        Numbers, lists of numbers, dates, categories, free text and missing values are all accepted.
        Identifiers, constants and columns that give the label away are left out, with a note.
    y : array-like of shape (n_rows,)
        The given labels, with None or NaN where there is none. Never overwrite them with verified
        ones: the rates are counted on the rows that show both.
    sample_quality : array-like of shape (n_rows,), optional
        1 or True where ``y`` was checked and its first label is lost. Such trusted rows teach the
        models, and count in no rate: that takes the random rows of ``next_batch``.
    estimator : {"both", "linear", "trees", "boosting"} or classifier, optional
        By default both: a logistic regression and extremely randomised trees, each believed as far
        as it predicts held-out labels. Those trees are not shown free text or a sparse matrix.
        A classifier of your own needs ``predict_proba`` and ``sample_weight``. It gets the encoded
        columns; a Pipeline gets ``X`` as it is, and must do its own encoding.
    random_state : int, generator or None
    verified : array-like of shape (n_rows,), optional
        The true label where someone has checked it, and None or NaN elsewhere.
    targeted : array-like of shape (n_rows,), optional
        True on the verified rows that were not drawn at random. The others must be a uniform
        sample of the whole table. This and ``verified`` may be Series on a part of X's index; or,
        if that repeats, on an index named ``position``.
    groups : array-like of shape (n_rows,), optional
        Rows that must not be split between training and testing, such as one patient's. Exact
        repeats are grouped anyway, unless the columns have so few values that rows meet by chance.
    scoring : {"accuracy", "balanced_accuracy", "f1_macro"}
        What the model aims at, and is measured by. The last two suit rare classes.
    embed : str, optional
        A sentence-embedding model, by its name on Hugging Face or its folder, to add to the
        n-grams of each text. Needs the ``embed`` extra.
    keep : list
        Columns to use as they are, whatever they look like.

    Returns
    -------
    AuditReport

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> X = pd.DataFrame({"grams": np.linspace(100, 200, 400)}).sample(frac=1, random_state=0)
    >>> truth = pd.Series(np.where(X["grams"] < 150, "apple", "orange"), X.index)
    >>> y = truth.mask(X.index % 5 == 0, "apple")  # a tenth are wrong
    >>> batch = audit(X, y, random_state=0).next_batch(80)
    >>> report = audit(X, y, verified=truth[batch.index], targeted=batch["targeted"])
    >>> low, high = report.error_rate.loc["given", ["low", "high"]]
    >>> print(low < 0.1 < high, report.suspects["suggested"].iloc[0])
    True orange
    """
    settings = Settings(estimator, random_state, scoring, embed, keep)
    if y is None:
        raise ValueError("An audit needs the given labels, and y is None.")
    is_table = hasattr(X, "columns") and not has_pipeline(estimator)
    (X,) = indexable(as_table(X) if is_table else X)
    labels, answers = column(X, y, "y"), column(X, verified, "verified")
    check_one_label_a_row(labels)
    chosen = column(X, targeted, "targeted")
    is_targeted = check_mask(np.where(pd.isna(chosen), False, chosen), name="targeted")
    check_order(X, sample_quality=sample_quality)
    is_trusted = np.zeros(len(labels), bool)
    if sample_quality is not None:
        is_trusted = check_mask(sample_quality, len(labels))
        answers = np.where(is_trusted & pd.isna(answers), labels, answers)
        labels = np.where(is_trusted, np.array(None), labels)
    notes: list[str] = []
    rows = checked_rows(labels, answers, is_targeted, is_trusted, notes)
    return audit_rows(X, rows, groups, settings, notes)


def audit_rows(
    X: Any, rows: Rows, groups: Any, settings: Settings, notes: list[str]
) -> AuditReport:
    """The audit of labels that are checked and encoded."""
    rng = generator(settings.random_state)
    encoded = features(X, rows, settings, notes)
    together = group_rows(X, encoded.roles, rows, column(X, groups, "groups"), notes)
    problem = Problem(encoded.learners, encoded.X, rows, together, settings.scoring)
    try:
        with warnings.catch_warnings():
            # Of few verified rows in many classes, scikit-learn suspects a regression problem.
            warnings.filterwarnings("ignore", "The number of unique classes is greater")
            found = find(problem, rng, notes)
    except ValueError as error:
        if has_pipeline(settings.estimator):
            error.add_note("A Pipeline gets X as it is. A bare classifier gets it encoded.")
        raise
    return assemble(X, encoded, problem, found, rng, notes)
