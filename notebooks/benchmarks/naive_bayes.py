"""The analytic fit against scikit-learn's ``CategoricalNB``, and its risk over many targets."""

import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB

from benchmarks._measure import cpu_seconds, hardware
from irbl_lib import noise
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._options import Options
from irbl_lib.experiments._output import write_manifest, write_table
from irbl_lib.experiments.naive_bayes import artificial_runs, artificial_table
from irbl_lib.experiments.published import denis
from irbl_lib.naive_bayes import CCCNNaiveBayes

ROWS = (125_000, 250_000, 500_000, 1_000_000)
ATTRIBUTES = 20


def run(out: Path, options: Options) -> None:
    """Write ``speed``, and ``risk`` at 1000 rows over 200 targets for each seed (10 by default)."""
    cases = [(rows, 4, "array") for rows in ROWS]
    cases += [(ROWS[-1], 2, "array"), (ROWS[-1], 10, "array"), (ROWS[-1], 4, "DataFrame")]
    cases += [(ROWS[-1], 4, "one column of 10,000 values")]
    speed = pd.DataFrame(_measure(*case) for case in cases).set_index(["rows", "values", "input"])
    write_table(
        speed, out / "speed", f"CPU seconds and memory of a fit on {ATTRIBUTES} attributes."
    )
    targets = 200 * (options.seeds or 10)
    risk = artificial_table(artificial_runs(range(targets), [1000]))
    risk = risk[["risk", "excess", "excess_se", "excess_median", "failed", "targets"]]
    write_table(risk, out / "risk", f"Artificial data, {targets} targets.", digits=4)
    write_manifest(out, {"hardware": hardware(), "targets": targets}, {})


def _measure(rows: int, values: int, kind: str) -> dict[str, Any]:
    X, y = _data(rows, values, kind)
    ours = cpu_seconds(lambda: CCCNNaiveBayes("analytic").fit(X, y), repeats=5)
    theirs = cpu_seconds(lambda: CategoricalNB().fit(X, y), repeats=5)
    tracemalloc.start()
    CCCNNaiveBayes("analytic").fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    case = {"rows": rows, "values": values, "input": kind}
    return case | {
        "seconds": ours,
        "CategoricalNB": theirs,
        "ratio": ours / theirs,
        "MB": peak / 1e6,
    }


def _data(rows: int, values: int, kind: str) -> tuple[Any, Array]:
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    X: Any = rng.binomial(values - 1, rng.uniform(0.2, 0.8, (2, ATTRIBUTES))[y])
    if kind != "array":
        X = pd.DataFrame(X)
    if kind not in ("array", "DataFrame"):
        X[0] = pd.Categorical(rng.integers(10_000, size=rows))
    return X, noise.cccn(y, denis.RATES, rng)
