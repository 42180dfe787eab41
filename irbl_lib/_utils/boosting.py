"""What scikit-learn's histogram boosting needs, to be fitted to the rows that a method makes.

Given weights, it sorts a column anew for each of its 255 bins, which can take fifty times as long
as all of its trees. It skips that for a column with no more values than bins. So it is fitted to
columns rounded to that many values. The model is its own, and predicts from columns as they come.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.preprocessing import FunctionTransformer

from irbl_lib._utils.keywords import last_step
from irbl_lib._utils.typing import Array


def allow_a_lone_row(model: Any, y: Array) -> None:
    """To stop early, it holds out rows of each class. It refuses a class that has only one."""
    boosting = last_step(model)[1]
    is_boosting = isinstance(boosting, HistGradientBoostingClassifier)
    if is_boosting and np.unique(y, return_counts=True)[1].min() == 1:
        boosting.set_params(early_stopping=False)


@contextmanager
def binned_for(model: Any, X: Any) -> Iterator[Any]:
    """The X to which to fit the model in this block. Any other classifier gets X as it is."""
    boosting = last_step(model)[1]
    if not isinstance(boosting, HistGradientBoostingClassifier):
        yield X
    elif model is boosting:
        yield _rounded(X, boosting.max_bins)
    else:
        while model[-1] is not boosting:  # Pipelines may be nested
            model = model[-1]
        rounding = FunctionTransformer(_rounded, kw_args={"n_bins": boosting.max_bins})
        model.steps.insert(-1, ("rounded to the bins", rounding))
        yield X
        del model.steps[-2]


def _rounded(X: Any, n_bins: int) -> Any:
    """Whatever is not a table of numbers is left for the classifier to judge."""
    if isinstance(X, pd.DataFrame):
        table = X.copy(deep=False)
        for place, (_, column) in enumerate(X.items()):
            if column.dtype.kind in "iuf":
                values = column.to_numpy(float, na_value=np.nan)
                table.isetitem(place, _to_middles(values, n_bins))
        return table
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "iuf":
        return np.column_stack([_to_middles(column, n_bins) for column in X.T])
    return X


def _to_middles(column: Array, n_bins: int) -> Array:
    """Each value becomes the middle one of its bin. The bins hold equally many rows."""
    is_known = ~np.isnan(column)
    values, places, counts = np.unique(column[is_known], return_inverse=True, return_counts=True)
    if len(values) <= n_bins:
        return column
    bins = (counts.cumsum() - counts // 2 - 1) * n_bins // counts.sum()
    middles = (bins.searchsorted(bins) + bins.searchsorted(bins, side="right") - 1) // 2
    rounded = column.copy()
    rounded[is_known] = values[middles][places]
    return rounded
