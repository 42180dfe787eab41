# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 1: do the weights find the wrong labels?
#
# The paper first looks at one data set, `ad`, whose task is to tell advertisements from other images
# on web pages. A quarter of the training rows are trusted, and NCAR corrupts the rest. As their
# quality falls, does IRBL's error hold? Do wrong labels get small weights?
#
# > **You will be able to** run the paper's protocol, and read IRBL's weights.
# > **You need** [IRBL](02_reweighting.ipynb). **It takes** about 20 minutes.

# %% tags=["parameters"]
DATASET = "ad"  # or "breast", "diabetes", "german", "musk" or "spam"
P = 0.25  # the trusted share, from 0.05 to 0.5
SEEDS = 3  # from 1 to 5; each draws a new split, new noise and new starting weights

# %% tags=["hide-input"]
import pandas as pd

from helpers import (
    Answer,
    Number,
    OneOf,
    Whole,
    check_settings,
    say,
    say_cautions,
    show,
    solution,
)
from irbl_lib.experiments import (
    figure1,
    obtainable,
    read_runs,
    run_grid,
    table2,
)
from irbl_lib.experiments.compare import by_method
from irbl_lib.experiments.published import nodet
from irbl_lib.experiments.table2 import BEST, LAST
from irbl_lib.plots import curves, new_figure, weight_boxes

check_settings(
    globals(),
    DATASET=OneOf(["ad", "breast", "diabetes", "german", "musk", "spam"]),
    P=Number(0.05, 0.5),
    SEEDS=Whole(1, 5),
)
say_cautions()

# %% [markdown]
# ## What to expect
#
# Take an easy row, whose class is certain. At $q = 0.6$, NCAR leaves its label right with probability 0.8,
# so [its weight](02_reweighting.ipynb) is $1/0.8$ if the label is right, and $0/0.2$ if it is wrong. In general
# a right label should weigh about $2/(1 + q)$, and a wrong one about 0.
#
# ## The protocol
#
# It holds for this chapter and the next two. What the paper leaves out is from the authors' public code.
#
# 1. Keep 20% of each class for testing. Standardise the columns with the mean and deviation of the rest.
# 2. Trust a share $p$ of the training rows, and corrupt the others at quality $q$.
# 3. Every method wraps the same **learner**: a linear layer with two outputs, from PyTorch's random start, trained by stochastic
#    gradient descent for 20 **epochs** (passes over the rows), in batches of 24, with a step of 0.005 and
#    a weight decay of $10^{-6}$.
#    IRBL [calibrates](02_reweighting.ipynb#IRBL-from-nothing) its two models in five folds, and has no cap on its weights.
# 4. The **baselines** train it on the **trusted** rows, on the **untrusted** ones, or on both, **mixed**.
#    **Clean** gets all rows with their correct labels: the best that one could hope for.
# 5. The authors' code scores the **best epoch** on the test rows, which the paper does not say. That lets
#    test labels choose the model, so we give the **last epoch** beside it.
#
# If `ad` cannot be downloaded, `spam` is run in its place. We set the result beside our stored run of `ad`, and the authors'.

# %%
name = "spam" if DATASET == "ad" and not obtainable("ad") else DATASET
grid = figure1.grid([name], SEEDS, P)
runs, boxes = run_grid(grid, progress=False), figure1.weights(grid)

# %% tags=["hide-input"]
stored, stored_boxes = read_runs("results/figure1"), pd.read_csv("results/figure1/weights.csv")
authors = pd.read_csv("results/figure1/published_by_the_authors.csv")
origin = f"Just computed: {table2.coverage(runs)}, p = {P:g}. Stored: {table2.coverage(stored)}, p = 0.25."
if (name, P) == ("ad", 0.25):
    gap = table2.disagreement(runs, stored)
    say(f"On the seeds that they share, this run is within {gap:.2f} points of the stored one.")
    assert gap <= 1  # processors round differently

# %% [markdown]
# ## The error
#
# Figure 1a draws each method's test error against the quality. We also measure how far each accuracy ranges,
# in percentage *points*.

# %%
accuracy = by_method(stored, ["q"], BEST)  # one row for each q, one column for each method
span = accuracy.max() - accuracy.min()
wins = (accuracy["irbl"] > accuracy["trusted"]).sum()

# %% tags=["hide-input"]
panels, top = [], 115 - 1.15 * min(by_method(each, ["q"]).min(axis=None) for each in (runs, stored))
for title, each, score in [
    ("just computed, best epoch", runs, BEST),
    ("just computed, last epoch", runs, LAST),
    ("stored run, best epoch", stored, BEST),
    ("the authors’, best epoch", authors, BEST),
]:
    figure, ax = new_figure(size=(4.2, 3.2))
    curves(ax, each.assign(error=100 * (1 - each[score])), "q", "error", list(accuracy))
    ax.set(title=title, xlabel="quality q", ylabel="test error (%)", ylim=(0, top))
    ax.legend(frameon=False, ncols=2)
    panels.append(figure)
show(
    panels,
    "Figure 1a: each method's test error as the untrusted labels improve. The first two panels score this page's run at its best "
    f"epoch and at its last. The third is our stored run, and the fourth is from the authors' result files. Bands are 95% intervals over seeds. {origin}",
    "Test error against quality for five methods.",
    source="both",
)
say(
    f"In the stored run, IRBL ranges over {span['irbl']:.1f} points, and mixed over {span['mixed']:.1f}. IRBL beats "
    f"trusted-only at {wins} of {len(accuracy)} qualities."
)
assert span["irbl"] < span[["mixed", "untrusted"]].min() / 3
assert wins == len(accuracy)

# %% [markdown]
# ## The weights
#
# We know which labels the noise changed, and IRBL does not. Each box of Figure 1b holds the middle half of
# one group's weights. We lay it over the medians in
# [the authors' own drawing](https://raw.githubusercontent.com/pierrenodet/irbl/7deca99cd4d8247f5a88f34140c92fb867a4045c/results/ncar-ad-boxplot.png)
# for `ad`, which we read from its pixels to within 0.01.

# %%
ours = stored_boxes.set_index(["labels", "q"])[["q1", "median", "q3"]]
gaps = (ours - nodet.FIGURE1B).abs()

# %% tags=["hide-input"]
median, theirs = (each["median"].unstack("labels") for each in (ours, nodet.FIGURE1B))
panels = []
for title, each in {"just computed": boxes, "stored run": stored_boxes}.items():
    figure, ax = new_figure(size=(4.4, 3.6))
    weight_boxes(ax, each)
    ax.plot(median.index, 2 / (1 + median.index), ":", color="grey", label="2 / (1 + q)")
    crosses = {"marker": "x", "color": "black", "s": 22, "zorder": 3}
    ax.scatter(theirs.index - 0.018, theirs["unchanged"], label="authors' medians (ad)", **crosses)
    ax.scatter(theirs.index + 0.018, theirs["changed"], **crosses)
    ax.legend(frameon=False, fontsize="small")
    ax.set_title(title)
    panels.append(figure)
show(
    panels,
    "Figure 1b: IRBL's weights on the labels that the noise changed and on the others, in this page's run and in the stored one. "
    f"Crosses are the authors' medians. Outliers are hidden, as in the paper. {origin}",
    "Box plots of weights against quality, for changed and for unchanged labels.",
    source="both",
)
say(
    f"In the stored run, changed labels have a median weight of at most {median['changed'].max():.2f}; at $q = 1$, perfect ones have "
    f"{median['unchanged'][1]:.2f}. Our medians are within {gaps['median'].max():.2f} of the authors'."
)
assert gaps["median"].max() < 0.1
assert gaps["q3"].idxmax() == ("changed", 0.9)
assert median["changed"].max() < 0.35
assert (median["unchanged"] - 2 / (1 + median.index)).abs().max() < 0.15

# %% [markdown]
# ## What it means
#
# The figure reproduces. The weights follow the theory and the authors' drawing;
# they differ most for changed labels at $q = 0.9$, where such labels are few. With the paper's learner, IRBL's error barely moves
# while that of the mixed model climbs.
#
# ## Exercise
#
# Compute `figure1.weights` of `figure1.grid(["spam"], 2, p)` for $p = 0.25$ and for $p = 0.02$, and draw each
# with `figure1.weight_figure`. Do the two groups of boxes stay as far apart? Which of $f_T$ and $f_U$ is to blame?


# %% tags=["solution"]
@solution
def exercise():
    found = {p: figure1.weights(figure1.grid(["spam"], 2, p)) for p in (0.25, 0.02)}
    apart = {}
    for p, boxes in found.items():
        medians = boxes.pivot(index="q", columns="labels", values="median")
        apart[p] = (medians["unchanged"] - medians["changed"]).mean()
    assert apart[0.02] < apart[0.25]
    say(
        f"No. The medians are {apart[0.25]:.2f} apart on average, and then {apart[0.02]:.2f}. The cause is $f_T$, since $f_U$ only "
        "gains rows. With few rows it is unsure, so a wrong label no longer gets a probability near 0."
    )
    for p, boxes in found.items():
        show(figure1.weight_figure(boxes), f"Weights on spam at p = {p}.", "Box plots of weights.")
    return {
        "as_far_apart": Answer(
            False, "Compare the middle lines of the two groups of boxes, at each quality."
        ),
        "to_blame": Answer(
            "f_T", "Which of the two models has fewer rows to learn from at p = 0.02?"
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    as_far_apart=...,  # "yes" or "no"
    to_blame=...,  # "f_T" or "f_U"
)
