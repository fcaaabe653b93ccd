"""How Spark's launcher is run, with a script in its place."""

import os

import pytest

from tests.support.queries import fails, rows

LAUNCHER = r"""#!/bin/sh
here=$(dirname "$0")
cp statement.sql "$here/statement"
echo "$$ $*" > "$here/arguments"
env > "$here/environment"
if grep -q '^SHOW' statement.sql; then
    printf 's\tt\tfalse\tCatalog: spark_catalog\nTable: t\nSchema: root\n |-- word: string (nullable = true)\n'
    printf ' |-- odd;name: integer (nullable = true)\n |-- pair: struct (nullable = true)\n |    |-- a: long (nullable = true)\n'
else
    . "$here/behaviour"
fi
"""


@pytest.fixture
def server(tmp_path, start_server):
    (tmp_path / "launch").write_text(LAUNCHER)
    (tmp_path / "launch").chmod(0o700)
    (tmp_path / "shared").mkdir()
    config = {"spark_launcher": f"fake {tmp_path}/launch --name $HOME", "spark_dir": tmp_path / "shared"}
    started = start_server(config=config)
    db = started.connect()
    db.execute("CREATE SOURCE hive FROM SPARK (LAUNCHER 'fake')")
    assert rows(db, "SYNC SOURCE hive SCHEMA s") == [("S", "T", "ADDED", "pair")]
    return started


def test_text_reaches_the_launcher_as_one_inert_line(tmp_path, server):
    db = server.connect()
    db.execute(f"COPY (SELECT 'found' AS c1) TO '{server.export_dir}/rows.parquet' (FORMAT parquet)")
    (tmp_path / "behaviour").write_text(f"mkdir result; cp {server.export_dir}/rows.parquet result/part-00000-x-c000")
    assert rows(db, "SELECT word FROM s.t WHERE word > ?", "a';\n!b ${c}\\") == [("found",)]
    statement = (tmp_path / "statement").read_text()
    assert "u003b" in statement and not any(mark in statement for mark in (";", "\n", "${"))
    assert "--name $HOME --conf" in (tmp_path / "arguments").read_text()
    assert server.password not in (tmp_path / "environment").read_text()
    with fails("0A000", "semicolon"):
        rows(db, 'SELECT "odd;name" FROM s.t')
    assert list((tmp_path / "shared").iterdir()) == []


def test_result_files_are_read_in_order(tmp_path, server):
    names = [
        "00000-x-c000",
        "00000-x-c099",
        "00000-x-c100",
        "00000-x-c1000",
        "00009-x-c000",
        "00010-x-c000",
        "100000-x",
    ]
    db = server.connect()
    for name in names:
        db.execute(f"COPY (SELECT '{name}' AS c1) TO '{server.export_dir}/part-{name}' (FORMAT parquet)")
    (tmp_path / "behaviour").write_text(f"cp -r {server.export_dir} result")
    assert rows(db, "SELECT word FROM s.t") == [(name,) for name in names]


@pytest.mark.parametrize(
    ("behaviour", "sqlstate", "message"),
    [
        ("echo 'java.io.IOException: no master' >&2; echo '  at here' >&2; exit 1", "08S01", "no master"),
        ("echo '[UNRESOLVED_COLUMN] word SQLSTATE: 42703' >&2; exit 1", "42S22", "changed its schema"),
        ("mkdir result", "08S01", "spark_dir"),
        ("mkdir result; echo PAR1 > result/part-0", "22000", 'source "HIVE"'),
        ("sleep 600", "HYT00", 'source "HIVE"'),
    ],
)
def test_a_launcher_that_fails(tmp_path, server, behaviour, sqlstate, message):
    (tmp_path / "behaviour").write_text(behaviour)
    server.execute(f"ALTER SOURCE hive SET TIMEOUT = '{2 if sqlstate == 'HYT00' else 60}s'")
    with fails(sqlstate, message):
        rows(server.connect(), "SELECT word FROM s.t")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "arguments").read_text().split()[0]), 0)
