# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 1: the data sets
#
# The paper tests IRBL on twenty tables of numbers, each with two classes. Do we hold the same data?
# [The data page](../book/data.md) gives sources and credits.
#
# > **You will be able to** tell whether a data set is the one that a paper used.
# > **You need** nothing. **It takes** about 10 minutes.

# %% tags=["parameters"]
DOWNLOAD = False  # False or True; True fetches the sets that are not at hand

# %% tags=["hide-input"]
import pandas as pd

from helpers import Answer, OneOf, check_settings, expect, say, show_table, solution
from irbl_lib import datasets
from irbl_lib.experiments import PAPER_SETS, Dataset, obtainable, table1
from irbl_lib.experiments.published import nodet

check_settings(globals(), DOWNLOAD=OneOf([False, True]))

# %% [markdown]
# ## Measure what is at hand
#
# The paper prints three numbers for each set: its rows, its columns, and the share of its smaller class, the
# **minority**. We measure the same. A set that is not on this computer is read from the **stored run**: the
# results of the full experiments, which are kept with the book.

# %%
names = [name for name in PAPER_SETS if (obtainable if DOWNLOAD else datasets.at_hand)(name)]
fresh = pd.concat([table1.measure([Dataset.load(name)]) for name in names])
stored = pd.read_csv("results/table1/table1.csv", index_col="dataset")
ours = fresh.combine_first(stored)[fresh.columns]

# %% tags=["hide-input"]
shown = ours.round(1).map("{:g}".format).rename(columns={"minority": "minority %"})
shown.index = [name if name in names else f"{name} *" for name in shown.index]
show_table(shown, "Ours: Table 1, measured. A star marks a set that is read from the stored run.")
shared = fresh.index.intersection(stored.index)
assert (fresh.loc[shared] - stored.loc[shared]).abs().max(axis=None) < 1e-3

# %% [markdown]
# ## Where the two differ
#
# The paper gives the minority mostly in whole points, so we let that column differ by one.

# %%
printed = nodet.TABLE1
gap = (ours - printed.loc[ours.index]).abs()
differs = gap > pd.Series({"rows": 0, "columns": 0, "minority": 1})

# %% tags=["hide-input"]
reasons = {
    ("ad", "rows"): "one more in the file",
    ("adult", "columns"): "run in a binary encoding",
    ("eeg", "rows"): "a digit is lost in print",
    ("eeg", "columns"): "one more in the file",
    ("german", "columns"): "run in a numeric encoding",
    ("musk", "columns"): "print counts two names and the label",
    ("phishing", "columns"): "run in a binary encoding",
    ("svmguide1", "columns"): "swapped with svmguide3",
    ("svmguide3", "columns"): "swapped with svmguide1",
    ("sylva", "columns"): "published in two widths",
}
cells = [cell for cell, is_off in differs.stack().items() if is_off]
rows = [(" ".join(c), f"{printed.at[c]:g}", f"{ours.at[c]:g}", reasons.get(c, "")) for c in cells]
show_table(
    pd.DataFrame(rows, columns=["", "printed", "ours", "our reading"]),
    "Ours beside the authors': every cell in which print and data disagree.",
    index=False,
    wrap=True,
)
known = gap.loc[stored.index]
lacking = ", ".join(printed.index.difference(stored.index))
say(
    f"The stored run has {len(stored)} of the {len(printed)} sets{lacking and f', and lacks {lacking}'}. The class shares that we measured agree within "
    f"{known['minority'].max():.1f} points, and {(known[['rows', 'columns']] > 0).sum().sum()} printed sizes differ."
)
assert set(reasons) - {("sylva", "columns")} <= set(cells)
expect(known["minority"].max() <= 1, "the class shares agree")
expect(set(cells) <= set(reasons), "each difference has a known cause")

# %% [markdown]
# ## What it means
#
# The class shares agree and each difference in size has a plain cause, so these are the paper's sets.
# Nothing stands in for a set that the stored run lacks: [`make twenty`](../book/running.md#All-twenty-sets) adds those.
#
# ## Exercise
#
# The paper trains on 80% of a set, and trusts as little as $p = 0.02$ of that. From the table `ours`, how many
# trusted rows of the minority class does `breast` have? And `web`? Which has more for each of its columns?


# %% tags=["solution"]
@solution
def exercise():
    few = 0.8 * 0.02 * ours["rows"] * ours["minority"] / 100
    each = few / ours["columns"]
    assert few["breast"] < 5 < few["web"]
    assert each["web"] < each["breast"] < 1
    say(
        f"About {few['breast']:.0f} for `breast` and {few['web']:.0f} for `web`: {each['breast']:.2f} and {each['web']:.2f} for each "
        "column. The large set is no better off, as it is wide and lopsided. In both, $f_T$ has more coefficients "
        "than examples of the minority; and `breast` has too few to put one in each of calibration's five folds."
    )
    return {
        "breast": Answer(
            few["breast"], "The minority is given in per cent, and only 80% of the rows train.", 1
        ),
        "web": Answer(
            few["web"], "The minority is given in per cent, and only 80% of the rows train.", 1
        ),
        "more_per_column": Answer("breast", "Divide each count by the number of columns."),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    breast=...,  # trusted rows of the minority class
    web=...,  # the same
    more_per_column=...,  # "breast" or "web"
)
