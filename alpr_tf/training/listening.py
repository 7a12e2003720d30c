"""Letting a worker's gRPC server be reached only at the address that the user named.

TensorFlow's server has no authentication, and always binds to all of a machine's addresses. It
can share its port, though, and Linux lets a small program choose which of a port's sockets gets
each connection. So a guard socket that drops every packet takes the port first, with a program
that passes to TensorFlow's socket only what was sent to the named address.
"""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple

from alpr_tf.core.errors import AlprError

Address = IPv4Address | IPv6Address

# From Linux's headers.
_SO_ATTACH_FILTER, _SO_ATTACH_REUSEPORT_CBPF = 26, 51
_LOAD_WORD, _LOAD_BYTE, _SHIFT_RIGHT, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x30, 0x74, 0x15, 0x06
_IP_HEADER = 2**32 - 0x100000

_DESTINATION_OFFSET = {4: 16, 6: 24}  # In the header, by IP version.
_GUARD, _SERVER = 0, 1  # A port's sockets count in the order in which they began to listen.
_PROBE_SECONDS = 0.2
_EVERYWHERE = "to listen on every address, write 0.0.0.0:PORT as this worker's own entry"


class _Instruction(NamedTuple):
    """One step of a classic BPF program."""

    operation: int
    value: int
    skip_if_unequal: int = 0


@contextmanager
def listening_only_on(own: str, cluster: Sequence[str] = ()) -> Iterator[None]:
    """TensorFlow's server, started inside, answers only at `own` for as long as the process lives.

    Args:
        own: This worker's `host:port`. A name stands for all of its addresses on this machine.
        cluster: Every worker's `host:port`.
    """
    port = own.rpartition(":")[2]
    if not port.isdecimal() or not 0 < int(port) < 2**16:
        raise AlprError(f"TF_CONFIG: {own} is not HOST:PORT")
    addresses = [address for address in _resolve(own) if _is_local(address)]
    if any(address.is_unspecified for address in addresses):
        yield
        return
    _check_addresses(own, addresses, cluster)
    _guard_port(int(port), addresses)
    os.environ["TF_GRPC_REUSE_PORT"] = "true"
    try:
        yield
    finally:
        del os.environ["TF_GRPC_REUSE_PORT"]
    if _answers_elsewhere(int(port), addresses):
        raise AlprError(f"this system can't keep a worker to {own}; {_EVERYWHERE}")


def _resolve(worker: str) -> list[Address]:
    host = worker.rpartition(":")[0].strip("[]") or "localhost"
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [ip_address(place[0]) for *_, place in found]


def _is_local(address: Address) -> bool:
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as trial:
            trial.bind((str(address), 0))
    except OSError:
        return False
    return True


def _check_addresses(own: str, addresses: list[Address], cluster: Sequence[str]) -> None:
    if sys.platform != "linux":
        raise AlprError(f"only Linux can keep a worker to {own}; {_EVERYWHERE}")
    if not addresses:
        raise AlprError(f"TF_CONFIG: {own} is not an address of this machine; {_EVERYWHERE}")
    # Debian and Ubuntu resolve a machine's own name to 127.0.1.1.
    if all(address.is_loopback for address in addresses):
        others = (address for worker in cluster for address in _resolve(worker))
        if not all(map(_is_local, others)):
            raise AlprError(
                f"TF_CONFIG: {own} means {addresses[0]} here, which other machines can't reach; "
                "name this worker by its IP address"
            )


def _guard_port(port: int, addresses: list[Address]) -> None:
    # Sockets share a port only within a family, and this is how gRPC chooses its own.
    has_ipv6 = _is_local(IPv6Address("::1"))
    with socket.socket(socket.AF_INET6 if has_ipv6 else socket.AF_INET) as guard:
        if has_ipv6:
            guard.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        _attach(guard, _SO_ATTACH_FILTER, [_Instruction(_RETURN, 0)])  # Keeps 0 bytes of a packet.
        guard.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        try:
            guard.bind(("", port))  # Not yet shared, so that a port in use is refused.
        except OSError as error:
            raise AlprError(f"TF_CONFIG: can't listen on port {port}: {error.strerror}") from None
        guard.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, True)
        guard.listen()
        _attach(guard, _SO_ATTACH_REUSEPORT_CBPF, _choose_socket(addresses))
        guard.detach()  # It stays open, as the server does, until the process ends.


def _choose_socket(addresses: list[Address]) -> list[_Instruction]:
    """A program that gives `_SERVER` for a packet to one of `addresses`, and else `_GUARD`."""
    program = []
    for address in addresses:
        # Built from its end, so that a mismatch knows how far to skip to the next address.
        steps = [_Instruction(_RETURN, _SERVER)]
        for index, (word,) in enumerate(struct.iter_unpack("!I", address.packed)):
            place = _IP_HEADER + _DESTINATION_OFFSET[address.version] + 4 * index
            compare = _Instruction(_JUMP_IF_EQUAL, word, skip_if_unequal=len(steps))
            steps = [_Instruction(_LOAD_WORD, place), compare, *steps]
        program += [
            _Instruction(_LOAD_BYTE, _IP_HEADER),
            _Instruction(_SHIFT_RIGHT, 4),
            _Instruction(_JUMP_IF_EQUAL, address.version, skip_if_unequal=len(steps)),
            *steps,
        ]
    return [*program, _Instruction(_RETURN, _GUARD)]


def _attach(guard: socket.socket, option: int, program: list[_Instruction]) -> None:
    packed = (struct.pack("HBBI", i.operation, 0, i.skip_if_unequal, i.value) for i in program)
    code = ctypes.create_string_buffer(b"".join(packed))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    guard.setsockopt(socket.SOL_SOCKET, option, header)


def _answers_elsewhere(port: int, addresses: list[Address]) -> bool:
    """Try our own port at a loopback address that was not named."""
    other = IPv4Address("127.0.0.1")
    while other in addresses:
        other += 1
    with socket.socket() as probe:
        probe.settimeout(_PROBE_SECONDS)
        return probe.connect_ex((str(other), port)) == 0
