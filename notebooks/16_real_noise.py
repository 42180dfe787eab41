# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Real noise
#
# So far we made the noise ourselves. In six public sets
# ([credits](../book/data.md)) every row has a verified label, and many a doubtful one. For `music`, the genre
# of a song, that is one crowd worker's answer. For the five sets of text it comes from a program, such as a set of rules: on the topic
# of a headline in `hausa` and `yoruba`, the kind of a question in `trec`, spam in `sms`, and whether a
# sentence states a cause in `medical`. Do such labels help?
#
# > **You will be able to** say what the methods gain on real wrong labels.
# > **You need** [the simulated noise](13_when_labels_help.ipynb), and [the audit](10_own_data.ipynb). **It takes** about 20 minutes.

# %% tags=["parameters"]
DATASET = "trec"  # "music", "trec", "sms", "medical", "hausa" or "yoruba"
TRUSTED_SHARE = 0.1  # 0.02, 0.1 or 0.25
LEARNER = "logistic"  # or "default" or "forest"

# %% tags=["hide-input"]
from dataclasses import replace

import pandas as pd

from helpers import Answer, OneOf, check_settings, mean_cells, say, show, show_table, solution
from irbl_lib.experiments import obtainable, read_runs, run_grid, study_grid
from irbl_lib.experiments.compare import Lead, by_method, lead
from irbl_lib.plots import label, new_figure
from irbl_lib.stats import half_width

check_settings(
    globals(),
    DATASET=OneOf(["music", "trec", "sms", "medical", "hausa", "yoruba"]),
    TRUSTED_SHARE=OneOf([0.02, 0.1, 0.25]),
    LEARNER=OneOf(["default", "logistic", "forest"]),
)
TITLES = {
    "default": "default learner",
    "logistic": "tuned logistic regression",
    "forest": "random forest",
}
GRIDS = {"default": "real-noise", "logistic": "real-noise/logistic", "forest": "real-noise/forest"}
stored = {name: read_runs(f"results/{folder}") for name, folder in GRIDS.items()}
runs = stored[LEARNER]

# %% [markdown]
# ## What goes wrong

# %%
pairs = pd.read_csv("results/real-noise/confusion.csv")
counts = pairs[pairs["dataset"] == DATASET].pivot(index="true", columns="given", values="count")
counts = counts.reindex(columns=counts.index).fillna(0)
shares = counts.div(counts.sum(axis=1), axis=0)

# %% tags=["hide-input"]
figure, ax = new_figure(size=(4.4, 3.7))
figure.colorbar(ax.imshow(shares, cmap="Blues", vmin=0, vmax=1), label="share of the true class")
names = shares.index.str.lower()
ax.set_xticks(range(len(names)), names, rotation=45, ha="right")
ax.set_yticks(range(len(names)), names)
ax.set(xlabel="given label", ylabel="true class")
show(
    figure,
    f"The labels of {DATASET}, of which {1 - counts.to_numpy().trace() / counts.sum(axis=None):.0%} are "
    "wrong. Uniform noise would shade all cells off the diagonal alike.",
    "A confusion matrix, by true class and given label.",
)

# %% [markdown]
# A rule's errors also follow the words, which no matrix shows: it is wrong on the same kind of row every
# time. A model of the given labels learns such errors, and so cannot expose them.
#
# ## The biquality methods
#
# A share of the training rows gets its true label, and the rest keep the given one. The columns are weights of words, or the songs' measurements.
# Each set is whole, but for its rows with no given label, and each method has its default settings. First we refit one cell of the stored run.

# %%
cell = f"dataset == '{DATASET}' and p == {TRUSTED_SHARE}"
found = {"stored": by_method(runs.query(cell), ["p"]).iloc[0]}
if obtainable(DATASET):
    grid = study_grid(GRIDS[LEARNER], [DATASET])
    three = {name: grid.methods[name] for name in ("trusted", "mixed", "irbl")}
    fresh = run_grid(replace(grid, methods=three, p=[TRUSTED_SHARE]), progress=False)
    found["just computed"] = by_method(fresh, ["p"]).iloc[0]

# %% tags=["hide-input"]
refit = pd.DataFrame(found).dropna().T
lacking = "" if len(found) > 1 else " The data could not be downloaded, so nothing was refitted."
setting = f"the {TITLES[LEARNER]} and {TRUSTED_SHARE:.0%} trusted"
show_table(refit.rename(columns=label), f"Accuracy (%) on {DATASET}, with {setting}.{lacking}", 1)
assert (refit.max() - refit.min()).max() < 3  # processors round differently

METHODS = ["mixed", "irbl", "glc", "auto"]
accuracy = by_method(runs[runs["p"] == TRUSTED_SHARE], ["dataset"])
by_set = accuracy[METHODS].sub(accuracy["trusted"], axis=0).map("{:+z.1f}".format)
n_rows = pairs.groupby("dataset")["count"].sum()
by_set.insert(0, "labelled rows", n_rows.map("{:,}".format))
show_table(
    by_set.rename(columns=label).rename_axis(None).replace("-", "−", regex=True),
    f"Points over the trusted rows alone, with {setting}, from one seed.",
    wrap=True,
)
tuned = by_method(stored["logistic"], ["dataset", "p"])
change = tuned["irbl"] - tuned["trusted"]
say(
    f"**The same method helps on one set and harms on another.** On these {len(n_rows)} sets of {n_rows.min():,} to {n_rows.max():,} labelled rows, "
    f"with the tuned logistic regression and 2% to 25% trusted, IRBL gains up to {change.max():.1f} points on {change.idxmax()[0]}, and loses "
    f"up to {-change.min():.1f} on {change.idxmin()[0]}. So read the dots below, and not their means."
)
assert change.min() < -3 < 3 < change.max()

gains = {
    TITLES[name]: {m: lead(each, m, "trusted") for m in [*METHODS, "irbl, paper's folds"]}
    for name, each in stored.items()
}
gains = pd.DataFrame(gains)
show_table(
    gains.rename(label),
    "Points over the trusted rows alone, by learner, averaged over 2%, 10% and 25% trusted; ± a 95% interval over the sets.",
    wrap=True,
)
worst = gains.map(lambda each: min(each.each.values()))
assert not any(each.ahead or each.behind for each in gains.loc["irbl"])
assert (worst.loc[["glc", "auto"]].min() > worst.drop(["glc", "auto"]).max()).all()
songs = by_method(stored["logistic"].query("dataset == 'music' and p == 0.02"), ["p"]).iloc[0]
assert songs["irbl, paper's folds"] < songs["trusted"] < songs["irbl"]

# %% [markdown]
# IRBL has no clear gain with any learner. The paper's folds calibrate even a class with one trusted row, which ruins it on `music` at 2%; the default
# does not. GLC and `AutoBiquality` have the mildest worst cases, but we
# revised both after seeing them fail on these sets, so expect less on others.

# %% [markdown]
# ## The audit
#
# Those methods see one label a row. [The audit](10_own_data.ipynb) also sees the old label of each checked
# row. Its learner is a logistic regression, with trees added on `music`. A random tenth of
# the training rows is verified. The **AUROC** is the probability that a wrong label ranks above a right one
# among the suspects. We compare with [cleanlab](https://github.com/cleanlab/cleanlab), a library for finding
# label errors, on the same features and with the verified labels corrected. The audit is tuned to
# these six sets, with other seeds.

# %%
quality = pd.read_csv("results/benchmark-rounds/quality.csv")
means = quality.groupby(["embedded", "dataset"], sort=False).mean()
plain = means.loc[False]
embedded = means.loc[True].reindex(plain.index).fillna(plain)  # music has no text


# %% tags=["hide-input"]
def with_mean(columns):
    table = pd.DataFrame(columns).rename_axis(None)
    return 100 * pd.concat([table, table.mean().to_frame("mean").T])


def gap(first, second):
    return Lead.of(100 * (first - second))


source = f"Means over {quality['seed'].nunique()} seeds, from the stored run."
show_table(
    with_mean({"cleanlab": plain.cleanlab_auroc, "audit": plain.auroc, "embedded": embedded.auroc}),
    f"AUROC (%). Embedded is the audit with further columns, computed from each text by the language model all-MiniLM-L6-v2. {source}",
    1,
)
models = {"trusted": plain.trusted, "audit": plain.accuracy, "embedded": embedded.accuracy}
show_table(
    with_mean(models | {"clean": plain.clean}),
    "Test accuracy (%). Trusted learns from the verified rows alone, and clean from every true label.",
    1,
)
say(
    f"Over sets, the audit leads cleanlab by {gap(plain.auroc, plain.cleanlab_auroc)} points of AUROC, and "
    f"its model leads trusted-only by {gap(plain.accuracy, plain.trusted)}. Its suggestions cut the wrong "
    f"labels among unchecked rows from {plain.wrong.mean():.1%} to {plain.corrected_wrong.mean():.1%}."
)
assert (plain.auroc > plain.cleanlab_auroc).all()
assert (plain.accuracy > plain.trusted).all()
assert (plain.corrected_wrong <= plain.wrong).all()
assert (embedded.accuracy - plain.accuracy).idxmax() == "trec"

# %% [markdown]
# The embeddings are of an English model, and help most on the English questions.
#
# ## Which rows to check next
#
# Two more rounds each verify a twentieth of the rows: drawn at random, or cleanlab's worst, or those that
# the audit targets. It prefers a likely wrong label whose true class is also unsure, in the hope that such a
# row teaches the model more.

# %% tags=["hide-input"]
ways = ["random", "cleanlab", "audit"]
outcome = {"were wrong": "{}_hits", "accuracy after": "{}_after"}
table = pd.concat(
    {k: pd.DataFrame({way: plain[v.format(way)] for way in ways}) for k, v in outcome.items()},
    names=["outcome"],
)
show_table(
    mean_cells(100 * table, "outcome"),
    f"The rows checked, and the model afterwards (%). {source}",
    1,
)
say(
    f"The audit's choice moves accuracy by {gap(plain.audit_after, plain.random_after)} points over random."
)
assert plain.audit_hits.mean() > 2 * plain.random_hits.mean()
change = plain.audit_after - plain.random_after
assert abs(change.mean()) < half_width(change)

# %% [markdown]
# ## What it means
#
# Real doubtful labels can help or harm, and a few verified rows often tell which. Targeting finds over twice as many errors as chance,
# but is not shown to give a better model.
#
# ## Exercise
#
# On `sms`, few of the targeted rows were wrong. Is the audit poor there? The two rounds check a tenth of the
# training rows. From `plain.wrong`, work out the highest share of hits that any method could reach on each
# set, if every row had a label. Compare with `plain.audit_hits`.


# %% tags=["solution"]
@solution
def exercise():
    limit = (0.9 * plain.wrong / 0.1).clip(upper=1)
    say(
        f"No: on `sms` no method could hit more than {limit['sms']:.0%} of the time. The unchecked nine tenths of the rows hold all "
        "the errors that can be found, and one tenth is checked, so the limit is nine times the share of wrong labels. "
        "The true limit there is lower still, since most of its rows have no label."
    )
    table = pd.DataFrame({"limit": limit, "audit": plain.audit_hits}).rename_axis(None)
    show_table(100 * table, "Hits (%).", 0)
    assert limit.idxmin() == plain.audit_hits.idxmin() == "sms"
    return {
        "limit_on_sms": Answer(
            limit["sms"],
            "Divide the errors among the unchecked nine tenths of the rows by the tenth that is checked.",
            0.01,
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    limit_on_sms=...,  # the highest share of hits, from 0 to 1
)
