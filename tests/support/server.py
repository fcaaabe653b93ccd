"""A real `ashlar serve` on loopback, and the clients that talk to it."""

from __future__ import annotations

import http.client
import os
import socket
import ssl
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyodbc

from tests.support.odbc import connection_string
from tests.support.paths import ASHLAR

HOST = "127.0.0.1"
DEFAULT_PASSWORD = "correct-horse-battery"
PATIENCE_SECONDS = 120

pyodbc.pooling = False  # a new connection must not inherit an old one's state


class ServerError(Exception):
    """The server did not start, or did not end cleanly."""


class IsqlError(Exception):
    """isql reported a failure."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def program_environment(extra: Mapping[str, str]) -> dict[str, str]:
    """Python needs these two variables to load a sanitized driver; they would hide the program's own leaks."""
    return {name: value for name, value in os.environ.items() if name not in ("LD_PRELOAD", "ASAN_OPTIONS")} | {**extra}


def run_ashlar(
    *arguments: object, env: Mapping[str, str] | None = None, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """Runs the program with exactly these arguments. The caller checks the exit status."""
    return subprocess.run(
        [ASHLAR, *map(str, arguments)],
        env=program_environment(env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
        check=False,
    )


@dataclass
class Project:
    """One project on a running server, as ADMIN. Keyword arguments add or replace connection-string keys."""

    port: int
    password: str
    name: str = "default"

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def keys(self, **keys: object) -> dict[str, object]:
        login = {"Project": self.name, "UID": "ADMIN", "PWD": self.password}
        merged = {"Driver": "Ashlar", "Server": HOST, "Port": self.port, **login, **keys}
        return {key: value for key, value in merged.items() if value is not None}

    def connection_string(self, **keys: object) -> str:
        return connection_string(self.keys(**keys))

    def connect(self, autocommit: bool = True, **keys: object) -> pyodbc.Connection:
        return pyodbc.connect(self.connection_string(**keys), autocommit=autocommit)

    def execute(self, *statements: str) -> None:
        connection = self.connect()
        try:
            for statement in statements:
                connection.execute(statement)
        finally:
            connection.close()

    def create_project(self, name: str) -> Project:
        self.execute(f"CREATE PROJECT {name}")
        return Project(self.port, self.password, name)

    def isql(self, *statements: str, options: Sequence[str] = ("-3", "-d,", "-L5000"), **keys: object) -> list[str]:
        """The lines that isql prints for these statements."""
        done = subprocess.run(
            ["isql", "-b", "-v", *options, "-k", self.connection_string(**keys)],
            input="".join(statement.replace("\n", " ") + "\n" for statement in statements),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        if done.returncode or "[ISQL]ERROR" in done.stdout:  # isql exits with 0 after a failed statement
            raise IsqlError(done.stdout)
        return done.stdout.splitlines()

    def ashlar(self, command: str, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs a client command, such as `sql` or `load`, logged in to this project."""
        login = ("--url", self.url, "--project", self.name, "--user", "ADMIN")
        return run_ashlar(command, *login, *arguments, env={"ASHLAR_PASSWORD": self.password}, stdin=stdin)


class Server(Project):
    """A server process with all its files under `directory`. As a Project, it is its project `default`.

    `args`, `env` and `config` may be changed between starts; the port stays.
    """

    def __init__(
        self,
        directory: Path,
        *,
        args: Sequence[object] = (),
        env: Mapping[str, str] | None = None,
        config: Mapping[str, object] | None = None,
        import_dirs: Sequence[Path] = (),
        password: str = DEFAULT_PASSWORD,
        port: int | None = None,
        program: Path = ASHLAR,
    ) -> None:
        super().__init__(port or free_port(), password)
        self.program = program
        self.directory = directory
        self.data_dir = directory / "data"
        self.import_dir = directory / "import"
        self.export_dir = directory / "export"
        self.log_path = directory / "server.log"
        self.args = list(args)
        self.env = {"ASHLAR_ADMIN_PASSWORD": password, **(env or {})}
        self.config = dict(config or {})
        self.import_dirs = [self.import_dir, *import_dirs]
        self.process: subprocess.Popen[bytes] | None = None
        self.import_dir.mkdir(parents=True, exist_ok=True)
        self.export_dir.mkdir(exist_ok=True)

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def cpu_seconds(self) -> float:
        user, system = self.process_file("stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def memory(self, field: str) -> int:
        """The bytes that a field of the process's status gives, such as RssAnon or VmHWM."""
        return 1024 * int(self.process_file("status").read_text().partition(f"{field}:")[2].split()[0])

    def process_file(self, name: str) -> Path:
        assert self.process
        return Path(f"/proc/{self.process.pid}/{name}")

    def start(self) -> None:
        """Returns once the server is ready."""
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self._command(),
                env=program_environment(self.env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_ready():
            if not self.running or time.monotonic() > deadline:
                self.kill()
                raise self._error("did not start")
            time.sleep(0.01)

    def stop(self) -> None:
        """Sends SIGTERM and expects exit status 0, which also catches an earlier crash or a sanitizer's report."""
        if self.process is None:
            return
        self.process.terminate()
        try:
            status = self.process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise self._error("ignored SIGTERM") from None
        finally:
            self.kill()
        if status != 0:
            raise self._error(f"ended with status {status}")

    def kill(self) -> None:
        """kill -9."""
        process, self.process = self.process, None
        if process is not None:
            process.kill()
            process.wait()

    def restart(self, kill: bool = False) -> None:
        if kill:
            self.kill()
        self.stop()
        self.start()

    def _command(self) -> list[str]:
        command: list[object] = [self.program, "serve", "--data", self.data_dir, "--listen", f"{HOST}:{self.port}"]
        command += ["--export-dir", self.export_dir]
        for directory in self.import_dirs:
            command += ["--import-dir", directory]
        if self.config:
            path = self.directory / "ashlar.conf"
            path.write_text("".join(f"{key} = {value}\n" for key, value in self.config.items()))
            command += ["--config", path]
        return [str(word) for word in command + self.args]

    def _is_ready(self) -> bool:
        probe = http.client.HTTPConnection(HOST, self.port, timeout=5)
        if "--tls-cert" in self.args:
            # This sends no secret, and some tests serve a bad certificate on purpose.
            context = ssl.create_default_context()
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            probe = http.client.HTTPSConnection(HOST, self.port, timeout=5, context=context)
        try:
            probe.request("GET", "/healthz")
            return probe.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            probe.close()

    def _error(self, what: str) -> ServerError:
        return ServerError(f"the server {what}; its log ends:\n{self.log()[-6000:]}")
