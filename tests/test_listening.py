"""The guard on a worker's port, with a plain socket in TensorFlow's place.

`test_workers.py` tries TensorFlow's own server.
"""

import socket
import sys
from ipaddress import ip_address

import pytest

from alpr_tf import AlprError
from alpr_tf.training import listening
from alpr_tf.training.listening import listening_only_on

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the guard")
HAS_IPV6 = listening._is_local(ip_address("::1"))
LOOPBACK = ["127.0.0.1", "127.0.0.2", "127.1.0.1"] + ["::1"] * HAS_IPV6


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def serve_as_grpc_does(port):
    family = socket.AF_INET6 if HAS_IPV6 else socket.AF_INET
    return socket.create_server(("", port), family=family, reuse_port=True, dualstack_ipv6=HAS_IPV6)


def answers(host, port, seconds):
    try:
        socket.create_connection((host, port), seconds).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("named", [["127.0.0.1"], ["127.0.0.2"], LOOPBACK[-1:], LOOPBACK[::-3]])
def test_only_the_named_addresses_answer(port, named, monkeypatch):
    monkeypatch.setattr(listening, "_resolve", lambda worker: list(map(ip_address, named)))
    with listening_only_on(f"worker:{port}"):
        server = serve_as_grpc_does(port)
    with server:
        for host in LOOPBACK:
            assert answers(host, port, 30 if host in named else 0.1) == (host in named)


def test_a_second_run_on_the_port_is_refused(port):
    with listening_only_on(f"localhost:{port}"):
        server = serve_as_grpc_does(port)
    with server, pytest.raises(AlprError, match="in use"), listening_only_on(f"127.0.0.2:{port}"):
        pass


def test_a_guard_that_does_not_hold_stops_the_run(port, monkeypatch):
    monkeypatch.setattr(listening, "_guard_port", lambda *arguments: None)
    with (
        socket.create_server(("127.0.0.1", port)),
        pytest.raises(AlprError, match="can't keep"),
        listening_only_on(f"127.0.0.2:{port}"),
    ):
        pass


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("127.0.0.1", "not HOST:PORT"),
        ("127.0.0.1:0", "not HOST:PORT"),
        ("127.0.0.9:2222", "not an address of this machine"),
        ("127.0.1.1:2222", "other machines can't reach"),
    ],
)
def test_an_address_that_cannot_work_is_named(own, message, monkeypatch):
    monkeypatch.setattr(listening, "_is_local", lambda address: str(address) != "127.0.0.9")
    with pytest.raises(AlprError, match=message), listening_only_on(own, [own, "127.0.0.9:2222"]):
        pass
