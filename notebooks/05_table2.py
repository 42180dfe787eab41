# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 2: accuracy on all the sets
#
# This is the paper's main result: five methods, two noise models and four trusted shares. Do we get
# the same numbers?
#
# > **You will be able to** read the paper's main table, and tell a real lead from chance.
# > **You need** [the protocol](04_figure1.ipynb). **It takes** about 25 minutes.

# %% tags=["parameters"]
FRESH_SETS = ["breast", "diabetes", "german", "musk", "spam"]  # run here: one or more of these

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

from helpers import Answer, SomeOf, check_settings, expect, say, show, show_table, solution
from helpers.summaries import single_set_gaps
from irbl_lib import SGDLogistic, datasets
from irbl_lib.experiments import Grid, obtainable, read_runs, run_grid, table2
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.experiments.published import nodet
from irbl_lib.experiments.table2 import BEST, LAST, summarise
from irbl_lib.plots import label, line_style, new_figure

check_settings(globals(), FRESH_SETS=SomeOf(["breast", "diabetes", "german", "musk", "spam"]))
METHODS = nodet.METHODS


def show_cells(cells, caption):
    """One row for each noise and p, in a form that can fold on a phone."""
    if "deviation" in cells:
        cells = cells["mean"].map("{:.2f}".format) + cells["deviation"].map(" ±{:.2f}".format)
    cells = cells[METHODS].rename(columns=label).rename_axis(columns=None)
    show_table(cells.set_axis([f"{n.upper()} {p}" for n, p in cells.index]), caption, wrap=True)


# %% [markdown]
# ## How a cell is made
#
# The five methods are trusted-only, mixed, and [IRBL, GLC and RLL](02_reweighting.ipynb).
# Run [the protocol](04_figure1.ipynb) on a few sets, and pick out one method, set, noise and $p$. It has one
# accuracy for each of the eleven qualities.

# %%
fresh = run_grid(Grid(FRESH_SETS, seeds=[0]), progress=False)
one = f"dataset == '{FRESH_SETS[0]}' and method == 'irbl'"
one += " and noise == 'ncar' and p == 0.1 and seed == 0"
accuracies = 100 * fresh.query(one)[BEST]
print(*accuracies.round(1))
print(f"{accuracies.mean():.2f} ± {accuracies.std():.2f}")

# %% [markdown]
# A cell of Table 2 is that mean and that deviation, each averaged over the data sets. So its ± is the spread
# *across qualities*. It is not an error bar: the authors ran one seed. The trusted model does not depend on $q$,
# so its ± comes only from training it afresh each time.

# %% tags=["hide-input"]
just_run = summarise(fresh, BEST)
assert np.allclose(just_run.query(one)[["mean", "deviation"]], accuracies.agg(["mean", "std"]))
show_cells(table2.table(just_run), f"Ours, just computed: Table 2 on {table2.coverage(fresh)}.")
show_cells(
    nodet.TABLE2, "The authors': Table 2 as printed, on twenty sets. Accuracy (%) by noise and p."
)

# %% [markdown]
# ## Errata
#
# The authors publish the test error of every fit, so we can rebuild their table.

# %%
if obtainable("irbl-results"):
    authors = summarise(nodet.runs(), BEST)
else:
    authors = pd.read_csv("results/table2/published_by_the_authors.csv")  # their files, summarised
rebuilt, printed = table2.table(authors)["mean"], nodet.TABLE2["mean"]
misprinted = (rebuilt[METHODS] - printed).abs() > 0.0101

# %% tags=["hide-input"]
clean = rebuilt["clean"].groupby("noise").mean()
say(
    "- The NNAR column for *trusted* repeats the NCAR one. The files give "
    f"{', '.join(f'{value:.2f}' for value in rebuilt.loc['nnar', 'trusted'])}.\n"
    f"- IRBL's overall mean is printed as {nodet.TABLE2_LAST_ROW['irbl']:.2f}; its rows average {printed['irbl'].mean():.2f}.\n"
    f"- The clean accuracy is printed as {nodet.CLEAN_ACCURACY:.2f}. The files give {clean['ncar']:.2f} in the NCAR run and "
    f"{clean['nnar']:.2f} in the NNAR run."
)
assert printed.loc["nnar", "trusted"].equals(printed.loc["ncar", "trusted"])
assert misprinted.sum().sum() == misprinted.loc["nnar", "trusted"].sum() == 4
assert list(printed.columns[(printed.mean() - nodet.TABLE2_LAST_ROW).abs() > 0.0101]) == ["irbl"]

# %% [markdown]
# None of this changes the ranking. Noise cannot touch the clean model, so the last gap is chance: it shows how
# far one run can be from another.
#
# ## Like for like
#
# A mean depends on the sets in it, so we do not aim at the printed table. We compare with the authors' results on the
# same sets, under their score: first those of this page, and then [all of our stored run](03_table1.ipynb).

# %%
stored = read_runs("results/table2")
ours = summarise(stored, BEST)
same_sets = authors[authors["dataset"].isin(ours["dataset"])]
difference = (table2.table(ours)["mean"] - table2.table(same_sets)["mean"])[METHODS]

# %% tags=["hide-input"]
n_sets = stored["dataset"].nunique()
origin = f"{n_sets} whole sets, {stored['seed'].nunique()} seeds; the stored run."
sources = {"just computed": just_run, "stored run": ours, "the authors'": authors}
beside = {
    source: each.query("dataset in @FRESH_SETS").groupby("method")["mean"].mean()[METHODS]
    for source, each in sources.items()
}
gap = table2.disagreement(fresh, stored)
show_table(
    pd.DataFrame(beside).T.rename(columns=label).rename_axis(columns=None),
    f"Ours beside the authors': mean accuracy (%) on this page's sets. On the seed that they share, our two runs are within {gap:.2f} points.",
)
assert gap <= 1  # processors round differently
show_cells(table2.table(ours), f"Ours: Table 2 at the best epoch. {origin}")
show_cells(difference, "Ours minus the authors', in points, on the same sets.")
sizes = 0.8 * datasets.catalogue()["rows"][stored["dataset"].unique()]
say(
    f"The sets have {sizes.min():,.0f} to {sizes.max():,.0f} training rows, of which 2% to 25% are trusted."
)
single = single_set_gaps(ours, authors)
say(
    f"Our {difference.size} means over {n_sets} sets are within {difference.abs().max(axis=None):.2f} points of the authors', "
    f"both at the best test epoch. On a single set, against their one seed, the gap is {single.median():.1f} points in the median and {single.max():.1f} at "
    f"most. We compare with their files, from which {misprinted.sum().sum()} printed cells differ."
)
expect(difference.abs().max(axis=None) <= 2, "the means reproduce")

# %% [markdown]
# ## Is the lead real?
#
# The means reproduce, but would IRBL lead on *other* data? More seeds cannot say, since they reuse the same sets.
# So take its lead on each set, and put a 95% interval (Student's) round the mean of those. The lead is *clear*
# if the interval excludes 0.

# %%
leads = {
    title: {rival: lead(stored, "irbl", rival, score, over="dataset") for rival in METHODS}
    for title, score in {"best epoch": BEST, "last epoch": LAST}.items()
}

# %% tags=["hide-input"]
show_table(
    pd.DataFrame(leads).drop("irbl").rename(index=lambda name: f"over {label(name)}"),
    f"Ours: IRBL's lead in points, ± the 95% interval over data sets. {origin}",
)
for column in leads.values():
    far = [column[rival] for rival in ("trusted", "glc", "rll")]
    expect(all(each.ahead for each in far), "IRBL leads trusted-only, GLC and RLL")
    expect(column["mixed"].points < min(each.points for each in far), "mixing comes closest")

# %% [markdown]
# With the paper's learner, IRBL leads trusted-only, GLC and RLL, even at the last epoch, where no test label helps. Plain mixing is
# the rival that comes closest, and the next section shows why.
#
# ## Quality by quality
#
# The paper says that IRBL is the steadiest method, and the best at every level of noise. Table 2 averages over
# $q$, so let us look inside it, in our run and in the authors' own files.

# %%
by_quality = by_method(stored, ["noise", "q"], BEST)
winner = by_method(stored, ["noise", "p", "q"], BEST)[METHODS].idxmax(axis=1)
their_runs = pd.read_csv("results/table2/published_by_quality.csv")  # means over their twenty sets
their_winner = by_method(their_runs, ["noise", "p", "q"], BEST)[METHODS].idxmax(axis=1)
light = stored.query("noise == 'ncar' and q == 0.9")
mixing = lead(light, "mixed", "irbl", BEST, over="dataset")

# %% tags=["hide-input"]
panels, limits = [], (by_quality[METHODS].min(axis=None) - 2, by_quality["clean"].max() + 1)
for noise in ("ncar", "nnar"):
    figure, ax = new_figure(size=(4.2, 3.2))
    for method in METHODS:
        ax.plot(by_quality.loc[noise, method], **line_style(method))
    ax.set(title=noise.upper(), xlabel="quality q", ylabel="accuracy (%)", ylim=limits)
    ax.legend(frameon=False, ncols=2, loc="lower right")
    panels.append(figure)
show(
    panels,
    f"With the paper's learner, IRBL wins where labels are poor, and mixing where they are good. Best epoch, means over p. {origin}",
    "Accuracy against quality. IRBL's curve is nearly flat; the mixed model's starts far below it and ends above.",
)
deviation = table2.table(ours)["deviation"][METHODS].mean()
second = deviation.drop("irbl").idxmin()
steadier = lead(ours.assign(share=ours["deviation"] / 100), second, "irbl", "share", "dataset")
say(
    f"IRBL's deviation over $q$ is {deviation['irbl']:.1f} points; the next steadiest method's ({label(second)}) is {steadier} more. "
    f"IRBL has the best mean in {(winner == 'irbl').sum()} of {len(winner)} settings of noise, $p$ and $q$; in the authors' files, in "
    f"{(their_winner == 'irbl').sum()}. Under NCAR at quality 0.9, mixing leads it by {mixing} points."
)
at_ends = by_quality[METHODS].idxmax(axis=1).unstack()[[0, 1]]
expect(steadier.ahead, "IRBL is the steadiest")
expect(by_quality[METHODS].mean().idxmax() == "irbl", "IRBL is the best on average")
expect(
    (at_ends == ["irbl", "mixed"]).all(axis=None), "IRBL wins on poor labels, and mixing on good"
)
expect(
    table2.table(ours)["mean"].eval("mixed > trusted").xs(0.02, level="p").all(),
    "mixed beats trusted at $p = 0.02$",
)

# %% [markdown]
# ## What it means
#
# The paper's table is sound: a separate implementation gives the same numbers. With its learner, IRBL is the steadiest method,
# and the best on average over the qualities, though not at each of them.
#
# One thing should puzzle you. At $p = 0.02$, learning from labels that are up to half wrong (*mixed*) beats
# learning from correct ones (*trusted*). On a small set, a dozen trusted rows make one batch, so twenty epochs are
# twenty small steps from a random start. [With other learners](13_when_labels_help.ipynb), the picture changes.
#
# ## Exercise
#
# Test that explanation with longer steps. Run `Grid(["breast", "diabetes"], p=[0.02], learner=SGDLogistic(learning_rate=rate, standardise=False))`
# at the paper's rate of 0.005 and at 0.1, and compare `by_method(runs, ["p"])`. Which method gains the most?


# %% tags=["solution"]
@solution
def exercise():
    means = {}
    for rate in (0.005, 0.1):
        grid = Grid(
            ["breast", "diabetes"],
            p=[0.02],
            learner=SGDLogistic(learning_rate=rate, standardise=False),
        )
        means[rate] = by_method(run_grid(grid, progress=False), ["p"]).loc[0.02, METHODS]
    gain = means[0.1] - means[0.005]
    assert gain.idxmax() == "trusted"
    say(
        f"Trusted-only gains {gain['trusted']:.1f} points, IRBL {gain['irbl']:.1f} and mixed {gain['mixed']:.1f}. The trusted rows "
        "were not too few to learn from; the learner had stopped too soon."
    )
    return {
        "gains_most": Answer(
            gain.idxmax(), "Subtract the two rows of accuracies. Which method had the fewest steps?"
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    gains_most=...,  # "trusted", "mixed", "irbl", "glc" or "rll"
)
