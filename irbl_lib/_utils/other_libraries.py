"""Classifiers such as XGBoost's and CatBoost's, which are fitted to the labels 0, 1, …."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from irbl_lib._utils.keywords import last_step, parts, with_names
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array

_TAKE_ANY_LABELS = ("sklearn.", "irbl_lib.", "imblearn.", "lightgbm.")


class Decoded:
    """Another library's classifier, fitted to 0, 1, …, that answers in the user's labels."""

    def __init__(self, model: Any, classes: Array) -> None:
        self.model, self.classes_ = model, classes

    def predict(self, X: Any) -> Array:
        return self.classes_[np.ravel(self.model.predict(X)).astype(int)]

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == y))

    def __getattr__(self, name: str) -> Any:
        if name == "model" or name.startswith("__"):  # unpickling asks before there is a model
            raise AttributeError(name)
        return getattr(self.model, name)

    def __getitem__(self, step: Any) -> Any:
        return self.model[step]


def unfitted_copy(estimator: Any) -> Any:
    try:
        return clone(estimator)
    except RuntimeError:  # CatBoost copies a list or a dict among its settings, which clone forbids
        return deepcopy(estimator)


def with_settings(estimator: Any, settings: dict[str, Any]) -> Any:
    """An unfitted copy with other settings, which may have prefixes such as ``step__``."""
    model = unfitted_copy(estimator)
    for name, value in settings.items():
        path, _, setting = name.rpartition("__")
        owner = model.get_params()[path] if path else model
        if not _is_catboost(owner):
            owner.set_params(**{setting: value})
            continue
        # CatBoost takes None for "not set" only in its constructor.
        rebuilt = type(owner)(**owner.get_params() | {setting: value})
        model = model.set_params(**{path: rebuilt}) if path else rebuilt
    return model


def takes_any_labels(model: Any) -> bool:
    """Such a classifier stays as it is, so that its library's other tools accept it."""
    inside = [model] if is_method(model) else parts(model)
    classifiers = [type(part) for part in inside if hasattr(type(part), "predict")]
    return all(each.__module__.startswith(_TAKE_ANY_LABELS) for each in classifiers)


def is_method(model: Any) -> bool:
    """Whether it is one of our biquality methods, which sees to the classifiers inside it."""
    return hasattr(model, "_seeds_its_parts")


def grows_trees(estimator: Any) -> bool:
    """Whether its classifier is a tree, a forest or boosting: each has a depth to set."""
    inside = parts(last_step(estimator)[1])
    return any("max_depth" in part.get_params(deep=False) or _is_catboost(part) for part in inside)


def is_forest(estimator: Any) -> bool:
    return isinstance(last_step(estimator)[1], RandomForestClassifier | ExtraTreesClassifier)


def _is_catboost(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("catboost.")


def are_codes(classes: Array) -> bool:
    return classes.dtype.kind in "iu" and np.array_equal(classes, np.arange(len(classes)))


def encode_settings(model: Any, classes: Array) -> None:
    """In place: class weights by label become class weights by position in ``classes``."""
    settings = model.get_params()
    if with_names(settings, "class_names") and not are_codes(classes):
        raise ValueError(
            "This classifier is fitted to the labels 0, 1, …, so it cannot have class_names. "
            "Leave them out, and give any class_weights as a dictionary by label."
        )
    for name, weights in with_names(settings, "class_weight", "class_weights").items():
        if isinstance(weights, dict):
            by_code = {code: weights.get(label, 1) for code, label in enumerate(classes)}
            model.set_params(**{name: by_code})


def encoded_params(params: dict[str, Any], classes: Array) -> dict[str, Any]:
    """The keywords of ``fit``, with the labels of each validation set as positions."""
    if are_codes(classes):
        return params
    encoded = dict(params)
    for name, sets in with_names(params, "eval_set").items():
        if sets is not None:
            several = sets if isinstance(sets, list) else [sets]
            encoded[name] = [_encoded_set(each, classes) for each in several]
    return encoded


def _encoded_set(validation: Any, classes: Array) -> tuple[Any, Array]:
    """Without the rows of any class that this fit has not seen."""
    if not isinstance(validation, tuple | list):
        raise ValueError(
            "This classifier is fitted to the labels 0, 1, …, and the labels inside a "
            f"{type(validation).__name__} cannot be translated. Pass eval_set=(X_valid, y_valid)."
        )
    X, y = validation
    codes = pd.Index(classes).get_indexer(np.asarray(y))
    return take(X, codes >= 0), codes[codes >= 0]
