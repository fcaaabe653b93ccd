"""Avatica's JSON protocol by hand."""

import http.client
import json
import uuid
from decimal import Decimal
from typing import Any, Self

from tests.support.server import HOST, Project


class Client:
    def __init__(self, project: Project, /, **info: object) -> None:
        self.link = http.client.HTTPConnection(HOST, project.port)
        self.id = str(uuid.uuid4())
        self.headers: dict[str, str] = {}
        self.info = {"user": "ADMIN", "password": project.password, "project": project.name, **info}

    def post(self, body: str | bytes) -> tuple[int, Any]:
        self.link.request("POST", "/avatica", body, self.headers)
        response = self.link.getresponse()
        return response.status, json.loads(response.read(), parse_float=Decimal)

    def send(self, request: str, **fields: object) -> tuple[int, Any]:
        return self.post(json.dumps({"request": request, "connectionId": self.id, **fields}).encode())

    def call(self, request: str, **fields: object) -> Any:
        status, answer = self.send(request, **fields)
        assert status == 200, answer
        return answer

    def refusal(self, request: str, **fields: object) -> Any:
        status, answer = self.send(request, **fields)
        assert (status, answer["response"]) == (500, "error")
        return answer["sqlState"]

    def open(self) -> Self:
        self.call("openConnection", info=self.info)
        return self

    def statement(self, sql: str, **fields: object) -> dict[str, object]:
        return {"statementId": self.call("createStatement")["statementId"], "sql": sql, **fields}

    def run(self, sql: str, **fields: object) -> Any:
        return self.call("prepareAndExecute", **self.statement(sql, **fields))["results"][0]

    def begin(self) -> None:
        self.call("connectionSync", connProps={"autoCommit": False})
