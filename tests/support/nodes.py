"""Servers that share one database in object storage."""

import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from tests.support import rest
from tests.support.queries import rows
from tests.support.server import Server


@dataclass
class Nodes:
    """Each starts on an empty disk. Keyword arguments add to the configuration."""

    start_server: Callable[..., Server]
    config: Mapping[str, object]

    def writer(self, **config: object) -> Server:
        return self.start_server(config={**self.config, **config})

    def query_node(self, **config: object) -> Server:
        return self.writer(mode="query", **config)


def ask(server: Server, sql: str, **keys: Any) -> list[tuple[Any, ...]]:
    """On a new connection, with no result cache."""
    with closing(server.connect(Cache="off", **keys)) as connection:
        return rows(connection, sql)


def node_figure(server: Server, column: str) -> Any:
    return ask(server, f"SELECT {column} FROM system.node")[0][0]


def is_healthy(server: Server) -> bool:
    return rest.request(server, "GET", "/healthz").status == 200


def catch_up(follower: Server, writer: Server) -> None:
    commit = node_figure(writer, "commit_number")
    rest.wait_until(lambda: is_healthy(follower) and node_figure(follower, "commit_number") >= commit, 60)


@contextmanager
def paused(server: Server) -> Iterator[None]:
    assert server.process
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)
