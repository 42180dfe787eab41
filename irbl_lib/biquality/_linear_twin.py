"""A steady second opinion, for classifiers that few rows or noisy ones throw."""

from typing import Any

from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from irbl_lib._utils.keywords import last_step
from irbl_lib._utils.other_libraries import with_settings
from irbl_lib.learners import Logistic

_LINEAR_C = 0.2  # the penalty of AutoBiquality's candidate "cautious"


def linear_twin(learner: Any) -> Any:
    """A logistic regression in the classifier's place, after the same steps of any Pipeline."""
    linear = make_pipeline(SimpleImputer(keep_empty_features=True), Logistic(_LINEAR_C, tol=1e-3))
    last = last_step(learner)[0].removesuffix("__")
    return with_settings(learner, {last: linear}) if last else linear
