# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When do noisy labels determine the truth?
#
# Some labels are wrong, we do not know how many, and none has been checked. Can we still learn the right
# classifier? Denis, Magnan and Ralaivola (2006) answer: not in general, but yes for naive Bayes. Their slides
# state the results without proofs or formulas, so the derivations here are ours.
#
# > **You will be able to** show why noisy labels leave the truth open, and how naive Bayes settles it.
# > **You need** Bayes' rule, and covariance. **It takes** about 60 minutes.

# %% tags=["parameters"]
# These apply from "Noise creates covariance" on. Until then, the example is fixed.
PRIOR = 0.5  # the share of true class 1: from 0.05 to 0.95
RATES = (0.2, 0.5)  # how often a 0 and a 1 are mislabelled: each to 0.6, with a sum up to 0.9

# %% tags=["hide-input"]
from itertools import product

import altair as alt
import numpy as np
import pandas as pd
import sympy as sp

from helpers import Answer, Number, Rates, check_settings, say, show_moving, show_table, solution
from irbl_lib import CCCNNaiveBayes
from irbl_lib.experiments.naive_bayes import Target

check_settings(globals(), PRIOR=Number(0.05, 0.95), RATES=Rates(each=0.6, total=0.9))

# %% [markdown]
# ## A table to work by hand
#
# Of 1,000 patients, half are ill (class 1). A cough is common among the ill, and
# rare among the healthy:
#
# | | healthy (0) | ill (1) |
# | --- | ---: | ---: |
# | **no cough** | 400 | 100 |
# | **cough** | 100 | 400 |
#
# The *Bayes classifier* predicts the more probable class on each line: here, ill if the patient coughs. No
# classifier has a lower error rate, or *risk*.
#
# But we see only the patients' files. A healthy patient is filed as ill with probability $\eta^0 = 0.2$, and
# an ill one as healthy with probability $\eta^1 = 0.5$, cough or no cough. This is *class-conditional
# classification noise* (CCCN); the raised 0 and 1 name the true class, and are not powers. Among those who
# cough, $0.2 \times 100 + 0.5 \times 400$ are filed as ill. Work out the other three cells before you read on.


# %%
def add_noise(table, eta0, eta1):
    """From counts by true class to counts by label."""
    return table @ np.array([[1 - eta0, eta0], [eta1, 1 - eta1]])


# A Target is a true distribution: the share of the ill, and P(cough) if healthy and if ill.
one_symptom, FILING = Target(0.5, np.array([[0.2], [0.8]])), (0.2, 0.5)
files = add_noise(1000 * one_symptom.joint, *FILING)

# %% tags=["hide-input"]
COUGH, LABELS = ["no cough", "cough"], ["filed healthy", "filed ill"]
show_table(
    pd.DataFrame(files, COUGH, LABELS), "What the files show, at the rates 0.2 and 0.5.", digits=0
)
assert np.allclose(1000 * one_symptom.joint, [[400, 100], [100, 400]])
assert (files[:, 0] > files[:, 1]).all()

# %% [markdown]
# "Healthy" is the more frequent label on both lines. A learner that believes the
# files calls nobody ill, however many files it reads.
#
# In general a *row* of data, here a patient, has attributes $x$ and a true class $y$, drawn from a distribution
# $P$. What we see, with a label in place of $y$, follows $P^\eta$:
#
# $$
# \begin{aligned}
# P^\eta(x, 1) &= \eta^0 P(x, 0) + (1 - \eta^1) P(x, 1),\\
# P^\eta(x, 0) &= (1 - \eta^0) P(x, 0) + \eta^1 P(x, 1).
# \end{aligned}
# $$
#
# ## When the noise does no harm
#
# Subtract the second equation from the first. The labels favour class 1 at $x$ when
#
# $$(1 - 2\eta^1)\,P(x, 1) > (1 - 2\eta^0)\,P(x, 0).$$
#
# Let both rates be below $1/2$. If they are equal, the two factors cancel, and this is the Bayes classifier.
# If each $x$ occurs in one class only, one side is zero and the other positive, so the true class wins again.
# Harm takes unequal rates *and* classes that overlap, or else a rate of $1/2$ or more.
#
# ## Two worlds, one table
#
# Could we read the rates from the files, and undo them? The slides refute this with a single point $x$. In one world a third of
# the rows are true 0s, and no label is wrong. In another, two thirds are true 0s, and half of those are labelled 1. Both show
# the label 0 on a third of the rows, yet the right answer is 1 in the first world and 0 in the second.
#
# Our patients are no different. Imagine a second hospital that makes no mistakes, and
# whose patients really are as our files say. Its files are the same as ours, but its Bayes classifier is the
# one that believes them. No amount of data can tell the two apart: **the problem is ill-posed**, it has several answers. Between and
# beyond these two lies a whole range of worlds. Move the second one's rates.

# %% tags=["hide-input"]
CLASSES = alt.Color("truly:N").scale(domain=["healthy", "ill"], range=["#56B4E9", "#D55E00"])
data, bars, decisions = one_symptom.exact(FILING), [], []
most = np.round(100 * (files / files.sum(axis=1, keepdims=True)).min(axis=0)[::-1])
for a, b in [(-1, -1), *product(*(range(0, int(top) + 1, 2) for top in most))]:
    rates = FILING if a < 0 else (a / 100, b / 100)
    world = CCCNNaiveBayes("analytic", known_rates=rates).fit(**data)
    truth = 1000 * np.exp(world.predict_joint_log_proba([[0], [1]]))
    assert np.allclose(add_noise(truth, *rates), files)
    for x, y, label in product((0, 1), repeat=3):
        count = round(truth[x, y] * world.transition_matrix_[y, label], 1)
        bars.append((a, b, f"{COUGH[x]}, {LABELS[label]}", ["healthy", "ill"][y], count))
    rule = ["nobody is ill", "ill if cough", "all are ill"][(np.diff(truth) > 1e-6).sum()]
    decisions.append((a, b, f"Bayes classifier: {rule}"))
bars = pd.DataFrame(bars, columns=["a", "b", "cell", "truly", "patients"])
decisions = pd.DataFrame(decisions, columns=["a", "b", "rule"])
assert decisions.rule[0] != decisions.rule[1]
assert np.allclose(add_noise(np.array([2, 1]) / 3, 0.5, 0), [1 / 3, 2 / 3])  # the single point


def sliders(values, tops, step):
    return [
        alt.param(
            f"rate{k}", value, alt.binding_range(min=0, max=top, step=step, name=f"η{raised}, %")
        )
        for k, raised, value, top in zip((0, 1), "⁰¹", values, tops, strict=True)
    ]


def chart_of(table):
    """As text, which is a third of the size of records."""
    numbers = dict.fromkeys(table.select_dtypes("number"), "number")
    text = table.round(3).to_csv(index=False)
    return alt.Chart(alt.Data(values=text, format={"type": "csv", "parse": numbers}))


def view(title, chosen):
    cell = alt.Y("cell:N", sort=None, title=None)
    stacks = chart_of(bars).mark_bar().encode(alt.X("patients:Q"), cell, CLASSES)
    rule = chart_of(decisions).mark_text(align="right", dy=-8, fontSize=13)
    rule = rule.encode(text="rule:N", x=alt.value("width"), y=alt.value(0))
    layers = [layer.transform_filter(chosen) for layer in (stacks, rule)]
    return alt.layer(*layers, title=alt.Title(title, anchor="start"), width="container", height=100)


worlds = alt.vconcat(
    view(f"Our world: rates {FILING}", "datum.a < 0"),
    view("A second world", "datum.a == rate0 && datum.b == rate1"),
)
show_moving(
    worlds.add_params(*sliders((0, 0), most, step=2)),
    "The lengths of the bars are all that the files show, and they never move. The colours are the hidden truth, and they do.",
    "Two sets of four bars of the same lengths, split differently into healthy and ill patients.",
)

# %% [markdown]
# There is also a mirror image of every world. Exchange the two classes, and take the rates $1 - \eta^1$ and
# $1 - \eta^0$: the files are unchanged, and every decision is reversed. If one world's rates add up to less
# than 1, those of this *label swap* add up to more. So we pick one by **assuming $\eta^0 + \eta^1 < 1$**. In words, a true 1 is labelled
# 1 more often than a true 0 is.
#
# To rule out the other worlds we must assume something about $P$. A family of distributions is **identifiable**
# under CCCN if, within it, $P^\eta$ determines $P$ and both rates.
#
# ## Each observed class is a mixture
#
# Write $p = P(y = 1)$, and let $P_+$ and $P_-$ be the distributions of $x$ in the true classes 1 and 0. From
# here on, **both classes occur, $0 < p < 1$, and $P_+ \ne P_-$**. A class that never occurs has no rate to find.
#
# An *observed class* is all the rows with one label. Let $s$ be the share of the label 1. Let $\alpha$ be the
# share of true 1s among the rows labelled 1, and $\beta$ their share among those labelled 0. (This $\beta$ is
# not IRBL's weight.) In the figure's first world, they are the orange shares of the "filed ill" and the "filed
# healthy" bars. By Bayes' rule,
#
# $$\alpha = \frac{p\,(1 - \eta^1)}{s}, \qquad \beta = \frac{p\,\eta^1}{1 - s}.$$
#
# The noise ignores $x$, so each observed class is a *mixture*, a weighted average, of the two true ones:
#
# $$
# \begin{aligned}
# P_+^\eta &= \alpha P_+ + (1 - \alpha) P_-,\\
# P_-^\eta &= \beta P_+ + (1 - \beta) P_-.
# \end{aligned}
# $$
#
# The gap $d = \alpha - \beta$ is positive, as it equals $(1 - \eta^0 - \eta^1)\,p(1 - p) / (s(1 - s))$.
#
# **Proposition.** $\alpha$, $\beta$ and $P^\eta$ determine $P$ and both rates.
#
# *Proof.* $P^\eta$ gives $s$. The true 1s are a share $\alpha$ of one observed class and $\beta$ of the other.
# A rate is the mislabelled part of a class, over the whole class. So
#
# $$
# \begin{gathered}
# p = \alpha s + \beta (1 - s),\\
# \eta^0 = \frac{(1 - \alpha)\,s}{1 - p}, \qquad \eta^1 = \frac{\beta\,(1 - s)}{p}.
# \end{gathered}
# $$
#
# The two mixtures are two linear equations in $P_+$ and $P_-$, with the determinant $d > 0$:
#
# $$
# \begin{aligned}
# P_+ &= \bigl((1 - \beta) P_+^\eta - (1 - \alpha) P_-^\eta\bigr) / d,\\
# P_- &= \bigl(\alpha P_-^\eta - \beta P_+^\eta\bigr) / d. \qquad \blacksquare
# \end{aligned}
# $$
#
# The two mixtures without $s$ would not do, as the slides note: every $s$ gives another $p$.
#
# **Corollary.** Suppose that $P_+$ and $P_-$ come from a family in which a mixture of two members determines
# those two. Then $P$ is identifiable.
#
# *Proof.* An observed class may be pure ($\alpha = 1$ or $\beta = 0$), and then shows only one member. So take
# all rows together:
# $p P_+ + (1 - p) P_-$ always holds both, and so determines them. Each observed class then has one possible weight,
# and $\alpha > \beta$ says which member is $P_+$. $\blacksquare$
#
# ## Noise creates covariance
#
# From here on, the share of the ill and the two rates are those of the settings. Add a second symptom, fever, as frequent in each class as the cough. Assume that the two are **independent
# within each true class**. This is the *naive Bayes* assumption: $P_+$ and $P_-$ are products of one
# distribution for each attribute $x^i$. The Bayes classifier is then the **naive Bayes classifier**,
#
# $$f(x) = \operatorname*{argmax}_y \; P(y) \prod_i P(x^i \mid y).$$
#
# If half are ill, a patient with both symptoms scores $0.5 \times 0.8 \times 0.8$ as ill and $0.5 \times 0.2 \times 0.2$ as healthy, so is called ill.
#
# Within an observed class the symptoms are not independent. A patient who is filed as healthy but coughs is more likely
# to be one of the mislabelled, and so more likely to have a fever too. The *covariance* measures this: the share
# with both symptoms, less the product of the shares with each.

# %%
two_symptoms = Target(PRIOR, np.array([[0.2, 0.2], [0.8, 0.8]]))

# %% tags=["hide-input"]
SYMPTOMS = ["neither", "fever only", "cough only", "both"]


def covariance(counts):
    return np.cov(two_symptoms.points.T, aweights=counts, bias=True)[0, 1]


bars, ticks, dots = [], [], []
for a, b in product(range(0, 65, 5), repeat=2):
    hidden = 1000 * two_symptoms.joint[:, :, None] * add_noise(np.eye(2), a / 100, b / 100)
    for label, counts in zip(LABELS, hidden.T, strict=True):
        dots.append((a, b, label, counts[1].sum() / counts.sum(), covariance(counts.sum(axis=0))))
    seen = hidden[:, :, 0].sum(axis=1).reshape(2, 2)
    independent = np.outer(seen.sum(axis=1), seen.sum(axis=0)).ravel() / seen.sum()
    for name, (healthy, ill), tick in zip(SYMPTOMS, hidden[:, :, 0], independent, strict=True):
        bars += [(a, b, name, "healthy", healthy), (a, b, name, "ill", ill)]
        ticks.append((a, b, name, tick))
curve = [(w, covariance(Target(w, two_symptoms.ones).joint.sum(1))) for w in np.linspace(0, 1, 41)]


def chosen(rows, *columns):
    chart = chart_of(pd.DataFrame(rows, columns=["a", "b", *columns]))
    return chart.transform_filter("datum.a == rate0 && datum.b == rate1")


scale = alt.Scale(domain=[0, max(row[-1] for row in bars + ticks) * 1.1])
cell = alt.X("patients:Q", scale=scale), alt.Y("symptoms:N", sort=SYMPTOMS, title=None)
place = alt.X("w:Q", title="share of the truly ill"), alt.Y("covariance:Q")
top = alt.layer(
    chosen(bars, "symptoms", "truly", "patients").mark_bar().encode(*cell, CLASSES),
    chosen(ticks, "symptoms", "patients").mark_tick(color="black", thickness=3).encode(*cell),
).properties(title="Patients filed as healthy", width="container", height=110)
dots = chosen(dots, "label", "w", "covariance").encode(*place)
bottom = alt.layer(
    alt.Chart(pd.DataFrame(curve, columns=["w", "covariance"]))
    .mark_line(color="grey")
    .encode(*place),
    dots.mark_point(size=110, filled=True, color="black", opacity=1).encode(
        alt.Shape("label:N", title="observed class")
    ),
).properties(title="Covariance of cough and fever", width="container", height=130)
start = [5 * round(20 * rate) for rate in RATES]
show_moving(
    alt.vconcat(top, bottom).add_params(*sliders(start, (60, 60), step=5)),
    f"With {PRIOR:.0%} ill. The rates open at {start[0]}% and {start[1]}%, the nearest to the settings. "
    "The black ticks show what independent symptoms would give. Slide both rates to zero: the bars meet the ticks, and the covariances vanish. Noise mixes the classes, and moves each observed class along the arch.",
    "Above, bars for the four combinations of symptoms: neither and both exceed their ticks. Below, an arch of covariance against the mixture's weight, with a mark for each observed class.",
)

# %% [markdown]
# Why an arch? Let $u$ and $v$ be *indicators* (1 or 0) of a value of two different attributes, such as
# cough and fever. Write $u_+$ and $u_-$ for the mean of $u$ in the true classes, and $\Delta_u = u_+ - u_-$.
# Take a mixture with a share $a$ of class 1. Its mean is $\bar u = a u_+ + (1 - a) u_-$, so
#
# $$
# \begin{aligned}
# u_+ - \bar u &= (1 - a)\,\Delta_u,\\
# u_- - \bar u &= -a\,\Delta_u.
# \end{aligned}
# $$
#
# The covariance is also the mean of $(u - \bar u)(v - \bar v)$. Within a true class, independence makes that a product
# of two means. Average over the two classes:
#
# $$
# \begin{aligned}
# \operatorname{Cov}(u, v) &= a\,(1 - a)^2 \Delta_u \Delta_v\\
# &\quad + (1 - a)\,a^2 \Delta_u \Delta_v\\
# &= a\,(1 - a)\,\Delta_u \Delta_v.
# \end{aligned}
# $$
#
# ## The theorem
#
# **Naive Bayes distributions are identifiable under CCCN, if at least two attributes depend on the class.**
#
# *Proof.* Pick $u$ and $v$ from those two attributes, with $\Delta_u, \Delta_v \ne 0$. We cannot see
# $\Delta_u$, but we see the gap between the two observed classes' means, $\delta_u = d\,\Delta_u$. Divide each
# observed class's covariance by $\delta_u \delta_v$, and the symptoms drop out:
#
# $$
# \begin{aligned}
# \lambda_1 &= \frac{\operatorname{Cov}_1(u, v)}{\delta_u \delta_v} = \frac{\alpha(1 - \alpha)}{d^2},\\
# \lambda_0 &= \frac{\operatorname{Cov}_0(u, v)}{\delta_u \delta_v} = \frac{\beta(1 - \beta)}{d^2}.
# \end{aligned}
# $$
#
# These are two equations for $\alpha$ and $\beta$. Let $t = 1 - \lambda_1 + \lambda_0$. As
# $\alpha(1 - \alpha) - \beta(1 - \beta) = d\,(1 - \alpha - \beta)$,
#
# $$
# \begin{aligned}
# t &= 1 - \frac{1 - \alpha - \beta}{d} = \frac{2\alpha - 1}{d},\\
# \frac{1}{d^2} &= \frac{(2\alpha - 1)^2 + 4\alpha(1 - \alpha)}{d^2}\\
# &= t^2 + 4\lambda_1.
# \end{aligned}
# $$
#
# With $d > 0$ there is one solution,
#
# $$d = \frac{1}{\sqrt{t^2 + 4\lambda_1}}, \qquad \alpha = \frac{1 + t\,d}{2},$$
#
# and the proposition gives the rest. $\blacksquare$
#
# The proof is a recipe. Follow it on the files, with both symptoms and the settings' rates:

# %%
counts = add_noise(1000 * two_symptoms.joint, *RATES)  # neither, fever, cough, both; by label
cough, fever, both = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 1]]) @ counts / counts.sum(0)
lambda0, lambda1 = (both - cough * fever) / (np.diff(cough) * np.diff(fever))
t = 1 - lambda1 + lambda0
d = 1 / np.sqrt(t**2 + 4 * lambda1)
alpha, beta, s = (1 + t * d) / 2, (1 + t * d) / 2 - d, counts[:, 1].sum() / 1000
p = alpha * s + beta * (1 - s)
rates = (1 - alpha) * s / (1 - p), beta * (1 - s) / p

# %% tags=["hide-input"]
assert np.allclose([p, *rates], [PRIOR, *RATES])


def recovered(model, rates):
    """In words: how many of twenty random distributions the model finds to within 1e-9."""
    targets, found = [Target.draw(seed, n_attributes=4) for seed in range(20)], 0
    for target in targets:
        joint = np.exp(model.fit(**target.exact(rates)).predict_joint_log_proba(target.points))
        found += np.allclose(joint, target.joint, rtol=0, atol=1e-9)
    assert found == len(targets)
    return f"the library recovers {found} of {len(targets)} random distributions"


say(
    f"λ₁ = {lambda1:z.3f} and λ₀ = {lambda0:z.3f} give α = {alpha:.3f} and β = {beta:z.3f}. So "
    f"p = {p:.2f}, and the rates are ({rates[0]:z.2f}, {rates[1]:z.2f}), with no file checked. "
    f"Given exact noisy probabilities, {recovered(CCCNNaiveBayes('pairs'), RATES)} in the same way."
)

# %% [markdown]
# The slides reach the theorem through the corollary and a known result, that mixtures of products are identifiable. They leave out the condition. It matters: with the cough
# alone we found many worlds. (The corollary's route ignores the labels, and even takes *three* attributes.)
#
# ## Positive and unlabelled rows
#
# Sometimes a random part of class 1 is labelled, and nothing else is: think of a register of diagnosed patients.
# Call every unlabelled row 0. This is CCCN with $\eta^0 = 0$, where $\eta^1$ is the share of class 1 left
# unlabelled. So the theorem covers it, a result that the slides credit to Magnan (2005). Here $\alpha = 1$ and
# $\lambda_1 = 0$, which leaves $\beta = \lambda_0 / (1 + \lambda_0)$. Tell the library the rate that you know:

# %%
model = CCCNNaiveBayes("pairs", known_rates=(0, None))

# %% tags=["hide-input"]
say(f"From positive and unlabelled rows, {recovered(model, (0, RATES[1]))}.")

# %% [markdown]
# ## Another family: two Gaussians
#
# The slides ask whether other families are identifiable. Here is one that needs a single attribute. Let
# $x = z + \Delta y$, where $z$ is a Gaussian of variance $\sigma^2$, independent of the class $y$.
#
# In a mixture, $y$ is a coin with $P(y = 1) = a$. Variances add over independent terms. So do *third central
# moments*, the means of $(x - \bar x)^3$, and a Gaussian's is zero. The mixture therefore has
#
# $$
# \begin{aligned}
# m_2(a) &= \sigma^2 + (a - a^2)\,\Delta^2,\\
# m_3(a) &= (a - 3a^2 + 2a^3)\,\Delta^3.
# \end{aligned}
# $$
#
# Subtract the observed class 0 from the observed class 1. The means differ by $\delta = d\,\Delta$. With
# $r = 1 - \alpha - \beta$, factor $d$ out of the other two differences, $D_2$ and $D_3$:
#
# $$
# \begin{aligned}
# D_2 &= d\,r\,\Delta^2,\\
# D_3 &= d\,\tfrac12 (3r^2 + d^2 - 1)\,\Delta^3.
# \end{aligned}
# $$
#
# Divide both by $\delta$. The first gives $r\Delta = D_2/\delta$. The second gives
# $2D_3/\delta = 3(r\Delta)^2 + (d\Delta)^2 - \Delta^2$, in which only the last term is unknown:
#
# $$\Delta^2 = 3\left(\frac{D_2}{\delta}\right)^2 + \delta^2 - \frac{2 D_3}{\delta}.$$
#
# $\Delta$ has the sign of $\delta$. So we know $d$ and $r$, hence $\alpha$ and $\beta$.


# %% tags=["hide-input"]
def same(left, right):
    assert sp.simplify(left - right) == 0


P0, P1, e0, e1, A, B, S, z, gap, sigma = sp.symbols("P0 P1 e0 e1 A B S z gap sigma")
N0, N1 = add_noise(np.array([P0, P1]), e0, e1)
same(N1 - N0, (1 - 2 * e1) * P1 - (1 - 2 * e0) * P0)
same(add_noise(np.array([P1, P0]), 1 - e1, 1 - e0)[1], N1)
share = add_noise(np.array([1 - P1, P1]), e0, e1)[1]
weights = {A: P1 * (1 - e1) / share, B: P1 * e1 / (1 - share), S: share}
same((A - B).subs(weights), (1 - e0 - e1) * P1 * (1 - P1) / (share * (1 - share)))
prior = A * S + B * (1 - S)
for formula, value in {prior: P1, (1 - A) * S / (1 - prior): e0, B * (1 - S) / prior: e1}.items():
    same(formula.subs(weights), value)
u0, u1, v0, v1 = sp.symbols("u0 u1 v0 v1")
mixed = [A * one + (1 - A) * zero for zero, one in [(u0 * v0, u1 * v1), (u0, u1), (v0, v1)]]
same(mixed[0] - mixed[1] * mixed[2], A * (1 - A) * (u1 - u0) * (v1 - v0))
L1, L0 = (w * (1 - w) / (A - B) ** 2 for w in (A, B))
same(1 - L1 + L0, (2 * A - 1) / (A - B))
same((1 - L1 + L0) ** 2 + 4 * L1, 1 / (A - B) ** 2)
same(sp.simplify(L0 / (1 + L0)).subs(A, 1), B)
generating = (sigma * z) ** 2 / 2 + sp.log(1 - A + A * sp.exp(gap * z))  # of the three moments
delta, D2, D3 = (m - m.subs(A, B) for m in (generating.diff(z, k).subs(z, 0) for k in (1, 2, 3)))
same(D2, (A - B) * (1 - A - B) * gap**2)
same(D3, (A - B) * (3 * (1 - A - B) ** 2 + (A - B) ** 2 - 1) * gap**3 / 2)
same(3 * (D2 / delta) ** 2 + delta**2 - 2 * D3 / delta, gap**2)
say("SymPy has checked the algebra of this chapter.")

# %% [markdown]
# ## What it means
#
# Noise is visible only as a departure from a shape that we have assumed. For naive Bayes, the departure is
# covariance within an observed class. The method reads *all* such covariance as noise, which will matter on
# [real data](09_uci_tables.ipynb).
#
# ## Exercises
#
# **1.** From the table "What the files show" alone, how large can $\eta^0$ be? And $\eta^1$? What is special
# about the world that has both largest values? Work by hand, then try the first figure's sliders.


# %% tags=["solution"]
@solution
def exercise_1():
    largest = (files / files.sum(axis=1, keepdims=True)).min(axis=0)[::-1]
    extreme = CCCNNaiveBayes("analytic", known_rates=tuple(largest)).fit(
        **one_symptom.exact(FILING)
    )
    assert np.allclose(extreme.predict_proba([[0], [1]]), np.eye(2), atol=1e-6)
    say(
        "The share filed as ill on each line is an average of η⁰ and 1 − η¹, so it lies between them. Hence η⁰ is at most "
        f"{largest[0]:.2f}, the share filed as ill among those with no cough, and η¹ at most {largest[1]:.2f}, the "
        "share filed as healthy among those who cough. In that world the cough tells the class with certainty. "
        "Methods that use *anchor points*, rows whose class is certain, assume that we live in it."
    )
    return {
        "eta0": Answer(
            largest[0],
            "Suppose that nobody without a cough is ill. Why are some of them filed as ill?",
            0.005,
        ),
        "eta1": Answer(
            largest[1],
            "Suppose that everybody who coughs is ill. Why are some of them filed as healthy?",
            0.005,
        ),
    }


# %% tags=["answer"]
# Work here.

exercise_1.check(
    eta0=...,  # its largest value, as a share
    eta1=...,  # the same
)

# %% [markdown]
# **2.** Someone tells you the true $\eta^0$. Is the cough alone enough now? Count the unknowns. Then fit
# `CCCNNaiveBayes("analytic", known_rates=(0.2, eta1))` on `**one_symptom.exact(FILING)` for two values of `eta1` that
# exercise 1 allows. Compare the models' `class_prior_`, and their fit to the data, `log_likelihood_`.


# %% tags=["solution"]
@solution
def exercise_2():
    fits = [
        CCCNNaiveBayes("analytic", known_rates=(0.2, eta1)).fit(**one_symptom.exact(FILING))
        for eta1 in (0, files[1, 0] / files[1].sum())
    ]
    priors = [fit.class_prior_[1] for fit in fits]
    assert np.isclose(fits[0].log_likelihood_, fits[1].log_likelihood_, rtol=1e-9)
    assert priors[0] < priors[1]
    say(
        "No. The table holds three free numbers, and four unknowns remain: p, η¹ and the chance of a cough in each "
        f"class. Worlds with p = {priors[0]:.2f} and p = {priors[1]:.2f} fit equally well. It takes both rates, or "
        "a second symptom."
    )
    return {
        "is_enough": Answer(
            False, "Do two worlds with different priors fit the files equally well?"
        ),
        "unknowns": Answer(
            4,
            "List what describes a world: the prior, the rates, and each class's coughs. One is known.",
        ),
    }


# %% tags=["answer"]
# Work here.

exercise_2.check(
    is_enough=...,  # "yes" or "no"
    unknowns=...,  # how many remain
)
