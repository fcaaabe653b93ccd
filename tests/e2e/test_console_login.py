"""The console's files and its login cookie, over plain HTTP. tests/console drives the pages."""

from tests.support import rest
from tests.support.paths import ROOT

CONSOLE = {"Ashlar-Console": "1"}


def log_in(project, user, password, **headers):
    return rest.request(project, "POST", "/ashlar/api/login", headers=rest.basic(user, password) | CONSOLE | headers)


def cookie_of(response):
    return CONSOLE | {"Cookie": response.headers["Set-Cookie"].split(";")[0]}


def test_every_file_is_served_under_the_policy(server):
    for path in set((ROOT / "console").iterdir()) - {ROOT / "console/local.mk"}:
        response = rest.request(server, "GET", f"/console/{path.name}", headers={})
        assert response.body == path.read_bytes(), path
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert rest.request(server, "GET", "/console/local.mk", headers={}).status == 404


def test_the_cookie_serves_only_the_console(project):
    response = log_in(project, "ADMIN", project.password)
    assert response.headers["Set-Cookie"].endswith("; HttpOnly; SameSite=Strict")
    cookie = cookie_of(response)
    assert rest.query(project, "SELECT CURRENT_USER", cookie).json["results"] == [["ADMIN"]]
    assert rest.query(project, "SELECT 1", {"Cookie": cookie["Cookie"]}).status == 401
    assert rest.query(project, "SELECT 1", cookie | {"Origin": "http://other.example"}).status == 403
    assert rest.request(project, "POST", "/ashlar/api/login", headers=cookie).status == 401
    over_tls = log_in(project, "ADMIN", project.password, Origin=project.url.replace("http", "https"))
    assert over_tls.headers["Set-Cookie"].endswith("; Secure")


def test_a_login_needs_the_password(project):
    refused = log_in(project, "ADMIN", "wrong")
    assert (refused.status, refused.headers["WWW-Authenticate"], refused.headers["Set-Cookie"]) == (401, None, None)
    [[token]] = rest.query(project, "CREATE TOKEN for_console").json["results"]
    assert log_in(project, "ADMIN", token).status == 401
    project.execute("DROP TOKEN for_console")


def test_a_login_ends_with_logout_or_a_new_password(project):
    project.execute(
        "CREATE USER browsing PASSWORD 'first password'", f"GRANT READ ON PROJECT {project.name} TO browsing"
    )
    first, second = (cookie_of(log_in(project, "browsing", "first password")) for _ in range(2))
    rest.request(project, "POST", "/ashlar/api/logout", headers=first)
    assert [rest.query(project, "SELECT 1", cookie).status for cookie in (first, second)] == [401, 200]
    project.execute("ALTER USER browsing PASSWORD 'second password'")
    assert rest.query(project, "SELECT 1", second).status == 401
    project.execute("DROP USER browsing")
