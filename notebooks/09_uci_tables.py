# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The UCI tables
#
# Naive Bayes can find the rates of noise in its labels if the attributes are independent within each class. Real
# attributes never quite are. Does the method survive? Denis, Magnan and Ralaivola tried it on tables from the UCI
# repository of data sets. We rerun that experiment from their slides.
#
# > **You will be able to** say which published figures reproduce, and when not to believe an estimated rate.
# > **You need** [naive Bayes under noise](07_identifiability.ipynb), and cross-validation. **It takes** about 35 minutes.

# %% tags=["parameters"]
# The set of the first example: "house_votes", "tic_tac_toe", "hepatitis",
# "breast_cancer_ljubljana", "breast_cancer_wisconsin" or "balance_scale".
DATASET = "tic_tac_toe"
REPETITIONS = 3  # of the whole experiment, on this page: from 1 to 10

# %% tags=["hide-input"]
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, cross_val_predict

from helpers import Answer, OneOf, Whole, check_settings, say, show, show_table, solution
from helpers.uci import (
    accuracy_gaps,
    misses_the_rates,
    name_cells,
    nearest_misprints,
    open_cells,
    rates_apart,
)
from irbl_lib import CCCNNaiveBayes, NaiveBayes, noise
from irbl_lib.experiments.naive_bayes import (
    PAIRS,
    TITLES,
    UCI_SETS,
    independence,
    load_binary,
    uci_runs,
    uci_table,
)
from irbl_lib.experiments.published import denis
from irbl_lib.plots import colour, new_figure
from irbl_lib.stats import half_width

check_settings(globals(), DATASET=OneOf(list(UCI_SETS)), REPETITIONS=Whole(1, 10))
STORED, CCCN, EM = Path("results/naive-bayes"), "NB-CCCN", "NB-CCCN-EM"
SHOWN = list(denis.results().index.unique("dataset"))  # the four sets with published results

# %% [markdown]
# ## The data and the protocol
#
# The slides list six data sets, and give results for the first four.

# %% tags=["hide-input"]
QUESTIONS = [
    "a US representative's party",
    "whether a finished game is a win for X",
    "whether a patient lives",
    "whether a breast cancer returns",
    "whether a breast tumour is benign",
    "which way a scale tips",
]
sets = denis.datasets().loc[list(UCI_SETS)]
extra = pd.Series({name: len(load_binary(name)[1]) for name in UCI_SETS}) - sets["rows"]
show_table(
    sets.assign(**{"to predict": QUESTIONS}).rename(TITLES),
    "The slides' six sets, with the number of values that an attribute takes. "
    f"Our copy of Votes has {extra['house_votes']} more rows.",
    wrap=True,
)
assert not extra.drop("house_votes").any()

# %% [markdown]
# Each set has two classes, 0 and 1. The noise mislabels $\eta^0 = 0.2$ of class 0 and $\eta^1 = 0.5$ of class 1. Four methods are compared:
#
# - **MC** always answers the most common training label.
# - **NB** is plain naive Bayes, which believes the labels.
# - **NB-CCCN** corrects NB for such *class-conditional classification noise*. It works out the two rates from how the attributes go together,
#   by formulas that the slides do not print. So **we cannot test their figures for it**, and set [two versions of our own](07b_estimators.ipynb)
#   beside them. *Pairs* looks at two attributes at a time; our main one also looks at three.
# - **NB-CCCN-EM** starts from NB-CCCN and adjusts the model until it fits the rows no better, by expectation-maximisation (EM).
#
# The slides say little else, but their figures give the protocol away. On Tic-tac-toe, 65% of the rows are in one class, and MC
# scores 0.65 on clean labels but 0.35 on noisy ones. So the noise made the rarer class the commoner label. It does that if class 1 is the
# large one: the label 1 then keeps $0.65 \times 0.5 + 0.35 \times 0.2 \approx 40\%$ of the rows. And the test labels must be clean, since
# against noisy ones MC would score 60%.
#
# The slides do not say how they split the rows; we use ten-fold cross-validation. Here is one run, with one draw of the noise.

# %%
X, y = load_binary(DATASET)
given = noise.cccn(y, denis.RATES, random_state=0)
folds = KFold(10, shuffle=True, random_state=0)
for name, model in {"MC": DummyClassifier(), "NB": NaiveBayes()}.items():
    predicted = cross_val_predict(model, X, given, cv=folds)
    print(f"{name} on {TITLES[DATASET]}: accuracy {np.mean(predicted == y):.3f}")

# %% [markdown]
# Now a few such runs for every set and method, each with new folds and new noise. We stored a hundred.

# %%
runs = pd.read_csv(STORED / "uci-runs.csv")
table = uci_table(runs)  # means, standard deviations, and the published figures
fresh = uci_runs(repetitions=REPETITIONS)
assert np.allclose(fresh.accuracy, runs.query("repetition < @REPETITIONS").accuracy, atol=0.01)

# %% [markdown]
# ## Accuracy

# %% tags=["hide-input"]
SHORT = {PAIRS: "pairs", CCCN: "CCCN", EM: "EM"}
clean, noisy = (table.xs(kind, level="labels").unstack(sort=False) for kind in ("clean", "noisy"))


def beside(ours, theirs, just_run=None):
    """A row of ours for each set, and under it this page's and the slides'."""
    rows = []
    for name in ours.index:
        rows += [ours.loc[name].rename(TITLES[name])]
        if just_run is not None:
            rows += [just_run.loc[name].rename("↳ just computed")]
        if name in SHOWN:
            rows += [theirs.loc[name].rename("↳ slides")]
    return pd.DataFrame(rows).rename(columns=SHORT).rename_axis(columns=None)


for labels, cells in {"clean": clean, "noisy": noisy}.items():
    just_run = uci_table(fresh).accuracy.xs(labels, level="labels").unstack(sort=False)
    show_table(
        beside(cells.accuracy, cells.accuracy_published.drop(columns=PAIRS), just_run),
        f"Accuracy after training on {labels} labels: the mean of our stored runs, that of this page's, and the slides' figure. "
        "CCCN is short for NB-CCCN, and EM for NB-CCCN-EM.",
        digits=3,
    )
assert (clean.accuracy - clean.accuracy_published)["NB"].abs().max() < 0.02
below = (noisy.accuracy[CCCN] < clean.accuracy["MC"] - 0.01)[SHOWN]
assert list(below.index[below]) == ["tic_tac_toe", "hepatitis"]
assert (noisy.accuracy_published[CCCN] > clean.accuracy["MC"])[SHOWN].all()

# %% [markdown]
# On clean labels NB matches the slides, so our protocol is close to theirs. A useful classifier should beat always answering the
# truly commonest class, which is MC in the first table. **Under noise, our NB-CCCN is well below that on Tic-tac-toe and Hepatitis.** Theirs is above it
# on all four sets.
#
# ## Does the correction help?

# %% tags=["hide-input"]
accuracy = runs.pivot(index=["labels", "dataset", "repetition"], columns="method")["accuracy"]
gain = (accuracy[CCCN] - accuracy["NB"]).groupby(["labels", "dataset"]).agg(["mean", half_width])
cells = gain.apply(lambda g: f"{g['mean']:+.3f} ± {g.half_width:.3f}".replace("-", "−"), axis=1)
show_table(
    cells.unstack("labels")
    .loc[list(UCI_SETS)]
    .rename(TITLES)
    .rename_axis(index=None, columns=None),
    "Our NB-CCCN's accuracy minus NB's, with a 95% interval over the runs on that set.",
)
over_sets = gain["mean"]["noisy"].agg(["mean", half_width])
say(
    "Under noise our correction helps on every set, as theirs does on their four. On clean labels ours always costs something, where theirs "
    "gains on three. The gain under noise varies so much that six sets say little about a seventh: its mean is "
    "{:.3f} ± {:.3f}, with a 95% interval over the sets.".format(*over_sets)
)
assert (gain["mean"] > gain.half_width)["noisy"].all()
assert (gain["mean"]["clean"] < 0).all()
assert over_sets["mean"] < over_sets["half_width"]
assert (clean.accuracy_published[CCCN] > clean.accuracy_published["NB"]).sum() == 3

# %% [markdown]
# ## The cells that stay open
#
# A published accuracy may differ from our mean by luck. We call it *open*, or unexplained, if it is over 0.02 away and at most 5
# of our 100 runs get as far. For NB-CCCN we count the runs of our main version, and *pairs* must be over 0.02 away too.

# %% tags=["hide-input"]
still_open = open_cells(STORED.parent)
is_close = accuracy_gaps(table).abs() <= 0.02
close = is_close.rename({"MC": "NB"}).groupby("method").agg(["sum", "size"])
say(
    "Most of the figures that we can test are within 0.02 of ours: {} of {} for MC and NB, ".format(
        *close.loc["NB"]
    )
    + "and {} of {} for NB-CCCN-EM. ".format(*close.loc[EM])
    + f"Of all {len(is_close)} accuracies, {(~is_close).sum()} are further away, and {len(still_open)} are open: {name_cells(still_open)}."
)

# %% [markdown]
# **Plain NB: two misprints?** NB has no formula to guess, yet two of its noisy figures are about 0.1 above ours. So we let each open
# noisy figure change its first decimal, and ask whether it then comes within two standard errors of our mean.

# %% tags=["hide-input"]
digits = nearest_misprints(table, still_open, runs["repetition"].nunique()).droplevel("labels")
shown = digits[["published", "mended", "ours"]].assign(fits=np.where(digits["fits"], "yes", "no"))
show_table(
    shown.set_axis([f"{SHORT.get(m, m)}, {TITLES[name]}" for name, m in digits.index]),
    "The slides' figure, the same with its first decimal mended, and our mean.",
    digits=3,
)
plain = digits.xs("NB", level="method")
say(
    f"Both of NB's figures then fit, and none of NB-CCCN's. Unrelated figures would both fit {plain['chance'].prod():.0%} of the time. "
    "But we chose this test after seeing them, so it suggests misprints and does not prove them: the cells stay open."
)
assert digits["fits"].equals(pd.Series(digits.index.isin(["NB"], "method"), digits.index))

# %% [markdown]
# **NB-CCCN: the rates.** Its model follows from the two rates, so we can leave our formulas out and tell it the rates.

# %% tags=["hide-input"]
told = pd.read_csv(STORED / "rates-given.csv").pivot(index="dataset", columns="rates")["accuracy"]
columns = {
    "our rates": noisy.accuracy[CCCN],
    "true rates": told["true"],
    "rates as the slides print them": told["printed"],
    "published": noisy.accuracy_published[CCCN],
}
told = pd.DataFrame(columns).loc[SHOWN]
show_table(
    told.rename(TITLES).rename_axis(None),
    "NB-CCCN's accuracy under noise, as a mean of a hundred runs.",
    digits=3,
)
short = told.drop(columns="published").rsub(told["published"], axis=0)
assert (short["true rates"].abs() < 0.01).tolist() == [True, True, False, False]
assert short.iloc[2:].min(axis=None) > 0.02

# %% [markdown]
# With the true rates, it reaches the published figure on Votes and Tic-tac-toe: there, the gap lies in our estimate of the rates. On Hepatitis
# and Ljubljana it falls short with any of these rates, so that is not the whole cause.
#
# **Guesses that fail.** We also cut Hepatitis's measurements into other bins, and summed the pairs' [fractions](07b_estimators.ipynb) where we average them.

# %% tags=["hide-input"]
guesses = pd.read_csv(STORED / "guesses.csv", index_col=["guess", "dataset", "labels", "method"])
guessed = guesses.xs(CCCN, level="method")[["accuracy", "accuracy_published"]].dropna()
missed = guessed["accuracy_published"] - guessed["accuracy"]
fits = guesses.likelihood.xs(("hepatitis", "clean", "NB"), level=["dataset", "labels", "method"])
say(
    "Eight or nine bins of equal width give about the published likelihood, so theirs were probably such bins; but NB-CCCN stays "
    f"{missed.drop('summed').min():.2f} or more under their accuracy. The summed fractions match clean Hepatitis, and fall short by "
    f"{missed['summed'].xs('noisy', level='labels')[SHOWN[1:]].min():.2f} or more on three noisy sets."
)
assert fits["9 bins"] < clean.likelihood_published["NB"]["hepatitis"] < fits["8 bins"]
assert abs(missed["summed", "hepatitis", "clean"]) < 0.005
readings = pd.read_csv(STORED / "readings.csv", index_col=["dataset", "method"])
others = readings[["noisy_test", "equal_priors", "on_training"]].sub(readings.published, axis=0)
assert (others.xs("NB", level="method").abs().max() > 0.02).all()
miss = (readings.accuracy - readings.published).abs().unstack()
assert (miss["hard EM"] > miss[EM]).all()

# %% [markdown]
# Other protocols fit the slides worse than ours: testing against noisy labels or on the training rows, fixing the prior at a
# half, and an EM that gives each row a single class.
#
# ## Likelihood
#
# The slides also give each model's **log-likelihood**: the logarithm of the probability that it gives to its training rows and their labels.
# Nearer to 0 is a better fit.

# %% tags=["hide-input"]
comparable = [name for name in SHOWN if name != "hepatitis"]
for labels, cells in {"clean": clean, "noisy": noisy}.items():
    both = beside(cells.likelihood.loc[SHOWN], cells.likelihood_published)[["NB", "CCCN", "EM"]]
    show_table(
        both.map(lambda value: f"−{-value:.0f}"),
        f"Log-likelihood with {labels} labels: our mean, and the slides' figure.",
    )
coins = uci_runs(comparable, 5, methods=["NB", EM], rates=(0.5, 0.5))
coins = uci_table(coins).xs("noisy", level="labels").unstack(sort=False)
tolerance = 2 * noisy.likelihood_sd.loc[comparable, ["NB", EM]]
gaps = {
    name: (cells.likelihood - cells.likelihood_published).loc[comparable, ["NB", EM]].abs()
    for name, cells in {"clean": clean, "noisy": noisy, "coins": coins}.items()
}
matches = {name: (gap <= tolerance).sum().sum() for name, gap in gaps.items()}
change = (table.xs(EM, level="method") - table.xs(CCCN, level="method")).loc[SHOWN]
say(
    "We cannot compare on Hepatitis, whose bins we do not know, or for NB-CCCN, whose formulas we do not. The rest look near the slides'. "
    "But most of a likelihood comes from the attributes, so nearness proves little. A *match* "
    "must be within two standard deviations of our noisy runs; clean runs hardly vary, so we allow them the same gap.\n\n"
    f"Most match: {matches['clean']} of {tolerance.size} on clean labels, and {matches['noisy']} on noisy ones. "
    f"That is not automatic. If we replace every label by a coin toss, the noisy figures match in only {matches['coins']}.\n\n"
    "A better fit need not classify better, since the two groups that fit best need not be the true classes. "
    f"On four sets with two kinds of labels, EM raises our NB-CCCN's likelihood {(change.likelihood > 0).sum()} times out of {len(change)}, "
    f"and lowers its accuracy {(change.accuracy < -1e-6).sum()} times. In the slides, those counts are "
    f"{(change.likelihood_published > 0).sum()} and {(change.accuracy_published < 0).sum()}."
)
assert (gaps["coins"] / noisy.likelihood_published).abs().median(axis=None) < 0.01
assert matches["coins"] < tolerance.size / 2 < min(matches["clean"], matches["noisy"])

# %% [markdown]
# ## Estimated rates


# %% tags=["hide-input"]
def pair(cells, suffix=""):
    eta0, eta1 = (cells[f"eta{k}{suffix}"][[CCCN, EM]].map("{:.2f}".format) for k in (0, 1))
    return eta0 + ", " + eta1


for labels, cells, truth in [("clean", clean, (0, 0)), ("noisy", noisy, denis.RATES)]:
    caption = f"Estimated η⁰, η¹ on {labels} labels, where the truth is {truth}."
    show_table(beside(pair(cells), pair(cells, "_published")), caption)
close = (rates_apart(table) <= 0.1).groupby("method").agg(["sum", "size"])
misses = misses_the_rates(table)
say(
    "**The rates often go wrong.** No label was changed in the first table, yet both we and the slides find noise there. "
    f"In the second, our EM misses a true rate by over 0.1 on {misses.sum()} of {len(misses)} sets.\n\n"
    "Both our rates are within 0.1 of the slides' in {} of {} cases for EM, ".format(*close.loc[EM])
    + f"and in {close['sum'][CCCN]} for NB-CCCN. On clean Votes, EM's published rates are ours reversed, as if that run had "
    "numbered the classes the other way. Only the noise revealed the slides' numbering, so on clean labels we accept either order."
)
votes = clean.loc["house_votes"].xs(EM, level="method")
assert np.allclose(votes[["eta0", "eta1"]], votes[["eta1_published", "eta0_published"]], atol=0.02)

# %% [markdown]
# ## Where independence fails
#
# Are the rates wrong because the attributes depend on each other, or because the sets are small? To rule out size, we stack twenty copies of each
# set, each with noise of its own. To remove dependence, we then shuffle each column among the rows of each true class. A class keeps the same
# values in each column, but they no longer go together.

# %%
rates = independence(UCI_SETS, draws=5, copies=20).groupby(["attributes", "dataset"]).mean()

# %% tags=["hide-input"]
as_is, shuffled = (rates.loc[kind, ["eta0", "eta1"]] for kind in ("as is", "shuffled"))
figure, ax = new_figure(size=(4.2, 3.4))
ax.scatter(*as_is.to_numpy().T, color=colour(EM), marker="^", label="the data as they are")
ax.scatter(*shuffled.to_numpy().T, color="#D55E00", s=14, label="shuffled")
ax.scatter(*denis.RATES, s=300, color="black", marker="+", linewidth=0.8, label="the true rates")
PLACES = {"house_votes": (-14, 8), "breast_cancer_wisconsin": (-4, -16), "hepatitis": (5, -10)}
for name, point in as_is.iterrows():
    offset = PLACES.get(name, (-44, 7) if "ljub" in name else (5, 2))
    ax.annotate(TITLES[name], point, offset, textcoords="offset points", fontsize=9)
ax.set(xlabel="estimated η⁰", ylabel="estimated η¹", xlim=(-0.02, 0.5), ylim=(-0.02, 0.68))
ax.legend(loc="lower right", markerscale=0.8, fontsize=9)
show(
    figure,
    "NB-CCCN-EM's mean estimates on the twenty copies, over five draws of the noise. Once the attributes are independent, all six land on the truth.",
    "The shuffled estimates sit on the true rates. The others are too high on Tic-tac-toe, Hepatitis and Ljubljana, and too low on Balance Scale.",
)
assert np.allclose(shuffled, denis.RATES, atol=0.03)
assert as_is.loc["tic_tac_toe"].sum() > 0.9
assert (as_is.loc["balance_scale"] < np.array(denis.RATES) - 0.1).all()
X, y = load_binary("balance_scale")
assert X.iloc[:, 2:].astype(int)[y == 1].corr().iloc[0, 1] < -0.1
loss = clean.accuracy["NB"] - noisy.accuracy["NB-CCCN"]
assert loss[["house_votes", "breast_cancer_wisconsin"]].max() < 0.03
assert loss[["tic_tac_toe", "balance_scale"]].min() > 0.1

# %% [markdown]
# More rows help a little on Balance Scale, but only independence cures the rates. Among rows with one label, the method expects independent attributes. If two still go together, it concludes that
# [the label covers a mixture of both classes](07_identifiability.ipynb#Noise-creates-covariance), and so that there is noise. That can err either way.
#
# **Too much noise: Tic-tac-toe.** Its attributes are the nine squares, which the rules of the game tie together whoever wins. Clean labels
# are tied to the squares too, strongly enough to hold EM on the true classes. Noisy ones are not. EM then finds two groups of boards that explain the
# squares' own ties, and takes them for the classes. The winner has little to do with those groups, so the label looks like a coin toss. That is what $\eta^0 + \eta^1$ near 1 means.
#
# **Too little: Balance Scale.** Its attributes are the weight on each side and its distance from the pivot. If the scale tips
# right although the right weight is light, that weight must be far out. So within a class, weight and distance go in *opposite* directions. But both are
# larger when the scale tips right than when it tips left, so in a mixture they go in the *same* direction. The first effect hides much of the second.
#
# ## What it means
#
# The method finds the two groups that best explain the attributes. Where those are the
# classes, as on Votes and Wisconsin, very noisy labels cost almost nothing. Elsewhere its rates measure dependence, and are no count of wrong labels.
# So the library's default tests for dependence first, and [a later chapter](09b_dependent.ipynb) does without the assumption.
#
# ## Exercise
#
# Take `X, y = load_binary("breast_cancer_wisconsin")`, and fit `CCCNNaiveBayes("analytic")` on these clean labels. Add ten
# copies of the first column, with `X.assign`, and fit again. No label has changed. What happens to `noise_rates_`,
# and why?


# %% tags=["solution"]
@solution
def exercise():
    X, y = load_binary("breast_cancer_wisconsin")
    copies = X.assign(**{f"copy {i}": X.iloc[:, 0] for i in range(10)})
    with warnings.catch_warnings(record=True, action="always") as caught:
        before, after = (
            CCCNNaiveBayes("analytic").fit(rows, y).noise_rates_ for rows in (X, copies)
        )
    assert after.sum() > 2 * before.sum()
    say(
        "The rates go from ({:.2f}, {:.2f}) to ({:.2f}, {:.2f}). ".format(*before, *after)
        + "The copies go together within each class, which the model can only explain by a mixture of classes. So "
        "its two classes become the high and the low values of that column, and the labels that disagree count as noise."
    )
    say(f"The library warns: {caught[-1].message}")
    return {
        "sum_before": Answer(
            before.sum(), "Fit on X and y as they are loaded, and add the two rates.", 0.01
        ),
        "sum_after": Answer(
            after.sum(), "Fit on a table with ten more columns, and add its two rates.", 0.01
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    sum_before=...,  # of the two estimated rates
    sum_after=...,  # the same, with the copies
)
