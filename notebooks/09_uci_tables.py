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
# Real attributes are never quite independent. Does the method survive? The slides of Denis, Magnan and
# Ralaivola list six data sets from the UCI repository, and show results for four. We run all six.
#
# The slides do not print their formulas for NB-CCCN. **Its published figures cannot be tested without them**: we
# can only set [our own estimators](07b_estimators.ipynb) beside theirs.
#
# > **You will be able to** say which published figures reproduce, and when not to believe an estimated rate.
# > **You need** [the theorem](07_identifiability.ipynb), and cross-validation. **It takes** about 35 minutes.

# %% tags=["parameters"]
# The set of the first example: "house_votes", "tic_tac_toe", "hepatitis",
# "breast_cancer_ljubljana", "breast_cancer_wisconsin" or "balance_scale".
DATASET = "tic_tac_toe"

# %% tags=["hide-input"]
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, cross_val_predict

from irbl_lib import CCCNNaiveBayes, NaiveBayes, noise
from irbl_lib._chapters import Answer, OneOf, check_settings, solution
from irbl_lib.experiments.naive_bayes import (
    PAIRS,
    TITLES,
    UCI_SETS,
    independence,
    load_binary,
    name_cells,
    open_cells,
    uci_runs,
    uci_table,
)
from irbl_lib.experiments.published import denis
from irbl_lib.plots import colour, new_figure, say, show, show_table
from irbl_lib.stats import half_width

check_settings(globals(), DATASET=OneOf(list(UCI_SETS)))
DRAWS = 20  # of the noise, in the checks that are computed here
RESULTS, EM = Path("results"), "NB-CCCN-EM"
SHOWN = list(denis.results().index.unique("dataset"))  # the four sets with published results

# %% [markdown]
# ## The protocol
#
# The slides name the rates, $\eta^0 = 0.2$ and $\eta^1 = 0.5$, and little else. Their figures tell us more. **MC**
# always predicts the most frequent training label. On Tic-tac-toe they give it 0.65 on clean labels and 0.35 under
# noise. So class 1 is the majority: the noise shrinks its label to $0.65 \times 0.5 + 0.35 \times 0.2$, under a
# half. And the test labels are clean, or MC could not score so low.
#
# Their likelihoods match *ten-fold cross-validation*: train on nine tenths of the rows, predict the rest, ten times
# over. One is added to every count, and missing values are skipped. Here is one repetition, with plain naive Bayes
# (**NB**), which believes the labels.

# %%
X, y = load_binary(DATASET)
given = noise.cccn(y, denis.RATES, random_state=0)
folds = KFold(10, shuffle=True, random_state=0)
for name, model in {"MC": DummyClassifier(), "NB": NaiveBayes()}.items():
    predicted = cross_val_predict(model, X, given, cv=folds)
    print(f"{name} on {TITLES[DATASET]}: accuracy {np.mean(predicted == y):.3f}")

# %% [markdown]
# `uci_runs` repeats this with new folds and new noise, for every set and method. Balance Scale loses its third
# class, and Hepatitis's six measurements are cut into at most ten bins. We read ten repetitions from the stored run,
# and check the first by running it again.

# %%
runs = pd.read_csv(RESULTS / "naive-bayes/uci-runs.csv")
table = uci_table(runs)  # means, deviations, and the published figures
again = uci_runs(repetitions=1)
assert np.allclose(again.accuracy, runs.query("repetition == 0").accuracy, atol=0.01)

# %% [markdown]
# ## Accuracy
#
# *CCCN* is NB-CCCN, with our pooled formulas, and *EM* is NB-CCCN-EM. The last table has our pairs formulas.

# %% tags=["hide-input"]
SHORT = {"MC": "MC", "NB": "NB", "NB-CCCN": "CCCN", EM: "EM"}
clean, noisy = (table.xs(kind, level="labels").unstack(sort=False) for kind in ("clean", "noisy"))


def beside(ours, theirs):
    """A row of ours for each set, and under it the slides' if they have one."""
    rows = []
    for name in ours.index:
        rows += [ours.loc[name].rename(TITLES[name])]
        rows += [theirs.loc[name].rename("↳ slides")] * (name in SHOWN)
    return pd.DataFrame(rows).rename(columns=SHORT).rename_axis(columns=None)


for labels, cells in {"clean": clean, "noisy": noisy}.items():
    caption = f"Accuracy after training on {labels} labels: our mean, and the slides' figure."
    show_table(
        beside(cells.accuracy, cells.accuracy_published).drop(columns=PAIRS), caption, digits=3
    )
pairs = pd.DataFrame({"clean": clean.accuracy[PAIRS], "noisy": noisy.accuracy[PAIRS]}).loc[SHOWN]
show_table(pairs.rename(TITLES).rename_axis(None), "NB-CCCN with our pairs formulas.", digits=3)
majority = clean.accuracy["MC"]
assert (clean.accuracy - clean.accuracy_published)["NB"].abs().max() < 0.02
below = (noisy.accuracy["NB-CCCN"] < majority)[SHOWN]
assert list(below.index[below]) == ["tic_tac_toe", "hepatitis"]
assert (noisy.accuracy_published["NB-CCCN"] > majority)[SHOWN].all()

# %% [markdown]
# On clean labels NB matches the slides, so the protocol is about right. On their four sets, MC on clean labels
# is the share of the true majority class, a floor that a useful classifier should clear. **Under noise our NB-CCCN falls below it on
# Tic-tac-toe and Hepatitis.** Theirs clears it on all four.
#
# ## Does the correction help?

# %%
accuracy = runs.pivot(index=["labels", "dataset", "repetition"], columns="method")["accuracy"]
gain = (
    (accuracy["NB-CCCN"] - accuracy["NB"]).groupby(["labels", "dataset"]).agg(["mean", half_width])
)

# %% tags=["hide-input"]
cells = gain.apply(lambda g: f"{g['mean']:+.3f} ± {g.half_width:.3f}".replace("-", "−"), axis=1)
show_table(
    cells.unstack("labels")
    .loc[list(UCI_SETS)]
    .rename(TITLES)
    .rename_axis(index=None, columns=None),
    "Our NB-CCCN's accuracy less NB's. Each 95% interval is over repetitions, and speaks of that set alone.",
)
over_sets = gain["mean"].groupby("labels").agg(["mean", half_width])
say(
    "Over the six sets, with an interval that speaks of other data, the gain under noise is "
    "{:.3f} ± {:.3f}.".format(*over_sets.loc["noisy"])
)
assert (gain["mean"] > gain.half_width)["noisy"][SHOWN].all()
assert (gain["mean"]["clean"] < 0).all()
assert over_sets["mean"]["noisy"] < over_sets.half_width["noisy"]
assert (clean.accuracy_published["NB-CCCN"] > clean.accuracy_published["NB"]).sum() == 3

# %% [markdown]
# Under noise it helps on each of the slides' four sets, as theirs does. On clean labels ours always costs
# something, where theirs gains on three. Six sets that differ so much cannot say what a seventh would gain.
#
# ## The cells that stay open
#
# The slides may have drawn the noise once, and one draw can be lucky. So we drew it a hundred times. A published
# accuracy is *open* if it is more than 0.02 from our mean, and at most one repetition in twenty gets as far.
# For NB-CCCN it must be that far from both our formulas, and we count the repetitions of the pooled ones.

# %%
still_open = open_cells(RESULTS)
say(f"Of {len(denis.results())} accuracies, {len(still_open)} are open: {name_cells(still_open)}.")

# %% tags=["hide-input"]
cells = still_open.assign(reached=still_open.reached.map("{:.0%}".format))
cells.index = [f"{method}, {labels} {TITLES[name]}" for name, labels, method in cells.index]
show_table(
    cells.rename(columns={"published": "slides"}).sort_index(),
    "Our mean, and the share of our repetitions that reach the slides' figure. Noisy cells have a hundred repetitions here, so their means differ from those above.",
    digits=3,
)
close = (table.accuracy - table.accuracy_published).dropna().abs() <= 0.02
close = close.rename({"MC": "MC and NB", "NB": "MC and NB"}).groupby("method").agg(["sum", "size"])
readings = pd.read_csv(RESULTS / "naive-bayes/readings.csv", index_col=["dataset", "method"])
say(
    f"The pairs formulas vary more, and reach noisy Tic-tac-toe in {readings.reached['tic_tac_toe'][PAIRS]:.0%} of the draws. "
    "Within 0.02 of the slides in the accuracy tables above: "
    + "; ".join("{} of {} cells for {}".format(*close.loc[m], m) for m in ("MC and NB", EM))
    + "."
)
others = readings[["noisy_test", "equal_priors", "on_training"]].sub(readings.published, axis=0)
assert (
    others.loc[still_open.xs("noisy", level="labels").index].xs("NB-CCCN", level=1).max(axis=None)
    < -0.02
)
assert (others.xs("NB", level="method").abs().max() > 0.02).all()
assert others.xs("NB", level="method").abs().max().idxmin() == "equal_priors"
miss = (readings.accuracy - readings.published).abs().unstack()
assert (miss["hard EM"] > miss[EM]).all()

# %% [markdown]
# We tried other readings of the protocol: noisy test labels, equal priors, and testing on the training rows. None
# closes NB-CCCN's noisy cells, and none fits NB on all four sets, though equal priors come nearest.
# An EM that gives each row a single class, as the
# slides' wording allows, is further from their figures than ours. (`results/naive-bayes/readings.csv` has them all.)
#
# ## Two leads
#
# **Their NB-CCCN may nearly always answer the majority class.** The slides print the rates that it estimated.
# The share of the label 1 is $s = \eta^0 + (1 - \eta^0 - \eta^1)\,p$. We know what $s$ to expect, so those rates
# imply a prior $p$, the share of true 1s. We also impose them on our model, to see how such a classifier behaves.

# %%
theirs = denis.results().xs(("noisy", "NB-CCCN"), level=["labels", "method"])
lead = {}
for name in SHOWN:
    X, y = load_binary(name)
    eta0, eta1 = theirs.loc[name, ["eta0", "eta1"]]
    s = denis.RATES[0] + (1 - sum(denis.RATES)) * y.mean()
    model = CCCNNaiveBayes(known_rates=(eta0, eta1))
    draws = (noise.cccn(y, denis.RATES, seed) for seed in range(DRAWS))
    predicted = np.array([cross_val_predict(model, X, given, cv=folds) for given in draws])
    lead[name] = (s - eta0) / (1 - eta0 - eta1), predicted.mean(), (predicted == y).mean()

# %% tags=["hide-input"]
lead = pd.DataFrame(lead, index=["prior", "says 1", "ours"]).T
lead["slides"] = noisy.accuracy_published["NB-CCCN"]
show_table(
    lead.rename(TITLES),
    f"A classifier with the slides' estimated rates, over {DRAWS} draws of the noise: the prior that they imply, how often it says 1, and its accuracy beside theirs.",
    digits=3,
)
assert lead["prior"].drop("house_votes").min() > 0.9
assert abs(lead["prior"]["house_votes"] - majority["house_votes"]) < 0.05
assert lead["says 1"].drop("house_votes").min() > 0.8
assert (lead.slides - lead.ours).drop("house_votes").between(0, 0.05).all()

# %% [markdown]
# On Votes the implied prior is about right. On the three open sets it is near 1, or even above. Such a
# classifier mostly answers 1, and scores a little under the published figure. So those figures
# may owe more to the majority class than to a better estimator. This is a lead and not a proof: their draw had
# an $s$ of its own, which moves the implied prior a good deal, and their formulas may treat the prior differently.
#
# **Two of NB's cells may have had milder noise.** We found this one *after the fact*, by looking for rates that
# fit, so it is weak evidence.

# %%
milder = uci_table(
    uci_runs(SHOWN, DRAWS, methods=["NB"], rates=(0.1, 0.4)).query("labels == 'noisy'")
)

# %% tags=["hide-input"]
milder = milder.droplevel(["labels", "method"])
cells = {
    "(0.2, 0.5)": readings.accuracy.xs("NB", level="method"),
    "(0.1, 0.4)": milder.accuracy,
    "deviation": milder.accuracy_sd,
    "slides": milder.accuracy_published,
}
show_table(
    pd.DataFrame(cells).rename(TITLES).rename_axis(None),
    f"NB's accuracy under the stated rates, and under milder ones with its standard deviation over {DRAWS} draws.",
    digits=3,
)
stated, mild = ((cells[key] - cells["slides"]).abs() for key in ("(0.2, 0.5)", "(0.1, 0.4)"))
assert mild[["tic_tac_toe", "breast_cancer_ljubljana"]].max() < 0.02
assert (mild > 2 * stated)[["house_votes", "hepatitis"]].all()

# %% [markdown]
# The milder rates fit Tic-tac-toe and Ljubljana, and move away on Votes and
# Hepatitis. Neither pair explains all four.
#
# ## Likelihood
#
# The slides also give the *log-likelihood* of the training rows: the sum of $\log \hat P(x, \text{label})$ over them. With
# natural logarithms, its unit is the *nat*. Nearly all of it comes from the attributes, so a match to within 1% would prove nothing. We
# compare gaps in nats with the standard deviation over draws of the noise. As a control, we toss a coin for every label.

# %%
sets = [name for name in SHOWN if name != "hepatitis"]
coins = uci_runs(sets, 5, methods=["NB", EM], rates=(0.5, 0.5)).query("labels == 'noisy'")
gap = pd.concat({"real": table, "coins": uci_table(coins)}).eval(
    "likelihood - likelihood_published"
)

# %% tags=["hide-input"]
gaps = gap["real"].unstack("labels").loc[gap["coins"].droplevel("labels").index]
gaps["coins"] = gap["coins"].droplevel("labels")
gaps["deviation"] = table.likelihood_sd.xs("noisy", level="labels")
gaps = gaps.rename_axis(columns=None)
within = gaps[["clean", "noisy", "coins"]].abs().le(2 * gaps.deviation, axis=0).sum()
apart = gap["real"].xs("NB-CCCN", level="method").loc[sets].abs()
show_table(
    gaps.set_axis([f"{SHORT[method]}, {TITLES[name]}" for name, method in gaps.index]),
    "Our log-likelihood less the slides', in nats. The coins are compared with the slides' noisy figure.",
    digits=1,
)
change = (table.xs(EM, level="method") - table.xs("NB-CCCN", level="method")).loc[SHOWN]
bins = pd.read_csv(RESULTS / "naive-bayes/hepatitis-bins.csv").likelihood
say(
    f"Within two deviations are {within.clean} of {len(gaps)} clean cells, {within.noisy} noisy ones, and "
    f"{within.coins} with coins. Hepatitis is left out, as its bins are unknown: the choice moves the figure by "
    f"{np.ptp(bins):.0f} nats. Our NB-CCCN is {apart.min():.0f} to {apart.max():.0f} nats from theirs.\n\n"
    f"In the {len(change)} published settings, EM raises our NB-CCCN's likelihood in {(change.likelihood > 0).sum()} "
    f"and lowers its accuracy in {(change.accuracy < -1e-6).sum()}; in the slides, "
    f"{(change.likelihood_published > 0).sum()} and {(change.accuracy_published < 0).sum()}."
)
assert (gaps.coins / noisy.likelihood_published.stack()).dropna().abs().median() < 0.01
assert within.coins < len(gaps) / 2 < within.noisy
assert set(gaps.index[gaps.noisy.abs() > 2 * gaps.deviation].get_level_values(0)) == {"tic_tac_toe"}

# %% [markdown]
# The real labels mostly pass, and the coins fail. The misses are on noisy Tic-tac-toe, where the accuracies are
# open too. And a likelier model need not classify better, because the two classes that it finds need not be the true ones.
#
# ## Estimated rates


# %% tags=["hide-input"]
def pair(cells, suffix=""):
    eta0, eta1 = (cells[f"eta{k}{suffix}"][["NB-CCCN", EM]].map("{:.2f}".format) for k in (0, 1))
    return eta0 + ", " + eta1


for labels, cells, truth in [("clean", clean, (0, 0)), ("noisy", noisy, denis.RATES)]:
    caption = f"Estimated η⁰, η¹ on {labels} labels, where the truth is {truth}."
    show_table(beside(pair(cells), pair(cells, "_published")), caption)
cells = table.dropna(subset="eta0_published")
apart = np.maximum(*((cells[f"eta{k}"] - cells[f"eta{k}_published"]).abs() for k in (0, 1)))
close = (apart <= 0.1).groupby("method").agg(["sum", "size"])
say(
    "Within 0.1 of the slides: "
    + "; ".join("{} of our {} pairs for {}".format(*close.loc[m], m) for m in ("NB-CCCN", EM))
    + "."
)
votes = clean.loc["house_votes"].xs(EM, level="method")
assert np.allclose(votes[["eta0", "eta1"]], votes[["eta1_published", "eta0_published"]], atol=0.02)

# %% [markdown]
# Nothing was flipped in the first table, yet we and the slides both find noise there. (On clean Votes, EM's
# published pair is ours reversed, so they may number those classes the other way round.)
#
# ## Where independence fails
#
# Is that due to dependence, or to small samples? To separate the two, take twenty copies of each data set, each
# with noise of its own. Then shuffle each column within each true class. That keeps every attribute's distribution
# in each class, and makes the attributes independent.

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
    "EM's mean estimates over five draws of the noise. Once the attributes are independent, all six land on the truth.",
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
# So the cause is dependence. The method reads [covariance as noise](07_identifiability.ipynb#Noise-creates-covariance),
# and can err either way.
#
# **Tic-tac-toe** lists the final boards of the game. The rules tie the squares together, whoever wins. The estimator
# finds two groups of boards that account for this, and they have little to do with the winner. The label is then
# nearly useless for telling the groups apart, which the model can only express as $\eta^0 + \eta^1$ near 1.
#
# **Balance Scale** lists two weights and two distances, and the class is the side that goes down. If the scale tips
# right although the right weight is light, its distance must be long. This *negative* covariance within a class
# cancels the positive one that noise creates. The estimator sees too little noise.
#
# ## What it means
#
# The method looks for the two groups that best explain how the attributes go together. Where those groups are the
# classes, as on Votes and Wisconsin, very noisy labels cost almost nothing. Where they are not, it fails, and more
# rows do not help. Its rates measure noise and dependence together, so do not read them as an audit of the labels.
# A few [trusted rows](17_both_papers.ipynb) are the way to find out which case is yours.
#
# `irbl reproduce naive-bayes --out results` writes the full tables, with deviations and NB-CCCN's likelihoods.
#
# ## Exercise
#
# Take `X, y = load_binary("breast_cancer_wisconsin")`, and fit `CCCNNaiveBayes()` on these clean labels. Add ten
# copies of the first column, with `X.assign`, and fit again. No label has changed. What happens to `noise_rates_`,
# and why?


# %% tags=["solution"]
@solution
def exercise():
    X, y = load_binary("breast_cancer_wisconsin")
    copies = X.assign(**{f"copy {i}": X.iloc[:, 0] for i in range(10)})
    with warnings.catch_warnings(record=True, action="always") as caught:
        before, after = (CCCNNaiveBayes().fit(rows, y).noise_rates_ for rows in (X, copies))
    assert after.sum() > 2 * before.sum()
    say(
        "The rates go from ({:.2f}, {:.2f}) to ({:.2f}, {:.2f}). ".format(*before, *after)
        + "The copies covary within each class, and the model has one explanation for covariance: a hidden class. So "
        "its classes drift toward the high and low values of that column, and the labels that disagree count as noise."
    )
    print("The library warns:", caught[-1].message)
    return {
        "sum_before": Answer(
            before.sum(), "Fit on X and y as they are loaded, and add the two rates.", 0.01
        ),
        "sum_after": Answer(after.sum(), "Give each of the ten copies a name of its own.", 0.01),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    sum_before=...,  # of the two estimated rates
    sum_after=...,  # the same, with the copies
)
