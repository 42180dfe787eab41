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
# [the last step](#With-your-file). On Binder, first drag the file into the file browser on the left. Binder is a public
# service: for confidential data, use your own computer.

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

from irbl_lib import audit, check_rows, datasets, noise
from irbl_lib._chapters import (
    ANY_SEED,
    Answer,
    Name,
    Whole,
    audit_own,
    check_settings,
    download_button,
    solution,
)
from irbl_lib.experiments import obtainable
from irbl_lib.plots import colour, new_figure, say, show, show_table
from irbl_lib.stats import half_width

check_settings(
    globals(),
    FILE=Name(may_be_none=True),
    LABEL=Name(),
    FOLDER=Name(),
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
# *counting* them. The count stays at 200, of which 90 are found and 110 remain:
#
# $$\text{left} = \text{rate} \times \text{rows} - \text{found}.$$
#
# So each round has **random** rows, which give the rate, and **targeted** rows, which give most of the
# corrections. Both teach a model. And a checked row keeps both labels, the **given** and the **verified**
# one: overwrite the first, and nothing is left to count.
#
# ## Three rounds on real labels
#
# Our table holds questions. Hand-written rules have labelled each with the kind of answer that it asks for,
# such as a person or a place. People have labelled them too, and we look their label up when the audit
# asks for a row. (Without a network, mail with simulated errors stands in.)

# %% tags=["hide-input"]
is_real = obtainable("trec")
data = datasets.load("trec" if is_real else "spam")
if not is_real:
    data.given = pd.Series(noise.cccn(data.target, (0.1, 0.35), random_state=1))
rows = data.given.dropna().sample(2000, random_state=SEED).index
X, given, truth = data.data.loc[rows], data.given[rows], data.target[rows]
say(f"{len(X):,} rows of `{'trec' if is_real else 'spam'}`. {data.credit}.")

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
# We know every true label, so we can mark the audit's work.

# %% tags=["hide-input"]
wrong, rounds = given != truth, [1, 2, 3]
said = pd.DataFrame([each.corrected_error * len(X) for each in history], rounds)
still_wrong = [(each.corrected["corrected"] != truth).sum() for each in history]
unfound = [wrong[each.corrected["source"] != "verified"].sum() for each in history]
figure, ax = new_figure(size=(4.6, 3.2))
ax.fill_between(rounds, said["low"], said["high"], color=colour("auto"), alpha=0.15, linewidth=0)
ax.plot(rounds, unfound, "^--", color=colour("glc"), label="with the checks alone")
ax.plot(rounds, still_wrong, "k.-", label="with its suggestions too")
ax.plot(said["estimate"], "*-", color=colour("auto"), label="its own count of those, with interval")
ax.set(xlabel="round", ylabel="labels still wrong", xticks=rounds, ylim=(0, None))
ax.legend(frameon=False, loc="lower left")
show(
    figure,
    "How many labels are still wrong after each round, and how many the audit says there are.",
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
# **The rates** are counted on the random rows, so they hold whatever made the errors. Each round draws those
# rows from all that are not yet in the sample, even the targeted ones, which are then checked already.
# Leaving them out would leave the sample short of errors.

# %%
sample = verified.notna() & ~targeted
rate = (given != verified)[sample].mean()
left = rate * len(X) - (given != verified)[verified.notna()].sum()
assert np.isclose(max(left, 0), report.error_rate["estimate"]["unverified"] * verified.isna().sum())

# %% [markdown]
# **The suspects** come from a model of the true class $k$, given the columns $x$ and the label $j$:
#
# $$\begin{gathered} P(k \mid x, j) \propto \\ f_V(k \mid x)^a \, f_G(k \mid x)^b \, r_{jk}^{\,c} \, e^{d\,[k = j] + e_k}. \end{gathered}$$
#
# Here $f_V$ is learned from the verified labels and $f_G$ from the given ones, each without the row in
# question, and $r_{jk}$ says how much likelier class $k$ is among verified rows labelled $j$ than among all.
# The exponents are fitted on the verified rows. Targeted rows may take part: they were picked by $x$ and
# $j$, which leaves $P(k \mid x, j)$ as it is. All this is done twice, with a logistic regression and with
# randomised trees, and the two results are blended by their errors on the verified rows. Trees are not shown
# free text. A last model, `report.model`, learns from the blend on every row.
#
# A label is replaced only if another class is over 60% likely, and such replacements mend clearly more
# verified rows than they break.
#
# **What is still wrong** is counted as the rate is. Each verified row is corrected as if no one had checked
# it, by models that never saw it, and the random rows show how often that fails.
#
# ## How far to trust it
#
# [The chapter on real noise](16_real_noise.ipynb) measures the audit on six sets, five of them text. The
# figures here are from the stored runs of `irbl benchmark tables` and `irbl benchmark rounds`.
#
# ### The suspects, on tables of numbers
#
# Neither a linear model nor trees suit every table, and the blend does about as well as whichever does. We
# take at most 2,000 rows of each table, and verify a tenth. The wrong labels are of two kinds: 15% *flipped*
# at random, or all given by a *rule* that asks two questions about the columns. The score is the **average
# precision**: go down the suspects, note at each wrong label the share of those so far that were wrong, and
# take the mean. The rival is [cleanlab](https://github.com/cleanlab/cleanlab), with the verified labels
# corrected and the better of our two learners on each table. We designed the blend on these tables, with
# other seeds.

# %%
tables = Path("results/benchmark-tables")
runs = pd.read_csv(tables / "ranking.csv")
precision = 100 * runs.groupby(["noise", "dataset"]).mean()
precision["cleanlab"] = precision[["cleanlab_linear", "cleanlab_trees"]].max(axis=1)
over_better = precision["both"] - precision[["linear", "trees"]].max(axis=1)
over_cleanlab = (precision["both"] - precision["cleanlab"]).unstack("noise")

# %% tags=["hide-input"]
for kind, words in {"flipped": "flipped labels", "rule": "a rule's labels"}.items():
    table = precision.loc[kind, ["linear", "trees", "both", "cleanlab"]].rename_axis(None)
    table.loc["mean"] = table.mean()
    show_table(
        table, f"Average precision (%) with {words}, over {runs['seed'].nunique()} seeds.", 1
    )


def lead(kind):
    points = over_cleanlab[kind]
    return f"{points.mean():+.1f}\xa0±\xa0{half_width(points):.1f}".replace("-", "−")


seconds = pd.read_csv(tables / "cost.csv")
ratio = seconds["audit"] / seconds["cleanlab"]
say(
    f"On no table is the blend more than {-over_better.min():.1f} points behind the better learner. With "
    f"flipped labels it is level with cleanlab, at {lead('flipped')} points over tables. With a rule's it "
    f"leads by {lead('rule')}: a model learns a rule's mistakes, and only verified rows show them. It takes "
    f"{ratio.min():.1f} to {ratio.max():.1f} times as long as cleanlab's `CleanLearning` with the two learners."
)
assert over_better.min() > -3
assert abs(over_cleanlab["flipped"].mean()) < half_width(over_cleanlab["flipped"])
assert over_cleanlab["rule"].mean() > half_width(over_cleanlab["rule"])

# %% [markdown]
# ### The intervals
#
# A 95% interval should hold the truth in 95% of runs: that share is its **coverage**. First the rates, which
# depend on no learner. Beside the six real sets stand [NCAR and NNAR](01_biquality.ipynb), a rule's labels,
# and *plausible* errors, which are drawn from $P(y \mid x)$ and so leave no trace in the table.
# Each run draws its rows anew from one table; the scores that pick its targeted rows come from a single fit.

# %%
stored = Path("results/benchmark-rounds")
coverage = pd.read_csv(stored / "coverage.csv", index_col=["dataset", "rounds"])
lowest = coverage[["given", "unverified", "classes"]].groupby("dataset", sort=False).min()
results = pd.read_csv(tables / "result.csv").eval("holds = low <= actual <= high")

# %% tags=["hide-input"]
widest = coverage["over_wilson"].groupby("dataset").max()
table = (100 * lowest).set_axis(["all", "unchecked", "by class"], axis=1).assign(width=widest)
show_table(
    table.rename_axis(None),
    f"Coverage (%) of the rate among all labels, among the unchecked ones, and in each class, over "
    f"{coverage['runs'].min()} runs: the lower of that after one round and after three. A width of 1 is that "
    "of Wilson's interval, the usual one for a counted share.",
    digits=1,
)
groups = results.groupby(["noise", "rounds"])
table = 100 * groups[["estimate", "actual", "holds"]].mean()
show_table(
    table.set_axis(["reported", "true", "coverage"], axis=1),
    f"The share still wrong after the corrections (%), with the default learners. Each line has "
    f"{groups.size().min()} runs, spread over the tables above: at most 1,000 rows, a twentieth of them with "
    "no label, and 100 rows a round.",
    digits=1,
)
assert lowest.min(axis=None) >= 0.93
assert table["holds"].min() >= 93

# %% [markdown]
# The intervals need random rows to be random. The audit tests that, and gives no rate if they hold too many
# suspects or too many of one label.
#
# ### A checker who slips
#
# The audit takes every answer as true, so each slip counts as a wrong label. An answer that the models did not
# expect goes into `report.recheck`, and the next sheet asks for that row again, without the first answer.
# The later answer stands. An error that the checker shares with the given label and the models is never found.

# %% tags=["hide-input"]
slips = pd.read_csv(tables / "slips.csv")
totals, held = slips.groupby("dataset").sum(), slips.mean(numeric_only=True)
caught, listed = totals["caught"] / totals["slips"], totals["listed"] / totals["slips"]
say(
    f"Rechecking catches most slips. On the tables with flipped labels, we verified a fifth of the rows, and "
    f"let 4% of all answers slip at random. Depending on the table, the list held {caught.min():.0%} to "
    f"{caught.max():.0%} of the slips, and was {listed.min():.1f} to {listed.max():.1f} times as long as their "
    f"number. Over {len(slips)} runs, rechecking took the rate's coverage from {held['rate_before']:.0%} to "
    f"{held['rate_after']:.0%}, and that of the share still wrong from {held['result_before']:.0%} to "
    f"{held['result_after']:.0%}."
)
assert caught.min() > 0.5

# %% [markdown]
# ### A table that changes
#
# Between rounds you may sort, append and delete rows. New rows may be worse than the old, so until they have
# their share of the sample, the interval allows for anything in them. If you delete the rows found wrong, or
# paste the answers over their labels, the old labels still count: the unchecked rows are no cleaner for it.
# And if the sample no longer speaks for the table, there is no rate until a new one is checked.

# %% tags=["hide-input"]
changes = pd.read_csv(stored / "changes.csv", index_col=["change", "rounds_since"])
shown = 100 * changes[["given", "unverified"]].min(axis=1).where(changes["has_rate"] > 0.5)
table = shown.unstack(sort=False).set_axis(["at once", "a round later"], axis=1).rename_axis(None)
show_table(
    table,
    f"Coverage (%) of the rate after a change, in {changes['runs'].min()} runs on simulated tables of 1,000 "
    "rows that had two rounds. Of the labels, 15% are wrong; of worse rows, half. A dash means that the audit "
    "mostly gives no rate.",
    digits=1,
)
assert table.min(axis=None) >= 93

# %% [markdown]
# ### Time and memory

# %% tags=["hide-input"]
cost = pd.read_csv(stored / "cost.csv", index_col="call")["ratio"]
growth = pd.read_csv(stored / "growth.csv")
hardware = json.loads((stored / "manifest.json").read_text())["settings"]["hardware"]
growth = growth.assign(rows=growth["rows"].map("{:,}".format), GB=growth.pop("peak_mb") / 1000)
show_table(
    growth,
    f"The default audit on simulated rows of 20 numbers, or of one short text. One thread of {hardware}.",
    digits=1,
    index=False,
)
say(f"With boosting as its learner, an audit costs {cost['verified']:.1f} times `CleanLearning`.")

# %% [markdown]
# ### If the old labels are lost
#
# In the IRBL paper's setting, a trusted row shows its true label only. `audit(X, y, sample_quality=mask)`
# then has to *infer* the rates. The untrusted rows labelled $j$ are a mixture of the true classes, and the
# trusted rows show what each class looks like to a model; so a linear system gives the mixture's
# proportions. This fails where counting does not:

# %% tags=["hide-input"]
inferred = pd.read_csv("results/benchmark-audit/coverage.csv", index_col="world").rename_axis(None)
table = pd.DataFrame({"coverage (%)": 100 * inferred["coverage"], "width": inferred["over_wilson"]})
show_table(
    table,
    "Inferred rates of each class, on simulated tables. From the stored run of irbl benchmark audit.",
    1,
    wrap=True,
)
say(f"With boosting, this call costs {cost['sample_quality']:.1f} times `CleanLearning`.")
assert (
    inferred["coverage"]["plausible errors"]
    < 0.5
    < inferred["coverage"].drop("plausible errors").min()
)

# %% [markdown]
# ## With your file
#
# The audit keeps your answers in a folder. Each time it reads those that you have given, reports, and chooses
# the next rows. The cell below runs it on your `FILE`, or else on our table. In a script of your own, call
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
# once. When you have done them, run the cell above and this one again.

# %% tags=["remove-output"]
check_rows(folder)

# %% [markdown]
# Binder forgets its files after a few idle minutes. So before a break, pack your table and your answers into
# one file, and download it. To go on, drag that file into the file browser, make the same settings, and run
# all cells. When the report says that you can stop, your result is `corrected.csv`, in the folder and in that file.

# %% tags=["remove-output"]
download_button(file, folder)

# %% [markdown]
# On your own computer, you can instead fill in `round-1.xlsx` from the folder with a spreadsheet.
# [The audit's page](../book/api/audit.md) has every option: for rare classes, groups, text and new rows.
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
        f"wrong. The audit tests whether its random rows hold too many doubtful ones. It {outcome}. "
        "With few targeted rows the test can miss, which is why the folder keeps a record."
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
