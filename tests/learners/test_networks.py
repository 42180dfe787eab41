"""Networks as people write them, alone and inside the methods."""

import numpy as np
import pytest

from irbl_lib import GLC, IRBL, RLL, TorchClassifier, noise

nn = pytest.importorskip("torch").nn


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
