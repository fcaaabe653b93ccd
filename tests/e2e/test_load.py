"""`ashlar load`: uploads from the client's machine."""

from tests.support.queries import rows


def test_several_files_load_together_or_not_at_all(project, db, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second one.tsv"
    first.write_text("code,amount\n007,1\n")
    second.write_text("AMOUNT\tCode\n2\t008\nx\t009\n")
    failed = project.ashlar("load", "sales", first, second, "--create")
    assert failed.returncode == 1
    assert f"{second}, line 3, column amount: 'x'" in failed.stderr
    assert not list(db.cursor().tables(table="SALES"))

    loaded = project.ashlar("load", "sales", first, second, "--create", "--rejects", "bad")
    assert loaded.stdout == "Loaded 2 rows into sales, and rejected 1.\n"
    assert rows(db, "SELECT * FROM sales ORDER BY 1") == [("007", 1), ("008", 2)]


def test_replace_swaps_rows_in_one_commit(project, db):
    db.execute("CREATE TABLE t (kind VARCHAR, n INTEGER); INSERT INTO t VALUES ('a', 1), ('b', 2)")
    assert project.ashlar("load", "t", "-", "--replace", stdin="a,bad\n").returncode == 1
    assert project.ashlar("load", "t", "-", "--replace", "--where", "kind = 'a'", stdin="a,3\n").returncode == 0
    assert rows(db, "SELECT * FROM t ORDER BY 1") == [("a", 3), ("b", 2)]
    assert project.ashlar("load", "t", "-", "--replace", "--columns", "n,kind", stdin="4,c\n").returncode == 0
    assert rows(db, "SELECT * FROM t") == [("c", 4)]


def test_a_partial_reload_refuses_rows_that_it_would_not_replace_next_time(project, db):
    db.execute("CREATE TABLE t (kind VARCHAR, n INTEGER); INSERT INTO t VALUES ('a', 1), ('b', 2), (NULL, 3)")
    done = project.ashlar("load", "t", "-", "--replace", "--where", "kind = 'a' -- today", stdin="a,4\nb,5\n,6\n")
    assert "[44000] 2 of the new rows" in done.stderr
    assert rows(db, "SELECT n FROM t ORDER BY n") == [(1,), (2,), (3,)]


def test_header_options(project, db):
    db.execute('CREATE TABLE "my table" (a VARCHAR, b VARCHAR)')
    project.ashlar("load", "my table", "-", "--no-header", stdin="a,b\n")
    project.ashlar("load", "my table", "-", "--header", stdin="first,second\nc,d\n")
    assert rows(db, 'SELECT * FROM "my table" ORDER BY 1') == [("a", "b"), ("c", "d")]


def test_extra_columns_are_named_and_left_out(project, db):
    db.execute("CREATE TABLE t (a INTEGER, b INTEGER)")
    assert "the table lacks: Remarks" in project.ashlar("load", "t", "-", stdin="b,Remarks,a\n2,x,1\n").stderr
    assert "42S22" in project.ashlar("load", "t", "-", "--header", stdin="bb,Remarks,a\n2,x,1\n").stderr
    assert "is empty" in project.ashlar("load", "t", "-", "--replace", stdin="").stderr
    assert "the table lacks: c" in project.ashlar("load", "t", "-", stdin='{"a": 3, "b": 4}\n{"c": 0, "a": 5}').stderr
    assert "IGNORE_EXTRA" in project.ashlar("load", "t", "-", stdin='{"a": 3, "bb": 4}').stderr
    assert rows(db, "SELECT * FROM t ORDER BY a") == [(1, 2), (3, 4), (5, None)]


def test_mistakes_are_named(project, tmp_path):
    assert "cannot open" in project.ashlar("load", "t", tmp_path / "absent.csv").stderr
    assert "42S02" in project.ashlar("load", "t", "-", stdin="1\n").stderr
    misused = project.ashlar("load", "t", "-", "--where", "a = 1")
    assert misused.returncode == 2 and "needs --replace" in misused.stderr
