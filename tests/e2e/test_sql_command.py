"""`ashlar sql`, from scripts and at a terminal."""

import csv
import io
import json
import os
import pty
import select
import signal
import subprocess
from contextlib import contextmanager

from tests.support import rest
from tests.support.paths import ASHLAR
from tests.support.queries import rows, scalar
from tests.support.server import program_environment, run_ashlar
from tests.support.workloads import ENDLESS, create_numbers

VALUES = (
    "SELECT * FROM (VALUES (1.50, '中文', TRUE), (20.00, 'a,\"b\"' || CHR(10), NULL), (NULL, '', FALSE)) t (n, s, b)"
)


def test_a_table_is_aligned_by_display_width(project):
    assert project.ashlar("sql", "-c", VALUES).stdout.splitlines() == [
        "    N | S       | B",
        "------+---------+------",
        " 1.50 | 中文    | true",
        '20.00 | a,"b"\\n | NULL',
        " NULL |         | false",
        "(3 rows)",
    ]


def test_csv_and_json_read_back(project):
    text = project.ashlar("sql", "--format", "csv", "-c", VALUES).stdout
    assert list(csv.reader(io.StringIO(text)))[:3] == [
        ["N", "S", "B"],
        ["1.50", "中文", "true"],
        ["20.00", 'a,"b"\n', ""],
    ]
    assert text.endswith(',"",false\n')
    objects = json.loads(project.ashlar("sql", "--format", "json", "-c", VALUES).stdout)
    assert objects[1:] == [{"N": 20, "S": 'a,"b"\n', "B": None}, {"N": None, "S": "", "B": False}]
    assert project.ashlar("sql", "--format", "json", "-c", "SELECT 1 WHERE FALSE").stdout == "[]\n"
    repeated = project.ashlar("sql", "--format", "json", "-c", "SELECT 1 AS a, 2 AS a_3, 3 AS a").stdout
    assert json.loads(repeated) == [{"A": 1, "A_3": 2, "A_3_3": 3}]


def test_a_script_in_another_encoding_runs_nothing(project, db, tmp_path):
    script = tmp_path / "menu.sql"
    script.write_bytes("CREATE TABLE menu (item VARCHAR);\nINSERT INTO menu VALUES ('café');".encode("latin-1"))
    done = project.ashlar("sql", script)
    assert done.returncode == 1 and f"{script}, line 2: the text is not UTF-8" in done.stderr
    assert not list(db.cursor().tables(table="MENU"))


def test_a_script_stops_at_its_first_error_and_names_the_place(project, db, tmp_path):
    path = tmp_path / "script.sql"
    path.write_text(
        "CREATE TABLE t (a VARCHAR);\nINSERT INTO t VALUES (';'); BEGIN;\nDELETE FROM t; SELECT b FROM t;\nCOMMIT"
    )
    done = project.ashlar("sql", path)
    assert (done.returncode, f"[42S22] {path}, line 3, column 23" in done.stderr) == (1, True)
    assert rows(db, "SELECT a FROM t") == [(";",)]


def test_standard_input_and_failures(project, tmp_path):
    done = project.ashlar("sql", "--timing", stdin="SET cache = off;\nSHOW cache -- no semicolon")
    assert ("CACHE | off" in done.stdout, done.stderr.count("Time: ")) == (True, 2)
    assert project.ashlar("sql", tmp_path / "missing.sql").returncode == 1
    assert "28000" in run_ashlar("sql", "--url", project.url, "-c", "SELECT 1", env={"ASHLAR_PASSWORD": "no"}).stderr
    assert [run_ashlar(*words).returncode for words in (["sql", "--nothing"], ["nothing"], ["sql", "--help"])] == [
        2,
        2,
        0,
    ]


@contextmanager
def terminal(project, home):
    """Yields the process, and a function that types text and returns the output up to the expected words."""
    ours, theirs = pty.openpty()
    environment = program_environment({"ASHLAR_PASSWORD": project.password, "HOME": str(home), "TERM": "dumb"})
    command = [ASHLAR, "sql", "--url", project.url, "--project", project.name]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def enter(text, expected=""):
        os.write(ours, text.encode())
        output = b""
        while expected.encode() not in output:
            assert select.select([ours], [], [], 20)[0], output
            output += os.read(ours, 1)
        return output.decode()

    try:
        yield process, enter
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_the_prompt(project, db, tmp_path):
    create_numbers(db)
    prompt = f"{project.name}> "
    with terminal(project, tmp_path) as (process, enter):
        enter("", prompt)
        enter("SELECT 6 *\n", "-> ")
        assert "42" in enter("7;\n", prompt)
        assert "BIGINT" in enter("\\d numbers\n", prompt)
        enter(ENDLESS + ";\n")
        rest.wait_until(lambda: scalar(db, "SELECT COUNT(*) FROM system.queries") == 2)
        process.send_signal(signal.SIGINT)
        assert "HY008" in enter("", prompt)
        enter("ALTER USER missing PASSWORD 'hush';\n", prompt)
        enter("ALTER SOURCE missing SET (TOKEN 'hush');\n", "not found")
        enter("ALTER STREAM missing (TLS_KEY 'hush');\n", "42000")
        enter("\\q\n")
        assert process.wait(20) == 0
    history = (tmp_path / ".ashlar_history").read_text()
    assert ("numbers" in history, "hush" in history) == (True, False)


def test_a_build_shows_its_progress(project, db, tmp_path):
    create_numbers(db)
    db.execute("CREATE TABLE many AS SELECT a.n * 40 + b.n AS n FROM numbers a, numbers b WHERE b.n < 40")
    db.execute("CREATE MODEL wide FROM many DIMENSIONS (n) MEASURES (COUNT(*)); CREATE AGGREGATE INDEX i ON wide (n)")
    with terminal(project, tmp_path) as (_, enter):
        enter("", "> ")
        assert "WIDE [" in enter("BUILD MODEL wide;\n", "OK")


def test_a_comment_ends_at_a_carriage_return(project):
    assert project.ashlar("sql", "--format", "csv", "-c", "-- note\rSELECT 7 AS n;").stdout.split() == ["N", "7"]
