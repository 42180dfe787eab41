# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When attributes depend on each other
#
# The slides of the naive Bayes paper find the noise rates if attributes are independent within each class. [On real tables they often are
# not](09_uci_tables.ipynb#Where-independence-fails). The slides ask what else would do. Here is one answer, which works around any classifier.
#
# > **You will be able to** estimate noise rates on an ordinary table, and say when not to believe them.
# > **You need** [the two noise rates](07_identifiability.ipynb#A-table-to-work-by-hand). **It takes** about 30 minutes.

# %% tags=["parameters"]
DATASET = "spam"  # "spam", "musk", "breast" or "diabetes"
RATES = (0.1, 0.4)  # how often classes 0 and 1 are mislabelled: each to 0.5, and together to 0.7
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from helpers import (
    ANY_SEED,
    Answer,
    OneOf,
    Rates,
    check_settings,
    expect,
    say,
    say_cautions,
    show,
    show_table,
    solution,
)
from helpers.dependent import (
    dotted,
    gains,
    means,
    on_whole_tables,
    stored_runs,
    what_noise_still_costs,
)
from irbl_lib import CCCNClassifier, CCCNNaiveBayes, UnlabeledNaiveBayes, datasets, noise
from irbl_lib.experiments.compare import lead
from irbl_lib.experiments.dependent import (
    DESIGN_SETS,
    MOST_ROWS,
    NOISES,
    OTHER_SETS,
    PU,
    TITLES,
    by_set,
)
from irbl_lib.plots import new_figure

check_settings(
    globals(),
    DATASET=OneOf(["spam", "musk", "breast", "diabetes"]),
    RATES=Rates(each=0.5, total=0.7),
    SEED=ANY_SEED,
)
DEFAULTS = (DATASET, RATES, SEED) == ("spam", (0.1, 0.4), 0)
say_cautions()

# %% [markdown]
# ## Copy a column
#
# Of 1,000 patients, half are ill, and **every label is right**. A clerk has entered the cough twice:
#
# | cough | copy | healthy (0) | ill (1) |
# | --- | --- | ---: | ---: |
# | no | no | 400 | 100 |
# | yes | yes | 100 | 400 |
#
# The slides' formulas look for two classes within which the attributes are independent. Only one split does
# that here: those who cough, and those who do not. So they take the cough for the true class. Then 100 of the 500
# labels on each line must be errors, and both rates are 0.2.

# %%
patients = pd.DataFrame({"cough": [0, 0, 1, 1], "copy": [0, 0, 1, 1]})
labels, counts = [0, 1, 0, 1], [400, 100, 100, 400]
fooled = CCCNNaiveBayes("analytic", alpha=0).fit(patients, labels, sample_weight=counts)

# %% tags=["hide-input"]
say("The formulas find the rates {:.2f} and {:.2f}.".format(*fooled.noise_rates_))
assert np.allclose(fooled.noise_rates_, 0.2)

# %% [markdown]
# ## What replaces independence
#
# Write $f(x)$ for the probability that a row with attributes $x$ is truly of class 1, and $p(x)$ for the probability that it
# is *labelled* 1. Class 0 is mislabelled at the rate $\eta^0$, and class 1 at $\eta^1$. So
#
# $$
# \begin{aligned}
# p(x) &= \eta^0 \, (1 - f(x)) + (1 - \eta^1) \, f(x)\\
# &= \eta^0 + (1 - \eta^0 - \eta^1) \, f(x).
# \end{aligned}
# $$
#
# If $\eta^0 + \eta^1 < 1$, then $p$ rises with $f$. Now suppose that **some rows are surely of class 0, and some surely of
# class 1**: $f$ reaches both 0 and 1. Then the extremes of $p$ give the rates,
#
# $$
# \min_x p(x) = \eta^0, \qquad \max_x p(x) = 1 - \eta^1.
# $$
#
# A good classifier can estimate $p$ from the noisy labels, and nothing was assumed of how attributes go together. The idea is
# [not ours](../book/bibliography.md#no-trusted-label): see Menon and others (2015), and Blanchard and others (2016).
#
# ## Two worlds, one table
#
# The new assumption cannot be tested. Sort patients by their fever, and count the share filed as ill:
#
# | | no fever | mild | high |
# | --- | ---: | ---: | ---: |
# | filed as ill, $p$ | 0.20 | 0.35 | 0.50 |
# | world A: truly ill, $f$ | 0 | 0.50 | 1 |
# | world B: truly ill, $f$ | 0.20 | 0.35 | 0.50 |
#
# In world A, fever is a sure sign at both ends, and the rates are 0.2 and 0.5. In world B, fever is a weak sign, and every label
# is right. No number of files tells them apart: **classes that overlap everywhere look like noise**. What holds in both is
# $\eta^0 \le \min p$ and $\eta^1 \le 1 - \max p$. So the data give upper limits on the rates, and no lower ones.
#
# ## One fit
#
# The extremes of a fitted classifier are mostly its own errors. So `CCCNClassifier` (for class-conditional classification noise) scores each row with models that never saw it, and
# fits an S-shaped curve from those scores to the labels. The curve's floor is $\eta^0$, and its ceiling is $1 - \eta^1$. Without
# the floor and the ceiling, the same curve is $f$. By default its models are a logistic regression and randomised trees.

# %%
data = datasets.load(DATASET)
truth = np.unique(data.target, return_inverse=True)[1]
given = noise.cccn(truth, RATES, random_state=SEED)
X, X_test, y, y_test, _, truth_test = train_test_split(data.data, given, truth, random_state=SEED)
model = CCCNClassifier().fit(X, y)

# %% tags=["hide-input"]
found = {"true": RATES, "estimated": model.noise_rates_, "upper limit": model.noise_rate_limits_}
show_table(pd.DataFrame(found, index=["η⁰", "η¹"]), f"The noise rates, from {len(X):,} noisy rows.")
order = np.argsort(model.predict_proba(X_test)[:, 1], kind="stable")
shares = [y_test[part].mean() for part in np.array_split(order, 10)]
figure, ax = new_figure(size=(4.6, 3.2))
ax.plot(range(1, 11), shares, "ko-", label="test rows")
levels = model.noise_rates_[0], 1 - model.noise_rates_[1]
ax.hlines(levels, 1, 10, color="#D55E00", linestyle="--", label="estimated floor and ceiling")
ax.set(xlabel="tenth of the rows, from surely 0 to surely 1", ylabel="share labelled 1")
ax.set(ylim=(0, 1), xticks=range(1, 11))
ax.legend(frameon=False, loc="upper left")
show(
    figure,
    "Noisy labels of rows that the model never saw. Where the curve levels off, we take the rows to be surely of one class.",
    "The share of labels 1 against the model's ranking of the rows, between two dashed levels.",
)
say(f"On those rows' true classes, its accuracy is {model.score(X_test, truth_test):.1%}.")
if DEFAULTS:
    assert np.allclose(model.noise_rates_, RATES, atol=0.05)
    assert (model.noise_rate_limits_ >= RATES).all()

# %% [markdown]
# If errors depend on the class alone, the limits hold with 95% confidence, however much the classes overlap. [An audit](10_own_data.ipynb) starts from
# `wrong_label_proba_`, each row's chance of a wrong label.
#
# `CCCNNaiveBayes` uses this too. By default it tests whether the formulas' model fits the rows. If not, it
# counts each row by its probability of each true class, as `CCCNClassifier` finds it.
#
# ## The race
#
# The stored run (`irbl reproduce dependent`) takes raw tables of two classes, and tests on true labels. A noise is named by the
# rate in the rarer class, and then that in the commoner. The paper's *EM* refines its formulas, step by step, towards the likeliest model. *Uncorrected* is the mean of the same logistic regression and trees.
# [cleanlab](https://github.com/cleanlab/cleanlab) gets that classifier too: it drops the rows that it doubts, and fits again.

# %% tags=["hide-input"]
runs = stored_runs("results")
two = runs[runs["noise"].isin(NOISES)]
n_sets = two["dataset"].nunique()
say(
    f"There are {n_sets} tables, with {two['rows'].min():,} to {MOST_ROWS:,} training rows. Our defaults are tuned to "
    f"{len(DESIGN_SETS)} of them, with other draws of the noise. Each ± is a 95% interval over tables."
)
show_table(dotted(two, "accuracy", 100), "Mean accuracy (%), by noise.", 1, wrap=True)
show_table(
    dotted(two, "rate_error"), "Mean error of the two estimated rates, by noise.", 3, wrap=True
)

# %% [markdown]
# The paper's methods lose over ten points on *clean* labels. `CCCNNaiveBayes` loses under one, and `CCCNClassifier` is the most accurate
# method or nearly so. Its rates are closest under light noise or none. Under heavy noise cleanlab's are closer.

# %% tags=["hide-input"]
others = two[two["dataset"].isin(OTHER_SETS)]
contests = {
    "CCCNNaiveBayes over plain naive Bayes": gains(two, "auto", "nb"),
    "CCCNClassifier over uncorrected": gains(two, "cccn", "plain"),
    "the same, on tables not tuned to": gains(others, "cccn", "plain"),
    "CCCNClassifier over cleanlab": gains(two, "cccn", "cleanlab"),
}
show_table(pd.DataFrame(contests), "Gain in points of accuracy.", wrap=True)
errors = by_set(two, "rate_error").mean()
say(
    f"Over all four noises, the mean error of a rate is {errors['cccn']:.3f} for `CCCNClassifier`, {errors['cleanlab']:.3f} for "
    f"cleanlab and {errors['analytic']:.3f} for the formulas. The upper limits hold in {two['limits_hold'].mean():.1%} of the fits. "
    f"On the {others['dataset'].nunique()} tables that had no part in the tuning, `CCCNClassifier` gains "
    f"{lead(others, 'cccn', 'plain', over='dataset')} points over the uncorrected classifier."
)
accuracy = means(two, "accuracy")
expect(
    accuracy["none"][TITLES["nb"]] - accuracy["none"][[TITLES["analytic"], TITLES["em"]]].max()
    > 0.1,
    "the paper's methods lose over ten points on clean labels",
)
expect(
    contests["CCCNNaiveBayes over plain naive Bayes"]["none"].points > -1,
    "CCCNNaiveBayes loses under a point on clean labels",
)
expect(
    (accuracy.max() - accuracy.loc[TITLES["cccn"]]).max() < 0.03,
    "CCCNClassifier is nearly the most accurate",
)

# %% [markdown]
# The gain on clean labels is no correction: the curve also weighs the two models better than their mean does. To see the
# correction alone, a benchmark (`make benchmark BENCHMARKS=cccn`) gives cleanlab and `CCCNClassifier` one and the same classifier.
# The two are then about level, and with a forest cleanlab can lead.

# %% tags=["hide-input"]
around = pd.read_csv("results/benchmark-cccn/learners.csv")
noisy = around[around["noise"].isin(NOISES)].groupby("learner", sort=False)
for rival, name in ("plain", "the uncorrected classifier"), ("rival", "cleanlab"):
    table = pd.DataFrame({learner: gains(part, "cccn", rival) for learner, part in noisy})
    caption = f"Gain over {name}, in points, on {around['dataset'].nunique()} tables."
    show_table(table, caption, wrap=True)
speed = pd.read_csv("results/benchmark-cccn/speed.csv")
ratio = speed["cccn"] / speed["cleanlab"]
say(
    f"On {speed['rows'][0]:,} rows of {speed['columns'][0]} columns, a fit takes {ratio.min():.1f} to "
    f"{ratio.max():.1f} times as long as cleanlab's, with a logistic regression or boosting."
)

# %% [markdown]
# ## On whole tables
#
# The race cuts its larger tables short. Here are the small ones again, beside the largest with all their rows.

# %% tags=["hide-input"]
whole = on_whole_tables("results")
show_table(
    gains(pd.concat([whole, runs[runs["noise"] == "real"]]), "cccn", "plain").to_frame("gain"),
    f"CCCNClassifier over uncorrected, in points, on {whole['dataset'].nunique()} tables of {whole['rows'].min():,} to "
    f"{whole['rows'].max():,} training rows. Each pair of rates mislabels 10% to 50% of each class; the real noise is that of six other sets, below.",
)
say(what_noise_still_costs(whole))

# %% [markdown]
# ## Many classes
#
# With more classes, the rates become a matrix: the probability of each label for each true class. The rows that are surely of one
# class show one line of it. *Even* noise spreads 30% of the labels over the other classes, and *pairs* gives 25% the next class.

# %% tags=["hide-input"]
many = runs[runs["noise"].isin(["none, many classes", "even", "pairs"])]
many = many.replace({"none, many classes": "none"})
show_table(
    dotted(many, "accuracy", 100),
    f"Mean accuracy (%) on {many['dataset'].nunique()} tables, to which our default is tuned.",
    1,
)
show_table(
    dotted(many, "rate_error"),
    "The matrix's error: the share of a class's labels that it puts in the wrong cell.",
    3,
)

# %% [markdown]
# ## Where it loses
#
# **Heavy noise with few rows, or a rare class.** If half of the commoner class is mislabelled, the models may learn next to nothing.
# When they predict held-out labels no better than chance, the method warns and corrects nothing. Even clean labels can cost
# a point or two, if the classes overlap much. These are its worst losses to the uncorrected classifier:

# %% tags=["hide-input"]
scores = 100 * by_set(two, "accuracy")
worst = scores.loc[(scores["cccn"] - scores["plain"]).nsmallest(4).index]
show_table(
    worst[["plain", "cccn", "auto"]].rename(columns=TITLES).rename_axis(columns=None),
    "Accuracy (%) where CCCNClassifier is furthest under the uncorrected classifier.",
    1,
)
say(
    f"To cleanlab it loses up to {(scores['cleanlab'] - scores['cccn']).max():.1f} points. "
    f"The worst loss of `CCCNNaiveBayes` to plain naive Bayes is {(scores['nb'] - scores['auto']).max():.1f} points, "
    "on {1} under the noise {0}.".format(*(scores["nb"] - scores["auto"]).idxmax())
)

# %% [markdown]
# **Errors that follow the attributes.** [Our six sets with real wrong labels](16_real_noise.ipynb) were labelled by rules or by crowds.
# A rule gives the same wrong label to rows that look alike, so the labels look clean, and even the upper limits fail.
# Naive Bayes here sees a text's 300 commonest words.

# %% tags=["hide-input"]
real = runs[runs["noise"] == "real"]
found = by_set(real, "found_wrong").loc["real"].rename(columns=TITLES)
found.insert(0, "in truth", by_set(real, "wrong").loc["real", "cccn"])
show_table(
    100 * found.drop(columns=TITLES["auto"]).rename_axis(index=None, columns=None),
    "The share of wrong labels (%), as a mean over classes. The paper's methods take two classes only.",
    0,
)
show_table(
    100
    * by_set(real, "accuracy")
    .loc["real"]
    .rename(columns=TITLES)
    .rename_axis(index=None, columns=None)
    .T,
    "Accuracy (%) with real noise.",
    1,
)
say(
    f"`CCCNClassifier` finds {found[TITLES['cccn']].mean():.0%} wrong where {found['in truth'].mean():.0%} are, and its limits hold in "
    f"{by_set(real, 'limits_hold')['cccn'].mean():.0%} of the fits. Its gain over the uncorrected classifier is "
    f"{lead(real, 'cccn', 'plain', over='dataset')} points."
)

# %% [markdown]
# ## Positive and unlabelled rows
#
# If a random part of class 1 is labelled and nothing else is, call every unlabelled row 0. No true 0 then has the label 1, so $\eta^0 = 0$. Say so:

# %%
registered = noise.cccn(truth, (0.0, 0.5), random_state=SEED)
found = CCCNClassifier(known_rates=(0.0, None)).fit(data.data, registered)

# %% [markdown]
# Elkan and Noto (2008) divide $p$ by its mean on the labelled rows. That is right if *every* positive row is a sure one. We need only some.

# %% tags=["hide-input"]
say(
    f"It puts the share of positives at {found.class_prior_[1]:.1%}. In truth {truth.mean():.1%} are, and {registered.mean():.1%} are labelled."
)
pu = runs[runs["noise"] == PU]
show_table(
    (100 * means(pu, "accuracy")).set_axis(["accuracy (%)"], axis=1),
    f"The stored run: {n_sets} tables, with half of the rarer class labelled.",
    1,
)
same = around[around["noise"] == PU].groupby("learner", sort=False)
leads = [f"{lead(part, 'cccn', 'rival', over='dataset')} with {name}" for name, part in same]
say(
    f"`CCCNClassifier` gains {lead(pu, 'cccn', 'elkan-noto', over='dataset')} points over Elkan and Noto's method. "
    f"Around one and the same classifier, it gains {', '.join(leads)}."
)

# %% [markdown]
# ## Three labellers and no truth
#
# Independence has one natural home. If three labellers answer without seeing each other's work, their answers are the attributes, and may well be
# independent within each class. `UnlabeledNaiveBayes` then finds each one's error rates, and weighs their votes by them. We simulate one
# good labeller and two poor ones.

# %%
rng = np.random.default_rng(SEED)
classes = (rng.random(5000) < 0.6).astype(int)
true_rates = {"A": (0.05, 0.1), "B": (0.3, 0.25), "C": (0.2, 0.4)}
answers = pd.DataFrame({who: noise.cccn(classes, each, rng) for who, each in true_rates.items()})
crowd = UnlabeledNaiveBayes().fit(answers)
rates = {who: (table.loc[1, 0], table.loc[0, 1]) for who, table in crowd.conditionals_.items()}

# %% tags=["hide-input"]
show_table(
    pd.concat(
        {"true": pd.DataFrame(true_rates, ["η⁰", "η¹"]), "found": pd.DataFrame(rates, ["η⁰", "η¹"])}
    ),
    "Each labeller's error rates.",
)
weighed, majority = crowd.score(answers, classes), np.mean((answers.sum(axis=1) >= 2) == classes)
say(
    f"On {len(answers):,} rows, its labels are right on {weighed:.1%}, and a majority vote's on {majority:.1%}."
)
assert weighed > majority

# %% [markdown]
# It calls the larger group 1; if the rates come out over a half, exchange the names. Three answers cannot show whether labellers err
# together, as they do on hard rows, and the rates then come out too low. For more classes, or labellers who each see a few rows, use
# [crowd-kit](https://pypi.org/project/crowd-kit/).
#
# ## What it means
#
# Ordinary tables have some sure rows more often than they have independent attributes.
# But labels made by a rule defeat both methods. So before you report a rate, [check a random sample](10_own_data.ipynb).
#
# ## Exercise
#
# Neither assumption implies the other. Take two independent symptoms, each present in 20% of the healthy and 80% of the ill, with half of the
# patients ill and every label right. What is the least value of $p(x)$, which the new method takes for $\eta^0$? And which rate do the formulas find?


# %% tags=["solution"]
@solution
def exercise():
    symptoms = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    healthy, ill = (np.where(symptoms, chance, 1 - chance).prod(axis=1) for chance in (0.2, 0.8))
    least = (ill / (healthy + ill)).min()
    rows, weight = np.tile(symptoms, (2, 1)), 1e6 * np.append(healthy, ill)
    with warnings.catch_warnings(action="ignore"):
        formulas = CCCNNaiveBayes("analytic").fit(rows, np.repeat([0, 1], 4), weight)
    assert np.isclose(least, 1 / 17)
    assert formulas.noise_rates_.max() < 0.001
    say(
        f"With neither symptom, $p = 0.04 / (0.04 + 0.64) = {least:.3f}$. No patient is surely healthy, so the extreme overstates a rate that is 0. "
        "The symptoms are independent within each class, so the formulas find 0. That is why `CCCNNaiveBayes` keeps them where the rows bear them out."
    )
    return {
        "least_p": Answer(least, "Use Bayes' rule for a patient with neither symptom.", 0.002),
        "formulas_rate": Answer(0.0, "Does their assumption hold here?", 0.002),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    least_p=...,  # the least probability of the label "ill"
    formulas_rate=...,  # the rate that the formulas find
)
