"""One headless Chromium, and a `console` that is logged in to a server of the test's own."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException, TimeoutException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
]
PATIENCE_SECONDS = 30


class Console:
    """The page as its user sees it. Whatever looks for something waits for it."""

    def __init__(self, browser, server):
        self.browser = browser
        self.server = server

    def wait(self, condition):
        passing = (NoSuchElementException, StaleElementReferenceException)
        try:
            return WebDriverWait(self.browser, PATIENCE_SECONDS, 0.05, passing).until(lambda _: condition())
        except TimeoutException:
            shown = self.browser.find_element(By.TAG_NAME, "body").text
        raise AssertionError(f"waited in vain; the page says: {shown[:2000]}")

    def find(self, selector):
        return self.wait(lambda: self.browser.find_element(By.CSS_SELECTOR, selector))

    def count(self, selector):
        return len(self.browser.find_elements(By.CSS_SELECTOR, selector))

    def see(self, text, within="body"):
        self.wait(lambda: text in self.browser.find_element(By.CSS_SELECTOR, within).text)

    def click(self, label, within="body"):
        path = f"//{within}//*[self::button or self::a or self::label][normalize-space()='{label}']"
        self.wait(lambda: self.browser.find_element(By.XPATH, path).click() or True)

    def fill(self, **values):
        for name, value in values.items():
            self.find(f"[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, value)

    def log_in(self, user, password):
        self.fill(user=user, password=password)
        self.click("Log in")

    def run(self, sql):
        self.find("textarea").send_keys(Keys.CONTROL, "a", Keys.NULL, sql, Keys.CONTROL, Keys.ENTER)

    def errors(self):
        """What the browser has logged since the last call."""
        return [entry["message"] for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"]


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def console(browser, start_server):
    """The test fails if the browser logs an error that the test does not collect."""
    page = Console(browser, start_server())
    browser.get(page.server.url)
    page.log_in("ADMIN", page.server.password)
    page.see("No tables yet")
    yield page
    browser.get("about:blank")
    assert page.errors() == []
