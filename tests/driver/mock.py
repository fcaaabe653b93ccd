"""A loopback server with scripted replies, for what a real one never does. Frames follow docs/protocol.md."""

import json
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INTEGER, VARCHAR, DATE = 4, 10, 12
SERVER, PARAMETERS, SCHEMA, BATCH, DONE, END = range(1, 7)
MEDIA_TYPE = "application/vnd.ashlar.frames"


def frame(kind, payload, version=1, codec=0, length=None):
    return struct.pack("<BBHI", kind, version, codec, len(payload) if length is None else length) + payload


def string(text):
    return struct.pack("<I", len(text.encode())) + text.encode()


def schema(*types):
    fields = (struct.pack("<BBBI", type_id, 0, 1, 0) + string("C") + string("") * 3 for type_id in types)
    return frame(SCHEMA, struct.pack("<I", len(types)) + b"".join(fields))


def packed(values):
    return struct.pack(f"<Bq{len(values)}q", 8, 0, *values)


def batch(*values):
    """One column of integers."""
    return frame(BATCH, struct.pack("<IB", len(values), 0) + packed(values))


def done(count=-1):
    return frame(DONE, struct.pack("<q", count))


def end(sqlstate="", message="", flags=0):
    return frame(END, sqlstate.encode().ljust(5, b"\0") + string(message) + struct.pack("<IIBQQ", 0, 0, flags, 0, 0))


GREETING = frame(SERVER, string("1.2.3") + string("default") + string("ADMIN") + b"\0") + end()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.sockets.add(self.connection)
        reply = self.server.replies.pop(0) if "sql" in request else GREETING
        if callable(reply):
            reply(self)
        else:
            self.reply(reply)

    def reply(self, body, status=200, media_type=MEDIA_TYPE, length=None):
        """With a `length` beyond the body's, the reply is left unfinished."""
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body) if length is None else length))
        self.end_headers()
        self.wfile.write(body)

    def hang_up(self):
        self.close_connection = True

    def wait_for_hang_up(self):
        self.rfile.read(1)
        self.server.hung_up.set()
        self.hang_up()

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    """Each request that has SQL takes the next of `replies`: bytes, or a function of the Handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = []
        self.requests = []
        self.sockets = set()
        self.hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def connection_string(self, more=""):
        return f"{more};Driver=Ashlar;Port={self.server_port};UID=ADMIN;PWD=x"

    def close_sockets(self):
        while self.sockets:
            connection = self.sockets.pop()
            if connection.fileno() >= 0:
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, *_):
        """The driver closes sockets in mid-reply by design."""

    def close(self):
        self.shutdown()
        self.server_close()
