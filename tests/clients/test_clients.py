"""Stock ODBC clients read and write Chinese text, emoji, NULLs, decimals and dates."""

import datetime
import json
import os
import subprocess
from decimal import Decimal
from pathlib import Path

import arrow_odbc
import pandas
import pytest

from tests.support import odbc
from tests.support.queries import rows

ROWS = [(1, "中文😀", Decimal("12345678.90"), datetime.date(2024, 2, 29)), (2, None, None, None)]
QUERY = "SELECT id, name, price, sold FROM sales ORDER BY id"


@pytest.fixture
def dsn(project):
    project.execute(
        "CREATE TABLE sales (id INTEGER PRIMARY KEY, name VARCHAR(3), price DECIMAL(10, 2), sold DATE)",
        "INSERT INTO sales VALUES (1, '中文😀', 12345678.90, DATE '2024-02-29'), (2, NULL, NULL, NULL)",
    )
    odbc.add_dsn(project.name, project.keys())
    return project.name


def output(*command, stdin=""):
    done = subprocess.run(
        command,
        input=stdin.encode(),
        capture_output=True,
        timeout=300,
        check=False,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace").splitlines()


@pytest.mark.parametrize("options", [(), ("-3", "-e")], ids=["odbc2", "odbc3"])
def test_isql(dsn, options):
    def isql(text):
        return output("isql", dsn, "-b", "-v", "-d,", *options, stdin=text + "\n")

    assert isql(QUERY) == ["1,中文😀,12345678.90,2024-02-29", "2,,,"]
    assert f"{dsn},DEFAULT,SALES,TABLE,".lower() in [line.lower() for line in isql("help")]
    assert [line.split(",")[3] for line in isql("help SALES")] == ["ID", "NAME", "PRICE", "SOLD"]


def test_iusql(dsn):
    """It prints only the low byte of each character, so the server must do the comparing."""
    sql = "SELECT id, CHAR_LENGTH(name), price, sold FROM sales ORDER BY id\n"
    assert output("iusql", dsn, "-b", "-v", "-d,", stdin=sql) == ["1,3,12345678.90,2024-02-29", "2,,,"]


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
@pytest.mark.parametrize("fast", [False, True])
def test_pyodbc_and_pandas(project, dsn, fast):
    connection = project.connect(autocommit=False)
    cursor = connection.cursor()
    cursor.fast_executemany = fast
    copies = [(number + 2, name and name[1:], *rest) for number, name, *rest in ROWS]
    cursor.executemany("INSERT INTO sales VALUES (?, ?, ?, ?)", copies)
    connection.commit()
    assert rows(project.connect(), QUERY) == ROWS + copies
    frame = pandas.read_sql("SELECT * FROM sales WHERE name = ?", connection, params=["中文😀"], coerce_float=False)
    assert list(frame.itertuples(index=False, name=None)) == ROWS[:1]


def test_arrow_odbc(dsn):
    batches = arrow_odbc.read_arrow_batches_from_odbc(query=QUERY, connection_string=f"DSN={dsn}")
    assert [tuple(row.values()) for batch in batches for row in batch.to_pylist()] == ROWS


def test_rodbc(dsn):
    script = f"""
        library(RODBC); channel <- odbcConnect("{dsn}"); sales <- sqlQuery(channel, "{QUERY}")
        stopifnot("SALES" %in% sqlTables(channel)$TABLE_NAME, class(sales$SOLD) == "Date")
        write.table(sales, quote = FALSE, sep = ",", row.names = FALSE); odbcClose(channel)"""
    assert output("Rscript", "-", stdin=script) == [
        "ID,NAME,PRICE,SOLD",
        "1,中文😀,12345678.9,2024-02-29",
        "2,NA,NA,NA",
    ]


def test_dbd_odbc(dsn):
    script = f"""
        use DBI;
        my $db = DBI->connect("dbi:ODBC:DSN={dsn}", undef, undef, {{RaiseError => 1}});
        $db->do("INSERT INTO sales VALUES (?, ?, ?, ?)", undef, 3, "表😀", "0.05", "2000-01-01");
        print join(",", map {{ $_ // "undef" }} @$_), "\\n" for @{{$db->selectall_arrayref("{QUERY}")}};"""
    assert output("perl", stdin=script) == [
        "1,中文😀,12345678.90,2024-02-29",
        "2,undef,undef,undef",
        "3,表😀,0.05,2000-01-01",
    ]


def test_libreoffice_calc(dsn, tmp_path):
    [cells] = output("/usr/bin/python3", Path(__file__).with_name("calc_import.py"), dsn, QUERY, tmp_path)
    serial = (ROWS[0][3] - datetime.date(1899, 12, 30)).days
    assert json.loads(cells) == [["ID", "NAME", "PRICE", "SOLD"], [1, "中文😀", 12345678.9, serial], [2, "", "", ""]]
