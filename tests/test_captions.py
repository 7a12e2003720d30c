import numpy as np
from PIL import Image, ImageDraw

from alpr_tf import Plate
from alpr_tf.inference.drawing import draw_plates
from alpr_tf.io.captions import caption_width, draw_caption


def drawn(text):
    picture = Image.new("L", (200, 40))
    draw_caption(ImageDraw.Draw(picture), (4, 30), text, 24, "white")
    return np.asarray(picture)


def test_a_caption_runs_left_to_right_with_its_letters_apart():
    seen, dal = "\u0633", "\u062f"
    width = 4 + int(caption_width(seen, 24))
    assert drawn(seen).any()
    assert (drawn(seen + dal)[:, :width] == drawn(seen)[:, :width]).all()


def test_one_caption_may_mix_scripts():
    assert len({drawn(f"\u0633 {other}").tobytes() for other in "가나む横"}) == 4


def test_a_plate_is_captioned_in_its_groups():
    corners, photo = np.array([[9, 60], [90, 60], [90, 80], [9, 80]]), np.zeros((99, 300, 3), "B")
    plates = [Plate.at(corners, "ZXT482", 0.9, formatted=f) for f in ("ZX T 482", "Z XT 482")]
    assert len({draw_plates(photo, [plate]).tobytes() for plate in plates}) == 2
