"""The compiled loops behind ``SGDLogistic``. Importing this module loads Numba."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from irbl_lib._utils.typing import Array

_CACHE_LINE = 16  # in single-precision numbers


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    # Sums may be reordered, so that they vectorise; NaN keeps its meaning, so divergence shows.
    options: Any = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "nogil": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Ask the processor to start loading a cache line: Numba has no word for this."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # Level 2, not the nearest cache: on some processors that halves the time of wide rows.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), flag(0), flag(2), flag(1)])

    return numba.void(numba.intp), generate


@_compiled
def shuffle(order: Array, seed: int) -> None:
    """Fisher-Yates in place, on SplitMix64. With few columns, NumPy's would double the time."""
    state = np.uint64(seed)
    for i in range(len(order) - 1, 0, -1):
        state += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        j = ((bits >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
        order[i], order[j] = order[j], order[i]


@_compiled
def descend(
    X: Array,
    targets: Array,
    start: Array,
    seeds: Array,
    batch_size: int,
    learning_rate: float,
    weight_decay: float,
    unhinged: bool,
) -> Array:
    """One epoch of mini-batch SGD for each seed. Returns the coefficients after each, bias last.

    A row of ``targets`` is (likelihood of class 1, weight). Shuffled rows come slowly from memory,
    so the next batch is prefetched: half of each row in the forward pass, half in the backward
    one. Both passes take four rows at a time, to read the coefficients less often.
    """
    n, d = X.shape
    coef, bias = start[:d].copy(), start[d]
    shrink = np.float32(1 - learning_rate * weight_decay)
    # The padding lets a batch look past the last row; such rows get a step of 0.
    order = np.zeros(n + 2 * batch_size + 4, dtype=np.uint32)
    order[:n] = np.arange(n)
    z = np.zeros(batch_size + 4, dtype=np.float32)
    step = np.zeros_like(z)
    path = np.empty((len(seeds), d + 1), dtype=np.float32)
    for epoch, seed in enumerate(seeds):
        shuffle(order[:n], seed)
        for first in range(0, n, batch_size):
            size = min(batch_size, n - first)
            for k in range(0, size, 4):
                _prefetch_four(targets, order, first + k + batch_size, 0, 1)
                _prefetch_four(X, order, first + k + batch_size, 0, d // 2 + _CACHE_LINE)
                a, b, c, e = _four(order, first + k)
                za = zb = zc = ze = bias
                for j in range(d):
                    za += X[a, j] * coef[j]
                    zb += X[b, j] * coef[j]
                    zc += X[c, j] * coef[j]
                    ze += X[e, j] * coef[j]
                z[k], z[k + 1], z[k + 2], z[k + 3] = za, zb, zc, ze

            rate = np.float32(learning_rate / size)
            for k in range(size):
                row = order[first + k]
                step[k] = rate * targets[row, 1] * _pull(z[k], targets[row, 0], unhinged)
            step[size : size + 4] = 0

            bias *= shrink
            for j in range(d):
                coef[j] *= shrink
            for k in range(0, size, 4):
                _prefetch_four(
                    X, order, first + k + batch_size, d // 2 + _CACHE_LINE, d + _CACHE_LINE
                )
                a, b, c, e = _four(order, first + k)
                sa, sb, sc, se = _four(step, k)
                bias += sa + sb + sc + se
                for j in range(d):
                    coef[j] += sa * X[a, j] + sb * X[b, j] + sc * X[c, j] + se * X[e, j]
        path[epoch, :d], path[epoch, d] = coef, bias
    return path


@numba.njit(inline="always")
def _pull(z: Any, likelihood: Any, unhinged: bool) -> Any:
    """Minus the loss's gradient in the second output, plus its gradient in the first."""
    one, limit = np.float32(1), np.float32(40)
    if unhinged:
        return likelihood + likelihood - one
    odds = np.exp(-min(max(z, -limit), limit))
    gap = likelihood / (likelihood + odds * (one - likelihood)) - one / (one + odds)
    return gap + gap


@numba.njit(inline="always")
def _four(values: Array, first: int) -> Any:
    return values[first], values[first + 1], values[first + 2], values[first + 3]


@numba.njit(inline="always")
def _prefetch_four(table: Array, order: Array, first: int, start: int, stop: int) -> None:
    for k in range(first, first + 4):
        row = np.intp(table.ctypes.data) + order[k] * table.strides[0]
        for column in range(start, stop, _CACHE_LINE):
            _prefetch(row + 4 * column)  # type: ignore[call-arg]
