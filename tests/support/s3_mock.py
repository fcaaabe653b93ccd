"""A small S3 on loopback, which checks signatures and conditions and can be told to misbehave."""

from __future__ import annotations

import base64
import hashlib
import hmac
import re
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit
from xml.sax.saxutils import escape

from tests.support.server import HOST

BUCKET = "lake"
ACCESS_KEY = "MOCKACCESSKEY"
SECRET_KEY = "mock/secret+key"
PAGE_SIZE = 4
AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)")


@dataclass
class Request:
    method: str
    bucket: str
    key: str
    query: dict[str, str]
    headers: Message
    body: bytes


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


# Stands in for the service. None closes the connection with no reply.
Fault = Callable[[Request], Response | None]


def error(status: int, code: str) -> Response:
    """Like Amazon's, it quotes the access key."""
    return Response(status, f"<Error><Code>{code}</Code><Message>for {ACCESS_KEY}</Message></Error>".encode())


def etag_of(body: bytes) -> str:
    return f'"{hashlib.md5(body).hexdigest()}"'


def is_signed(request: Request) -> bool:
    found = AUTHORIZATION.fullmatch(request.headers.get("Authorization", ""))
    digest = request.headers.get("x-amz-content-sha256", "")
    if not found or found[1] != ACCESS_KEY or digest != hashlib.sha256(request.body).hexdigest():
        return False
    scope, names = found[2], found[3]
    required = {"host", *(name.lower() for name in request.headers if name.lower().startswith("x-amz-"))}
    if not required <= set(names.split(";")) or names.split(";") != sorted(names.split(";")):
        return False
    path = quote(f"/{request.bucket}/{request.key}" if request.key else f"/{request.bucket}")
    query = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(request.query.items()))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    canonical = hashlib.sha256(f"{request.method}\n{path}\n{query}\n{headers}\n{names}\n{digest}".encode()).hexdigest()
    key = f"AWS4{SECRET_KEY}".encode()
    for step in [*scope.split("/"), "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, canonical])]:
        key = hmac.digest(key, step.encode(), "sha256")
    return key.hex() == found[4]


class MockS3:
    """`objects` is the one bucket. While `fault` is set, it gets each request, and may pass it on to `serve`."""

    def __init__(self, certificate: Path | None = None, key: Path | None = None) -> None:
        self.objects: dict[str, bytes] = {}
        self.requests: list[Request] = []
        self.fault: Fault | None = None
        self.encodes_keys = True  # in listings, when asked
        self._lock = threading.Lock()
        self._server = _Listener((HOST, 0), _Handler)
        self._server.mock = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.endpoint = f"{'https' if certificate else 'http'}://{HOST}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def config(self) -> dict[str, object]:
        return {"s3_endpoint": self.endpoint, "s3_access_key": ACCESS_KEY, "s3_secret_key": SECRET_KEY}

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def keys(self, prefix: str) -> list[str]:
        with self._lock:
            return sorted(key for key in self.objects if key.startswith(prefix))

    def serve(self, request: Request) -> Response:
        if request.bucket != BUCKET:
            return error(404, "NoSuchBucket")
        if "list-type" in request.query:
            return self._list(request.query)
        with self._lock:
            return self._check_conditions(request) or self._act(request)

    def _check_conditions(self, request: Request) -> Response | None:
        stored = self.objects.get(request.key)
        if stored is None:
            needs_object = request.method == "GET" or "If-Match" in request.headers
            return error(404, "NoSuchKey") if needs_object else None
        if request.headers.get("If-Match", etag_of(stored)) != etag_of(stored):
            return error(412, "PreconditionFailed")
        if "If-None-Match" in request.headers and request.headers["If-None-Match"] in ("*", etag_of(stored)):
            return Response(304) if request.method == "GET" else error(412, "PreconditionFailed")
        return None

    def _act(self, request: Request) -> Response:
        if request.method == "DELETE":
            self.objects.pop(request.key, None)
            return Response(204)
        if request.method == "PUT":
            self.objects[request.key] = request.body
            return Response(200, headers={"ETag": etag_of(request.body)})
        stored = self.objects[request.key]
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", "")):
            piece = stored[int(wanted[1]) : int(wanted[2]) + 1]
            return Response(206, piece) if piece else error(416, "InvalidRange")
        return Response(200, stored, {"ETag": etag_of(stored)})

    def _list(self, query: dict[str, str]) -> Response:
        after = base64.b64decode(query.get("continuation-token", "")).decode()
        keys = [key for key in self.keys(query["prefix"]) if key > after]
        is_encoded = self.encodes_keys and query.get("encoding-type") == "url"
        spell = (lambda key: quote_plus(key, safe="/")) if is_encoded else escape
        xml = "".join(f"<Contents><Key>{spell(key)}</Key></Contents>" for key in keys[:PAGE_SIZE])
        if len(keys) > PAGE_SIZE:
            token = base64.b64encode(keys[PAGE_SIZE - 1].encode()).decode()
            xml += f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"
        xml += "<EncodingType>url</EncodingType>" if is_encoded else ""
        return Response(200, f"<ListBucketResult>{xml}</ListBucketResult>".encode())


class _Listener(ThreadingHTTPServer):
    mock: MockS3
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Tests kill the clients."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def answer(self) -> None:
        mock, address = self.server.mock, urlsplit(self.path)
        bucket, _, key = unquote(address.path)[1:].partition("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, bucket, key, dict(parse_qsl(address.query, True)), self.headers, body)
        mock.requests.append(request)
        response = (mock.fault or mock.serve)(request) if is_signed(request) else error(403, "SignatureDoesNotMatch")
        if response is None:
            self.close_connection = True
            return
        self.close_connection = "Content-Length" in response.headers  # a fault's, which cuts the body short
        self.send_response(response.status)
        for name, value in ({"Content-Length": str(len(response.body))} | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_PUT = do_DELETE = answer

    def log_message(self, format: str, *args: Any) -> None:
        """Quiet."""
