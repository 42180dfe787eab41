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
from irbl_lib.learners._standardising import centred

_FOR_OPTIMIZER = "optimizer__"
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
    standardise : bool
        Whether the columns of a table are standardised before they reach the module. Turn it off
        for a module that was trained on other units. Images, and the rows of a module with an
        embedding, always arrive as they are.
    optimizer : class of ``torch.optim``, optional
        By default ``torch.optim.SGD``. It gets ``learning_rate`` and ``weight_decay``.
    device : str or torch.device
        Where the module trains and predicts, such as ``"cuda"``. Rows go there a batch at a time.
    optimizer__NAME
        As in skorch, ``optimizer__momentum=0.9`` reaches the optimiser as ``momentum=0.9``.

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
        standardise: bool = True,
        optimizer: Any = None,
        device: Any = "cpu",
        random_state: Seed = None,
        **optimizer_settings: Any,
    ) -> None:
        self.module = module
        self.optimizer = optimizer
        self.device = device
        self._further = optimizer_settings
        super().__init__(
            loss=loss,
            learning_rate=learning_rate,
            weight_decay=weight_decay,
            epochs=epochs,
            batch_size=batch_size,
            standardise=standardise,
            random_state=random_state,
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, with the optimiser's."""
        return super().get_params(deep) | self._further

    def set_params(self, **params: Any) -> Self:
        """Change settings, also such as ``optimizer__momentum``."""
        further = [name for name in params if name.startswith(_FOR_OPTIMIZER)]
        self._further = self._further | {name: params.pop(name) for name in further}
        return super().set_params(**params)

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        label_likelihood: ArrayLike | None = None,
    ) -> Self:
        """As :meth:`SGDLogistic.fit`, for any number of classes."""
        torch = require("torch", "torch")
        X, labels = validate_data(self, X, y, allow_nd=True)
        weight, likelihood = self._targets(labels, sample_weight, label_likelihood)
        self._check_settings(label_likelihood)
        if self.module is None and X.ndim > 2:
            raise ValueError(f"Rows of the shape {X.shape[1:]} need a module, or to be flattened.")
        rng = generator(self.random_state)
        layer, seeds = self._initial_layer(rng), self._epoch_seeds(rng)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(draw_seed(rng))
            self.module_ = self._new_module(torch, layer).to(self.device)
            self._learn_input(torch, X, weight)
            targets = [_tensor(part, np.float32) for part in (weight, likelihood.T)]
            self._train(torch, [self._input(X), *targets], seeds)
        if not all(values.isfinite().all() for values in self.module_.parameters()):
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

    def _learn_input(self, torch: Any, X: Array, weight: Array) -> None:
        """Decide how rows reach the module."""
        reads_tokens = self._has(torch.nn.Embedding, torch.nn.EmbeddingBag)
        self._dtype = np.int64 if reads_tokens and X.dtype.kind in "iu" else np.float32
        is_scaled = self.standardise and X.ndim == 2 and not reads_tokens
        self._units = centred(X, weight / weight.sum())[1:] if is_scaled else None

    def _input(self, X: Array) -> Any:
        if self._units is not None:
            mean, deviation = self._units
            X = (X - mean) / deviation
        return _tensor(X, self._dtype)

    def _train(self, torch: Any, by_row: list[Any], seeds: Array) -> None:
        """One epoch for each seed. ``by_row`` holds the rows, their weights and likelihoods."""
        from irbl_lib.learners._kernel import shuffle

        order = np.arange(len(by_row[0]), dtype=np.uint32)
        optimizer, ends = self._new_optimizer(torch), self._batch_ends(torch, len(order))
        self._states = []
        self.module_.train()
        for seed in seeds:
            shuffle(order, seed)
            for batch in torch.from_numpy(order.astype(np.int64)).tensor_split(ends):
                rows, weight, likelihood = (part[batch].to(self.device) for part in by_row)
                optimizer.zero_grad()
                (weight * self._losses(self.module_(rows), likelihood)).mean().backward()
                optimizer.step()
            state = self.module_.state_dict()
            self._states.append({name: each.to("cpu", copy=True) for name, each in state.items()})
        self.module_.eval()

    def _new_optimizer(self, torch: Any) -> Any:
        settings = {"lr": self.learning_rate, "weight_decay": self.weight_decay}
        for name, value in self._further.items():
            if not name.startswith(_FOR_OPTIMIZER):
                raise TypeError(f"TorchClassifier has no setting {name!r}.")
            settings[name.removeprefix(_FOR_OPTIMIZER)] = value
        if isinstance(self.optimizer, torch.optim.Optimizer | str):
            raise ValueError("optimizer must be a class, such as torch.optim.Adam.")
        return (self.optimizer or torch.optim.SGD)(self.module_.parameters(), **settings)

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
        rows = self._input(validate_data(self, X, allow_nd=True, reset=False))
        with torch.no_grad():
            parts = [module(part.to(self.device)).cpu() for part in rows.split(_ROWS_AT_ONCE)]
        logits = torch.cat(parts).numpy()
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits


def _tensor(array: Array, dtype: type) -> Any:
    return require("torch", "torch").tensor(np.ascontiguousarray(array, dtype))
