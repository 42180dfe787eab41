"""The one way to fit a user's classifier: its seed, its labels, its weights, its predictions."""

import warnings
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from irbl_lib._utils import other_libraries
from irbl_lib._utils.boosting import allow_a_lone_row, binned_for
from irbl_lib._utils.fit_params import is_routing_on, meant_for
from irbl_lib._utils.keywords import require_instance, spellings, with_names
from irbl_lib._utils.other_libraries import Decoded, is_method, unfitted_copy
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.rows import Carrying, bare
from irbl_lib._utils.sharing import once
from irbl_lib._utils.typing import Array


def fit_clone(estimator: Any, X: Any, y: Array, rng: np.random.Generator, **per_row: Array) -> Any:
    """Fit a copy, seeded wherever it has no seed. ``per_row`` reaches a Pipeline's last step.

    Most classifiers refuse a single class; for those rows, the model is the constant one.
    """
    if (y == y[0]).all():
        return DummyClassifier().fit(bare(X), y)
    model = _seeded_copy(estimator, rng)
    allow_a_lone_row(model, y)
    weight, params = meant_for(model, X.params) if isinstance(X, Carrying) else (None, {})
    if weight is not None and (weight != 1).any():  # a forest draws other rows, given any weights
        per_row["sample_weight"] = per_row.get("sample_weight", 1) * weight
    if not other_libraries.takes_any_labels(model):
        return _fit_to_codes(model, bare(X), y, per_row, params)
    fit = partial(_fit, model, bare(X), y, per_row, params)
    return fit() if is_method(model) or params else once(fit, model, bare(X), y, per_row)


def proba_by_class(model: Any, X: Any, classes: Array) -> Array:
    """Probabilities with one column for each of ``classes``; 0 where the model has none."""
    known = np.asarray(model.predict_proba(bare(X)), dtype=float)
    if not (known.min() >= 0 and known.max() <= 1):
        known = np.nan_to_num(known).clip(0, 1)
    if np.array_equal(model.classes_, classes):
        return known
    proba = np.zeros((len(known), len(classes)))
    proba[:, classes.searchsorted(model.classes_)] = known
    return proba


def _seeded_copy(estimator: Any, rng: np.random.Generator) -> Any:
    require_instance(estimator)
    model = unfitted_copy(estimator)
    seeds = with_names(model.get_params(deep=not is_method(model)), "random_state")
    model.set_params(**{name: draw_seed(rng) for name, seed in seeds.items() if seed is None})
    return model


def _fit_to_codes(
    model: Any, X: Any, y: Array, per_row: dict[str, Array], params: dict[str, Any]
) -> Any:
    classes, codes = np.unique(y, return_inverse=True)
    if not is_method(model):
        other_libraries.encode_settings(model, classes)
    model = _fit(model, X, codes, per_row, other_libraries.encoded_params(params, classes))
    return model if other_libraries.are_codes(classes) else Decoded(model, classes)


def _fit(model: Any, X: Any, y: Array, per_row: dict[str, Array], params: dict[str, Any]) -> Any:
    if not (per_row or params):
        model.fit(X, y)
        return model
    routes_them_itself, spelled = _routes_them_itself(model, per_row), _spelled(model, per_row)
    with binned_for(model, X) if "sample_weight" in per_row else nullcontext(X) as rows:
        if routes_them_itself:
            model.fit(rows, y, **per_row, **params)
        else:
            _fit_by_prefix(model, rows, y, params | spelled)
    return model


def _routes_them_itself(model: Any, per_row: dict[str, Array]) -> bool:
    """Some wrappers, such as OneVsRestClassifier, take weights only by metadata routing."""
    if not is_routing_on() or isinstance(model, Pipeline):
        return False
    return len(get_routing_for_object(model).consumes("fit", per_row)) == len(per_row)


def _spelled(model: Any, per_row: dict[str, Array]) -> dict[str, Array]:
    return {
        name: values
        for keyword, values in per_row.items()
        for name in spellings(model, keyword) or [keyword]
    }


def _fit_by_prefix(model: Any, X: Any, y: Array, params: dict[str, Any]) -> None:
    with config_context(enable_metadata_routing=False), warnings.catch_warnings():
        # A prefix works only without routing. Calibration does not see that it brings the weights.
        warnings.filterwarnings("ignore", "Since Pipeline does not appear to accept sample_weight")
        model.fit(X, y, **params)
