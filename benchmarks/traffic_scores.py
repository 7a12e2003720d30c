"""Scoring a tracker's events against rendered traffic."""

from collections import Counter

import numpy as np
from traffic import Traffic

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.plate import SURE
from alpr_tf.data.labels import Label
from alpr_tf.evaluation.metrics import match
from alpr_tf.video.interlace import without_combs
from alpr_tf.video.moment import Moment
from alpr_tf.video.tracker import Tracker


def score_traffic(tracker: Tracker, traffic: Traffic) -> Counter[str]:
    """Counts of vehicles, of their events and of single frames' readings, with the wrong ones.

    An event belongs to the vehicle, of those in view at its start, whose text is nearest.
    """
    counts, events = Counter(vehicles=len(traffic.vehicles)), []
    for time, pixels, shown in traffic.frames():
        frame = without_combs(pixels)
        plates = tracker.reader.read(frame)
        events += tracker.observe(plates, Moment(frame, time))
        labels = [Label(vehicle.plate.label.text, np.array(box)) for vehicle, box in shown]
        for label, plate in zip(labels, match(labels, plates), strict=True):
            if plate and label.text:
                counts["readings"] += 1
                counts["wrong readings"] += fold(plate.text) != fold(label.text)
    owners = []
    for event in events + tracker.flush():
        edits = {
            vehicle: edit_distance(fold(event.text), fold(vehicle.plate.label.text or ""))
            for vehicle in traffic.vehicles
            if vehicle.arrival - 0.01 <= event.first_seen <= vehicle.departure
        }
        if edits:
            owners.append(min(edits, key=edits.__getitem__))
        counts["events"] += 1
        is_wrong = min(edits.values(), default=1) > 0
        counts["wrong events"] += is_wrong
        if event.confidence >= SURE:
            counts["sure events"] += 1
            counts["sure wrong events"] += is_wrong
    counts["vehicles with one event"] = list(Counter(owners).values()).count(1)
    return counts
