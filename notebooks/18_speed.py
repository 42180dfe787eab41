# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed and memory
#
# [Table 2](05_table2.ipynb) takes some twenty thousand fits for each seed. How long do they take, and what
# makes them fast? `make benchmark BENCHMARKS=speed` measures everything on this page, in about a quarter
# of an hour.
#
# > **You will be able to** estimate the time and memory of a run.
# > **You need** NumPy. **It takes** about 10 minutes.

# %% tags=["parameters"]
SHAPES = ["spam", "ad", "web", "ijcnn1"]  # one or more of the sets named under "The whole grid"

# %% tags=["hide-input"]
import json
from pathlib import Path

import numpy as np
import pandas as pd

from helpers import Answer, SomeOf, check_settings, say, show_table, solution

stored = Path("results/benchmark-speed")
learners, grid, growth, compilation = (
    pd.read_csv(stored / f"{name}.csv", index_col=0)
    for name in ("learners", "grid", "growth", "compilation")
)
settings = json.loads((stored / "manifest.json").read_text())["settings"]
check_settings(globals(), SHAPES=SomeOf(list(learners.index)))
DEFAULTS = SHAPES == ["spam", "ad", "web", "ijcnn1"]
say(f"All figures are from the stored run, made on: {settings['hardware']}.")

# %% [markdown]
# On that shared machine, times vary twofold.
#
# ## One fit
#
# The paper's learner makes 20 passes over the rows, in batches of 24. Three programs make those passes, on one core each: our `SGDLogistic`, scikit-learn's `SGDClassifier`,
# and a plain PyTorch loop (`Linear`, `DataLoader`, `optim.SGD`). Each time is the least of three.

# %%
seconds = learners.loc[SHAPES, ["SGDLogistic", "SGDClassifier", "PyTorch"]]
ratios = seconds.div(seconds["SGDLogistic"], axis=0)

# %% tags=["hide-input"]
table = learners.loc[SHAPES, ["rows", "columns"]].assign(ms=1000 * seconds["SGDLogistic"])
table = table.rename(columns={"ms": "ours (ms)"}).join(ratios.iloc[:, 1:].add_suffix(" ÷ ours"))
show_table(
    table.T.rename_axis(columns=None),
    "CPU time of one fit. PyTorch's is extrapolated from one pass of at most "
    f"{settings['sampled_pytorch_steps']} steps. Compilation is not counted: the first fit ever takes "
    f"{compilation['cpu']['empty']:.1f} s, and the first of each later process "
    f"{compilation['cpu']['filled']:.1f} s.",
    0,
)
if DEFAULTS:
    assert ratios["SGDClassifier"].min() >= 4

# %% [markdown]
# ## The whole grid
#
# Next, all of Table 2 for one seed. Our times include everything: reading the files, starting workers,
# calibrating, scoring each pass, and saving the results. PyTorch's is *extrapolated*: its time for a
# sample of steps on each set, multiplied by the steps in the grid, with no fit shared.

# %%
saving = grid.loc["PyTorch loop, extrapolated", "cpu"] / grid.loc["one job", "cpu"]
speed_up = grid.loc["one job", "wall"] / grid.loc["two jobs", "wall"]

# %% tags=["hide-input"]
names = {"cpu": "CPU (s)", "wall": "elapsed (s)", "peak_mb": "peak (MB)"}
show_table(
    grid[list(names)].rename(columns=names).rename_axis(None),
    f"The grid on {len(learners)} sets: {', '.join(learners.index)}.",
    0,
)
say(
    f"The grid costs **{saving:.0f} times less CPU** than the PyTorch loop. Two jobs are "
    f"{speed_up:.2f} times as fast as one."
)
assert saving >= 100
assert grid["identical"].dropna().all()
assert grid["peak_mb"]["one job"] < 1000

# %% [markdown]
# The three ways of running it give identical results. No worker needs more memory than the run with one job.
#
# ## Larger data
#
# Last, one setting of the grid with all seven methods, on synthetic data: with the columns of `ijcnn1` and
# more and more rows, and in the shape of `hiva`, the widest of the paper's sets. If memory grows linearly,
# each further row costs the same.

# %%
longer = growth.loc["ijcnn1"]
bytes_per_row = 1e6 * np.diff(longer["peak_mb"]) / np.diff(longer["rows"])

# %% tags=["hide-input"]
table = growth.drop(columns="times").rename(columns=names)
show_table(table, "Synthetic data, each in a process of its own.", 1, index=False)
say(
    f"Each further row costs between {bytes_per_row.min():.0f} and {bytes_per_row.max():.0f} bytes."
)
assert bytes_per_row.max() < 1.5 * bytes_per_row.min()
assert growth.loc["hiva", "peak_mb"] < 2000

# %% [markdown]
# ## Why it is fast
#
# A step is only a few thousand multiplications, so PyTorch spends nearly all of it on bookkeeping, while our whole fit is one compiled call. And the methods of a grid share
# every fit that they have in common. What remains is mostly the time to read rows from memory, and scikit-learn's checks of the input.
#
# ## Exercise
#
# You have 8,000 MB of memory. About how many rows of 22 columns can one job take? Draw a line through the
# first three rows of the last table, and test it on the fourth before you trust it.


# %% tags=["solution"]
@solution
def exercise():
    slope, intercept = np.polyfit(longer["rows"].iloc[:3], longer["peak_mb"].iloc[:3], 1)
    fourth = longer.iloc[3]
    predicted = intercept + slope * fourth["rows"]
    millions = (8000 - intercept) / slope / 1e6
    say(
        f"About {millions:.0f} million rows. The line's intercept, {intercept:.0f} MB, is what the imports take, and its slope is "
        f"the cost of a row. For the fourth size it predicts {predicted:.0f} MB, and we measured {fourth['peak_mb']:.0f} MB."
    )
    assert abs(predicted / fourth["peak_mb"] - 1) < 0.1
    return {
        "millions_of_rows": Answer(
            millions,
            "The table is `longer`. Fit peak_mb against rows with np.polyfit, and solve for 8000.",
            0.1 * millions,
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    millions_of_rows=...,  # that fit into 8,000 MB
)
