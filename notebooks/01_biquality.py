# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Biquality data
#
# Correct labels are expensive, and doubtful ones are cheap. An expert can check two hundred
# records; a rule, a crowd or last year's model can label twenty thousand. The paper of Nodet, Lemaire,
# Bondu and Cornuéjols calls such a pair of sets **biquality data**. How do
# we make it on purpose, so that methods can be compared?
#
# > **You will be able to** make the paper's two kinds of wrong labels, and say how many each changes.
# > **You need** conditional probability, and scikit-learn. **It takes** about 15 minutes.

# %% tags=["parameters"]
N_ROWS = 600  # from 100 to 20_000
P = 0.1  # the trusted share, from 0.02 to 0.9
QUALITY = 0.6  # of the other labels, from 0 to 1
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
import numpy as np
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from helpers import ANY_SEED, Answer, Number, Whole, check_settings, say, show, solution
from irbl_lib import noise
from irbl_lib.plots import new_figure

check_settings(
    globals(), N_ROWS=Whole(100, 20_000), P=Number(0.02, 0.9), QUALITY=Number(0, 1), SEED=ANY_SEED
)
DEFAULTS = (N_ROWS, P, QUALITY, SEED) == (600, 0.1, 0.6, 0)

# %% [markdown]
# ## Two sets, two concepts
#
# A **concept** is the rule that links an example $x$ to its label $y$: a conditional distribution
# $P(y \mid x)$.
#
# - The **trusted** set $D_T$ is small. Its labels follow the concept that we want, $P_T(y \mid x)$.
# - The **untrusted** set $D_U$ is large. Its labels follow another concept, $P_U(y \mid x)$, of
#   which we assume nothing.
#
# Both sets draw $x$ from the same distribution, and we know which row is in which. Two numbers say
# how hard a problem is: the share $p$ of rows that are trusted, and the **quality** $q$ of the
# others, from 0 (useless) to 1 (the best).
#
# The paper starts from correct labels, trusts a share $p$ of each class, and corrupts the rest. We
# do the same with two clouds of points.

# %%
X, y = make_blobs(N_ROWS, centers=[[-1.3, 0], [1.3, 0]], random_state=SEED)
trusted = noise.trusted_split(y, P, random_state=SEED)  # True on the trusted rows

# %% [markdown]
# ## Two kinds of noise
#
# Under **noise completely at random** (NCAR), each untrusted label is *drawn again* with probability
# $r = 1 - q$, by a coin toss. Take 1,000 labels and $q = 0.6$. About 400 are drawn again, and half of
# those come back as they were, so 200 end up wrong. At $q = 0$ half are wrong, and the labels say nothing.

# %%
ncar = np.where(trusted, y, noise.ncar(y, QUALITY, random_state=SEED))

# %% [markdown]
# People err most on the hard cases. To imitate them, **noise not at random** (NNAR) first trains a
# classifier on the correct labels; $f(x)$ is its probability of class 1. The **margin**
# $m(x) = |1 - 2f(x)|$ is 0 on the decision boundary, and near 1 far from it. A label is drawn again
# with probability
#
# $$r(x) = 1 - q \, m(x)^{1/q},$$
#
# and always if $q = 0$.

# %%
f = LogisticRegression().fit(X, y).predict_proba(X)[:, 1]
nnar = np.where(trusted, y, noise.nnar(y, f, QUALITY, random_state=SEED))


# %% tags=["hide-input"]
def clouds(given, name):
    figure, ax = new_figure(size=(4.2, 3.2))
    for label, shade, marker in ((0, "#0072B2", "o"), (1, "#E69F00", "^")):
        style = {"c": shade, "marker": marker}
        ax.scatter(*X[~trusted & (given == label)].T, s=12, lw=0, **style)
        ax.scatter(*X[trusted & (given == label)].T, s=28, ec="k", label=f"label {label}", **style)
    ax.set(title=f"{name}: {(given != y)[~trusted].mean():.0%} wrong", xlabel="x₁", ylabel="x₂")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


show(
    [clouds(ncar, "NCAR"), clouds(nnar, "NNAR")],
    f"The labels at q = {QUALITY:g}. Trusted points have a black edge, and never change. NCAR treats "
    "all other points alike; above q = 0, NNAR strikes hardest where the clouds meet.",
    "Two clouds of points, coloured by their given labels.",
)
for given, rate in ((ncar, 1 - QUALITY), (nnar, noise.nnar_rate(f, QUALITY)[~trusted].mean())):
    assert abs((given != y)[~trusted].mean() - rate / 2) < 2.5 / (~trusted).sum() ** 0.5

# %% [markdown]
# ## The same q is not the same noise
#
# The quality is a dial of each noise model, not a share of correct labels. Half of the labels that
# are drawn again end up wrong, so we can compute that share along each dial.

# %%
qualities = np.linspace(0, 1, 21)
wrong_ncar = (1 - qualities) / 2
wrong_nnar = np.array([noise.nnar_rate(f, q).mean() / 2 for q in qualities])

# %% tags=["hide-input"]
figure, ax = new_figure(size=(4.2, 3))
ax.plot(qualities, 100 * wrong_nnar, color="#882255", label="NNAR")
ax.plot(qualities, 100 * wrong_ncar, "--", color="#117733", label="NCAR")
ax.set(xlabel="quality q", ylabel="wrong labels (%)")
ax.legend(frameon=False)
show(
    figure,
    "On the two clouds, NNAR is the noisier model at every q above 0.",
    "Wrong labels against quality. NCAR's line falls to zero; NNAR's curve stays above it.",
)
even = noise.nnar_rate(np.linspace(0, 1, 1001), 1).mean() / 2
say(
    f"At quality 1, NNAR still changes {wrong_nnar[-1]:.0%} of these labels, and {even:.0%} if $f(x)$ is spread evenly."
)
assert (wrong_nnar > wrong_ncar)[1:].all()

# %% [markdown]
# ## What it means
#
# Compare methods within one noise model, never across the two. Both models pull the probability of
# label 1 towards one half, and neither pushes it across:
#
# $$\begin{aligned}
# &P_U(1 \mid x) - \tfrac12 \\
# &\quad = (1 - r(x))\,\bigl(P_T(1 \mid x) - \tfrac12\bigr).
# \end{aligned}$$
#
# The likelier label stays the likelier one. So with enough rows, a flexible classifier that ignores the
# noise still finds the right boundary, unless $q = 0$. (With few rows, [trees learn the errors](13_when_labels_help.ipynb#IRBL,-learner-by-learner).) Remember that when simply mixing the two sets
# does well in [Table 2](05_table2.ipynb). [The paper's method](02_reweighting.ipynb) does not count on it.
#
# ## Exercise
#
# Derive the last formula. Then take `noise.cccn(y, (0.1, 0.4), random_state=SEED)`, which flips class 0 at
# the rate 0.1 and class 1 at 0.4. What must $P_T(1 \mid x)$ be for the two labels to be equally likely?
# Which way does the boundary move? Check with a `LogisticRegression`.


# %% tags=["solution"]
@solution
def exercise():
    flipped = noise.cccn(y, (0.1, 0.4), random_state=SEED)
    ones = [LogisticRegression().fit(X, labels).predict(X).mean() for labels in (y, flipped)]
    say(
        "A label is kept with probability $1 - r$ and is a coin toss otherwise, so $P_U = (1 - r) P_T + r/2$. "
        "Subtract one half from both sides.\n\n"
        "With the two rates, $P_U = 0.6 P_T + 0.1 (1 - P_T)$, which is one half at $P_T = 0.8$. So the boundary "
        "moves into class 1, and more rows cannot bring it back. The classifier predicts class 1 for "
        f"{ones[0]:.0%} of the points after learning from correct labels, and for {ones[1]:.0%} after these."
    )
    if DEFAULTS:
        assert ones[1] < ones[0] - 0.1
    return {
        "p_true": Answer(
            0.8, "Write P_U as the share of 1s that stay, plus the share of 0s that flip.", 0.005
        ),
        "moves_into": Answer(
            1, "Where the true classes are equally likely, which label is now the likelier?"
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    p_true=...,  # the P_T(1 | x) at which both labels are equally likely
    moves_into=...,  # the class that loses ground: 0 or 1
)
