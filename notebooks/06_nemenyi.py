# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 2: is the ranking significant?
#
# The paper *ranks* the methods
# on each set, and tests whether the mean ranks differ by more than chance. Which differences pass?
#
# > **You will be able to** test whether one method beats another over many data sets.
# > **You need** [Table 2](05_table2.ipynb), and p-values. **It takes** about 25 minutes.

# %% tags=["parameters"]
ALPHA = 0.05  # the risk of declaring a difference where there is none: from 0.0001 to 0.5

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy.stats import chi2, studentized_range

from helpers import Answer, Number, check_settings, expect, say, show, show_table, solution
from irbl_lib import stats
from irbl_lib.experiments import Grid, nemenyi, read_runs, run_grid, table2
from irbl_lib.experiments.published import nodet
from irbl_lib.plots import critical_difference, label, new_figure

check_settings(globals(), ALPHA=Number(0.0001, 0.5))
DEFAULTS = ALPHA == 0.05

# %% [markdown]
# ## Ranks by hand
#
# Three methods score (80, 79, 70) on one set, (91, 90, 85) on another, and (60, 75, 55) on a third. The second
# has the best mean, thanks to one set. But the ranks are (1, 2, 3), (1, 2, 3) and (2, 1, 3), so the first has the
# best **mean rank**, $4/3$.
#
# ## Friedman and Nemenyi from nothing
#
# Rank $k$ methods on each of $N$ sets. If all were alike, each mean rank $\bar r_j$ would be near $(k + 1)/2$.
# **Friedman's test** measures how far they are from that. By chance alone,
#
# $$\frac{12N}{k(k + 1)} \sum_j \Bigl(\bar r_j - \frac{k + 1}{2}\Bigr)^2$$
#
# is about $\chi^2$ with $k - 1$ degrees of freedom. If it is too large, **Nemenyi's test** says which methods
# differ: those whose mean ranks are further apart than the **critical difference**
#
# $$\mathrm{CD} = w_\alpha \sqrt{\frac{k(k + 1)}{12N}}.$$
#
# We look at every pair, so we must allow for the widest gap that chance makes. That is $w_\alpha$: the range of $k$
# standard normal variables exceeds it with probability $\alpha$. The square root turns it into ranks.


# %%
def friedman_nemenyi(scores):  # one row for each data set, one column for each method
    n, k = scores.shape
    mean_ranks = scores.rank(axis=1, ascending=False).mean()
    unit = np.sqrt(k * (k + 1) / (12 * n))
    statistic = (((mean_ranks - (k + 1) / 2) / unit) ** 2).sum()
    p_value = chi2.sf(statistic, k - 1)
    return mean_ranks, p_value, unit * studentized_range.ppf(1 - ALPHA, k, np.inf)


# %% [markdown]
# A method's score on a set is its mean accuracy over all $p$ and $q$. On the authors' result files, our function
# agrees with the library's, which also corrects Friedman's statistic for ties; there are none here.

# %%
authors = pd.read_csv("results/table2/published_by_the_authors.csv")
scores = nemenyi.scores(authors, "ncar")
mean_ranks, p_value, difference = friedman_nemenyi(scores)

library = stats.nemenyi(scores, ALPHA)
assert np.allclose(mean_ranks.sort_values(), library.mean_ranks)
assert np.allclose([p_value, difference], [library.p_value, library.critical_difference], atol=0)

# %% [markdown]
# ## The authors' ranks
#
# In each diagram, better methods are further left. A thick bar joins methods that the test *cannot* tell apart.
# Compare the authors' own drawings for
# [NCAR](https://raw.githubusercontent.com/pierrenodet/irbl/7deca99cd4d8247f5a88f34140c92fb867a4045c/results/ncar-cd.png) and
# [NNAR](https://raw.githubusercontent.com/pierrenodet/irbl/7deca99cd4d8247f5a88f34140c92fb867a4045c/results/nnar-cd.png).


# %%
def tested(summary):
    return {n: stats.nemenyi(nemenyi.scores(summary, n), ALPHA) for n in ("ncar", "nnar")}


theirs = tested(authors)


# %% tags=["hide-input"]
def diagrams(results, caption, source):
    panels, alts = [], []
    for noise, result in results.items():
        figure, ax = new_figure(size=(4.2, 2.5))
        critical_difference(result, ax).set_title(noise.upper(), loc="left")
        panels.append(figure)
        alts.append(
            f"{noise.upper()}, best first: {', '.join(map(label, result.mean_ranks.index))}."
        )
    show(panels, caption, alts, source=source)


diagrams(theirs, "Figure 2, from their result files: twenty sets, one seed.", "theirs")
off = max((theirs[noise].mean_ranks - nodet.RANKS[noise]).abs().max() for noise in theirs)
say(
    f"Measured from the pixels, their drawings differ from these mean ranks by {off:.3f}. They show a critical difference of "
    f"{nodet.CRITICAL_DIFFERENCE:.2f}, and our formula gives {difference:.2f} for their twenty sets at $\\alpha = {ALPHA:g}$."
)
assert off < 0.003
if DEFAULTS:
    assert abs(difference - nodet.CRITICAL_DIFFERENCE) < 0.003
    assert theirs["ncar"].groups[0] == ("irbl", "mixed", "glc")
    assert theirs["nnar"].groups == (("glc", "mixed", "rll", "trusted"),)

# %% [markdown]
# At $\alpha = 0.05$, IRBL stands alone under NNAR. Under NCAR, the test does not separate it from mixing or from
# GLC. The paper's conclusion is duly careful: it claims a significant lead over *some* methods.
#
# ## Our ranks
#
# We rank a run made here, on five sets, and then the stored run of [Table 2](05_table2.ipynb).

# %%
fresh = run_grid(Grid(["breast", "diabetes", "german", "musk", "spam"]), progress=False)
just_run = tested(table2.summarise(fresh, table2.BEST))
runs = read_runs("results/table2")
best, last = table2.summarise(runs, table2.BEST), table2.summarise(runs, table2.LAST)
ours = tested(best)
same_sets = tested(authors[authors["dataset"].isin(runs["dataset"])])

# %% tags=["hide-input"]
n = runs["dataset"].nunique()
diagrams(just_run, f"Figure 2 at the best epoch, just computed: {table2.coverage(fresh)}.", "ours")
diagrams(
    ours,
    f"Figure 2 at the best epoch. {n} sets, {runs['seed'].nunique()} seeds; the stored run. The critical difference is "
    f"{ours['ncar'].critical_difference:.2f} here: the fewer the sets, the larger it is.",
    "ours",
)
for noise in ours:
    columns = {
        "their drawing": nodet.RANKS[noise],
        f"theirs on our {n} sets": same_sets[noise].mean_ranks,
        "ours": ours[noise].mean_ranks,
        "just computed": just_run[noise].mean_ranks,
    }
    ranks = pd.DataFrame(columns).sort_values("ours").rename(index=label).rename_axis(None)
    show_table(ranks, f"Ours beside the authors': mean ranks under {noise.upper()}.", wrap=True)
    gaps = ours[noise].mean_ranks - same_sets[noise].mean_ranks
    expect(gaps.abs().max() <= 0.4, "our ranks are close to the authors'")
    expect(ranks.index[0] == "IRBL", "IRBL ranks first")

# %% [markdown]
# IRBL ranks first in our run too. That is with the paper's learner; [with others](13_when_labels_help.ipynb#The-other-methods), the order changes.
#
# ## A sharper test
#
# Nemenyi's test is cautious, and its verdict on two methods depends on which others are in the race.
# **Wilcoxon's signed-rank test** looks at one pair, and uses the sizes of the differences too.
# **Holm's correction** raises its p-values to allow for making four comparisons. We apply it at the last epoch,
# where no test label has chosen the model.

# %%
pairs = {n: stats.wilcoxon_holm(nemenyi.scores(last, n), ALPHA, against="irbl") for n in ours}

# %% tags=["hide-input"]
tests = pd.concat(pairs).droplevel("first")
shown = pd.DataFrame(
    {
        "lead": tests["difference"].map("{:.1f}".format),
        "sets won": tests["higher"],
        "p-value": tests["p_holm"].map("{:.4f}".format) + np.where(tests["significant"], " *", ""),
    }
)
show_table(
    shown.set_axis([f"{noise.upper()}, {label(rival)}" for noise, rival in tests.index]),
    f"Ours: IRBL against each rival at the last epoch, on {n} sets. A star marks significance at {ALPHA:g}.",
    wrap=True,
)
lines = []
for noise, result in ours.items():
    behind = result.mean_ranks - result.mean_ranks["irbl"]
    by_ranks = behind.index[behind > result.critical_difference]
    by_pairs = tests.loc[noise].query("significant and difference > 0").index
    first, second = (", ".join(map(label, each)) or "none" for each in (by_ranks, by_pairs))
    lines.append(
        f"- Under {noise.upper()}, the paper's score and test put IRBL ahead of: {first}. "
        f"At the last epoch, Wilcoxon's puts it ahead of: {second}."
    )
say("\n".join(lines))
if DEFAULTS:
    expect(tests.loc["nnar", "significant"].all(), "IRBL beats every rival under NNAR")

# %% [markdown]
# ## What it means
#
# With the paper's learner and $\alpha = 0.05$, **under NNAR IRBL beats every rival, GLC and RLL included**, even at the last epoch.
# That is on average: where the labels are good, mixing beats it. Under NCAR its
# case is weaker. A bar or a missing star does not say that two methods are equal, only that these data sets are too few
# to order them.
#
# ## Exercise
#
# How many data sets would the authors' NCAR ranks of IRBL and mixed need, in order to differ? Then apply
# `friedman_nemenyi` to those two columns of `scores` alone. Why do methods outside a pair matter to its test?


# %% tags=["solution"]
@solution
def exercise():
    gap = mean_ranks["mixed"] - mean_ranks["irbl"]
    needed = int(len(scores) * (difference / gap) ** 2) + 1  # CD shrinks as 1 / √N
    alone, _, smaller = friedman_nemenyi(scores[["irbl", "mixed"]])
    gap_alone = alone["mixed"] - alone["irbl"]
    assert friedman_nemenyi(scores.sample(needed, replace=True, random_state=0))[2] < gap
    assert (
        friedman_nemenyi(scores.sample(max(needed - 1, 1), replace=True, random_state=0))[2] >= gap
    )
    say(
        f"A gap of {gap:.2f} needs {needed} sets. Alone, the two are {gap_alone:.2f} apart, against a critical difference of "
        f"{smaller:.2f}. Other methods widen the gap whenever they fall between the two, and they widen the critical difference "
        "through $k$. The two effects need not cancel."
    )
    return {
        "sets_needed": Answer(
            needed, "The critical difference shrinks as one over the root of the number of sets.", 1
        ),
        "gap_alone": Answer(
            gap_alone,
            "The function returns the mean ranks first. Subtract IRBL's from mixed's.",
            0.01,
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    sets_needed=...,  # at the ALPHA of the settings
    gap_alone=...,  # between the two mean ranks, with no other method
)
