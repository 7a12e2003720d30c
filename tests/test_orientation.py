import json

import numpy as np
import pytest
from PIL import Image
from scenes import assert_is_the_car

from alpr_tf import AlprError
from alpr_tf.io.orientation import Orientation

MOUNTINGS = [
    (Image.Transpose.ROTATE_90, {"rotate": 90}),
    (Image.Transpose.ROTATE_180, {"rotate": 180}),
    (Image.Transpose.ROTATE_270, {"rotate": 270}),
    (Image.Transpose.FLIP_LEFT_RIGHT, {"flip": "horizontal"}),
    (Image.Transpose.FLIP_TOP_BOTTOM, {"flip": "vertical"}),
    (Image.Transpose.TRANSPOSE, {"rotate": 90, "flip": "horizontal"}),
]


@pytest.mark.parametrize(("mounting", "options"), MOUNTINGS)
def test_a_turned_or_mirrored_camera_is_read(reader, car, mounting, options):
    seen = car.transpose(mounting)
    assert np.array_equal(Orientation(**options).apply(np.asarray(seen)), car)
    assert_is_the_car(reader.read(seen, **options))
    assert_is_the_car(next(reader.read_many([seen], **options)).plates)


def test_the_command_reads_and_annotates_the_upright_picture(run, car, in_tmp):
    car.transpose(Image.Transpose.ROTATE_270).save("a.png")
    status, out, _ = run("read", "a.png", "--rotate", "-90", "--json", "--annotate", "out")
    row = json.loads(out)
    assert (status, row["width"], row["plates"][0]["text"]) == (0, 640, "AB123CD")
    with Image.open("out/a.png") as annotated:
        assert annotated.size == car.size


@pytest.mark.parametrize("options", [{"rotate": 45}, {"rotate": "90"}, {"flip": "sideways"}])
def test_other_values_are_refused(reader, options):
    with pytest.raises(AlprError, match="must be"):
        reader.read_many([], **options)
