"""Plain HTTP requests to a server, as Kylin's REST clients make them."""

import base64
import http.client
import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from tests.support.paths import ROOT
from tests.support.server import HOST, PATIENCE_SECONDS, Project

QUERY_PATH = "/kylin/api/query"


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def sqlstate(self) -> Any:
        return self.json["sqlState"]


def basic(user: str, password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def request(
    project: Project, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    """As ADMIN, unless headers are given."""
    with closing(http.client.HTTPConnection(HOST, project.port, timeout=PATIENCE_SECONDS)) as link:
        link.request(method, path, body, basic("ADMIN", project.password) if headers is None else headers)
        response = link.getresponse()
        return Response(response.status, response.headers, response.read())


def query(project: Project, sql: str, headers: Mapping[str, str] | None = None, **fields: object) -> Response:
    body = json.dumps({"sql": sql, "project": project.name, **fields}).encode()
    return request(project, "POST", QUERY_PATH, body, headers)


def metric(project: Project, name: str) -> float:
    lines = request(project, "GET", "/metrics").body.decode().splitlines()
    [value] = [line.split()[1] for line in lines if line.startswith(f"ashlar_{name} ")]
    return float(value)


def declared_endpoints() -> set[str]:
    """The server's table of routes, as "GET /healthz" and so on."""
    source = (ROOT / "server/http/routes.c").read_text().replace("QUERY_PATH", f'"{QUERY_PATH}"').replace('" "', "")
    return {" ".join(route) for route in re.findall(r'\{"([A-Z]+)", "([^"]+)"', source)}


def raw_query(authorization: str, body: str) -> str:
    """The whole request, for a test that holds the socket itself."""
    headers = f"Host: {HOST}\r\nAuthorization: {authorization}\r\nContent-Length: {len(body)}"
    return f"POST {QUERY_PATH} HTTP/1.1\r\n{headers}\r\n\r\n{body}"


def wait_until(condition: Callable[[], Any], seconds: float = 60) -> Any:
    """Returns the first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("the condition never came true")
        time.sleep(0.005)
    return value
