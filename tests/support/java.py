"""Java clients, with their jars from Maven Central."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from tests.support.paths import ROOT

JARS = ROOT / "build" / "jars"
OPTIONS = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Duser.timezone=UTC", "-XX:TieredStopAtLevel=1"]


def maven_jar(group: str, name: str, version: str, classifier: str = "") -> Path:
    jar = JARS / ("-".join(filter(None, [name, version, classifier])) + ".jar")
    if not jar.exists():
        artifact = f"-Dartifact={group}:{name}:{version}" + (f":jar:{classifier}" if classifier else "")
        subprocess.run(["mvn", "-q", "-B", "dependency:copy", artifact, f"-DoutputDirectory={JARS}"], check=True)
    return jar


def avatica_jars() -> list[Path]:
    return [maven_jar("org.apache.calcite.avatica", "avatica", "1.27.0"), maven_jar("org.slf4j", "slf4j-api", "1.7.36")]


def kylin_jars(version: str) -> list[Path]:
    return [maven_jar("org.apache.kylin", "kylin-jdbc", version), maven_jar("javax.xml.bind", "jaxb-api", "2.3.1")]


def run_java(jars: Iterable[Path], *arguments: str | Path, stdin: str = "") -> str:
    """The output of a main class or a source file, which must succeed."""
    command = ["java", *OPTIONS, "-cp", ":".join(map(str, jars)), *arguments]
    done = subprocess.run(command, input=stdin.encode(), capture_output=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()
