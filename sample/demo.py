"""Starts a server in a temporary folder, loads the sample and queries it through isql."""

import argparse
import secrets
import signal
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from tests.support import odbc
from tests.support.paths import BUILD
from tests.support.server import IsqlError, Server, ServerError

FOLDER = Path(__file__).parent
TOP_SITES = """\
SELECT s.site, SUM(s.price) AS revenue
FROM sales s JOIN account buyer ON s.buyer_id = buyer.account_id
WHERE buyer.country_code = 'US'
GROUP BY s.site ORDER BY revenue DESC LIMIT 10"""


def load_sample(server: Server) -> None:
    subprocess.run([BUILD / "sample" / "generate", server.import_dir], check=True)
    server.isql(*odbc.read_statements(FOLDER / "schema.sql"))
    for file in sorted(server.import_dir.glob("*.csv")):
        server.isql(f"COPY {file.stem} FROM {odbc.sql_text(file)} (FORMAT csv, HEADER false)")
    server.isql(*odbc.read_statements(FOLDER / "model.sql"))


def show_query(server: Server) -> None:
    print("== The top sites by sales to US buyers, through isql\n")
    print(textwrap.indent(TOP_SITES, "    "), end="\n\n")
    print(*server.isql(TOP_SITES, options=["-3"]), sep="\n")
    print("\n== Its plan\n")
    print(*server.isql(f"EXPLAIN {TOP_SITES}"), sep="\n")


def keep_serving(server: Server) -> None:
    odbc.add_dsn("AshlarDemo", server.keys())
    folder = server.directory
    print(f"""
== Serving until Ctrl-C, which also removes the data

Console  {server.url}/
Login    ADMIN, password {server.password}
DSN      ODBCSYSINI={folder} ODBCINI={folder}/odbc.ini isql AshlarDemo
Shell    ASHLAR_PASSWORD={server.password} {BUILD}/ashlar sql --url {server.url} --user ADMIN""")
    assert server.process
    server.process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--serve", action="store_true", help="keep serving afterwards")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="ashlar-demo-") as folder:
        odbc.use_private_configuration(Path(folder))
        server = Server(Path(folder), password=secrets.token_hex(12))
        try:
            server.start()
            print("== Loading a million sales and building their model")
            load_sample(server)
            show_query(server)
            if options.serve:
                keep_serving(server)
            server.stop()
        except KeyboardInterrupt:
            print()
        except (IsqlError, ServerError) as error:
            sys.exit(str(error))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
