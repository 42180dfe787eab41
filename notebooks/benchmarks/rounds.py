"""The audit in rounds, on real noise: what it finds, how often its intervals hold, and its cost."""

from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

from benchmarks import _changes
from benchmarks._measure import cpu_seconds, hardware, in_new_process
from benchmarks.audit import COLUMNS, ROWS, World, _draw
from irbl_lib import audit, datasets
from irbl_lib._audit import _counted as counted
from irbl_lib._audit._folds import FOLDS
from irbl_lib._audit._input import Rows
from irbl_lib._utils.extras import require
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.experiments._noises import class_conditional
from irbl_lib.experiments._options import Options, choose_sets
from irbl_lib.experiments._output import frame_hash, write_csv, write_manifest
from irbl_lib.experiments.grid._pieces import run_pieces

SETS = ("music", "trec", "sms", "medical", "hausa", "yoruba")
WORLDS = ("ncar", "nnar", "rule", "plausible")
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
SIZES = {"numbers": ROWS, "texts": 100_000}


def run(out: Path, options: Options) -> None:
    """Write ``quality.csv``, ``coverage.csv``, ``changes.csv``, ``cost.csv`` and ``growth.csv``."""
    require("cleanlab", "benchmark")
    names, seeds = choose_sets(options, SETS), range(options.seeds or 5)
    pieces = [partial(quality, name, seed, None) for name, seed in product(names, seeds)]
    if find_spec("sentence_transformers"):
        texts = [name for name in names if name != "music"]
        pieces += [partial(quality, name, seed, EMBEDDER) for name, seed in product(texts, seeds)]
    write_csv(run_pieces(pieces, out, options), out / "quality.csv")
    pieces = [partial(coverage, name, 100 * len(seeds)) for name in (*WORLDS, *names)]
    write_csv(run_pieces(pieces, out, options), out / "coverage.csv")
    pieces = [partial(_changes.run, seed) for seed in range(100 * len(seeds))]
    write_csv(_changes.summary(run_pieces(pieces, out, options)), out / "changes.csv")
    write_csv(_cost(), out / "cost.csv")
    sizes = [(kind, rows // part) for kind, rows in SIZES.items() for part in (4, 1)]
    growth = [(*size, *in_new_process(_seconds, *size)) for size in sizes]
    write_csv(
        pd.DataFrame(growth, columns=["kind", "rows", "seconds", "peak_mb"]), out / "growth.csv"
    )
    settings = {"hardware": hardware(), "cleanlab": version("cleanlab"), "seeds": len(seeds)}
    write_manifest(out, settings, {name: frame_hash(*_sample(name, 0)) for name in names})


def quality(name: str, seed: int, embed: str | None) -> pd.DataFrame:
    """Verify a tenth of the training rows; then two more twentieths, chosen in three ways."""
    table, truth, labels = _sample(name, seed)
    cut = int(0.7 * len(table))
    X, y, given = table[:cut], truth[:cut], labels[:cut]
    first = np.arange(cut) < max(40, cut // 10)  # the rows are in random order
    wrong, is_open = (given != y).to_numpy(), given.notna().to_numpy() & ~first

    def audited(checked: Array) -> Any:
        known = {"verified": y.where(checked), "targeted": checked & ~first}
        return audit(X, given, random_state=seed, embed=embed, **known)

    def accuracy(report: Any) -> float:
        return report.model.score(table[cut:], truth[cut:])

    report, rng = audited(first), np.random.default_rng(seed)
    encoder, learner = report.model[0], clone(report.model[-1].models[0])
    Z, Z_test = encoder.transform(X), encoder.transform(table[cut:])

    def plain(rows: Array) -> float:
        return fit_clone(learner, Z[rows], y.to_numpy()[rows], rng).score(Z_test, truth[cut:])

    def cleanlab(checked: Array) -> Array:
        return cleanlab_doubts(learner, Z, y.where(checked, given), rng)

    found = {
        "wrong": wrong[is_open].mean(),
        "corrected_wrong": (report.corrected["corrected"] != y)[is_open].mean(),
        "auroc": roc_auc_score(wrong[is_open], report.corrected["score"][is_open]),
        "cleanlab_auroc": roc_auc_score(wrong[is_open], cleanlab(first)[is_open]),
        "accuracy": accuracy(report),
        "trusted": plain(first),
        "clean": plain(np.ones(cut, bool)),
    }
    for how in () if embed else ("audit", "cleanlab", "random"):
        checked, size = first.copy(), cut // 20
        for step in range(2):
            if how == "audit":
                batch = (audited(checked) if step else report).next_batch(2 * size)
                checked[batch.index[batch["targeted"]][:size]] = True
            else:
                worth = cleanlab(checked) if how == "cleanlab" else rng.random(cut)
                checked[np.argsort(np.where(is_open & ~checked, -worth, np.inf))[:size]] = True
        found[f"{how}_hits"] = (wrong & is_open)[checked & ~first].mean()
        found[f"{how}_after"] = accuracy(audited(checked))
    return pd.DataFrame([{"dataset": name, "seed": seed, "embedded": bool(embed), **found}])


def coverage(name: str, runs: int) -> pd.DataFrame:
    """Three rounds of a tenth each, many times on one table, with the audit's draws and counts.

    No interval depends on the model. So the scores that pick targeted rows come from one fit.
    """
    if name in WORLDS:
        X, true, given = _draw(World(name), 2000, np.random.default_rng(0))
    else:
        X, truth, labels = _sample(name, 0)
        true, given = (pd.Index(truth.unique()).get_indexer(each) for each in (truth, labels))
    classes, size, labelled = np.unique(true), len(true) // 10, given >= 0
    verified = np.where(np.random.default_rng(0).permutation(len(true)) < size, true, np.nan)
    report = audit(X, np.where(labelled, given, np.nan), verified=verified, random_state=0)
    worth = labelled * (1 - report._details.findings.posterior[range(len(true)), given])
    wrong, found = labelled & (given != true), []
    by_class = np.bincount(true, wrong) / np.bincount(true, labelled)
    for rng in map(np.random.default_rng, range(1, runs + 1)):
        rows = Rows(classes, given, np.full(len(true), -1), *np.zeros((2, len(true)), bool))
        for step in 1, 2, 3:
            batch = counted.draw_batch(rows, worth, size, rng)
            rows.true[batch.index], rows.random[batch.index] = true[batch.index], ~batch
            if step == 2:
                continue
            counts, rate = counted.confusion(rows), counted.error_rate(rows).to_numpy()
            each = counted.shares(counts.sum(axis=1) - counts.diagonal(), counts.sum(axis=1))
            yardstick = np.ptp(counted.wilson(wrong[rows.random & labelled].mean(), counts.sum()))
            found.append(
                {
                    "rounds": step,
                    "given": holds(rate[0], wrong[labelled].mean()),
                    "unverified": holds(rate[1], wrong[rows.doubtful].mean()),
                    "classes": holds(each, by_class),
                    "over_wilson": (rate[0, 2] - rate[0, 1]) / yardstick,
                    "unverified_over_wilson": (rate[1, 2] - rate[1, 1]) / yardstick,
                    "refused": not counted.looks_uniform(rows, [worth]),
                }
            )
    return (
        pd.DataFrame(found).groupby("rounds").mean().reset_index().assign(dataset=name, runs=runs)
    )


def holds(intervals: Array, truth: Any) -> float:
    return np.mean((intervals[..., 1] - 1e-12 <= truth) & (truth <= intervals[..., 2] + 1e-12))


def _sample(name: str, seed: int) -> list[Any]:
    """At most 3,000 distinct rows, shuffled: their columns, true labels and given labels."""
    data = datasets.load(name)
    table = (data.data[~data.test] if "test" in data else data.data).drop_duplicates()
    rows = table.sample(min(len(table), 3000), random_state=seed).index
    return [part.loc[rows].reset_index(drop=True) for part in (table, data.target, data.given)]


def cleanlab_doubts(learner: Any, Z: Any, labels: pd.Series, rng: np.random.Generator) -> Array:
    """On the audit's features, with its learner and folds; verified labels are corrected."""
    codes, classes = pd.factorize(labels)
    rows, proba = np.flatnonzero(codes >= 0), np.zeros((len(codes), len(classes)))
    for train, test in KFold(FOLDS).split(rows):
        model = fit_clone(learner, Z[rows[train]], codes[rows[train]], rng)
        proba[rows[test]] = proba_by_class(model, Z[rows[test]], np.arange(len(classes)))
    doubts, rank = np.zeros(len(codes)), require("cleanlab.rank", "benchmark")
    doubts[rows] = 1 - rank.get_label_quality_scores(codes[rows], proba[rows])
    return doubts


def _cost() -> pd.DataFrame:
    """CPU seconds on ``spam`` with boosting."""
    spam, trees = datasets.load("spam"), HistGradientBoostingClassifier(random_state=0)
    X, y = spam.data.to_numpy(), pd.factorize(spam.target)[0]
    given, checked = class_conditional(y, 0.5, 1), np.random.default_rng(0).random(len(y)) < 0.1
    cleaner = require("cleanlab.classification", "benchmark").CleanLearning
    works = {
        "CleanLearning": lambda: cleaner(clone(trees), find_label_issues_kwargs={"n_jobs": 1}).fit(
            X, given
        ),
        "verified": lambda: audit(X, given, None, trees, 0, verified=np.where(checked, y, np.nan)),
        "sample_quality": lambda: audit(X, np.where(checked, y, given), checked, trees, 0),
    }
    seconds = pd.Series({name: cpu_seconds(work, 2) for name, work in works.items()})
    table = pd.DataFrame({"seconds": seconds, "ratio": seconds / seconds["CleanLearning"]})
    return table.rename_axis("call").reset_index()


def _seconds(kind: str, rows: int) -> float:
    """Simulated numbers; or texts of twelve words, drawn by Zipf's law, of which three tell."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    if kind == "numbers":
        X = pd.DataFrame(rng.normal(size=(rows, COLUMNS)) + 0.4 * y[:, None], copy=False)
    else:
        words = np.array(["".join(each) for each in rng.choice([*"etaoinshrdlucmfw"], (50_000, 6))])
        picks = (rng.zipf(1.2, (rows, 12)) + 7 * y[:, None] * (np.arange(12) < 3)) % len(words)
        X = pd.DataFrame({"text": [" ".join(each) for each in words[picks]]})
    verified = np.where(rng.random(rows) < 0.02, y, np.nan)
    return cpu_seconds(partial(audit, X, class_conditional(y, 0.5, 1), verified=verified), 1)
