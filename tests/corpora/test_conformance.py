"""Runs the SQL conformance corpus with its own runner. Families are gated apart, as one holds most of the cases."""

import subprocess
import sys

import pytest

MINIMUM_PASS_RATE = 0.995


@pytest.mark.parametrize("family", ["kylin", "tdvt", "calcite", "slt"])
def test_family(corpora, start_server, family):
    folder = corpora / "sql"
    options = ["--connect", start_server().connection_string(), "--min-pass", str(MINIMUM_PASS_RATE)]
    done = subprocess.run(
        [sys.executable, folder / "run.py", *options, *sorted(folder.glob(f"{family}*"))], check=False
    )
    assert done.returncode == 0


@pytest.mark.parametrize("suite", ["kylin5", "kylin3", "tdvt"])
def test_accelerated(corpora, start_server, suite):
    folder = corpora / "sql"
    options = ["--connect", start_server().connection_string(), "--accelerate", "--min-indexed", "0.9"]
    done = subprocess.run([sys.executable, folder / "run.py", *options, folder / suite], check=False)
    assert done.returncode == 0
