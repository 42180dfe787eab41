# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own method in the race
#
# You have a method for learning from a few trusted labels and many untrusted ones. How does it compare? Add it
# to one of the book's studies: only your method is fitted.
#
# > **You will be able to** compare a method of your own with the stored results.
# > **You need** to have written a scikit-learn classifier. **It takes** about 25 minutes.

# %% tags=["parameters"]
SETS = ["breast", "diabetes", "german"]  # one or more of these three, "spam" and "musk"
LEARNERS = ["sgd", "logistic"]  # "sgd" (the IRBL paper's learner), "logistic", "forest", "boosting"
OUT = None  # or a folder's name, which keeps the results and makes the run resumable

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_breast_cancer

from helpers import Answer, Folder, SomeOf, check_settings, say, show_table, solution
from irbl_lib import IRBL, SGDLogistic, TrustedOnly, noise
from irbl_lib.experiments import Dataset, Grid, run_grid, study_grid
from irbl_lib.experiments.compare import by_method, lead
from irbl_lib.experiments.latex import latex_table
from irbl_lib.learners import Logistic
from irbl_lib.plots import label

check_settings(
    globals(),
    SETS=SomeOf(["breast", "diabetes", "german", "musk", "spam"]),
    LEARNERS=SomeOf(["sgd", "logistic", "forest", "boosting"]),
    OUT=Folder(may_be_none=True),
)

# %% [markdown]
# ## A method
#
# Train a *teacher* on the trusted rows, let it relabel all the others, and train again
# on everything. We write it as a scikit-learn classifier whose `fit` takes `sample_quality`, the mask
# of trusted rows. The runner will replace `estimator=None` by its *learner*, the ordinary classifier
# that all methods share. The classes that it sees are 0, 1, …. Put your own in this cell: the rest of the page follows it.


# %%
class Relabel(ClassifierMixin, BaseEstimator):
    def __init__(self, estimator=None):
        self.estimator = estimator

    def fit(self, X, y, sample_quality):
        teacher = clone(self.estimator).fit(X[sample_quality], y[sample_quality])
        labels = np.where(sample_quality, y, teacher.predict(X))
        self.final_estimator_ = clone(self.estimator).fit(X, labels)
        return self

    def predict(self, X):
        return self.final_estimator_.predict(X)

    def predict_proba(self, X):  # optional: it adds the log loss and the AUC to the results
        return self.final_estimator_.predict_proba(X)


method = Relabel()
name = type(method).__name__  # in the tables

# %% [markdown]
# ## Join a study
#
# A study is a *grid*: every method, on every data set and noise. `study_grid` gives the one behind
# [the study across learners](13_when_labels_help.ipynb), and `replace` adds your method to it. With `reuse`, the runner
# copies the stored fits, and says how many. They are in the project's folder `notebooks/results`, which is
# `results` from this notebook. In a script elsewhere, give the whole path, or every fit is made again.

# %%
runs = {}
for learner in LEARNERS:
    grid = study_grid(f"learners/{learner}", SETS)
    grid = replace(grid, methods={**grid.methods, name: method})
    folder = f"{OUT}/{learner}" if OUT else None
    runs[learner] = run_grid(grid, folder, reuse=f"results/learners/{learner}", progress=False)

# %% [markdown]
# Leave `SETS` out of the call to take every set at hand; the command `irbl data` downloads the others. Fits are reused
# only with the package versions that made them, which are those of `requirements.txt`.
#
# The other grids are named by their folders in the same way: `"table2"` for
# [the IRBL paper's table](05_table2.ipynb), `"sizes/boosting-all"` or `"real-noise/logistic"`, for example.
#
# ## The result
#
# A claim about a method needs an interval over data sets.

# %%
rivals = ["trusted", "mixed", "irbl", "glc", "auto"]
leads = {
    learner: {rival: lead(each, name, rival, over="dataset") for rival in rivals}
    for learner, each in runs.items()
}

# %% tags=["hide-input"]
show_table(
    pd.DataFrame(leads).rename(label),
    f"{name}'s lead over each rival, by learner: points of accuracy ± a 95% interval over {', '.join(SETS)}.",
)
every = [each for by_rival in leads.values() for each in by_rival.values()]
say(
    f"Of these {len(every)} comparisons, {name} clearly wins {sum(each.ahead for each in every)} and clearly loses "
    f"{sum(each.behind for each in every)}. A few data sets give wide intervals: use them all before you conclude."
)

# %% [markdown]
# ## A table for your paper
#
# `latex_table` gives a row to each data set and sets the learners side by side. The best score is in bold. A mark shows
# which means differ significantly from that of the method named by `against`, by default the trusted-only model. That takes at least six
# sets for one rival, seven for up to three, and eight for up to six. `score="balanced_accuracy"`, `"auc"` or `"log_loss"` picks another score.

# %%
print(latex_table(runs, ["trusted", "irbl", "auto", name], names={name: f"{name} (ours)"}))

# %% [markdown]
# Paste that into a document that loads the packages `booktabs` and `graphicx`.
#
# ## Your own noise and data
#
# A noise function gets the true labels of the untrusted rows. It also gets whichever of `quality`, `random_state`, `X`,
# `classes` and `proba` (the probabilities of the learner trained on clean labels) it names. Ours flips class 1 only.
# A `Grid` of your own crosses it with data sets, methods, trusted shares or counts $p$, qualities $q$ and seeds.


# %%
def one_sided(y, quality, random_state):
    return noise.cccn(y, (0, 0.8 * (1 - quality)), random_state)


mine = Grid(
    [Dataset("diagnostic", *load_breast_cancer(return_X_y=True))],
    {"trusted": TrustedOnly(), "irbl": IRBL(), name: method},
    {"one-sided": one_sided},
    learner=Logistic(),
    p=[0.05],
    q=[0, 0.5, 1],
    seeds=range(5),
)
accuracy = by_method(run_grid(mine, progress=False), ["q"])

# %% tags=["hide-input"]
show_table(
    accuracy.rename(columns=label), "Test accuracy (%), as a mean over five seeds.", digits=1
)
say(f"The quality of the untrusted labels moves {name} by {np.ptp(accuracy[name]):.1f} points.")

# %% [markdown]
# ## A long run
#
# Give `run_grid` a folder, and it saves each cell (one data set, noise, $p$, $q$ and seed) as it ends. Its `runs.csv`
# holds the grid of the last call, so keep a folder for each version of your method.
#
# | If | Then |
# | --- | --- |
# | the run is interrupted or killed, or the disk fills | the same call goes on, and ends with the same scores |
# | you add a method, a seed or a data set | only the new fits are run |
# | a name now means other data, settings or code | the run is refused [if it can tell](../book/running.md#When-a-folder-is-refused): choose another name or folder |
# | a fit fails | the others finish and are saved; then `GridError` lists the causes |
#
# `run_grid(grid, folder, jobs=4)` uses four processes, and it can use [a cluster](../book/running.md#A-cluster).
#
# ## Exercise
#
# `Relabel` throws every untrusted label away. Keep a label unless the teacher gives it a probability under 0.2. Does that help on the grid
# `mine` at $q = 1$? At $q = 0$? Then try it with the IRBL paper's learner, by adding `learner=SGDLogistic(standardise=False)`.


# %% tags=["solution"]
@solution
def exercise():
    class Cautious(ClassifierMixin, BaseEstimator):
        def __init__(self, estimator=None, least=0.2):
            self.estimator, self.least = estimator, least

        def fit(self, X, y, sample_quality):
            teacher = clone(self.estimator).fit(X[sample_quality], y[sample_quality])
            is_kept = sample_quality | (teacher.predict_proba(X)[range(len(y)), y] > self.least)
            labels = np.where(is_kept, y, teacher.predict(X))
            self.final_estimator_ = clone(self.estimator).fit(X, labels)
            return self

        def predict(self, X):
            return self.final_estimator_.predict(X)

    pair, gains = {"relabel": Cautious(least=1), "cautious": Cautious()}, {}
    for title, learner in ("logistic", Logistic()), ("the paper's", SGDLogistic(standardise=False)):
        found = run_grid(replace(mine, methods=pair, learner=learner), progress=False)
        gains[title] = by_method(found, ["q"]).eval("cautious - relabel")
    say(
        "At $q = 1$ it helps both learners, since every label that it keeps is right. At $q = 0$ it still helps the logistic "
        "regression. But it ruins the paper's learner, whose teacher is seldom sure, so that most wrong labels are kept too."
    )
    show_table(pd.DataFrame(gains), "The gain over Relabel, in points.", digits=1)
    assert gains["logistic"].min() > 0
    assert gains["the paper's"][0.0] < -10 < 0 < gains["the paper's"][1.0]
    return {
        "helps_at_1": Answer(
            gains["logistic"][1.0] > 0,
            "Run both methods on one grid, and compare by_method(runs, ['q']).",
        ),
        "helps_at_0": Answer(
            gains["logistic"][0.0] > 0,
            "Run both methods on one grid, and compare by_method(runs, ['q']).",
        ),
        "helps_the_papers_at_0": Answer(
            gains["the paper's"][0.0] > 0,
            "How often is a teacher that has barely learned sure of anything?",
        ),
    }


# %% tags=["answer"]
# Work here.

exercise.check(
    helps_at_1=...,  # with the logistic regression: "yes" or "no"
    helps_at_0=...,  # the same
    helps_the_papers_at_0=...,  # with the paper's learner
)
