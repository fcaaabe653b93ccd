"""The benchmarks' data: a schema, and one CSV file a table, generated on first use."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.odbc import read_statements, sql_text
from tests.support.paths import BUILD

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Dataset:
    name: str
    scale: float
    work: Path
    has_header: bool

    @property
    def label(self) -> str:
        return f"{self.name}_{self.scale:g}".replace(".", "_")

    @property
    def folder(self) -> Path:
        return self.work / self.label

    @property
    def csv_folder(self) -> Path:
        return self.folder / "csv"

    def definitions(self) -> list[str]:
        return read_statements(DATA / f"{self.name}.sql")

    def files(self) -> list[Path]:
        return sorted(self.csv_folder.iterdir())

    def load_statements(self) -> list[str]:
        """SQL that both engines accept."""
        options = f"FORMAT csv, HEADER {str(self.has_header).lower()}, DELIMITER ','"
        copies = [f"COPY {file.stem} FROM {sql_text(file)} ({options})" for file in self.files()]
        return self.definitions() + copies

    def generate(self, command: Sequence[str | Path]) -> None:
        """Runs the command with a folder as its last argument, unless an earlier run finished."""
        if self.csv_folder.exists():
            return
        print(f"Generating {self.csv_folder}")
        unfinished = self.folder / "csv.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        subprocess.run([*command, unfinished], check=True)
        unfinished.rename(self.csv_folder)


def ssb(options: argparse.Namespace) -> Dataset:
    dataset = Dataset("ssb", options.scale, options.work, has_header=False)
    dataset.generate([BUILD / "bench" / "data" / "generate_ssb", str(options.scale)])
    return dataset


def tpch(options: argparse.Namespace) -> Dataset:
    dataset = Dataset("tpch", options.scale, options.work, has_header=True)
    dataset.generate(["tpchgen-cli", "csv", "--quiet", "--scale-factor", str(options.scale), "--output-dir"])
    return dataset


def weblog(options: argparse.Namespace) -> Dataset:
    dataset = Dataset("weblog", options.scale, options.work, has_header=False)
    dataset.generate([BUILD / "bench" / "data" / "generate_weblog", str(options.scale)])
    return dataset


def width(work: Path, scale: float) -> Dataset:
    dataset = Dataset("width", scale, work, has_header=False)
    dataset.generate([sys.executable, DATA / "generate_width.py", str(scale)])
    return dataset
