"""The audit on tables of numbers: its default learner, the quality of its result, and slips."""

from functools import cache, partial
from importlib.metadata import version
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from sklearn.tree import DecisionTreeClassifier

from benchmarks._measure import cpu_seconds, hardware
from benchmarks.rounds import cleanlab_doubts, holds
from irbl_lib import AuditReport, audit, noise
from irbl_lib._utils.extras import require
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import write_csv, write_manifest
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._pieces import run_pieces

SETS = (
    *("australian", "banknote", "breast", "diabetes", "eeg", "fourclass", "german"),
    *("phishing", "satimage", "spam", "svmguide1", "svmguide3", "vehicle"),
)
NOISES = ("flipped", "rule")
SEEDS = 5
RUNS_A_SEED = 100  # of three rounds, for each noise
FLIPPED = 0.15
VERIFIED = 0.1
GAPS = 0.05  # of the labels are missing in the runs of three rounds
SLIPS = 0.04
MOST_ROWS = 2000
ROWS_IN_ROUNDS = 1000
BATCH = 100


class Table(NamedTuple):
    """Rows in random order."""

    X: Array
    true: Array
    given: Array


def run(out: Path, options: Options) -> None:
    """Write ``ranking.csv``, ``slips.csv``, ``result.csv`` and ``cost.csv``."""
    require("cleanlab", "benchmark")
    names, seeds = choose_sets(options, SETS), range(options.seeds or SEEDS)
    runs = list(enumerate(islice(cycle(names), RUNS_A_SEED * len(seeds))))
    parts = {
        "ranking": [partial(ranking, *each) for each in product(names, NOISES, seeds)],
        "slips": [partial(slips, *each) for each in product(names, range(2 * len(seeds)))],
        "result": [partial(result, name, kind, seed) for seed, name in runs for kind in NOISES],
    }
    for part, pieces in parts.items():
        write_csv(run_pieces(pieces, out, options), out / f"{part}.csv")
    write_csv(pd.concat(map(cost, names)), out / "cost.csv")  # alone, so that nothing competes
    settings = {"hardware": hardware(), "cleanlab": version("cleanlab"), "seeds": len(seeds)}
    write_manifest(out, settings, {name: _load(name).digest for name in names})


def ranking(name: str, kind: str, seed: int) -> pd.DataFrame:
    """The average precision of the suspects: ours with each learner, and cleanlab's."""
    X, true, given = _table(name, kind, seed, MOST_ROWS)
    is_checked = np.arange(len(X)) < VERIFIED * len(X)
    verified = np.where(is_checked, true, np.nan)
    reports = {
        learner: audit(X, given, None, learner, seed, verified=verified)
        for learner in ("both", "linear", "trees")
    }
    doubts = {learner: report.corrected["score"] for learner, report in reports.items()}
    labels, rng = pd.Series(np.where(is_checked, true, given)), np.random.default_rng(seed)
    encoded, learners = _parts(reports["both"], X)
    for learner, classifier in zip(("linear", "trees"), learners, strict=True):
        doubts[f"cleanlab_{learner}"] = cleanlab_doubts(classifier, encoded, labels, rng)
    is_wrong = (given != true)[~is_checked]
    found = {
        method: average_precision_score(is_wrong, doubt[~is_checked])
        for method, doubt in doubts.items()
    }
    return pd.DataFrame([{"dataset": name, "noise": kind, "seed": seed, **found}])


def cost(name: str) -> pd.DataFrame:
    """CPU seconds of the default audit, and of cleanlab's ``CleanLearning`` with each learner."""
    X, true, given = _table(name, "flipped", 0, MOST_ROWS)
    verified = np.where(np.arange(len(X)) < VERIFIED * len(X), true, np.nan)
    ours = partial(audit, X, given, verified=verified, random_state=0)
    encoded, learners = _parts(ours(), X)
    cleaner = require("cleanlab.classification", "benchmark").CleanLearning

    def theirs() -> None:
        for learner in learners:
            cleaner(clone(learner), find_label_issues_kwargs={"n_jobs": 1}).fit(encoded, given)

    seconds = {"audit": cpu_seconds(ours), "cleanlab": cpu_seconds(theirs)}
    return pd.DataFrame([{"dataset": name, **seconds}])


def result(name: str, kind: str, seed: int) -> pd.DataFrame:
    """The share still wrong after one round and after three, as reported and in truth."""
    X, true, given = _table(name, kind, seed, ROWS_IN_ROUNDS)
    given = np.where(np.random.default_rng(seed).random(len(X)) < GAPS, np.nan, given)
    verified, targeted = np.full(len(X), np.nan), np.zeros(len(X), bool)
    batch = pd.DataFrame({"targeted": False}, range(BATCH))
    found = []
    for step in 1, 2, 3:
        verified[batch.index], targeted[batch.index] = true[batch.index], batch["targeted"]
        report = audit(X, given, verified=verified, targeted=targeted, random_state=seed)
        batch = report.next_batch(BATCH)
        actual = (report.corrected["corrected"] != true).mean()
        found.append({"rounds": step, **report.corrected_error, "actual": actual})
    return pd.DataFrame(found[::2]).assign(dataset=name, noise=kind, seed=seed)


def slips(name: str, seed: int) -> pd.DataFrame:
    """A checker slips at random, on a fifth of the rows and again on those in ``recheck``."""
    X, true, given = _table(name, "flipped", seed, MOST_ROWS)
    rng = np.random.default_rng([seed, 1])
    is_checked = np.arange(len(X)) < 2 * VERIFIED * len(X)
    answers = np.where(is_checked, _flipped(true, SLIPS, rng), np.nan)
    is_slip = is_checked & (answers != true)
    first = audit(X, given, verified=answers, random_state=seed)
    doubted = first.recheck.index
    answers[doubted] = _flipped(true, SLIPS, rng)[doubted]
    second = audit(X, given, verified=answers, random_state=seed)
    found = {
        "slips": is_slip.sum(),
        "listed": len(doubted),
        "caught": is_slip[doubted].sum(),
    }
    for when, report in ("before", first), ("after", second):
        actual = (report.corrected["corrected"] != true).mean()
        found[f"rate_{when}"] = holds(report.error_rate.to_numpy()[0], (given != true).mean())
        found[f"result_{when}"] = holds(report.corrected_error.to_numpy(), actual)
    return pd.DataFrame([{"dataset": name, "seed": seed, **found}])


@cache
def _load(name: str) -> Dataset:
    return Dataset.load(name)


def _table(name: str, kind: str, seed: int, size: int) -> Table:
    """A rule is what two questions about the columns say: a tree of depth 2."""
    data, rng = _load(name), np.random.default_rng([seed, 0])
    rows = rng.permutation(len(data.y))[:size]
    X, true = data.X[rows].astype(float), data.y[rows]
    if kind == "flipped":
        return Table(X, true, _flipped(true, FLIPPED, rng))
    rule = DecisionTreeClassifier(max_depth=2, class_weight="balanced", random_state=0)
    return Table(X, true, rule.fit(X, true).predict(X))


def _flipped(y: Array, share: float, rng: np.random.Generator) -> Array:
    """That share of the labels becomes another class."""
    n_classes = y.max() + 1
    return noise.ncar(y, 1 - share * n_classes / (n_classes - 1), rng)


def _parts(report: AuditReport, X: Array) -> tuple[Array, list[Any]]:
    """The columns as the audit encoded them, and unfitted copies of its learners."""
    return report.model[0].transform(X), [clone(model) for model in report.model[-1].models]
