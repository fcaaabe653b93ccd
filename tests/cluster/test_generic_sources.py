"""The generic dialect, through the drivers of MariaDB and SQLite."""

from decimal import Decimal

import pyodbc
import pytest

from tests.support import odbc, services
from tests.support.queries import fails, rows, scalar
from tests.support.rest import wait_until

# Around the sizes of a bound value and of a piece, and with a surrogate pair across the end of one.
TEXTS = ["x", "", None, "😀" * 50_000, "a" + "😀" * 50_000, *("é" * length for length in (255, 256, 32_767, 32_768))]
BLOBS = [b"\0\xff" * 100_000, b"", None, b"a" * 65_536, b"b" * 65_537]


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory):
    with services.start_mariadb(tmp_path_factory.mktemp("mariadb")) as dsn:
        yield dsn


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("sqlite") / "test.db"
    odbc.add_dsn("sqlite", {"Driver": services.odbc_driver("libsqlite3odbc.so"), "Database": path})
    return "sqlite"


def connect(dsn):
    return pyodbc.connect(f"DSN={dsn}", autocommit=True)


def hex_literal(value):
    return "NULL" if value is None else f"x'{value.hex()}'"


def reader_of(start_server, dsn, tables):
    db = start_server(config={"odbc_dsn": dsn}).connect()
    db.execute(f"CREATE SOURCE far FROM ODBC (DSN '{dsn}', WRITABLE)")
    db.execute(f"SYNC SOURCE far TABLES ({tables})")
    return db


@pytest.mark.parametrize("database", ["mariadb", "sqlite"])
def test_long_values_come_whole(request, start_server, database):
    dsn = request.getfixturevalue(database)
    source = connect(dsn)
    source.execute("CREATE TABLE texts (id INTEGER, body LONGTEXT)")
    source.execute(f"CREATE TABLE blobs (id INTEGER, body {'BLOB' if database == 'sqlite' else 'LONGBLOB'})")
    for place, text in enumerate(TEXTS):
        encoded = None if text is None else text.encode()
        source.execute(f"INSERT INTO texts VALUES ({place}, CAST({hex_literal(encoded)} AS CHAR))")
    for place, blob in enumerate(BLOBS):
        source.execute(f"INSERT INTO blobs VALUES ({place}, {hex_literal(blob)})")
    db = reader_of(start_server, dsn, "texts, blobs")
    assert rows(db, "SELECT * FROM texts ORDER BY id") == list(enumerate(TEXTS))
    assert rows(db, "SELECT * FROM blobs ORDER BY id") == list(enumerate(BLOBS))


def test_mariadb_s_numbers(mariadb, start_server):
    source = connect(mariadb)
    source.execute("CREATE TABLE numbers (s SMALLINT UNSIGNED, i INT UNSIGNED, g BIGINT UNSIGNED, f FLOAT, b BIT(1))")
    source.execute(f"INSERT INTO numbers VALUES (65535, {2**32 - 1}, {2**64 - 1}, 16777216, 1), (0, 0, 0, 0, 0)")
    db = reader_of(start_server, mariadb, "numbers")
    expected = [(0, 0, 0, 0.0, False), (65535, 2**32 - 1, Decimal(2**64 - 1), 16777216.0, True)]
    assert rows(db, "SELECT * FROM numbers ORDER BY s") == expected
    assert rows(db, "SELECT SUM(i), SUM(g) FROM numbers") == [expected[1][1:3]]
    source.execute("ALTER TABLE numbers MODIFY i DECIMAL(20,2)")
    with fails("42S22", "has another type"):
        rows(db, "SELECT SUM(i) FROM numbers")


def test_mariadb_s_bits(mariadb, start_server):
    bits = [(1,), (0,), (None,), (0,), (1,), (1,)]
    source = connect(mariadb).execute("CREATE TABLE bits (b BIT(1))")
    source.execute("INSERT INTO bits VALUES (1), (0), (NULL), (0), (1), (1)")
    assert rows(reader_of(start_server, mariadb, "bits"), "SELECT b FROM bits") == bits


def test_mariadb_commits_a_write_and_is_cancelled(mariadb, start_server):
    source = connect(mariadb)
    source.execute("CREATE TABLE written (n INTEGER)")
    source.execute("CREATE VIEW slow AS SELECT SLEEP(600) AS n")
    source.execute("SET GLOBAL autocommit = 0")
    db = reader_of(start_server, mariadb, "written, slow")
    assert db.execute("INSERT INTO written VALUES (1), (2)").rowcount == 2
    assert scalar(source, "SELECT COUNT(*) FROM written") == 2
    db.execute("ALTER SOURCE far SET TIMEOUT = '1s'")
    with fails("HYT00"):
        rows(db, "SELECT n FROM slow")
    sleeping = "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User sleep'"
    wait_until(lambda: scalar(source, sleeping) == 0)


def test_sqlite_s_decimals_are_numbers(sqlite, start_server):
    connect(sqlite).execute("CREATE TABLE prices (price DECIMAL(9,2))").execute("INSERT INTO prices VALUES (9.5), (10)")
    assert scalar(reader_of(start_server, sqlite, "prices"), "SELECT MAX(price) FROM prices") == 10


def test_text_is_written_as_it_is_or_refused(mariadb, sqlite, start_server):
    """Debian's driver for SQLite is not a Unicode build."""
    for dsn in (mariadb, sqlite):
        connect(dsn).execute("CREATE TABLE words (word VARCHAR(9))")
    db = reader_of(start_server, mariadb, "words")
    db.execute("INSERT INTO words VALUES ('ħ😀')")
    assert scalar(db, "SELECT word FROM words") == "ħ😀"
    with fails("0A000", "Unicode build"):
        reader_of(start_server, sqlite, "words").execute("INSERT INTO words VALUES ('é上')")
