"""The console, used as a person would use it."""

import csv
import socket

from selenium.webdriver.common.keys import Keys

from tests.support.mock_trino import start_mock_trino
from tests.support.queries import rows, scalar
from tests.support.server import HOST
from tests.support.workloads import ENDLESS, create_numbers

MARKUP = "<img src=x onerror=alert(1)>"
TOTALS = "SELECT region, channel, SUM(price) AS revenue FROM sales GROUP BY 1, 2 ORDER BY 1, 2"


def upload_sales(console, folder):
    lines = [f"2024-01-{n % 28 + 1:02},{('east', 'west')[n % 2]},{('shop', 'web')[n % 3 > 0]},0.10" for n in range(600)]
    path = folder / "sales.csv"
    path.write_text("\n".join(["sold_on,region,channel,price", *lines]))
    console.click("Data")
    console.find("[type=file]").send_keys(str(path))
    console.see("DECIMAL", ".preview")
    console.click("Load")
    console.see("Loaded 600 rows")


def test_a_load_names_the_columns_that_it_left_out(console, tmp_path):
    console.server.execute("CREATE TABLE sales (sold_on DATE, region VARCHAR, price DECIMAL(9, 2))")
    upload_sales(console, tmp_path)
    console.see("Left out columns that the table lacks: channel")


def test_a_new_users_first_visit(console, tmp_path):
    db = console.server.connect()
    upload_sales(console, tmp_path)
    assert rows(db, "SELECT table_name FROM system.tables WHERE table_type = 'TABLE'") == [("SALES",)]

    console.click("Query", "nav")
    console.run(TOTALS)
    console.see("Table", ".status")
    console.see("No index for SALES")
    console.click("Accelerate")
    console.see("before,", ".advice")
    console.see("Index AUTO_SALES", ".status")
    console.click("Bar")
    console.wait(lambda: console.count(".chart rect") == 4)
    console.click("Line")
    console.find(".chart polyline")
    console.click("Pivot")
    console.see("Total\n20.00\n40.00\n60.00", ".grid")
    console.click("Plan")
    console.see("4 rows", ".operator.indexed")
    console.click("History")
    console.see("SELECT region", ".result")

    console.click("Models")
    console.click("New model")
    console.fill(name="daily")
    console.click("SALES.sold_on")
    console.click("SUM(price)")
    console.see('CREATE MODEL "DAILY"')
    console.click("Save and build")
    console.see("Finished")
    console.see("600 rows", ".timeline")
    console.click("Verify")
    console.see("Same", "dialog")
    console.click("Close")
    console.click("Edit")
    console.find("[aria-label='More dimensions']").send_keys("region")
    console.click("Save and build")
    console.see("Segments")
    assert "REGION" in rows(db, "SHOW CREATE MODEL daily")[0][0].upper()

    console.click("Monitor")
    console.see("Hit rate")
    console.see("DAILY")
    console.click("Connect")
    console.see(f"Port={console.server.port};")

    console.click("Access")
    console.click("Add user")
    console.fill(name="ann", password="it's ann's password")
    console.click("Add user", "dialog")
    console.see("ANN")
    console.wait(lambda: console.count("dialog") == 0)
    console.click("Log out")
    console.log_in("ann", "it's ann's password")
    console.see("Add user")
    for page, text in {"Models": "DAILY", "Data": "SALES", "Monitor": "Hit rate", "Query": "SALES"}.items():
        console.click(page, "nav")
        console.see(text, f".{page.lower()}-page")
        assert console.count(".problem") == 0


def test_markup_and_formulas_stay_text(console, tmp_path):
    console.run(f"""CREATE TABLE "{MARKUP}" AS SELECT '{MARKUP}' AS "<b>", '=1+1' AS f, -5 AS n""")
    console.see(MARKUP, ".tree")
    console.run(f'SELECT * FROM "{MARKUP}"')
    console.see(MARKUP, ".grid")
    console.browser.execute_cdp_cmd("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    console.click("Download CSV")
    saved = tmp_path / "result.csv"
    lines = console.wait(lambda: saved.exists() and saved.read_text("utf-8-sig").splitlines())
    assert list(csv.reader(lines)) == [["<b>", "F", "N"], [MARKUP, "'=1+1", "-5"]]
    assert console.count("main img, main b") == 0

    console.run(f'SELECT 1,\n  "{MARKUP}"')
    console.see(MARKUP, ".problem")
    assert console.find(".editor mark").get_attribute("textContent") == f'"{MARKUP}"'
    assert console.count("main img") == 0


def test_long_results_completion_and_cancel(console):
    db = console.server.connect()
    create_numbers(db)
    console.find("textarea").send_keys("sele", Keys.TAB)
    assert console.find("textarea").get_attribute("value") == "SELECT"

    console.run("SELECT ROW_NUMBER() OVER () + 500000 FROM (SELECT 1 FROM numbers a, numbers b LIMIT 150000) t")
    console.see("first 100,000 rows", ".status")
    console.browser.execute_script("arguments[0].scrollTop = 1e9", console.find(".grid"))
    console.see("600000", ".grid")
    assert console.count(".grid-row") < 100

    console.run(ENDLESS)
    console.wait(lambda: scalar(db, "SELECT COUNT(*) FROM system.queries") == 2)
    console.click("Cancel")
    console.see("cancelled", ".problem")
    console.wait(lambda: scalar(db, "SELECT COUNT(*) FROM system.queries") == 1)


def test_a_lost_server_keeps_the_editors_text(console):
    console.server.stop()
    console.run("SELECT 42")
    console.see("cannot be reached", ".problem")
    console.server.start()
    console.click("Run")
    console.see("Your login has ended")
    console.log_in("ADMIN", console.server.password)
    assert console.find("textarea").get_attribute("value") == "SELECT 42"
    assert all("Failed to load resource" in error for error in console.errors())


def test_joins_advice_and_rights(console):
    db = console.server.connect()
    console.server.execute(
        "CREATE TABLE shops (shop INTEGER PRIMARY KEY, city VARCHAR); INSERT INTO shops VALUES (1, 'Oslo')",
        "CREATE TABLE sales (price INTEGER, shop INTEGER); INSERT INTO sales VALUES (5, 1), (7, 1)",
        "CREATE USER ann PASSWORD 'a long password'; GRANT READ (city) ON shops TO ann",
    )
    rows(db, "SELECT MAX(price) FROM sales")
    console.click("Models")
    console.click("New model")
    console.click("Add a join")
    for label in ["SHOPS.CITY", "SALES.SHOP", "SUM(PRICE)", "Save and build"]:
        console.click(label)
    console.see("SHOPS.SHOP = SALES.SHOP", ".diagram")
    console.see("Finished")
    console.click("Edit")
    console.find("[aria-label='More dimensions']").send_keys("price")
    console.find("[placeholder^='Optional']").send_keys("price")
    console.click("Save and build")
    console.see("INDEX_2")
    console.click("Drop")
    console.click("Drop", "dialog")
    console.see("No models yet")
    console.click("Accept")
    console.click("Run", "dialog")
    console.see("automatic")

    console.click("Access")
    console.click("Revoke", "tr[td='ANN']")
    console.click("Revoke", "dialog")
    console.wait(lambda: scalar(db, "SELECT COUNT(*) FROM system.grants WHERE grantee = 'ANN'") == 0)
    console.wait(lambda: console.count("dialog") == 0)
    console.click("Add token")
    console.fill(name="script")
    console.click("Add token", "dialog")
    console.see("ashlar_")


def test_stale_and_missing_segments(console):
    console.server.execute(
        "CREATE TABLE t (d INTEGER, x INTEGER); INSERT INTO t VALUES (1, 1), (15, 2), (25, 3)",
        "CREATE MODEL m FROM t DIMENSIONS (d) MEASURES (SUM(x)) PARTITION BY d WITH (AUTO_REFRESH FALSE)",
        "BUILD MODEL m FROM 0 TO 10; BUILD MODEL m FROM 20 TO 30; DELETE FROM t WHERE d = 25",
    )
    console.click("Models")
    console.click("M")
    console.see("20 to 30", ".span.stale")
    console.see("10 to 20", ".span.fresh + .span.missing")
    console.click("Build")
    console.wait(lambda: console.count(".span.stale") == 0)


def test_sources_are_listed_and_synced(console, start_server):
    with start_mock_trino() as mock:
        server = console.server = start_server(config={"trino_url": mock.url})
        source = f"TRINO (URL '{mock.url}', CATALOG 'hive', USER 'ann')"
        server.execute(f"CREATE SOURCE lake FROM {source}", "SYNC SOURCE lake SCHEMA s")
        console.browser.get(server.url)
        console.log_in("ADMIN", server.password)
        console.click("Data")
        console.see(mock.url)
        mock.columns["added"] = "date"
        console.click("Sync")
        console.see("N, ADDED")
        console.errors()  # the login that the first server's cookie did not give


def test_a_stream_is_paused(console):
    with socket.create_server((HOST, 0)) as silent_broker:
        source = f"KAFKA (BROKERS '{HOST}:{silent_broker.getsockname()[1]}', TOPIC 'orders')"
        console.server.execute("CREATE TABLE t (x INTEGER)", f"CREATE STREAM live INTO t FROM {source}")
        console.click("Data")
        console.click("Pause")
        console.see("Paused")
