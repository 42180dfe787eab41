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
# So far we made the noise ourselves. Real wrong labels are less tidy. In six public sets
# ([credits](../book/data.md)) every row has a verified label, and many a doubtful one. For `music`, the genre
# of a song, that is one crowd worker's answer. For the five sets of text it comes from a program, such as a set of rules: on the topic
# of a headline in `hausa` and `yoruba`, the kind of a question in `trec`, spam in `sms`, and whether a
# sentence states a cause in `medical`. Do such labels help?
#
# > **You will be able to** say what the methods gain on real wrong labels.
# > **You need** [the study across learners](13_when_labels_help.ipynb), and [the audit](10_own_data.ipynb). **It takes** about 20 minutes.

# %% tags=["parameters"]
DATASET = "trec"  # "music", "trec", "sms", "medical", "hausa" or "yoruba"
TRUSTED_SHARE = 0.1  # 0.02, 0.1 or 0.25
LEARNER = "logistic"  # or "forest", for the table of accuracies

# %% tags=["hide-input"]
import pandas as pd

from helpers import Answer, OneOf, check_settings, say, show, show_table, solution
from irbl_lib.experiments import read_runs
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.plots import label, new_figure
from irbl_lib.stats import half_width

check_settings(
    globals(),
    DATASET=OneOf(["music", "trec", "sms", "medical", "hausa", "yoruba"]),
    TRUSTED_SHARE=OneOf([0.02, 0.1, 0.25]),
    LEARNER=OneOf(["logistic", "forest"]),
)
DEFAULTS = (DATASET, TRUSTED_SHARE, LEARNER) == ("trec", 0.1, "logistic")
TITLES = {"logistic": "the tuned logistic regression", "forest": "the random forest"}
stored = {name: read_runs(f"results/real-noise/{name}") for name in TITLES}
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
# A share of the training rows gets its true label, and the rest keep the given one. The columns are TF-IDF weights of words
# (counts, scaled down for common words), or the songs' measurements. Rows with no given label are left out, and at most 3,000 are used.
# We take [the methods and learners of the earlier study](13_when_labels_help.ipynb#The-experiment). Two of those learners can take words: the random forest,
# and the logistic regression, which is *tuned*: every fit chooses its own penalty on held-out rows.

# %%
methods = ["trusted", "mixed", "irbl", "glc", "auto"]
accuracy = by_method(runs[runs["p"] == TRUSTED_SHARE], ["dataset"])[methods]


def leads(runs):
    """Each method's lead over trusted-only, at each trusted share."""
    return pd.DataFrame(
        {
            f"{share:.0%}": {m: lead(part, m, "trusted", over="dataset") for m in methods[1:]}
            for share, part in runs.groupby("p")
        }
    )


gains = {name: leads(runs) for name, runs in stored.items()}


# %% tags=["hide-input"]
def show_gains(table, learner):
    show_table(
        table.map(str).rename(label),
        f"With {learner}: points over trusted-only, by trusted share, ± a 95% interval over the {len(accuracy)} sets.",
    )


def means(table):
    return table.map(lambda each: each.points)


show_table(
    accuracy.rename(columns=label).rename(columns={"AutoBiquality": "Auto"}).rename_axis(None),
    f"Accuracy (%) with {TITLES[LEARNER]} and {TRUSTED_SHARE:.0%} trusted, from one seed of the stored run.",
    1,
)
for name, table in gains.items():
    show_gains(table, TITLES[name])
clear = [
    (name, method, share)
    for name, table in gains.items()
    for (method, share), each in table.stack().items()
    if each.ahead or each.behind
]
assert clear == [("forest", "glc", "2%"), ("forest", "auto", "2%")]
assert all((means(table).loc["auto"] > 0).all() for table in gains.values())
assert all(means(table).mean(axis=1).idxmax() == "auto" for table in gains.values())
if DEFAULTS:
    change = accuracy["mixed"] - accuracy["trusted"]
    assert change.min() < -3 and change.max() > 3  # noqa: PT018

# %% [markdown]
# With the default settings, mixing the labels in helps on some sets and hurts on others, so their worth cannot be assumed.
# Six sets that differ this much establish little. IRBL has no clear lead with either learner. The only clear ones are those of GLC
# and `AutoBiquality`, with the forest and 2% trusted. `AutoBiquality`, which asks the trusted rows, has the best mean over the shares with
# both learners; but we revised its weights after seeing it fail on these sets, so expect less on others.
#
# Boosting takes only the songs. One set gives no interval, so its figures describe that set and no other.

# %% tags=["hide-input"]
songs = by_method(read_runs("results/real-noise/boosting"), ["p"])[methods]
songs = songs.rename(index="{:.0%}".format, columns=label).rename(columns={"AutoBiquality": "Auto"})
show_table(songs.rename_axis(None), "Accuracy (%) with boosting on music, by trusted share.", 1)

# %% [markdown]
# Tune your baseline: scikit-learn's default penalty is too strong for a few rows of text, and makes nearly every lead look larger.

# %% tags=["hide-input"]
untuned = leads(read_runs("results/real-noise"))[gains["logistic"].columns]
assert (means(gains["logistic"]) >= means(untuned)).sum(axis=None) <= 1

# %% [markdown]
# ## The audit
#
# Those methods see one label a row. [The audit](10_own_data.ipynb) also sees the old label of each checked
# row, and has better features: short runs of words and of letters. On the five sets of text its learner is
# a logistic regression, and on `music` it adds trees; its rivals here have the logistic regression alone. In the benchmark of the audit's rounds, a random tenth of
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
    return f"{100 * (first - second).mean():+.1f}\xa0±\xa0{100 * half_width(first - second):.1f}".replace(
        "-", "−"
    )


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
table = pd.DataFrame(
    {k: {way: plain[v.format(way)].mean() for way in ways} for k, v in outcome.items()}
)
show_table(
    100 * table, f"The rows checked, and the model afterwards (%), over all sets. {source}", 1
)
say(
    f"The audit's choice moves accuracy by {gap(plain.audit_after, plain.random_after)} points over random."
)
assert table["were wrong"]["audit"] > 2 * table["were wrong"]["random"]
change = plain.audit_after - plain.random_after
assert abs(change.mean()) < half_width(change)

# %% [markdown]
# ## What it means
#
# Real doubtful labels can help or harm, and a few verified rows often tell which. Keeping the old label of those
# rows lets the errors be counted. Targeting finds over twice as many errors as chance,
# but it is not shown to give a better logistic regression. So target rows to clean a table; for such a model alone, random rows
# do about as well.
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
