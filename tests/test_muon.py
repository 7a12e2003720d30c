import keras
import numpy as np
import pytest
from muon import ConvolutionMuon, orthogonalised


@pytest.mark.parametrize("shape", [(8, 40), (72, 16), (1, 5)])
def test_orthogonalising_keeps_directions_and_evens_their_lengths(shape):
    rng = np.random.default_rng(0)
    left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
    matrix = (left * np.geomspace(1, 0.02, min(shape))) @ right
    result = np.asarray(orthogonalised(keras.ops.convert_to_tensor(matrix, "float32")))
    lengths = left.T @ result @ right.T
    assert np.abs(lengths - np.diag(lengths.diagonal())).max() < 1e-3
    assert np.abs(lengths.diagonal() - 1).max() < 0.35


def test_hidden_kernels_ignore_the_gradients_size_and_the_rest_follows_adamw():
    gradient = np.random.default_rng(0).normal(size=(3, 3, 4, 8)).astype("float32")

    def step(scale):
        hidden, other, plain = (keras.Variable(np.zeros_like(gradient)) for _ in range(3))
        gradients = [keras.ops.convert_to_tensor(scale * gradient)]
        ConvolutionMuon([hidden], 0.1).apply(gradients * 2, [hidden, other])
        keras.optimizers.AdamW(0.1).apply(gradients, [plain])
        np.testing.assert_allclose(other.numpy(), plain.numpy())
        return hidden.numpy()

    moved = step(1.0)
    np.testing.assert_allclose(step(100.0), moved, atol=1e-5)
    assert (moved * gradient).sum() < 0 and moved.std() == pytest.approx(0.02, rel=0.3)
