"""At a small scale, every benchmark query gives DuckDB's answer, and every SSB query finds its index."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support.paths import ROOT


@pytest.mark.parametrize("suite", ["ssb", "tpch"])
def test_answers_equal_duckdb(suite, tmp_path):
    pytest.importorskip("duckdb")
    if suite == "tpch" and not shutil.which("tpchgen-cli"):
        pytest.skip("tpchgen-cli is not installed")
    command = [sys.executable, "-m", "bench", suite, "--scale=0.03", "--runs=1", "--seed=1", f"--work={tmp_path}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "geometric mean" in done.stdout
    assert "no index was used" not in done.stdout


def test_recommended_indexes_serve_the_dashboard(tmp_path):
    pytest.importorskip("duckdb")
    command = [sys.executable, "-m", "bench", "dashboard", "--scale=0.03", "--runs=1", "--seed=1", f"--work={tmp_path}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "queries use an index" in done.stdout


def test_all_gathers_the_figures_of_a_width_run_whose_answers_agree(tmp_path):
    pytest.importorskip("duckdb")
    chart = tmp_path / "chart.svg"
    options = ["--suites=width,weblog", "--scale=0.003", "--runs=1", f"--work={tmp_path}", f"--chart={chart}"]
    command = [sys.executable, "-m", "bench", "all", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    last_table = done.stdout.rpartition("\nWork ")[2].splitlines()[1:]
    assert [line.split()[-1] in ("met", "missed") for line in last_table] == [True] * 3
    assert "Web log, no index" in ElementTree.parse(chart).getroot().itertext()
