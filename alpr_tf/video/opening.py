"""Opening files and cameras so that FFmpeg reads only what was named, from whom it was asked."""

import socket
import ssl
from contextlib import ExitStack
from urllib.parse import urlsplit

import av
import certifi
from av.container import InputContainer

from alpr_tf.core.errors import VideoError
from alpr_tf.io.images import MAX_PIXELS

SILENCE_SECONDS = 10.0
"""A stream that sends nothing for this long has failed."""

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_TLS_PORTS = {"rtsps": 322, "https": 443}
_STREAM_OPTIONS = {"rtsp_transport": "tcp", "analyzeduration": "1000000"}


class Unreachable(VideoError):
    """A stream that may answer later."""


def reason(error: Exception) -> str:
    """FFmpeg's own messages quote the whole URL, password included. `strerror` does not."""
    if isinstance(error, av.error.ExitError):
        return "no answer in time"
    return str(getattr(error, "strerror", None) or type(error).__name__).lower()


def open_file(
    path: str, name: str, resources: ExitStack, options: dict[str, str] = DECODER_OPTIONS
) -> InputContainer:
    """Open a file, which `resources` will close. Errors call it `name`.

    FFmpeg gets the open file and no protocol, so a playlist can't lead it anywhere else.
    """
    try:
        file = resources.enter_context(open(path, "rb"))  # noqa: SIM115
    except OSError as error:
        raise VideoError(f"{name}: {reason(error)}") from None
    try:
        options = options | {"protocol_whitelist": "none"}
        return resources.enter_context(av.open(file, "r", options=options))
    except (av.FFmpegError, OSError):
        raise VideoError(f"{name}: not a video, or cut off before its index") from None


def declared_size(path: str, name: str, index: int) -> tuple[int, int]:
    """The width and height in a stream's header, which FFmpeg forgets if they pass its limit."""
    with ExitStack() as resources:
        stream = open_file(path, name, resources, {"skip_frame": "all"}).streams[index]
        assert isinstance(stream, av.VideoStream)
        return stream.codec_context.width, stream.codec_context.height


def open_stream(url: str, name: str, resources: ExitStack, insecure: bool) -> InputContainer:
    """Connect to a camera. Raises `Unreachable` if it is worth trying again."""
    scheme, rest = url.split(":", 1)
    scheme = scheme.lower()
    if scheme not in _SCHEMES:
        raise VideoError(f"{name}: a stream's URL starts with {', '.join(_SCHEMES)}")
    url = f"{scheme}:{rest}"
    tls = {"tls_verify": "0"} if insecure else {"tls_verify": "1", "ca_file": _authorities()}
    try:
        options = DECODER_OPTIONS | _STREAM_OPTIONS | tls
        return resources.enter_context(av.open(url, options=options, timeout=SILENCE_SECONDS))
    except av.error.HTTPTooManyRequestsError as error:
        raise Unreachable(f"{name}: {reason(error)}") from None
    except av.error.HTTPClientError as error:
        raise VideoError(f"{name}: {reason(error)}") from None
    except (av.error.InvalidDataError, EOFError):
        raise Unreachable(f"{name}: not a video, or cut off before its index") from None
    except (av.FFmpegError, OSError) as error:
        may_be_tls = scheme in _TLS_PORTS and not isinstance(error, av.error.ExitError)
        if may_be_tls and not insecure and (fault := _certificate_fault(url)):
            raise VideoError(
                f"{name}: its certificate is not trusted ({fault}); "
                "for a camera that signs its own, pass --insecure"
            ) from None
        raise Unreachable(f"{name}: {reason(error)}") from None


def _authorities() -> str:
    """The system's file of trusted certificates, which $SSL_CERT_FILE replaces, or Mozilla's."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


def _certificate_fault(url: str) -> str | None:
    """What is wrong with the camera's certificate. FFmpeg only says "input/output error"."""
    try:
        parts = urlsplit(url)
        address = (parts.hostname, parts.port or _TLS_PORTS[parts.scheme])
        context = ssl.create_default_context(cafile=_authorities())
        with socket.create_connection(address, SILENCE_SECONDS) as connection:
            context.wrap_socket(connection, server_hostname=parts.hostname).close()
    except ssl.SSLCertVerificationError as error:
        return error.verify_message.rstrip(".")
    except (OSError, ValueError):
        pass  # Something else is wrong, and FFmpeg's reason names it.
    return None
