"""The man page and the shell completion agree with the program's own help."""

import re
import shlex
import subprocess

from tests.support.paths import ASHLAR, ROOT
from tests.support.server import program_environment, run_ashlar

OPTION = re.compile(r"--[a-z][a-z-]+")


def commands():
    return re.findall(r"^  ([a-z-]+) ", run_ashlar("--help").stdout, re.MULTILINE)


def complete(*words):
    line = [str(ASHLAR), *words]
    script = f"""
        source packaging/ashlar.bash
        COMP_WORDS=({shlex.join(line)}) COMP_CWORD={len(words)}
        _ashlar {shlex.join([line[0], line[-1], line[-2]])}
        echo "${{COMPREPLY[@]}}"
    """
    return subprocess.check_output(["bash", "-c", script], cwd=ROOT, env=program_environment({}), text=True).split()


def test_the_man_page_has_every_command_and_option():
    page = (ROOT / "packaging/ashlar.1").read_text().replace("\\-", "-")
    assert re.findall(r"^\.SS (\S+)", page, re.MULTILINE) == commands()
    options = {option for command in commands() for option in OPTION.findall(run_ashlar(command, "--help").stdout)}
    assert set(OPTION.findall(page)) == options | {"--help", "--version"}


def test_completion():
    assert complete("s") == ["serve", "sql"]
    assert complete("serve", "--tls") == ["--tls-cert", "--tls-key"]
    assert complete("sql", "--format", "") == ["table", "csv", "json"]
    assert complete("serve", "--data", "") == []
    assert complete("nonsense", "--x") == []


def test_the_changelog_starts_with_this_version():
    version = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert run_ashlar("--version").stdout == f"ashlar {version}\n"
