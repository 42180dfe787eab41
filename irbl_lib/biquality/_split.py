"""Cross-validation that scores on trusted labels only."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from irbl_lib._utils.labels import check_mask, deal
from irbl_lib._utils.random import generator
from irbl_lib._utils.rows import n_rows
from irbl_lib._utils.typing import Array, Seed


class BiqualityKFold(BaseCrossValidator):
    """Test on each fold of the trusted rows; train on the other folds and all untrusted rows.

    A score on untrusted labels rewards a model for copying their errors. Here no untrusted row
    is ever tested, and each trusted row is tested once. Folds are stratified by ``y``, if given.

    The splitter holds the mask, as ``PredefinedSplit`` holds its folds, so it works with
    metadata routing on or off. It suits only the rows that the mask describes, in their order.
    Another number of rows is an error, and so is another index if both are pandas objects.
    So it serves as ``cv`` in ``GridSearchCV``, but not inside another cross-validation.

    Parameters
    ----------
    sample_quality : array-like of shape (n_rows,)
        1 or True for a trusted row. An estimator that needs the mask must be given it too.
    n_splits : int
        From 2 to the number of trusted rows.
    shuffle : bool
        Whether to shuffle the trusted rows before they are dealt to the folds.
    random_state : int, generator or None
        Seeds the shuffle. An int gives the same folds at every call.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from irbl_lib import GLC, Mixed
    >>> X, y = [[0], [9]] * 100, ["a", "b"] * 10 + ["b", "a"] * 90
    >>> trusted = np.arange(200) < 20
    >>> settings = {"cv": BiqualityKFold(trusted, 2), "params": {"sample_quality": trusted}}
    >>> [cross_val_score(model, X, y, **settings).tolist() for model in (Mixed(), GLC())]
    [[0.0, 0.0], [1.0, 1.0]]
    """

    def __init__(
        self,
        sample_quality: Any,
        n_splits: int = 5,
        *,
        shuffle: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.sample_quality = sample_quality
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """The positions of the training rows and of the test rows, for each fold."""
        trusted = check_mask(self.sample_quality, n_rows(X))
        self._check_settings(X, int(trusted.sum()), groups)
        rng = generator(self.random_state) if self.shuffle else None
        fold = np.full(len(trusted), -1)
        fold[trusted] = deal(_strata(y, trusted), self.n_splits, rng)
        return (
            (np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(self.n_splits)
        )

    def _check_settings(self, X: Any, n_trusted: int, groups: Any) -> None:
        mask = self.sample_quality
        both_indexed = isinstance(mask, pd.Series) and isinstance(X, pd.DataFrame | pd.Series)
        if both_indexed and not mask.index.equals(X.index):
            raise ValueError(
                "sample_quality and X have different indexes, so the mask may mark the wrong "
                "rows. Pass sample_quality.loc[X.index], or an array in the order of X."
            )
        if not n_trusted:
            raise ValueError("sample_quality marks no trusted rows, so there is nothing to test.")
        if not (isinstance(self.n_splits, Integral) and 2 <= self.n_splits <= n_trusted):
            raise ValueError(
                "n_splits must be an integer from 2 to the number of trusted rows "
                f"({n_trusted}), not {self.n_splits!r}."
            )
        if self.random_state is not None and not self.shuffle:
            raise ValueError("random_state has no effect unless shuffle=True.")
        if groups is not None:
            raise ValueError("BiqualityKFold does not keep groups together; leave groups out.")


def _strata(y: Any, trusted: Array) -> Array:
    if y is None:
        return np.zeros(np.count_nonzero(trusted))
    y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if y.shape not in ((len(trusted),), (len(trusted), 1)):
        raise ValueError(f"y must hold one label for each of {len(trusted)} rows, not {y.shape}.")
    codes = pd.factorize(y.ravel()[trusted], sort=True)[0]
    if (codes < 0).any():
        raise ValueError(
            f"The trusted row at position {np.flatnonzero(trusted)[codes.argmin()]} has no label. "
            "Label it, or mark it untrusted."
        )
    return codes
