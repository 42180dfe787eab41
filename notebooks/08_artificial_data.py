# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Naive Bayes on artificial data
#
# [The estimators](07b_estimators.ipynb) are exact on a distribution. How many rows do they need, and how often do
# they fail? The slides of Denis, Magnan and Ralaivola report fast convergence on artificial data. We repeat their
# experiment, with our formulas in place of theirs.
#
# > **You will be able to** say how many rows the correction needs, and when it fails.
# > **You need** [the estimators](07b_estimators.ipynb). **It takes** about 20 minutes.

# %% tags=["parameters"]
ROWS = 1000  # training rows in what is computed here: from 100 to 10_000
TARGETS = 200  # random distributions in the figure of failures: from 1 to 200
SEED = 1  # picks the first example: a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from helpers import (
    ANY_SEED,
    Answer,
    Whole,
    check_settings,
    say,
    say_cautions,
    show,
    show_table,
    solution,
)
from irbl_lib import CCCNNaiveBayes, NaiveBayes, UnlabeledNaiveBayes, noise
from irbl_lib.experiments.naive_bayes import PAIRS, Target, artificial_runs
from irbl_lib.experiments.published.denis import RATES
from irbl_lib.plots import colour, line_style, new_figure

check_settings(globals(), ROWS=Whole(100, 10_000), TARGETS=Whole(1, 200), SEED=ANY_SEED)
DEFAULTS = (ROWS, TARGETS, SEED) == (1000, 200, 1)
say_cautions()
RESULTS = Path("results")

# %% [markdown]
# ## One target
#
# A *target* is a distribution on ten binary attributes, independent within each class. Its prior $p$ and its
# twenty probabilities are drawn uniformly. Training labels are flipped at the slides' `RATES`, $\eta^0 = 0.2$ and
# $\eta^1 = 0.5$, so the label of a true 1 is a coin toss.

# %%
target, rng = Target.draw(SEED), np.random.default_rng(SEED)
X, y = target.sample(ROWS, rng)
given = noise.cccn(y, RATES, rng, classes=[0, 1])
models = {
    "NB": NaiveBayes(),  # believes the labels
    PAIRS: CCCNNaiveBayes("pairs"),  # the pairs formulas
    "NB-CCCN": CCCNNaiveBayes("analytic"),  # the pooled formulas
    "NB-UNL": UnlabeledNaiveBayes(),  # uses the labels only to name its two classes
    "NB-CCCN-EM": CCCNNaiveBayes("em"),  # the formulas, then EM
}

# %% [markdown]
# The slides test on 10,000 rows with true labels. There are only $2^{10}$ possible rows, so we compute the *risk*,
# the error rate, exactly: at each one, add the probability of the class that was not predicted.


# %%
def rates_of(model):
    """NB-UNL gives no `noise_rates_` where it doubts its classes. Here we want them all the same."""
    shares = getattr(model, "label_shares_", model.transition_matrix_)
    return shares[[0, 1], [1, 0]]


found = {"Bayes": [target.bayes_risk, target.p, *RATES]}
for name, model in models.items():
    predicted = model.fit(X, given).predict(target.points)
    risk = np.where(predicted == 1, target.joint[:, 0], target.joint[:, 1]).sum()
    found[name] = [risk, model.class_prior_[1], *rates_of(model)]

# %% tags=["hide-input"]
show_table(
    pd.DataFrame(found, index=["risk", "p", "η⁰", "η¹"]).T,
    f"One target and {ROWS:,} rows. The first line is the target itself, whose Bayes classifier has the least possible risk.",
    digits=3,
)

# %% [markdown]
# ## Many targets
#
# The *excess* is a method's risk less that of the Bayes classifier. We say that a fit *fails outright* if its
# excess is above 20 percentage points. Such fits are rare but dominate the mean, so a few hundred targets would give a lucky
# or an unlucky figure. The stored run (`make benchmark BENCHMARKS=naive-bayes`) repeats the cells above on many more.

# %%
many = pd.read_csv(RESULTS / "benchmark-naive-bayes/risk.csv", index_col="method")

# %% tags=["hide-input"]
cells = {
    "risk": many.risk.map("{:.1%}".format),
    "mean excess": many.apply(lambda m: f"{100 * m.excess:.1f} ± {196 * m.excess_se:.1f}", axis=1),
    "median excess": (100 * many.excess_median).map("{:.1f}".format),
    "fails": many.failed.map("{:.1%}".format),
}
show_table(
    pd.DataFrame(cells).rename_axis(None),
    f"{many.targets['NB']:,} targets of {many.rows['NB']:,} rows (stored run). Excess is in points, with a 95% interval over targets.",
)
corrected = many.drop(["Bayes", "NB"])
assert corrected.excess.max() < many.excess["NB"] / 3
assert corrected.excess.idxmax() == PAIRS
assert corrected.failed.idxmin() == "NB-CCCN-EM"
assert (corrected.excess_median < corrected.excess / 4).all()
assert many.excess_median["NB-UNL"] < 1.2 * many.excess_median["NB-CCCN"]

# %% [markdown]
# Every correction removes most of NB's excess, and pooling improves on the pairs formulas. Compare the medians
# with the means: on a typical target the pooled formulas are nearly perfect, and most of the mean comes from the
# few where they fail. EM fails least often. The estimators are tuned to artificial targets like these, and not
# to the real data of the next chapter.
#
# ## Where it still fails

# %%
runs = artificial_runs(range(TARGETS), sizes=[ROWS])  # the first example, on each target

# %% tags=["hide-input"]
figure, ax = new_figure(size=(4.2, 3.2))
for name in ("NB-CCCN", "NB-CCCN-EM"):
    rows = runs[runs.method == name]
    ax.plot(rows.p, 100 * rows.excess, linestyle="", alpha=0.7, **line_style(name))
ax.set(xlabel="prior p of the target", ylabel="excess risk, points", xlim=(-0.03, 1.03))
ax.legend()
failed = runs.query("method in ['NB-CCCN', 'NB-CCCN-EM'] and excess > 0.2")
rare = np.minimum(failed.p, 1 - failed.p)
show(
    figure,
    f"A mark for each method on each of {TARGETS} targets, at {ROWS:,} rows."
    + (
        f" Where a fit fails outright, the rarer class holds at most {rare.max():.1%} of the rows. The library warned in {failed.warned.sum():.0f} of those {len(failed)} fits."
        if len(failed)
        else " No fit fails outright."
    ),
    "A scatter plot of excess risk against the prior.",
)
if DEFAULTS:
    assert 0 < rare.max() < 0.1

# %% [markdown]
# With the default settings the failures lie at the edges, where one class is rare. No method can avoid them all.
# If nearly every row is a true 1, we see one population with half of its labels 1. A population of true 0s with
# $\eta^0 = 0.5$ looks the same. The theorem needs $0 < p < 1$, and a sample needs $p$ some way from both ends.
#
# ## Against the number of rows
#
# Risk judges a model's decisions. The *log-likelihood*, the mean of $\log \hat P(x, y)$ over clean rows, judges
# all its probabilities, and is largest for the target itself. The slides plot both, but our copy has no figures.

# %% tags=["hide-input"]
stored = pd.read_csv(RESULTS / "naive-bayes/artificial.csv").query("method != 'Bayes'")
panels = []
for measure, title, unit in [
    ("excess", "excess risk, points", 100),
    ("shortfall", "log-likelihood lost", 1),
]:
    figure, ax = new_figure(size=(4.2, 3.6))
    for name, rows in stored.groupby("method", sort=False):
        ax.plot(rows.rows, unit * rows[f"{measure}_median"], **line_style(name))
        band = unit * rows[f"{measure}_low"], unit * rows[f"{measure}_high"]
        ax.fill_between(rows.rows, *band, color=colour(name), alpha=0.12, linewidth=0)
    ax.set(xscale="log", yscale="log", xlabel="training rows", ylabel=title)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9, columnspacing=1)
    panels.append(figure)
show(
    panels,
    f"More rows do not help NB: it converges to the wrong model. The others approach the target, the pairs formulas with several times as many rows. Medians and quartiles over {stored.targets.iloc[0]} targets (stored run).",
    ["Excess risk against training rows.", "Log-likelihood lost against training rows."],
)
median = stored.pivot(index="rows", columns="method", values="excess_median")
assert median["NB"].min() > 0.1 > 0.002 > median.drop(columns="NB").iloc[-1].max()
assert median[PAIRS][5000] > median["NB-CCCN"][1000]

# %% [markdown]
# ## What it costs
#
# The pooled formulas make a fixed number of passes over the rows, so their time grows in proportion.

# %% tags=["hide-input"]
speed = pd.read_csv(RESULTS / "benchmark-naive-bayes/speed.csv")
largest = speed[speed.rows == speed.rows.max()]
manifest = json.loads((RESULTS / "benchmark-naive-bayes/manifest.json").read_text())
say(
    f"On {largest.rows.max():,} rows of 20 attributes, a fit takes at most {largest.seconds.max():.1f} CPU seconds "
    f"and {largest.MB.max():.0f} MB. Over {len(largest)} kinds of table, that is {largest.ratio.min():.1f} to "
    f"{largest.ratio.max():.1f} times the time of scikit-learn's `CategoricalNB` (stored run of "
    f"`make benchmark BENCHMARKS=naive-bayes`, on one thread of: {manifest['settings']['hardware']})."
)

# %% [markdown]
# ## What it means
#
# When the attributes really are independent and neither class is very rare, the slides' claim holds: a modest
# sample with very noisy labels gives nearly the best possible classifier. NB-UNL is not far behind, so most of the
# information is in the attributes. The labels mainly name the classes.
#
# ## Exercise
#
# Take `Target(0.5, np.array([[0.2, 0.2], [0.8, 0.8]]))`, which has two attributes. Which of the `models` that
# correct for noise should break down? Fit them on 2,000 and on 200,000 noisy rows, and compare
# `rates_of(model)` with `RATES`. Do more rows rescue it?


# %% tags=["solution"]
@solution
def exercise():
    two, errors = Target(0.5, np.array([[0.2, 0.2], [0.8, 0.8]])), {}
    for size in (2000, 200_000):
        rows, truth = two.sample(size, 0)
        labels = noise.cccn(truth, RATES, 1)
        with warnings.catch_warnings(
            action="ignore"
        ):  # NB-UNL warns that it needs three attributes
            errors[f"{size:,} rows"] = {
                name: np.abs(rates_of(model.fit(rows, labels)) - RATES).max()
                for name, model in models.items()
                if name != "NB"
            }
    errors = pd.DataFrame(errors)
    assert errors.iloc[:, 1].drop("NB-UNL").max() < 0.02 < 0.1 < errors.loc["NB-UNL"].min()
    say(
        "NB-UNL, and no number of rows helps. Two binary attributes show three free numbers, for five unknowns. The "
        "other methods have the label as a third attribute: seven numbers, for seven unknowns."
    )
    show_table(errors, "The larger error of the two estimated rates.", digits=3)
    return {
        "breaks_down": Answer("NB-UNL", "Which one does not use the label as an attribute?"),
        "more_rows_help": Answer(False, "Compare its error on 2,000 rows with that on 200,000."),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    breaks_down=...,  # its name in `models`
    more_rows_help=...,  # "yes" or "no"
)
