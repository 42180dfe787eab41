"""The IRBL paper's learner, in PyTorch."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from irbl_lib._utils.extras import require
from irbl_lib._utils.random import draw_seed, generator
from irbl_lib._utils.typing import Array, Seed
from irbl_lib.learners._base import DIVERGED, SGDLearner

_ROWS_AT_ONCE = 1024  # in predicting; the activations of all images might not fit in memory


class TorchClassifier(SGDLearner):
    """Train a PyTorch module as the IRBL paper does. Needs the ``torch`` extra.

    Parameters
    ----------
    module : torch.nn.Module, callable or None
        Maps a batch of rows to one logit for each class. A module is copied, and starts from
        its present weights. A callable is given ``(n_features, n_classes)``, and the module that
        it builds is seeded by ``random_state``. None is the paper's linear layer.
        A row may have any shape, such as (1, 28, 28); ``n_features`` is then its first length.
        Rows arrive as 32-bit floats. But integers stay integers if the module has an embedding.
    loss, learning_rate, weight_decay, epochs, batch_size, random_state
        As in :class:`SGDLogistic`. With a module of your own, the unhinged loss is that of
        ``tanh(z₁ - z₀)``, which is bounded.

    Attributes
    ----------
    module_ : torch.nn.Module
        The trained module. A copy of its weights after each epoch serves ``staged_predict``.
    classes_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> X = np.linspace(-2, 2, 200)[:, None]
    >>> model = TorchClassifier(learning_rate=0.1, random_state=0).fit(X, X[:, 0] > 0)
    >>> model.predict([[-1], [1]]).tolist()
    [False, True]
    """

    def __init__(
        self,
        module: Any = None,
        *,
        loss: str = "log",
        learning_rate: float = 0.005,
        weight_decay: float = 1e-6,
        epochs: int = 20,
        batch_size: int = 24,
        random_state: Seed = None,
    ) -> None:
        self.module = module
        super().__init__(
            loss=loss,
            learning_rate=learning_rate,
            weight_decay=weight_decay,
            epochs=epochs,
            batch_size=batch_size,
            random_state=random_state,
        )

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        label_likelihood: ArrayLike | None = None,
    ) -> Self:
        """As :meth:`SGDLogistic.fit`, for any number of classes."""
        torch = require("torch", "torch")
        from irbl_lib.learners._kernel import shuffle

        X, labels = validate_data(self, X, y, allow_nd=True)
        weight, likelihood = self._targets(labels, sample_weight, label_likelihood)
        self._check_settings(label_likelihood)
        weights, likelihoods = (_tensor(part, np.float32) for part in (weight, likelihood.T))
        if self.module is None and X.ndim > 2:
            raise ValueError(f"Rows of the shape {X.shape[1:]} need a module, or to be flattened.")
        rng = generator(self.random_state)
        layer, seeds = self._initial_layer(rng), self._epoch_seeds(rng)
        order = np.arange(len(X), dtype=np.uint32)
        self._states = []
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(draw_seed(rng))
            self.module_ = self._new_module(torch, layer).train()
            is_tokens = X.dtype.kind in "iu" and self._has(
                torch.nn.Embedding, torch.nn.EmbeddingBag
            )
            self._dtype = np.int64 if is_tokens else np.float32
            rows, ends = _tensor(X, self._dtype), self._batch_ends(torch, len(X))
            optimiser = torch.optim.SGD(
                self.module_.parameters(), lr=self.learning_rate, weight_decay=self.weight_decay
            )
            for seed in seeds:
                shuffle(order, seed)
                for batch in torch.from_numpy(order.astype(np.int64)).tensor_split(ends):
                    optimiser.zero_grad()
                    losses = self._losses(self.module_(rows[batch]), likelihoods[batch])
                    (weights[batch] * losses).mean().backward()
                    optimiser.step()
                self._states.append(copy.deepcopy(self.module_.state_dict()))
        if not all(values.isfinite().all() for values in self.module_.eval().parameters()):
            raise ValueError(DIVERGED)
        return self

    def decision_function(self, X: Any) -> Array:
        """The logits; for two classes, the log-odds of ``classes_[1]``."""
        check_is_fitted(self)
        return self._logits(self.module_, X)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The predictions after each epoch."""
        check_is_fitted(self)
        module = copy.deepcopy(self.module_)
        for state in self._states:
            module.load_state_dict(state)
            yield self._labels(self._logits(module, X))

    def _new_module(self, torch: Any, layer: Array) -> Any:
        shape = (self.n_features_in_, len(self.classes_))
        if isinstance(self.module, torch.nn.Module):
            return copy.deepcopy(self.module)
        if self.module is not None:
            return self.module(*shape)
        linear = torch.nn.Linear(*shape)
        linear.load_state_dict(
            {"weight": torch.tensor(layer[:, :-1]), "bias": torch.tensor(layer[:, -1])}
        )
        return linear

    def _has(self, *layers: type) -> bool:
        return any(isinstance(each, layers) for each in self.module_.modules())

    def _batch_ends(self, torch: Any, n_rows: int) -> list[int]:
        """Batch normalisation cannot train on one row, so a last one joins the batch before it."""
        needs_two = self._has(torch.nn.modules.batchnorm._BatchNorm)
        return list(range(self.batch_size, n_rows - needs_two, self.batch_size))

    def _losses(self, logits: Any, likelihood: Any) -> Any:
        if logits.shape != likelihood.shape:
            raise ValueError(
                f"The module must give one logit for each of the {len(self.classes_)} classes; "
                f"its output has shape {tuple(logits.shape)}."
            )
        if self.loss == "unhinged":
            # The loss has no lower bound, and a network would chase it by inflating its weights.
            score = logits[:, 1] if self.module is None else (logits[:, 1] - logits[:, 0]).tanh()
            return 1 - (2 * likelihood[:, 1] - 1) * score
        return -(logits.log_softmax(dim=1) + likelihood.log()).logsumexp(dim=1)

    def _logits(self, module: Any, X: Any) -> Array:
        torch = require("torch", "torch")
        rows = _tensor(validate_data(self, X, allow_nd=True, reset=False), self._dtype)
        with torch.no_grad():
            logits = torch.cat([module(part) for part in rows.split(_ROWS_AT_ONCE)]).numpy()
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits


def _tensor(array: Array, dtype: type) -> Any:
    return require("torch", "torch").tensor(np.ascontiguousarray(array, dtype))
