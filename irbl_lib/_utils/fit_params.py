"""A user's further keywords to ``fit``: which are weights, and which are for which classifier."""

from typing import Any, NamedTuple

import numpy as np
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object, process_routing

from irbl_lib._utils.keywords import accepts, may_take, spellings
from irbl_lib._utils.typing import Array


class FitParams(NamedTuple):
    """What one classifier's ``fit`` gets from the user."""

    weight: Array | None  # kept apart, since a method multiplies it by its own weights
    others: dict[str, Any]


def is_routing_on() -> bool:
    return get_config()["enable_metadata_routing"]


def meant_for(model: Any, params: dict[str, Any]) -> FitParams:
    """The user's keywords that are for this model, spelled as its ``fit`` needs them."""
    if is_routing_on():
        params = _requested_by(model, params)
    weight_names = [*spellings(model, "sample_weight"), "sample_weight"]
    others = {}
    for keyword, value in params.items():
        if keyword not in weight_names and may_take(model, keyword):
            for name in spellings(model, keyword) or [keyword]:
                others[name] = value
    weights = [params[name] for name in weight_names if params.get(name) is not None]
    if weights and takes_weights(model):
        return FitParams(np.asarray(weights[0]), others)
    return FitParams(None, others)


def takes_weights(model: Any) -> bool:
    """A Pipeline takes any keyword, but weights only if its classifier does."""
    if isinstance(model, Pipeline):
        return accepts(model, "sample_weight")
    return may_take(model, "sample_weight")


def given_weight(models: list[Any], params: dict[str, Any], n_rows: int) -> Array | None:
    """The user's checked weights, in whichever spelling they reach one of these classifiers."""
    weights = [meant_for(model, params).weight for model in models]
    given = next((weight for weight in weights if weight is not None), None)
    if given is None:
        return None
    weight = np.full(n_rows, given, dtype=float) if given.ndim == 0 else given.astype(float)
    if weight.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weight.shape}, but X has {n_rows} rows.")
    if not (np.isfinite(weight).all() and weight.min() >= 0 and weight.any()):
        raise ValueError("sample_weight must be finite and not negative, and not all zero.")
    return weight


def _requested_by(model: Any, params: dict[str, Any]) -> dict[str, Any]:
    """With metadata routing on, a model gets only what it has requested."""
    requested = get_routing_for_object(model).consumes("fit", params)
    params = {name: params[name] for name in requested}
    if not (params and isinstance(model, Pipeline)):
        return params
    return {
        f"{step}__{name}": value
        for step, by_method in process_routing(model, "fit", **params).items()
        for name, value in by_method.get("fit", {}).items()
    }
