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
# paper answers for one **learner**, the ordinary classifier inside every method. We ask again with four, and the answer changes
# with the learner. From here on, the experiments are ours and not the papers'.
#
# > **You will be able to** predict from a learning curve whether wrong labels will help.
# > **You need** [IRBL and GLC](02_reweighting.ipynb). **It takes** about 35 minutes.

# %% tags=["parameters"]
LEARNER = "forest"  # on which the map opens: sgd (the paper's), logistic, forest or boosting
DATASET = "spam"  # for the learning curves of one set: breast, diabetes, german, musk or spam

# %% tags=["hide-input"]
from itertools import product

import altair as alt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from helpers import (
    Answer,
    OneOf,
    check_settings,
    expect,
    say,
    show,
    show_moving,
    show_table,
    solution,
)
from helpers.summaries import first_ranked, gap_closed, spread_over_ncar
from irbl_lib import datasets, noise, stats
from irbl_lib.experiments import learners
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.experiments.learners import DESIGN_SETS, SETTINGS, TITLES, by_setting
from irbl_lib.learners import Logistic
from irbl_lib.plots import critical_difference, label, new_figure

check_settings(
    globals(),
    LEARNER=OneOf(list(TITLES)),
    DATASET=OneOf(["breast", "diabetes", "german", "musk", "spam"]),
)
DEFAULTS = DATASET == "spam"
CONVERGED, TREES = ["logistic", "forest", "boosting"], ["forest", "boosting"]

# %% [markdown]
# ## The experiment
#
# Every learner gets the same rows, the same trusted rows and the same wrong labels.
#
# - **Learners.** The paper's is a linear model that stops after twenty epochs of small steps. The others are as a practitioner
#   would run them: a logistic regression that tunes its penalty in every fit, a random forest, and boosting, which adds up small trees.
# - **Rows.** [The paper's data sets](03_table1.ipynb), each with two classes and cut to at most 1,500 training rows.
#   Of these, 2%, 10% or 25% are trusted.
# - **Methods.** *Trusted-only* ignores the other rows, and *mixed* believes their labels. [IRBL](02_reweighting.ipynb) weights
#   each row by how plausible its label is, and [GLC](02_reweighting.ipynb#GLC-from-nothing) trains through an estimate of each
#   class's errors. [`AutoBiquality`](11_auto_biquality.ipynb) is our blend of methods. [Three more](#The-other-methods) come below.
#
# | Noise | The untrusted labels |
# | --- | --- |
# | 5% wrong, 20% wrong | are wrong at random: the paper's [NCAR](01_biquality.ipynb), at the qualities 0.9 and 0.6 |
# | coin tosses | say nothing: NCAR at the quality 0 |
# | boundary, light or heavy | are wrong mostly where the classes meet: the paper's NNAR, at 0.9 and 0.6 |
# | one-sided | are wrong for 14% of one class and 49% of the other |
# | a rule | are what two questions about the columns say, so the same kind of row is wrong every time |
# | easy rows trusted | are 20% wrong, and the trusted rows come from the easier half of each class |
#
# A method's **gain** is its test accuracy less trusted-only's, in points. We call it *clear* if
# [its 95% interval over data sets](05_table2.ipynb#Is-the-lead-real?) excludes 0, a rule that we fixed before the run. That interval
# allows for one comparison, so among the many below a few will be clear by chance.
# [The exact settings](../book/running.md#The-study-across-learners) are listed apart.

# %%
stored = learners.read("results/learners")


def gain(runs, method, score="accuracy"):
    return lead(runs, method, "trusted", score, over="dataset")


# %% [markdown]
# ## The map
#
# Choose your learner, and find your noise and your trusted share. The cell names the method with the best mean, and its gain.
# The best of several means is a little too hopeful. Then pick that method in the menu, to see how it does under the other noises.

# %% tags=["hide-input"]
METHODS = ["mixed", "irbl", "glc", "auto", "irbl2", "k_pdr", "self_training"]
SCORES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}
sets = stored["forest"]["dataset"].unique()
origin = f"{len(sets)} sets, one seed; the stored run."
sizes = (0.8 * datasets.catalogue()["rows"][sets]).clip(upper=learners.MOST_TRAINING_ROWS)
cells = []
for name, score in product(stored, SCORES):
    means = by_method(stored[name], ["setting", "p", "dataset"], score)
    gains = means[METHODS].sub(means["trusted"], axis=0).groupby(["setting", "p"])
    mean, half = gains.mean(), gains.agg(stats.half_width)
    for (setting, p), row in mean.iterrows():
        for choice, method in [("the best", row.idxmax()), *((label(m), m) for m in METHODS)]:
            is_clear = abs(row[method]) > half.loc[(setting, p), method]
            cell = {"learner": TITLES[name], "score": SCORES[score], "choice": choice}
            cell |= {"noise": setting, "points": round(row[method], 1), "clear": int(is_clear)}
            cell["share"] = f"{p:.0%}|{p * sizes.min():.0f} to {p * sizes.max():.0f}"
            cells.append(cell | {"method": "Auto" if method == "auto" else label(method)})
cells = pd.DataFrame(cells)

menus = {"learner": TITLES[LEARNER], "choice": "the best", "score": "accuracy"}
inputs = []
for key, first in menus.items():
    menu = alt.binding_select(
        options=list(cells[key].unique()), name=key.replace("choice", "method")
    )
    inputs.append(alt.param(f"chosen_{key}", first, menu))
table = {"type": "csv", "parse": {"points": "number", "clear": "number"}}
base = (
    alt.Chart(alt.Data(values=cells.to_csv(index=False), format=table))
    .transform_filter(" && ".join(f"datum.{key} == chosen_{key}" for key in menus))
    .transform_calculate(
        text="[datum.method, format(datum.points, '+.1f') + (datum.clear ? '' : ' ?')]"
    )
    .encode(
        alt.X("share:N", title="trusted share, and number of rows")
        .sort(list(cells["share"].unique()))
        .axis(
            orient="top",
            labelAngle=0,
            labelPadding=16,
            ticks=False,
            labelExpr="split(datum.label, '|')",
        ),
        alt.Y("noise:N", title=None).sort(list(SETTINGS.values())),
    )
)
shade = alt.Color("points:Q", legend=None).scale(
    domain=[-8, 0, 8], range=["#F0A070", "#FFFFFF", "#6CB4E0"], clamp=True, interpolate="rgb"
)
tiles = base.mark_rect(stroke="#DDDDDD").encode(shade)
words = base.mark_text(size=12, dy=-6, color="black").encode(text="text:N")
title = alt.Title(alt.expr("'Gains with ' + chosen_learner"), fontSize=13)
show_moving(
    (tiles + words).add_params(*inputs).properties(width="container", height=330, title=title),
    "Points over trusted-only: blue for a gain, orange for a loss. A question mark says that it is not clear. "
    f"Auto is AutoBiquality. {origin}",
    "A grid of noises and trusted shares. Each cell names a method and its gain, for the chosen learner.",
)
for name in stored:
    means = by_method(stored[name], ["p"])
    by_share = means[METHODS].max(axis=1) - means["trusted"]
    expect(by_share.is_monotonic_decreasing, "the best gains shrink as more rows are trusted")

# %% [markdown]
# With every learner, the best gains shrink as more rows are trusted. From here on, figures are means over the three shares.
#
# ## IRBL, learner by learner

# %%
irbl = pd.DataFrame({name: by_setting(runs, "irbl") for name, runs in stored.items()})
irbl.loc["all noises"] = [gain(runs, "irbl") for runs in stored.values()]
irbl.loc["all, over GLC"] = [lead(runs, "irbl", "glc", over="dataset") for runs in stored.values()]
for p in 0.02, 0.1, 0.25:
    irbl.loc[f"all, {p:.0%} trusted"] = [gain(r[r["p"] == p], "irbl") for r in stored.values()]


# %% tags=["hide-input"]
def show_leads(table, caption):
    """With a column for each learner."""
    text = table.map(lambda each: str(each).replace("\xa0", " ", 1))
    show_table(text.rename(columns=TITLES), f"Ours: {caption}", wrap=True)


def ahead(table):
    return table.map(lambda each: each.ahead).to_numpy()


def behind(table):
    return table.map(lambda each: each.behind).to_numpy()


show_leads(irbl, f"IRBL's gain over trusted-only, ± the 95% interval over data sets. {origin}")
expect(ahead(irbl["sgd"]).all(), "IRBL gains under every noise with the paper's learner")
expect(not ahead(irbl["logistic"]).any(), "IRBL gains nothing clear with the logistic regression")
expect(ahead(irbl.loc[["5% wrong", "20% wrong"], TREES]).all(), "trees gain from good labels")
expect(behind(irbl.loc["coin tosses", TREES]).all(), "trees lose by coin tosses")
expect(not ahead(irbl.loc["a rule", CONVERGED]).any(), "IRBL gains nothing clear from a rule")
level = irbl.loc["all, over GLC", CONVERGED]
expect(not (ahead(level) | behind(level)).any(), "IRBL and GLC are level with the other learners")
expect(not ahead(irbl.loc["all, 25% trusted", TREES]).any(), "trees gain nothing clear at 25%")
spread = spread_over_ncar(stored).loc[["irbl", "glc", "mixed"]]
show_table(
    spread.rename(index=label, columns=TITLES).rename_axis(None),
    "Ours: how much accuracy varies between 5% wrong, 20% wrong and coin tosses, as a standard deviation in points.",
    1,
    wrap=True,
)
expect(list(spread.idxmin()) == ["irbl", "irbl", "glc", "glc"], "GLC is the steadiest with trees")

# %% [markdown]
# - **With the paper's learner, IRBL gains under every noise**, even from coin tosses. So that gain is not owed to the labels.
# - **With the logistic regression, it neither gains nor loses clearly**, whatever the noise.
# - **With trees, it gains from good labels and loses by coin tosses.** Over the three shares, a rule's labels add nothing clear to its accuracy.
#   Most of the gain comes with few trusted rows: at 25%, none is clear.
#
# Over all noises, it is clearly ahead of GLC only with the paper's learner. With the linear learners it is the steadier of the two, as
# the paper says. With trees, GLC is.
#
# ## Why the learner matters
#
# Wrong labels can hardly add more than *correct* ones would. A **learning curve** shows how much that is: it is
# the accuracy against the number of training rows. We draw it on one set, with correct labels and with a fifth of them wrong.

# %%
data = datasets.load(DATASET)
models = {"logistic": Logistic(), "forest": RandomForestClassifier(30, random_state=0)}
points = []
for seed in range(3):
    X, X_test, y, y_test = train_test_split(data.data, data.target, random_state=seed)
    given = {"correct": y, "20% wrong": noise.ncar(y, 0.6, random_state=seed)}
    for name, kind, n in product(models, given, np.geomspace(30, len(y), 6).astype(int)):
        accuracy = models[name].fit(X[:n], given[kind][:n]).score(X_test, y_test)
        points.append((name, kind, n, 100 * accuracy))
curve = pd.DataFrame(points, columns=["learner", "labels", "rows", "accuracy"])
curve = curve.pivot_table("accuracy", "rows", ["learner", "labels"])

# %% tags=["hide-input"]
STYLES = {
    "sgd": {"color": "#888888", "marker": "x"},
    "logistic": {"color": "#0072B2", "marker": "o"},
    "forest": {"color": "#009E73", "marker": "^"},
    "boosting": {"color": "#AA3377", "marker": "s"},
}
figure, ax = new_figure(size=(5.2, 3.8))
for name, kind in product(models, given):
    line = "-" if kind == "correct" else ":"
    ax.plot(curve[name, kind], line, label=f"{TITLES[name]}, {kind}", **STYLES[name])
ax.set(xscale="log", xlabel="training rows", ylabel="accuracy (%)")
figure.legend(frameon=False, fontsize=9, ncols=2, loc="outside lower center")
show(
    figure,
    f"Learning curves on {DATASET}, as means over three splits.",
    "Accuracy against training rows, for two learners, with correct and with noisy labels.",
)
if DEFAULTS:
    at_end = curve.iloc[-1]
    assert at_end["forest", "correct"] > at_end["logistic", "correct"] + 1
    assert at_end["forest", "20% wrong"] < at_end["forest", "correct"] - 2

# %% [markdown]
# One set can mislead, so here is the same over all of them. On the left, the trusted-only model gets more and more rows, up to
# all of them. On the right, the mixed model gets worse and worse labels.

# %% tags=["hide-input"]
WRONG = {"5% wrong": 5, "20% wrong": 20, "coin tosses": 50}
rows_figure, by_rows = new_figure(size=(4.2, 3.4))
noise_figure, by_noise = new_figure(size=(4.2, 3.4))
room, harm = {}, {}
for name, runs in stored.items():
    runs = runs[runs["setting"].isin(WRONG)]
    means, mixed = by_method(runs, ["p"]), by_method(runs, ["setting"])["mixed"][list(WRONG)]
    clean, style = means["clean"].mean(), {"label": TITLES[name], **STYLES[name]}
    by_rows.plot([*100 * means.index, 100], [*means["trusted"], clean], **style)
    by_noise.plot([0, *WRONG.values()], [clean, *mixed], **style)
    room[name] = gain(runs[runs["p"] == 0.1], "clean")
    harm[name] = lead(runs[runs["setting"] == "20% wrong"], "clean", "mixed", over="dataset")
by_rows.set(title="More to win", xscale="log", xlabel="correctly labelled rows (%)")
by_rows.set_xticks([2, 10, 25, 100], [2, 10, 25, 100])
by_rows.minorticks_off()
by_noise.set(title="More to lose", xlabel="untrusted labels that are wrong (%)")
for ax in by_rows, by_noise:
    ax.set(ylabel="accuracy (%)", ylim=(55, 93))
by_rows.legend(frameon=False)
show(
    [rows_figure, noise_figure],
    f"The logistic regression levels off early. Trees keep rising, and lose more to wrong labels. Means over {origin}",
    [
        "Accuracy against the share of correctly labelled rows. The trees' curves keep rising.",
        "Accuracy against the share of wrong labels. The trees' curves fall sooner.",
    ],
)
slopes = pd.DataFrame([room, harm], ["from 10% of the rows to all", "cost of 20% wrong labels"])
show_leads(slopes, "what rows add and wrong labels cost, in points of accuracy.")
for name in TREES:
    expect(room[name].points > 2 * room["logistic"].points, "trees have more to win")
    expect(harm[name].points > harm["logistic"].points, "trees have more to lose")

# %% [markdown]
# A linear model has few coefficients. A tenth of the rows nearly settles them, so little is left to win, and random errors largely average out.
# Trees keep gaining from rows, and they also learn the errors: more to win, and more to lose. The paper's learner has the steepest
# curve for another reason: on few rows, its twenty epochs are very few steps.
#
# ## The other methods
#
# Plain mixing is the simplest way to use the labels, and the most exposed to them.

# %%
mixing = pd.DataFrame({name: by_setting(runs, "mixed") for name, runs in stored.items()})
light = [runs.query("setting == '5% wrong'") for runs in stored.values()]
mixing.loc["5% wrong, over IRBL"] = [lead(runs, "mixed", "irbl", over="dataset") for runs in light]

# %% tags=["hide-input"]
show_leads(mixing, "the mixed model's gain over trusted-only; in the last row, over IRBL.")
expect(ahead(mixing.loc["5% wrong"]).all(), "mixing gains with 5% wrong")
expect(behind(mixing.loc["coin tosses", CONVERGED]).all(), "mixing loses by coin tosses")
expect(behind(mixing.loc["one-sided", CONVERGED]).all(), "mixing loses by one-sided noise")

# %% [markdown]
# With 5% wrong it gains with every learner. With any but the paper's, it loses by one-sided noise, and heavily by coin tosses.
#
# [The IRBL authors later proposed](../book/bibliography.md#The-two-papers) two methods for when the trusted rows are not a fair sample.
# **IRBL2** multiplies IRBL's weight by how much a row resembles the trusted ones. **K-PDR** uses only that resemblance, judged among
# the rows with the same label. **Self-training** throws the untrusted labels away, and lets the trusted-only model label their rows.

# %%
overall = pd.DataFrame(
    {name: {m: gain(runs, m) for m in [*METHODS, "clean"]} for name, runs in stored.items()}
)
easy = {name: runs.query("setting == 'easy rows trusted'") for name, runs in stored.items()}
successors = pd.DataFrame(
    {
        name: {m: lead(runs, m, "irbl", over="dataset") for m in ("irbl2", "k_pdr")}
        for name, runs in easy.items()
    }
)

# %% tags=["hide-input"]
show_leads(overall.rename(label), "gains over all eight noises. Clean has every label right.")
show_leads(successors.rename(label), "leads over IRBL when only easy rows are trusted.")
expect(not ahead(overall.loc["self_training"]).any(), "self-training gains nothing clear")
expect(not ahead(successors).any(), "neither successor clearly beats IRBL with easy rows trusted")
best = overall.drop("clean").map(lambda each: each.points).idxmax()
expect((best == "auto").all(), "the blend has the best mean with every learner")

# %% [markdown]
# Over all noises, self-training gains nothing clear with any learner. Neither successor is clearly
# better than IRBL, even when only easy rows are trusted. That is one kind of unfair sample, and the authors tried others. The blend has the
# best mean with every learner, though a mean over eight noises of our choosing favours a cautious method.
#
# ## Balanced accuracy
#
# On a set that is 97% one class, predicting that class scores 97%. **Balanced accuracy**, the mean of the accuracies on each
# class, gives it 50%. If the rare class matters to you, go by this score.

# %%
balanced = pd.DataFrame(
    {
        name: {m: gain(runs, m, "balanced_accuracy") for m in METHODS}
        for name, runs in stored.items()
    }
)
glc = by_setting(stored["logistic"], "glc", "balanced_accuracy")

# %% tags=["hide-input"]
show_leads(balanced.rename(label), "gains in balanced accuracy, over all eight noises.")
ends = sorted(glc.items(), key=lambda item: item[1].points)
say(
    f"With the paper's learner, IRBL's gain shrinks from {overall.loc['irbl', 'sgd']} to {balanced.loc['irbl', 'sgd']}. "
    f"With the logistic regression, GLC's runs from {ends[0][1]} ({ends[0][0]}) to {ends[-1][1]} ({ends[-1][0]})."
)
expect(not balanced.loc["irbl", "sgd"].ahead, "IRBL's gain is unclear in balanced accuracy")
best = balanced["logistic"].map(lambda each: each.points).idxmax()
expect(best == "glc", "GLC has the best balanced accuracy with the logistic regression")
expect(ahead(balanced.loc["irbl", TREES]).all(), "IRBL gains in balanced accuracy with trees")

# %% [markdown]
# **With the paper's learner, most of IRBL's gain is on the commoner class**, and what is left is not clear. With trees, its gain holds in
# this score too. With the logistic regression, GLC has the best mean. The blend aims at plain accuracy here; `scoring="balanced_accuracy"` changes that.
#
# ## A blend of methods
#
# No plain method suits every noise, and you seldom know yours. [`AutoBiquality`](11_auto_biquality.ipynb) lets held-out trusted
# rows decide. Its use of trees is tuned to half of these sets, so we judge it on the other half. That half is not quite
# unseen: one choice in the design rests on it, and the linear candidates are tuned to `svmguide1` and `svmguide3` too.

# %%
others = {name: runs[~runs["dataset"].isin(DESIGN_SETS)] for name, runs in stored.items()}
blend = pd.DataFrame({name: by_setting(runs, "auto") for name, runs in others.items()})
blend.loc["all noises"] = [gain(runs, "auto") for runs in others.values()]

parts = {
    "the design sets": "dataset in @DESIGN_SETS",
    "the other sets": "dataset not in @DESIGN_SETS",
    "those, without coin tosses": "dataset not in @DESIGN_SETS and setting != 'coin tosses'",
}
closed = pd.DataFrame(index=list(parts))
for name, runs in stored.items():
    closed[name] = pd.Series(
        {part: gap_closed(runs.query(rows), "auto") for part, rows in parts.items()}
    )

# %% tags=["hide-input"]
n_others = others["forest"]["dataset"].nunique()
show_leads(blend, f"AutoBiquality's gain over trusted-only, on the {n_others} other sets.")
show_table(
    closed.map(lambda each: f"{each.points:.0f} ± {each.half:.0f}").rename(columns=TITLES),
    "Ours: how much of the gap from trusted-only to clean labels it closes (%).",
    wrap=True,
)
expect(ahead(blend.loc["all noises"]).all(), "the blend gains with every learner")
expect(blend.map(lambda each: each.points).min(axis=None) > -1, "no noise costs the blend a point")
expect(closed.map(lambda each: each.points)[TREES].max(axis=None) < 67, "trees leave a third")

# %% [markdown]
# It gains with every learner, and under no noise does it lose a point on average. It does not replace clean labels: with trees, a third
# of the gap or more remains.
#
# ## Several learners at once
#
# Which learner suits a table is as unknown as its noise. Given a list of them, the blend weighs the candidates of all. We give it a logistic
# regression and the forest, and compare it with the blend of either alone.

# %%
linear, forest = (by_method(others[name], ["dataset"]) for name in ("logistic", "forest"))
listed = pd.DataFrame(
    {"logistic": linear["auto"], "forest": forest["auto"], "both": forest["auto_list"]}
)
listed["over the better"] = listed["both"] - listed[["logistic", "forest"]].max(axis=1)

# %% tags=["hide-input"]
show_table(
    listed.rename_axis(None),
    "Ours: AutoBiquality's accuracy (%) on the other sets, over all noises and shares.",
    1,
    wrap=True,
)
near = listed["over the better"] > -0.5
say(
    f"It is within half a point of the better learner, or above it, on {near.sum()} of {len(near)} sets. "
    f"It does worst on `{listed['over the better'].idxmin()}`. On average, it is "
    f"{abs(listed['over the better'].mean()):.2f} points from the better learner."
)
expect(near.mean() > 0.5, "the list mostly ends near the better learner")
expect(listed.eval("both > logistic or both > forest").all(), "the list beats the worse learner")

# %% [markdown]
# The list mostly ends near the better learner, and always above the worse. It can fall short where one learner needs many rows to show
# its worth: a few trusted rows cannot foresee that.
#
# ## The ranks again
#
# Here is [the paper's test](06_nemenyi.ipynb) with each learner, on the mean accuracy over all noises and shares.

# %%
ranked = {
    name: stats.nemenyi(by_method(runs, ["dataset"])[["trusted", *METHODS]].round(9))
    for name, runs in stored.items()
}

# %% tags=["hide-input"]
for name, result in ranked.items():
    figure, ax = new_figure(size=(5.6, 2.9))
    critical_difference(result, ax).set_title(TITLES[name], loc="left")
    show(
        figure,
        f"Mean ranks with {TITLES[name]}. A bar joins methods that the test cannot tell apart.",
        f"Best first: {', '.join(map(label, result.mean_ranks.index))}.",
    )
firsts = pd.DataFrame({name: first_ranked(runs) for name, runs in stored.items()}).map(label)
show_table(
    firsts.rename(index=str.upper, columns=TITLES),
    "Ours: which of trusted-only, mixed, IRBL and GLC ranks first under each of the paper's noises. "
    "NNAR has only its two mild levels here, which favours mixing.",
    wrap=True,
)
for name in CONVERGED:
    expect(ranked[name].mean_ranks.index[0] == "auto", "AutoBiquality comes first")
    together = any({"irbl", "glc", "irbl2"} <= set(group) for group in ranked[name].groups)
    expect(together, "the test separates none of IRBL, IRBL2 and GLC")

# %% [markdown]
# With the three learners that train to the end, the blend comes first, and the test separates none of IRBL, IRBL2 and GLC. These ranks
# include the sets to which the blend is tuned.
#
# ## What it means
#
# The paper's numbers are right, and they describe a learner that needs many rows. With a well-trained linear model, IRBL adds nothing
# clear. With trees, it does what the paper hoped, if the labels are fairly good and few rows are trusted. So before you credit a method with a gain, draw your
# learner's curve on the trusted rows: if it has levelled off, little is left to win.
#
# This is simulated noise, on small tables of numbers with two classes. [Real noise](16_real_noise.ipynb) gives less certain answers.
# [The next chapter](14_why_irbl.ipynb) asks what IRBL learns from, and [the guide](../book/guide.md) turns the map into calls.
#
# ## Exercise
#
# If the learning curve is the explanation, it should also hold *set by set*. With the forest and 20% wrong labels, take each set's
# room (clean less trusted-only) and IRBL's gain on it, from `by_method(runs, ["dataset"])`. How well do they correlate? What do you
# expect under coin tosses?


# %% tags=["solution"]
@solution
def exercise():
    correlation = {}
    for setting in "20% wrong", "coin tosses":
        means = by_method(stored["forest"].query("setting == @setting"), ["dataset"])
        correlation[setting] = means.eval("clean - trusted").corr(means.eval("irbl - trusted"))
    say(
        f"The correlation is {correlation['20% wrong']:.2f} with 20% wrong, and {correlation['coin tosses']:z.2f} under coin tosses. "
        "Room is needed for a gain, but it is not enough: the labels must also say something."
    )
    assert correlation["20% wrong"] > max(0.5, correlation["coin tosses"])
    return {
        "with_20_wrong": Answer(
            correlation["20% wrong"],
            "Take the rows of stored['forest'] with that setting, and use Series.corr.",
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
