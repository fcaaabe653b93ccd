"""A writer and query nodes on a mock of S3, which fails, stalls, loses replies and damages objects."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import rest, s3_mock
from tests.support.nodes import Nodes, ask, catch_up, is_healthy, node_figure, paused
from tests.support.queries import fails, plan, rows
from tests.support.s3_mock import MockS3, error
from tests.support.server import ServerError, run_ashlar
from tests.support.workloads import numbers

ROWS = 40_000
SHORT_LEASE = {"storage_lease": "2s"}
TOTALS = "SELECT COUNT(*), SUM(v), MAX(note), COUNT(DISTINCT city) FROM {}"


def value_of(n):
    return n * 7919 % 1_000_003


EXPECTED = [(ROWS, sum(map(value_of, range(ROWS))), max(f"note {value_of(n)}" for n in range(ROWS)), 7)]


def fill(server, table, kind="TABLE"):
    """Large enough for a part to be an object."""
    value = "MOD(CAST(n AS BIGINT) * 7919, 1000003)"
    columns = f"n, {value} AS v, 'note ' || {value} AS note, 'city ' || MOD(n, 7) AS city"
    server.execute(f"CREATE {kind} {table} AS SELECT {columns} FROM {numbers(ROWS)}")


@pytest.fixture
def nodes(s3, start_server):
    yield Nodes(start_server, {**s3.config, "storage_url": "s3://lake/db", "storage_poll": "20ms", "s3_attempts": 3})
    s3.fault = None


def refusal(start, **config):
    with pytest.raises(ServerError) as refused:
        start(**config)
    return str(refused.value)


def is_commit(request, marker):
    return request.method == "PUT" and request.key == "db/head" and marker.encode() in request.body


def flip(s3, key, offset):
    damaged = bytearray(s3.objects[key])
    damaged[offset] ^= 1
    s3.objects[key] = bytes(damaged)


def test_a_query_node_serves_what_the_writer_commits(nodes):
    writer = nodes.writer()
    follower = nodes.query_node()
    fill(writer, "t")
    by_city = "SELECT city, SUM(v) FROM t GROUP BY city ORDER BY city"
    writer.execute(f"ACCELERATE {by_city}")
    catch_up(follower, writer)
    assert ask(follower, TOTALS.format("t")) == EXPECTED
    assert "IndexScan" in plan(follower.connect(), by_city)
    for change in [
        "DELETE FROM t WHERE n < 100",
        "UPDATE t SET v = 1 WHERE n > 39000",
        "COMPACT TABLE t",
        "CHECKPOINT",
    ]:
        writer.execute(change)
        catch_up(follower, writer)
        assert ask(follower, by_city) == ask(writer, by_city, Indexes="off")
    assert [node_figure(node, "node_role") for node in (writer, follower)] == ["WRITER", "QUERY"]
    stated = rest.query(follower, "SELECT commit_number FROM system.node")
    assert stated.json["results"] == [[stated.headers["Ashlar-Commit"]]]
    assert rest.metric(follower, "commit") >= int(stated.headers["Ashlar-Commit"])


def test_a_query_node_changes_only_its_temporary_tables(nodes, s3):
    writer = nodes.writer()
    writer.execute("CREATE TABLE t (a INTEGER)")
    follower = nodes.query_node()
    for change in [
        "INSERT INTO t VALUES (1)",
        "DROP TABLE t",
        "CREATE USER u PASSWORD 'long enough'",
        "COMPACT TABLE t",
    ]:
        with fails("25006", "query node"):
            follower.execute(change)
    own = follower.connect()
    fill(own, "mine", "TEMPORARY TABLE")
    writer.execute(*(f"CREATE TABLE t{number} (a INTEGER)" for number in range(5)))
    catch_up(follower, writer)
    assert rows(own, TOTALS.format("mine")) == EXPECTED
    assert rows(own, "SELECT COUNT(*) FROM t0, t1, t2, t3, t4") == [(0,)]
    assert s3.keys("db/parts/") == []


def test_revocations_reach_open_connections_and_the_result_cache(nodes):
    writer = nodes.writer()
    writer.execute("CREATE TABLE t AS SELECT 1 AS a", "CREATE USER ann PASSWORD 'long enough'")
    writer.execute('GRANT READ ON PROJECT "default" TO ann')
    follower = nodes.query_node()
    ann = follower.connect(UID="ann", PWD="long enough")
    assert rows(ann, "SELECT a FROM t") == rows(ann, "SELECT a FROM t") == [(1,)]
    writer.execute('REVOKE READ ON PROJECT "default" FROM ann')
    catch_up(follower, writer)
    with fails("42501"):
        rows(ann, "SELECT a FROM t")
    writer.execute("DROP USER ann")
    catch_up(follower, writer)
    with fails("28000"):
        rows(ann, "SELECT 1")


def test_only_a_connection_with_state_notices_another_node_at_its_address(nodes, start_server):
    nodes.writer().execute("CREATE TABLE t AS SELECT 1 AS a")
    first = nodes.query_node()
    plain, with_setting = first.connect(), first.connect()
    with_setting.execute("SET TIME ZONE '+08:00'")
    first.kill()
    start_server(config=first.config, port=first.port)
    assert rows(plain, "SELECT a FROM t") == [(1,)]
    with fails("08003"):
        rows(with_setting, "SELECT a FROM t")


def test_acknowledged_writes_outlast_the_writers_disk(nodes, s3):
    old = nodes.writer(**SHORT_LEASE)
    fill(old, "t")
    old.execute("CREATE TABLE k (a INTEGER PRIMARY KEY, b VARCHAR)", "CHECKPOINT")
    old.execute(*(f"UPSERT INTO k VALUES ({number % 90}, '{number:0400}')" for number in range(120)))
    before = ask(old, "SELECT * FROM k ORDER BY a")
    assert s3.keys("db/log/") and s3.keys("db/catalog/") and s3.keys("db/parts/")
    old.kill()
    new = nodes.writer()
    assert ask(new, "SELECT * FROM k ORDER BY a") == before and len(before) == 90
    new.execute("INSERT INTO k VALUES (-1, 'new')")
    new.restart(kill=True)
    assert ask(new, TOTALS.format("t")) == EXPECTED
    assert ask(new, "SELECT COUNT(*) FROM k") == [(91,)]
    assert new.log().count("waiting up to") == 1, "a restart on the same disk need not wait"
    new.stop()
    assert "waiting up to" not in nodes.writer().log(), "nor a start after a clean stop"


def test_a_second_writer_is_refused(nodes):
    writer = nodes.writer(storage_lease="4s")
    assert "has a live writer" in refusal(nodes.writer)
    assert "has a live writer" in refusal(nodes.writer, mode="job")
    writer.execute("CREATE TABLE t (a INTEGER)")


def test_a_replaced_writer_can_never_publish(nodes, s3):
    old = nodes.writer(**SHORT_LEASE)
    old.execute("CREATE TABLE t (who VARCHAR)")
    held, released = threading.Event(), threading.Event()

    def hold_back(request):
        if is_commit(request, "from the old"):
            held.set()
            released.wait()
        return s3.serve(request)

    s3.fault = hold_back
    with ThreadPoolExecutor() as pool:
        late = pool.submit(rest.query, old, "INSERT INTO t VALUES ('from the old')")
        assert held.wait(60)
        with paused(old):
            new = nodes.writer()
            new.execute("INSERT INTO t VALUES ('from the new')", "CHECKPOINT")
            fill(new, "large")
            released.set()
        assert late.result().sqlstate in ("57P03", "08007")
    assert not is_healthy(old)
    assert "taken over" in rest.query(old, "SELECT * FROM t").json["exception"]
    old.stop()
    follower = nodes.query_node()
    assert ask(follower, "SELECT * FROM t") == [("from the new",)]
    assert ask(follower, TOTALS.format("large")) == EXPECTED
    new.execute("INSERT INTO t VALUES ('still the writer')")


@pytest.mark.parametrize(
    "failure", [error(503, "SlowDown"), error(500, "InternalError"), error(409, "ConditionalRequestConflict"), None]
)
def test_failures_that_pass_are_retried(nodes, s3, failure):
    failed_at = {}

    def fail_once_each(request):
        name = (request.method, request.key, request.body, request.headers["Range"])
        if name in failed_at:
            return s3.serve(request)
        failed_at[name] = time.monotonic()
        return failure

    s3.fault = fail_once_each
    fill(nodes.writer(), "t")
    assert ask(nodes.query_node(), TOTALS.format("t")) == EXPECTED


def test_attempts_are_counted_and_back_off(nodes, s3):
    writer = nodes.writer(s3_attempts=5)
    times = []

    def refuse_parts(request):
        if request.method != "PUT" or "/parts/" not in request.key:
            return s3.serve(request)
        times.append(time.monotonic())
        return error(503, "SlowDown")

    s3.fault = refuse_parts
    with fails("58030", "503 SlowDown"):
        fill(writer, "t")
    pauses = [after - before for before, after in itertools.pairwise(times)]
    assert all(pause >= least for pause, least in zip(pauses, [0.025, 0.05, 0.1, 0.2], strict=True))
    with fails("42S02"):
        ask(writer, "SELECT * FROM t")


def test_a_stalled_download_is_tried_again_and_can_be_cancelled(nodes, s3):
    fill(nodes.writer(), "t")
    stalls, ended = [1], threading.Event()

    def stall(request):
        if "/parts/" in request.key and stalls:
            stalls.pop()
            ended.wait()
        return s3.serve(request)

    hasty, patient = nodes.query_node(s3_timeout="1s"), nodes.query_node(s3_timeout="1h")
    s3.fault = stall
    assert ask(hasty, TOTALS.format("t")) == EXPECTED
    stalls.append(1)
    with fails("HYT00"):
        patient.execute("SET QUERY_TIMEOUT = '100ms'", "SELECT SUM(v) FROM t")
    ended.set()


def test_a_commit_whose_reply_is_lost_counts_once(nodes, s3):
    writer = nodes.writer()
    writer.execute("CREATE TABLE t (a VARCHAR)")

    def lose_reply(request):
        response = s3.serve(request)
        if is_commit(request, "only once"):
            s3.fault = None
            return None
        return response

    s3.fault = lose_reply
    writer.execute("INSERT INTO t VALUES ('only once')")
    assert s3.fault is None
    assert ask(writer, "SELECT * FROM t") == ask(nodes.query_node(), "SELECT * FROM t") == [("only once",)]


@pytest.mark.parametrize("arrives", ["at once", "too late"])
def test_a_commit_in_doubt_ends_the_same_on_every_node(nodes, s3, arrives):
    writer = nodes.writer()
    writer.execute("CREATE TABLE t (a VARCHAR)")
    follower = nodes.query_node()
    lost = []

    def go_dark(request):
        if not lost and not is_commit(request, "doubtful"):
            return s3.serve(request)
        if not lost and arrives == "at once":
            s3.serve(request)
        lost.append(request)
        return None

    s3.fault = go_dark
    with fails("08007", "may or may not"):
        writer.execute("INSERT INTO t VALUES ('doubtful')")
    with fails("58030"):
        writer.execute("INSERT INTO t VALUES ('refused')")
    s3.fault = None
    writer.execute("INSERT INTO t VALUES ('later')")
    assert s3.serve(lost[0]).status == 412
    expected = [("doubtful",), ("later",)] if arrives == "at once" else [("later",)]
    catch_up(follower, writer)
    assert ask(writer, "SELECT * FROM t ORDER BY a") == ask(follower, "SELECT * FROM t ORDER BY a") == expected
    writer.restart(kill=True)
    assert ask(writer, "SELECT * FROM t ORDER BY a") == expected


def test_a_commit_that_is_clearly_refused_leaves_nothing(nodes, s3):
    writer = nodes.writer()
    writer.execute("CREATE TABLE t (a VARCHAR)")
    s3.fault = lambda request: error(403, "AccessDenied")
    with fails("58030", "403 AccessDenied"):
        writer.execute("INSERT INTO t VALUES ('refused')")
    s3.fault = None
    writer.execute("INSERT INTO t VALUES ('later')")
    assert ask(nodes.query_node(), "SELECT * FROM t") == [("later",)]


def test_nodes_refuse_queries_while_their_leases_have_lapsed(nodes, s3):
    writer = nodes.writer(**SHORT_LEASE)
    follower = nodes.query_node(**SHORT_LEASE)
    connections = [node.connect() for node in (writer, follower)]
    s3.fault = lambda request: error(503, "SlowDown")
    rest.wait_until(lambda: not is_healthy(writer) and not is_healthy(follower))
    for connection in connections:
        with fails("57P03", "lapsed"):
            rows(connection, "SELECT 1")
    assert rest.request(follower, "GET", "/kylin/api/projects").status == 503
    assert "503 SlowDown" in follower.log()
    s3.fault = None
    rest.wait_until(lambda: is_healthy(writer) and is_healthy(follower))
    assert [rows(connection, "SELECT 1") for connection in connections] == [[(1,)], [(1,)]]


def test_a_lease_pins_parts_until_it_lapses(nodes, s3):
    writer = nodes.writer(**SHORT_LEASE)
    fill(writer, "kept")
    kept = s3.keys("db/parts/")
    fill(writer, "t")
    pinned = s3.keys("db/parts/")
    s3.objects["db/parts/notes.txt"] = b"not ours"
    follower = nodes.query_node(**SHORT_LEASE)
    cursor = follower.connect().execute(f"SELECT t.* FROM t, {numbers(1000)}")
    cursor.fetchone()
    fill(writer, "unread")
    writer.execute("DROP TABLE t", "DROP TABLE unread")
    rest.wait_until(lambda: s3.keys("db/parts/0") == pinned, 60)
    with paused(follower):
        rest.wait_until(lambda: s3.keys("db/parts/") == [*kept, "db/parts/notes.txt"], 60)
        assert s3.keys("db/leases/") == []
    catch_up(follower, writer)
    assert ask(follower, TOTALS.format("kept")) == EXPECTED


def test_a_node_that_slept_through_the_log_starts_from_the_snapshot(nodes, s3):
    writer = nodes.writer(**SHORT_LEASE)
    writer.execute("CREATE TABLE t (a VARCHAR)")
    follower = nodes.query_node(storage_lease="1s")
    with paused(follower):
        for _ in range(3):
            writer.execute(f"INSERT INTO t SELECT MD5('' || n) FROM {numbers(3000)}", "CHECKPOINT")
        rest.wait_until(lambda: len(s3.keys("db/catalog/")) == len(s3.keys("db/log/")) == 1, 60)
    catch_up(follower, writer)
    assert ask(follower, "SELECT COUNT(*), COUNT(DISTINCT a) FROM t") == [(9000, 3000)]


def test_the_cache_is_bounded_and_outlasts_a_restart(nodes, s3):
    writer = nodes.writer(storage_cache_size="1MB")
    tables = [f"t{number}" for number in range(8)]
    for table in tables:
        fill(writer, table)
    part_bytes = len(s3.objects[s3.keys("db/parts/")[0]])
    limit = part_bytes * 5 // 2
    follower = nodes.query_node(storage_cache_size=limit)

    def on_disk(node):
        return sum(path.stat().st_blocks * 512 for path in (node.data_dir / "cache").iterdir())

    assert on_disk(writer) <= 1 << 20 < part_bytes * len(tables)
    directories = node_figure(follower, "fetched_bytes")
    assert directories == len(tables) * 16384
    assert ask(follower, "SELECT SUM(v) FROM t0") == [(EXPECTED[0][1],)]
    assert 0 < node_figure(follower, "fetched_bytes") - directories < part_bytes / 2, "only the column that was read"
    for table in tables:
        assert ask(follower, TOTALS.format(table)) == EXPECTED
        assert on_disk(follower) <= limit
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda table: ask(follower, TOTALS.format(table)), tables * 8)) == [EXPECTED] * 64
    assert ask(follower, " UNION ALL ".join(map(TOTALS.format, tables))) == EXPECTED * len(tables)
    rest.wait_until(lambda: node_figure(follower, "cached_bytes") <= limit)
    assert on_disk(follower) <= limit
    assert ask(follower, TOTALS.format("t3")) == EXPECTED
    follower.restart(kill=True)
    assert ask(follower, TOTALS.format("t3")) == EXPECTED
    assert node_figure(follower, "fetched_bytes") == 0


def test_a_damaged_copy_is_fetched_again(nodes):
    writer = nodes.writer()
    fill(writer, "t")
    writer.stop()
    [copy] = (writer.data_dir / "cache").iterdir()
    copy.write_bytes(copy.read_bytes()[:50_000] + b"rubbish" * 1000)
    writer.start()
    assert ask(writer, TOTALS.format("t")) == EXPECTED


def test_copies_from_another_database_are_never_used(nodes):
    server = nodes.writer()
    fill(server, "t")
    other = nodes.writer(storage_url="s3://lake/other")
    other.execute(f"CREATE TABLE t AS SELECT MD5('' || n) AS v FROM {numbers(ROWS)}")
    server.config |= {"storage_url": "s3://lake/other", "mode": "query"}
    server.restart()
    assert ask(server, "SELECT MAX(v) FROM t") == ask(other, "SELECT MAX(v) FROM t")


def test_a_damaged_part_is_refused(nodes, s3):
    fill(nodes.writer(), "t")
    [key] = s3.keys("db/parts/")
    sound = s3.objects[key]
    flip(s3, key, 100)
    follower = nodes.query_node()
    for damage, how in [
        (lambda: flip(s3, key, 100), "the checksum of its directory is wrong"),
        (lambda: s3.objects.pop(key), "its object is missing"),
        (lambda: s3.objects.update({key: sound[:30_000]}), "it is cut short"),
        (lambda: flip(s3, key, len(sound) // 2), "the checksum or the structure of column"),
    ]:
        s3.objects[key] = sound
        damage()
        with fails("XX001", f"s3://lake/{key} is damaged: {how}"):
            ask(follower, TOTALS.format("t"))
    s3.objects[key] = sound
    assert ask(follower, TOTALS.format("t")) == EXPECTED


def test_a_damaged_head_log_or_snapshot_stops_the_start(nodes, s3):
    writer = nodes.writer()
    writer.execute("CHECKPOINT", f"CREATE TABLE t AS SELECT MD5('' || n) AS a FROM {numbers(3000)}")
    writer.kill()
    for key in ["db/head", *s3.keys("db/log/"), *s3.keys("db/catalog/")]:
        flip(s3, key, 40)
        assert f"s3://lake/{key} is damaged" in refusal(nodes.query_node)
        assert f"s3://lake/{key} is damaged" in refusal(writer.start)
        flip(s3, key, 40)
    writer.start()
    assert ask(writer, "SELECT COUNT(*) FROM t") == [(3000,)]


def test_a_database_moves_to_a_bucket_and_back(nodes, start_server, tmp_path):
    server = start_server()
    fill(server, "t")
    server.config = dict(nodes.config)
    server.restart(kill=True)
    server.execute("CREATE TABLE later AS SELECT 1 AS a")
    follower = nodes.query_node()
    assert ask(follower, TOTALS.format("t, later")) == EXPECTED
    assert follower.ashlar("backup", tmp_path / "backup").returncode == 0
    assert run_ashlar("check", tmp_path / "backup").returncode == 0
    server.stop()
    server.data_dir = tmp_path / "backup"
    assert "hold a database" in refusal(server.start)
    server.config["storage_url"] = "s3://lake/restored"
    server.start()
    fill(server, "more")
    restored = nodes.query_node(storage_url="s3://lake/restored")
    assert ask(restored, TOTALS.format("t, later")) == ask(restored, TOTALS.format("more")) == EXPECTED
    own = restored.connect()
    own.execute("CREATE TEMPORARY TABLE mine (n BIGINT)")  # its id must not be that of a restored or a newer table
    assert rows(own, "SELECT COUNT(*) FROM mine") == [(0,)]
    assert rows(own, TOTALS.format("more")) == EXPECTED


def test_the_password_can_be_reset(nodes):
    writer = nodes.writer()
    writer.stop()
    writer.password = "a new password"
    arguments = ["reset-password", "--data", writer.data_dir, "--config", writer.directory / "ashlar.conf"]
    assert run_ashlar(*arguments, env={"ASHLAR_ADMIN_PASSWORD": writer.password}).returncode == 0
    writer.start()
    assert ask(writer, "SELECT 1") == [(1,)]


def test_a_service_that_cannot_fence_is_refused(nodes, s3):
    def ignore_conditions(request):
        del request.headers["If-Match"]
        return s3.serve(request)

    s3.fault = ignore_conditions
    assert "cannot fence a writer" in refusal(nodes.writer)


def test_bad_settings_are_named_and_credentials_are_not(nodes, s3, start_server):
    for config, message in [
        ({"mode": "query"}, "start its writer first"),
        ({"storage_url": "s3://elsewhere/db"}, "404 NoSuchBucket"),
        ({"storage_url": "s3://lake/a/../b"}, "has . or .."),
        ({"storage_url": "/var/lib/ashlar"}, "expected a URL such as s3://"),
        ({"storage_lease": "10ms"}, "at least 1s"),
        ({"s3_secret_key": s3_mock.SECRET_KEY + "?"}, "403 SignatureDoesNotMatch"),
        ({"s3_endpoint": s3.endpoint.replace("//", f"//{s3_mock.ACCESS_KEY}:word@")}, "the S3 endpoint must be"),
    ]:
        log = refusal(nodes.writer, **config)
        assert message in log and s3_mock.ACCESS_KEY not in log and s3_mock.SECRET_KEY not in log
    config = {"s3_endpoint": s3.endpoint, "storage_url": "s3://lake/db"}
    assert "S3 needs s3_access_key" in refusal(start_server, config=config, env={"AWS_ACCESS_KEY_ID": ""})


def test_credentials_come_from_the_standard_variables(s3, start_server):
    env = {"AWS_ACCESS_KEY_ID": s3_mock.ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": s3_mock.SECRET_KEY}
    env |= {"AWS_SESSION_TOKEN": "the-token", "AWS_REGION": "eu-north-1"}
    start_server(args=["--storage-url", "s3://lake"], config={"s3_endpoint": s3.endpoint}, env=env)
    assert "head" in s3.objects
    assert {request.headers["x-amz-security-token"] for request in s3.requests} == {"the-token"}
    assert all("/eu-north-1/s3/" in request.headers["Authorization"] for request in s3.requests)


def test_certificates_are_verified(start_server, tmp_path):
    assert run_ashlar("tls-init", "127.0.0.1", "--dir", tmp_path).returncode == 0
    secure = MockS3(tmp_path / "ashlar-cert.pem", tmp_path / "ashlar-key.pem")
    nodes = Nodes(start_server, {**secure.config, "storage_url": "s3://lake/db"})
    assert "certificate" in refusal(nodes.writer)
    assert secure.requests == []
    writer = nodes.writer(s3_ca_file=tmp_path / "ashlar-ca.pem")
    fill(writer, "t")
    writer.stop()
    secure.close()
