"""COPY: files as people save them, bad files, and the paths that SQL may use."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from tests.support.queries import fails, rows, scalar

TABLE = "CREATE TABLE t (id INTEGER NOT NULL, full_name VARCHAR(12), amount DECIMAL(10,2), sold_on DATE)"
EXPECTED = [(1, "Zoë, A", Decimal("1234.50"), date(2024, 3, 25)), (2, None, Decimal("-7.00"), date(2024, 4, 3))]
PLAIN = 'id,full_name,amount,sold_on\n1,"Zoë, A",1234.50,2024-03-25\n2,,-7,2024-04-03\n'

SAVED = {
    "plain": PLAIN,
    "no header": PLAIN.split("\n", 1)[1],
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n").rstrip(),
    "old mac": PLAIN.replace("\n", "\r"),
    "trailing delimiter": PLAIN.replace("\n", ",\n"),
    "title and empty rows": "Sales report,,,\n\n" + PLAIN.replace("\n2", "\n,,,\n  \n2") + "\n\n",
    "german": "sep=;\nID;Full Name;Amount;Sold-On\n1;Zoë, A;1.234,50;25.03.2024\n2;;-7,00;03.04.2024\n",
    "american": '1,"Zoë, A","$1,234.50",3/25/2024\n2,,(7.00),4/3/2024\n',
    "british": "1\tZoë, A\t1,234.50\t25/03/2024\n2\t\\N\t-7\t3/4/24\n",
    "hive": "1\x01Zoë, A\x011234.50\x012024-03-25\n2\x01\\N\x01-7\x012024-04-03\n",
    "month names": "1|Zoë, A|1 234.5|March 25th, 2024|\n2||7-|03-Apr-24|\n",
    "another order": 'sold_on,AMOUNT, id ,full_name\n20240325,1234.5,1.0,"Zoë, A"\n2024/4/3 00:00:00,-7e0,2,\n',
    "typed with spaces": 'id, full_name, amount, sold_on\n1, "Zoë, A", 1234.50, 2024-03-25\n2, , -7, 2024-04-03\n',
    "spaces, but not before quotes": 'id, full_name, amount, sold_on\n1,"Zoë, A", 1234.50, 2024-03-25\n2, , -7, 2024-04-03',
    "all in quotes, and padded": '"id","full_name","amount","sold_on"\n"1","Zoë, A","1234.50","2024-03-25"\n'
    '"2",,"-7","2024-04-03"\n"","","",""\n',
    "a row of units": PLAIN.replace("\n1", "\n-,,EUR,(ISO)\n1"),
    "row numbers": ',id,full_name,amount,sold_on\n0,1,"Zoë, A",1234.50,2024-03-25\n1,2,,-7,2024-04-03\n',
    "json lines": '{"id":1,"full_name":"Zo\\u00eb, A","amount":1234.5,"sold_on":"2024-03-25"}\n\n'
    '{ "Sold_On": "2024-04-03", "amount": "-7", "id": 2 }',
}


@pytest.fixture
def copy(db, import_dir):
    def run(content, options="", table="t"):
        path = import_dir / "rows.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return db.execute(f"COPY {table} FROM '{path}' {f'({options})' if options else ''}")

    db.execute(TABLE)
    return run


@pytest.mark.parametrize("way", SAVED)
def test_ordinary_files_load(db, copy, way):
    assert copy(SAVED[way]).rowcount == 2
    assert rows(db, "SELECT * FROM t ORDER BY id") == EXPECTED


def test_compressed_and_encoded_files(db, copy):
    data = PLAIN.encode("utf-16")
    copy(gzip.compress(data[:31]) + gzip.compress(data[31:]), "ENCODING 'utf-16'")
    assert rows(db, "SELECT * FROM t ORDER BY id") == EXPECTED
    with fails("22000", "cut short"):
        copy(gzip.compress(PLAIN.encode())[:-5])
    with fails("22021", "line 2: the text is not UTF-8"):
        copy(PLAIN.encode("latin-1"))


@pytest.mark.parametrize(
    ("row", "sqlstate", "message"),
    [
        ("x,a,1,2024-01-01", "22018", "line 4, column ID: 'x' is not a valid INTEGER"),
        ("1.5,a,1,2024-01-01", "22018", "has a fraction"),
        ("2147483648,a,1,2024-01-01", "22003", "'2147483648' is out of range"),
        (",a,1,2024-01-01", "23000", "line 4, column ID"),
        ("3,thirteen char,1,2024-01-01", "22001", "column FULL_NAME: 'thirteen char'"),
        ("3,a,123456789.00,2024-01-01", "22003", "column AMOUNT"),
        ('3,a,"1,23.4",2024-01-01', "22018", "column AMOUNT"),
        ("3,a,1,2023-02-29", "22007", "'2023-02-29'"),
        ("3,a,1,2024-01-01 10:00", "22008", "time of day"),
        ("3,a,1,03/04/2024", "22007", "DATE_ORDER"),
        ("3,a,1", "22000", "line 4: the row has 3 fields where 4 are expected"),
        ("3,a,1,2024-01-01,x", "22000", "5 fields"),
        ('3,"a"b,1,2024-01-01', "22000", "closing quote"),
        ('3,"a,1,2024-01-01', "22000", "line 4: a quote is never closed"),
    ],
)
def test_a_bad_row_loads_nothing(db, copy, row, sqlstate, message):
    with fails(sqlstate, message):
        copy(f"{PLAIN}{row}\n")
    assert scalar(db, "SELECT COUNT(*) FROM t") == 0


def test_options_settle_what_is_ambiguous(db, copy):
    with fails("22018", "DECIMAL_MARK"):
        copy("1;a;1.234;2024-01-01\n")
    copy("1;a;1.234;03/04/2024\n", "DECIMAL_MARK ',', DATE_ORDER dmy")
    assert rows(db, "SELECT amount, sold_on FROM t") == [(1234, date(2024, 4, 3))]
    with fails("22023", "no option DELIMETER"):
        copy(PLAIN, "DELIMETER ','")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,amount\n2.555,1.250\n", "has a fraction"),
        ("id\tamount\n2.555\t1\n", "has a fraction"),
        ('{"id": 2.555}\n', "has a fraction"),
        ('{"id": 2.555, "amount": "1,5"}\n', "has a fraction"),
        ("id;amount\n2,555;1\n", "DECIMAL_MARK"),
    ],
)
def test_a_fraction_is_not_made_whole_for_an_integer_column(copy, text, message):
    with fails("22018", message):
        copy(text)


@pytest.mark.parametrize(
    "text",
    [
        'id,amount\n"2,555",1.250\n',
        "id;amount\n2.555;1,250\n",
        "id;amount\n2,555;1.25\n",
        'id,amount\n2.555,"1,25"\n',
        '{"id": "2.555", "amount": 1.250}\n{"id": "1.000.000"}\n',
    ],
)
def test_thousands_are_read_where_the_file_bears_them_out(db, copy, text):
    copy(text)
    assert rows(db, "SELECT id, amount FROM t WHERE id < 1000000") == [(2555, Decimal("1.25"))]


def test_a_json_number_has_a_point_whatever_its_strings_have(db, copy):
    copy('{"a": "1,5", "b": 1.234}\n', "CREATE", "c")
    assert rows(db, "SELECT * FROM c") == [(Decimal("1.5"), Decimal("1.234"))]


@pytest.mark.parametrize("first", ["2.5", "1234567890123456789.5"])
def test_the_first_file_of_a_new_table_does_not_round_the_others(db, import_dir, first):
    (import_dir / "1.csv").write_text(f"x\n{first}\n")
    (import_dir / "2.csv").write_text("x\n3.50\n3.25\n")
    with fails("22003", "2.csv, line 3, column x: '3.25' has more decimals"):
        db.execute(f"COPY c FROM '{import_dir}' (CREATE)")
    db.execute(f"CREATE TABLE c (x DECIMAL(30, 1)); COPY c FROM '{import_dir}' (CREATE)")
    assert rows(db, f"SELECT x FROM c WHERE x <> {first} ORDER BY 1") == [(Decimal("3.3"),), (Decimal("3.5"),)]


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("下午3:00", 15), ("上午 12:00", 0), ("下午12:00", 12), ("午後3:00", 15), ("오후 3:00:00", 15), ("3:00 PM", 15)],
)
def test_the_half_of_the_day_may_come_before_the_time(db, copy, clock, hour):
    copy(f"moment,clock\n2024年3月25日 {clock},{clock}\n", "CREATE", "c")
    assert rows(db, "SELECT * FROM c") == [(datetime(2024, 3, 25, hour), time(hour))]


def test_hive_has_no_quoting(db, copy):
    copy('1\x01"A" or "B"\x01\\N\x01\\N\n')
    assert rows(db, "SELECT * FROM t") == [(1, '"A" or "B"', None, None)]


def test_quotes_tell_empty_text_from_null(db, copy):
    copy('1,"",,\n2,,"",NA\n3,"\\N",,\n4,5" disk,,\n5,"a\n""b""",,\n')
    assert rows(db, "SELECT full_name FROM t ORDER BY id") == [("",), (None,), ("\\N",), ('5" disk',), ('a\n"b"',)]


def test_a_large_file_is_cut_between_records(db, copy):
    count = 120_000
    text = "".join(f'{i},"a\n{i},""",{i}.25,03/04/2024\n' for i in range(count)) + "-1,,,25/12/2024\n"
    copy(text)
    totals = "SELECT COUNT(DISTINCT full_name), SUM(amount), MIN(sold_on) FROM t"
    assert rows(db, totals) == [(count, count * (count - 1) // 2 + count // 4, date(2024, 4, 3))]
    with fails("22018", "line 140001, column ID"):
        copy(text.replace('\n70000,"a', '\nx,"a').replace('\n110000,"a', '\ny,"a'))


@pytest.mark.parametrize("word", ["-1", "NaN", "inf"])
def test_the_text_for_null_may_look_like_a_number(db, copy, word):
    db.execute("CREATE TABLE d (id INTEGER, x DOUBLE)")
    copy(f"id,x\n1,1.5\n2,{word}\n", f"NULL '{word}'", "d")
    assert rows(db, "SELECT * FROM d ORDER BY id") == [(1, 1.5), (2, None)]


def test_columns_by_name_and_defaults(db, copy):
    db.execute("CREATE TABLE k (id INTEGER PRIMARY KEY, name VARCHAR, kind VARCHAR DEFAULT 'new')")
    copy("name,id\na,1\nb,2\nc,1\n", table="k")
    copy("2,old\n", table="k (id, kind)")
    assert rows(db, "SELECT * FROM k ORDER BY id") == [(1, "c", "new"), (2, "b", "old")]
    with fails("42S22", '"size" that the table lacks'):
        copy("id,name,size\n3,d,9\n", table="k")
    assert copy("id,name,size\n3,d,9\n", "IGNORE_EXTRA", table="k").rowcount == 1


def test_rejects_take_the_bad_rows(db, copy):
    assert tuple(copy(f"{PLAIN}x,a,1,2024-01-01\n4,a\n", "REJECTS bad").fetchone()) == (2, 2, None)
    assert rows(db, "SELECT * FROM t ORDER BY id") == EXPECTED
    assert rows(db, "SELECT line_number, column_name, bad_value FROM bad ORDER BY 1") == [
        (4, "ID", "x"),
        (5, None, "4"),
    ]


def test_create_infers_types(db, copy):
    copy(
        "Title\nzip;n;price;ok;seen;n\n00123;1;1,50;true;2024-01-02 03:04;1e3\n9;NA;1.200,125;FALSE;;2\n", "CREATE", "c"
    )
    assert rows(db, "SELECT zip, n, price, ok, seen, n_2 FROM c ORDER BY 1") == [
        ("00123", 1, Decimal("1.5"), True, datetime(2024, 1, 2, 3, 4), 1000.0),
        ("9", None, Decimal("1200.125"), False, None, 2.0),
    ]


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        (["192.168.100.200", "10.100.200.123"], ["192.168.100.200", "10.100.200.123"]),
        (["1.200.100.200", "1.999.000"], [1200100200, 1999000]),
        (["$5", "6 €"], ["$5", "6 €"]),
        (["$5", "6"], [5, 6]),
        (["1.123456789012345678", "2"], [Decimal("1.123456789012345678"), 2]),
        (["0.0012345678901234567", "2.500000000000000000"], [0.0012345678901234567, 2.5]),
    ],
)
def test_a_new_column_keeps_what_its_values_mean(db, copy, fields, values):
    copy("n,x\n" + "".join(f"{n},{field}\n" for n, field in enumerate(fields)), "CREATE", "c")
    assert [value for (value,) in rows(db, "SELECT x FROM c ORDER BY n")] == values


def test_addresses_say_nothing_of_the_decimal_mark(db, copy):
    copy("client,seconds\n192.168.100.200,1.250\n", "CREATE", "c")
    assert rows(db, "SELECT * FROM c") == [("192.168.100.200", Decimal("1.25"))]


@pytest.mark.parametrize("header", ["land,2022,2023", "land,2023,2022", ",2022,2023", "land,2024-01-31,2024-02-29"])
def test_years_and_dates_head_columns(db, copy, header):
    copy(f"{header}\nPeru,1,2\nChad,3,4\n", "CREATE", "c")
    assert rows(db, f'SELECT COUNT(*), SUM("{header.split(",")[2]}") FROM c') == [(2, 6)]


def test_years_over_years_are_data(db, copy):
    copy("Ann,2022,2023\nBob,2001,\nCy,2001,2019\n", "CREATE", "c")
    assert scalar(db, "SELECT COUNT(*) FROM c") == 3


def test_files_of_other_kinds_are_named(copy):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("rows.csv", PLAIN)
    for content, sqlstate, kind in [
        (bz2.compress(PLAIN.encode()), "0A000", "bzip2"),
        (lzma.compress(PLAIN.encode()), "0A000", "xz"),
        ("<html>\n<table><tr><td>1</td></tr></table>\n</html>\n", "0A000", "a web page"),
        (archive.getvalue(), "22000", "a zip archive"),
        ('{\n  "id": 1\n}\n', "22000", "jq -c"),
    ]:
        with fails(sqlstate, kind):
            copy(content, "CREATE", "c")
    assert copy("<html>\n", "CREATE, FORMAT csv, HEADER false", "c").rowcount == 1


@pytest.mark.parametrize("labels", [("1", "2", "Total"), ("east", "west", "Grand total:"), ("东", "西", "合计")])
def test_a_row_of_totals_is_not_data_unless_it_is_said_to_be(db, copy, labels):
    text = "k,note,amount\n{},a,5\n{},b,6\n{},,11\n,,\n".format(*labels)
    with fails("22000", "line 4: the last row looks like a row of totals"):
        copy(text, "CREATE", "c")
    copy(text, "CREATE, TOTALS skip", "c")
    assert scalar(db, "SELECT SUM(amount) FROM c") == 11


@pytest.mark.parametrize("count", [2000, 1 << 18], ids=["ending a batch", "ending a chunk"])
def test_a_row_of_totals_is_found_at_a_boundary(db, copy, count):
    copy("k,amount\n" + "a,1\n" * count + f"Total,{count}\n\n", "CREATE, TOTALS skip", "c")
    assert scalar(db, "SELECT SUM(amount) FROM c") == count


def test_rows_that_only_resemble_totals_or_units_load(db, copy):
    copy("firm,town,amount\nBP,London,5\nTotal,Paris,6\n", "CREATE", "c")
    copy("firm,amount\nTotal,7\n", "TOTALS load", "c")
    assert scalar(db, "SELECT SUM(amount) FROM c") == 18
    copy("name,size\nhat,m\nshoe,42\nring,7\n", "CREATE", "sizes")
    copy("code\nA1\n12\n13\n", "CREATE", "codes")
    assert scalar(db, "SELECT COUNT(*) FROM sizes") == scalar(db, "SELECT COUNT(*) FROM codes") == 3
    with fails("22018", "line 3, column id: 'Subtotal'"):
        copy("id,amount\n1,5\nSubtotal,5\n2,6\n", "CREATE", "d")


def test_a_row_of_units_does_not_make_text_of_a_new_table(db, copy):
    copy("item,qty,price,flow\n,-,$,l/min\na,1,2.5,3\nb,2,3.5,4\n", "CREATE", "c")
    assert rows(db, "SELECT * FROM c ORDER BY 1") == [("a", 1, Decimal("2.5"), 3), ("b", 2, Decimal("3.5"), 4)]


def test_what_spoils_json_lines_is_named(copy):
    with fails("22000", "line 1: the line is not one JSON object: # export"):
        copy('# export\n{"id": 1}\n')
    with fails("22000", "carriage returns"):
        copy('{"id": 1}\r{"id": 2}\r')


def test_json_keeps_digits_and_nested_values(db, copy):
    copy('{"n":9007199254740993,"tags":["a",{"b":null}],"s":""}\n{"late":"\\ud83d\\ude00","n":null}\n', "CREATE", "j")
    assert rows(db, "SELECT * FROM j ORDER BY n") == [
        (9007199254740993, '["a",{"b":null}]', "", None),
        (None, None, None, "😀"),
    ]
    with fails("22000", "line 2: the line is not one JSON object"):
        copy('{"n":1}\n{"n":2,}\n', table="j")


def test_workbooks(db, copy, import_dir):
    def row(number, *cells):
        formula = {"D": "<f>A1*2</f>"}
        return (
            f'<row r="{number}">'
            + "".join(f'<c r="{at}{number}" {how}>{formula.get(at, "")}<v>{value}</v></c>' for at, how, value in cells)
            + "</row>"
        )

    strings = ["id", "full_name", "amount", "sold_on", "Zoë, A", ""]
    data = row(2, *[(at, 't="s"', i) for i, at in enumerate("BCDE")])
    data += row(3, ("B", "", 1), ("C", 't="s"', 4), ("D", "", 1234.4999999999998), ("E", 's="1"', 45376))
    data += row(4, ("B", 't="str" s="2"', ""), ("C", 't="s" s="2"', 5))  # formulas gave "", and one was pasted
    data += row(5, ("B", "", 2), ("C", 't="s"', 5), ("D", "", -7), ("E", 's="1"', 45385))
    members = {
        "workbook": '<w xmlns:r="r"><sheet name="Cover" r:id="a"/><sheet name="Data" r:id="b"/></w>',
        "sharedStrings": "<sst>" + "".join(f"<si><t>{text}</t></si>" for text in strings) + "</sst>",
        "styles": '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="49"/></cellXfs></s>',
        "a": "<sheetData>" + row(1, ("A", 't="str"', "Read me")) + "</sheetData>",
        "b": f"<sheetData>{data}</sheetData>",
    }
    with zipfile.ZipFile(import_dir / "book.xlsx", "w") as book:
        for name, text in members.items():
            book.writestr(f"xl/{name}.xml", text)
        relations = "".join(f'<Relationship Id="{name}" Target="{name}.xml"/>' for name in "ab")
        book.writestr("xl/_rels/workbook.xml.rels", f"<r>{relations}</r>")
    content = (import_dir / "book.xlsx").read_bytes()
    copy(content)
    assert rows(db, "SELECT * FROM t ORDER BY id") == EXPECTED
    with fails("22018", "sheet Cover, row 1"):
        copy(content, "SHEET 1")
    with fails("22023", "It has Cover, Data"):
        copy(content, "SHEET 'Other'")


def test_folders_give_columns(db, import_dir):
    for folder, text in {"year=2023/city=Oslo": "n\n1\n", "year=2024/city=A%2FB": "n\n2\n3\n"}.items():
        (import_dir / folder).mkdir(parents=True)
        (import_dir / folder / "part.csv").write_text(text)
    (import_dir / "_SUCCESS").write_text("done")
    db.execute(f"COPY h FROM '{import_dir}' (CREATE)")
    assert rows(db, "SELECT * FROM h ORDER BY n") == [(1, 2023, "Oslo"), (2, 2024, "A/B"), (3, 2024, "A/B")]
    assert db.execute(f"COPY h FROM '{import_dir}/year=2023/city=Oslo/*.csv'").rowcount == 1


def test_reading_is_confined(start_server, tmp_path):
    server = start_server()
    server.stop()
    server.args = ["--import-dir", str(server.data_dir.parent)]
    server.start()
    db = server.connect()
    db.execute("CREATE TABLE t (a VARCHAR)")
    outside, allowed = tmp_path / "outside.csv", server.import_dir
    outside.write_text("x\n")
    (allowed / "link.csv").symlink_to(outside)
    (allowed / "dangling.csv").symlink_to(tmp_path / "absent.csv")
    (allowed / "data").symlink_to(server.data_dir)
    climbing = f"{allowed}{'/..' * len(allowed.parts)}{outside}"
    for path in [outside, tmp_path / "absent.csv", tmp_path / "*", climbing, server.data_dir, *allowed.iterdir()]:
        with fails("42501"):
            db.execute(f"COPY t FROM '{path}'")
    with fails("58030", "No such file"):
        db.execute(f"COPY t FROM '{allowed}/absent.csv'")
    for path in [outside, "../out.csv", server.data_dir / "out.csv"]:
        with fails("42501"):
            db.execute(f"COPY t TO '{path}'")


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "xlsx"])
def test_what_is_written_loads_back(db, server, import_dir, extension):
    columns = """(a BOOLEAN, b TINYINT, c BIGINT, d DECIMAL(9,3), e DECIMAL(38,4), f REAL, g DOUBLE, h VARCHAR,
        i VARBINARY, j DATE, k TIME, l TIMESTAMP)"""
    db.execute(f"CREATE TABLE source {columns}; CREATE TABLE copied {columns}")
    db.execute("""INSERT INTO source VALUES
        (TRUE, -128, -9223372036854775807, -1.234, -1234567890123456789012345678901234.5678, 0.1, 1e-300, ' a,"b"\n\té',
         X'00FF', DATE '0001-01-01', TIME '23:59:59.999999', TIMESTAMP '1969-12-31 23:59:59.5'),
        (FALSE, 0, 0, 0, 0, 0, 0, '', X'', DATE '2024-02-29', TIME '00:00:00', TIMESTAMP '2024-02-29 00:00:00')""")
    db.execute("INSERT INTO source (a) VALUES (NULL)")
    name = f"{import_dir.name}.{extension}"
    assert db.execute(f"COPY source TO '{name}'").rowcount == 3
    with fails("42710", "OVERWRITE"):
        db.execute(f"COPY source TO '{name}'")
    db.execute(f"COPY (SELECT * FROM source ORDER BY a) TO '{name}' (OVERWRITE)")
    (server.export_dir / name).rename(import_dir / name)
    db.execute(f"COPY copied FROM '{import_dir / name}'")
    assert scalar(db, "SELECT COUNT(*) FROM (SELECT * FROM copied INTERSECT SELECT * FROM source)") == 3


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_rows_of_blank_text_load_back(db, server, import_dir, extension):
    written = [("", ""), ("", None), (None, " "), (None, None), ('say "hi" now', "x")]
    db.execute("CREATE TABLE source (a VARCHAR, b VARCHAR); CREATE TABLE copied (a VARCHAR, b VARCHAR)")
    db.cursor().executemany("INSERT INTO source VALUES (?, ?)", written)
    name = f"{import_dir.name}.{extension}"
    db.execute(f"COPY source TO '{name}'")
    (server.export_dir / name).rename(import_dir / name)
    db.execute(f"COPY copied FROM '{import_dir / name}'")
    assert sorted(rows(db, "SELECT * FROM copied"), key=repr) == sorted(written, key=repr)
