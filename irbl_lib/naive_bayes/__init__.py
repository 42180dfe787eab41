"""Naive Bayes for categorical data, with clean labels, noisy labels or none."""

from irbl_lib._utils.warnings import IdentifiabilityWarning, IndependenceWarning
from irbl_lib.naive_bayes._cccn import CCCNNaiveBayes
from irbl_lib.naive_bayes._plain import NaiveBayes
from irbl_lib.naive_bayes._unlabeled import UnlabeledNaiveBayes

__all__ = [
    "CCCNNaiveBayes",
    "IdentifiabilityWarning",
    "IndependenceWarning",
    "NaiveBayes",
    "UnlabeledNaiveBayes",
]
