from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks._auto_rivals import Rival
from irbl_lib import IRBL, TorchClassifier, noise
from irbl_lib.experiments import PaperFolds
from irbl_lib.experiments.grid._fingerprint import describe, fits


def defined(source):
    """What a notebook cell would define as `it`."""
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["it"]


def seeded_layer(seed):
    torch = pytest.importorskip("torch")
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return TorchClassifier(torch.nn.Linear(2, 2))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: IRBL(make_pipeline(LogisticRegression(C=n))),
        lambda n: partial(noise.ncar, classes=np.arange(n)),
        lambda n: lambda y: y + n,
        lambda n: defined(f"def it(y): return y + {n}"),
        lambda n: defined(f"def it(y, shift={n}): return y + shift"),
        lambda n: defined(f"SHIFT = {n}\ndef it(y): return [v + SHIFT for v in y]"),
        lambda n: defined(f"def helper(y): return it(y) + {n}\ndef it(y): return helper(y)"),
        lambda n: defined(f"class It:\n  def fit(self): return {n}\nit = It()"),
        lambda n: defined(f"class It:\n  rate = {n}\nit = It()"),
        lambda n: defined(f"import pandas\nC = pandas.DataFrame([{n}])\ndef it(y): return C"),
        lambda n: defined(f"import types\nC = types.SimpleNamespace(n={n})\nit = lambda: C.n"),
        lambda n: defined(f"import functools\nC = functools.partial(max, {n})\nit = lambda: C(0)"),
        lambda n: defined(f"import math\nF = [math.sin, math.cos][{n} - 1]\nit = lambda: F(0)"),
        seeded_layer,
    ],
)
def test_a_description_changes_with_the_settings_or_the_code_and_not_otherwise(make):
    assert describe(make(1)) == describe(make(1)) != describe(make(2))
    assert fits(describe(make(1)), make(1))
    assert not fits(describe(make(1)), make(2))
    assert not fits(describe(make(2)), make(1))


def test_a_class_or_a_function_of_another_name_is_another():
    assert not fits(describe(IRBL()).replace("IRBL", "Other"), IRBL())
    assert not fits("nnar", noise.ncar)
    assert not fits(describe(IRBL(cv=PaperFolds())).replace("PaperF", "F"), IRBL(cv=PaperFolds()))


def test_a_setting_does_not_pass_for_the_same_one_of_an_inner_estimator():
    inner, outer = (
        IRBL(LogisticRegression(random_state=0)),
        IRBL(LogisticRegression(), random_state=0),
    )
    assert not fits(describe(inner), outer)
    assert not fits(describe(outer), inner)


def test_the_benchmarks_rivals_are_known_as_stored_folders_know_them():
    assert fits("Rival(estimator=None, name='glc', random_state=None)", Rival(name="glc"))


def test_scikit_learn_may_add_a_parameter_or_drop_a_deprecated_one():
    stored = "LogisticRegression(C=2, gone='deprecated', max_iter=100)"
    assert fits(stored, LogisticRegression(C=2))
    assert not fits(stored, LogisticRegression(C=2, fit_intercept=False))
    assert not fits(stored, LogisticRegression())
