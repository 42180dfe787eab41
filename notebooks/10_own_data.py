# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own data: the audit
#
# You have a table whose labels you doubt, and time to check a few hundred. How many are wrong? Which
# should you check? When are you done? An **audit** answers in rounds: it asks for some rows, you check
# them, and it asks again.
#
# For a file of your own, set `FILE` and the name of its column of labels, run all cells, and go to
# [With your file](#With-your-file). On Binder, the free service that runs this notebook in your browser, first drag the file
# into the list on the left. Binder is public: for confidential data, use your own computer.
#
# > **You will be able to** count and correct the wrong labels in a table of your own.
# > **You need** pandas. **It takes** about 40 minutes.

# %% tags=["parameters"]
FILE = None  # your CSV, TSV, xlsx or Parquet file, such as "labels.csv"
LABEL = "label"  # its column of labels
FOLDER = "audit"  # for your answers and the results; one for each table
BATCH = 150  # rows to check in each round: from 30 to 400
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import json
from pathlib import Path

import numpy as np
import pandas as pd

from helpers import (
    ANY_SEED,
    Answer,
    Folder,
    Name,
    Whole,
    audit_own,
    check_settings,
    download_button,
    say,
    show,
    show_table,
    solution,
)
from irbl_lib import audit, check_rows, datasets, noise
from irbl_lib.experiments import obtainable
from irbl_lib.plots import colour, new_figure
from irbl_lib.stats import half_width

check_settings(
    globals(),
    FILE=Name(may_be_none=True),
    LABEL=Name(),
    FOLDER=Folder(),
    BATCH=Whole(30, 400),
    SEED=ANY_SEED,
)
DEFAULTS = (BATCH, SEED) == (150, 0)

# %% [markdown]
# ## Why two kinds of rows
#
# Take 1,000 labels. You check 100 at random and find 20 wrong, so about 200 are. Then you check the 100
# most suspicious, and find 70 wrong. Pooling all 200 rows would give a rate of 45%, which is absurd: the
# second hundred were picked for being wrong. They are good for *finding* errors, and useless for
# *counting* them. The count stays at 200, of which 90 are found and 110 remain.
#
# So the first round has **random** rows, which give the rate. In later ones about half are **targeted** rows, which give most of the
# corrections. Both teach a model. A checked row keeps both labels, the **given** one and your answer, the **verified**
# one: overwrite the first, and you can no longer count how often they differ.
#
# ## Three rounds on real labels
#
# Our table holds questions. Hand-written rules have labelled each with the kind of answer that it asks for: a person (HUM), a place (LOC),
# a number (NUM), a thing (ENTY), a description (DESC) or an abbreviation (ABBR). People have labelled them too, and we look their label up
# when the audit asks for a row. (If the questions cannot be downloaded, a table of e-mails with simulated errors stands in.)

# %% tags=["hide-input"]
is_real = obtainable("trec")
data = datasets.load("trec" if is_real else "spam")
if not is_real:
    data.given = pd.Series(noise.cccn(data.target, (0.1, 0.35), random_state=1))
rows = data.given.dropna().sample(2000, random_state=SEED).index
X, given, truth = data.data.loc[rows], data.given[rows], data.target[rows]
say(
    f"We take {len(X):,} rows of the data set `{'trec' if is_real else 'spam'}`. Source: {data.credit}."
)

# %%
verified = pd.Series(None, X.index, dtype=object)
targeted = pd.Series(False, X.index)
report, history = audit(X, given, random_state=SEED), []
for _ in range(3):
    batch = report.next_batch(BATCH)
    verified[batch.index] = truth[batch.index]  # here you would read the rows
    targeted[batch.index] = batch["targeted"]
    report = audit(X, given, verified=verified, targeted=targeted, random_state=SEED)
    history.append(report)
report

# %% [markdown]
# That is the third round's report. The audit also *corrects*
# unchecked labels, where its models clearly prefer another class. We know every true label, so we can mark its work.

# %% tags=["hide-input"]
wrong, rounds = given != truth, [1, 2, 3]
said = pd.DataFrame([each.corrected_error * len(X) for each in history], rounds)
still_wrong = [(each.corrected["corrected"] != truth).sum() for each in history]
unfound = [wrong[each.corrected["source"] != "verified"].sum() for each in history]
figure, ax = new_figure(size=(4.6, 3.2))
ax.fill_between(rounds, said["low"], said["high"], color=colour("auto"), alpha=0.15, linewidth=0)
ax.plot(rounds, unfound, "^--", color=colour("glc"), label="if only checked rows are corrected")
ax.plot(rounds, still_wrong, "k.-", label="if the audit corrects others too")
ax.plot(said["estimate"], "*-", color=colour("auto"), label="the audit's estimate of that")
ax.set(xlabel="round", ylabel="labels still wrong", xticks=rounds, ylim=(0, None))
ax.legend(frameon=False, loc="lower left")
show(
    figure,
    "How many labels are still wrong after each round, and how many the audit says there are, with its 95% interval.",
    "Three lines against the round: the wrong labels that checking leaves, those that the corrections leave, "
    "and the audit's estimate of the latter.",
)
hits = wrong[verified.notna()].groupby(targeted).mean()
say(f"Of the targeted rows, {hits[True]:.0%} were wrong; of the random ones, {hits[False]:.0%}.")
if DEFAULTS:
    assert hits[True] > 1.5 * hits[False]
    assert still_wrong[-1] < unfound[-1]

# %% [markdown]
# ## How it knows
#
# **How many are wrong?** If 20% of the random rows are wrong, so are about 20% of all rows, whatever made the
# errors. Take away those already found, and the rest are among the unchecked rows.
#
# A later round's random draw may land on a row that was targeted earlier. That row then counts as random, and is not
# checked twice. Skipping such rows would skip the likeliest errors, and make the rate too low.

# %%
sample = verified.notna() & ~targeted
rate = (given != verified)[sample].mean()
left = rate * len(X) - (given != verified)[verified.notna()].sum()
assert np.isclose(max(left, 0), report.error_rate["estimate"]["unverified"] * verified.isna().sum())

# %% [markdown]
# **Which are wrong?** Take a question labelled "person", and ask whether it is really about a place. There are three clues.
#
# - A model trained on the verified labels finds "place" three times as likely as "person".
# - A model trained on the given labels finds it twice as likely.
# - The label itself: among verified rows, places were labelled "person" a quarter as often as persons were.
#
# If they are independent, they multiply to odds of $3 \times 2 \times \frac14 = 1.5$ to 1, or 60%, for "place". Neither model has seen this row.
# In practice each clue is raised to a power, which is near 0 if it is useless, and each class's odds get a constant factor. Both are fitted to the verified rows.
#
# Rows whose label is probably wrong are the **suspects**. A label is corrected only if another class is over 60% likely, and only
# if that rule, tried on the verified rows, mends clearly more labels than it breaks. It still breaks some.
#
# The audit blends two **learners**, or kinds of model: a logistic regression, and trees, which skip free text. Trained last on each row's
# probable classes, they are **the audit's model**, which classifies new rows.
#
# **How many are wrong after the corrections?** The audit hides some random rows' answers, corrects those rows like any others,
# and counts how often the result differs from the answer.
#
# ## How far to trust it
#
# `make benchmark BENCHMARKS="tables rounds"` repeats these tests.
#
# ### Does it find the wrong labels?
#
# We take public tables of numbers, at most 2,000 rows each, and spoil their labels in two ways. Either 15% are *flipped* to another
# class at random, or all come from a crude *rule*, a decision tree that asks two questions. Then we verify a tenth of the rows.
#
# The score is the **average precision** of the list of suspects. If the only wrong labels stand first and fourth in it, we meet
# them with 1 hit in 1 row and 2 hits in 4 rows: the average of 100% and 50% is 75%. We compare with
# [cleanlab](https://github.com/cleanlab/cleanlab), a library that finds wrong labels. It gets the verified labels too, and
# whichever of our two learners serves it better on each table. The audit is tuned to these same tables, which may flatter it.

# %%
tables = Path("results/benchmark-tables")
runs = pd.read_csv(tables / "ranking.csv")
precision = 100 * runs.groupby(["noise", "dataset"]).mean()
precision["cleanlab"] = precision[["cleanlab_linear", "cleanlab_trees"]].max(axis=1)
over_better = precision["both"] - precision[["linear", "trees"]].max(axis=1)
over_cleanlab = (precision["both"] - precision["cleanlab"]).unstack("noise")

# %% tags=["hide-input"]
columns = {"linear": "audit, linear", "trees": "audit, trees", "both": "audit, both"}
for kind, words in {"flipped": "flipped labels", "rule": "a rule's labels"}.items():
    table = precision.loc[kind, [*columns, "cleanlab"]].rename(columns=columns).rename_axis(None)
    table.loc["mean"] = table.mean()
    caption = f"Average precision (%) on each table with {words}, as a mean of {runs['seed'].nunique()} runs."
    show_table(table, caption, 1, wrap=True)


def lead(kind):
    points = over_cleanlab[kind]
    return f"{points.mean():+.1f}\xa0±\xa0{half_width(points):.1f}".replace("-", "−")


seconds = pd.read_csv(tables / "cost.csv")
ratio = seconds["audit"] / seconds["cleanlab"]
say(
    "Neither learner suits every table, and the two together do about as well as the better one: on no table are they "
    f"over {-over_better.min():.1f} percentage points behind it.\n\n"
    f"With flipped labels the audit is level with cleanlab: the difference is {lead('flipped')} points, where ± is a 95% "
    f"interval over the tables. With a rule's labels it is ahead, by {lead('rule')}. A model trained on such labels learns the "
    "rule, and so agrees with its mistakes; the audit learns from the verified rows not to believe that model.\n\n"
    f"It takes {ratio.min():.1f} to {ratio.max():.1f} times as long as cleanlab does with both learners."
)
assert over_better.min() > -3
assert abs(over_cleanlab["flipped"].mean()) < half_width(over_cleanlab["flipped"])
assert over_cleanlab["rule"].mean() > half_width(over_cleanlab["rule"])

# %% [markdown]
# ### Are its intervals right?
#
# A 95% interval should hold the true value in 95 of 100 audits. The share that does is its **coverage**. We measure it by
# auditing many times, with new random rows each time, and looking after one round and after three.

# %%
stored = Path("results/benchmark-rounds")
coverage = pd.read_csv(stored / "coverage.csv", index_col=["dataset", "rounds"])
lowest = coverage[["given", "unverified", "classes"]].groupby("dataset", sort=False).min()
results = pd.read_csv(tables / "result.csv").eval("holds = low <= actual <= high")

# %% tags=["hide-input"]
groups = results.groupby(["noise", "rounds"])
table = 100 * groups[["estimate", "actual", "holds"]].mean()
by_table = results.groupby(["dataset", "noise"])["holds"].mean()
say(
    f"The interval for the share of wrong labels holds: on {len(lowest)} tables with real or simulated errors, and over "
    f"{coverage['runs'].min()} audits of each, its coverage was at least {lowest.min(axis=None):.1%}. That goes for all rows, for "
    "the unchecked ones, and for each class.\n\n"
    "So does the interval for what is still wrong after the corrections, on average over the tables of numbers. On a single table, "
    f"its coverage was from {by_table.min():.0%} to {by_table.max():.0%}."
)
show_table(
    table.set_axis(["reported (%)", "true (%)", "coverage (%)"], axis=1),
    f"The share of labels still wrong after the corrections. Each line is the mean of {groups.size().min()} audits. Each audit "
    "has at most 1,000 rows, and checks 100 a round. A twentieth of the rows have no label: the audit fills those in, and its mistakes there count too.",
    digits=1,
    wrap=True,
)
assert lowest.min(axis=None) >= 0.93
assert table["holds"].min() >= 93

# %% [markdown]
# ### What if the checker slips?
#
# The audit takes every answer as true, so a slip makes a right label look wrong. It therefore lists the answers that surprise its
# models, in `report.recheck`, and asks for those rows again in the next round. The later answer stands.
# A slip that agrees with both the given label and the models is never found.

# %% tags=["hide-input"]
slips = pd.read_csv(tables / "slips.csv")
totals, held = slips.groupby("dataset").sum(), slips.mean(numeric_only=True)
caught, listed = totals["caught"] / totals["slips"], totals["listed"] / totals["slips"]
say(
    "Rechecking catches most slips. On the tables with flipped labels, we verified a fifth of the rows, and made 4% of the "
    f"answers wrong. Depending on the table, the list held {caught.min():.0%} to {caught.max():.0%} of those slips, and had "
    f"{listed.min():.1f} to {listed.max():.1f} rows for each slip made.\n\n"
    f"It also mends the intervals. Coverage rose from {held['rate_before']:.0%} to {held['rate_after']:.0%} for the share of wrong "
    f"labels, and from {held['result_before']:.0%} to {held['result_after']:.0%} for the share still wrong after the corrections."
)
assert caught.min() > 0.5

# %% [markdown]
# ### What if the table changes?
#
# Between rounds you may [sort, append and delete rows](../book/api/audit.md#Changing-the-table-between-rounds). If the old
# random rows then no longer represent the table, a rate needs new ones.

# %% tags=["hide-input"]
changes = pd.read_csv(stored / "changes.csv", index_col=["change", "rounds_since"])
shown = 100 * changes[["given", "unverified"]].min(axis=1).where(changes["has_rate"] > 0.5)
table = shown.unstack(sort=False).set_axis(["at once", "a round later"], axis=1).rename_axis(None)
show_table(
    table,
    f"Coverage (%) for the share of wrong labels, after a change to a simulated table of 1,000 rows, in {changes['runs'].min()} audits. "
    "At first 15% of the labels are wrong; in the worse rows, half are. A dash means that the audit mostly gives no rate.",
    digits=1,
)
assert table.min(axis=None) >= 93

# %% [markdown]
# ### How large a table?

# %% tags=["hide-input"]
growth = pd.read_csv(stored / "growth.csv")
hardware = json.loads((stored / "manifest.json").read_text())["settings"]["hardware"]
growth = growth.assign(rows=growth["rows"].map("{:,}".format), GB=growth.pop("peak_mb") / 1000)
show_table(
    growth,
    f"Time and memory for one audit. A simulated row holds 20 numbers, or one short text. One core of: {hardware}.",
    digits=1,
    index=False,
)

# %% [markdown]
# ## With your file
#
# The audit keeps your answers in a folder. The cell below runs it on your `FILE`, or else on our table; its report appears in JupyterLab. In a script of your own, call
# `audit_file(file, label)`; and in a terminal,
#
# ```text
# irbl audit labels.csv --label label
# ```

# %% tags=["hide-input"]
file, label, folder = FILE, LABEL, FOLDER
if FILE is None:
    folder = f"example-{'trec' if is_real else 'spam'}-{SEED}"
    file, label = f"{folder}.csv", "label"
    X.assign(label=given).to_csv(file, index=False)

# %% tags=["remove-output"]
audit_own(file, label, folder, batch=BATCH)

# %% [markdown]
# In JupyterLab, the next cell shows the rows one by one, with a button for each class. Each answer is saved at
# once. For a new round, run the cell above and this one again; you need not finish the old one.

# %% tags=["remove-output"]
check_rows(folder)

# %% [markdown]
# Binder forgets its files after a few idle minutes. So before a break, press the next cell's button, which downloads
# your table, your answers and the results as one file. To go on, drag that file (or the folder that Safari makes of it) into the file
# browser, make the same settings, and run all cells. Your result is `corrected.xlsx`; a program should read `corrected.csv`.

# %% tags=["remove-output"]
download_button(file, label, folder)

# %% [markdown]
# You can also [answer in a spreadsheet](../book/api/audit.md).
#
# ## Exercise
#
# Forget which rows were targeted. What rate do you get by counting errors on all the checked rows? And what
# does `audit(X, given, verified=verified)` say?


# %% tags=["solution"]
@solution
def exercise():
    is_checked = verified.notna()
    pooled = (given != verified)[is_checked].mean()
    careless = audit(X, given, verified=verified, random_state=SEED)
    gives_a_rate = careless.error_rate["estimate"].notna().all()
    outcome = "does not notice here" if gives_a_rate else "notices, and gives no rate"
    say(
        f"The pooled rate is {pooled:.0%}, and the true one {(given != truth).mean():.0%}: the targeted rows were picked for being "
        f"wrong. The audit tests whether the rows that it takes for random hold more than their share of the suspects. It {outcome}. "
        "With few targeted rows the test can miss, which is why the audit's folder records how each row was chosen."
    )
    if DEFAULTS:
        assert pooled > (given != truth).mean() + 0.1
        assert not gives_a_rate
    return {
        "pooled": Answer(
            pooled, "Compare given with verified, on the rows where verified is not missing.", 0.01
        ),
        "gives_a_rate": Answer(
            gives_a_rate, "Look at the estimate in the new report's error_rate."
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    pooled=...,  # the share of wrong labels among all checked rows
    gives_a_rate=...,  # does the audit still give one? "yes" or "no"
)
