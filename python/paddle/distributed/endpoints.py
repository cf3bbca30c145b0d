"""Endpoints: where a process listens, written as `host:port`."""

import socket
from collections import Counter
from collections.abc import Iterable

_reservations: list[socket.socket] = []


def split_endpoint(endpoint: str) -> tuple[str, int]:
    """The host and the port. An IPv6 host is written in brackets."""
    host, _, port = endpoint.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise ValueError(f"{endpoint!r} is not of the form host:port.")
    return host.strip("[]"), int(port)


def join_endpoint(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def split_list(text: str) -> tuple[str, ...]:
    """The entries between commas."""
    return tuple(filter(None, map(str.strip, text.split(","))))


def parse_endpoints(endpoints: str | Iterable[str]) -> tuple[str, ...]:
    """Checks a list, or a string with commas."""
    listed = split_list(endpoints) if isinstance(endpoints, str) else tuple(endpoints)
    for endpoint, count in Counter(listed).items():
        split_endpoint(endpoint)
        if count > 1:
            raise ValueError(f"{endpoint} is listed {count} times, but one process listens there.")
    return listed


def reserve_endpoint(host: str) -> str:
    """A free port of `host`, which the system gives to no one else while this process lives."""
    try:
        family, *_, address = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)[0]
        _reservations.append(reservation := socket.socket(family))
        reservation.bind(address)
    except OSError as error:
        raise ValueError(f"{host} is not an address of this machine: {error}.") from None
    # Since this socket never listens, a server that names the port can still take it.
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return join_endpoint(host, reservation.getsockname()[1])
