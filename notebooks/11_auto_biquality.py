# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When the noise is unknown
#
# We have a few *trusted* labels, which someone has checked, and many *untrusted* ones. If those are nearly right, we should
# train on them all. If they are random, we should ignore them. If they are wrong in a regular way, we should correct for it.
# On real data nobody tells you which case you are in. Can the trusted rows tell you?
#
# > **You will be able to** choose among methods when only a few labels can be believed.
# > **You need** cross-validation, and [IRBL and GLC](02_reweighting.ipynb). **It takes** about 30 minutes.

# %% tags=["parameters"]
DATASET = "spam"  # "breast", "diabetes", "german" or "spam"
TRUSTED_SHARE = 0.03  # up to 0.5; from 0.01 for spam, and from 0.05 for the others
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_val_score, train_test_split

from helpers import (
    ANY_SEED,
    Answer,
    Number,
    OneOf,
    StopError,
    check_settings,
    mean_cells,
    say,
    say_cautions,
    show,
    show_table,
    solution,
)
from irbl_lib import GLC, AutoBiquality, BiqualityKFold, Mixed, TrustedOnly, datasets, noise
from irbl_lib.experiments.compare import Lead
from irbl_lib.learners import Logistic
from irbl_lib.plots import label, new_figure
from irbl_lib.stats import half_width, wilcoxon_holm

check_settings(
    globals(),
    DATASET=OneOf(["breast", "diabetes", "german", "spam"]),
    TRUSTED_SHARE=Number(0.01, 0.5),
    SEED=ANY_SEED,
)
if DATASET != "spam" and TRUSTED_SHARE < 0.05:
    raise StopError(f"{DATASET} is small, so TRUSTED_SHARE must be from 0.05 to 0.5.")
DEFAULTS = (DATASET, TRUSTED_SHARE, SEED) == ("spam", 0.03, 0)
say_cautions()

# %% [markdown]
# ## Score on trusted rows only
#
# Take 100 rows, 50 of each class, and let 30 rows of class 1 be labelled 0. A perfect classifier agrees
# with 70 of these labels. One that always answers 0 agrees with 80. So a score on untrusted labels
# rewards a model for copying their errors.
#
# We set a test set aside, trust a few of the other rows, and spoil the remaining labels in four ways.
# The **learner**, the ordinary classifier inside each method, is for now a logistic regression.

# %%
data = datasets.load(DATASET)
X, X_test, truth, y_test = train_test_split(
    data.data, data.target.to_numpy(), test_size=0.3, stratify=data.target, random_state=SEED
)
trusted = noise.trusted_split(truth, TRUSTED_SHARE, random_state=SEED)

# %%
rates = {  # how often each of the two classes is flipped
    "nearly right": (0.02, 0.02),
    "one-sided": (0.05, 0.6),
    "inverted": (0.8, 0.8),
    "random": (0.5, 0.5),
}
given = {kind: np.where(trusted, truth, noise.cccn(truth, r, SEED)) for kind, r in rates.items()}

# %% [markdown]
# We compare three methods. **Trusted-only** trains on the trusted rows, and **mixed** on all rows as they are labelled.
# **[GLC](02_reweighting.ipynb#GLC-from-nothing)** estimates how often each class gets each label, and allows for those errors as it trains.
#
# Ordinary cross-validation, `KFold`, scores them on the labels as given. Our `BiqualityKFold` holds out and scores only trusted rows,
# and trains on all the rest.

# %%
y, mask = given["one-sided"], {"sample_quality": trusted}
methods = {"trusted-only": TrustedOnly(), "mixed": Mixed(), "GLC": GLC()}
scores = pd.DataFrame(index=list(methods))
for cv in KFold(shuffle=True, random_state=SEED), BiqualityKFold(trusted):
    folds = [cross_val_score(model, X, y, cv=cv, params=mask) for model in methods.values()]
    scores[type(cv).__name__] = np.mean(folds, axis=1)
scores["test set"] = [m.fit(X, y, **mask).score(X_test, y_test) for m in methods.values()]

# %% tags=["hide-input"]
source = f"on the data set {DATASET}, with {trusted.sum()} trusted rows"
show_table(100 * scores, f"Accuracy (%) under one-sided noise, {source}.", digits=1)
if DEFAULTS:
    assert scores["KFold"].idxmax() == "mixed"
    assert scores["test set"].idxmin() == scores["BiqualityKFold"].idxmin() == "mixed"

# %% [markdown]
# With the settings at the top unchanged, `KFold` prefers the model that is worst on the test set.
# `BiqualityKFold` puts it last.
#
# ## Blend, rather than pick
#
# A score on so few rows is noisy, so its winner is often not the best model. `AutoBiquality` therefore fits several
# **candidates**, and averages their probabilities. We call that average the **blend**.
#
# Each candidate predicts every trusted row without having seen it. If it gives the true class 0.8 and the other 0.2, its squared error
# on that row is $0.2^2 + 0.2^2$. Let $S$ be the sum over the trusted rows. The candidate's weight is proportional to
#
# $$v \, e^{-S / 2},$$
#
# where $v$ is its number of **votes**, normally 1. So three candidates with $S = 10, 12, 20$ get weights in the ratio
# $1 : e^{-1} : e^{-5}$, or $1 : 0.37 : 0.007$. The third is dropped, like any under a twentieth of the largest.
#
# Here are the ten candidates. A *penalty* pulls a model's coefficients toward zero, which makes it less confident.
#
# | Name | What it is |
# | --- | --- |
# | trusted | the trusted-only model |
# | cautious | the same, with a penalty five times as strong |
# | mixed | the mixed model |
# | equal | the same, with the few trusted rows counting as much as all the others together |
# | irbl | [IRBL](02_reweighting.ipynb), which counts a row for less if the trusted-only model doubts its label |
# | glc | GLC |
# | anchored | GLC, with its error rates estimated by comparing the untrusted labels with the trusted-only model's predictions |
# | refined | *anchored* again, with *anchored* in the place of trusted-only, and five times the penalty |
# | smooth | once more, with *refined* in that place, and twenty times the penalty |
# | recalibrated | a model of the untrusted labels, followed by a second that learns on the trusted rows what its answers really mean |
#
# *Irbl* says nearly the same as *trusted* and *cautious*, so they share one vote: a half, and two quarters.
#
# There is one safeguard. A model of useless labels can fit ten trusted rows by luck. So the blend tests whether the predictions of a model of the untrusted labels
# are correlated with the trusted labels, in either direction. The larger the test's p-value, the more votes *trusted* and *cautious* share: up to 150 at 0.1, enough to outvote luck.
#
# We fit the blend under each noise, and work out the one-sided weights ourselves.

# %%
models = {kind: AutoBiquality(random_state=SEED).fit(X, y, **mask) for kind, y in given.items()}
auto = models["one-sided"]
S = trusted.sum() * auto.scores_["brier"]  # that column holds the mean squared error


def blend(S):
    """The weights, if the safeguard adds no votes."""
    votes = pd.Series({"trusted": 0.25, "cautious": 0.25, "irbl": 0.5}).reindex(
        S.index, fill_value=1
    )
    weights = votes * np.exp(-(S - S.min()) / 2)
    weights[weights < weights.max() / 20] = 0
    return weights / weights.sum()


ratio = (auto.weights_ / blend(S))[auto.weights_ * blend(S) > 0]
assert ratio.drop(["trusted", "cautious"], errors="ignore").round(9).nunique() <= 1

# %%
weights = pd.DataFrame({kind: model.weights_ for kind, model in models.items()})
tested = pd.DataFrame(index=[*methods, "blend"])
for kind, y in given.items():
    fitted = [model.fit(X, y, **mask) for model in methods.values()] + [models[kind]]
    tested[kind] = [100 * model.score(X_test, y_test) for model in fitted]

# %% tags=["hide-input"]
show_table(weights, f"Each candidate's weight in the blend, under each noise, {source}.")
show_table(tested, f"Test accuracy (%), {source}.", digits=1)
if DEFAULTS:
    assert np.allclose(blend(S), auto.weights_)
    assert (tested.max() - tested.loc["blend"]).max() < 2
    assert weights.loc["mixed", "inverted"] == 0 < weights.loc["mixed", "nearly right"]
    assert weights.loc[["trusted", "cautious", "irbl"], "random"].sum() > 0.5

# %% [markdown]
# With the settings unchanged, the blend stays near the best method in each column, without being told the noise.
#
# ## How much does it gain?
#
# One split proves little. A stored experiment (`make benchmark BENCHMARKS=auto`) trusts 2% or
# 10% of the rows, and spoils the other labels in three ways: [at random, near the boundary between the classes](01_biquality.ipynb), or
# more in one class than in the other. Their *quality* goes from 0, where half or so of the labels are wrong, to 0.9, where far fewer are.

# %%
stored = Path("results/benchmark-auto")
by_set = 100 * pd.read_csv(stored / "by_set.csv", index_col=["part", "dataset", "seed"])
sets = by_set.loc["main"].groupby("dataset").mean()
leads = sets.drop(columns="auto").rsub(sets["auto"], axis=0)
tests = wilcoxon_holm(sets.drop(columns="clean"), against="auto").loc["auto"]

# %% tags=["hide-input"]
settings = json.loads((stored / "manifest.json").read_text())["settings"]
covers = f"{len(sets)} data sets, each split {len(settings['seeds'])} times"
rivals = {
    "mixed": "mixed",
    "isotonic": "IRBL, with calibrated probabilities as in its paper",
    "trusted": "trusted-only",
    "tuned": "trusted-only, best penalty",
    "glc": "GLC",
    "clean": "every label right",
}
table = pd.DataFrame(
    {
        "lead": pd.Series({rival: Lead.of(gaps) for rival, gaps in leads.items()}),
        "sets won": (leads > 0).sum(),
    }
)
show_table(
    table.loc[list(rivals)].rename(rivals),
    f"The blend's lead over each rival, in points, ± a 95% interval over {covers}. The best penalty is chosen by cross-validation.",
    wrap=True,
)
room = sets["clean"] - sets["trusted"]
share = leads["trusted"].mean() / room.mean()
half = half_width(leads["trusted"] - share * room) / room.mean()  # by the delta method
say(
    f"So the blend wins {share:.0%} ± {half:.0%} of what correcting every label would add to trusted-only."
)
assert tests["significant"][["trusted", "tuned", "mixed", "isotonic"]].all()
assert not tests["significant"][["glc", "anchored", "refined", "smooth"]].any()

# %% [markdown]
# With this logistic regression, the blend clearly beats the first four rivals. Its lead over GLC is small, and
# [a test that allows for making many comparisons](06_nemenyi.ipynb#A-sharper-test) does not establish it. We chose the candidates and
# their votes on these same data sets, so expect smaller leads elsewhere:
# [a later chapter](13_when_labels_help.ipynb#A-blend-of-methods) tries other sets and other learners.
#
# ## Does it ever hurt?
#
# Bad labels could make the model worse than the trusted rows alone would.

# %%
harm = pd.read_csv(stored / "harm.csv", index_col=["part", "noise", "rows", "dataset"])
gains = 100 * (harm["auto"] - harm["trusted"]).sort_index()

# %% tags=["hide-input"]
panels = []
kinds = {"random": "random labels", "unrelated": "an unrelated rule", "inverted": "inverted labels"}
styles = {"main": ("logistic", "#0072B2", "o", -0.1), "boosting": ("boosting", "#D55E00", "s", 0.1)}
for kind, title in kinds.items():
    figure, ax = new_figure(size=(4.0, 3.0))
    ax.axhline(0, color="black", linewidth=0.8)
    for part, (name, shade, marker, shift) in styles.items():
        each = gains[part, kind].unstack("dataset")
        places = np.arange(len(each)) + shift
        ax.plot(places, each, ".", color=shade, alpha=0.4)
        ax.plot(places, each.mean(axis=1), color=shade, marker=marker, label=name)
    ax.set_xticks(range(len(each)), each.index)
    ax.set(title=title, xlabel="trusted rows", ylabel="points over trusted-only")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    panels.append(figure)
show(
    panels,
    f"The blend's gain from the worst labels, by learner. A dot is one of {each.shape[1]} data sets, and a line joins their means.",
    "Gain against trusted rows. It stays near 0 with useless labels, and is above it with inverted ones.",
)
by_case = gains.groupby(["part", "noise", "rows"])
useless = by_case.mean().drop("inverted", level="noise")
inverted = by_case.mean().xs("inverted", level="noise")
text = (
    "Labels that are random, or follow a rule unrelated to the classes, do little harm: the blend's mean gain over "
    f"trusted-only is from {useless.min():+z.1f} to {useless.max():+z.1f} points, and on a single set at worst {gains.min():+z.1f}. Inverted labels even help, by {inverted.min():.1f} to "
    f"{inverted.max():.1f} points, since a label that is reliably wrong says as much as one that is reliably right."
)
say(text.replace(" -", " −"))
assert by_case.mean().min() > -1
assert (by_case.mean().xs("inverted", level="noise") > 0).all()

# %% [markdown]
# That caution has a price. A dozen trusted rows often cannot show that good labels are good, and the blend then gains less than it could.
#
# ## Trees, and several learners at once
#
# A deep tree learns its training labels by heart, so it cannot say how likely they are, which IRBL and GLC ask. With trees the candidates are therefore
# trusted-only, mixed, and a **relabelled** model. That one trains on each row's likeliest true class. It finds that class
# by [multiplying three clues](10_own_data.ipynb#How-it-knows): the odds from the trusted-only model, those from *recalibrated*
# (neither has seen the row), and how often each class gets the row's label. The last counts for less if the columns foretell the labels,
# as they do a rule's: it then only repeats the second.
#
# You may not know which learner suits your table either. Pass a list of them, and the candidates of all compete in one blend.

# %%
learners = [Logistic(), RandomForestClassifier(50)]
y = given["one-sided"]
both = AutoBiquality(learners, random_state=SEED).fit(X, y, **mask)
shares = both.weights_.groupby("classifier").sum()

# %% tags=["hide-input"]
say(
    f"Under one-sided noise, the forest gets {shares['RandomForestClassifier']:.0%} of the weight. The test accuracy is "
    f"{both.score(X_test, y_test):.1%}, against {auto.score(X_test, y_test):.1%} with the logistic regression alone."
)
assert np.isclose(shares.sum(), 1)

# %% [markdown]
# A few dozen trusted rows [often cannot tell](13_when_labels_help.ipynb#A-blend-of-methods) which learner is the better.
#
# ## When the probability matters
#
# An average of models is often too unsure. So a last step bends the blend's probabilities to fit the trusted rows, without changing any predicted class.
# Two scores judge probabilities; lower is better. The **log loss** is the mean of −log of the true class's probability. The **calibration error**
# is how far a stated probability is, on average, from how often it comes true.

# %% tags=["hide-input"]
found = pd.read_csv("results/benchmark-estimators/probabilities.csv")
around = found[found["learner"] != "own"]
ORDER = ["trusted", "mixed", "irbl", "glc", "auto", "cccn", "cleanlab", "clean"]
NAMES = {"cccn": "CCCNClassifier", "NB": "NaiveBayes", "NB-CCCN": "CCCNNaiveBayes"}
SCORES = {"log_loss": "log loss", "calibration_error": "calibration error"}
for score, title in SCORES.items():
    scores = around.pivot_table(score, ["learner", "dataset"], "method", sort=False)
    means = mean_cells(scores, "learner").loc[ORDER]
    show_table(means.rename(NAMES).rename(label), f"Mean {title}, by learner.", 3)
own = found.query("learner == 'own'").melt(["dataset", "method"], list(SCORES), "score")
means = mean_cells(own.pivot_table("value", ["score", "dataset"], "method", sort=False), "score")
show_table(
    means.rename(NAMES).rename(label).rename(columns=SCORES),
    "The same, for the methods that are their own learner.",
    3,
)
loss = around.pivot_table("log_loss", ["learner", "dataset"], "method")
wins = (loss["auto"] < loss["mixed"]).groupby("learner").sum()
error = around.query("method == 'auto'").groupby("learner")["calibration_error"].mean()
say(
    f"That is on {found['dataset'].nunique()} raw tables of {found['rows'].min():,} to {found['rows'].max():,} training rows, with 300 trusted; "
    "10% and 52% of the two classes' other labels are wrong. The blend has the best probabilities with each learner. Its log loss is under "
    f"mixing's on {wins.min()} to {wins.max()} of the tables, and its calibration error is from {error.min():.3f} to {error.max():.3f}."
)
assert (loss.drop(columns="clean").groupby("learner").mean().idxmin(axis=1) == "auto").all()
assert error.max() < 0.04

# %% [markdown]
# ## A rare class
#
# To get enough of a rare class, people check as many rows of each. Half of the trusted rows are then of that class, and a model of them
# predicts it far too often. `IRBL`, `GLC` and the blend notice this, and take the classes' shares from the other rows.

# %% tags=["hide-input"]
rare = pd.read_csv("results/benchmark-estimators/rare.csv")
by_sample = 100 * rare.pivot_table("accuracy", ["method", "share", "dataset"], "sample")
cost = by_sample.eval("`by class` - random").groupby(["method", "share"])
cost = pd.Series({key: Lead.of(gaps.droplevel([0, 1])) for key, gaps in cost}).unstack()
show_table(
    cost.loc[["irbl", "glc", "auto"]].rename(index=label, columns="{:.0%} rare".format),
    "Points of accuracy with 30 trusted rows of each class, less those with a random sample that has 30 of the rare one. "
    f"Means over three learners, on up to {rare['rows'].max():,} training rows, with 10% and 30% of the labels wrong.",
)

# %% [markdown]
# ## What it costs

# %% tags=["hide-input"]
fits = pd.read_csv(stored / "cost.csv", index_col="learner")["fits"]
seconds = pd.read_csv(stored / "timing.csv").groupby("fit")["seconds"].first()
rows, columns = settings["timed_shape"]
say(
    f"On the data set spam, the blend takes as long as {fits['Logistic']:.0f} plain fits of the logistic regression, or "
    f"{fits['HistGradientBoostingClassifier']:.0f} of boosted trees. On a large table, the fits that set the weights train on a sample of the "
    f"untrusted rows. With the logistic regression, {rows:,} rows of {columns} columns take {seconds['AutoBiquality()']:.1f} seconds, "
    f"where IRBL alone takes {seconds['IRBL()']:.1f}, on one core of: {settings['hardware']}."
)

# %% [markdown]
# ## What it means
#
# - **The trusted rows must be a random sample,** of the table or of each class. If only suspicious rows were checked, the blend is chosen to suit suspicious rows.
# - **Every row counts alike.** If a rare class matters more, pass `scoring="balanced_accuracy"`, which weights the errors in $S$ so that every class counts alike.
#
# ## Exercise
#
# Suppose that each candidate's mean error on a row stayed as it is, with a tenth as many trusted rows, or ten times as
# many. Would more candidates keep a weight, or fewer? Guess from the formula, then count them with the function
# `blend` and the errors `S` from above.


# %% tags=["solution"]
@solution
def exercise():
    blends = pd.DataFrame({f"× {times}": blend(times * S) for times in (0.1, 1, 10)})
    few, same, many = (blends > 0).sum()
    say(
        f"With a tenth of the rows, {few} candidates keep a weight; as they are, {same}; and with ten times as many, {many}. "
        "$S$ grows in proportion to the rows, and so does each gap between two candidates. A gap $g$ divides a weight by "
        "$e^{g/2}$. So a few rows give a broad blend, and many pick a winner."
    )
    show_table(blends, "The weights, as the number of trusted rows is multiplied.")
    if DEFAULTS:
        assert few > same > many
    return {
        "with_a_tenth": Answer(
            few, "S is a sum over the trusted rows. Scale it, and count the weights above 0."
        ),
        "with_ten_times": Answer(
            many, "S is a sum over the trusted rows. Scale it, and count the weights above 0."
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    with_a_tenth=...,  # how many candidates keep a weight
    with_ten_times=...,  # the same
)
