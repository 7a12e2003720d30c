"""Open a gate for listed plates: ALPR_TF_SOURCE=rtsp://... python examples/gate.py allowed.csv"""

import logging
import os
import sys

import alpr_tf


def open_gate(reason: str) -> None:
    """Put your relay or barrier's call here."""
    print(f"open: {reason}", flush=True)


logging.basicConfig()
allowed = alpr_tf.WatchList(sys.argv[1])
for event in alpr_tf.track(os.environ["ALPR_TF_SOURCE"]):
    match = allowed.match(event)
    if match and match.match == "exact":
        open_gate(f"{match.plate} {match.note}")
    elif match:
        print(f"ask: read {event.text} ({event.confidence:.0%}), listed {match.plate}", flush=True)
    else:
        print(f"unknown: {event.text}", flush=True)
