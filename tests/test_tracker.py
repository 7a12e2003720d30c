import random
from collections import Counter

import numpy as np
import pytest
from clips import RATE, SIZE, empty, passing, standing
from PIL import Image, ImageDraw
from scenes import scene
from traffic import Traffic
from traffic_scores import score_traffic

from alpr_tf import AlprError, Plate, Tracker
from alpr_tf.core.geometry import box_corners
from alpr_tf.io.fonts import bundled_fonts, sized_font
from alpr_tf.synth.paste import backdrop
from alpr_tf.video.moment import Moment
from alpr_tf.video.parking import was_taken_away
from alpr_tf.video.timeline import Timeline

BLANK = np.zeros((720, 1280), np.uint8)


def at(text, x, y=400, confidence=0.98, width=100, **fields):
    return Plate.at(box_corners((x, y, x + width, y + 25)), text, confidence, **fields)


def half(text, x, confidence=0.3, width=60):
    return at(text, x, confidence=confidence, width=width, partial=True)


@pytest.fixture
def follow(reader):
    """Events for frames of ready-made readings."""

    def follow(frames, rate=RATE, picture=BLANK, **options):
        tracker = Tracker(reader, **options)
        events = [
            e for i, f in enumerate(frames) for e in tracker.observe(f, Moment(picture, i / rate))
        ]
        return events + tracker.flush()

    return follow


def texts(events):
    return [event.text for event in events]


def test_fast_hidden_and_side_by_side(follow):
    frames = [[at("AB123CD", 150 * i), at("AB128CD", 1100 - 150 * i, 430)] for i in range(8)]
    frames[3:5] = [[], []]
    events = follow(frames)
    assert [(e.text, e.first_seen, e.last_seen, e.frames) for e in events] == [
        ("AB123CD", 0, 0.7, 6),
        ("AB128CD", 0, 0.7, 6),
    ]


def test_a_queue_of_cars_with_like_plates(follow):
    frames = [[at(text, 60 * i)] for text in ("AB123CD", "AB124CD", "XY987Z") for i in range(10)]
    assert texts(follow(frames)) == ["AB123CD", "AB124CD", "XY987Z"]


def test_frames_wrong_in_different_places_agree(follow):
    readings = [
        ("A8123CD", 0.7),
        ("AB123CD", 0.5),
        ("AB128CD", 0.7),
        ("AB123C0", 0.7),
        ("B123", 0.2),
    ]
    (event,) = follow([[at(t, 30 * i, confidence=c)] for i, (t, c) in enumerate(readings)])
    assert event.text == "AB123CD" and event.confidence < 0.9 and len(event.runners_up) == 3


def test_part_of_a_plate_is_the_same_vehicle(follow):
    frames = [[at(text, 300)] for text in ["AB123CD"] * 20 + ["AB1"] * 40 + ["AB123CD"] * 20]
    assert texts(follow(frames)) == ["AB123CD"]


def test_leaving_and_returning_is_a_new_event(follow):
    crossing = [[at("AB123CD", 60 * i)] for i in range(10)]
    assert [e.first_seen for e in follow(crossing + [[]] * 30 + crossing)] == [0, 4]


def test_a_flicker_is_no_vehicle_unless_frames_are_rare(follow):
    frames = [[], [], [at("AB123CD", 300)], [], [], []]
    assert texts(follow(frames, rate=25)) == [] and texts(follow(frames, rate=1)) == ["AB123CD"]


@pytest.mark.parametrize("y", [8, 685])
@pytest.mark.parametrize(("ink", "box"), [(255, 0), (255, None), (0, None), (0, 255)])
def test_captions_are_no_vehicles(follow, y, ink, box):
    picture = Image.new("L", (1280, 720), 120)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((500, y, 600, y + 25), box, width=0)
    draw.text((550, y + 13), "CAM05", ink, sized_font(bundled_fonts()[2], 24), "mm")
    assert follow([[at("CAM05", 500, y)]] * 40, picture=np.asarray(picture)) == []


@pytest.mark.parametrize("y", [1, 296])
def test_a_car_may_stand_where_captions_do(reader, y):
    tracker, frame = Tracker(reader), scene(SIZE, {"AB123CD": (170, y, 100)})
    assert texts(e for i in range(10) for e in tracker.update(frame, i / RATE)) == ["AB123CD"]


@pytest.mark.parametrize("hidden_frames", [30, 2000])
def test_a_parked_car_gives_one_event_however_long_it_is_hidden(follow, hidden_frames):
    frames = ([[at("AB123CD", 300)]] * 5 + [[]] * hidden_frames) * 3
    assert texts(follow(frames, rate=1)) == ["AB123CD"]


def test_a_lorry_that_slides_over_a_parked_car_does_not_move_it(follow):
    covering = [[at("AB123CD"[:n], 300, width=14 * n)] for n in (6, 5, 4, 3, 2)]
    scrap = [[at("1CO", 360, confidence=0.2, width=40)]]
    uncovering = [[at("AB123CD"[-n:], 400 - 14 * n, width=14 * n)] for n in (2, 3, 4, 5, 6)]
    parked = [[at("AB123CD", 300)]] * 20
    frames = parked + (covering + [[]] * 40 + scrap + uncovering + parked) * 3
    assert texts(follow(frames)) == ["AB123CD"]


@pytest.mark.parametrize("seen_leaving", [True, False])
def test_a_parked_car_that_drives_back_to_its_spot_is_new(follow, seen_leaving):
    parked = [[at("AB123CD", 600)]] * 20
    way_in = [[at("AB123CD", 60 * i)] for i in range(10)]
    way_out = way_in[::-1] if seen_leaving else []
    assert texts(follow(parked + way_out + [[]] * 30 + way_in + parked)) == ["AB123CD"] * 2


def test_another_car_on_its_spot_shows_that_a_car_has_left(follow):
    order = ["AB123CD", "XY987Z", "AB123CD"]
    frames = [frame for text in order for frame in [[at(text, 300)]] * 20 + [[]] * 30]
    assert texts(follow(frames)) == order


@pytest.mark.parametrize(
    ("meanwhile", "events"), [("gone", 2), ("van", 1), ("lorry", 1), ("dim", 1), ("dark", 1)]
)
def test_a_car_that_vanishes_has_left_only_if_its_spot_is_seen_empty(reader, meanwhile, events):
    road = np.asarray(empty(1)[0])[..., 0]
    car = road.copy()
    car[80:220, 130:330], car[150:175, 180:280] = 50, 220
    van = car.copy()
    van[60:260, 100:380] = 230
    others = {"gone": road, "van": van, "lorry": road * 0 + 200, "dim": car // 2, "dark": car // 20}
    parked = [([at("AB123CD", 180, 150)], car)] * 20
    frames, tracker = parked + [([], others[meanwhile])] * 40 + parked, Tracker(reader)
    given = (tracker.observe(p, Moment(grey, i / RATE)) for i, (p, grey) in enumerate(frames))
    assert sum(map(len, given)) == events


@pytest.mark.parametrize("hidden_frames", [30, 600])
def test_half_hidden_and_then_clear(follow, hidden_frames):
    *early, last = follow([[half("AB12", 300)]] * hidden_frames + [[at("AB123CD", 300)]] * 10)
    assert (last.text, last.partial) == ("AB123CD", False) and last.confidence >= 0.9
    assert len(early) == (hidden_frames > 50)
    assert all(event.partial and event.confidence < 0.9 for event in early)


def test_a_misread_half_does_not_silence_the_whole(follow):
    misread = [[at("DRAB1", 300, confidence=0.3, width=60)]] * 40
    assert texts(follow(misread + [[at("AB123CD", 300)]] * 20)) == ["DRAB1", "AB123CD"]


def test_nothing_that_slides_over_a_busy_scene_takes_a_thing_away():
    rng = random.Random(0)
    for _ in range(40):
        scene, shade = backdrop(rng, (160, 90)), rng.randrange(256)
        scene[30:70, 55:105], scene[55:60, 72:88] = 50, 230
        for front in (110, 130, 160):
            covered = scene.copy()
            covered[:, :front] = shade
            assert not was_taken_away(scene, covered, (80, 57))


def test_a_lorry_that_is_half_in_view_at_the_last_reading(reader):
    car = backdrop(random.Random(0), SIZE)
    car[80:220, 280:420] = 50
    fronts = [0] * 20 + list(range(0, 480, 30)) + [480] * 40 + [0] * 20
    tracker, events = Tracker(reader), []
    for i, front in enumerate(fronts):
        frame, plates = car.copy(), [at("AB123CD", 300, 150)] if front < 300 else []
        frame[:, :front] = 250
        events += tracker.observe(plates, Moment(frame, i / RATE))
    assert texts(events) == ["AB123CD"]


def test_a_few_whole_views_outvote_many_halves_that_look_whole(follow):
    frames = [[at("AB12", 20 * i, width=60)] for i in range(30)]
    (event,) = follow(frames + [[at("AB123CD", 20 * i)] for i in range(30, 33)])
    assert event.text == "AB123CD" and event.confidence >= 0.9


def test_one_longer_view_makes_a_text_unsure(follow):
    frames = [[at("AB123CD" if i == 9 else "AB12CD", 20 * i)] for i in range(40)]
    (event,) = follow(frames)
    assert event.partial and event.confidence < 0.9


@pytest.mark.parametrize("seed", range(20))
def test_partial_readings_never_add_up_to_sure(follow, seed):
    rng = random.Random(seed)
    speed, frames = rng.choice([0, 3, 10]), []
    for i in range(rng.randint(20, 120)):
        slips_through = i % 7 == 6  # Now and then the model takes the half for the whole.
        plate = half(rng.choice(["AB123", "AB123", "AB12"]), speed * i, rng.uniform(0.02, 0.6))
        frames.append([at("AB123", speed * i, width=60) if slips_through else plate])
    (event,) = follow(frames)
    assert event.partial and event.confidence < 0.9


def test_one_lucky_frame_does_not_make_a_doubted_text_sure(follow):
    frames = [[at("5550142", 10 * i, confidence=0.95 if i == 9 else 0.5)] for i in range(30)]
    assert follow(frames)[0].confidence < 0.9


def test_groups_are_voted(follow):
    readings = [("Z XT 482", 0.6)] * 4 + [("ZX T 482", 0.98)] * 3
    frames = [
        [at("ZXT482", 30 * i, confidence=c, formatted=groups)]
        for i, (groups, c) in enumerate(readings)
    ]
    (event,) = follow(frames)
    assert event.formatted == event.to_dict()["formatted"] == "ZX T 482"


@pytest.mark.parametrize(("its_speed", "events"), [(30, 1), (18, 2)])
def test_unsure_text_that_travels_with_a_plate_is_lettering(follow, its_speed, events):
    frames = [[at("AB123CD", 30 * i), at("5550142", its_speed * i, 300, 0.5)] for i in range(20)]
    assert len(follow(frames)) == events


@pytest.mark.parametrize("region", [(0, 300, 1280, 720), (0, 0.4, 1, 1)])
def test_region(follow, region):
    frames = [[at("AB123CD", 60 * i), at("XY987Z", 60 * i, 150)] for i in range(10)]
    assert texts(follow(frames, region=region)) == ["AB123CD"]


@pytest.mark.parametrize("region", [(1, 2, 3), (50, 50, 20, 80), (2000, 0, 2100, 50)])
def test_bad_regions(follow, region):
    with pytest.raises(AlprError, match="region"):
        follow([[]], region=region)


def test_time_never_runs_backwards():
    timeline = Timeline()
    placed = [timeline.place(t) for t in (5, 5.1, 0, 0.1, None, 0.3, 9)]
    assert placed == pytest.approx([5, 5.1, 5.2, 5.3, 5.4, 5.5, 14.2])
    rng = random.Random(0)
    assert (
        np.diff([timeline.place(rng.choice([None, rng.random()])) for _ in range(500)]) > 0
    ).all()


def test_a_waiting_car_is_announced_once_even_if_someone_stands_before_it(reader):
    car, tracker = standing("AB123CD", 1)[0], Tracker(reader, snapshots=True)
    car = car.copy()
    car[70:110, 80:150] = car[70:110, 330:400] = 240  # Its lamps.
    hidden = car.copy()
    hidden[60:, 165:315] = 90
    frames = [car] * 20 + [hidden] * 60 + [car] * 20 + empty(40) + passing("AB123CD")
    announced = [(i, e) for i, frame in enumerate(frames) for e in tracker.update(frame, i / RATE)]
    ((index, event),) = announced
    assert index <= 10 and (event.text, event.first_seen) == ("AB123CD", 0)
    assert np.array_equal(event.snapshot, car)
    assert [e.first_seen for e in tracker.flush()] == [14]


def test_tracks_are_forgotten(reader):
    tracker = Tracker(reader)
    for i in range(2000):
        tracker.observe(
            [at(f"AB{i // 10 * 7919 % 9000}CD", 100 * (i % 10))], Moment(BLANK, i / RATE)
        )
    assert len(tracker._tracks) <= 4


def test_rendered_traffic(reader):
    clips = (score_traffic(Tracker(reader), Traffic(seed, vehicles=40)) for seed in range(6))
    counts = sum(clips, Counter())
    assert counts["vehicles with one event"] >= 0.95 * counts["vehicles"]
    assert counts["wrong events"] / counts["events"] < counts["wrong readings"] / counts["readings"]
