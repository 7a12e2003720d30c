import random
from collections import Counter

import numpy as np
import pytest
from clips import RATE, empty, passing, standing

from alpr_tf import AlprError, Plate, Tracker
from alpr_tf.evaluation.events import score_traffic
from alpr_tf.synth.traffic import Traffic
from alpr_tf.video.timeline import Timeline
from alpr_tf.video.tracks import Moment

BLANK = np.zeros((720, 1280), np.uint8)


def at(text, x, y=400, confidence=0.98):
    return Plate(text, confidence, (x, y, x + 100, y + 25), ())


@pytest.fixture
def follow(reader):
    """Events for frames of ready-made readings."""

    def follow(frames, rate=RATE, **options):
        tracker = Tracker(reader, **options)
        events = [
            e for i, f in enumerate(frames) for e in tracker.observe(f, Moment(BLANK, i / rate))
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
def test_captions_are_no_vehicles(follow, y):
    assert (
        follow([[at(f"0804{i // 10:02}", 900, y), at("14B02819T", 20, y)] for i in range(90)]) == []
    )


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
