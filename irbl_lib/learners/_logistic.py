"""The default learner: a standardised, converged logistic regression."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from irbl_lib._utils.checks import check_positive
from irbl_lib._utils.typing import Array
from irbl_lib.learners._base import Learner
from irbl_lib.learners._standardising import centred


class Logistic(Learner):
    """``StandardScaler`` then ``LogisticRegression``, in one estimator that also takes GLC's loss.

    This is what ``estimator=None`` means. Sparse input stays sparse.

    Parameters
    ----------
    C : float
        The inverse strength of the L2 penalty on the standardised coefficients.
    tol, max_iter : float, int
        L-BFGS stops when no gradient of the mean loss exceeds ``tol``, or after ``max_iter`` steps.

    Attributes
    ----------
    coef_ : ndarray of shape (1 or n_classes, n_features)
        In the units of ``X``.
    intercept_ : ndarray of shape (1 or n_classes,)
    classes_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> Logistic().fit([[0], [1], [8], [9]], ["a", "a", "b", "b"]).predict([[2], [7]]).tolist()
    ['a', 'b']
    """

    def __init__(self, C: float = 1.0, *, tol: float = 1e-5, max_iter: int = 1000) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        label_likelihood: ArrayLike | None = None,
    ) -> Self:
        """Minimise the penalised sum of ``-weight × log Σₖ P(k | x) label_likelihood[k]``.

        ``label_likelihood``, of shape (n_rows, n_classes), is P(given label | true class), and
        one-hot by default. Otherwise the loss is not convex, so the search starts from a fit to
        the rows whose class is certain.
        """
        check_positive(self, "C", "tol")
        check_positive(self, "max_iter", integer=True)
        X, labels = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        weight, likelihood = self._targets(labels, sample_weight, label_likelihood)
        X, mean, scale = self._standardised(X, weight / weight.sum())
        offset = mean if sparse.issparse(X) else np.zeros_like(mean)

        theta = np.zeros((1 if len(likelihood) == 2 else len(likelihood), X.shape[1] + 1))
        sure = (likelihood.max(axis=0) == 1) & (weight > 0)
        if label_likelihood is not None and likelihood[:, sure].any(axis=1).all():
            theta = self._minimise(theta, X[sure], offset, scale, weight[sure], likelihood[:, sure])
        theta = self._minimise(theta, X, offset, scale, weight, likelihood)
        self.coef_ = theta[:, :-1] / scale
        self.intercept_ = theta[:, -1] - self.coef_ @ mean
        return self

    def decision_function(self, X: Any) -> Array:
        """The logits; for two classes, the log-odds of ``classes_[1]``."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=False)
        logits = X @ self.coef_.T + self.intercept_
        return logits[:, 0] if len(self.classes_) == 2 else logits

    def _standardised(self, X: Any, share: Array) -> tuple[Any, Array, Array]:
        """X, centred if it is dense, with each column's weighted mean and deviation."""
        X, mean, deviation = centred(X, share)
        return X, mean, np.where(np.isfinite(deviation), deviation, 1)

    def _minimise(
        self, start: Array, X: Any, offset: Array, scale: Array, weight: Array, likelihood: Array
    ) -> Array:
        """L-BFGS on the columns ``(X - offset) / scale``, which are never formed."""
        share, penalty = weight / weight.sum(), 1 / (self.C * weight.sum())
        # A sparse X on the right of a product would be transposed twice at every step.
        transposed = X.T if sparse.issparse(X) else None

        def objective(flat: Array) -> tuple[float, Array]:
            theta = flat.reshape(start.shape)
            slopes = theta[:, :-1]
            coef = slopes / scale
            sums = coef @ X.T if transposed is None else (X @ coef.T).T
            losses, residual = _log_loss(sums + (theta[:, -1] - coef @ offset)[:, None], likelihood)
            residual *= share
            pulls = residual @ X if transposed is None else (transposed @ residual.T).T
            gradient = np.empty_like(theta)
            gradient[:, -1] = residual.sum(axis=1)
            gradient[:, :-1] = (pulls - gradient[:, -1:] * offset) / scale + penalty * slopes
            return losses @ share + penalty * np.vdot(slopes, slopes) / 2, gradient.ravel()

        options = {"gtol": self.tol, "ftol": 1e-15, "maxiter": self.max_iter, "maxls": 50}
        found = optimize.minimize(
            objective, start.ravel(), method="L-BFGS-B", jac=True, options=options
        )
        if found.status == 1:
            message = f"Logistic did not converge in {self.max_iter} steps; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.n_iter_ = found.nit
        return found.x.reshape(start.shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _log_loss(logits: Array, likelihood: Array) -> tuple[Array, Array]:
    """Each row's loss, and its gradient in the logits: P(k | x) - P(k | x, given label)."""
    if len(logits) == 1:  # two classes: one exponential a row is enough
        odds = np.exp(-logits.clip(-300, 300))
        proba, evidence = 1 / (1 + odds), likelihood[1] + odds * likelihood[0]
        return -np.log(proba * evidence)[0], proba - likelihood[1] / evidence
    proba = np.exp(np.maximum(logits - logits.max(axis=0), -300))
    proba /= proba.sum(axis=0)
    joint = proba * likelihood
    evidence = joint.sum(axis=0)
    return -np.log(evidence), proba - joint / evidence
