"""Naive Bayes that estimates the noise in its labels."""

from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from irbl_lib._utils.labels import BiqualityWarning, check_mask
from irbl_lib._utils.typing import Array
from irbl_lib._utils.warnings import (
    IdentifiabilityWarning,
    IndependenceWarning,
    warn_user,
)
from irbl_lib.cccn import check_known_rates
from irbl_lib.naive_bayes import _relabelled
from irbl_lib.naive_bayes._base import BaseNaiveBayes
from irbl_lib.naive_bayes._em import Settings, Trusted, climb, count_trusted
from irbl_lib.naive_bayes._evidence import beats_chance, warn_of_label_swap, weigh_evidence
from irbl_lib.naive_bayes._independence import bears_out_independence, dependent_pair
from irbl_lib.naive_bayes._model import KnownRates, Model, from_counts, impose, least_noise
from irbl_lib.naive_bayes._moments import Mixture, to_model
from irbl_lib.naive_bayes._pairs import pairs_formulas
from irbl_lib.naive_bayes._pooled import (
    Loadings,
    loadings_from_pairs,
    pooled_formulas,
    prior_from_triples,
)
from irbl_lib.naive_bayes._rows import Rows

_METHODS = ("auto", "analytic", "em", "pairs")
_NEEDED_ATTRIBUTES = 2  # the theorem's condition: so many must depend on the class


class CCCNNaiveBayes(BaseNaiveBayes):
    """NB-CCCN: naive Bayes for two classes under class-conditional classification noise.

    A row of true class 0 is labelled 1 with probability η⁰, and a row of class 1 is labelled 0
    with probability η¹, whatever its attributes. If η⁰ + η¹ < 1 and the attributes are
    independent within each true class, the noisy rows determine both rates and the clean model
    (Denis, Magnan and Ralaivola, 2006). Predictions are of the *true* class.

    The paper's methods mistake dependence between attributes for noise, and most real tables have
    some. So the default tests for it, and then takes the rates from :class:`CCCNClassifier`.

    Parameters
    ----------
    method : {"auto", "analytic", "em", "pairs"}, default="auto"
        ``"auto"`` is ``"analytic"``, or with trusted rows ``"em"``, if the formulas' model passes
        two tests: it fits the correlation of each pair of attributes, and it predicts held-out
        labels as well as a logistic regression. Otherwise a classifier gives each row's
        probability of each true class, and naive Bayes counts those. That takes seconds, where
        the formulas take milliseconds. The other three are the paper's:
        ``"pairs"`` solves for the covariances of pairs of attributes within each observed class.
        ``"analytic"`` treats the label as one more attribute and pools all pairs and triples;
        the book calls it the pooled estimator.
        Both are closed formulas, exact on an exact distribution; the second needs far fewer rows.
        ``"em"`` raises the likelihood from each of the two, and keeps the better end.
    known_rates : pair of float or None, default=(None, None)
        η⁰ and η¹, where known. For positive and unlabelled rows, give the unlabelled ones the
        first class and pass ``(0.0, None)``.
    alpha : float, default=1.0
        Added to every count in the tables, and to those behind an unknown rate.
    n_bins : int or None, default=10
        As in :class:`NaiveBayes`.
    max_iter : int, default=1000
    tol : float, default=1e-6
        EM stops when a step gains less than ``tol`` a row.

    Attributes
    ----------
    classes_, class_prior_, conditionals_
        As in :class:`NaiveBayes`, for the true classes.
    noise_rates_ : ndarray of shape (2,)
        (η⁰, η¹): for each true class in ``classes_``, the probability of a wrong label.
    transition_matrix_ : ndarray of shape (2, 2)
        P(observed class | true class), one row a true class.
    method_ : str
        Where the rates come from: one of the paper's methods, or ``"classifier"``.
    log_likelihood_ : float
        The sum of log P(x, observed label) over the training rows.
    objective_ : ndarray
        EM's objective at its start and after each step: the log-likelihood, plus ``alpha`` times
        the sum of the logarithms of the tables. Empty if the model did not come from EM.
    n_iter_ : int
        The number of EM's steps; 1 if the model did not come from EM.

    Warns
    -----
    IdentifiabilityWarning
        If a rate is unknown, no row is trusted, and fewer than two attributes are shown to
        depend on another or on the label (χ² tests at 5% over all pairs). Unless noise then
        raises the log-likelihood by half a unit for each free value, unknown rates are set to 0
        (``"pairs"`` keeps its estimate). Also if the labels are not shown to depend on the
        classes, which may then be swapped.
    IndependenceWarning
        With one of the paper's methods, if the fitted model misses the correlation of some two
        attributes by over 0.1, and by more than chance would (at 0.1% over all pairs). Silence is
        no proof: few rows can hide that.

    Examples
    --------
    >>> from irbl_lib.noise import cccn
    >>> rng = np.random.default_rng(0)
    >>> y = (rng.random(20_000) < 0.7).astype(int)
    >>> X = rng.random((20_000, 5)) < np.where(y, 0.9, 0.2)[:, None]
    >>> model = CCCNNaiveBayes().fit(X, cccn(y, (0.2, 0.5), random_state=1))
    >>> model.noise_rates_.round(1).tolist(), model.class_prior_.round(1).tolist()
    ([0.2, 0.5], [0.3, 0.7])
    """

    __metadata_request__fit: ClassVar = {"sample_quality": True}

    def __init__(
        self,
        method: Literal["auto", "analytic", "em", "pairs"] = "auto",
        *,
        known_rates: KnownRates = (None, None),
        alpha: float = 1.0,
        n_bins: int | None = 10,
        max_iter: int = 1000,
        tol: float = 1e-6,
    ) -> None:
        super().__init__(alpha=alpha, n_bins=n_bins)
        self.method = method
        self.known_rates = known_rates
        self.max_iter = max_iter
        self.tol = tol

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        sample_quality: ArrayLike | None = None,
    ) -> Self:
        """Estimate the noise rates and the clean model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_attributes)
        y : array-like of shape (n_rows,)
            The observed labels.
        sample_weight : array-like of shape (n_rows,), optional
            The number of times that each row was seen.
        sample_quality : array-like of shape (n_rows,), optional
            For ``"auto"`` and ``"em"``: 1 or True where the label is known to be true. Trusted rows
            should be a random sample, as they count toward the prior. The rates are then those
            of the other rows, and may sum to more than 1. An untrusted row may have no label
            (None or NaN); its attributes still count.
        """
        known = self._check_parameters(sample_quality)
        rows, is_trusted = self._start(X, y, sample_weight, sample_quality)

        self.method_ = self._choose_method(rows, is_trusted, known)
        if self.method_ == "classifier":
            return self._fit_to_relabelled_rows(rows, is_trusted, known)

        # Trusted rows show their true class, so they settle the label swap.
        # If every row is trusted, there is no noise.
        if is_trusted.all():
            return self._fit_with_known_rates(rows, (0.0, 0.0))
        if is_trusted.any():
            return self._fit_with_trusted(rows, is_trusted, known)
        if None not in known:
            return self._fit_with_known_rates(rows, known)

        # The label is one more attribute. Covariances give the loadings, third moments the prior.
        loadings = loadings_from_pairs(rows, use_label=True)
        p = prior_from_triples(rows, loadings)
        pooled = Mixture(p, loadings.loading)
        mixture = pairs_formulas(rows) if self.method == "pairs" else pooled

        # The prior and the loadings give each variable's mean in each class. For the label, those
        # two means are η⁰ in class 0, and 1 − η¹ in class 1.
        model = to_model(rows, mixture, self.alpha, known)

        # EM may stop at a local maximum, so it starts from both sets of formulas.
        if self.method == "em":
            second_start = to_model(rows, pairs_formulas(rows), self.alpha, known)
            model = self._em(rows, [model, second_start], known)

        # The label swap fits equally well, so we assume η⁰ + η¹ < 1. The formulas' model is already
        # oriented that way, but EM may have crossed over.
        if known == (None, None):
            model = model.oriented()

        # The theorem needs two attributes that depend on the class, and independence within it.
        model = self._fall_back_if_unidentified(rows, model, loadings, known)
        self._keep(model, model.log_likelihood(rows))
        self._warn_if_dependent(rows, self._model_to_check(rows, pooled))
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _choose_method(self, rows: Rows, is_trusted: Array, known: KnownRates) -> str:
        if self.method != "auto":
            return self.method
        has_nothing_to_estimate = is_trusted.all() or not (is_trusted.any() or None in known)
        if has_nothing_to_estimate:
            return "analytic"
        if not bears_out_independence(rows.without_labels(is_trusted), known, self.alpha):
            return "classifier"
        return "em" if is_trusted.any() else "analytic"

    def _fit_to_relabelled_rows(self, rows: Rows, is_trusted: Array, known: KnownRates) -> Self:
        if is_trusted.any():
            trusted = count_trusted(rows.select(is_trusted))
            self._warn_if_a_class_is_absent(trusted)
            model = _relabelled.from_trusted(rows, is_trusted, known, self.alpha)
            likelihood = model.log_likelihood(rows.select(~is_trusted))
            self._keep(model, likelihood + trusted.log_likelihood(model))
        else:
            model = _relabelled.from_classifier(rows, self._attributes, known, self.alpha)
            self._keep(model, model.log_likelihood(rows))
        return self

    def _fit_with_known_rates(self, rows: Rows, known: KnownRates) -> Self:
        """There is no noise to estimate: undo it in the counts."""
        model = least_noise(rows, known, self.alpha)
        if self.method == "em":
            model = self._em(rows, [model], known)
        self._keep(model, model.log_likelihood(rows))
        return self

    def _fit_with_trusted(self, rows: Rows, is_trusted: Array, known: KnownRates) -> Self:
        """EM, in which only the untrusted rows have a hidden class."""
        untrusted = rows.select(~is_trusted)
        trusted = count_trusted(rows.select(is_trusted))
        self._warn_if_a_class_is_absent(trusted)
        pooled = to_model(untrusted, pooled_formulas(untrusted), self.alpha, known)
        starts = [
            pooled,
            impose(pooled.swapped(), known),  # trusted rows can overrule η⁰ + η¹ < 1
            to_model(untrusted, pairs_formulas(untrusted), self.alpha, known),
            # The trusted rows alone, and one more in each class so that neither is empty.
            impose(from_counts(untrusted, trusted.sizes + 1, trusted.counts, self.alpha), known),
        ]
        model = self._em(untrusted, starts, known, trusted)
        self._keep(model, model.log_likelihood(untrusted) + trusted.log_likelihood(model))
        self._warn_if_dependent(rows, model)
        return self

    def _em(
        self, rows: Rows, starts: list[Model], known: KnownRates, trusted: Trusted | None = None
    ) -> Model:
        """Climb from each start, and keep the best end."""
        settings = Settings(known, self.alpha, self.max_iter, self.tol)
        ascents = [climb(rows, start, settings, trusted) for start in starts]
        best = max(ascents, key=lambda ascent: ascent.objective[-1])
        if not best.converged:
            message = f"EM had not converged after max_iter={self.max_iter} steps."
            warn_user(message, ConvergenceWarning)
        self.objective_ = best.objective
        self.n_iter_ = len(best.objective) - 1
        return best.model

    def _reset_em_record(self) -> None:
        """Set the attributes of a model that does not come from EM."""
        self.objective_ = np.empty(0)
        self.n_iter_ = 1

    def _fall_back_if_unidentified(
        self, rows: Rows, model: Model, loadings: Loadings, known: KnownRates
    ) -> Model:
        """The model; or, if nothing in the rows supports it, the one with the least noise."""
        evidence = weigh_evidence(rows, loadings)
        if evidence.informative >= _NEEDED_ATTRIBUTES:
            if not evidence.oriented:
                warn_of_label_swap()
            return model
        doubt = (
            "The noise rates are identified only by two informative attributes, and these rows "
            f"show {evidence.informative}."
        )
        simplest = least_noise(rows, known, self.alpha)
        if self.method == "pairs" or beats_chance(rows, model, simplest):
            warn_user(f"{doubt} The estimates may be arbitrary.", IdentifiabilityWarning)
            return model
        warn_user(f"{doubt} Unknown rates are set to 0.", IdentifiabilityWarning)
        self._reset_em_record()
        return simplest

    def _model_to_check(self, rows: Rows, pooled: Mixture) -> Model:
        """The model whose correlations are compared with the rows', to test independence.

        It is the fitted one, except for ``"pairs"``: that estimate is biased on a sample, and its
        bias would be taken for dependence. The pooled estimate stands in for it.
        """
        if self.method == "pairs":
            return to_model(rows, pooled, self.alpha)
        return self._model

    def _warn_if_dependent(self, rows: Rows, model: Model) -> None:
        pair = None if self.method == "auto" else dependent_pair(rows, model)
        if pair is None:
            return
        first, second = self._attributes[pair.first].name, self._attributes[pair.second].name
        warn_user(
            f"Attributes {first!r} and {second!r} are not independent within each class: over all "
            f"rows their correlation is {pair.seen:.2f}, and would be {pair.implied:.2f} if they "
            "were. Such dependence is mistaken for noise, so do not rely on the rates.",
            IndependenceWarning,
        )

    def _warn_if_a_class_is_absent(self, trusted: Trusted) -> None:
        absent = self.classes_[trusted.sizes == 0].tolist()
        if absent:
            warn_user(
                f"No trusted row has the class {absent[0]!r}: it is learned from untrusted rows "
                "only.",
                BiqualityWarning,
            )

    def _start(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        sample_quality: ArrayLike | None,
    ) -> tuple[Rows, Array]:
        """Read the input. Return the rows of positive weight, and which of them are trusted."""
        rows, kept = self._read(X, y, sample_weight, labelled=sample_quality is None)
        self._require_two_classes(rows)
        self._reset_em_record()
        if sample_quality is None:
            return rows, np.zeros(len(rows.weight), dtype=bool)
        is_trusted = check_mask(sample_quality, len(kept))[kept]
        if (rows.codes[-1, is_trusted] < 0).any():
            raise ValueError("A trusted row has no label.")
        return rows, is_trusted

    def _check_parameters(self, sample_quality: ArrayLike | None) -> KnownRates:
        if self.method not in _METHODS:
            raise ValueError(f"method must be one of {_METHODS}, not {self.method!r}.")
        if sample_quality is not None and self.method not in ("auto", "em"):
            raise ValueError(f"sample_quality needs method='auto' or 'em', not {self.method!r}.")
        if not (isinstance(self.max_iter, Integral) and self.max_iter >= 1):
            raise ValueError(f"max_iter must be an integer, 1 or more, not {self.max_iter!r}.")
        if not (isinstance(self.tol, Real) and self.tol >= 0):
            raise ValueError(f"tol must be a number, 0 or more, not {self.tol!r}.")
        first, second = check_known_rates(self.known_rates, n_classes=2)
        return first, second
