"""Networks as people write them, alone and inside the methods."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from irbl_lib import GLC, IRBL, RLL, TorchClassifier, noise

torch = pytest.importorskip("torch")
nn = torch.nn


def images():
    """Class 1 has a bright upper half."""
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = rng.normal(size=(300, 1, 8, 8))
    X[y == 1, :, :4] += 1
    return X, y, lambda *_: nn.Sequential(nn.Conv2d(1, 2, 3), nn.Flatten(), nn.Linear(72, 2))


def tokens():
    """Class 1 has the upper half of the vocabulary."""
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = rng.integers(5, size=(300, 6)) + 5 * y[:, None]
    return X, y, lambda *_: nn.Sequential(nn.Embedding(10, 4), nn.Flatten(), nn.Linear(24, 2))


@pytest.mark.parametrize("data", [images, tokens])
@pytest.mark.parametrize("method", [None, IRBL, GLC, RLL])
def test_images_and_tokens(data, method):
    X, truth, module = data()
    model = TorchClassifier(module, learning_rate=0.05, epochs=15, random_state=0)
    trusted = np.arange(300) < 60
    if method is None:
        model.fit(X, truth)
    else:
        given = np.where(trusted, truth, noise.cccn(truth, (0.1, 0.2), 1))
        model = method(model).fit(X, given, sample_quality=trusted)
    assert model.score(X, truth) > 0.95


def test_whole_numbers_reach_a_module_with_no_embedding_as_floats():
    X, y, _ = tokens()
    model = TorchClassifier(nn.Linear, epochs=1, random_state=0)
    np.testing.assert_array_equal(
        model.fit(X, y).predict_proba(X), model.fit(X / 1, y).predict_proba(X / 1)
    )


def test_batch_normalisation_gets_no_batch_of_one_row_and_every_row_is_used():
    X, y, _ = tokens()
    module, sizes = nn.Sequential(nn.BatchNorm1d(6), nn.Linear(6, 2)), []
    module.register_forward_pre_hook(lambda _, rows: sizes.append(len(rows[0])))
    TorchClassifier(module, epochs=1).fit(X[:49], y[:49])
    assert sizes == [24, 25]


def test_images_with_no_module_are_refused_by_their_shape():
    with pytest.raises(ValueError, match=r"shape \(1, 8, 8\) need a module"):
        TorchClassifier().fit(*images()[:2])


def test_the_optimiser_and_its_settings_are_pytorchs():
    X, y, _ = tokens()
    start = nn.Linear(6, 2)
    model = TorchClassifier(start, epochs=3, batch_size=300, standardise=False, optimizer__eps=0.1)
    model = clone(model.set_params(optimizer=torch.optim.Adam, optimizer__lr=0.2)).fit(X, y)
    adam = torch.optim.Adam(start.parameters(), lr=0.2, eps=0.1, weight_decay=1e-6)
    for _ in range(3):
        adam.zero_grad()
        nn.functional.cross_entropy(start(torch.tensor(X).float()), torch.tensor(y)).backward()
        adam.step()
    torch.testing.assert_close(model.module_.weight, start.weight, atol=1e-4, rtol=0)


def test_a_misspelt_setting_is_named():
    with pytest.raises(TypeError, match="no setting 'lr'"):
        clone(TorchClassifier(lr=0.1)).fit(*tokens()[:2])


def test_the_module_and_each_batch_go_to_the_device():
    """PyTorch's device "meta" is on every machine. It holds no values, so the fit cannot end."""
    module, seen = nn.Linear(6, 2), []
    module.register_forward_pre_hook(lambda own, rows: seen.append((own.weight, rows[0])))
    with pytest.raises(NotImplementedError, match="meta"):
        TorchClassifier(module, device="meta").fit(*tokens()[:2])
    assert {each.device.type for pair in seen for each in pair} == {"meta"}


def test_the_recipe_for_a_loop_of_ones_own_mends_the_labels():
    page = (Path(__file__).parents[2] / "book/api/learners.md").read_text("utf-8")
    (recipe,) = re.findall(r"```python\n(.*?)```", page, re.S)
    X, truth, module = images()
    trusted = np.arange(300) < 100
    y = np.where(trusted, truth, noise.cccn(truth, (0.1, 0.95), 1))
    scores = []
    for code in recipe, recipe.replace("weight * losses", "losses"):
        names = {"X": X, "y": y, "trusted": trusted, "make_network": module}
        with torch.random.fork_rng():
            torch.manual_seed(0)
            exec(code, names)
        scores.append(np.mean(names["network"](torch.tensor(X).float()).argmax(1).numpy() == truth))
    assert scores[0] > max(0.9, scores[1] + 0.05)
