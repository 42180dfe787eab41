# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Many classes
#
# The IRBL paper says that its method handles any number of classes, and leaves the experiment for future
# work. [A row's weight](02_reweighting.ipynb) is its label's probability under the trusted model, over
# that under the untrusted one. Nothing there counts classes. Does it work?
#
# > **You will be able to** apply IRBL and GLC to many classes, with a neural network.
# > **You need** [IRBL and GLC](02_reweighting.ipynb). **It takes** about 15 minutes.

# %% tags=["parameters"]
QUALITY = 0.5  # the share of untrusted digits that keep their label: from 0 to 1
TRUSTED_SHARE = 0.1  # from 0.05 to 0.5
SEED = 0  # a whole number from 0 to 1_000_000

# %% tags=["hide-input"]
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from helpers import (
    ANY_SEED,
    Answer,
    Number,
    check_settings,
    curve_panels,
    say,
    say_cautions,
    show,
    show_table,
    solution,
)
from irbl_lib import GLC, IRBL, Mixed, TorchClassifier, TrustedOnly, noise
from irbl_lib.experiments import read_runs, table2
from irbl_lib.experiments.compare import by_method
from irbl_lib.learners import Logistic
from irbl_lib.plots import label, new_figure

check_settings(globals(), QUALITY=Number(0, 1), TRUSTED_SHARE=Number(0.05, 0.5), SEED=ANY_SEED)
DEFAULTS = (QUALITY, TRUSTED_SHARE, SEED) == (0.5, 0.1, 0)
say_cautions()

# %% [markdown]
# ## A hundred sevens
#
# Under a **pair flip** of quality $q$, a label stays with probability $q$, and otherwise becomes that of
# the next class. Take 100 clear images of a 7 at $q = 0.2$: 20 are labelled 7, and 80 are labelled 8.
#
# - **Mixing** all rows believes the majority, and learns to call them 8.
# - **IRBL** gives a label 7 the weight $1 / 0.2 = 5$, and a label 8 the weight $0 / 0.8 = 0$. It learns
#   the right answer, from the 20 rows that agree with its trusted model.
# - **GLC** estimates the *transition matrix*, the probability of each label for each true class. It learns
#   that a label 8 mostly means a 7, so all 100 rows teach it.
#
# ## One fit, with a neural network
#
# We try that on scikit-learn's images of the ten digits.

# %%
X, y = load_digits(return_X_y=True)
X, X_test, y, y_test = train_test_split(X / 8 - 1, y, stratify=y, random_state=SEED)
trusted = noise.trusted_split(y, TRUSTED_SHARE, random_state=SEED)
flips = QUALITY * np.eye(10) + (1 - QUALITY) * np.roll(np.eye(10), 1, axis=1)
given = np.where(trusted, y, noise.transition(y, flips, random_state=SEED))

# %% [markdown]
# `TorchClassifier` trains any PyTorch module, with weights or with GLC's loss, so every method can wrap it.


# %%
def network(n_features, n_classes):
    from torch import nn

    return nn.Sequential(nn.Linear(n_features, 64), nn.ReLU(), nn.Linear(64, n_classes))


learner = TorchClassifier(network, learning_rate=0.1) if find_spec("torch") else Logistic()
methods = {"trusted": TrustedOnly, "mixed": Mixed, "irbl": IRBL, "glc": GLC}
models = {name: method(learner, random_state=SEED) for name, method in methods.items()}
for model in models.values():
    model.fit(X, given, sample_quality=trusted)
accuracy = pd.Series({name: model.score(X_test, y_test) for name, model in models.items()})

# %% tags=["hide-input"]
if isinstance(learner, Logistic):
    say(
        "[PyTorch](../book/running.md#pytorch) is not installed, so a logistic regression stands in here."
    )
show_table(100 * accuracy.rename(label).to_frame(f"q = {QUALITY}").T, "Test accuracy (%).", 1)
matrix = models["glc"].transition_matrix_
figure, ax = new_figure(size=(4.2, 3.3))
figure.colorbar(ax.imshow(matrix, cmap="Blues", vmin=0), label="estimated probability")
ax.set(xlabel="given label", ylabel="true digit", xticks=range(10), yticks=range(10))
show(
    figure,
    f"GLC's transition matrix. The true one has {QUALITY:g} on the diagonal, and "
    f"{1 - QUALITY:g} just to the right of it.",
    "A ten by ten matrix of probabilities, by true digit and given label.",
)
if DEFAULTS and isinstance(learner, TorchClassifier):
    assert matrix[flips > 0].min() > matrix[flips == 0].max()
    assert accuracy["mixed"] < accuracy["irbl"] < accuracy["glc"]

# %% [markdown]
# ## The result
#
# The stored run takes the default methods, and `vehicle` (4 classes),
# `satimage` (6) and `digits` (10), with a converged logistic regression, and trusts a tenth of the training
# rows. Beside pair flips it has **uniform** noise, where a label is drawn again from all classes with
# probability $1 - q$, so that the right one stays the likeliest. It also tries
# [`AutoBiquality`](11_auto_biquality.ipynb), our blend of several methods.

# %%
runs = read_runs("results/many-classes/logistic")
means = by_method(runs, ["dataset"])
wins = {rival: (means["irbl"] > means[rival]).sum() for rival in ("mixed", "trusted")}

# %% tags=["hide-input"]
shown = ["clean", "auto", "glc", "irbl", "trusted", "mixed"]
show(
    [curve_panels({kind: part}, "q", shown) for kind, part in runs.groupby("noise")],
    f"Means over {table2.coverage(runs)}, with 95% bands over seeds. Clean sees the true labels.",
    "Accuracy against quality. Mixing collapses at low quality, and the other methods do not.",
)
show_table(
    means[shown].T.rename(label).rename_axis(columns=None),
    "Accuracy (%) over both noises and all q.",
    1,
)
say(
    f"IRBL beats mixing on {wins['mixed']} of {len(means)} sets, and the trusted rows alone on "
    f"{wins['trusted']}. The sets are too few for an interval."
)
flipped = by_method(runs[runs["noise"] == "pair flip"], ["dataset"])
assert wins["mixed"] == len(means) > wins["trusted"]
assert (means["irbl"] - means["trusted"]).abs().max() < 2
assert flipped.eval("glc > irbl and glc > trusted").all()

# %% [markdown]
# Here is the network, on the digits alone.

# %%
deep = by_method(read_runs("results/many-classes/network"), ["noise"])

# %% tags=["hide-input"]
show_table(
    deep.filter(shown).T.rename(label).rename_axis(columns=None),
    "The network's accuracy (%) over all q.",
    1,
)
assert deep.eval("irbl > trusted and irbl > mixed").all()
assert deep.loc["pair flip", "glc"] > deep.loc["pair flip", "irbl"]

# %% [markdown]
# ## What it means
#
# IRBL does run with many classes, and survives noise that ruins mixing. With the logistic regression it ends
# near the trusted-only model, [as with two classes](14_why_irbl.ipynb); with the network it gains a little.
# A systematic error is information: with both, GLC gains from it, while IRBL's weights only discard it.
#
# ## Exercise
#
# Under pair flips, eight of the ten labels never occur on a clear 7. Does that break IRBL's weights? Work
# out the total weight of the hundred sevens at $q = 0.2$, and then at $q = 0$.


# %% tags=["solution"]
@solution
def exercise():
    p_trusted, total = np.eye(10)[7], {}
    for q in 0.2, 0:
        p_untrusted = q * p_trusted + (1 - q) * np.roll(p_trusted, 1)
        labels = np.repeat(range(10), np.round(100 * p_untrusted).astype(int))
        total[q] = (p_trusted[labels] / p_untrusted[labels]).sum()
    assert np.allclose(list(total.values()), [100, 0])
    say(
        f"The total weight is {total[0.2]:.0f} at $q = 0.2$, and {total[0]:.0f} at $q = 0$. The weights need each label that is "
        "possible under the trusted model to occur among the untrusted rows. The eight others are impossible under both, "
        "and do no harm. But at $q = 0$ the right label never occurs: every row has weight 0, and IRBL is left with the "
        "trusted rows. GLC loses nothing, since each label then names its class exactly."
    )
    return {
        "total_at_one_fifth": Answer(
            total[0.2], "Add the weights of the rows labelled 7, and of those labelled 8.", 0.5
        ),
        "total_at_zero": Answer(
            total[0],
            "Which label do all hundred rows have, and how likely is it under the trusted model?",
            0.5,
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    total_at_one_fifth=...,  # the total weight at q = 0.2
    total_at_zero=...,  # and at q = 0
)
