"""Writes facts.csv, a million rows a unit of scale with a column for each awkward kind of data, and labels.csv.

Usage: generate_width.py SCALE FOLDER.
"""

import sys
from pathlib import Path

import duckdb

ROWS_PER_SCALE = 1_000_000
ROWS_PER_LABEL = 10

MACROS = """
CREATE MACRO mix(n, salt) AS hash(n * 64 + salt);
CREATE MACRO draw(n, salt, size) AS (mix(n, salt) % size::UBIGINT)::BIGINT;
CREATE MACRO skewed(n, salt, size) AS floor(pow(size, sqrt(draw(n, salt, 1000000007) / 1000000007)))::BIGINT;
CREATE MACRO pick(items, n) AS items[1 + n % len(items)];
CREATE MACRO word(n) AS pick(['ba', 'cor', 'di', 'fen', 'gra', 'hol', 'ki', 'lum', 'mo', 'nor', 'pe', 'qua'], n)
    || pick(['san', 'tor', 'vi', 'wel', 'xa', 'yon', 'zu', 'ber', 'ca', 'dun', 'eth'], n // 12)
    || pick(['', 's', 'ing', 'er', 'ly', 'ion', 'al', 'ist', 'ic', 'ed', 'or', 'um', 'ia'], n // 132);
CREATE MACRO words(n, gap) AS word(n) || gap || word(n // 1716 + n * 7) || gap || word(n * 31 + n // 97);
"""

FACTS = """
SELECT n, draw(n, 1, 100), draw(n, 2, {labels}) AS medium, skewed(n, 3, {labels}), draw(medium, 0, 4000000000000000000),
    draw(n, 4, 4000000000000000000), CASE WHEN draw(n, 5, 10) > 2 THEN draw(n, 6, 1000) END,
    (1 + draw(n, 7, 1000000006)) / 1000000007, (1 + draw(n, 8, 9999999))::DECIMAL(12, 0) * 0.01,
    draw(n, 9, 100000000000000) || '.' || draw(n, 10, 10000000000), DATE '1950-01-01' + draw(n, 11, 27000)::INTEGER,
    TIMESTAMP '2015-01-01' + to_seconds(draw(n, 12, 300000000)) AS moment, draw(n, 13, 2) = 0,
    CASE WHEN draw(n, 14, 10) > 0 THEN word(draw(n, 15, 20)) END,
    word(draw(n, 16, 1716)) || ' ' || word(draw(n, 17, 1716)) || '-' || draw(n, 18, 1000),
    pick(['Ærø', 'Łódź', 'München', 'Αθήνα', 'Київ', '東京'], draw(n, 19, 6)) || ' ' || word(n) || draw(n, 20, 9999),
    CASE WHEN draw(n, 21, 10) = 0 THEN repeat(words(draw(n, 22, 9999999), ' ') || '. ', 6 + n % 9) || n END,
    draw(n, 23, 1000000000), moment
FROM range({rows}) t (n)
"""

LABELS = """
SELECT n, draw(n, 0, 4000000000000000000), 'key-' || n, CASE WHEN n % 7 > 0 THEN draw(n, 24, 1000) END
FROM range({labels}) t (n)
"""


def main() -> None:
    rows = round(float(sys.argv[1]) * ROWS_PER_SCALE)
    connection = duckdb.connect()
    connection.execute(MACROS)
    for name, query in (("facts", FACTS), ("labels", LABELS)):
        sql = query.format(rows=rows, labels=rows // ROWS_PER_LABEL)
        connection.sql(sql).write_csv(str(Path(sys.argv[2]) / f"{name}.csv"), header=False)


if __name__ == "__main__":
    main()
