"""Meeting at PADDLE_MASTER, where the nodes of a job learn their order and their endpoints.

The first node that can listen at that address hosts the meeting. All of them, the host too, connect
to it, send one line of JSON, and get one back once everybody has come.
"""

import json
import os
import select
import socket
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass

from paddle.distributed.endpoints import parse_endpoints, reserve_endpoint, split_endpoint

_MAX_LINE_BYTES = 1 << 24
_GREETING_SECONDS = 10  # How long a connection that says nothing may hold the others up.


@dataclass(frozen=True)
class Node:
    """The endpoints of the processes that one launcher starts, or of one lone process."""

    servers: tuple[str, ...]
    trainers: tuple[str, ...]


@dataclass(frozen=True)
class Meeting:
    master: str
    job_id: str
    node_count: int

    def attend(
        self, rank: int | None, host: str | None, server_count: int, trainer_count: int
    ) -> tuple[list[Node], int]:
        """Reserves this node's endpoints. Returns all nodes in order, and this one's position.

        `host` defaults to the address that reaches the master. Nodes without a `rank` fill the
        positions that are left, in the order of their endpoints.
        """
        with self._connect() as connection, connection.makefile("rb") as lines:
            host = host or connection.getsockname()[0]
            endpoints = tuple(reserve_endpoint(host) for _ in range(server_count + trainer_count))
            node = Node(endpoints[:server_count], endpoints[server_count:])
            try:
                _send(connection, {"job": self._title, "rank": rank, **asdict(node)})
                answer = json.loads(lines.readline(_MAX_LINE_BYTES))
            except (OSError, ValueError) as error:
                answer = {"error": f"Its host gave no answer ({error})."}
        if "error" in answer:
            raise RuntimeError(f"The meeting at {self.master} failed. {answer['error']}")
        nodes = [_node_from(entry) for entry in answer["nodes"]]
        return nodes, nodes.index(node)

    @property
    def _title(self) -> str:
        return f"the job {self.job_id!r} of {self.node_count} nodes"

    def _connect(self) -> socket.socket:
        address = split_endpoint(self.master)
        patience = int(os.environ.get("FLAGS_rpc_deadline", "180000")) / 1000  # noqa: SIM112
        deadline = time.monotonic() + patience
        while True:
            with suppress(OSError):  # The address is another machine's, or is taken.
                family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
                listener = socket.create_server(address, family=family, backlog=socket.SOMAXCONN)
                threading.Thread(target=self._host, args=(listener, deadline)).start()
            try:
                connection = socket.create_connection(address, _GREETING_SECONDS)
            except OSError as error:
                if time.monotonic() > deadline:
                    raise RuntimeError(
                        f"No node came to PADDLE_MASTER={self.master} within {patience:g} s "
                        f"(FLAGS_rpc_deadline): {error}. It must be the address of one of them."
                    ) from None
                time.sleep(0.2)
            else:
                connection.settimeout(patience + 2 * _GREETING_SECONDS)
                return connection

    def _host(self, listener: socket.socket, deadline: float) -> None:
        guests: dict[socket.socket, tuple[int | None, Node]] = {}
        listener.settimeout(0.2)
        with ExitStack() as connections:
            # The port is free again before any guest can return for another meeting.
            with listener:
                while len(guests) < self.node_count and time.monotonic() < deadline:
                    if not threading.main_thread().is_alive():
                        return
                    with suppress(OSError, ValueError, LookupError, TypeError):  # A stranger.
                        guest = connections.enter_context(listener.accept()[0])
                        guests[guest] = self._greet(guest)
                    # A node that has died must not count, since it may come again.
                    guests = {guest: guests[guest] for guest in guests if not _has_left(guest)}
            answer = self._outcome(list(guests.values()))
            for guest in guests:
                with suppress(OSError):
                    _send(guest, answer)

    def _greet(self, guest: socket.socket) -> tuple[int | None, Node]:
        guest.settimeout(_GREETING_SECONDS)
        with guest.makefile("rb") as lines:
            entry = json.loads(lines.readline(_MAX_LINE_BYTES))
        if entry["job"] != self._title:
            _send(guest, {"error": f"It is for {self._title}, not {entry['job']}."})
            raise ValueError(entry["job"])
        return None if entry["rank"] is None else int(entry["rank"]), _node_from(entry)

    def _outcome(self, guests: list[tuple[int | None, Node]]) -> dict[str, object]:
        ranks = [rank for rank, _ in guests if rank is not None]
        free = [rank for rank in range(self.node_count) if rank not in ranks]
        if len(guests) < self.node_count:
            came = ", ".join((node.servers + node.trainers)[0] for _, node in guests)
            absent = f" The ranks {free} are absent." if len(ranks) == len(guests) else ""
            return {
                "error": f"Only {len(guests)} of {self.node_count} nodes came in time "
                f"(FLAGS_rpc_deadline): {came}.{absent}"
            }
        unranked = sorted((node for rank, node in guests if rank is None), key=repr)
        if len(free) != len(unranked):
            return {"error": f"The ranks {sorted(ranks)} must differ, and be below {len(guests)}."}
        by_rank = dict(guests) | dict(zip(free, unranked))
        return {"nodes": [asdict(by_rank[rank]) for rank in range(self.node_count)]}


def _node_from(entry: dict[str, list[str]]) -> Node:
    return Node(parse_endpoints(entry["servers"]), parse_endpoints(entry["trainers"]))


def _has_left(guest: socket.socket) -> bool:
    poll = select.poll()
    poll.register(guest, select.POLLRDHUP)
    return bool(poll.poll(0))


def _send(connection: socket.socket, message: dict[str, object]) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")
