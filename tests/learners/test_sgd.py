import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.datasets import load_iris
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from irbl_lib import SGDLogistic, TorchClassifier
from irbl_lib.learners._kernel import shuffle

torch = pytest.importorskip("torch")  # the oracle


def sample(n=205, d=7):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    return X, (X[:, 0] + rng.normal(size=n) > 0).astype(int), rng


@pytest.mark.parametrize("loss", ["log", "glc", "unhinged"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("width", "settings"),
    [(7, {}), (70, {"weight_decay": 0.1, "learning_rate": 0.05, "batch_size": 7, "epochs": 3})],
)
def test_the_twins_reach_the_same_weights(loss, weighted, width, settings):
    X, y, rng = sample(d=width)
    per_row = {"sample_weight": rng.exponential(size=len(y))} if weighted else {}
    if loss == "glc":
        per_row["label_likelihood"] = np.array([[0.9, 0.1], [0.4, 0.6]]).T[y]
        per_row["label_likelihood"][:30] = np.eye(2)[y[:30]]
    settings = {"loss": loss.replace("glc", "log"), "random_state": 3, **settings}
    twins = [kind(**settings).fit(X, y, **per_row) for kind in (SGDLogistic, TorchClassifier)]
    np.testing.assert_allclose(*(each.decision_function(X) for each in twins), atol=1e-3)
    settings["standardise"] = False
    compiled = SGDLogistic(**settings).fit(X, y, **per_row)
    reference = TorchClassifier(**settings).fit(X, y, **per_row)
    weight, bias = (part.detach().numpy() for part in reference.module_.parameters())
    np.testing.assert_allclose(compiled.coef_[0], weight[1] - weight[0], atol=1e-4)
    np.testing.assert_allclose(compiled.intercept_, bias[1] - bias[0], atol=1e-4)
    np.testing.assert_array_equal(
        list(compiled.staged_predict(X)), list(reference.staged_predict(X))
    )


def test_one_step_is_pytorchs_weighted_cross_entropy():
    X, y, rng = sample(n=20)
    weight, start = rng.exponential(size=20), torch.nn.Linear(7, 2)
    ours = TorchClassifier(
        start, epochs=1, learning_rate=0.5, weight_decay=0, standardise=False
    ).fit(X, y, weight)
    logits = start(torch.tensor(X).float())
    losses = torch.nn.functional.cross_entropy(logits, torch.tensor(y), reduction="none")
    (torch.tensor(weight) * losses).mean().backward()
    torch.testing.assert_close(ours.module_.weight, start.weight - 0.5 * start.weight.grad)


def test_the_unhinged_loss_walks_along_the_signed_mean():
    X, y, _ = sample(n=24)
    one, two = (
        SGDLogistic(loss="unhinged", epochs=n, weight_decay=0, standardise=False, random_state=0)
        .fit(X, y)
        .coef_[0]
        for n in (1, 2)
    )
    np.testing.assert_allclose(two - one, 0.005 * (2 * y - 1) @ X / 24, atol=1e-6)


def test_the_start_has_the_spread_of_pytorchs():
    X, y, _ = sample(n=10, d=4000)
    ours = (
        SGDLogistic(learning_rate=1e-12, standardise=False, epochs=1, random_state=0)
        .fit(X, y)
        .coef_
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        weight = torch.nn.Linear(4000, 2).weight.detach().numpy()
    assert ours.std() == pytest.approx((weight[1] - weight[0]).std(), rel=0.05)


def test_every_order_is_equally_likely():
    orders = np.tile(np.arange(4, dtype=np.uint32), (6000, 1))
    for order, seed in zip(
        orders, np.random.default_rng(0).integers(2**63, size=6000), strict=True
    ):
        shuffle(order, seed)
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert chisquare(counts).pvalue > 0.001


def test_a_stage_is_a_shorter_fit():
    X, y, _ = sample()
    stages = list(SGDLogistic(random_state=0).fit(X, y).staged_predict(X))
    assert len(stages) == 20
    np.testing.assert_array_equal(
        stages[2], SGDLogistic(epochs=3, random_state=0).fit(X, y).predict(X)
    )


def network(n_features, n_classes):
    layers = torch.nn.Linear(n_features, 16), torch.nn.ReLU(), torch.nn.Dropout(0.1)
    return torch.nn.Sequential(*layers, torch.nn.Linear(16, n_classes))


def test_any_module_learns_many_classes_reproducibly_and_spares_the_global_seed():
    X, y = load_iris(return_X_y=True)
    X, before = scale(X), torch.get_rng_state()
    model = TorchClassifier(network, learning_rate=0.2, random_state=0)
    first = model.fit(X, y).predict_proba(X)
    assert model.score(X, y) > 0.9
    np.testing.assert_array_equal(first, model.fit(X, y).predict_proba(X))
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("learner", [SGDLogistic, TorchClassifier])
@pytest.mark.parametrize(
    ("settings", "per_row", "message"),
    [
        ({"loss": "hinge"}, {}, "loss must be"),
        ({"batch_size": 0}, {}, "batch_size must be a positive integer"),
        ({"weight_decay": -1}, {}, "weight_decay must be"),
        ({"learning_rate": 1e30, "weight_decay": 1}, {}, "diverged"),
        ({}, {"sample_weight": -np.ones(205)}, "not negative"),
        ({}, {"label_likelihood": np.ones((205, 3))}, r"shape \(205, 2\)"),
        ({}, {"label_likelihood": np.zeros((205, 2))}, "zero for every class in row 0"),
        ({"loss": "unhinged"}, {"label_likelihood": np.ones((205, 2))}, "corrects the 'log'"),
    ],
)
def test_bad_input_is_named(learner, settings, per_row, message):
    with pytest.raises(ValueError, match=message):
        learner(**settings).fit(*sample()[:2], **per_row)


def test_a_module_of_the_wrong_width_is_named():
    with pytest.raises(ValueError, match="one logit for each of the 2 classes"):
        TorchClassifier(torch.nn.Linear(7, 1)).fit(*sample()[:2])


def expected_failures(_):
    return {"check_sample_weight_equivalence_on_dense_data": "repeated rows change the batches"}


@parametrize_with_checks(
    [SGDLogistic(learning_rate=0.05), TorchClassifier(learning_rate=0.05, epochs=5)],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)
