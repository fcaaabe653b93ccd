"""Writes tests/stored/VERSION with the current build: a data directory and a bucket, each with a script of its answers.

ASHLAR_BUILD=build/release build/venv/bin/python -m tests.stored.make
"""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pyodbc

from tests.support import odbc, shop
from tests.support.events import wait_for_messages
from tests.support.kafka import MockCluster, Producer
from tests.support.queries import rows, scalar
from tests.support.rest import wait_until
from tests.support.s3_mock import BUCKET, MockS3
from tests.support.server import Project, Server, run_ashlar
from tests.support.sql_script import show_row
from tests.support.workloads import numbers

FOLDER = Path(__file__).parent
SOURCE_DSN = "stored_origin"
MEASURES = """
    COUNT(*); COUNT(with_nulls); COUNTIF(flag); SUM(n); SUM(price); SUM(wide); SUM(full_double); AVG(n);
    AVG(price); MIN(code); MAX(stamped); EVERY(flag); SOME(flag); ANY_VALUE(constant); BIT_AND(runs); BIT_OR(n);
    BIT_XOR(n); COUNT(DISTINCT n); COUNT(DISTINCT runs); COUNT(DISTINCT extremes); COUNT(DISTINCT sold_on);
    COUNT(DISTINCT raw); COUNT(DISTINCT short_double); APPROX_COUNT_DISTINCT(tiny); APPROX_COUNT_DISTINCT(code);
    VAR_POP(price); STDDEV_SAMP(full_double); CORR(n, tiny); REGR_SLOPE(price, tiny); REGR_COUNT(n, with_nulls);
    MEDIAN(tiny); PERCENTILE_DISC(raw, 0.3); MODE(with_nulls); PERCENTILE_APPROX(full_double, 0.9)
"""
PHOENIX = """
    CREATE TABLE web.hits (host VARCHAR, seen DATE, usage.core BIGINT CONSTRAINT pk PRIMARY KEY (host, seen));
    UPSERT INTO web.hits VALUES ('eu', TIMESTAMP '2024-02-29 13:05:00', 35), (NULL, DATE '2024-03-01', 2);
    CREATE VIEW web.europe (usage.disk INTEGER) AS SELECT * FROM web.hits WHERE host = 'eu'
"""
LEFT_IN_THE_LOG = """
    INSERT INTO changed VALUES (7, 'seven');
    UPDATE changed SET label = 'second' WHERE id = 2;
    DELETE FROM changed WHERE id = 3;
    ALTER TABLE changed RENAME COLUMN label TO word;
    DROP TABLE dropped;
    CREATE TABLE copied AS SELECT n, MD5(code) || MD5(note) || MD5(code || note) AS digests FROM forms
"""
PREFIX = "bucket"
IN_THE_BUCKET = f"""
    CREATE TABLE t AS SELECT n / 7e0 AS x FROM {numbers(20000)};
    CHECKPOINT;
    INSERT INTO t SELECT -x FROM t WHERE x < 700;
    DELETE FROM t WHERE x = 1
"""
JOINED = "FROM forms f JOIN shop.regions r ON f.region = r.name LEFT JOIN shop.stock s ON f.tiny = s.id WHERE f.n >= 0"
INDEXED_QUERIES = [
    f"SELECT YEAR(f.sold_on), r.manager, f.region, SUM(f.price) {JOINED} GROUP BY 1, 2, 3",
    f"SELECT s.units, SUM(CASE WHEN f.tiny IN (1, 2) OR f.code LIKE '%7' THEN 1 END) {JOINED} GROUP BY 1",
    "SELECT CAST(SUM(elapsed) AS VARCHAR) FROM forms",
    f"SELECT f.n {JOINED} AND f.tiny = 42 AND f.n < 500",
]
QUERIES = [
    "SELECT * EXCLUDE (months, elapsed) FROM forms WHERE n IN (0, 3, 2047, 2048, 2499)",
    "SELECT n FROM forms WHERE note LIKE 'order 77 %' OR code = 'code-2100' OR short_double = 0.05",
    "SELECT * FROM shop.regions",
    "SELECT * FROM shop.stock",
    "SELECT * FROM shop.doubles",
    "SELECT * FROM changed",
    "SELECT * FROM events",
    "SELECT COUNT(*), MD5(LISTAGG(digests) WITHIN GROUP (ORDER BY n)) FROM copied",
    "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema IN ('DEFAULT', 'SHOP')",
    "SELECT constraint_name, constraint_type FROM information_schema.table_constraints WHERE table_schema = 'SHOP'",
    "SELECT stream_name, state, messages_loaded, messages_rejected FROM system.streams",
    "SELECT model_name, index_name, state FROM system.indexes",
    "SELECT user_name, sql_text FROM system.history WHERE sql_text LIKE 'CREATE PROJECT origin%'",
]
SOURCE_QUERIES = [*shop.QUERIES, "SELECT * FROM system.sources", "SELECT * FROM system.external_tables"]


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(";")]


def store_stream(server: Server) -> None:
    """It is left paused, so that no later start looks for the broker."""
    with closing(MockCluster()) as cluster:
        cluster.create_topic("events", 2)
        with closing(Producer(cluster.brokers, "events")) as producer:
            producer.send(['{"happened": 1700000000000, "amount": 5}', "not JSON"])
            server.execute(f"CREATE STREAM feed INTO events FROM KAFKA ({producer.options()}, TIME_COLUMN happened)")
        wait_for_messages(server.connect(), 2)
        server.execute("PAUSE STREAM feed")


def store_source(server: Server) -> None:
    """The source is another project of this server. No later start has its DSN, so only the model can answer."""
    origin = server.create_project("origin")
    origin.execute(*shop.statements())
    odbc.add_dsn(SOURCE_DSN, origin.keys(UID=None, PWD=None))
    server.config["odbc_dsn"] = SOURCE_DSN
    server.restart()
    server.create_project("remote").execute(
        f"CREATE SOURCE other FROM ODBC (DSN '{SOURCE_DSN}', USER 'ADMIN', PASSWORD '{server.password}')",
        "SYNC SOURCE other SCHEMA shop",
        shop.MODEL,
        "BUILD MODEL shop",
    )
    server.execute("DROP PROJECT origin")
    server.config.clear()


def store_everything(server: Server) -> str:
    """Leaves the server killed, and returns a token of user ANN."""
    store_source(server)
    server.execute(*odbc.read_statements(FOLDER / "contents.sql"))
    server.execute(
        f"""CREATE MODEL states FROM forms DIMENSIONS (region, flag) MEASURES ({", ".join(items(MEASURES))})
            WITH (AUTO_REFRESH FALSE)""",
        "ALTER MODEL states ADD MEASURES (SUM(elapsed))",
        "BUILD MODEL states",
    )
    Project(server.port, server.password, "legacy").execute(*items(PHOENIX))
    store_stream(server)
    token: str = scalar(server.connect(), "CREATE TOKEN script FOR ann")
    server.execute("BUILD MODEL unfinished ASYNC", "CHECKPOINT", *items(LEFT_IN_THE_LOG))
    server.kill()
    return token


def wait_for_jobs(server: Server) -> None:
    link = server.connect()
    wait_until(lambda: scalar(link, "SELECT state FROM system.indexes WHERE model_name = 'UNFINISHED'") == "BUILT", 120)


def record(link: pyodbc.Connection, sql: str, option: str = "") -> str:
    return "\n".join([f"query unordered {option}".strip(), sql, "----", *sorted(map(show_row, rows(link, sql)))])


def answers(server: Server, token: str) -> list[str]:
    """The records of a SQL script. The answers come from the tables, and some are then expected of indexes."""
    admin, ann = server.connect(Indexes="off"), server.connect(UID="ann", PWD=token)

    columns = [column[0] for column in admin.execute("SELECT * FROM forms LIMIT 0").description]
    as_text = {"RAW": "MD5(raw)"}
    digests = (
        f"MD5(LISTAGG(COALESCE({as_text.get(name, f'CAST({name} AS VARCHAR)')}, '-')) WITHIN GROUP (ORDER BY n))"
        for name in columns
    )
    own_rows = "SELECT region, COUNT(*) FROM forms GROUP BY region"
    return [
        *(record(admin, f"SELECT {digest} FROM forms") for digest in digests),
        *(record(admin, sql) for sql in QUERIES),
        *(record(admin, sql, "indexed") for sql in INDEXED_QUERIES),
        *(record(admin, f"SELECT flag, {measure} FROM forms GROUP BY flag", "indexed") for measure in items(MEASURES)),
        f"error 22012\nSELECT SUM(1000 / f.multiples) {JOINED}",
        "error 23000\nINSERT INTO changed VALUES (7, 'again')",
        "error 2BP01\nDROP FUNCTION doubled",
        "connect Project=remote",
        *(record(server.connect(Project="remote"), sql) for sql in SOURCE_QUERIES),
        "connect Project=legacy",
        *(record(server.connect(Project="legacy"), f"SELECT * FROM web.{name}") for name in ("hits", "europe")),
        "connect UID=ann;PWD=a-stored-password",
        record(ann, own_rows),
        "error 42S22\nSELECT price FROM forms",
        f"connect UID=ann;PWD={token}",
        record(ann, own_rows),
    ]


def write_script(path: Path, records: list[str]) -> None:
    path.write_text("\n\n".join(["# Written by tests/stored/make.py.", *records]) + "\n", encoding="utf-8")


def make_directory(release: Path, scratch: Path) -> None:
    server = Server(scratch)
    try:
        server.start()
        token = store_everything(server)
        shutil.copytree(
            server.data_dir, release / "data", ignore=shutil.ignore_patterns("audit.log", "secret.key", "spill")
        )
        server.start()
        wait_for_jobs(server)
        write_script(release / "data.test", answers(server, token))
    finally:
        server.kill()


def make_bucket(release: Path, scratch: Path) -> None:
    """A writer and a query node are killed, and leave a snapshot, a log, a tail, a part and a lease."""
    with closing(MockS3()) as s3:
        config = {**s3.config, "storage_url": f"s3://{BUCKET}/{PREFIX}", "storage_lease": "2s"}
        writer = Server(scratch / "writer", config=config)
        node = Server(scratch / "node", config={**config, "mode": "query"})
        try:
            writer.start()
            writer.execute(*items(IN_THE_BUCKET))
            node.start()
            digest = "SELECT COUNT(*), MD5(LISTAGG(CAST(x AS VARCHAR)) WITHIN GROUP (ORDER BY x)) FROM t"
            write_script(release / "bucket.test", [record(writer.connect(), digest)])
        finally:
            writer.kill()
            node.kill()
        for key, content in s3.objects.items():
            path = release / key
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def main() -> None:
    release = FOLDER / run_ashlar("--version").stdout.split()[1]
    shutil.rmtree(release, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        odbc.use_private_configuration(Path(scratch))
        make_directory(release, Path(scratch))
        make_bucket(release, Path(scratch))


if __name__ == "__main__":
    main()
