"""The server under test. A statement must fail with HY001 and change nothing, or succeed."""

import http.client
import json
import os

import pyodbc

from tests.allocation.sweep import Allocations
from tests.support import rest, sql_script
from tests.support.paths import BUILD, ROOT
from tests.support.queries import rows
from tests.support.server import HOST, Server, ServerError

PROGRAM = BUILD / "tests/allocation/ashlar"
SHOP = [record.sql for record in sql_script.parse((ROOT / "tests/fuzz/shop.test").read_text())]


class Refusal(Exception):
    """Its first argument is the SQLSTATE, as in pyodbc's errors."""


class Subject:
    """A server whose allocations can fail, with a connection through the driver and another for plain HTTP."""

    def __init__(self, directory):
        self.allocations = Allocations(PROGRAM, directory)
        self.server = Server(directory, program=PROGRAM, env=self.allocations.environment, config={"threads": 1})

    def fill(self):
        self.start()
        for sql in SHOP:
            self.run(sql)
        files = self.server.import_dir
        (files / "t.csv").write_text('a,b\n2,"x,y"\n7,\n')
        (files / "bad.csv").write_text("a,b\n7,x\nseven,y\n")
        (files / "t.jsonl").write_text('{"a": 2, "b": "\\u00e9"}\n{"a": 7}\n')
        self.run(f"COPY (SELECT id AS a, town AS b FROM shops) TO '{self.server.export_dir}/t.parquet'")
        (self.server.export_dir / "t.parquet").rename(files / "t.parquet")

    def configure(self, **config):
        self.link.close()
        self.db.close()
        self.server.stop()
        self.server.config |= config
        self.start()

    def start(self):
        self.server.start()
        self.db = self.server.connect(Cache="off")
        self.link = http.client.HTTPConnection(HOST, self.server.port)

    def run(self, sql):
        cursor = self.db.execute(sql)
        while cursor.nextset():
            pass

    def request(self, method, path, body=None, headers=None):
        try:
            self.link.request(method, path, body, headers or rest.basic("ADMIN", self.server.password))
            response = self.link.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException):
            self.link.close()
            raise Refusal("08S01") from None
        if response.status != 200 or b"HY001" in answer:
            raise Refusal("HY001" if b"HY001" in answer else "", answer)
        return answer

    def avatica(self, request, **fields):
        body = json.dumps({"request": request, "connectionId": "c", **fields})
        return self.request("POST", "/avatica", body)

    def crash(self):
        """What the log says of a crash, if there was one. The server is then started again."""
        try:
            self.server.stop() if not self.server.running else rows(self.db, "VALUES 1")
        except (ServerError, pyodbc.Error):
            self.server.kill()
            report = self.server.log().rpartition("ERROR: ")[2][:1200]
            self.start()
            return f"the server crashed: {report}"
        return None

    def sweep(self, attempt, observe=lambda: None, reset=lambda: None, visits=(0,)):
        """`observe` shows what `attempt` changes, and `reset` takes that back. `visits` are as in sweep.py."""
        reset()
        before, answer, after = observe(), attempt(), observe()
        reset()
        descriptors = self.descriptors()

        def judge(outcome, has_failed):
            is_refused = isinstance(outcome, Exception)
            state = outcome.args[0] if is_refused else None
            if state and state.startswith("08") and (crash := self.crash()):
                reset()
                return crash
            found = observe()
            if found != before or not is_refused:
                reset()
            if not is_refused:
                return None if (outcome, found) == (answer, after) else f"wrong answer {outcome}, and then {found}"
            if found != before:
                return f"{outcome!r}, yet it left {found}"
            return None if has_failed and state == "HY001" else repr(outcome)

        for visit in visits:
            self.allocations.sweep(attempt, judge, visit)
        rest.wait_until(lambda: self.descriptors() <= descriptors)

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.server.process.pid}/fd"))
