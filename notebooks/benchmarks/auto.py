"""AutoBiquality against its candidates and a simpler blend; and what a large fit costs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks._auto_rivals import Rival, Tuned
from benchmarks._measure import cpu_seconds, hardware
from irbl_lib import IRBL, AutoBiquality, TrustedOnly, datasets, noise
from irbl_lib._utils.keywords import last_step
from irbl_lib._utils.typing import Array
from irbl_lib.biquality._auto_candidates import NAMES
from irbl_lib.experiments import _options
from irbl_lib.experiments._noises import class_conditional, unrelated
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import read_manifest, write_csv, write_manifest
from irbl_lib.experiments.grid._dataset import TEST_SHARE, Dataset
from irbl_lib.experiments.grid._protocol import SMALL_SETS, Grid, paper_methods, paper_noises
from irbl_lib.learners import Logistic
from irbl_lib.stats import half_width

SEEDS = 10
MANY_CLASSES = ("balance_scale", "vehicle")
TIMED_SHAPE = (1_000_000, 20)
_TREES = GradientBoostingClassifier(n_estimators=25, learning_rate=0.3, max_features="sqrt")
_COSTED = Logistic(), HistGradientBoostingClassifier()


def run(out: Path, options: Options) -> None:
    """Write ``by_set``, ``shares``, ``harm``, ``cost`` and ``timing``, as CSV."""
    sets, seeds = choose_sets(options, SMALL_SETS + MANY_CLASSES), range(options.seeds or SEEDS)
    runs, harm = {}, {}
    hashes: dict[str, str] = {}
    parts = grids(sets, seeds)
    # Of boosting, only the harm is measured here: the study `learners` has the rest.
    for part, grid in parts.items():
        if part == "boosting":
            continue
        runs[part] = _options.run(grid, out / part, options)
        hashes |= read_manifest(out / part)["data"]
    every = pd.concat(runs, names=["part"]).reset_index("part")
    write_csv(_means(every, ["part", "dataset", "seed"]).reset_index(), out / "by_set.csv")
    if "main" in runs:
        write_csv(shares(_means(runs["main"], ["dataset"])).reset_index(), out / "shares.csv")
        for part, name in product(("main", "boosting"), parts["main"].axes()["dataset"]):
            harm[part, name] = _harm(parts[part], name, out / f"harm-{part}" / name, options)
        means = _means(pd.concat(harm, names=["part", "set"]), ["part", "noise", "rows", "dataset"])
        write_csv(means.reset_index(), out / "harm.csv")
    write_csv(_cost(), out / "cost.csv")
    write_csv(timing(*TIMED_SHAPE), out / "timing.csv")
    settings = {"seeds": list(seeds), "timed_shape": TIMED_SHAPE, "hardware": hardware()}
    write_manifest(out, settings, hashes)


def grids(sets: list[str], seeds: range) -> dict[str, Grid]:
    """The main grid; inverted labels and boosting on the same sets; and more than two classes."""
    rivals = {name: Rival(name=name) for name in ("auto", *NAMES)}
    common = Grid(sets, rivals, learner=Logistic(), p=(0.02, 0.1), seeds=seeds)
    parts = {}
    binary = [name for name in sets if name in SMALL_SETS]
    if binary:
        parts["main"] = main = replace(
            common,
            datasets=binary,
            methods=rivals | {"tuned": Tuned(), "isotonic": paper_methods()["irbl"]},
            noises=paper_noises() | {"cccn": class_conditional},
            q=(0, 0.3, 0.6, 0.9),
        )
        parts["inverted"] = replace(main, noises={"inverted": inverted}, q=(0.2,))
        few = {name: rivals[name] for name in ("auto", "trusted", "mixed", "glc")}
        parts["boosting"] = replace(main, methods=few, learner=_TREES, seeds=seeds[:1])
    others = [name for name in sets if name in MANY_CLASSES]
    if others:
        parts["classes"] = replace(common, datasets=others, noises={"ncar": noise.ncar}, q=(0, 0.6))
    return parts


def _harm(like: Grid, name: str, out: Path, options: Options) -> pd.DataFrame:
    """The worst labels, beside 10, 20 and 100 trusted rows."""
    training = (1 - TEST_SHARE) * datasets.catalogue()["rows"][name]
    counts = {round((count + 0.5) / int(training), 10): count for count in (10, 20, 100)}
    noises: dict[str, Any] = {"unrelated": unrelated, "random": partial(noise.ncar, quality=0)}
    noises["inverted"] = partial(inverted, quality=0.2)
    methods = {"auto": AutoBiquality(), "trusted": TrustedOnly()}
    seeds = like.seeds if len(like.seeds) > 1 else range(min(options.seeds or SEEDS, 3))
    grid = Grid([name], methods, noises, like.learner, list(counts), [0], seeds)
    runs = _options.run(grid, out, options)
    return runs.assign(rows=runs["p"].map(counts))


def _cost() -> pd.DataFrame:
    """The time of the blend on ``spam``, in fits of its classifier to all rows."""
    data, rows = Dataset.load("spam"), []
    trusted = noise.trusted_split(data.y, 0.1, 0)
    y = np.where(trusted, data.y, class_conditional(data.y, 0.5, 1))
    for learner in _COSTED:
        one = cpu_seconds(partial(clone(learner).fit, data.X, y))
        blend = cpu_seconds(partial(AutoBiquality(learner, 0).fit, data.X, y, trusted), 2)
        rows.append((type(learner).__name__, blend, blend / one))
    return pd.DataFrame(rows, columns=["learner", "seconds", "fits"])


def inverted(y: Array, quality: float, random_state: int) -> Array:
    """Flip each binary label with probability ``1 - quality``."""
    return noise.cccn(y, (1 - quality, 1 - quality), random_state)


def shares(by_seed: pd.DataFrame) -> pd.DataFrame:
    """How much of the distance from trusted-only to clean each method closes.

    ``by_seed`` holds accuracies, one column a method. The half-widths are of 95% intervals over
    its rows (data sets, in the stored table), paired; that of the share, a ratio,
    is by the delta method.
    """
    gains = by_seed.sub(by_seed["trusted"], axis=0)
    share = gains.mean() / gains["clean"].mean()
    residuals = (gains - np.outer(gains["clean"], share)) / gains["clean"].mean()
    leads = by_seed.rsub(by_seed["auto"], axis=0)
    columns = {
        "accuracy": by_seed.mean(),
        "share": share,
        "share_half_width": residuals.apply(half_width),
        "lead": leads.mean(),
        "lead_half_width": leads.apply(half_width),
    }
    return pd.DataFrame(columns).rename_axis("method").sort_values("accuracy")


def timing(n_rows: int, n_columns: int) -> pd.DataFrame:
    """CPU seconds of a fit and of its yardstick, with a tenth of the rows trusted."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    truth = (rng.random(n_rows) < expit(X @ rng.normal(size=n_columns))).astype(int)
    trusted = noise.trusted_split(truth, 0.1, rng)
    y = np.where(trusted, truth, noise.cccn(truth, (0.1, 0.3), rng))

    def seconds(fit: Callable[..., Any]) -> float:
        return cpu_seconds(lambda: fit(X, y, trusted), repeats=2)

    def by_hand(learner: Any) -> float:
        return seconds(partial(irbl_by_hand, learner))

    default, plain = seconds(IRBL().fit), LogisticRegression()
    scaled = make_pipeline(StandardScaler(), plain)
    one_fit = cpu_seconds(lambda: clone(plain).fit(X, y))
    rows = [
        ("IRBL()", default, "by hand, with Logistic", by_hand(Logistic())),
        ("IRBL()", default, "by hand, with StandardScaler and LogisticRegression", by_hand(scaled)),
        ("IRBL(LogisticRegression())", seconds(IRBL(plain).fit), "by hand", by_hand(plain)),
        ("AutoBiquality()", seconds(AutoBiquality(None, 0).fit), "one LogisticRegression", one_fit),
    ]
    table = pd.DataFrame(rows, columns=["fit", "seconds", "yardstick", "yardstick_seconds"])
    return table.assign(ratio=table["seconds"] / table["yardstick_seconds"])


def irbl_by_hand(learner: Any, X: Array, y: Array, trusted: Array) -> Any:
    """IRBL's eleven fits with scikit-learn alone and no checks, for labels 0 and 1."""
    X_U, y_U = X[~trusted], y[~trusted]
    f_T, f_U = (
        CalibratedClassifierCV(learner, method="isotonic", cv=5)
        .fit(*rows)
        .predict_proba(X_U)[np.arange(len(y_U)), y_U]
        for rows in ((X[trusted], y[trusted]), (X_U, y_U))
    )
    beta = np.ones(len(y))
    beta[~trusted] = np.divide(f_T, f_U, out=np.zeros_like(f_T), where=f_U > 0)
    return clone(learner).fit(X, y, **{last_step(learner)[0] + "sample_weight": beta})


def _means(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return runs.pivot_table("accuracy", keys, "method", sort=False)
