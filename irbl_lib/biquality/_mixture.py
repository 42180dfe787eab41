"""Each class's share of the untrusted rows, judged from the rows and not from their labels.

What a model says of the untrusted rows is, on average, a mixture of what it says of each class's
trusted rows, and the mixture's shares are the true ones. That holds under any noise.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc, log_softmax, softmax

from irbl_lib._utils.labels import Labels
from irbl_lib._utils.typing import Array

_BORROWED_ROWS = 5  # of the untrusted rows' spread steady that of a class
_ROUNDS = 3
_DOUBT = 0.7  # the standard deviation of the logarithm of a guessed share


class Mixture:
    """From some models' probabilities, for rows that they have not seen."""

    def __init__(self, probas: list[Array], labels: Labels) -> None:
        # How far each is from its mean tells typical rows from easy or hard ones.
        distances = [np.linalg.norm(proba - proba.mean(axis=0), axis=1) for proba in probas]
        self._opinions = np.column_stack([*(proba[:, 1:] for proba in probas), *distances])
        self._labels = labels
        classes = [labels.trusted & (labels.codes == code) for code in range(len(labels.classes))]
        self._gaps = np.array([self._mean(rows) - self._mean(labels.untrusted) for rows in classes])
        self._errors = np.array([self._error_of_mean(rows) for rows in classes])
        floor = 1e-10 * np.eye(self._opinions.shape[1])  # an opinion may be constant
        self._untrusted_error = self._error_of_mean(labels.untrusted) + floor

    def likeliest_shares(self, guess: Array) -> Array:
        """The guess decides as far as the rows do not."""

        shares = guess
        for _ in range(_ROUNDS):  # the means' error depends on the shares
            form = self._gaps @ np.linalg.solve(self._error(shares), self._gaps.T)
            found = minimize(_loss, np.log(shares), (form, guess), method="L-BFGS-B")
            shares = softmax(found.x)
        return shares

    def misfit(self, shares: Array) -> float:
        """χ² between the untrusted rows and the classes mixed in these shares."""
        return self._chi2(shares, self._error(shares))

    def p_of_mixture(self, shares: Array) -> float:
        """The p-value for "each class's trusted rows are typical of it", at the best shares."""
        return chdtrc(self._opinions.shape[1] - len(shares) + 1, self.misfit(shares))

    def p_of_random_sample(self, shares: Array) -> float:
        """The p-value for "the trusted rows are a random sample", against the best shares."""
        rows = self._labels.trusted
        error = self._error_of_mean(rows) + self._untrusted_error
        if_random = self._chi2(self._labels.shares(rows), error)
        return chdtrc(len(shares) - 1, max(if_random - self.misfit(shares), 0))

    def _chi2(self, shares: Array, error: Array) -> float:
        gap = shares @ self._gaps
        return float(gap @ np.linalg.solve(error, gap))

    def _error(self, shares: Array) -> Array:
        return np.tensordot(shares**2, self._errors, 1) + self._untrusted_error

    def _mean(self, rows: Array) -> Array:
        return np.average(self._opinions[rows], axis=0, weights=self._labels.weight[rows])

    def _error_of_mean(self, rows: Array) -> Array:
        """Its covariance."""
        weight = self._labels.weight[rows]
        size = weight.sum() ** 2 / (weight @ weight)
        spreads = [self._spread(rows), self._spread(self._labels.untrusted)]
        return np.average(spreads, axis=0, weights=[size, _BORROWED_ROWS]) / size

    def _spread(self, rows: Array) -> Array:
        return np.cov(self._opinions[rows].T, aweights=self._labels.weight[rows], bias=True)


def _loss(logits: Array, form: Array, guess: Array) -> float:
    shares, departure = softmax(logits), (log_softmax(logits) - np.log(guess)) / _DOUBT
    return shares @ form @ shares + departure @ departure
