"""The slides' algorithms, by their names."""

import warnings
from typing import Any

from sklearn.dummy import DummyClassifier

from irbl_lib._utils.typing import Array
from irbl_lib.experiments.naive_bayes._summed import SummedPairs
from irbl_lib.naive_bayes import (
    CCCNNaiveBayes,
    IdentifiabilityWarning,
    IndependenceWarning,
    NaiveBayes,
    UnlabeledNaiveBayes,
)

PAIRS = "NB-CCCN (pairs)"
SUMMED = "NB-CCCN (summed)"
_MAKERS = {
    "MC": DummyClassifier,
    "NB": NaiveBayes,
    PAIRS: lambda: CCCNNaiveBayes("pairs"),
    SUMMED: SummedPairs,
    "NB-CCCN": lambda: CCCNNaiveBayes("analytic"),
    "NB-CCCN-EM": lambda: CCCNNaiveBayes("em"),
    "NB-UNL": UnlabeledNaiveBayes,
}


def fit(method: str, X: Any, y: Array, **keywords: Any) -> tuple[Any, bool]:
    """The fitted model, and whether it warned that the rows do not identify it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", IdentifiabilityWarning)
        warnings.simplefilter("ignore", IndependenceWarning)  # the studies measure what it costs
        model = _MAKERS[method]().fit(X, y, **keywords)
    others = [found for found in caught if found.category is not IdentifiabilityWarning]
    for found in others:
        warnings.warn(found.message, stacklevel=2)
    return model, len(others) < len(caught)
