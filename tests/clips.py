"""Small videos and loopback servers for the tests."""

import io
import threading
from contextlib import contextmanager
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
from scenes import scene

SIZE, RATE = (480, 320), 10


def passing(text, frames=12):
    step = 240 // frames
    return [np.asarray(scene(SIZE, {text: (40 + step * i, 150, 140)})) for i in range(frames)]


def standing(text, frames):
    return [np.asarray(scene(SIZE, {text: (170, 150, 140)}))] * frames


def empty(frames):
    return [np.asarray(scene(SIZE, {}))] * frames


def encode(frames, format="mp4", rotation=0, sound=False, start=0):
    """The bytes of an H.264 video that shows `frames` upright, with a location in its metadata."""
    file = io.BytesIO()
    with av.open(file, "w", format) as out:
        out.metadata["location"] = "+48.8584+002.2945/"
        video = out.add_stream("libx264", RATE, {"preset": "ultrafast", "g": "5"})
        frames = [np.ascontiguousarray(np.rot90(frame, -rotation // 90)) for frame in frames]
        video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
        if rotation:
            video.set_display_rotation(rotation)
        audio = out.add_stream("aac", 8000, layout="mono") if sound else None
        for i, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = start * RATE + i, Fraction(1, RATE)
            out.mux(video.encode(frame))
            if audio:
                tone = np.sin(np.arange(800, dtype=np.float32) * np.pi / 8)[None] / 2
                samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
                samples.sample_rate, samples.pts = 8000, 800 * i
                out.mux(audio.encode(samples))
        for stream in out.streams:
            out.mux(stream.encode(None))
    return file.getvalue()


@contextmanager
def serve(respond):
    """An HTTP server on loopback that calls `respond(request, number)`. Yields its address."""
    count = iter(range(10**6))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            try:
                respond(self, next(count))
            except ConnectionError:
                self.close_connection = True

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def reply(request, status=200, body=b"", **headers):
    request.send_response(status)
    for name, value in headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(body)
