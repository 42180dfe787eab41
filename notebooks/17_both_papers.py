# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The two papers together
#
# Wrong labels alone [cannot determine the truth](07_identifiability.ipynb). NB-CCCN
# adds an assumption, that the attributes are independent within each class. IRBL adds *trusted* rows, whose labels
# are known to be right. How many trusted rows is the assumption worth? And do both together beat either?
#
# > **You will be able to** weigh an assumption against a number of checked labels.
# > **You need** [IRBL](02_reweighting.ipynb), and [the estimators](07b_estimators.ipynb). **It takes** about 30 minutes.

# %% tags=["parameters"]
RATES = (0.2, 0.5)  # η⁰ and η¹ in the first example: each to 0.6, with a sum up to 0.9
TRUSTED = 100  # of the 2,000 rows in the examples: from 10 to 1000
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import warnings
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from helpers import (
    ANY_SEED,
    Answer,
    Rates,
    Whole,
    check_settings,
    say,
    say_cautions,
    show,
    show_moving,
    show_table,
    solution,
)
from irbl_lib import IRBL, CCCNNaiveBayes, NaiveBayes, noise
from irbl_lib.experiments.both_papers import NAMES, gains, summary, worth
from irbl_lib.experiments.naive_bayes import Target, load_binary
from irbl_lib.plots import colour, label, new_figure
from irbl_lib.stats import half_width

check_settings(globals(), RATES=Rates(each=0.6, total=0.9), TRUSTED=Whole(10, 1000), SEED=ANY_SEED)
DEFAULTS = (RATES, TRUSTED, SEED) == ((0.2, 0.5), 100, 0)
say_cautions()

# %% [markdown]
# ## One weight, two routes
#
# [IRBL](02_reweighting.ipynb) gives an untrusted row the weight $\beta = P_T(y \mid x) / P_U(y \mid x)$: the
# probability of its label among true labels, over that among untrusted ones. Of the
# [patients who cough](07_identifiability.ipynb#A-table-to-work-by-hand), 80% are ill and 44% are filed as ill. So
# a file that says "cough, ill" gets the weight $0.80 / 0.44$. IRBL learns the 80% from trusted rows.
#
# Under class-conditional noise there is another route. A label $y$ is a true $y$ that was kept, or the other class,
# flipped at its rate $\eta^{1-y}$. So $P_U = \eta^{1-y} + (1 - \eta^0 - \eta^1)\,P_T$. Solve for $P_T$, and divide:
#
# $$\beta = \frac{P_U(y \mid x) - \eta^{1-y}}{(1 - \eta^0 - \eta^1)\,P_U(y \mid x)}.$$
#
# For the patients, $(0.44 - 0.2)/0.3$ is the same 80%. The IRBL paper credits such reweighting to Liu and Tao
# (2016). Two rates stand in for the trusted rows, and NB-CCCN can estimate them. On an
# [artificial target](08_artificial_data.ipynb) we know the exact weights, so we can compare the routes.

# %%
target, rng = Target.draw(SEED), np.random.default_rng(SEED)
X, y = target.sample(2000, rng)
noisy, rows = noise.cccn(y, RATES, rng, classes=[0, 1]), np.arange(len(y))


# %%
def weight(p_untrusted, rates):
    return (p_untrusted - np.array(rates)[1 - noisy]) / ((1 - sum(rates)) * p_untrusted)


model = CCCNNaiveBayes("analytic").fit(X, noisy)
p_untrusted = (model.predict_proba(X) @ model.transition_matrix_)[rows, noisy]
from_rates = weight(p_untrusted, model.noise_rates_)

trusted = rows < TRUSTED
irbl = IRBL(NaiveBayes()).fit(X, np.where(trusted, y, noisy), sample_quality=trusted)

# %% tags=["hide-input"]
joint = target.joint[X @ 2 ** np.arange(X.shape[1])[::-1]]
p_true = joint / joint.sum(axis=1, keepdims=True)
p_noisy = p_true @ [[1 - RATES[0], RATES[0]], [RATES[1], 1 - RATES[1]]]
exact = (p_true / p_noisy)[rows, noisy]
assert np.allclose(weight(p_noisy[rows, noisy], RATES), exact)
routes = {"NB-CCCN": ("no", from_rates), "irbl": (TRUSTED, irbl.sample_weight_)}
panels, errors = [], {}
for method, (needs, found) in routes.items():
    errors[method] = np.abs(found - exact)[~trusted].mean()
    figure, ax = new_figure(size=(4.2, 3.2))
    ax.scatter(exact[~trusted], found[~trusted], s=6, alpha=0.3, color=colour(method))
    ax.axline((0, 0), slope=1, color="grey", linewidth=0.6)
    ax.set(title=f"{label(method)}, {needs} trusted rows", xlabel="exact β", ylabel="estimated β")
    ax.set_ylim(-0.1, 1.05 * max(from_rates.max(), irbl.sample_weight_.max()))
    panels.append(figure)
show(
    panels,
    f"Two estimates of the same weights. The mean absolute error is {errors['NB-CCCN']:.2f} through the rates, and {errors['irbl']:.2f} through the trusted rows.",
    "A scatter plot of estimated against exact weights.",
)
if DEFAULTS:
    assert errors["NB-CCCN"] < errors["irbl"] < np.abs(1 - exact).mean() / 2

# %% [markdown]
# ## Both at once
#
# [EM](07b_estimators.ipynb#Expectation-maximisation) can use trusted rows directly: their class is known, so the E
# step leaves them alone. Only the other rows inform the rates. Trusted rows also settle which class is which, so
# the assumption $\eta^0 + \eta^1 < 1$ can go. Here most labels are wrong:

# %%
mostly_wrong = noise.cccn(y, (0.7, 0.8), rng, classes=[0, 1])
alone = CCCNNaiveBayes("em").fit(X, mostly_wrong)
both = CCCNNaiveBayes("em").fit(X, np.where(trusted, y, mostly_wrong), sample_quality=trusted)

# %% tags=["hide-input"]
found = {
    name: [1 - target.risk(fitted.predict(target.points)), *fitted.noise_rates_]
    for name, fitted in {"EM alone": alone, f"with {TRUSTED} trusted rows": both}.items()
}
found = pd.DataFrame(found, index=["accuracy", "η⁰", "η¹"]).T
show_table(found, "The same target under the rates (0.7, 0.8).")
if DEFAULTS:
    assert found.accuracy.iloc[0] < 0.2 < 0.8 < found.accuracy.iloc[1]
    assert np.allclose(both.noise_rates_, (0.7, 0.8), atol=0.06)

# %% [markdown]
# ## The experiment
#
# We take the [six UCI sets](09_uci_tables.ipynb), split 80/20, and artificial targets with 1,000 training rows.
# Training labels are flipped at the rates (0.2, 0.5). Then a growing random part of the rows gets its true labels
# back, and is marked as trusted.
#
# *Trusted* uses those rows alone, *mixed* believes all labels, and *clean* has all the true ones. *GLC* estimates
# the rates from the trusted rows. All have naive Bayes as their classifier, except *IRBL (logistic)*, whose logistic
# regression assumes no independence.

# %%
runs = pd.read_csv(Path("results/both-papers/runs.csv"))
curves = summary(runs)  # the mean accuracy, by data set, trusted rows and method

# %% tags=["hide-input"]
seeds = runs.groupby("dataset").seed.nunique()
source = f"Stored run of {seeds['house_votes']} splits a set, and {seeds['artificial']} targets."
data = curves.rename(NAMES).reset_index().assign(method=lambda d: d.method.map(label))
data = data.assign(
    low=data.accuracy - data.accuracy_width, high=data.accuracy + data.accuracy_width
)
methods = list(curves.index.unique("method"))
moving = [label(method) for method in methods if method not in ("NB-CCCN-EM", "clean")]
choices = [
    alt.param(
        "chosen",
        value="Artificial",
        bind=alt.binding_select(options=[*NAMES.values()], name="data set"),
    ),
    alt.param("rival", value="IRBL", bind=alt.binding_select(options=moving, name="method")),
]
hue = alt.Color("method:N", title=None, legend=alt.Legend(columns=2, symbolOpacity=1))
hue = hue.scale(domain=[label(m) for m in methods], range=[colour(m) for m in methods])
across = alt.X("n_trusted:Q", title="trusted rows").scale(type="log", nice=False)
base = alt.Chart(data.round(3)).transform_filter("datum.dataset == chosen")
base = base.encode(across.axis(values=sorted(set(runs.n_trusted.tolist()))), hue)
up = alt.Y("accuracy:Q", title="accuracy").scale(zero=False)
picked, fixed = "datum.method == rival", "datum.method == 'NB-CCCN-EM' || datum.method == 'clean'"
chart = alt.layer(
    base.transform_filter(f"!({fixed})").mark_line(opacity=0.3, strokeWidth=1.2).encode(up),
    base.transform_filter(picked).mark_area(opacity=0.15).encode(y="low:Q", y2="high:Q"),
    base.transform_filter(picked).mark_line(point=True, strokeWidth=3).encode(up),
    base.transform_filter(fixed).mark_line(strokeDash=[6, 4]).encode(up),
)
show_moving(
    chart.properties(width="container", height=260).add_params(*choices),
    f"Where the bold curve crosses the dashed line of NB-CCCN-EM, the trusted rows have caught up with the assumption. Its band is a 95% interval over splits, which speaks of that set alone. {source}",
    "Accuracy against the number of trusted rows. On artificial data, EM with no trusted rows is near the top, and IRBL rises slowly toward it.",
)

# %% [markdown]
# ## What the assumption is worth

# %%
needed = worth(runs)

# %% tags=["hide-input"]
show_table(
    needed[["trusted", "IRBL", "GLC"]].rename_axis(None),
    "The fewest trusted rows with which a method's mean accuracy reaches that of NB-CCCN-EM with none. In brackets, the same for the two ends of the paired 95% interval.",
    wrap=True,
)
few = gains(runs, "trusted", "NB-CCCN-EM").gain.drop("artificial").xs(20, level="n_trusted")
say(
    f"Plain naive Bayes on 20 trusted rows does as well as NB-CCCN-EM on {(few >= 0).sum()} of the {len(few)} real sets."
)
number = needed.map(lambda cell: int(cell.split()[0].strip("≤>")))
assert number.loc[["Artificial", "Wisconsin"], ["trusted", "IRBL"]].min(axis=None) >= 80
assert number.loc[["Votes", "Tic-tac-toe", "Hepatitis", "Balance Scale"]].max(axis=None) <= 20
assert gains(runs, "irbl", "NB-CCCN-EM").gain["breast_cancer_wisconsin"][20] > -0.01
assert ">" in needed["IRBL"]["Ljubljana"]
close = gains(runs, "glc", "NB-CCCN-EM").gain.xs(20, level="n_trusted")
assert close[["artificial", "breast_cancer_wisconsin"]].min() > -0.01

# %% [markdown]
# On artificial data, where the assumption is true, it is worth a large trusted set. So it is on Wisconsin, though
# there IRBL comes close with few rows. On Ljubljana the intervals are too wide to say. On the other four sets, a
# handful of trusted rows does as well. GLC needs few rows only because it
# makes the assumption too: it refits naive Bayes.
#
# ## Do both together beat either?
#
# Take EM with 20 trusted rows, and subtract each rival's accuracy on the same split.

# %%
rivals = {"NB-CCCN-EM": "over EM alone", "irbl": "over IRBL"}
paired = {rival: 100 * gains(runs, "both", rival).xs(20, level="n_trusted") for rival in rivals}
over_sets = {
    rival: found.gain.drop("artificial").agg(["mean", half_width])
    for rival, found in paired.items()
}

# %% tags=["hide-input"]
cells = {
    title: [
        f"{gain:+z.1f} ± {width:.1f}".replace("-", "−")
        for gain, width in [*paired[rival].to_numpy(), over_sets[rival]]
    ]
    for rival, title in rivals.items()
}
show_table(
    pd.DataFrame(cells, [*paired["irbl"].index.map(NAMES), "The six real sets"]),
    f"What EM with 20 trusted rows gains, in points of accuracy, with paired 95% intervals. {source}",
)
assert all(abs(found["mean"]) < found.half_width for found in over_sets.values())
assert paired["irbl"].gain["tic_tac_toe"] < 0
most = curves.accuracy.unstack().groupby("dataset").last()
assert (most["irbl-logistic"] - most["clean"])[["house_votes", "tic_tac_toe"]].min() > 0.03

# %% [markdown]
# Both intervals on the last line include zero: six data sets cannot answer the question.
#
# ## What it means
#
# The assumption is worth many checked labels only where it holds. Trusted rows protect EM from exchanging the classes, so use them if you have them.
# But EM counts every row equally, and when the model is wrong the many untrusted rows outvote the few trusted ones.
# IRBL lets the trusted rows decide, and is free to use a better classifier: on Votes and Tic-tac-toe, IRBL with
# logistic regression ends above naive Bayes with every label clean.
#
# ## Exercise
#
# Does outvoting explain EM's poor accuracy on Tic-tac-toe? Split `load_binary("tic_tac_toe")` with
# `train_test_split`, add the noise (0.2, 0.5) to the training labels, and trust 80 rows, as in "Both at once". Fit EM
# with a `sample_weight` of 1, then 0.02, on the untrusted rows, over ten splits. What do the same weights cost on
# artificial targets?


# %% tags=["solution"]
@solution
def exercise():
    def accuracy(X, y, share, seed):
        X, X_test, y, y_test = train_test_split(X, y, random_state=seed)
        trusted = np.arange(len(y)) < 80
        given = np.where(trusted, y, noise.cccn(y, (0.2, 0.5), seed, classes=[0, 1]))
        with warnings.catch_warnings(action="ignore"):  # a rare class may have no trusted row
            model = CCCNNaiveBayes("em").fit(
                X, given, np.where(trusted, 1, share), sample_quality=trusted
            )
        return model.score(X_test, y_test)

    problems = {
        "Tic-tac-toe": [load_binary("tic_tac_toe")] * 10,
        "Artificial": [Target.draw(seed).sample(2000, seed + 100) for seed in range(10)],
    }
    found = pd.DataFrame(
        {
            f"weight {share}": {
                name: np.mean([accuracy(*data, share, seed) for seed, data in enumerate(samples)])
                for name, samples in problems.items()
            }
            for share in (1, 0.02)
        }
    )
    change = found["weight 0.02"] - found["weight 1"]
    assert change["Tic-tac-toe"] > 0.03 > 0 > change["Artificial"] > -0.02
    say(
        "Largely, yes: accuracy rises once the trusted rows can win the vote, though naive Bayes stays a poor model "
        "of this game. Where the model is right, the same weights throw information away, and cost a little."
    )
    show_table(found, "Mean accuracy of EM with 80 trusted rows.", digits=3)
    return {
        "helps_on_tic_tac_toe": Answer(
            change["Tic-tac-toe"] > 0,
            "Pass np.where(trusted, 1, 0.02) as sample_weight, and average over the splits.",
        ),
        "helps_on_artificial": Answer(
            change["Artificial"] > 0,
            "There the model is right. What do the untrusted rows then tell it?",
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    helps_on_tic_tac_toe=...,  # does the smaller weight? "yes" or "no"
    helps_on_artificial=...,  # the same
)
