# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why IRBL behaves as it does
#
# With a linear model, IRBL's accuracy hardly depends on the quality of the untrusted labels. Does it use them at all? And why is it
# otherwise [with trees](#With-trees)? Unless a passage names trees, the learner is linear.
#
# > **You will be able to** explain what IRBL learns from, with a linear model and with trees.
# > **You need** [IRBL](02_reweighting.ipynb). **It takes** about 30 minutes.

# %% tags=["parameters"]
TRUSTED_ROWS = [20, 50, 200, 1000]  # in the artificial example: up to six, each from 20 to 4000
QUALITY = 0.6  # of its untrusted labels, from 0 to 1
SEEDS = 10  # from 1 to 20

# %% tags=["hide-input"]
import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

from helpers import (
    Answer,
    ListOf,
    Number,
    Whole,
    check_settings,
    expect,
    say,
    show,
    show_table,
    solution,
)
from irbl_lib import IRBL, noise
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.experiments import learners, read_runs
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.plots import label, line_style, new_figure

check_settings(
    globals(),
    TRUSTED_ROWS=ListOf(Whole(20, 4000), most=6),
    QUALITY=Number(0, 1),
    SEEDS=Whole(1, 20),
)
DEFAULTS = (TRUSTED_ROWS, QUALITY, SEEDS) == ([20, 50, 200, 1000], 0.6, 10)
warnings.simplefilter("ignore", BiqualityWarning)  # few trusted rows are the point

# %% [markdown]
# ## The untrusted labels cancel
#
# Recall that IRBL weights a row by $f_T(x)_y / f_U(x)_y$, from a model of the trusted rows and one of the others.
# Take 100 untrusted rows at one $x$, where $f_T$ gives label 1 the probability 0.8. If 50 of them are labelled 1,
# each of those weighs $0.8/0.5$, and together they weigh 80. If 95 are, each weighs $0.8/0.95$: together, 80 again.
# The labels made no difference.
#
# In general, suppose that $f_U$ is exact, as it may nearly be with many rows, and that every label can occur.
# Average the weighted loss of the final model $f$ over the label that a row might have been given:
#
# $$\begin{aligned}
# &\sum_y P_U(y \mid x) \, \frac{f_T(x)_y}{P_U(y \mid x)} \, L(f(x), y) \\
# &\quad = \sum_y f_T(x)_y \, L(f(x), y).
# \end{aligned}$$
#
# $P_U$ is gone. What remains is the loss of $f$ against the *predictions of $f_T$*. Training one model on another's
# predictions is called **distillation**. If $f_T$ is wrong, the untrusted labels cannot correct it.
#
# So the final model should end nearer to $f_T$ than to the truth. On artificial data, we know both.


# %%
def distances(n_trusted, seed):
    rng, n = np.random.default_rng(seed), n_trusted + 4000
    X, trusted = rng.normal(size=(n, 5)), np.arange(n) < n_trusted
    truth = expit(X @ [2, -2, 1, 0, 0])  # the probability of class 1
    y = (rng.random(n) < truth).astype(int)
    y = np.where(trusted, y, noise.ncar(y, QUALITY, random_state=rng))
    model = IRBL().fit(X, y, sample_quality=trusted)
    final, f_T = (each.predict_proba(X)[:, -1] for each in (model, model.trusted_estimator_))
    return [np.abs(a - b).mean() for a, b in [(final, f_T), (final, truth), (f_T, truth)]]


found = [np.mean([distances(n, seed) for seed in range(SEEDS)], axis=0) for n in TRUSTED_ROWS]

# %% tags=["hide-input"]
found = pd.DataFrame(found, columns=["final to f_T", "final to truth", "f_T to truth"])
found.insert(0, "trusted rows", TRUSTED_ROWS)
show_table(
    found,
    f"Ours: mean distances between probabilities, with 4,000 untrusted rows at q = {QUALITY:g}.",
    3,
    index=False,
    wrap=True,
)
if DEFAULTS:
    assert (found["final to f_T"] < found["final to truth"] / 2).iloc[:2].all()
    assert np.allclose(found["final to truth"], found["f_T to truth"], atol=0.02)

# %% [markdown]
# With the default settings and few trusted rows, the final model stays close to $f_T$, and is about as wrong. Only more
# *trusted* rows bring it to the truth.
#
# ## A prediction that can fail
#
# Take IRBL's own $f_T$, throw the untrusted labels away, and give each untrusted row a label drawn from $f_T$. If the argument
# is right, this **distilled** model is about as accurate as IRBL. We test that on ten whole sets under NCAR, with 2% or 10% trusted. The
# learner is the paper's or a logistic regression, and IRBL has the paper's folds: unlike the default, it calibrates however few rows a class has.


# %%
def stored(study):
    folders = {"the paper's": "sgd", "logistic": "logistic"}
    return {name: read_runs(f"results/{study}{folder}") for name, folder in folders.items()}


def leads(by_learner, pairs, where="q >= 0"):
    table = {}
    for name, runs in by_learner.items():
        table[name] = {(a, b): lead(runs.query(where), a, b, over="dataset") for a, b in pairs}
    return pd.DataFrame(table)


ablation = stored("why-irbl/ablation-")
parts = leads(ablation, [("irbl", "distilled"), ("irbl", "trusted"), ("f_T alone", "trusted")])


# %% tags=["hide-input"]
def show_leads(table, caption, by_learner):
    runs = by_learner["logistic"]
    show_table(
        table.set_axis(
            [f"{label(a).removeprefix('IRBL, ')} over {label(b)}" for a, b in table.index]
        ),
        f"Ours: {caption}, by learner. Points of accuracy ± the 95% interval over {runs['dataset'].nunique()} sets.",
        wrap=True,
    )


def ahead(table):
    return table.map(lambda each: each.ahead).to_numpy().tolist()


panels = []
for name, runs in ablation.items():
    figure, ax = new_figure(size=(4.2, 3.4))
    for method in ("clean", "irbl", "distilled", "f_T alone", "trusted"):
        ax.plot(by_method(runs, ["q"])[method], **line_style(method))
    ax.set(title=f"{name} learner", xlabel="quality q", ylabel="accuracy (%)", ylim=(65, 90))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    panels.append(figure)
show(
    panels,
    "The distilled model never sees an untrusted label, yet it follows IRBL. Means of the stored run.",
    "Accuracy against quality. The curves of IRBL and of the distilled model run close together.",
)
show_leads(parts, "IRBL taken apart", ablation)
assert all(abs(each.points) + each.half < 1.5 for each in parts.iloc[0])
assert parts.iloc[2, 0].points > 0.75 * parts.iloc[1, 0].points

# %% [markdown]
# The prediction holds. Where, then, does its lead with the paper's learner
# come from? The calibrated $f_T$, used alone, already has most of it. Calibration repairs a learner that has barely left its
# random start.
#
# ## With trees
#
# The argument took a mean over the labels that rows at one $x$ might have. A linear model takes such a mean, since each of its few
# coefficients is fitted to many rows. A deep tree does not: it gives a few rows a leaf of their own, and there the labels that survive
# the weighting decide. So with a forest the prediction should fail, and IRBL should follow the quality of the labels. We take
# the runs of [the last chapter](13_when_labels_help.ipynb), with 100 trusted rows and the default IRBL.

# %%
study = learners.read("results/learners")
pair = {"logistic": study["logistic"], "forest": study["forest"]}
kinds = ["coin tosses", "20% wrong", "5% wrong"]
worth = {
    kind: leads(pair, [("irbl", "distilled")], f"setting == '{kind}'").iloc[0] for kind in kinds
}
worth = pd.DataFrame(worth).T

# %% tags=["hide-input"]
panels = []
for name, runs in pair.items():
    means = by_method(runs.query("noise == 'ncar'"), ["q"])
    figure, ax = new_figure(size=(4.2, 3.4))
    for method in ("clean", "irbl", "distilled", "trusted"):
        ax.plot(means[method], **line_style(method))
    ax.set(title=learners.TITLES[name], xlabel="quality q", ylabel="accuracy (%)", ylim=(80, 92))
    figure.legend(loc="outside lower center", ncols=4, frameon=False, columnspacing=0.8)
    panels.append(figure)
show(
    panels,
    "With a forest, IRBL leaves the distilled model behind as the labels improve. Means of the stored run, under NCAR.",
    "Accuracy against quality. IRBL's curve is flat with the logistic regression, and rises with the forest.",
)
show_table(
    worth,
    f"Ours: IRBL over the distilled model. Points of accuracy ± the 95% interval over {study['forest']['dataset'].nunique()} sets.",
    wrap=True,
)
expect([each.ahead for each in worth["forest"]] == [False, True, True], "a forest uses good labels")
expect(all(abs(each.points) < 1.5 for each in worth["logistic"]), "a linear model hardly does")

# %% [markdown]
# With a forest, good labels are worth several points to IRBL. But a wrong label that keeps a small weight can still decide its leaf.
#
# ## Calibration, and a cap
#
# The paper says that IRBL has no setting to tune. We change two of its fixed choices: no calibration, or a smooth *sigmoid* curve in place of the
# isotonic staircase; and a cap of 2 or 1 (*capped*) on the weights.

# %%
changes = [(variant, "irbl") for variant in ("uncalibrated", "sigmoid", "cap 2", "cap 1")]
tuned = leads(ablation, [("irbl", "trusted"), *changes])

# %% tags=["hide-input"]
show_leads(tuned, "IRBL and its variants", ablation)
assert tuned.iloc[1, 0].behind
assert abs(tuned.iloc[1, 1].points) < tuned.iloc[1, 1].half
assert ahead(tuned)[-1] == [True, True]
assert ahead(leads(ablation, changes[-1:], "q == 0")) == [[False, False]]

# %% [markdown]
# Calibration is essential with the paper's learner alone. A cap of 1 helps both under NCAR, unless the labels are coin tosses: with a cap the labels
# no longer cancel, so good ones can help.
#
# ## Concept drift
#
# The paper's introduction says that its setting covers two more weaknesses, and does not try them. Under **concept drift**, the
# untrusted labels come from an older rule. We turn the clean model's boundary by $(1 - q) \times 90°$ towards a random direction,
# and flip the labels that it sweeps over. A tenth of the rows are trusted.

# %%
weak = stored("why-irbl/weaknesses-")
rivals = [("irbl", "mixed"), ("irbl", "glc"), ("irbl", "trusted")]
strong = leads(weak, rivals[:2], "noise == 'drift' and q == 0.1")
overall = leads(weak, rivals[2:], "noise == 'drift'")

# %% tags=["hide-input"]
show_leads(
    pd.concat([strong, overall]), "drift at q = 0.1, and in the last row at all qualities", weak
)
assert ahead(strong) == [[True, True], [True, False]]
assert ahead(overall) == [[True, False]]

# %% [markdown]
# Under strong drift, IRBL beats mixing. It beats GLC and the trusted rows alone only with the paper's learner.
#
# ## Missing labels
#
# The paper presents its setting as an extension of *semi-supervised* learning, in which the untrusted rows have no label at all. Its algorithm has no weight for
# such a row, and the library's `IRBL` leaves it out. But if labels cancel, any will do: give each row a coin toss. The coin is our
# reading, so this is no test of the paper's claim.

# %%
unlabelled = {"the paper's": study["sgd"], **pair, "boosting": study["boosting"]}
tossed = leads(unlabelled, [("irbl", "trusted")], "noise == 'ncar' and q == 0")
thinned = leads(weak, rivals, "noise == 'missing' and q == 0.1")

# %% tags=["hide-input"]
show_leads(tossed, "every untrusted label missing", unlabelled)
expect(ahead(tossed) == [[True, False, False, False]], "only the paper's learner gains")
expect(tossed.iloc[0, 2].behind, "coin tosses harm IRBL with a forest")

# %% [markdown]
# IRBL keeps a lead only with the paper's learner. With a forest it loses, so leave such rows out.
#
# **Biased selection.** Let nine in ten untrusted rows of class 1 lose their label and drop out. The labels that remain are
# right, but the two sets no longer share $P(x)$, as the paper assumes. With a linear model, IRBL still does no worse than the trusted rows alone.

# %% tags=["hide-input"]
show_leads(thinned, "biased selection", weak)
assert not any(each.behind for each in thinned.iloc[-1])

# %% [markdown]
# ## What it means
#
# With a linear model, IRBL is stable because it relies on the trusted rows for nearly everything. So it gains little from good labels.
# With trees, it does use the labels, good or bad.
#
# ## Exercise
#
# The cancellation needs an exact $f_U$. Suppose instead that $f_U$ predicts one half everywhere. In the example of 100 rows, what share
# of the total weight has label 1, if 50 rows are labelled 1? If 95 are? Does the final model now use the untrusted labels?


# %% tags=["solution"]
@solution
def exercise():
    shares = {}
    for ones in (50, 95):
        weights = np.array([100 - ones, ones]) * np.array([0.2, 0.8]) / 0.5
        shares[ones] = weights[1] / weights.sum()
    assert np.isclose(shares[50], 0.8)
    assert shares[95] > 0.95
    say(
        f"It is {shares[50]:.2f}, and then {shares[95]:.2f}. The final model learns a distribution proportional to "
        r"$P_U(y \mid x) \, f_T(x)_y$: the two sources each have a vote. It does use the untrusted labels, for better when they "
        "are good and for worse when they mislead. A cap on the weights works in the same direction."
    )
    return {
        "share_if_50": Answer(
            shares[50],
            "A row labelled 1 weighs 0.8 / 0.5. What does a row labelled 0 weigh?",
            0.005,
        ),
        "share_if_95": Answer(
            shares[95],
            "A row labelled 1 weighs 0.8 / 0.5. What does a row labelled 0 weigh?",
            0.005,
        ),
        "uses_them": Answer(True, "Did the share change when the labels did?"),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    share_if_50=...,  # of the total weight, from 0 to 1
    share_if_95=...,  # the same
    uses_them=...,  # "yes" or "no"
)
