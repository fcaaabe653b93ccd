"""Servers and links that misbehave."""

import ctypes as c
import os
import signal
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.driver import mock as m
from tests.driver.api import SQL, call, fails
from tests.support.server import free_port

START = m.schema(m.INTEGER) + m.batch(1, 2)
WHOLE = START + m.batch(3) + m.done() + m.end()
ROWS = [("1",), ("2",), ("3",)]


def cut(body):
    def reply(handler):
        handler.reply(body, length=len(body) + 1)
        handler.hang_up()

    return reply


def stall(body):
    def reply(handler):
        handler.reply(body, length=len(body) + 1)
        handler.wait_for_hang_up()

    return reply


def test_a_stream_cut_anywhere_is_an_error(mock, connect):
    connection = connect(mock.connection_string())
    for length in range(len(WHOLE)):
        for reply in (WHOLE[:length], cut(WHOLE[:length])):
            mock.replies.append(reply)
            with fails("08S01"):
                connection.rows("SELECT 1")
    mock.replies.append(WHOLE)
    assert connection.rows("SELECT 1") == ROWS


def one_row(*columns):
    return m.frame(m.BATCH, struct.pack("<I", 1) + b"".join(columns))


MALFORMED = {
    "unknown kind": m.frame(99, b""),
    "later version": m.frame(m.DONE, bytes(8), version=2),
    "unknown codec": m.frame(m.DONE, bytes(8), codec=7),
    "oversized": m.frame(m.BATCH, b"", length=2**32 - 1),
    "inflates too far": m.frame(m.BATCH, struct.pack("<I", 2**28) + b"x", codec=1),
    "bad compression": m.frame(m.BATCH, struct.pack("<I", 100) + b"\xff" * 9, codec=1),
    "batch before schema": m.batch(1),
    "no columns": m.schema(),
    "unknown type": m.schema(200),
    "too many rows": m.schema(m.INTEGER) + m.frame(m.BATCH, struct.pack("<IBBq", 2**31, 0, 0, 0)),
    "bad width": m.schema(m.INTEGER) + one_row(struct.pack("<BBq", 0, 3, 0) + bytes(3)),
    "long string": m.schema(m.VARCHAR) + one_row(b"\0", m.packed([2**40])),
    "negative string": m.schema(m.VARCHAR) + one_row(b"\0", m.packed([-1])),
    "bad code": m.schema(m.VARCHAR) + one_row(struct.pack("<BI", 2, 1), m.packed([0]), m.packed([1])),
    "bad date": m.schema(m.DATE) + m.batch(2**40),
    "schema twice": START + m.schema(m.VARCHAR, m.VARCHAR),
    "end without done": START + m.end(),
}


@pytest.mark.parametrize("fault", MALFORMED)
def test_a_malformed_frame_is_an_error(mock, connect, fault):
    connection = connect(mock.connection_string())
    mock.replies += [MALFORMED[fault] + m.done() + m.end(), WHOLE]
    with fails("08S01"):
        connection.rows("SELECT 1")
    assert connection.rows("SELECT 1") == ROWS


def test_an_error_in_mid_result_never_becomes_its_end(mock, connect):
    statement = connect(mock.connection_string()).statement()
    mock.replies.append(START + m.end("22012", "division by zero"))
    statement.first_row("SELECT 1").Fetch()
    with fails("22012"):
        statement.Fetch()
    with fails("HY000"):
        statement.Fetch()


def test_frames_may_arrive_a_byte_at_a_time(mock, connect):
    def trickle(handler):
        handler.reply(b"", length=len(WHOLE))
        for byte in WHOLE:
            handler.wfile.write(bytes([byte]))
            time.sleep(0.0002)

    mock.replies.append(trickle)
    assert connect(mock.connection_string()).rows("SELECT 1") == ROWS


def test_a_write_is_not_sent_again_after_a_lost_reply(mock, connect):
    connection = connect(mock.connection_string())
    mock.replies += [m.Handler.hang_up, m.done(1) + m.end()]
    with fails("08S01"):
        connection.rows("INSERT INTO t VALUES (1)")
    assert sum("sql" in request for request in mock.requests) == 1


def test_one_socket_is_kept_and_reopened_unnoticed(mock, connect):
    connection = connect(mock.connection_string())
    mock.replies += [WHOLE] * 4
    connection.statement().first_row("SELECT 1").free()
    assert connection.rows("SELECT 1") == connection.rows("SELECT 1") == ROWS
    assert len(mock.sockets) == 1
    mock.close_sockets()
    assert connection.rows("SELECT 1") == ROWS


def test_other_web_servers_and_no_server(mock, connect):
    mock.replies.append(lambda handler: handler.reply(b"<html>\xff", 502, "text/html"))
    with fails("08S01"):
        connect(mock.connection_string()).rows("SELECT 1")
    with fails("08001"):
        connect(f"Driver=Ashlar;Port={free_port()}")


def test_a_silent_server_times_out(mock, connect):
    statement = connect(mock.connection_string("QueryTimeout=1")).statement()
    mock.replies.append(stall(b""))
    with fails("HYT00"):
        statement.run("SELECT 1")
    assert mock.hung_up.wait(10)


def test_the_application_s_signals_do_not_shorten_a_timeout(mock, connect):
    statement = connect(mock.connection_string("QueryTimeout=1")).statement()
    mock.replies.append(stall(b""))
    previous, started = signal.signal(signal.SIGALRM, lambda *_: None), time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    try:
        with fails("HYT00"):
            statement.run("SELECT 1")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert time.monotonic() - started >= 1


def test_cancel_interrupts_a_waiting_fetch_and_closes_the_socket(mock, connect):
    statement = connect(mock.connection_string()).statement()
    mock.replies.append(stall(START))
    statement.first_row("SELECT 1").Fetch()
    canceller = threading.Timer(0.05, statement.library.SQLCancel, [statement.pointer])
    canceller.start()
    with fails("HY008"):
        statement.Fetch()
    canceller.join()
    assert mock.hung_up.wait(10)


def test_cancel_interrupts_a_request_for_a_description(mock, connect):
    statement = connect(mock.connection_string(), direct=True).statement()

    def cancel(handler):
        call(statement.library, "Cancel", statement)
        handler.wait_for_hang_up()

    mock.replies.append(cancel)
    statement.Prepare("SELECT 1", SQL.NTS)
    with fails("HY008"):
        statement.NumResultCols(c.c_short())
    assert mock.hung_up.wait(10)


def test_a_cancel_leaves_the_diagnostics_of_the_call_that_it_ends(mock, connect):
    """On one processor, a canceller of idle priority is overtaken by the call that it wakes."""
    statement = connect(mock.connection_string(), direct=True).statement()
    processor = {min(os.sched_getaffinity(0))}

    def cancel(handler):
        os.sched_setaffinity(0, processor)
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        call(statement.library, "Cancel", statement)
        handler.wait_for_hang_up()

    def execute():
        os.sched_setaffinity(0, processor)
        return call(statement.library, "ExecDirect", statement, "SELECT 1", SQL.NTS)

    with ThreadPoolExecutor(1) as pool:
        for _ in range(3):
            mock.hung_up.clear()
            mock.replies.append(cancel)
            assert pool.submit(execute).result() == SQL.ERROR
            assert mock.hung_up.wait(60)
            assert [state for state, _ in statement.diagnostics()] == ["HY008"]


def test_limits_and_switches_travel_as_toggles(mock, connect):
    statement = connect(mock.connection_string("Cache=off;Indexes=off;TimeZone=Asia/Tokyo;Compression=on")).statement()
    statement.set(MAX_ROWS=7, QUERY_TIMEOUT=3)
    mock.replies.append(WHOLE)
    statement.run("SELECT 1")
    assert mock.requests[-1]["backdoorToggles"] == {
        "ATTR_STATEMENT_MAX_ROWS": "7",
        "DEBUG_TOGGLE_QUERY_TIMEOUT": "3000",
        "DEBUG_TOGGLE_DISABLE_QUERY_CACHE": "true",
        "DISABLE_INDEXES": "true",
    }
    assert (mock.requests[-1]["timeZone"], mock.requests[-1]["compression"]) == ("Asia/Tokyo", "lz4")


def test_a_parameter_array_is_one_request(mock, connect):
    statement = connect(mock.connection_string()).statement()
    statement.set(PARAMSET_SIZE=3)
    statement.bind(1, SQL.C_SLONG, SQL.INTEGER, (c.c_int32 * 3)(4, 5, 6))
    mock.replies.append(m.done(3) + m.end())
    statement.run("INSERT INTO t VALUES (?)")
    assert mock.requests[-1]["parameterRows"] == [["4"], ["5"], ["6"]]


def test_the_end_of_an_old_result_does_not_hide_a_transaction(mock, connect):
    connection = connect(mock.connection_string())
    connection.SetConnectAttr(SQL.ATTR_AUTOCOMMIT, SQL.AUTOCOMMIT_OFF, 0)
    mock.replies += [WHOLE, m.done(1) + m.end(flags=3), m.done() + m.end()]
    old = connection.statement().run("SELECT 1")
    connection.rows("INSERT INTO t VALUES (1)")
    assert old.rows() == ROWS
    connection.end(SQL.COMMIT)
    assert mock.requests[-1]["sql"] == "COMMIT" and mock.requests[-1]["sessionRequired"]


def test_the_environments_proxy_is_ignored(mock, connect, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    assert connect(mock.connection_string()).info(SQL.DBMS_VER) == "01.02.0003"
