"""The slides' experiment on artificial data."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib import noise
from irbl_lib.experiments.naive_bayes._methods import PAIRS, fit
from irbl_lib.experiments.naive_bayes._target import Target
from irbl_lib.experiments.published import denis

SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000)
METHODS = ("NB", PAIRS, "NB-CCCN", "NB-UNL", "NB-CCCN-EM")
FAILURE = 0.2  # an excess risk above this is an outright failure


def artificial_runs(
    targets: Sequence[int] = range(200), sizes: Sequence[int] = SIZES
) -> pd.DataFrame:
    """Fit every method on noisy rows of random targets, each named by its seed.

    Returns
    -------
    DataFrame
        One row for each target, size and method; the method "Bayes" is the target itself.
        ``risk`` and ``likelihood`` (log P(x, y), a row) are exact means over the clean
        distribution, and ``excess`` and ``shortfall`` are their distances from the target's own.
    """
    return pd.DataFrame(row for seed in targets for size in sizes for row in _runs(seed, size))


def artificial_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Summaries over targets, by size and method. ``_se`` is a mean's standard error."""
    groups = runs.assign(failed=runs["excess"] > FAILURE).groupby(["rows", "method"], sort=False)
    table = groups[["risk", "excess", "likelihood", "eta0", "eta1", "failed", "warned"]].mean()
    table["excess_se"] = groups["excess"].sem()
    for measure in ("excess", "shortfall"):
        for name, share in {"low": 0.25, "median": 0.5, "high": 0.75}.items():
            table[f"{measure}_{name}"] = groups[measure].quantile(share)
    return table.assign(targets=groups.size())


def _runs(seed: int, size: int) -> Iterator[dict[str, Any]]:
    target, rng = Target.draw(seed), np.random.default_rng([seed, size])
    X, y = target.sample(size, rng)
    noisy = noise.cccn(y, denis.RATES, rng, classes=[0, 1])

    def scores(method: str, log_joint: Any) -> dict[str, Any]:
        risk = target.risk(log_joint.argmax(axis=1))
        return {
            "target": seed,
            "p": target.p,
            "rows": size,
            "method": method,
            "risk": risk,
            "excess": risk - target.bayes_risk,
            "likelihood": (target.joint * log_joint).sum(),
            "shortfall": (target.joint * (np.log(target.joint) - log_joint)).sum(),
        }

    yield scores("Bayes", np.log(target.joint))
    for method in METHODS:
        model, warned = fit(method, X, noisy)
        # NB-UNL withholds rates that it doubts. The study measures those too.
        shares = model.label_shares_ if method == "NB-UNL" else model.transition_matrix_
        eta0, eta1 = shares[0, 1], shares[1, 0]
        found = {"eta0": eta0, "eta1": eta1, "warned": float(warned)}
        yield scores(method, model.predict_joint_log_proba(target.points)) | found
