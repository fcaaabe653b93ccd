"""SeaweedFS on loopback, as a real S3."""

import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tests.support.server import HOST, free_port
from tests.support.services import SERVICES, running

BUCKET = "lake"
ACCESS_KEY = "ashlar-tests"
SECRET_KEY = "horse/staple+battery"


@dataclass
class Seaweed:
    """It has one bucket."""

    endpoint: str

    @property
    def config(self) -> dict[str, object]:
        return {"s3_endpoint": self.endpoint, "s3_access_key": ACCESS_KEY, "s3_secret_key": SECRET_KEY}

    def request(self, method: str, key: str = "", body: bytes = b"", query: str = "") -> bytes:
        command = ["curl", "--silent", "--fail-with-body", "--noproxy", "*", "--request", method]
        command += ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{ACCESS_KEY}:{SECRET_KEY}"]
        command += ["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        command += ["--header", "Content-Type: application/octet-stream", "--data-binary", "@-"] if body else []
        url = f"{self.endpoint}/{BUCKET}{quote(key and '/' + key)}{query}"
        done = subprocess.run([*command, url], input=body, capture_output=True, check=False)
        if done.returncode:
            raise OSError(f"{method} {url}: {done.stdout!r}")
        return done.stdout

    def keys(self, prefix: str) -> list[str]:
        """The first thousand."""
        listing = self.request("GET", query=f"?list-type=2&prefix={quote(prefix, safe='')}")
        return re.findall("<Key>(.*?)</Key>", listing.decode())


@contextmanager
def start_seaweed(directory: Path) -> Iterator[Seaweed]:
    port = free_port()
    seaweed = Seaweed(f"http://{HOST}:{port}")
    credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
    (directory / "keys.json").write_text(json.dumps({"identities": [identity]}))
    command = [
        SERVICES / "seaweedfs" / "bin" / "weed",
        "server",
        f"-dir={directory}",
        f"-ip={HOST}",
        f"-ip.bind={HOST}",
    ]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-volume.max=100"]
    command += ["-s3", f"-s3.config={directory / 'keys.json'}", f"-s3.port={port}", "-s3.port.iceberg=0"]
    command += [f"-{role}.port={free_port()}" for role in ("master", "volume", "filer")]
    command += [f"-{role}.port.grpc={free_port()}" for role in ("master", "volume", "filer", "s3")]

    def has_bucket() -> bool:
        seaweed.request("PUT")
        return True

    with running(command, directory / "log", has_bucket, cwd=directory):
        for _ in range(2):  # its second write stalls until it has been up for a while
            seaweed.request("PUT", "ready", b"ready")
        yield seaweed
