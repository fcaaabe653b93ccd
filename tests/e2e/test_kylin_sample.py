"""Apache Kylin's sample data through isql: from the tables, from an index, and after a crash."""

from tests.support.odbc import sql_text

TABLES = {
    "KYLIN_SALES": """trans_id BIGINT, part_dt DATE, lstg_format_name VARCHAR(256), leaf_categ_id BIGINT,
        lstg_site_id INTEGER, slr_segment_cd SMALLINT, price DECIMAL(19, 4), item_count BIGINT, seller_id BIGINT,
        buyer_id BIGINT, ops_user_id VARCHAR(256), ops_region VARCHAR(256)""",
    "KYLIN_ACCOUNT": """account_id BIGINT, account_buyer_level INTEGER, account_seller_level INTEGER,
        account_country VARCHAR(256), account_contact VARCHAR(256)""",
}
TOP_SITES = """select s.lstg_site_id, sum(s.price) as price_sum
    from kylin_sales as s inner join kylin_account as a on s.buyer_id = a.account_id
    where a.account_country='US' group by s.lstg_site_id order by price_sum desc limit 10"""


def check_top_sites(server, indexed):
    assert server.isql(TOP_SITES, Cache="off") == ["0,64660.8267", "3,4599.3460", "15,3449.6947", "100,97.9985"]
    assert any("IndexScan" in line for line in server.isql(f"EXPLAIN {TOP_SITES}")) == indexed


def test_top_sites_by_sales_to_us_buyers(corpora, start_server):
    server = start_server()
    for table, columns in TABLES.items():
        file = corpora / "kylin-sample" / "kylin3" / "data" / f"DEFAULT.{table}.csv"
        server.isql(
            f"CREATE TABLE {table} ({columns})",
            f"COPY {table} FROM {sql_text(file)} (FORMAT csv, HEADER false, DELIMITER ',')",
        )
    check_top_sites(server, indexed=False)

    server.isql(f"ACCELERATE {TOP_SITES}")
    check_top_sites(server, indexed=True)

    server.restart(kill=True)
    check_top_sites(server, indexed=True)
