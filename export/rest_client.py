"""python rest_client.py PHOTO... It needs only Python's standard library."""

import json
from base64 import b64encode
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from client import Row, main


def predict(server: str, model: str, photos: list[bytes], timeout: float) -> list[Row]:
    """The outputs of each encoded photo."""
    body = {"instances": [{"b64": b64encode(photo).decode()} for photo in photos]}
    url = f"{server.rstrip('/')}/v1/models/{quote(model)}:predict"
    request = Request(
        url if "://" in server else f"http://{url}",
        json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    try:
        # A proxy from the environment would be sent the photos, even those meant for this machine.
        with build_opener(ProxyHandler({})).open(request, timeout=timeout) as response:
            return json.load(response)["predictions"]
    except HTTPError as error:
        raise OSError(f"{error}: {error.read(500).decode(errors='replace')}") from None


if __name__ == "__main__":
    raise SystemExit(main(predict, "http://127.0.0.1:8501"))
