"""Kylin's REST API and Avatica's JSON protocol, each on one socket with the result cache off."""

import http.client
import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from bench.measure import Rows
from tests.support import rest
from tests.support.server import HOST, Project

EPOCH = datetime.fromtimestamp(0, UTC).replace(tzinfo=None)


class JsonClient:
    def __init__(self, project: Project) -> None:
        self.project, self.link = project, http.client.HTTPConnection(HOST, project.port)

    def post(self, path: str, **fields: object) -> Any:
        self.link.request("POST", path, json.dumps(fields), rest.basic("ADMIN", self.project.password))
        response = self.link.getresponse()
        if response.status != http.client.OK:
            raise RuntimeError(response.read().decode())
        return json.loads(response.read(), parse_float=Decimal)

    def close(self) -> None:
        self.link.close()


class Rest(JsonClient):
    def rows(self, sql: str) -> Any:
        toggles = {"DEBUG_TOGGLE_DISABLE_QUERY_CACHE": "true"}
        return self.post(rest.QUERY_PATH, sql=sql, project=self.project.name, backdoorToggles=toggles)["results"]


class Avatica(JsonClient):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.call("openConnection", info={"project": project.name})
        self.statement = self.call("createStatement")["statementId"]
        self.call("prepareAndExecute", statementId=self.statement, sql="SET CACHE = OFF")

    def call(self, request: str, **fields: object) -> Any:
        return self.post("/avatica", request=request, connectionId="bench", **fields)

    def rows(self, sql: str) -> Any:
        frame = self.call("prepareAndExecute", statementId=self.statement, sql=sql)["results"][0]["firstFrame"]
        rows = frame["rows"] if frame else []
        while frame and not frame["done"]:
            frame = self.call("fetch", statementId=self.statement, offset=len(rows))["frame"]
            rows += frame["rows"]
        return rows

    def close(self) -> None:
        self.call("closeConnection")
        super().close()


def read_like(cell: Any, model: Any) -> Any:
    """Text, or Avatica's count of days or milliseconds, as a value of the model's type."""
    if cell is None or model is None:
        return cell
    if isinstance(model, bool):
        return cell in (True, "true")
    if isinstance(model, datetime):
        return datetime.fromisoformat(cell) if isinstance(cell, str) else EPOCH + timedelta(milliseconds=cell)
    if hasattr(model, "isoformat"):
        return model.fromisoformat(cell) if isinstance(cell, str) else EPOCH.date() + timedelta(days=cell)
    return type(model)(cell)


def typed_like(rows: Rows, models: Rows) -> Rows:
    typed = [list(map(read_like, row, model)) for row, model in zip(rows, models, strict=False)]
    return [*typed, *rows[len(models) :]]
