"""The installer and the 64-bit DLL, under Wine. packaging/windows/build must have run."""

import os
import re
import shutil
import subprocess

import pytest

from tests.driver.tls import make_authority
from tests.support.paths import ROOT
from tests.support.server import free_port

BUILT = ROOT / "build" / "windows"
INSTALLER = BUILT / "ashlar-odbc.msi"


class Wine:
    def __init__(self, folder):
        self.prefix, self.program = folder / "prefix", folder / "client.exe"
        quiet = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
        self.environment = os.environ | quiet | {"WINEPREFIX": str(self.prefix), "LC_ALL": "C.UTF-8"}

    def control(self, *command):
        subprocess.run(
            command,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=600,
            check=False,
        )

    def run(self, *command):
        done = subprocess.run(["wine", *command], env=self.environment, capture_output=True, timeout=300, check=False)
        assert done.returncode == 0, (done.stdout, done.stderr)
        return done.stdout.decode().splitlines()

    def client(self, *arguments):
        return self.run(self.program, *map(str, arguments))

    def msiexec(self, action):
        self.run("msiexec", action, str(INSTALLER), "/qn")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    wine = Wine(tmp_path_factory.mktemp("wine"))
    source = ROOT / "tests" / "windows" / "client.c"
    subprocess.run(
        ["x86_64-w64-mingw32-gcc", "-municode", "-Wall", f"-I{ROOT}", source, "-o", wine.program], check=True
    )
    wine.prefix.mkdir()
    wine.control("wineserver", "--persistent=120")
    wine.control(
        "wine", "reg", "add", r"HKCU\Software\Wine\Drivers", "/v", "Graphics", "/d", "null", "/f"
    )  # windows with no display
    wine.control("wineserver", "--kill")
    wine.control("wineserver", "--wait")
    wine.control("wineserver", "--persistent=120")
    wine.control("wine", "wineboot")
    wine.msiexec("/i")
    yield wine
    wine.control("wineserver", "--kill")
    shutil.rmtree(wine.prefix, ignore_errors=True)


def test_both_dlls_export_the_same_and_need_only_the_system():
    tables = []
    for machine in ("x86_64", "i686"):
        dump = subprocess.check_output(
            [f"{machine}-w64-mingw32-objdump", "-p", BUILT / machine / "ashlarodbc.dll"], text=True
        )
        imports = {name.lower().removesuffix(".dll") for name in re.findall(r"DLL Name: (\S+)", dump)}
        assert imports <= {
            "advapi32",
            "bcrypt",
            "crypt32",
            "iphlpapi",
            "kernel32",
            "msvcrt",
            "odbccp32",
            "secur32",
            "user32",
            "ws2_32",
        }
        tables.append(re.findall(r"\] ((?:SQL|Config)\S+)$", dump, re.MULTILINE))
    assert tables[0] == tables[1] and {"SQLFetch", "SQLExecDirectW", "ConfigDSNW"} < set(tables[0])


@pytest.mark.parametrize("machine", ["x86_64", "i686"])
def test_both_dlls_are_hardened(machine):
    def tool(name, *arguments):
        return subprocess.check_output([f"{machine}-w64-mingw32-{name}", *arguments], text=True, cwd=BUILT / machine)

    headers = tool("objdump", "-p", "-h", "ashlarodbc.dll").split()
    assert {"DYNAMIC_BASE", "NX_COMPAT", ".reloc"} <= set(headers)
    assert ("HIGH_ENTROPY_VA" in headers) == (machine == "x86_64")
    ours = [path for folder in ("driver", "shared") for path in (BUILT / machine / folder).glob("*.o")]
    assert {"__stack_chk_fail", "__memcpy_chk"} <= set(re.findall(r"__[a-z]\w+", tool("nm", "--undefined-only", *ours)))
    assert "__stack_chk_fail" in tool("nm", "--undefined-only", "curl/lib/libcurl.a")


def test_a_query(wine, server):
    sql = "SELECT '中文😀', 'é', 12345678901234567890.12, 0.1E0, DATE '2024-02-29', CAST(NULL AS INTEGER)"
    rest = ["é", "12345678901234567890.12", "0.1", "2024-02-29", "NULL"]
    assert wine.client("query", server.connection_string(), sql) == ["中文😀", *rest, "????", *rest]
    assert wine.client("query", server.connection_string(PWD="wrong"), sql)[0] == "28000"


def test_a_cursor_that_spools_to_a_file(wine, server):
    sql = "SELECT a FROM (VALUES (1), (2), (3)) AS t (a) ORDER BY a"
    long_rows = "SELECT CASE WHEN a < 3 THEN REPEAT('x', 3000000) ELSE 'last' END FROM (VALUES (1), (2), (3)) AS t (a) ORDER BY a"
    assert wine.client("query", server.connection_string(Compression="on"), sql) == ["3", "3"]
    assert wine.client("query", server.connection_string(), long_rows) == ["last", "last"]


def test_the_dialog_tests_and_saves_a_data_source(wine, server):
    assert "password" in wine.client("dialog", "销售", server.port, "wrong", "no")[0]
    assert wine.client("dialog", "销售", server.port, server.password, "yes") == ["Connected.", "asked", "done"]
    assert wine.client("query", "DSN=销售", "SELECT 1")[0] == "28000"  # the password was not saved
    assert wine.client("query", f"DSN=销售;PWD={server.password}", "SELECT 1") == ["1", "1"]
    assert wine.client("remove", "销售") == ["done"]


def test_a_data_source_is_replaced_only_by_consent_and_changed_only_if_it_exists(wine, server):
    assert wine.client("change", "kept", f"Port={server.port}") == ["not done"]
    assert wine.client("dialog", "kept", server.port, server.password, "no") == ["Connected.", "done"]
    assert wine.client("dialog", "kept", free_port(), server.password, "no")[1:] == ["asked", "not done"]
    assert wine.client("change", "kept", f"PWD={server.password}") == ["done"]
    assert wine.client("query", "DSN=kept", "SELECT 1") == ["1", "1"]


def test_removing_and_installing_again(wine):
    files = [
        wine.prefix / "drive_c" / folder / "Ashlar ODBC" / "ashlarodbc.dll"
        for folder in ("Program Files", "Program Files (x86)")
    ]
    wine.msiexec("/x")
    assert wine.client() == ["not installed"] and not any(file.exists() for file in files)
    wine.msiexec("/i")
    assert [file.read_bytes() for file in files] == [
        (BUILT / machine / "ashlarodbc.dll").read_bytes() for machine in ("x86_64", "i686")
    ]


def test_tls_with_a_ca_file(wine, start_server, tmp_path):
    arguments, authority = make_authority(tmp_path / "ours", "localhost")
    _, stranger = make_authority(tmp_path / "theirs", "localhost")
    server = start_server(args=arguments)
    for file, expected in ((authority, "1"), (stranger, "08001")):
        assert (
            wine.client("query", server.connection_string(Server="localhost", CAFile=f"Z:{file}"), "SELECT 1")[0]
            == expected
        )
