# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When do the untrusted labels help?
#
# You have a few checked labels, the *trusted* ones, and many that may be wrong. Should you use those at all, and how? The IRBL
# paper answers for one **learner**, the ordinary classifier inside every method. The answer changes with the learner, and with
# the counts of rows.
#
# > **You will be able to** choose a method from your learner and your counts of rows.
# > **You need** [IRBL and GLC](02_reweighting.ipynb). **It takes** about 35 minutes.

# %% tags=["parameters"]
LEARNER = "boosting"  # or "logistic": for the refit, and the map's first view
DATASET = "spam"  # for the refit: breast, diabetes, german, musk or spam

# %% tags=["hide-input"]
from dataclasses import replace

import altair as alt
import pandas as pd

from helpers import (
    Answer,
    OneOf,
    check_settings,
    expect,
    say,
    show_moving,
    show_table,
    solution,
)
from helpers.summaries import on_other_sets, steadier, training_rows
from irbl_lib.experiments import learners, run_grid, sizes, study_grid
from irbl_lib.experiments.compare import Lead, by_method, lead
from irbl_lib.experiments.learners import MOST_COLUMNS, SETTINGS, TITLES, by_setting
from irbl_lib.plots import label

check_settings(
    globals(),
    LEARNER=OneOf(list(sizes.LEARNERS)),
    DATASET=OneOf(["breast", "diabetes", "german", "musk", "spam"]),
)
CONVERGED, TREES = ["logistic", "forest", "boosting"], ["forest", "boosting"]
METHODS = ["mixed", "irbl", "glc", "auto"]

# %% [markdown]
# ## The experiment
#
# The paper's learner stops after twenty epochs of small steps. We add a logistic regression that tunes its penalty, a random forest, and
# boosting, which adds up small trees. Each gets [the paper's data sets](03_table1.ipynb), whole up to 20,000 training rows.
#
# Every method has its default settings. *Trusted-only* ignores the other rows, and *mixed* believes their labels. [IRBL](02_reweighting.ipynb) weights
# each row, GLC allows for each class's errors, and [`AutoBiquality`](11_auto_biquality.ipynb) is our blend of methods.
#
# | Noise | The untrusted labels |
# | --- | --- |
# | 5% wrong, 20% wrong, coin tosses | are wrong at random: the paper's [NCAR](01_biquality.ipynb) |
# | boundary | are wrong mostly where the classes meet: the paper's NNAR |
# | one-sided | are wrong for 14% of one class and 49% of the other |
# | a rule | are what two questions about the columns say |
# | easy rows trusted | are 20% wrong, and the trusted rows are from the easier half of each class |
#
# A method's **gain** is its test accuracy less trusted-only's, in points. We call it *clear* if
# [its 95% interval over data sets](05_table2.ipynb#Is-the-lead-real?) excludes 0; among so many, a few will be clear by chance.
# The runs are stored, with [their exact settings](../book/running.md#The-study-across-learners). Here we refit one cell.

# %%
stored, by_size = learners.read("results/learners"), sizes.read("results/sizes")
grid = study_grid(f"learners/{LEARNER}", [DATASET])
four = {name: grid.methods[name] for name in ["trusted", *METHODS]}
cell = replace(grid, methods=four, noises={"ncar": grid.noises["ncar"]}, q=[0.6])
fresh = run_grid(cell, progress=False)

# %% tags=["hide-input"]
same = stored[LEARNER].query("dataset == @DATASET and setting == '20% wrong'")
both = {"just computed": fresh, "stored": same}
refit = pd.DataFrame({name: by_method(runs, ["q"]).iloc[0] for name, runs in both.items()}).dropna()
show_table(
    refit.rename(label),
    f"Accuracy (%) on {DATASET} with {TITLES[LEARNER]}, 100 trusted rows, and 20% of the others wrong.",
    1,
)
assert (refit["just computed"] - refit["stored"]).abs().max() < 3  # processors round differently

# %% [markdown]
# ## The map
#
# Choose your learner and your noise, and find your counts of rows. The cell names the method with the best mean, which is a little too hopeful:
# pick that method in the menu, and try the other noises.

# %% tags=["hide-input"]
large = training_rows(by_size)
OTHERS = {"500": "500", "2500": "2,500", "all": "all"}
cells = []
for (name, noise, trusted, others), runs in by_size.groupby(
    ["learner", "setting", "trusted", "others"]
):
    gains = {method: lead(runs, method, "trusted") for method in METHODS}
    best = max(gains, key=lambda method: gains[method].points)
    for choice, method in [("the best", best), *((label(m), m) for m in METHODS)]:
        found = gains[method]
        cell = {"learner": TITLES[name], "noise": noise, "choice": choice, "trusted": trusted}
        cell |= {"others": OTHERS[others], "points": round(found.points, 1)}
        cell |= {"clear": int(found.ahead or found.behind)}
        cell |= {"each": " ".join(f"{gain:.1f}" for gain in found.each.values())}
        cells.append(cell | {"method": "Auto" if method == "auto" else label(method)})
cells = pd.DataFrame(cells)

menus = {"learner": TITLES[LEARNER], "noise": "20% wrong", "choice": "the best"}
inputs = []
for key, first in menus.items():
    menu = alt.binding_select(
        options=list(cells[key].unique()), name=key.replace("choice", "method")
    )
    inputs.append(alt.param(f"chosen_{key}", first, menu))
table = {"type": "csv", "parse": dict.fromkeys(["points", "clear", "trusted"], "number")}
base = (
    alt.Chart(alt.Data(values=cells.to_csv(index=False), format=table))
    .transform_filter(" && ".join(f"datum.{key} == chosen_{key}" for key in menus))
    .transform_calculate(
        text="[datum.method, format(datum.points, '+.1f') + (datum.clear ? '' : ' ?')]"
    )
    .encode(
        alt.X("others:N", title="untrusted rows")
        .sort(list(OTHERS.values()))
        .axis(orient="top", labelAngle=0),
        alt.Y("trusted:O", title="trusted rows"),
    )
)
shade = alt.Color("points:Q", legend=None).scale(
    domain=[-10, 0, 10], range=["#F0A070", "#FFFFFF", "#6CB4E0"], clamp=True, interpolate="rgb"
)
tiles = base.mark_rect(stroke="#DDDDDD").encode(shade)
words = base.mark_text(size=12, dy=-16, color="black").encode(text="text:N")
REACH = 20  # points, from the middle of a cell to its edge
strip = base.transform_calculate(gain="split(datum.each, ' ')").transform_flatten(["gain"])
dots = strip.mark_circle(size=16, color="black", opacity=0.5, yOffset=16).encode(
    alt.XOffset("gain:Q").scale(domain=[-REACH, REACH], clamp=True)
)
zero = base.mark_tick(orient="vertical", color="black", size=12, yOffset=16)
layers = (tiles + words + zero + dots).resolve_scale(xOffset="independent")
show_moving(
    layers.add_params(*inputs).properties(width="container", height=260),
    f"Mean gains on the {len(large)} largest sets; “all” is what is left of their {large.min():,} to {large.max():,} training rows. "
    f"A dot is a set's gain; the line is 0, and a cell's edges are {REACH} points or more either way. "
    "A question mark says that a gain is not clear. Auto is AutoBiquality.",
    "A grid of counts of trusted and untrusted rows. Each cell names a method and its gain.",
)

# %% [markdown]
# ## A rule in counts
#
# With boosting:
#
# - **With up to 300 trusted rows and thousands of others, use `AutoBiquality`.** With only 500 others, expect under half of the gain.
# - **With 1,000 trusted rows, the others add under a point.** Train on the trusted rows.
# - **If you know that the errors are few and random, plain mixing does about as well**, and better than IRBL. Under other noise it can be ruinous.
# - **If a rule made the labels, check more rows.** With 100, the blend gains about a point, and the other methods lose on average.
#   A poor rule can still mislead the blend on a single table.
#
# A logistic regression has less to gain: a few hundred rows nearly settle its coefficients, while trees keep learning.


# %% tags=["hide-input"]
def show_leads(table, caption):
    show_table(table.rename(columns=TITLES), f"Ours: {caption}", wrap=True)


def gains_by(runs, rows, columns, method):
    parts = runs.groupby([rows, columns], sort=False)
    gains = pd.Series({key: lead(part, method, "trusted") for key, part in parts})
    return gains.unstack(sort=False)


def ahead(table):
    return table.map(lambda each: each.ahead).to_numpy()


def behind(table):
    return table.map(lambda each: each.behind).to_numpy()


def points(table):
    return table.map(lambda each: each.points)


boosted = by_size.query("learner == 'boosting'")
whole = boosted.query("others == 'all'")
by_trusted = gains_by(whole, "setting", "trusted", "auto")
by_others = gains_by(boosted.query("trusted == 100"), "setting", "others", "auto")
rivals = pd.DataFrame({label(m): gains_by(whole, "setting", "trusted", m)[100] for m in METHODS})
show_leads(
    by_trusted.rename(columns="{:,} trusted".format),
    f"AutoBiquality's gain with boosting, on {len(large)} sets of {large.min():,} to {large.max():,} training rows and at most {MOST_COLUMNS} columns.",
)
show_leads(
    by_others.rename(columns=OTHERS).add_suffix(" others"), "the same, with 100 trusted rows."
)
show_leads(rivals, "each method's gain with boosting, 100 trusted rows and all the others.")
informative = ["20% wrong", "one-sided"]
expect(ahead(by_trusted.loc[informative, [30, 100, 300]]).all(), "the blend gains up to 300 rows")
expect(points(by_trusted[1000]).max() < 1, "1,000 trusted rows leave under a point to gain")
growing = points(by_others.loc[informative])
expect((growing["500"] < growing["all"] / 2).all(), "500 others give under half of the gain")
by_rule = points(rivals.loc["a rule"])
expect(0.5 < by_rule.pop("AutoBiquality") < 1.5, "the blend gains about a point from a rule")
expect(by_rule.max() < 0, "the other methods lose by a rule")
expect(not behind(by_trusted).any(), "the blend never clearly loses")
mixing, irbl = points(rivals.loc["20% wrong", ["mixed", "IRBL"]])
expect(mixing > irbl, "mixing gains more than IRBL under random errors")
linear = gains_by(
    by_size.query("learner == 'logistic' and others == 'all'"), "setting", "trusted", "auto"
)
expect(
    (points(linear) < points(by_trusted)).loc[informative, [30, 100]].all(axis=None),
    "a linear model gains less",
)

# %% [markdown]
# ## IRBL, learner by learner
#
# From here on, we take all the sets and 100 trusted rows. The forest, being slow, meets only random errors.

# %%
irbl = pd.DataFrame({name: by_setting(runs, "irbl") for name, runs in stored.items()})
irbl = irbl.loc[list(SETTINGS.values())]

# %% tags=["hide-input"]
rows = training_rows(stored["boosting"])
show_leads(
    irbl,
    f"IRBL's gain, on {len(rows)} sets of {rows.min():,} to {rows.max():,} training rows and at most {MOST_COLUMNS} columns.",
)
swings = by_method(stored["sgd"], ["setting"]).drop("easy rows trusted").std()
expect(swings["trusted"] > swings["irbl"], "trusted-only swings more than IRBL, on the same rows")
expect(ahead(irbl["sgd"]).all(), "IRBL gains under every noise with the paper's learner")
expect(
    points(irbl["logistic"]).max() < 1.5, "IRBL gains a point at most with the logistic regression"
)
expect(ahead(irbl.loc[["5% wrong", "20% wrong"], TREES]).all(), "trees gain from good labels")
expect(list(behind(irbl.loc["coin tosses", TREES])) == [True, False], "only the forest loses")

# %% [markdown]
# - **With the paper's learner, IRBL gains even from coin tosses.** On few rows, twenty epochs are very few steps; so the gain is not owed to the labels,
#   and swings with the trusted-only model's random start.
# - **With the logistic regression, it gains a point at most.**
# - **With trees, it gains from good labels.** Coin tosses cost the forest a little, and boosting nothing clear.
#
# ## The other methods
#
# [**IRBL2** and **K-PDR**](../book/field.md#If-you-can-check-some-labels) are the IRBL authors' methods for trusted rows that are no fair sample.
# **Self-training** throws the untrusted labels away, and lets the trusted-only model label their rows.

# %% tags=["hide-input"]
EVERY = [*METHODS, "irbl2", "k_pdr", "self_training", "clean"]


def by_learner(methods, find, runs=stored):
    table = {name: {m: find(runs[name], m) for m in methods} for name in CONVERGED}
    return pd.DataFrame(table).rename(label)


mixing = pd.DataFrame({name: by_setting(stored[name], "mixed") for name in CONVERGED})
overall = by_learner(EVERY, lambda runs, method: lead(runs, method, "trusted"))
show_leads(overall, "gains over all noises. Clean has every label right.")
show_leads(mixing.loc[irbl.index], "plain mixing's gain, with 100 trusted rows.")
show_leads(
    by_learner(["mixed", "glc"], steadier),
    "by how much each method's accuracy varies more than IRBL's, as a standard deviation over the three random noises.",
)
easy = [stored[name].query("setting == 'easy rows trusted'") for name in sizes.LEARNERS]
expect(not any(lead(runs, "irbl2", "irbl").points > 1 for runs in easy), "IRBL2 is level with IRBL")
expect(points(overall.loc["self-training"]).max() < 1, "self-training gains under a point")
expect((points(overall.drop("clean")).idxmax() == "AutoBiquality").all(), "the blend is best")

# %% [markdown]
# Self-training gains under a point, so the larger gains are owed to the labels. IRBL2 is level with IRBL, even when only easy rows are trusted.
#
# ## Balanced accuracy
#
# If a rare class matters, go by **balanced accuracy**: the mean of the accuracies on each class.

# %% tags=["hide-input"]
balanced = {
    name: {m: lead(runs, m, "trusted", "balanced_accuracy") for m in METHODS}
    for name, runs in stored.items()
}
balanced = pd.DataFrame(balanced)
show_leads(
    balanced.rename(label), "gains in balanced accuracy, with 100 trusted rows, over all noises."
)
expect(not balanced.loc["irbl", "sgd"].ahead, "IRBL's gain is unclear in balanced accuracy")
expect(points(balanced.loc["irbl"]).idxmax() == "forest", "IRBL gains most with the forest")
expect(points(balanced["logistic"]).idxmax() == "glc", "GLC is best with the logistic regression")

# %% [markdown]
# With the paper's learner, IRBL's gain is then no longer clear, and its mean is under the forest's. With the logistic regression, GLC has the best mean.
#
# ## A blend of methods
#
# `AutoBiquality` is tuned to half of these sets, so here we take the other half. That half is not quite
# unseen: two choices in the design rest on it, one of them for a rule's labels; and the linear candidates are tuned to `svmguide1` and `svmguide3` too.

# %% tags=["hide-input"]
others = on_other_sets(stored)
blend = pd.DataFrame({name: by_setting(others[name], "auto") for name in CONVERGED})
show_leads(blend.loc[irbl.index], "AutoBiquality's gain on the other sets, with 100 trusted rows.")
means = {name: by_method(others[name], ["dataset"]) for name in sizes.LEARNERS}
better = pd.concat([each["auto"] for each in means.values()], axis=1).max(axis=1)
listed = Lead.of(means["boosting"]["auto_list"] - better)
show_leads(
    pd.DataFrame({"over the better one": [listed]}, ["both learners"]),
    "the blend of a logistic regression and boosting together, less that of the better of the two on each set.",
)
expect(not behind(blend.stack().dropna()).any(), "no noise clearly costs the blend")

# %% [markdown]
# ## Which method to choose
#
# A method to choose should beat every rival. We ask that of IRBL and of our blend alike.

# %% tags=["hide-input"]
for method, runs in ("irbl", stored), ("auto", others):
    rivals = [name for name in ["trusted", *METHODS] if name != method]
    table = by_learner(rivals, lambda each, rival, first=method: lead(each, first, rival), runs)
    show_leads(
        table, f"{label(method)}'s lead over each rival, with 100 trusted rows, over all noises."
    )
    expect(not ahead(table).all(), "neither method clearly beats every rival")
    expect(behind(table).any() == (method == "irbl"), "only IRBL is clearly beaten")

# %% [markdown]
# IRBL is clearly beaten. The blend never is, but not all of its leads are clear; and a mean over noises of our choosing favours a cautious method.
# All this is simulated noise on two classes: [real noise](16_real_noise.ipynb) gives less certain answers.
#
# ## Exercise
#
# Wrong labels can hardly add more than correct ones would. Take the forest's runs, `learners.read("results/learners")["forest"]`, whose `setting` is
# "20% wrong". From `by_method(runs, ["dataset"])`, find each set's room (clean less trusted) and IRBL's gain. How well do they correlate?
# And under "coin tosses"?


# %% tags=["solution"]
@solution
def exercise():
    forest, correlation = learners.read("results/learners")["forest"], {}
    for setting in "20% wrong", "coin tosses":
        means = by_method(forest[forest["setting"] == setting], ["dataset"])
        correlation[setting] = means.eval("clean - trusted").corr(means.eval("irbl - trusted"))
    say(
        f"The correlation is {correlation['20% wrong']:.2f} with 20% wrong, and {correlation['coin tosses']:z.2f} under coin tosses. "
        "Room is needed for a gain, but it is not enough: the labels must also say something."
    )
    assert correlation["20% wrong"] > max(0.5, correlation["coin tosses"])
    return {
        "with_20_wrong": Answer(
            correlation["20% wrong"],
            "Take the forest's runs with that setting, and use Series.corr.",
            0.02,
        ),
        "with_coin_tosses": Answer(
            correlation["coin tosses"], "The setting is named 'coin tosses'.", 0.02
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    with_20_wrong=...,  # the correlation
    with_coin_tosses=...,  # the same
)
