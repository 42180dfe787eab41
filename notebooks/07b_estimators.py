# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Estimating the noise from a sample
#
# [The last chapter](07_identifiability.ipynb) found the noise rates from exact probabilities. A sample gives
# only frequencies. How do we get the most out of them? The slides print no formulas, so we write three estimators of
# our own, and check them against the library.
#
# > **You will be able to** estimate noise rates from a sample, by formulas and by likelihood.
# > **You need** the last chapter, least squares, and eigenvectors. **It takes** about 60 minutes.

# %% tags=["parameters"]
ROWS = 1000  # training rows: from 200 to 50_000
RATES = (0.2, 0.5)  # η⁰ and η¹: each to 0.6, with a sum up to 0.9
SEED = 0  # picks the distribution and the sample: a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import sympy as sp
from scipy.special import logsumexp, softmax
from sklearn.model_selection import cross_val_score

from helpers import (
    ANY_SEED,
    Answer,
    Rates,
    Whole,
    check_settings,
    say,
    say_cautions,
    show,
    show_table,
    solution,
)
from irbl_lib import CCCNNaiveBayes, NaiveBayes, noise, stats
from irbl_lib.experiments.naive_bayes import Target
from irbl_lib.plots import new_figure

check_settings(globals(), ROWS=Whole(200, 50_000), RATES=Rates(each=0.6, total=0.9), SEED=ANY_SEED)
DEFAULTS = (ROWS, RATES, SEED) == (1000, (0.2, 0.5), 0)
say_cautions()

# %% [markdown]
# ## One pair is not enough
#
# A `Target` is a random naive Bayes distribution on ten binary attributes. We draw rows from it, and flip labels.

# %%
target, rng = Target.draw(SEED), np.random.default_rng(SEED)
X, y = target.sample(ROWS, rng)
given = noise.cccn(y, RATES, rng, classes=[0, 1])

# %% [markdown]
# Among the rows labelled 1, any two attributes have $\operatorname{Cov}_1(u, v) = \lambda_1 \delta_u \delta_v$,
# where $\delta_u$ is the gap in the mean of $u$ between the two labels. So each of the 45 pairs has its own
# estimate of $\lambda_1$, which is wild wherever a $\delta$ is near zero.

# %% tags=["hide-input"]
delta, each = X[given == 1].mean(axis=0) - X[given == 0].mean(axis=0), np.triu_indices(10, 1)
points = np.outer(delta, delta)[each], np.cov(X[given == 1].T, bias=True)[each]
s = target.p * (1 - RATES[1]) + (1 - target.p) * RATES[0]
alpha, beta = target.p * (1 - RATES[1]) / s, target.p * RATES[1] / (1 - s)
slope = alpha * (1 - alpha) / (alpha - beta) ** 2
figure, ax = new_figure(size=(4.2, 3.2))
ax.scatter(*points, s=14, color="#CC6677", label="a pair of attributes")
ax.axline((0, 0), slope=slope, color="black", linewidth=1, label="the true slope, λ₁")
ax.set(xlabel=r"$\delta_u \delta_v$", ylabel="covariance among rows labelled 1")
ax.locator_params(nbins=5)
ax.legend()
low, high = np.percentile(points[1][points[0] != 0] / points[0][points[0] != 0], [10, 90])
show(
    figure,
    f"The true λ₁ is {slope:.1f}. The middle 80% of the pairs' own estimates run from {low:.1f} to {high:.1f}.".replace(
        "-", "−"
    ),
    "Forty-five points scattered around a line through the origin.",
)

# %% [markdown]
# ## The pairs formulas
#
# Fit the slope by least squares, once for each label, and follow [the proof](07_identifiability.ipynb#The-theorem).
# A sample can push a $\lambda$ below zero or a probability outside $[0, 1]$, so we clip them.
#
# Every estimator here returns $p$, the share of class 1, and a table `ones` with a row for each true class. It
# holds the probability that each attribute is 1, and last that the *label* is 1: $\eta^0$, and $1 - \eta^1$.


# %%
def pairs(X, given):
    groups, above = (X[given == 0], X[given == 1]), np.triu_indices(X.shape[1], 1)
    q0, q1 = (rows.mean(axis=0) for rows in groups)
    products = np.outer(q1 - q0, q1 - q0)[above]
    covariances = [np.cov(rows.T, bias=True)[above] for rows in groups]
    lambda0, lambda1 = np.maximum(covariances @ products / (products @ products), 0)
    t = 1 - lambda1 + lambda0
    d = 1 / np.sqrt(t**2 + 4 * lambda1)
    alpha, beta, s = (1 + t * d) / 2, (1 + t * d) / 2 - d, given.mean()
    p = alpha * s + beta * (1 - s)
    minus = np.append((alpha * q0 - beta * q1) / d, (1 - alpha) * s / (1 - p))
    plus = np.append(((1 - beta) * q1 - (1 - alpha) * q0) / d, alpha * s / p)
    return p, np.clip([minus, plus], 0, 1)


# %% tags=["hide-input"]
def compare(ours, model, must_agree=DEFAULTS, tolerance=1e-9):
    """Set an estimate beside the library's."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(X, given)
    tables = [table.reindex([1], fill_value=0).iloc[0] for table in model.conditionals_.values()]
    ones = np.column_stack([*tables, model.transition_matrix_[:, 1]])
    gap = max(abs(ours[0] - model.class_prior_[1]), np.abs(ours[1] - ones).max())
    assert gap < tolerance or not must_agree
    outcome = f"agrees to within {tolerance:.0e}" if gap < tolerance else f"differs by {gap:.2g}"
    notes = "".join(f" It warns: {warning.message}" for warning in caught)
    say(f"The library's `{model!r}` {outcome}.{notes}")


found = {"pairs": pairs(X, given)}
inside = min(found["pairs"][0], 1 - found["pairs"][0]) > 1 / ROWS  # the library keeps a row a class
compare(found["pairs"], CCCNNaiveBayes("pairs", alpha=0), must_agree=inside)

# %% [markdown]
# (The library's `alpha` is not our $\alpha$. It is a number added to every count, 1 by default.)
#
# These formulas have a weakness. Heavy noise makes the two observed classes alike, so the $\delta$ are small
# and badly measured. Errors along the horizontal axis flatten a fitted slope, and the rates come out too low.
#
# ## Three attributes need no label
#
# Wrong labels do not touch the attributes. So drop the labels, and look at all rows together: a mixture with the
# weight $p$. As before, $\Delta_u$ is the gap in the mean of $u$ between the *true* classes. The mean of
# $u - \bar u$ is $(1 - p)\Delta_u$ in class 1, and $-p\Delta_u$ in class 0. For two attributes that gave the
# covariance $c_{uv} = p(1 - p)\Delta_u \Delta_v$. For three, the mean of
# $(u - \bar u)(v - \bar v)(w - \bar w)$ is again a product within each class:
#
# $$
# \begin{aligned}
# c_{uvw} &= \bigl(p(1 - p)^3 - (1 - p)p^3\bigr) \Delta_u \Delta_v \Delta_w\\
# &= p(1 - p)(1 - 2p)\,\Delta_u \Delta_v \Delta_w.
# \end{aligned}
# $$
#
# Call $g_u = \sqrt{p(1 - p)}\,\Delta_u$ the *loading* of $u$. The two identities become
#
# $$
# \begin{gathered}
# c_{uv} = g_u g_v, \qquad c_{uvw} = k\,g_u g_v g_w,\\
# \text{where } k = \frac{1 - 2p}{\sqrt{p(1 - p)}}.
# \end{gathered}
# $$
#
# Three covariances give the loadings, and the third moment then gives $k$. As $k^2 + 4 = 1/(p(1 - p))$,
#
# $$g_u^2 = \frac{c_{uv}\,c_{uw}}{c_{vw}}, \qquad p = \frac12 - \frac{k}{2\sqrt{k^2 + 4}}.$$
#
# The class means follow from $\bar u$, $p$ and $\Delta_u$. This is the idea of the slides' NB-UNL
# (`UnlabeledNaiveBayes`), which they credit to Geiger and others (2001). It needs three attributes that depend on
# the class. It cannot tell which class is which, since all loadings may change sign together.
#
# ## The pooled estimator
#
# The label, too, is independent of the attributes within a true class. So treat it as **one more attribute**. Its
# $\Delta$ is $1 - \eta^0 - \eta^1 > 0$, which fixes the sign. This is the method `"analytic"`, which the tables call NB-CCCN.
#
# It remains to pool all pairs and triples. Each identity reads *measured = unknown × factor*. Any weighted sum of
# such equations is still exact, so we weight each by its factor, as least squares would. Scale the columns to
# variance 1, so that $c$ holds correlations. All sums run over distinct columns.
#
# **Rough loadings $a$.** Sum $c_{uv} c_{uw} = g_u^2\,c_{vw}$ over $v$ and $w$. The matrix $c$ is $g g^\top$ but for
# its diagonal, so its leading eigenvector $e$ is roughly proportional to $g$. That supplies weights, and signs:
#
# $$a_u^2 = \frac{\sum e_v e_w\,c_{uv} c_{uw}}{\sum e_v e_w\,c_{vw}}.$$


# %%
def rough_loadings(c):
    e, squares = np.linalg.eigh(c)[1][:, -1], []
    for u in range(len(c)):
        weights = np.outer(e, e)
        weights[u, :] = weights[:, u] = 0  # neither v nor w is u,
        np.fill_diagonal(weights, 0)  # and they differ
        squares.append(c[u] @ weights @ c[u] / (weights * c).sum())
    a = np.sign(e) * np.sqrt(np.clip(squares, 0, 1))
    return a * np.sign(c[-1] @ a)  # the label, in the last column, goes with class 1


# %% [markdown]
# **Loadings and prior.** Put $a$ for $g$ in the factors of $c_{uv} = g_u g_v$ and $c_{uvw} = k\,g_u g_v g_w$, and
# solve each by least squares:
#
# $$
# \begin{aligned}
# g_u &= \textstyle\sum a_v c_{uv} \,\big/ \sum a_v^2,\\
# k &= \textstyle\sum a_u a_v a_w\,c_{uvw} \,\big/ \sum (a_u a_v a_w)^2.
# \end{aligned}
# $$


# %%
def pooled(columns):
    mean, spread = columns.mean(axis=0), columns.std(axis=0)
    z = (columns - mean) / np.where(spread > 0, spread, 1)
    distinct = 1 - np.eye(len(mean))
    c = distinct * (z.T @ z) / len(z)
    a = rough_loadings(c)
    g = spread * (c @ a) / (distinct @ a**2)  # back in each column's own units
    triples = np.array(list(combinations(range(len(a)), 3)))
    factors, moments = a[triples].prod(axis=1), z[:, triples].prod(axis=2).mean(axis=0)
    k = factors @ moments / (factors @ factors)
    p = 1 / 2 - k / (2 * np.sqrt(k**2 + 4))
    gaps = g / np.sqrt(p * (1 - p))
    return p, np.clip([mean - p * gaps, mean + (1 - p) * gaps], 0, 1)


columns = np.column_stack([X, given])
found["pooled"] = pooled(columns)

# %% tags=["hide-input"]
compare(found["pooled"], CCCNNaiveBayes("analytic", alpha=0))

# %% [markdown]
# The library also takes attributes with many values: it gives each value a numerical score, which keeps the identities true.
# Where the rows show no sign of two classes, it warns and falls back on plain naive Bayes.
#
# ## Expectation-maximisation
#
# Means, covariances and third moments hold only part of what a sample says.
# The *log-likelihood* uses all of it. Let $z_i$ be row $i$ of `columns`,
# label included, and let $\theta$ stand for $p$ and the table:
#
# $$\ell(\theta) = \sum_i \log \sum_y P_\theta(z_i, y).$$
#
# The sum over the hidden class $y$ makes this hard to maximise. But the logarithm is concave, so for any weights
# $r_{i0} + r_{i1} = 1$, Jensen's inequality gives a bound:
#
# $$\ell(\theta) \ge \sum_i \sum_y r_{iy} \log \frac{P_\theta(z_i, y)}{r_{iy}}.$$
#
# *Expectation-maximisation* (EM) raises the bound in $r$ and in $\theta$ by turns.
#
# **E step.** The bound touches $\ell$ when the ratio is the same for both $y$. So $r_{iy}$ is the probability of
# class $y$, given the row's attributes *and* its label:
#
# $$r_{iy} = \frac{P_\theta(z_i, y)}{P_\theta(z_i, 0) + P_\theta(z_i, 1)}.$$
#
# **M step.** With $r$ fixed, $\log P_\theta$ is a sum with a term for each parameter. So each parameter $q$
# maximises some $A \log q + B \log(1 - q)$, at $q = A / (A + B)$. That is counting, with $r$ as weights:
#
# $$p = \frac1n \sum_i r_{i1}, \qquad u_y = \frac{1 + \sum_i r_{iy} u_i}{2 + \sum_i r_{iy}}.$$
#
# Here $n$ is the number of rows, and $u_y$ is column $u$'s entry in the table for class $y$. The added 1 and 2 keep it off zero; they amount to
# adding $\log u_y + \log(1 - u_y)$ to $\ell$. The bound starts at this objective and rises, so no round can lower
# the objective. It may stop at a local maximum, which is why EM starts from the formulas.


# %%
def em(columns, p, ones, rounds=500):
    ones, objective = np.clip(ones, 0.001, 0.999), []
    for _ in range(rounds):
        joint = columns @ np.log(ones).T + (1 - columns) @ np.log(1 - ones).T + np.log([1 - p, p])
        objective.append(logsumexp(joint, axis=1).sum() + np.log(ones * (1 - ones)).sum())
        r = softmax(joint, axis=1)  # the E step
        p = np.clip(r[:, 1].mean(), 1e-12, 1 - 1e-12)  # the M step
        ones = (1 + r.T @ columns) / (2 + r.sum(axis=0)[:, None])
    return (p, ones), objective


found["EM"], objective = em(columns, *found["pooled"])

# %% tags=["hide-input"]
assert np.diff(objective).min() > -1e-6
compare(found["EM"], CCCNNaiveBayes("em", tol=1e-12), tolerance=1e-5)

# %% [markdown]
# This is NB-CCCN-EM. The library runs it from both sets of formulas, and keeps the better end.
#
# ## The result

# %% tags=["hide-input"]
truth = np.column_stack([target.ones, [RATES[0], 1 - RATES[1]]])
table = {}
for name, (p, ones) in {"the truth": (target.p, truth), **found}.items():
    risk = target.risk(Target(p, ones[:, :-1]).joint.argmax(axis=1))
    table[name] = p, ones[0, -1], 1 - ones[1, -1], np.abs(ones - truth).mean(), risk
table = pd.DataFrame(table, index=["p", "η⁰", "η¹", "error", "risk"]).T
show_table(
    table,
    f"One sample of {ROWS:,} rows. Error is the mean distance from the true table; risk is the error rate on true labels.",
    digits=3,
)
if DEFAULTS:
    assert table.error[["pooled", "EM"]].max() < table.error["pairs"]

# %% [markdown]
# With the default settings, pooling and EM come closer to the truth than the pairs formulas. One sample proves little,
# so [the next chapter](08_artificial_data.ipynb) repeats this on thousands of targets.
#
# ## When the test labels are noisy too
#
# In practice there are no true labels to compute a risk from. Where a classifier $f$ predicts 1, it disagrees
# with the label with probability $\eta^1$ if it is right, and $1 - \eta^0$ if it is wrong. Where it predicts 0,
# these are $\eta^0$ and $1 - \eta^1$. Either way, being wrong adds $1 - \eta^0 - \eta^1$. Let $p_f$ be the share
# of rows where $f$ predicts 1, $R$ its risk, and $R^\eta$ its error rate on noisy labels. Then
#
# $$
# \begin{aligned}
# R^\eta &= \eta^1 p_f + \eta^0 (1 - p_f)\\
# &\quad + (1 - \eta^0 - \eta^1)\,R.
# \end{aligned}
# $$
#
# Solving for $R$ gives the slides' last formula, which the library offers as a scorer.

# %%
many, labels = target.sample(20_000, rng)
labels, scores = noise.cccn(labels, RATES, rng, classes=[0, 1]), {}
for name, model in {"NB": NaiveBayes(), "NB-CCCN": CCCNNaiveBayes("analytic")}.items():
    seen = cross_val_score(model, many, labels)
    corrected = cross_val_score(model, many, labels, scoring=stats.corrected_accuracy_scorer(RATES))
    true = 1 - target.risk(model.fit(many, labels).predict(target.points))
    scores[name] = {"noisy labels": seen.mean(), "corrected": corrected.mean(), "true": true}

# %% tags=["hide-input"]
scores = pd.DataFrame(scores).T
show_table(scores, "Accuracy of plain naive Bayes (NB) and of NB-CCCN, on 20,000 rows.", digits=3)
if DEFAULTS:
    assert np.allclose(scores["corrected"], scores["true"], atol=0.03)
    assert np.ptp(scores["noisy labels"]) < np.ptp(scores["corrected"]) / 3

# SymPy checks this formula, and the third moment.
e0, e1, p_f, false1, false0, q = sp.symbols("e0 e1 p_f false1 false0 q")
disagree = (p_f - false1) * e1 + false1 * (1 - e0) + (1 - p_f - false0) * e0 + false0 * (1 - e1)
assert sp.expand(e1 * p_f + e0 * (1 - p_f) + (1 - e0 - e1) * (false1 + false0) - disagree) == 0
means = list(zip(sp.symbols("minus:3"), sp.symbols("plus:3"), strict=True))
within = [sp.prod(m[y] - (1 - q) * m[0] - q * m[1] for m in means) for y in (0, 1)]
third = q * (1 - q) * (1 - 2 * q) * sp.prod(plus - minus for minus, plus in means)
assert sp.expand((1 - q) * within[0] + q * within[1] - third) == 0

# %% [markdown]
# With the default settings the two look alike on noisy labels, and the corrected score tells them apart. It needs
# the rates, and it multiplies the sampling error by about $1 / (1 - \eta^0 - \eta^1)$.
#
# ## Exercises
#
# **1.** Start `em` from knowing nothing: `p = 0.5` and `ones = np.full((2, 11), 0.5)`. Predict where it ends,
# then run it.


# %% tags=["solution"]
@solution
def exercise_1():
    (p, ones), stuck = em(columns, 0.5, np.full((2, 11), 0.5), rounds=5)
    assert np.allclose(ones[0], ones[1])
    assert np.isclose(stuck[1], stuck[-1])
    say(
        "Two equal classes give every row the weights (½, ½), so the M step makes them equal again. EM stops after "
        f"one round, at an objective of {stuck[-1]:,.0f}; from the formulas it reaches {objective[-1]:,.0f}. Something "
        "must break the symmetry."
    )
    return {
        "prior": Answer(
            p, "What weights does the E step give a row, if the two classes are equal?", 0.005
        ),
        "classes_differ": Answer(False, "Compare the two rows of the table that em returns."),
    }


# %% tags=["answer"]
# Work here.

exercise_1.check(
    prior=...,  # the p at which it ends
    classes_differ=...,  # do the two classes end different? "yes" or "no"
)

# %% [markdown]
# **2.** Take `p, ones = found["pooled"]`, and start `em` from the label swap, `1 - p` and `ones[::-1]`. Compare
# the final objective and the rates with those above. Can the likelihood choose between the two?


# %% tags=["solution"]
@solution
def exercise_2():
    p, ones = found["pooled"]
    (p, ones), swapped = em(columns, 1 - p, ones[::-1])
    total = ones[0, -1] + 1 - ones[1, -1]
    assert np.isclose(swapped[-1], objective[-1])
    assert np.isclose(total + table.loc["EM", ["η⁰", "η¹"]].sum(), 2)
    say(
        f"No: both end at {swapped[-1]:,.0f}. The rates now add up to {total:.2f}, against {2 - total:.2f}, and every "
        "prediction is reversed. Only the assumption η⁰ + η¹ < 1, or a few checked labels, can choose."
    )
    return {
        "sum_of_rates": Answer(
            total, "The rates are in the last column of the table: η⁰, and 1 − η¹.", 0.01
        ),
        "can_choose": Answer(False, "Compare the last value of the objective in the two runs."),
    }


# %% tags=["answer"]
# Work here.

exercise_2.check(
    sum_of_rates=...,  # η⁰ + η¹, at the end of the swapped run
    can_choose=...,  # "yes" or "no"
)
