"""Starting, stopping, configuring, watching, backing up and checking a server."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import rest
from tests.support.paths import ROOT
from tests.support.queries import fails, rows, scalar
from tests.support.server import HOST, Server, run_ashlar
from tests.support.workloads import ENDLESS, create_numbers


def test_a_random_first_password_and_its_recovery(start_server):
    server = start_server(env={"ASHLAR_ADMIN_PASSWORD": ""})
    path = server.data_dir / "admin-password"
    server.password = path.read_text().strip()
    assert (path.stat().st_mode & 0o777, str(path) in server.log()) == (0o600, True)
    server.execute("SELECT 1")
    reset = ("reset-password", "--data", server.data_dir)
    assert run_ashlar(*reset).returncode == 1  # while it runs
    server.stop()
    assert run_ashlar(*reset, env={"ASHLAR_ADMIN_PASSWORD": "recovered"}).returncode == 0
    assert not path.exists()
    server.start()
    with fails("28000"):
        server.connect()
    assert scalar(server.connect(PWD="recovered"), "SELECT CURRENT_USER") == "ADMIN"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("query_memroy = 1GB", 'unknown setting "query_memroy"'),
        ("query_memory = lots", "a size such as 500MB"),
        ("threads = -1", "a whole number"),
        ("mode = fast", "all, query, job"),
        ("project.sales.threads = 2", "unknown project setting"),
        ("cache", "expected key = value"),
        ('spill_dir = "/tmp/a # b"', "quote is not closed"),
        ("spill_dir = ~/spill", "a full path"),
    ],
)
def test_a_bad_configuration_names_its_line(tmp_path, line, reason):
    path = tmp_path / "ashlar.conf"
    path.write_text(f"# comment\nthreads = 2  # another\n{line}\n")
    done = run_ashlar("serve", "--data", tmp_path / "data", "--config", path)
    assert (done.returncode, f"{path}:3: " in done.stderr, reason in done.stderr) == (1, True, True)


def test_a_configuration_as_people_write_it(start_server, tmp_path):
    path = tmp_path / "ashlar.conf"
    lines = [f'\ufeffspill_dir = "{tmp_path}/my spill"', "query_timeout = '2 minutes'", "query_memory = 1G"]
    path.write_text("\r\n".join([*lines, "cache_size = 64 MiB"]))
    server = start_server(args=["--config", path])
    assert (tmp_path / "my spill").is_dir()
    piped = run_ashlar("serve", "--config", "/dev/stdin", stdin=f"data_dir = {server.data_dir}\nlisten = {HOST}:0\n")
    assert "in use by another server" in piped.stderr


@pytest.mark.parametrize(
    ("spelled", "seconds"), [("90", 90), ("5min", 300), ("1.5 hours", 5400), ("30 Days", 2592000), ("2w", 1209600)]
)
def test_times_are_spelled_short_or_in_words(db, spelled, seconds):
    db.execute(f"SET query_timeout = '{spelled}'")
    assert rows(db, "SHOW query_timeout") == [("QUERY_TIMEOUT", f"{seconds}000ms")]


def test_all_settings_are_shown_and_reset(db):
    initial = rows(db, "SHOW ALL")
    assert [name for name, _ in initial] == ["TIMEZONE", "CACHE", "INDEXES", "QUERY_TIMEOUT"]
    db.execute("SET TIME ZONE 'Asia/Tokyo'; SET cache = off; SET indexes = off; SET query_timeout = '9s'")
    assert [value for _, value in rows(db, "SHOW ALL")] == ["Asia/Tokyo", "off", "off", "9000ms"]
    db.execute("RESET ALL")
    assert rows(db, "SHOW ALL") == initial
    with fails("42704", "SYSTEM.TABLES"):
        db.execute("SHOW USERS")


def test_every_setting_is_documented():
    keys = re.findall(r'\{"(\w+)", SETTING_', (ROOT / "server/service/config.c").read_text())
    documented = re.findall(r"^\| `(\w+)` ", (ROOT / "docs/configuration.md").read_text(), re.MULTILINE)
    assert sorted(keys) == sorted(documented)


def test_a_stop_cancels_what_runs_and_keeps_the_history(start_server):
    server = start_server()
    db = server.connect()
    create_numbers(db)
    paused = server.connect().execute("SELECT * FROM numbers a, numbers b")
    server.connect(autocommit=False).execute("DELETE FROM numbers")
    with ThreadPoolExecutor() as pool:
        pool.submit(rows, server.connect(), ENDLESS)
        last_id = rest.wait_until(lambda: rows(db, "SELECT query_id FROM system.queries WHERE sql_text = ?", ENDLESS))
        server.restart()
    paused.close()
    assert (
        rows(db, "SELECT query_id FROM system.history WHERE sql_text = ? AND error_state = 'HY008'", ENDLESS) == last_id
    )
    assert int(rest.query(server, "SELECT 1").json["queryId"]) > last_id[0][0]
    assert scalar(db, "SELECT COUNT(*) FROM numbers") == 100000


def test_the_history_is_bounded_and_survives_a_torn_file(start_server):
    server = start_server(config={"history_size": "32KB"})
    db = server.connect()
    for number in range(1500):
        scalar(db, f"SELECT {number}")
    assert 100 < scalar(db, "SELECT COUNT(*) FROM system.history") < 1000
    server.stop()
    with (server.data_dir / "history").open("ab") as file:
        file.write(b"\x20" + bytes(7) + b"torn" * 20)
    server.start()
    assert scalar(db, "SELECT COUNT(*) FROM system.history WHERE sql_text = 'SELECT 1499'") == 1


def test_a_record_and_the_metrics_count_the_work(project, db):
    create_numbers(db, 1000)
    before = rest.metric(project, "returned_rows_total")
    reply = rest.query(project, "SELECT MOD(n, 4), COUNT(*) FROM numbers WHERE MOD(n, 2) = 0 GROUP BY 1").json
    assert rest.metric(project, "returned_rows_total") == before + 2
    figures = "rows_scanned, rows_filtered, rows_aggregated, rows_returned, bytes_scanned > 0, execute_ms <= elapsed_ms"
    record = rows(db, f"SELECT {figures} FROM system.history WHERE query_id = ?", int(reply["queryId"]))
    assert record == [(1000, 500, 500, 2, True, True)]
    assert rest.metric(project, "statement_duration_seconds_count") == rest.metric(project, "statements_total")


def test_a_backup_under_writes_is_one_commit(start_server, tmp_path):
    server = start_server()
    create_numbers(server.connect())
    server.execute("CREATE TABLE a (n INTEGER)", "CREATE TABLE b (n INTEGER)", "CREATE USER kept PASSWORD 'kept'")
    is_over, db = threading.Event(), server.connect()

    def write():
        writer, number = server.connect(autocommit=False), 0
        while not is_over.is_set():
            number += 1
            writer.execute("INSERT INTO a VALUES (?); INSERT INTO b VALUES (?)", number, number).commit()

    copy = Server(tmp_path)
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        before = rest.wait_until(lambda: scalar(db, "SELECT MAX(n) FROM a"))
        done = server.ashlar("backup", copy.data_dir)
        is_over.set()
        writing.result()
    assert done.returncode == 0, done.stderr
    assert "not empty" in server.ashlar("backup", copy.data_dir).stderr
    assert run_ashlar("check", copy.data_dir).returncode == 0
    copy.start()
    try:
        counts = rows(copy.connect(), "SELECT COUNT(*), MAX(n) FROM a UNION ALL SELECT COUNT(*), MAX(n) FROM b")
        assert counts == [(counts[0][0], counts[0][0])] * 2
        assert counts[0][0] >= before
        assert scalar(copy.connect(), "SELECT COUNT(*) FROM numbers") == 100000
        copy.connect(UID="kept", PWD="kept").close()
    finally:
        copy.stop()
    rest.wait_until(lambda: not any((server.data_dir / "spill").iterdir()))


def test_check_names_a_damaged_file(start_server, tmp_path):
    server = start_server()
    create_numbers(server.connect())
    server.stop()
    part = max((server.data_dir / "parts").rglob("*.*"), key=lambda path: path.stat().st_size)
    content = bytearray(part.read_bytes())
    content[len(content) // 2] ^= 1
    part.write_bytes(content)
    done = run_ashlar("check", server.data_dir)
    assert (done.returncode, part.name in done.stdout) == (1, True)
    assert "not a data directory" in run_ashlar("check", tmp_path).stderr
