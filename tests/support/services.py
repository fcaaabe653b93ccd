"""PostgreSQL, Trino and Spark on loopback, as sources. Each keeps all its files in a folder of its own."""

from __future__ import annotations

import getpass
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyodbc

from tests.support import odbc
from tests.support.paths import ROOT
from tests.support.server import HOST, PATIENCE_SECONDS, free_port

SERVICES = Path(os.environ.get("ASHLAR_SERVICES") or ROOT / "build" / "services")
QUICK_START = "-XX:TieredStopAtLevel=1"
SMALL_JVM = f"{QUICK_START} -XX:+UseSerialGC"


def wait_until(is_ready: Callable[[], object], process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + 2 * PATIENCE_SECONDS
    while True:
        try:
            if is_ready():
                return
        except (OSError, TrinoError, pyodbc.Error):
            pass
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"the service did not start; its log ends:\n{log.read_text(errors='replace')[-4000:]}")
        time.sleep(0.2)


@contextmanager
def running(
    command: Sequence[object], log: Path, is_ready: Callable[[], object], stop: int = signal.SIGKILL, **options: Any
) -> Iterator[None]:
    """Runs the command in a process group of its own, which gets the signal `stop` at the end."""
    with log.open("ab") as file:
        words = [str(word) for word in command]
        process = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True, **options
        )
    try:
        wait_until(is_ready, process, log)
        yield
    finally:
        if process.poll() is None:
            os.killpg(process.pid, stop)
        process.wait()


def write_properties(path: Path, properties: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


@dataclass
class Postgres:
    dsn: str
    user = "reader"
    password = "staple-battery-horse"

    @property
    def source(self) -> str:
        """What follows FROM in CREATE SOURCE, without its closing bracket."""
        return f"ODBC (DSN '{self.dsn}', USER '{self.user}', PASSWORD '{self.password}'"

    def connect(self) -> pyodbc.Connection:
        return pyodbc.connect(f"DSN={self.dsn};UID={self.user};PWD={self.password}", autocommit=True)


@contextmanager
def start_postgres() -> Iterator[Postgres]:
    """Its text sorts by English rules, not by bytes. PostgreSQL refuses to run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    account: dict[str, Any] = {"user": "postgres"} if os.geteuid() == 0 else {}
    port = free_port()
    postgres = Postgres(f"postgres_{port}")
    driver = odbc_driver("psqlodbcw.so")
    odbc.add_dsn(postgres.dsn, {"Driver": driver, "Servername": HOST, "Port": port, "Database": "postgres"})
    with tempfile.TemporaryDirectory(prefix="ashlar-postgres-") as name:
        directory = Path(name)
        (directory / "password").write_text(postgres.password)
        if account:
            shutil.chown(directory, **account)
        create = [
            f"{programs}/initdb",
            "--pgdata=data",
            f"--username={postgres.user}",
            "--pwfile=password",
            "--no-sync",
        ]
        create += [
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--locale-provider=icu",
            "--icu-locale=en",
        ]
        subprocess.run(create, cwd=directory, check=True, stdout=subprocess.DEVNULL, **account)
        command = [programs / "postgres", "-D", "data", "-h", HOST, "-p", port, "-k", "", "-F", "-c", "jit=off"]
        with running(command, directory / "log", postgres.connect, signal.SIGQUIT, cwd=directory, **account):
            yield postgres


def odbc_driver(name: str) -> Path:
    return next(Path("/usr/lib").glob(f"*/odbc/{name}"))


@contextmanager
def start_mariadb(directory: Path) -> Iterator[str]:
    """Gives a DSN, which needs no login and has the empty database `test`."""
    port = free_port()
    dsn = f"mariadb_{port}"
    odbc.add_dsn(dsn, {"Driver": odbc_driver("libmaodbc.so"), "Server": HOST, "Port": port, "Database": "test"})
    (directory / "data" / "test").mkdir(parents=True)
    command = ["/usr/sbin/mariadbd", "--no-defaults", f"--datadir={directory}/data", f"--socket={directory}/socket"]
    command += [f"--bind-address={HOST}", f"--port={port}", "--skip-grant-tables", f"--user={getpass.getuser()}"]
    command += ["--character-set-server=utf8mb4", "--innodb-log-file-size=4M"]
    with running(command, directory / "log", lambda: pyodbc.connect(f"DSN={dsn}")):
        yield dsn


class TrinoError(Exception):
    """Trino refused a statement."""


@dataclass
class Trino:
    """Its catalogs are `tpch`, and `memory` for tables of the tests' own."""

    url: str

    def source(self, catalog: str) -> str:
        """What follows FROM in CREATE SOURCE, without its closing bracket."""
        return f"TRINO (URL '{self.url}', CATALOG '{catalog}', USER 'ashlar'"

    def execute(self, sql: str) -> list[list[Any]]:
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        client.addheaders = [("X-Trino-User", "tests")]
        page = json.load(client.open(f"{self.url}/v1/statement", sql.encode()))
        found = []
        while True:
            if "error" in page:
                raise TrinoError(page["error"]["message"])
            found += page.get("data", [])
            if "nextUri" not in page:
                return found
            page = json.load(client.open(page["nextUri"]))


@contextmanager
def start_trino(directory: Path, java_options: Sequence[str] = (QUICK_START,)) -> Iterator[Trino]:
    """Uses the one that ASHLAR_TRINO_URL names, if that is set."""
    if url := os.environ.get("ASHLAR_TRINO_URL"):
        yield Trino(url)
        return
    prefix, etc, port = SERVICES / "trino-server", directory / "etc", free_port()
    home, trino = prefix / "opt" / "trino-server", Trino(f"http://{HOST}:{port}")
    (directory / "plugins").mkdir()
    for catalog in ("tpch", "memory"):
        (directory / "plugins" / catalog).symlink_to(home / "plugin" / catalog)
    write_properties(
        etc / "catalog" / "memory.properties", {"connector.name": "memory", "memory.max-data-per-node": "512MB"}
    )
    tpch = {"connector.name": "tpch", "tpch.column-naming": "STANDARD", "tpch.double-type-mapping": "DECIMAL"}
    write_properties(etc / "catalog" / "tpch.properties", tpch)
    node = {"environment": "test", "id": "only", "data-dir": directory, "bind-ip": HOST, "internal-address": HOST}
    write_properties(etc / "node.properties", {f"node.{key}": value for key, value in node.items()})
    settings = {"coordinator": "true", "node-scheduler.include-coordinator": "true", "http-server.http.port": port}
    write_properties(
        etc / "config.properties", {**settings, "discovery.uri": trino.url, "plugin.dir": directory / "plugins"}
    )
    (etc / "jvm.config").write_text("\n".join(["-Xmx2G", "-Djdk.attach.allowAttachSelf=true", *java_options]))
    command = ["python3", home / "bin" / "launcher.py", "run", "--etc-dir", etc]
    environment = {**os.environ, "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    with running(command, directory / "log", lambda: trino.execute("SELECT * FROM tpch.tiny.region"), env=environment):
        yield trino


@dataclass
class Spark:
    """A standalone master with two workers, and a Hive catalog that one launcher at a time may use."""

    launcher: list[str]
    master_url: str

    def execute(self, script: str) -> list[str]:
        """The lines that the statements print."""
        done = subprocess.run([*self.launcher, "-e", script], capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise RuntimeError(done.stderr[-4000:])
        return done.stdout.splitlines()

    def status(self) -> Any:
        return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{self.master_url}/json/"))


@contextmanager
def start_spark(directory: Path) -> Iterator[Spark]:
    home = next((SERVICES / "pyspark").glob("lib/python3*/site-packages/pyspark"))
    port, page_port = free_port(), free_port()
    master = f"spark://{HOST}:{port}"
    settings = {
        "spark.master": master,
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.driver.host": HOST,
        "spark.driver.bindAddress": HOST,
        "spark.driver.extraJavaOptions": f"{SMALL_JVM} -Dderby.system.home={directory}",
        "spark.executor.extraJavaOptions": SMALL_JVM,
        "spark.executor.memory": "512m",
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.warehouse.dir": directory / "warehouse",
        "spark.local.dir": directory / "scratch",
    }
    write_properties(directory / "spark-defaults.conf", settings)
    variables = {"SPARK_HOME": home, "SPARK_CONF_DIR": directory, "SPARK_LOCAL_IP": HOST, "SPARK_SCALA_VERSION": "2.13"}
    env = ["env", *(f"{key}={value}" for key, value in variables.items())]
    spark = Spark([*env, f"{home}/bin/spark-sql"], f"http://{HOST}:{page_port}")
    daemon = [
        *env,
        f"SPARK_DAEMON_JAVA_OPTS={SMALL_JVM} -Dspark.master.rest.enabled=false",
        home / "bin" / "spark-class",
    ]
    with ExitStack() as services:
        command = [*daemon, "org.apache.spark.deploy.master.Master", "-h", HOST, "-p", port, "--webui-port", page_port]
        services.enter_context(running(command, directory / "master.log", spark.status))
        for count in (1, 2):
            command = [*daemon, "org.apache.spark.deploy.worker.Worker", "-h", HOST, "-c", 1, "-m", "1g"]
            command += ["-d", directory / f"worker{count}", "--webui-port", free_port(), master]

            def has_joined(count: int = count) -> bool:
                return bool(spark.status()["aliveworkers"] == count)

            services.enter_context(running(command, directory / f"worker{count}.log", has_joined))
        yield spark
