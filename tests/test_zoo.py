"""What holds for every model in the registry."""

from dataclasses import replace

import keras
import numpy as np
import pytest

import alpr_tf
from alpr_tf.families.loading import build_model
from alpr_tf.families.registry import open_preset


@pytest.mark.parametrize("name", alpr_tf.list_models())
def test_survives_save_load_and_get_config(name, car, tmp_path):
    preset = open_preset(name)
    if preset.is_trained:
        model = alpr_tf.create_model(name)
    else:  # Narrowed, since joint_vgg16's weights take 470 MB.
        narrow = {"dense_units": 8, "recognition_filters": 8, "lstm_units": 8, "rpn_filters": 8}
        model = build_model(replace(preset.config, score_threshold=0.0, **narrow))
        model.compile_default(pretrained=False)
    _, height, width, channels = model.inputs[0].shape
    photo = car.convert("RGB" if channels == 3 else "L").resize((width or 192, height or 144))
    pixels = np.atleast_3d(np.asarray(photo, "float32"))[None]
    model.save(tmp_path / "model.keras")
    again = keras.saving.load_model(tmp_path / "model.keras")
    assert again.config == model.config == type(model).from_config(model.get_config()).config
    assert type(again.optimizer) is type(model.optimizer)
    assert len(again.trainable_weights) == len(model.trainable_weights)
    first, second = (keras.tree.flatten(m(pixels)) for m in (model, again))
    assert any(np.any(output) for output in first)
    for a, b in zip(first, second, strict=True):
        np.testing.assert_allclose(a, b, atol=1e-4)
