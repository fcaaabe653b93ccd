"""No spreadsheet runs exported text, and it still loads back exactly."""

import csv
import itertools
import zipfile

import pytest

from tests.support.queries import fails, rows
from tests.support.workloads import numbers

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r\n=1", '=LEN("a,b")', "-it's"]
HARMLESS = ["-", "-5", "+1.5", "a=1", "it's", "\\N", "<&>]]>", "_x0041_", "a\x01\ufffe", "a;=1", "😀"]
MIXTURES = ["".join(letters) for size in range(1, 5) for letters in itertools.product("'=-1 \"", repeat=size)]


def fill(db, texts):
    db.execute('CREATE TABLE t (n INTEGER, "=s" VARCHAR); CREATE TABLE copied (n INTEGER, "=s" VARCHAR)')
    cursor = db.cursor()
    cursor.fast_executemany = True
    cursor.executemany("INSERT INTO t VALUES (?, ?)", list(enumerate(texts, -3)))


def export(db, server, import_dir, extension, options="", query="SELECT * FROM t ORDER BY n"):
    name = f"{import_dir.name}.{extension}"
    db.execute(f"COPY ({query}) TO '{name}' {options}")
    return (server.export_dir / name).rename(import_dir / name)


def texts_in(path):
    with path.open(newline="", encoding="utf-8") as file:
        return [row[1] for row in csv.reader(file)]


def test_csv_guards_formulas_and_nothing_else(db, server, import_dir):
    fill(db, FORMULAS + HARMLESS)
    path = export(db, server, import_dir, "csv")
    assert texts_in(path) == ["'=s", *("'" + text.replace("'", "''") for text in FORMULAS), *HARMLESS]
    assert '\n-3,"\'=1+1"\n' in path.read_text() and '"a;=1"' in path.read_text()
    assert texts_in(export(db, server, import_dir, "csv", "(RAW_TEXT)")) == ["=s", *FORMULAS, *HARMLESS]


@pytest.mark.parametrize(("extension", "options"), [("csv", ""), ("tsv", ""), ("csv", "(RAW_TEXT)"), ("xlsx", "")])
def test_any_text_loads_back(db, server, import_dir, extension, options):
    fill(db, FORMULAS + HARMLESS + MIXTURES + ["", "\x1d01\x1d\x1d", "a\x1eb\x1f"])
    db.execute(f"COPY copied FROM '{export(db, server, import_dir, extension, options)}' {options}")
    assert rows(db, "SELECT * FROM copied ORDER BY n") == rows(db, "SELECT * FROM t ORDER BY n")


@pytest.mark.parametrize(("flags", "first"), [([], '-3,"\'=1+1"'), (["--raw-text"], "-3,=1+1")])
def test_the_command_line_does_the_same(project, db, tmp_path, flags, first):
    fill(db, [text for text in FORMULAS + HARMLESS + MIXTURES if "\r" not in text])
    db.execute("INSERT INTO t VALUES (NULL, NULL)")
    text = project.ashlar("sql", "--format", "csv", *flags, "-c", "SELECT * FROM t ORDER BY n").stdout
    assert text.splitlines()[1] == first
    (tmp_path / "t.csv").write_text(text)
    assert project.ashlar("load", "copied", tmp_path / "t.csv", *flags).returncode == 0
    assert rows(db, "SELECT * FROM copied ORDER BY n") == rows(db, "SELECT * FROM t ORDER BY n")


def test_other_peoples_apostrophes_stay(db, import_dir):
    texts = ["'-'", "'@ann, hello'", "'=it's", "'-5", "'tis"]
    (import_dir / "t.csv").write_text("".join(f'{n},"{text}"\n' for n, text in enumerate(texts)) + "9,'=1\n")
    db.execute(f"CREATE TABLE t (n INTEGER, s VARCHAR); COPY t FROM '{import_dir}/t.csv'")
    assert [text for (text,) in rows(db, "SELECT s FROM t ORDER BY n")] == [*texts, "'=1"]


def test_a_workbook_has_no_formula_and_refuses_what_excel_would_cut(db, server, import_dir):
    fill(db, FORMULAS)
    sheet = zipfile.ZipFile(export(db, server, import_dir, "xlsx")).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and sheet.count(b"inlineStr") == len(FORMULAS) + 2
    export(db, server, import_dir, "xlsx", query="SELECT REPEAT('é', 32767)").unlink()
    with fails("54001", "row 2, column LONG"):
        export(db, server, import_dir, "xlsx", query="SELECT REPEAT('😀', 16384) AS long")
    with fails("22023", "only for CSV"):
        export(db, server, import_dir, "xlsx", "(NULL 'none')")
    with fails("54001", "1048576 rows"):
        export(db, server, import_dir, "xlsx", query=f"SELECT CAST(NULL AS INTEGER) FROM {numbers(1 << 20)}")
    assert not list(server.export_dir.glob(f"{import_dir.name}*"))
