"""Open a gate for allowed plates, and never for banned ones:

ALPR_TF_SOURCE=rtsp://... python examples/gate.py allowed.csv --ban banned.csv
"""

import argparse
import logging
import os
import sys

import alpr_tf


def open_gate(reason: str) -> None:
    """Put your relay or barrier's call here."""
    print(f"open: {reason}", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("allowed", nargs="+", metavar="LIST")
parser.add_argument("--ban", action="append", default=[], metavar="LIST")
args = parser.parse_args()

logging.basicConfig()
try:
    lists = alpr_tf.WatchList(args.allowed, ban=args.ban)
except alpr_tf.AlprError as error:
    sys.exit(str(error))
print(*lists.summaries(), sep="\n", file=sys.stderr)

for event in alpr_tf.track(os.environ["ALPR_TF_SOURCE"]):
    match = lists.match(event)
    if match is None:
        print(f"unknown: {event.text}", flush=True)
    elif match.match == "exact":  # A sure reading of an allowed plate, with no ban near it.
        open_gate(f"{match.plate} {match.note}")
    elif match.match == "banned":
        print(f"banned: {match.plate} {match.note}", flush=True)
    else:
        kind = "banned" if match.ban else "listed"
        print(f"ask: read {event.text} ({event.confidence:.0%}), {kind} {match.plate}", flush=True)
