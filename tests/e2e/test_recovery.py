"""What a server makes of the data directory that it finds."""

import sqlite3

import pytest

from tests.support.queries import fails, rows, scalar
from tests.support.rest import wait_until
from tests.support.server import ServerError, free_port, run_ashlar
from tests.support.workloads import numbers

# Enough rows, and random enough, to make a part file.
BULK = "SELECT x.n * 200 + y.n, (x.n * 200 + y.n) * (x.n * 77 + y.n) * 2654435761 % 35184372088777 FROM n x, n y"


@pytest.fixture
def own(start_server):
    server = start_server()
    server.execute(
        "CREATE TABLE n (n BIGINT)",
        f"INSERT INTO n SELECT n FROM {numbers(200)} ORDER BY 1",
        "CREATE TABLE big (k BIGINT PRIMARY KEY, v BIGINT)",
        f"INSERT INTO big {BULK}",
        "CREATE TABLE small (a VARCHAR)",
        "INSERT INTO small VALUES ('first')",
        "INSERT INTO small VALUES ('second')",
    )
    return server


def files(server, folder):
    return sorted((server.data_dir / folder).iterdir())


def flip_bit(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)


def refuses_to_start(server, *words):
    with pytest.raises(ServerError) as refusal:
        server.start()
    assert all(word in str(refusal.value) for word in words)


def test_a_torn_tail_is_dropped(own):
    own.kill()
    [log] = files(own, "log")
    log.write_bytes(log.read_bytes().rstrip(b"\0")[:-5])
    own.start()
    own.execute("INSERT INTO small VALUES ('third')")
    own.restart(kill=True)
    assert rows(own.connect(), "SELECT a FROM small ORDER BY a") == [("first",), ("third",)]


def test_damage_within_the_log_is_named(own):
    own.kill()
    [log] = files(own, "log")
    flip_bit(log, log.read_bytes().index(b"first"))
    refuses_to_start(own, log.name, "damaged")
    checked = run_ashlar("check", own.data_dir)
    assert checked.returncode != 0
    assert log.name in checked.stdout + checked.stderr


def test_a_missing_log_file_is_noticed(own):
    own.restart(kill=True)
    own.execute("INSERT INTO small VALUES ('third')")
    own.kill()
    files(own, "log")[0].unlink()
    refuses_to_start(own, "missing")


def test_damage_in_the_checkpoint_is_named(own):
    own.stop()
    catalog = own.data_dir / "catalog.db"
    flip_bit(catalog, catalog.read_bytes().index(b"second"))
    refuses_to_start(own, "catalog.db", "damaged")
    catalog.write_bytes(b"")
    refuses_to_start(own, "catalog.db", "damaged")
    catalog.unlink()
    refuses_to_start(own, "catalog.db", "missing")


def test_a_newer_format_is_refused(own):
    own.stop()
    sqlite3.connect(own.data_dir / "catalog.db").execute("PRAGMA user_version = 99").connection.close()
    refuses_to_start(own, "catalog.db", "version 99")


def test_a_damaged_part_fails_only_its_table(own):
    own.stop()
    assert run_ashlar("check", own.data_dir).returncode == 0
    part = max(files(own, "parts"), key=lambda path: path.stat().st_size)
    flip_bit(part, part.stat().st_size // 2)
    checked = run_ashlar("check", own.data_dir)
    assert checked.returncode != 0
    assert part.name in checked.stdout + checked.stderr
    own.start()
    db = own.connect()
    with fails("XX001", part.name):
        rows(db, "SELECT SUM(k), SUM(v) FROM big")
    assert scalar(db, "SELECT COUNT(a) FROM small") == 2
    db.execute("TRUNCATE TABLE big")
    assert scalar(db, "SELECT SUM(v) FROM big") is None


def test_uncommitted_files_are_removed(own):
    committed = files(own, "parts")
    manual = own.connect(autocommit=False)
    manual.execute("INSERT INTO big SELECT k + 40000, v FROM big")
    assert files(own, "parts") != committed
    own.restart(kill=True)
    assert files(own, "parts") == committed


def test_deleted_rows_give_their_space_back(own):
    def size():
        return sum(path.stat().st_size for path in files(own, "parts") if path.exists())

    own.restart()  # what a server starts with is no exception
    before = size()
    own.execute("DELETE FROM big WHERE k % 4 > 0")
    wait_until(lambda: size() < before / 2)
    assert scalar(own.connect(), "SELECT COUNT(v) FROM big") == 10000


def test_a_table_that_cannot_be_merged_holds_no_other_back(own):
    def failures():
        return own.log().count("upkeep failed")

    own.stop()
    [damaged] = files(own, "parts")
    flip_bit(damaged, -1000)
    own.start()
    own.execute(*(f"INSERT INTO big SELECT k + {i * 40000}, v FROM ({BULK}) AS b (k, v)" for i in range(1, 6)))
    wait_until(failures)
    unmerged = files(own, "parts")
    for i in range(10):
        own.execute(f"CREATE TABLE t{i} (k, v) AS {BULK}", f"DELETE FROM t{i} WHERE k > 10")
        wait_until(lambda: files(own, "parts") == unmerged)
    assert failures() < 10


def test_one_server_for_a_directory(own):
    second = run_ashlar("serve", "--data", own.data_dir, "--listen", f"127.0.0.1:{free_port()}")
    assert second.returncode != 0
    assert "in use" in second.stdout + second.stderr
