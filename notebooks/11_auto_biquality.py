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
# We have a few *trusted* labels and many *untrusted* ones. Mixing them all works when the untrusted
# labels are nearly right. [GLC](02_reweighting.ipynb), which trains through an estimate of the
# errors, is made for those that depend only on the class. A well-trained model does best to ignore random labels. On real data
# nobody tells you which case you are in. Can the trusted rows tell you?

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

from irbl_lib import GLC, AutoBiquality, BiqualityKFold, Mixed, TrustedOnly, datasets, noise
from irbl_lib._chapters import (
    ANY_SEED,
    Answer,
    Number,
    OneOf,
    StopError,
    check_settings,
    say_cautions,
    solution,
)
from irbl_lib.learners import Logistic
from irbl_lib.plots import colour, line_style, new_figure, say, show, show_table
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
# Take 100 rows, 50 of each class, and let 30 of the ones be labelled 0. A perfect classifier agrees
# with 70 of these labels. One that always answers 0 agrees with 80. So a score on untrusted labels
# rewards a model for copying their errors.
#
# We set a test set aside, trust a few of the other rows, and corrupt the rest in
# four ways. Until the section on trees, every model is a logistic regression, trained until it converges.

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
# Ordinary cross-validation, `KFold`, scores on the labels as given. `BiqualityKFold` splits only the
# trusted rows into folds. Each fold in turn is scored, and the model trains on the other folds and on
# all untrusted rows. It serves as `cv` in `GridSearchCV` too.

# %%
y, mask = given["one-sided"], {"sample_quality": trusted}
methods = {"trusted": TrustedOnly(), "mixed": Mixed(), "GLC": GLC()}
scores = pd.DataFrame(index=list(methods))
for cv in KFold(shuffle=True, random_state=SEED), BiqualityKFold(trusted):
    folds = [cross_val_score(model, X, y, cv=cv, params=mask) for model in methods.values()]
    scores[type(cv).__name__] = np.mean(folds, axis=1)
scores["test set"] = [m.fit(X, y, **mask).score(X_test, y_test) for m in methods.values()]

# %% tags=["hide-input"]
source = f"on {DATASET} with {trusted.sum()} trusted rows"
show_table(100 * scores, f"Accuracy (%) under one-sided noise, {source}.", digits=1)
if DEFAULTS:
    assert scores["KFold"].idxmax() == "mixed"
    assert scores["test set"].idxmin() == scores["BiqualityKFold"].idxmin() == "mixed"

# %% [markdown]
# With the default settings, `KFold` prefers the model that is worst on the test set.
# `BiqualityKFold` puts it last.
#
# ## Blend, rather than pick
#
# A score on so few rows is noisy, so its winner is often not the best model. `AutoBiquality`
# therefore averages the probabilities of several **candidates**. Each candidate $m$ predicts every
# trusted row without having seen it, in three folds. Let $S_m$ be the sum of the squared errors of
# those probabilities. Its weight is
#
# $$w_m \propto v_m \, e^{-S_m / 2}.$$
#
# If three candidates with equal **votes** $v_m$ have $S = 10, 12, 20$, their weights stand as
# $1 : e^{-1} : e^{-5}$. The second keeps a say, and the third, being under a twentieth of the largest,
# is dropped.
#
# With this learner there are ten candidates. Below, $f_T$ is a model of the trusted rows and $f_U$ one of the
# untrusted rows. A **transition matrix** gives the probability of each untrusted label for each true
# class.
#
# | candidate | what it is |
# | --- | --- |
# | trusted | $f_T$ |
# | cautious | $f_T$ with a penalty five times as strong |
# | mixed | one model of all rows |
# | equal | the same, with both sets given the same total weight |
# | irbl | [IRBL](02_reweighting.ipynb), without calibration |
# | glc | GLC, whose transition matrix is the mean of $f_U$ on each trusted class |
# | anchored | GLC, with the matrix under which $f_T$ best explains the untrusted labels |
# | refined | that step again, from the anchored model, with a penalty five times as strong |
# | smooth | and again, with a penalty twenty times as strong |
# | recalibrated | a small logistic regression from the output of $f_U$ to the trusted labels |
#
# Each has one vote, but for those that rest on $f_T$. Irbl has ½, and trusted and cautious share ½ or
# more. Ten trusted rows cannot refute a confident model of a wrong rule, so these two hold up to thousands
# of votes until the trusted rows show that $f_U$ bears on the truth. We fit the blend under each noise, and
# rebuild one set of weights from its **Brier scores**, which are $S_m$ over the number of trusted rows.

# %%
models = {kind: AutoBiquality(random_state=SEED).fit(X, y, **mask) for kind, y in given.items()}
auto = models["one-sided"]
S = trusted.sum() * auto.scores_["brier"]


def blend(S):
    """The weights, once the untrusted labels are shown to bear on the truth."""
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
show_table(weights, f"The weights under each noise, {source}.")
show_table(tested, f"Test accuracy (%), {source}.", digits=1)
if DEFAULTS:
    assert np.allclose(blend(S), auto.weights_)
    assert (tested.max() - tested.loc["blend"]).max() < 2
    assert weights.loc["mixed", "inverted"] == 0 < weights.loc["mixed", "nearly right"]
    assert weights.loc[["trusted", "cautious", "irbl"], "random"].sum() > 0.5

# %% [markdown]
# With the default settings, the mixed model counts when the labels are nearly right, and is dropped
# when they are inverted. When they are random, most of the weight goes to the candidates that
# rely on $f_T$. The one call stays near the best of each column.
#
# ## How much does it gain?
#
# One split proves little, so we turn to a stored run, made by `irbl benchmark auto --out results`. It
# trusts 2% or 10% of the rows. The other labels have a quality $q$ from 0 (worst) to 0.9, under
# [NCAR, NNAR](01_biquality.ipynb), or noise that flips the two classes at rates $0.2(1 - q)$ and
# $0.7(1 - q)$.
#
# Three models join the candidates. *Clean* sees the true labels. *Isotonic* is the paper's calibrated
# IRBL. *Tuned* is the trusted-only model with its penalty chosen by cross-validation. We take
# `AutoBiquality`'s lead over each of them on every data set, and an interval over those sets.

# %%
stored = Path("results/benchmark-auto")
by_set = 100 * pd.read_csv(stored / "by_set.csv", index_col=["part", "dataset", "seed"])
sets = by_set.loc["main"].groupby("dataset").mean()
leads = sets.drop(columns="auto").rsub(sets["auto"], axis=0)
tests = wilcoxon_holm(sets.drop(columns="clean"), against="auto").loc["auto"]


def closed(part, baseline):
    """The share of the distance from a baseline to clean, with its interval by the delta method."""
    means = by_set.loc[part].groupby("dataset").mean()
    gain, distance = (means[name] - means[baseline] for name in ("auto", "clean"))
    share = gain.mean() / distance.mean()
    return f"{share:.0%} ± {100 * half_width(gain - share * distance) / distance.mean():.0f}"


# %% tags=["hide-input"]
settings = json.loads((stored / "manifest.json").read_text())["settings"]
covers = f"{len(sets)} sets, {len(settings['seeds'])} seeds, from the stored run"
table = pd.DataFrame(
    {
        "lead": leads.apply(lambda gap: f"{gap.mean():+.2f} ± {half_width(gap):.2f}"),
        "sets won": (leads > 0).sum(),
        "p": tests["p_holm"],
    }
).loc[leads.mean().sort_values().index]
show_table(
    table,
    "AutoBiquality's lead in points of accuracy, ± a 95% interval over data sets. p is from "
    f"Wilcoxon's test, with Holm's correction for making several. {covers}.",
    digits=3,
)
say(
    f"It closes {closed('main', 'trusted')} of the distance from trusted to clean, and "
    f"{closed('main', 'tuned')} of that from tuned."
)
assert tests["significant"][["trusted", "tuned", "mixed", "isotonic"]].all()
assert not tests["significant"][["glc", "anchored", "refined", "smooth"]].any()

# %% [markdown]
# With this logistic regression, the leads over IRBL and the baselines are clear. Those over GLC and its variants are small, and the
# corrected test does not establish them. We chose the candidates and the
# votes on these same sets, with other seeds, so expect smaller leads elsewhere:
# [a later chapter](13_converged.ipynb#A-blend-of-methods) tries more sets, larger trusted shares and other learners.
#
# ## Does it ever hurt?
#
# The danger is that bad labels make the model worse than the trusted rows alone would. So we draw each
# method's gain over that model.

# %%
by_noise = 100 * pd.read_csv(stored / "by_noise.csv", index_col=["part", "noise", "q", "seed"])
gains = by_noise.sub(by_noise["trusted"], axis=0).groupby(["part", "noise", "q"]).mean()

# %% tags=["hide-input"]
panels = []
for kind, title in {"ncar": "NCAR", "nnar": "NNAR", "cccn": "two rates of flips"}.items():
    figure, ax = new_figure(size=(4.0, 3.0))
    ax.axhline(0, color=colour("trusted"), linewidth=1)
    for method in ("clean", "auto", "glc", "mixed"):
        ax.plot(gains.loc["main", kind][method], **line_style(method))
    ax.set(title=title, xlabel="quality q", ylabel="gain over trusted (points)", ylim=(-2, 5.5))
    ax.set_xticks(gains.loc["main", kind].index)
    ax.legend(ncols=2, frameon=False, loc="upper left")
    panels.append(figure)
show(
    panels,
    f"With the logistic regression, mixed can win when the labels are nearly right, and otherwise falls off the chart. {covers}.",
    "Gain against quality. AutoBiquality rises towards the clean line, with GLC near it.",
)
worst = pd.read_csv(stored / "harm.csv", index_col=["part", "noise", "rows", "dataset"])
by_case = (100 * (worst["auto"] - worst["trusted"])).groupby(["part", "noise", "rows"])
for part, name in {"main": "logistic regression", "boosting": "25 boosted trees"}.items():
    cells = by_case.agg(lambda gap: f"{gap.mean():+z.1f} ± {half_width(gap):.1f}")[part].unstack()
    show_table(
        cells.rename_axis(None).rename_axis(columns=None),
        f"With {name}: the gain in points over trusted-only, by the number of trusted rows, ± a 95% "
        "interval over data sets. Unrelated labels come from a linear rule that ignores the classes.",
    )
assert gains.loc["main"].query("q < 0.9").eval("auto > mixed").all()
assert by_case.mean().min() > -1
assert (by_case.mean().xs("inverted", level="noise") > 0).all()

# %% [markdown]
# On average, the worst labels cost the blend less than a point. Inverted labels even help: a label that is
# reliably wrong says as much as one that is reliably right. The caution has a price: a dozen trusted rows
# often cannot show that good labels are good, and the blend then leaves some of their worth unused.
#
# ## Trees, and several learners at once
#
# Trees learn their own rows' labels by heart, so a model of all rows cannot say which of its labels are wrong. With a
# tree, a forest or boosting, the blend therefore tries three candidates: the trusted-only model, the mixed one, and a
# **relabelled** one. That judges each row by models that were fitted without it, weighs in the row's given label, and
# is trained on the likeliest true labels. Trees are unsteady judges of few or noisy rows, so where the columns are numbers, a logistic
# regression shares in the judging, as far as it predicts held-out labels better.
#
# Which learner suits a table is as unknown as its noise. Give a list, and the same held-out errors weigh the
# candidates of them all.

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
# That is one split. A few dozen trusted rows often cannot tell which learner is the better, and the blend then
# falls between the two: [the study across learners](13_converged.ipynb#Several-learners-at-once) measures how often.
#
# ## What it costs
#
# The fits inside the folds draw at most `max_samples` untrusted rows, and only the candidates that keep
# a weight are fitted to all. A classifier that is neither ours nor made of trees needs several refits for
# GLC's loss, so it tries only trusted, cautious, mixed, glc and recalibrated.

# %% tags=["hide-input"]
fits = pd.read_csv(stored / "cost.csv", index_col="learner")["fits"]
listed = " and ".join(f"{count:.0f} with `{name}`" for name, count in fits.items())
say(f"On `spam`, the blend takes the time of this many plain fits: {listed}.")
timing = pd.read_csv(stored / "timing.csv")
timing.columns = ["fit", "CPU seconds", "compared with", "its CPU seconds", "ratio"]
rows, columns = settings["timed_shape"]
caption = f"{rows:,} simulated rows of {columns} columns, 10% trusted, from the stored run"
timing = timing.drop(columns="its CPU seconds")
show_table(timing, f"{caption}: {settings['hardware']}, one thread.", 1, index=False, wrap=True)

# %% [markdown]
# ## What it means
#
# Trusted rows can tell you how to use the others, within limits.
#
# - **The trusted rows must be a fair sample.** If only suspicious rows were verified, the weights
#   suit suspicious rows.
# - **The gains are averages.** With a dozen trusted rows, one fit can be worse than the trusted model,
#   and the best row of `scores_` is too hopeful.
# - **The weights follow accuracy.** For a rare class, pass `scoring="balanced_accuracy"` or `"f1_macro"`.
# - **With about as many trusted rows as `max_samples`, raise it**, or the folds will understate what the
#   untrusted rows are worth.
# - **`BiqualityKFold` cannot sit inside another cross-validation**, where its mask would not fit the rows.
#
# To find which labels are wrong, see [Your own data](10_own_data.ipynb).
#
# ## Exercise
#
# Suppose that the Brier scores stayed as they are, with a tenth as many trusted rows, or ten times as
# many. Would more candidates keep a weight, or fewer? Answer from the formula, then check with `blend`
# and `S`.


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
