"""python -m tests.fuzz.seeds DIR: writes the first inputs of each target to DIR/TARGET, and its words to DIR/TARGET.dict.

They come from the SQL scripts, from a real server's files and replies, and from pyarrow and openpyxl.
"""

import base64
import datetime
import hashlib
import io
import json
import re
import socket
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import openpyxl  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]

from tests.support import rest, sql_script
from tests.support.paths import ROOT
from tests.support.server import Server

Seeds = Iterator[bytes]

SHOP = sql_script.parse((ROOT / "tests/fuzz/shop.test").read_text())
OTHER_OBJECTS = """
CREATE SCHEMA s;
CREATE TABLE s.events (at TIMESTAMP, n INTEGER);
CREATE STREAM feed INTO s.events FROM KAFKA
    (BROKERS '127.0.0.1:{port}', TOPIC 't', TIME_COLUMN at, RETENTION '1 day', FIELD.n 'a.b');
PAUSE STREAM feed;
CREATE GROUP staff;
ALTER GROUP staff ADD USER clerk;
GRANT READ (shop) ON sales TO staff;
CREATE TOKEN till FOR clerk;
CREATE AGGREGATE GROUP cuboids ON takings (town, sold_in, sold) HIERARCHY (sold_in, sold) MAX DIMENSIONS 1
"""
NUMBERS = "WITH RECURSIVE r (n) AS (VALUES 1 UNION ALL SELECT n + 1 FROM r WHERE n < {}) "
# Between them, they take each form and encoding of a part's columns.
COLUMNS = [
    "n, n / 50 * 1000, NULLIF(MOD(n, 3), 0)",
    "CAST(MOD(n, 5) AS VARCHAR), NULLIF(CAST(MOD(n, 3) AS VARCHAR), '1')",
    "n / 4e0, CAST(SQRT(MOD(n, 3)) AS REAL), SQRT(n / 700)",
    "n / 99, CASE WHEN n < 40 THEN CAST(n AS DECIMAL(38)) * 100000000000000000000 END, CAST(n AS DECIMAL(38))",
    "n, CASE WHEN n > 1 THEN 'customer number ' || n END",
]
QUERIES = ["TABLE kinds", "TABLE sales", *(f"{NUMBERS.format(40)} SELECT {columns} FROM r" for columns in COLUMNS)]


def run(server: Server, sql: str) -> None:
    response = rest.query(server, sql)
    assert response.status == 200, response.body


def export(server: Server, query: str, extension: str) -> bytes:
    path = server.export_dir / f"seed.{extension}"
    run(server, f"COPY ({query}) TO '{path}' (FORMAT {extension}, OVERWRITE true)")
    return path.read_bytes()


def logged(server: Server, statements: Iterable[str]) -> Seeds:
    """The log's contents after each statement."""
    server.restart()
    for sql in statements:
        run(server, sql)
        log, contents = max((server.data_dir / "log").iterdir()).read_bytes(), b""
        while log.startswith(b"ALOG"):
            end = 32 + struct.unpack_from("<Q", log, 8)[0]
            log, contents = log[end:], contents + log[32:end]
        yield contents


def log(server: Server) -> Seeds:
    """It also makes the tables that the others read."""
    with socket.create_server(("127.0.0.1", 0)) as silent_broker:
        others = OTHER_OBJECTS.format(port=silent_broker.getsockname()[1])
        for contents in logged(server, [*(record.sql for record in SHOP), others]):
            yield from (contents, contents + b"ALOG" + bytes(40))


def sql(_: Server) -> Seeds:
    for script in sorted((ROOT / "tests/sql").glob("*.test")):
        for record in sql_script.parse(script.read_text()):
            yield f"--{script.stem}\n{'EXPLAIN ' * (record.kind == 'plan')}{record.sql}".encode()
    yield from (record.sql.encode() for record in SHOP)


def part(server: Server) -> Seeds:
    for number, (columns, rows) in enumerate((columns, rows) for columns in COLUMNS for rows in (9, 300, 2100)):
        *_, contents = logged(server, [f"CREATE TABLE p{number} AS {NUMBERS.format(rows)} SELECT {columns} FROM r"])
        yield contents[contents.index(b"ASHLPART") :]
    for number, key in enumerate(("INTEGER", "VARCHAR", "DOUBLE")):
        create = f"CREATE TABLE k{number} (a {key}, b INTEGER, PRIMARY KEY (a, b))"
        insert = f"INSERT INTO k{number} {NUMBERS.format(2100)} SELECT CAST(n / 100 AS {key}), MOD(n, 100) FROM r"
        *_, contents = logged(server, [create, insert])
        yield contents[contents.index(b"ASHLPART") :]


def frames(server: Server) -> Seeds:
    headers = rest.basic("ADMIN", server.password) | {"Accept": "application/vnd.ashlar.frames"}
    for query in [*QUERIES, "VALUES INTERVAL '1' DAY; VALUES INTERVAL '2' YEAR", "SELECT 1 / 0", "COMMIT"]:
        yield rest.query(server, query, headers).body
    yield rest.query(
        server, f"{NUMBERS.format(900)} SELECT REPEAT('ab', 9) || n FROM r", headers, compression="lz4"
    ).body


def with_choices(files: Iterable[bytes]) -> Seeds:
    for number, file in enumerate(files):
        yield from (b"\0\0" + file, bytes([number % 16, (17 + 37 * number) % 256]) + file)


def csv(server: Server) -> Seeds:
    texts = [
        'a;b;c\r\n"1.234,5";31/12/2024;"x""\ny"\r\n(7);1 Feb 2020;\r\n',
        "Title\n\nday\tsum\n2024-01-02T03:04:05+01:00\t$1,200.50\n1/2/24 3:04 PM\t12%\n",
        "sep=|\n1|\\N|'a\\'b'|yes|1e5\n",
    ]
    encoded = [text.encode(encoding) for text in texts for encoding in ("utf-8", "utf-8-sig", "utf-16")]
    return with_choices([*(export(server, query, "csv") for query in QUERIES), *encoded])


def json_lines(_: Server) -> Seeds:
    values = [1, -2.5e10, "é\n😀", None, True, [1, {"x": []}], {"b": {"c": "deep"}}, "2024-02-29 12:00:00Z", "12:30"]
    lines = [json.dumps({"at": 1700000000000, "a": value, "user": {"age": value}}) for value in values]
    return with_choices(text.encode() for text in [*lines, "\n".join(lines)])


def parquet(server: Server) -> Seeds:
    files = [export(server, query, "parquet") for query in QUERIES]
    tables = [pyarrow.parquet.read_table(io.BytesIO(file)) for file in files]
    tables.append(
        pyarrow.table({"list": [[1], None], "struct": [{"a": 1}, None], "n": pyarrow.array([1, 2], "uint64")})
    )
    styles: list[dict[str, Any]] = [
        {"compression": "none"},
        {"compression": "none", "use_dictionary": False, "data_page_version": "2.0", "row_group_size": 25},
        {"compression": "snappy", "use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True},
        *({"compression": codec} for codec in ("gzip", "lz4")),
    ]
    written = [(table, style) for table in tables for style in styles]
    encodings: list[tuple[str, list[object]]] = [
        ("DELTA_BINARY_PACKED", [1, None, 5, -(2**62)]),
        ("DELTA_BYTE_ARRAY", ["abc", "abd", None]),
        ("DELTA_LENGTH_BYTE_ARRAY", ["abc", "", None]),
        ("BYTE_STREAM_SPLIT", [1.5, None, 2.0]),
        ("RLE", [True, None, False]),
    ]
    for encoding, values in encodings:
        written.append((pyarrow.table({"a": values * 9}), styles[1] | {"column_encoding": encoding}))
    for table, style in written:
        out = io.BytesIO()
        pyarrow.parquet.write_table(table, out, store_schema=False, write_statistics=False, **style)
        files.append(out.getvalue())
    return with_choices(files)


def xlsx(_: Server) -> Seeds:
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["n", "text", "day", "time", "flag"])
    book.active.append([1.5, "a_x000D_b", datetime.datetime(2024, 2, 29, 1), datetime.time(3, 4), True])
    book.active.append(["=1+1", "#N/A", datetime.date(1900, 3, 1), datetime.timedelta(days=2)])
    book.active.merge_cells("A3:B3")
    book.save(out)
    names = ["worksheets/sheet1.xml", "sharedStrings.xml", "styles.xml", "workbook.xml", "_rels/workbook.xml.rels"]
    with zipfile.ZipFile(out) as archive:
        members = [archive.read(f"xl/{name}") if f"xl/{name}" in archive.namelist() else b"<sst/>" for name in names]
    return with_choices([b"\0".join(members)] * 4)


def protobuf(message: str, text: str) -> bytes:
    command = ["protoc", f"--encode=avatica.{message}", "-Iserver/http/avatica", "messages.proto"]
    return subprocess.run(command, input=text.encode(), cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


def avatica(_: Server) -> Seeds:
    def in_json(request: str, **fields: object) -> bytes:
        return json.dumps({"request": request, "connectionId": "c", **fields}).encode()

    def in_protobuf(request: str, text: str, message: str = "") -> bytes:
        body = protobuf(f"{message or request}Request", text if request == "Execute" else f'connection_id: "c" {text}')
        escaped = "".join(f"\\{byte:03o}" for byte in body)
        name = f"org.apache.calcite.avatica.proto.Requests${request}Request"
        return protobuf("WireMessage", f'name: "{name}" wrapped_message: "{escaped}"')

    for kind, value, field in [
        ("LONG", 7, "number_value: 7"),
        ("DOUBLE", 1.5, "double_value: 1.5"),
        ("BOOLEAN", True, "bool_value: true"),
        ("STRING", "é", 'string_value: "é"'),
        ("NUMBER", 1.25, 'string_value: "1.25"'),
        ("BIG_DECIMAL", 1.25, 'bytes_value: "}" number_value: 2'),
        ("BYTE_STRING", base64.b64encode(b"ab").decode(), 'bytes_value: "ab"'),
        *((f"JAVA_SQL_{kind}", 19000, "number_value: 19000") for kind in ("DATE", "TIME", "TIMESTAMP")),
    ]:
        typed = [{"type": kind, "value": value}]
        yield in_json("execute", statementHandle={"connectionId": "c", "id": 1}, parameterValues=typed)
        handle = 'statement_handle {connection_id: "c" id: 1}'
        yield in_protobuf("Execute", f"{handle} parameter_values {{type: {kind} {field}}}")
    prepare = in_json("prepare", sql="INSERT INTO shops (id) VALUES (?)") + b"\xfe"
    yield prepare + in_json("executeBatch", statementId=3, parameterValues=[[{"type": "INTEGER", "value": 8}]])
    yield prepare + in_protobuf("ExecuteBatch", "statement_id: 3 parameter_values {values {type: LONG}}")
    yield in_json("fetch", statementId=2, offset=1, fetchMaxRowCount=5)
    yield in_protobuf("Fetch", "statement_id: 2 offset: 1 frame_max_size: 5")
    yield in_json("syncResults", statementId=2, offset=1, state={"type": "METADATA", "operation": "GET_PRIMARY_KEYS"})
    yield in_protobuf("SyncResults", "statement_id: 2 state {type: METADATA operation: GET_INDEX_INFO arguments {}}")
    yield in_json("prepareAndExecuteBatch", statementId=2, sqlCommands=["DELETE FROM kinds"])
    yield in_protobuf("PrepareAndExecute", 'statement_id: 2 sql: "TABLE kinds" max_rows_total: 9')
    yield in_json("getTables", schemaPattern="D%", tableNamePattern="S_LES", typeList=["TABLE"])
    yield in_protobuf("Columns", 'table_name_pattern: "SALES" column_name_pattern: "%"')
    yield in_json("connectionSync", connProps={"readOnly": True, "schema": "DEFAULT", "transactionIsolation": 2})
    info = {"user": "clerk", "password": "clerk", "project": "default", "timeZone": "Asia/Tokyo"}
    yield in_json("openConnection", connectionId="d" * 16, info=info)
    yield in_protobuf("OpenConnection", 'info {key: "user" value: "clerk"} info {key: "password" value: "clerk"}')
    yield in_json("closeStatement", statementId=2)
    for request in ("commit", "rollback", "databaseProperties", "getCatalogs", "getSchemas", "getTypeInfo"):
        yield in_json(request)
    for request in ("CloseConnection", "DatabaseProperty", "TableTypes"):
        yield in_protobuf(request, "", "Connection")


def connection_string(server: Server) -> Seeds:
    yield server.connection_string().encode()
    yield b"DSN=a; Host = ::1 ;PWD={a;}}b} ;SSL=on;MaxRows=5;QueryTimeout=1;Cache=off;TextSize=9;Kylin=1;;x"


def words(*patterns: str) -> str:
    """The short strings in the sources that match, as a dictionary for libFuzzer."""
    sources = "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))
    found = re.findall(r'"([\w:.$-]{2,30})"', sources) + re.findall(r"\b[A-Z][A-Z_]{1,24}\b(?!\()", sources)
    return "".join(f'"{word}"\n' for word in sorted(set(found)) if word.isascii())


EDGES = ["9223372036854775807", "-9223372036854775808", "2147483647", "1e308", "9" * 38, "9999-12-31", "0001-01-01"]
TARGETS: dict[str, tuple[Callable[[Server], Seeds], str]] = {
    "log": (log, ""),
    "sql": (sql, words("server/sql/keywords.[ch]", "docs/functions.md")),
    "frames": (frames, ""),
    "csv": (csv, words("server/source/text/spelling*.c")),
    "json": (json_lines, ""),
    "parquet": (parquet, ""),
    "xlsx": (xlsx, words("server/source/**/workbook.c", "server/source/**/sheet_text.c")),
    "avatica": (avatica, words("server/http/avatica/*.c")),
    "connection_string": (connection_string, words("driver/options.c")),
    "part": (part, ""),
}


def main(directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(Path(scratch))
        server.start()
        try:
            for target, (make, dictionary) in TARGETS.items():
                (directory / target).mkdir(parents=True, exist_ok=True)
                (directory / f"{target}.dict").write_text(dictionary + "".join(f'"{edge}"\n' for edge in EDGES))
                for seed in make(server):
                    (directory / target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        finally:
            server.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
