# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From the risk to IRBL
#
# We want a classifier that is good under the trusted concept, and most of our labels follow
# another. How can those labels be made to count? The paper's answer is to *weight* them: **IRBL**,
# importance reweighting for biquality learning. ([It has an English version](../book/bibliography.md#The-two-papers).)
#
# > **You will be able to** derive IRBL's weights, and write IRBL and its two rivals in a few lines.
# > **You need** [biquality data](01_biquality.ipynb), and expectations. **It takes** about 45 minutes.

# %% tags=["parameters"]
N_ROWS = 1000  # points on which the methods are written out: from 200 to 20_000
P = 0.1  # the trusted share, from 0.05 to 0.5
QUALITY = 0.4  # from 0 to 1
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import warnings
from itertools import product

import altair as alt
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from helpers import (
    ANY_SEED,
    Answer,
    Number,
    Whole,
    check_settings,
    say,
    say_cautions,
    show_moving,
    show_table,
    solution,
)
from irbl_lib import GLC, IRBL, RLL, SGDLogistic, noise
from irbl_lib.biquality import BiqualityWarning

check_settings(
    globals(), N_ROWS=Whole(200, 20_000), P=Number(0.05, 0.5), QUALITY=Number(0, 1), SEED=ANY_SEED
)
DEFAULTS = (N_ROWS, P, QUALITY, SEED) == (1000, 0.1, 0.4, 0)
say_cautions()

# %% [markdown]
# ## Forty rows by hand
#
# Let $x$ be 0 or 1, with ten trusted and ten untrusted rows at each value. Count the labels that are 1:
#
# | | trusted | untrusted |
# | --- | --- | --- |
# | $x = 0$ | 2 of 10 | 6 of 10 |
# | $x = 1$ | 7 of 10 | 4 of 10 |
#
# At $x = 0$, label 1 is three times too frequent among the untrusted rows. Let each of those six rows
# count for $2/6$, and each of the four others for $8/4$. They then add up to 2 and 8, just as the trusted
# rows do. That is the whole idea: **weight a row by how likely its label is under the trusted concept,
# divided by how likely it is under the untrusted one.**

# %%
P_T = np.array([[0.8, 0.2], [0.3, 0.7]])  # one row for each x, one column for each label
P_U = np.array([[0.4, 0.6], [0.6, 0.4]])
beta = P_T / P_U
beta.round(2)

# %% [markdown]
# ## Equations 1 and 2
#
# A classifier $f$ gives each label a probability. Its **loss** $L$ on a row says how badly it did; we
# use $L = -\log f(x)_y$. Its **risk** $R(f)$ is its expected loss under the trusted concept, which is
# what we want to make small.
#
# A row is in $D_T$ with probability $p$, and in $D_U$ otherwise. The law of total expectation gives
# the paper's first equation:
#
# $$\begin{aligned}
# R(f) = {}& p \, \mathbb{E}_{D_T,\,T}[L] \\
# &+ (1 - p) \, \mathbb{E}_{D_U,\,T}[L]. \quad (1)
# \end{aligned}$$
#
# The subscripts say which rows, and which concept labels them. The second term is out of reach: it
# needs trusted labels for the untrusted rows. So the paper uses the labels that we have, and passes
# their loss through a **mapping** $g$, in which it puts a faith $\lambda$ between 0 and 1:
#
# $$\begin{aligned}
# R(f) = {}& p \, \mathbb{E}_{D_T,\,T}[L] \\
# &+ \lambda (1 - p) \, \mathbb{E}_{D_U,\,U}[g(L)]. \quad (2)
# \end{aligned}$$
#
# This is a goal, not an identity. With $\lambda = 1$, it holds if $\mathbb{E}_U[g(L)] = \mathbb{E}_T[L]$.
# The paper names three kinds of $g$, each built on a simpler function $g'$:
#
# - **Correct the label**, as when someone swapped two codes: $g(L) = L\bigl(f(x), g'(y, x)\bigr)$.
# - **Move the example**, as when a clock ran late and the labels are right for another $x$:
#   $g(L) = L\bigl(f(g'(x)), y\bigr)$.
# - **Reweight the row**: $g(L) = g'(y, x)\,L\bigl(f(x), y\bigr)$. The paper follows this one, and calls the weight $\beta$.
#
# ### Proof that reweighting reaches the goal
#
# Both sets share $P(x)$. Multiply and divide by $P_U(y \mid x)$:
#
# $$\begin{aligned}
# \mathbb{E}_T[L] &= \sum_{x, y} P(x) \, P_T(y \mid x) \, L \\
# &= \sum_{x, y} P(x) \, P_U(y \mid x) \, \beta L \\
# &= \mathbb{E}_U[\beta L],
# \end{aligned}$$
#
# $$\beta(x, y) = \frac{P_T(y \mid x)}{P_U(y \mid x)}.$$
#
# Nothing here depends on $f$ or on $L$, so the weighted risk *is* the trusted risk, for every classifier
# and every loss. For a continuous $x$ the sums become integrals, and $\beta$ is called a Radon-Nikodym
# derivative. IRBL folds $\lambda$ into the weight, and has none to set.
#
# ## When it fails
#
# The proof used two assumptions.
#
# - **We divided by $P_U$.** If a label never occurs at some $x$ among the untrusted rows, no weight can
#   bring it back. Suppose that they had no 1 at $x = 0$.
# - **Both sets share $P(x)$.** Suppose that nine in ten untrusted rows had $x = 0$. We would get the risk
#   on the wrong population. So choose the rows to verify *at random*, not because they look suspicious.
#
# We try both on one fixed classifier.

# %%
loss = -np.log([[0.9, 0.1], [0.4, 0.6]])  # for each x and label


def weighted_risk(P_U, P_x=(0.5, 0.5)):
    beta = np.divide(P_T, P_U, out=np.zeros((2, 2)), where=P_U > 0)
    return np.dot(P_x, (P_U * beta * loss).sum(axis=1))


risks = {
    "trusted": (P_T * loss).sum(axis=1).mean(),
    "untrusted, as it is": (P_U * loss).sum(axis=1).mean(),
    "weighted": weighted_risk(P_U),
    "weighted, a label never occurs": weighted_risk(np.array([[1, 0], P_U[1]])),
    "weighted, another population": weighted_risk(P_U, P_x=(0.9, 0.1)),
}

# %% tags=["hide-input"]
table = pd.Series(risks).to_frame("risk")
table["off by"] = (table["risk"] - risks["trusted"]).abs()
show_table(table, "Ours: the risk of one classifier, by exact sums.", wrap=True)
assert (table["off by"] < 1e-12).tolist() == [True, False, True, False, False]

# %% [markdown]
# ## IRBL from nothing
#
# We know neither concept, but any probabilistic classifier estimates one. So learn $f_T$ from the trusted
# rows and $f_U$ from the others, divide, and train a final classifier on all rows with those weights.
#
# A ratio is only as good as its two terms, so the paper **calibrates** both models: it corrects their
# probabilities on rows held out from training. Its *isotonic* calibration fits a rising staircase from
# scores to probabilities.


# %%
def irbl(X, y, trusted):
    def concept(rows):  # for every row, the probability of its given label
        model = CalibratedClassifierCV(LogisticRegression(), method="isotonic", cv=5)
        return model.fit(X[rows], y[rows]).predict_proba(X)[np.arange(len(y)), y]

    f_T, f_U = concept(trusted), concept(~trusted)
    weights = np.divide(f_T, f_U, out=np.zeros(len(y)), where=f_U > 0)
    weights[trusted] = 1
    return LogisticRegression().fit(X, y, sample_weight=weights), weights


# %% [markdown]
# On [the two clouds](01_biquality.ipynb), with labels redrawn at random (NCAR), it agrees with the library's `IRBL`.


# %%
def clouds(n_rows, p, quality):
    X, true = make_blobs(n_rows, centers=[[-1.3, 0], [1.3, 0]], random_state=SEED)
    trusted = noise.trusted_split(true, p, random_state=SEED)
    return X, np.where(trusted, true, noise.ncar(true, quality, SEED)), trusted, true


X, y, trusted, true = clouds(N_ROWS, P, QUALITY)
final, weights = irbl(X, y, trusted)
library = IRBL(LogisticRegression()).fit(X, y, sample_quality=trusted)
assert np.allclose(weights, library.sample_weight_)
assert np.allclose(final.predict_proba(X), library.predict_proba(X))

# %% [markdown]
# ## Watch the weights
#
# Lower the quality from 1. Wrong labels appear deep inside the other cloud, where $f_T$ finds them unlikely, so
# they are drawn small; right labels grow to make up for them. Then lower the trusted share. With a handful
# of rows $f_T$ is unsure, and the weights of right and wrong labels run together.

# %% tags=["hide-input"]
shares, dots, lines = sorted({0.02, 0.05, 0.1, 0.25, round(P, 2)}), [], []
for p, q in product(shares, np.linspace(0, 1, 6).round(1)):
    points, given, is_trusted, truth = clouds(300, p, q)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", BiqualityWarning)  # few trusted rows are the point
        model = IRBL(LogisticRegression()).fit(points, given, sample_quality=is_trusted)
    kind = np.where(is_trusted, "trusted", np.where(given == truth, "right", "wrong"))
    columns = {"p": p, "q": q, "label": given, "kind": kind, "weight": model.sample_weight_}
    dots.append(pd.DataFrame(points, columns=["a", "b"]).assign(**columns))
    fits = {"IRBL": model.final_estimator_, "no weights": LogisticRegression().fit(points, given)}
    for (name, fit), b in product(fits.items(), (-4, 4)):
        (w_a, w_b), w_0 = fit.coef_[0], fit.intercept_[0]
        lines.append({"p": p, "q": q, "boundary": name, "a": -(w_0 + w_b * b) / w_a, "b": b})
dots = pd.concat(dots).round(2)

first_q, first_p = round(5 * QUALITY) / 5, round(P, 2)
quality = alt.param("quality", first_q, alt.binding_range(min=0, max=1, step=0.2, name="Quality q"))
share = alt.param("share", first_p, alt.binding_radio(options=shares, name="Trusted share p"))
chosen = (abs(alt.datum.q - quality) < 0.01) & (alt.datum.p == share)
numbers = dict.fromkeys(["p", "q", "a", "b", "weight"], "number")
text = alt.Data(values=dots.to_csv(index=False), format={"type": "csv", "parse": numbers})
base = alt.Chart(text).transform_filter(chosen)
plane = {
    "x": alt.X("a:Q", title="x₁")
    .scale(domain=(-4.5, 4.5), nice=False)
    .axis(grid=False, tickCount=9),
    "y": alt.Y("b:Q", title="x₂").scale(domain=(-3.5, 3.5), nice=False).axis(grid=False),
}
scatter = base.mark_point(filled=True, clip=True, stroke="black").encode(
    **plane,
    fill=alt.Fill("label:N", title="label").scale(range=["#0072B2", "#E69F00"]),
    shape=alt.Shape("label:N", title="label").scale(range=["circle", "square"]),
    size=alt.Size("weight:Q", legend=None).scale(domain=(0, 3), range=(6, 170), clamp=True),
    strokeWidth=alt.condition(alt.datum.kind == "trusted", alt.value(1.8), alt.value(0)),
)
boundaries = (
    alt.Chart(pd.DataFrame(lines).round(2))
    .transform_filter(chosen)
    .mark_line(color="#444", clip=True)
    .encode(**plane, strokeDash="boundary:N")
)
strip = base.mark_tick(color="#444", opacity=0.35).encode(
    x=alt.X("weight:Q", title="weight β (3 or more at the end)").scale(domain=(0, 3), clamp=True),
    y=alt.Y("kind:N", title=None).scale(domain=["right", "wrong"]),
)
show_moving(
    alt.vconcat(
        (scatter + boundaries).properties(width="container", height=280),
        strip.transform_filter(alt.datum.kind != "trusted").properties(
            width="container", height=50
        ),
    ).add_params(quality, share),
    f"IRBL under NCAR, always on 300 points. It opens at q = {first_q:g} and p = {first_p:g}, the nearest to the settings. "
    "A point's area shows its weight, and trusted points have a black edge. "
    "The true boundary is x₁ = 0. Below: the weights of the right and the wrong untrusted labels.",
    "Two clouds of points. Any with the other cloud's colour are drawn small: their weights are near zero.",
)
if DEFAULTS:
    medians = dots.groupby(["p", "q", "kind"])["weight"].median().unstack()
    ratio = (medians["wrong"] / medians["right"]).groupby("p").mean()
    assert ratio[0.25] < ratio[0.1] < 0.25 < ratio[0.02]
    assert (medians["right"].xs(0.0, level="q") > medians["right"].xs(1.0, level="q")).all()

# %% [markdown]
# ## GLC from nothing
#
# IRBL's closest rival, **gold loss correction** (Hendrycks and others, 2018), assumes more: that the
# noise depends on the class alone. A **transition matrix** then describes it:
#
# $$C_{kj} = P(\text{given } j \mid \text{true } k).$$
#
# GLC estimates row $k$ as the mean prediction of $f_U$ on the trusted rows of class $k$. If $f(x)$ holds
# the probabilities of the true classes, $f(x)\,C$ holds those of the given labels. So fit $f$ to the
# trusted labels and $f\,C$ to the others, in one loss.


# %%
def glc(X, y, trusted):
    f_U = LogisticRegression().fit(X[~trusted], y[~trusted]).predict_proba(X)
    C = np.array([f_U[trusted & (y == k)].mean(axis=0) for k in (0, 1)])

    def f(w):  # a logistic model; w[0] is its intercept
        one = expit(w[0] + X @ w[1:])
        return np.column_stack([1 - one, one])

    def mean_loss(w):
        given = np.where(trusted[:, None], f(w), f(w) @ C)[np.arange(len(y)), y]
        return (-np.log(given).sum() + w[1:] @ w[1:] / 2) / len(y)  # with scikit-learn's penalty

    return C, f(minimize(mean_loss, np.zeros(1 + X.shape[1]), tol=1e-7).x)


# %% [markdown]
# The library's `GLC` takes another route, by refitting any classifier on weighted rows. It reaches the same model.

# %%
C, proba = glc(X, y, trusted)
library = GLC(LogisticRegression(), max_iter=1000, tol=1e-7).fit(X, y, sample_quality=trusted)
assert np.allclose(C, library.transition_matrix_)
assert np.allclose(proba, library.predict_proba(X), atol=0.01)

# %% tags=["hide-input"]
flips = (1 - QUALITY) / 2
say(
    f"NCAR flipped each class at the rate {flips:.2f}. GLC estimates {C[0, 1]:.2f} and {C[1, 0]:.2f}."
)
if DEFAULTS:
    assert min(C[0, 1], C[1, 0]) > flips

# %% [markdown]
# With the default settings the estimate is too high, because the clouds overlap: $f_U$ hesitates on hard points, and GLC
# takes that for noise. It is exact only if $x$ determines the class.
#
# ## RLL from nothing
#
# The other rival, **robust learning to label noise**, ignores which rows are trusted. It trains a score $z$, whose sign is
# the prediction, with the *unhinged* loss $1 - (2y - 1)z$. At $z = 0.5$, the label 1 costs 0.5 and the label 0 costs 1.5:
# the two always add up to 2. So flipping labels at random, at a rate $r < 1/2$, turns a loss $L$ into
# $(1 - r)L + r(2 - L) = (1 - 2r)L + 2r$ on average, and every classifier keeps its rank.
#
# For a linear score $z = w_0 + w \cdot x$, add a penalty of half the squared coefficients. Setting the gradient to zero
# leaves nothing to search for: the best coefficients are a mean.


# %%
def rll(X, y):
    with_intercept = np.column_stack([np.ones(len(X)), X])
    return (2 * y - 1) @ with_intercept / len(y)


# %% [markdown]
# The library's `RLL` descends the gradient. With that penalty, and all rows in each step, it ends at the same place.

# %%
descent = SGDLogistic(
    learning_rate=0.5, weight_decay=1, epochs=50, batch_size=len(y), standardise=False
)
library = RLL(descent).fit(X, y, sample_quality=trusted).final_estimator_
assert np.allclose(rll(X, y), [*library.intercept_, *library.coef_[0]], atol=1e-3)

# %% [markdown]
# ## What it means
#
# With exact weights, reweighting undoes any corruption that leaves every label possible. But the
# weights need $f_T$, which is the very thing that we set out to learn, from few rows. Whether IRBL
# gains anything is a question for experiments; [a later chapter](14_why_irbl.ipynb) returns to this circle.
#
# ## Exercises
#
# **1.** A decision tree simply counts. Build the forty rows, fit
# `IRBL(DecisionTreeClassifier(), calibration=None)`, and compare its `predict_proba([[0], [1]])` with
# that of its `trusted_estimator_`. Why do they agree, up to rounding? What did the untrusted labels add?


# %% tags=["solution"]
@solution
def exercise_1():
    x = np.repeat([0, 1, 0, 1], 10)
    labels = np.concatenate([np.arange(10) < ones for ones in (2, 7, 6, 4)]).astype(int)
    model = IRBL(DecisionTreeClassifier(), calibration=None)
    model.fit(x[:, None], labels, sample_quality=np.arange(40) < 20)
    both = [each.predict_proba([[0], [1]]) for each in (model, model.trusted_estimator_)]
    assert np.allclose(*both)  # not ==, since sums of weights are rounded
    assert np.allclose(model.sample_weight_[20:], beta[x, labels][20:])
    say(
        f"Both give label 1 the probabilities {both[0][0, 1]:.1f} and {both[0][1, 1]:.1f}. The weights turn the untrusted "
        "counts into a copy of the trusted ones, whatever they were. The untrusted labels added nothing."
    )
    return {
        "p_at_0": Answer(
            both[0][0, 1], "Weight the ten untrusted rows at x = 0 by beta, and count again.", 0.005
        ),
        "they_add": Answer(
            False, "Change the untrusted counts, and fit again. Does the model change?"
        ),
    }


# %% tags=["answer"]
# Work here.

exercise_1.check(
    p_at_0=...,  # IRBL's probability of label 1 at x = 0
    they_add=...,  # did the untrusted labels add anything? "yes" or "no"
)

# %% [markdown]
# **2.** What is $\lambda$ for? Estimate a mean from $n_T$ trusted labels and $n_U$ mapped ones, each of
# which counts for $\lambda$. All have the variance $\sigma^2$, but the mapped ones are off by $b$ on average.
# Which $\lambda$ gives the least squared error? Try $n_T = 30$, $n_U = 300$, $\sigma = 0.5$ and $b = 0.05$.


# %% tags=["solution"]
@solution
def exercise_2():
    n_T, n_U, sigma, b = 30, 300, 0.5, 0.05
    rng, lambdas = np.random.default_rng(0), np.linspace(0, 1, 101)
    sum_T = rng.normal(0, sigma * n_T**0.5, 50_000)  # the true mean is 0
    sum_U = rng.normal(n_U * b, sigma * n_U**0.5, 50_000)
    errors = [np.mean(((sum_T + lam * sum_U) / (n_T + lam * n_U)) ** 2) for lam in lambdas]
    simulated, best = lambdas[np.argmin(errors)], sigma**2 / (sigma**2 + n_U * b**2)
    assert abs(simulated - best) < 0.03
    say(
        "The error is the variance plus the squared bias:\n\n"
        r"$$\frac{\sigma^2 (n_T + \lambda^2 n_U) + (\lambda n_U b)^2}{(n_T + \lambda n_U)^2}.$$"
        "\n\n"
        rf"Its derivative vanishes at $\lambda = \sigma^2 / (\sigma^2 + n_U b^2)$, here {best:.2f}; a simulation finds "
        f"{simulated:.2f}. An exact mapping deserves full faith. A biased one deserves less, and the less the more rows it has."
    )
    return {
        "best_lambda": Answer(
            best,
            "The error is the variance plus the squared bias. Compute it on a grid of lambdas.",
            0.03,
        ),
    }


# %% tags=["answer"]
# Work here.

exercise_2.check(
    best_lambda=...,  # for the numbers given
)
