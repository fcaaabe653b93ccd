"""A stand-in for Trino on loopback. It lists one table, and answers every other statement with the pages it is given."""

from __future__ import annotations

import json
import re
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tests.support.server import HOST

HANG_UP, STALL = "hang up", "stall"


def page(types: list[str], data: list[list[Any]]) -> dict[str, Any]:
    return {"columns": [{"name": f"c{place}", "type": name} for place, name in enumerate(types)], "data": data}


@dataclass
class MockTrino:
    url: str = ""
    columns: dict[str, str] = field(default_factory=lambda: {"n": "bigint"})
    # One for each request of a page: its members, an HTTP status, a whole body, HANG_UP or STALL.
    replies: list[Any] = field(default_factory=list)
    next_origin: str = ""  # where its replies say that the next page is, if not at `url`
    requests: list[tuple[str, Any, str]] = field(default_factory=list)  # method, headers and body
    pending: list[Any] = field(default_factory=list)
    released: threading.Event = field(default_factory=threading.Event)

    def count(self, method: str) -> int:
        return sum(request[0] == method for request in self.requests)

    def replies_to(self, sql: str) -> list[Any]:
        if "information_schema.schemata" in sql:
            return [page(["bigint"], [[1]])]
        if "information_schema.columns" in sql:
            listed = [["t", name, kind, 0, 0] for name, kind in self.columns.items() if "'s'" in sql]
            return [page(["varchar"] * 3 + ["integer"] * 2, listed)]
        if sql.endswith("WHERE 1 = 0"):
            return [page([self.columns[name] for name in re.findall(r'T1\."(\w+)"', sql)], [])]
        return [{"error": {"errorName": "NOT_SUPPORTED"}}] if sql.startswith("SHOW STATS") else list(self.replies)


@contextmanager
def start_mock_trino(tls: ssl.SSLContext | None = None) -> Iterator[MockTrino]:
    mock = MockTrino()

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            sql = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            mock.requests.append((self.command, self.headers, sql))
            if self.command == "POST":
                mock.pending = mock.replies_to(sql)
            reply: Any = {"POST": {}, "DELETE": 204}[self.command] if self.command != "GET" else mock.pending[0]
            if self.command == "GET" and (isinstance(reply, dict) or len(mock.pending) > 1):
                mock.pending.pop(0)
            if reply == STALL:
                mock.released.wait()
            if isinstance(reply, dict):
                following = {"nextUri": f"{mock.next_origin or mock.url}/v1/statement/1"} if mock.pending else {}
                reply = json.dumps({"id": "1", **following, **reply}, indent=1).encode()
            if reply not in (HANG_UP, STALL):
                self.send_response(reply if isinstance(reply, int) else 200)
                if reply == 429:
                    self.send_header("Retry-After", "1")
                body = b"" if isinstance(reply, int) else reply
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET = do_DELETE = answer

        def log_message(self, *arguments: Any) -> None:
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        mock.url = f"{'https' if tls else 'http'}://{HOST}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            mock.released.set()
            server.shutdown()
