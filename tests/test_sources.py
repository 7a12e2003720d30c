"""Opening video files and cameras."""

import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import pytest
import trustme
from clips import empty, encode, reply, serve

from alpr_tf import VideoError
from alpr_tf.video.opening import Unreachable
from alpr_tf.video.sources import Video

pytestmark = pytest.mark.usefixtures("in_tmp")


def frames_of(source, **options):
    with closing(Video(source, **options)) as video:
        return list(video.frames())


def write_black(name, size, codec="libx264", pixels="yuv420p", aspect=1):
    with av.open(name, "w") as out:
        stream = out.add_stream(codec, 10, {"preset": "ultrafast"} if codec == "libx264" else {})
        encoder = stream.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt, encoder.sample_aspect_ratio = pixels, Fraction(aspect)
        out.mux(stream.encode(av.VideoFrame(*size, pixels)))
        out.mux(stream.encode(None))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.mp4", "ffconcat version 1.0\nfile neighbour.ts\n"),
        ("v.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nneighbour.ts\n#EXT-X-ENDLIST\n"),
        ("neighbour%d.png", "text"),
    ],
)
def test_a_file_is_only_itself(name, content, car):
    Path("neighbour.ts").write_bytes(encode(empty(5), "mpegts"))
    car.save("neighbour1.png")
    Path(name).write_text(content)
    with pytest.raises(VideoError):
        frames_of(name)


def test_metadata_that_is_not_utf8():
    Path("v.mkv").write_bytes(encode(empty(3), "matroska").replace(b"+48.", b"\xff\xfe8."))
    assert len(frames_of("v.mkv")) == 3


def test_a_video_past_the_pixel_limit_is_refused_on_opening():
    content = bytearray(encode(empty(1), "avi"))
    size = content.index(b"strf") + 12
    content[size : size + 8] = (12_000).to_bytes(4, "little") * 2
    Path("header.avi").write_bytes(content[: content.index(b"movi") + 4])
    with pytest.raises(VideoError, match="12000 x 12000 is over the limit"):
        Video("header.avi")
    write_black("wide.avi", (33_000, 16), "ffv1")
    with pytest.raises(VideoError, match="33000 x 16 is over the limit"):
        Video("wide.avi")


def test_aspect_and_rotation():
    write_black("wide.mp4", (64, 48), aspect=2)
    Path("turned.mp4").write_bytes(encode(empty(1), rotation=270))
    (wide,), (turned,) = frames_of("wide.mp4"), frames_of("turned.mp4")
    assert (wide.sample_aspect_ratio, wide.rotation) == (2, 0)
    assert (turned.sample_aspect_ratio, turned.rotation) == (1, 270)


@pytest.mark.parametrize(
    ("status", "may_pass"), [(429, True), (500, True), (503, True), (401, False), (404, False)]
)
def test_which_answers_are_worth_another_try(status, may_pass):
    with serve(lambda r, _: reply(r, status)) as host, pytest.raises(VideoError) as caught:
        Video(f"http://{host}/")
    assert isinstance(caught.value, Unreachable) == may_pass


@contextmanager
def tls_camera(authority, name):
    """A camera on loopback that refuses all. Yields its address, and the requests that it got."""
    context, requests = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert(name).configure_cert(context)

    def answer(listener):
        with suppress(OSError):
            while True:
                plain, _ = listener.accept()
                with suppress(OSError), context.wrap_socket(plain, server_side=True) as secure:
                    if request := secure.recv(4096):
                        requests.append(request)
                        protocol = request.split()[2]
                        secure.sendall(protocol + b" 403 Forbidden\r\nCSeq: 1\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, args=(listener,), daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", requests


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
@pytest.mark.parametrize(
    ("trusted", "name", "insecure", "accepted"),
    [
        (False, "127.0.0.1", False, False),
        (True, "camera.example", False, False),
        (True, "127.0.0.1", False, True),
        (False, "camera.example", True, True),
    ],
)
def test_certificates(scheme, trusted, name, insecure, accepted, monkeypatch):
    authority = trustme.CA()
    if trusted:
        authority.cert_pem.write_to_path("authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(Path("authority.pem").absolute()))
    with (
        tls_camera(authority, name) as (host, requests),
        pytest.raises(VideoError, match="403" if accepted else "certificate is not trusted"),
    ):
        Video(f"{scheme}://admin:hunter2@{host}/live?pwd=hunter2", insecure=insecure)
    assert bool(requests) == accepted


@pytest.mark.parametrize("way", ["redirect", "playlist"])
def test_certificates_are_verified_wherever_a_camera_leads(way):
    with tls_camera(trustme.CA(), "127.0.0.1") as (impostor, requests):
        target = f"https://{impostor}/v.ts?pwd=hunter2"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n"

        def respond(request, _):
            if way == "redirect":
                return reply(request, 302, Location=target)
            reply(request, body=playlist.encode(), Content_Length=len(playlist))

        with serve(respond) as host, pytest.raises(VideoError):
            Video(f"http://{host}/v.m3u8")
    assert not requests
