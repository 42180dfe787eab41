"""Class-conditional noise around any classifier, with no trusted label."""

from irbl_lib.cccn._classifier import CCCNClassifier
from irbl_lib.cccn._default import default_encoder, default_learners
from irbl_lib.cccn._link import Link, check_known_rates, fit_link, predicts_the_labels

__all__ = [
    "CCCNClassifier",
    "Link",
    "check_known_rates",
    "default_encoder",
    "default_learners",
    "fit_link",
    "predicts_the_labels",
]
