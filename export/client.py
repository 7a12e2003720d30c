"""What both clients share: the command line, and one JSON line a photo as `alpr-tf read` prints."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Predict = Callable[[str, str, list[bytes], float], list[Row]]

_PLATE_KEYS = ("text", "formatted", "confidence", "partial", "detection_score", "box", "corners")


def trimmed(row: Row) -> Row:
    """One photo's outputs without their padding."""
    if not row["valid"]:
        return {"error": "not an image that the server reads"}
    if "label" in row:
        return {key: row[key] for key in ("label", "confidence")}
    plates = [{key: row[key][i] for key in _PLATE_KEYS if key in row} for i in range(row["count"])]
    return {"plates": plates} | ({"overflow": True} if row["overflow"] else {})


def main(predict: Predict, server: str) -> int:
    """`predict` raises `OSError` when the server can't be reached, is late, or refuses."""
    parser = argparse.ArgumentParser(description="Send photos to TF Serving.")
    parser.add_argument("photos", nargs="+", metavar="PHOTO")
    parser.add_argument("--server", default=server, help="(%(default)s)")
    parser.add_argument("--model", default="spotter", help="its name in models.config")
    parser.add_argument("--timeout", type=float, default=30, help="seconds a photo (%(default)s)")
    args, failed = parser.parse_args(), False
    for name in args.photos:
        try:
            photo = Path(name).read_bytes()
        except OSError as error:
            result = {"error": error.strerror}
        else:
            try:
                result = trimmed(predict(args.server, args.model, [photo], args.timeout)[0])
            except OSError as error:
                print(f"{args.server}: {error}", file=sys.stderr)
                return 1
        print(json.dumps({"source": name, **result}), flush=True)
        failed |= "error" in result
    return int(failed)
