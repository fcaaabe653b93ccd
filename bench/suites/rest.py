"""Rows streamed as Kylin's and Avatica's JSON, beside DuckDB exporting the same rows as JSON on one thread."""

import argparse
import http.client
import json
import os
import re
import time
from contextlib import closing

from bench import datasets
from bench.engines import Ashlar, DuckDB, open_engines
from bench.headlines import Target
from bench.report import Table
from tests.support import rest
from tests.support.server import HOST, Server

JSON = Target("Kylin's JSON, against an export", 2)

PIECE_BYTES = 1 << 20
ROWS = "SELECT * FROM lineorder LIMIT {}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=10_000_000, help="at most (default: 10 million, from scale 2)")


def heap_megabytes(ashlar: Ashlar) -> int:
    """0 for a server that this run did not start."""
    if not isinstance(ashlar.server, Server) or not ashlar.server.process:
        return 0
    return ashlar.server.memory("RssAnon") >> 20


def stream(ashlar: Ashlar, sql: str) -> float:
    project, heap, tail = ashlar.project, [heap_megabytes(ashlar)], b""
    body = json.dumps({"sql": sql, "project": project.name})
    with closing(http.client.HTTPConnection(HOST, project.port)) as link:
        start = time.perf_counter()
        link.request("POST", rest.QUERY_PATH, body, rest.basic("ADMIN", project.password))
        response = link.getresponse()
        while piece := response.read(PIECE_BYTES):
            tail = tail[-1000:] + piece[-1000:]
            heap.append(heap_megabytes(ashlar))
        seconds = time.perf_counter() - start
    [count] = re.findall(rb'"isException":false.*"resultRowCount":(\d+)', tail)
    print(f"{int(count):,} rows; the server's heap: {heap[0]} MB before, {max(heap)} MB at most")
    return seconds


def fetch_frames(ashlar: Ashlar, sql: str) -> float:
    project, heap, count = ashlar.project, [heap_megabytes(ashlar)], 0
    with closing(http.client.HTTPConnection(HOST, project.port)) as link:

        def call(request: str, **fields: object) -> bytes:
            body = json.dumps({"request": request, "connectionId": "bench", **fields})
            link.request("POST", "/avatica", body, rest.basic("ADMIN", project.password))
            response = link.getresponse()
            if response.status != http.client.OK:
                raise RuntimeError(response.read().decode())
            return response.read()

        call("openConnection", info={"project": project.name})
        statement = json.loads(call("createStatement"))["statementId"]
        start = time.perf_counter()
        frame = call("prepareAndExecute", statementId=statement, sql=sql)
        while True:
            count += frame.count(b"],[") + 1  # parsing would time Python; SSB's text has no brackets
            heap.append(heap_megabytes(ashlar))
            if b'"done":true' in frame[-200:]:
                break
            frame = call("fetch", statementId=statement, offset=count)
        seconds = time.perf_counter() - start
        call("closeConnection")
    print(f"{count:,} rows over Avatica; the server's heap: {heap[0]} MB before, {max(heap)} MB at most")
    return seconds


def export(duckdb: DuckDB, sql: str) -> float:
    with closing(duckdb.connect()) as connection:
        connection.execute("SET threads = 1; SET enable_progress_bar = false")
        start = time.perf_counter()
        connection.execute(f"COPY ({sql}) TO '{os.devnull}' (FORMAT json, USE_TMP_FILE false)")
        return time.perf_counter() - start


def run(options: argparse.Namespace) -> None:
    sql = ROWS.format(options.rows)
    with open_engines(datasets.ssb(options), options) as engines:
        ours = stream(engines.ashlar, sql) if engines.ashlar else None
        framed = fetch_frames(engines.ashlar, sql) if engines.ashlar else None
        theirs = export(engines.duckdb, sql) if engines.duckdb else None
    table = Table("Seconds")
    table.add("rows as JSON", ours, theirs)
    table.add("Avatica frames", framed, theirs)
    JSON.compare(ours, theirs)
