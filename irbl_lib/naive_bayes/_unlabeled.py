"""Naive Bayes from the attributes alone."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from irbl_lib._utils.warnings import IdentifiabilityWarning, IndependenceWarning, warn_user
from irbl_lib.naive_bayes._base import BaseNaiveBayes
from irbl_lib.naive_bayes._evidence import Evidence, warn_of_label_swap, weigh_evidence
from irbl_lib.naive_bayes._independence import dependent_pair
from irbl_lib.naive_bayes._moments import Mixture, to_model
from irbl_lib.naive_bayes._pooled import loadings_from_pairs, prior_from_triples
from irbl_lib.naive_bayes._rows import Rows

_NEEDED_ATTRIBUTES = 3  # with no label, it takes three to have a third moment


class UnlabeledNaiveBayes(BaseNaiveBayes):
    """NB-UNL: two classes found from the second and third moments of the attributes.

    For values of three different attributes, with central moments ``c``, let
    ``k = c₁₂₃ / √(c₁₂ c₁₃ c₂₃)``. Then ``P(y = 1) = (1 - k / √(k² + 4)) / 2``, and the
    covariances give the tables. All triples are pooled.

    The attributes cannot say which class is which. If ``fit`` gets labels, even noisy ones or a
    few, they only name the two classes: each gets the label that is more frequent in it than in
    the other. With no labels the classes are 0 and 1, and 1 is the larger.

    Parameters
    ----------
    alpha : float, default=1.0
    n_bins : int or None, default=10
        Both as in :class:`NaiveBayes`.

    Attributes
    ----------
    classes_, class_prior_, conditionals_
        As in :class:`NaiveBayes`.
    noise_rates_, transition_matrix_
        As in :class:`CCCNNaiveBayes`, if the two groups can be taken for the true classes. NaN if
        no labels were given, or the fit draws one of the warnings below.
    label_shares_ : ndarray of shape (2, 2)
        P(given label | group), one row a group, whatever the groups mean. NaN with no labels.
    log_likelihood_ : float
        The sum of log P(x, observed label) over the training rows; of log P(x) with no labels.

    Warns
    -----
    IdentifiabilityWarning
        If fewer than three attributes are shown to depend on another, or if the labels are not
        shown to depend on the classes.
    IndependenceWarning
        If the model clearly misses the correlation of two attributes, or of one and the label. The
        groups are then only a clustering. Few rows can hide that; and with no labels, so can three
        attributes of two values each, which the model always fits.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(20_000) < 0.7
    >>> X = rng.random((20_000, 4)) < np.where(y, 0.9, 0.2)[:, None]
    >>> UnlabeledNaiveBayes().fit(X).class_prior_.round(1).tolist()
    [0.3, 0.7]
    """

    def fit(
        self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find the classes. A weight is the number of times that its row was seen."""
        rows, _ = self._read(X, y, sample_weight, labelled=False)
        if y is not None:
            self._require_two_classes(rows)
        loadings = loadings_from_pairs(rows, use_label=False)
        p = prior_from_triples(rows, loadings)
        model = to_model(rows, Mixture(p, loadings.loading), self.alpha)
        if y is None and model.prior[1] < model.prior[0]:
            model = model.swapped()
        self._keep(model, model.log_likelihood(rows))
        self.label_shares_ = model.transition * (np.nan if y is None else 1)
        are_classes = self._check_groups(rows, weigh_evidence(rows, loadings), y is not None)
        if y is None or not are_classes:
            self.noise_rates_[:] = self.transition_matrix_[:] = np.nan
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # scikit-learn's test data have two attributes
        return tags

    def _check_groups(self, rows: Rows, evidence: Evidence, has_labels: bool) -> bool:
        """Whether the groups can be taken for the true classes. If not, a warning says why."""
        if evidence.informative < _NEEDED_ATTRIBUTES:
            warn_user(
                "Without labels, two classes are identified only by three informative attributes, "
                f"and these rows show {evidence.informative}. The model may be arbitrary.",
                IdentifiabilityWarning,
            )
            return False
        if has_labels and not evidence.oriented:
            warn_of_label_swap()
            return False
        if dependent_pair(rows, self._model, use_label=True):
            warn_user(
                "The attributes and any labels are not independent within the two groups that were "
                "found. Those are only a clustering, and give no noise rates: see CCCNClassifier.",
                IndependenceWarning,
            )
            return False
        return True
