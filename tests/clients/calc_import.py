"""calc_import.py DSN SQL FOLDER: imports a query into a LibreOffice Calc sheet and prints its cells as JSON."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def connect(address):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(1200):
        try:
            return resolver.resolve(f"uno:{address}StarOffice.ComponentContext").ServiceManager
        except NoConnectException:
            time.sleep(0.1)
    sys.exit("LibreOffice did not start")


def import_query(services, desktop, dsn, sql, folder):
    sources = services.createInstance("com.sun.star.sdb.DatabaseContext")
    source = sources.createInstance()
    source.URL = f"sdbc:odbc:{dsn}"
    source.DatabaseDocument.storeAsURL((folder / "source.odb").as_uri(), ())
    sources.registerObject("ashlar", source)
    sheet = desktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, properties(Hidden=True)).Sheets[0]
    mode = uno.Enum("com.sun.star.sheet.DataImportMode", "SQL")
    sheet.getCellRangeByName("A1").doImport(properties(DatabaseName="ashlar", SourceType=mode, SourceObject=sql))
    used = sheet.createCursor()
    used.gotoEndOfUsedArea(True)
    return used.DataArray


def main(dsn, sql, folder):
    address = f"pipe,name=ashlar{os.getpid()};urp;"
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    with subprocess.Popen(["soffice", "--headless", profile, f"--accept={address}"], stdout=sys.stderr):
        services = connect(address)
        desktop = services.createInstance("com.sun.star.frame.Desktop")
        try:
            print(json.dumps(import_query(services, desktop, dsn, sql, folder)))
        finally:
            desktop.terminate()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
