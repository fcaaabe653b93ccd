"""A private ODBC configuration, so that the user's own files are neither read nor written."""

import os
from collections.abc import Mapping
from pathlib import Path

from tests.support.paths import DRIVER


def use_private_configuration(directory: Path) -> None:
    """Registers the built driver as "Ashlar" for this process and its children.

    unixODBC reads the variables once, so this must come before the first connection.
    """
    (directory / "odbcinst.ini").write_text(f"[Ashlar]\nDriver = {DRIVER}\nThreading = 0\n")
    (directory / "odbc.ini").write_text("")
    os.environ.update(ODBCSYSINI=str(directory), ODBCINSTINI="odbcinst.ini", ODBCINI=str(directory / "odbc.ini"))


def add_dsn(name: str, keys: Mapping[str, object]) -> None:
    """unixODBC caches what it has read, so give each DSN a new name."""
    with open(os.environ["ODBCINI"], "a", encoding="utf-8") as file:
        file.write(f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items()))


def connection_string(keys: Mapping[str, object]) -> str:
    def quoted(value: str) -> str:
        return "{" + value.replace("}", "}}") + "}" if set(value) & set(";{} ") else value

    return ";".join(f"{key}={quoted(str(value))}" for key, value in keys.items())


def sql_text(value: object) -> str:
    """A path or other text as a SQL string literal."""
    return "'" + str(value).replace("'", "''") + "'"


def read_statements(path: Path) -> list[str]:
    """The statements of a SQL file in which each ends with a semicolon at the end of a line."""
    return [statement.strip() for statement in path.read_text(encoding="utf-8").split(";\n") if statement.strip()]
