"""The console in Firefox. With INKWELL_SCREENSHOTS set to a folder, it leaves pictures there."""

import os
from pathlib import Path

import inkwell
import pytest
from daemons import ENDLESS
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from web.served import execute

MARKUP = "<img src=x onerror=alert(1)>"
PRICES = f"""
CREATE TABLE price (id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, day TEXT,
                    close TEXT COLLATE exact_decimal, volume INTEGER DEFAULT 0, note TEXT);
CREATE UNIQUE INDEX price_by_day ON price (symbol, day);
INSERT INTO price {ENDLESS}
SELECT i, iif(i % 2, 'ACME', 'BOLT'), date('2027-01-01', (i / 2) || ' days'),
  CAST(printf('%d.%02d', 100 + i % 17, i * 37 % 100) AS TEXT), i * 7919 % 90000,
  iif(i % 5 = 3, 'split', NULL) FROM n LIMIT 250;
"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    prefix = Path(os.environ["INKWELL_BROWSER"])
    options = webdriver.FirefoxOptions()
    options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("network.dns.disabled", True)  # It may reach only the daemon.
    service = webdriver.FirefoxService(
        str(prefix / "bin/geckodriver"),
        service_args=["--allow-system-access"],
        env=os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")},
    )
    with webdriver.Firefox(options, service) as driver:
        yield driver


class Console:
    def __init__(self, browser, web):
        self.browser, self.web = browser, web
        browser.set_window_size(1100, 900)
        browser.get(web.url)

    def until(self, condition):
        wait = WebDriverWait(self.browser, 60, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def sees(self, selector, text):
        self.until(lambda: text in self.find(selector).text)

    def click(self, label):
        path = f"//*[self::a or self::button][. = '{label}']"

        def click_shown():
            shown = [e for e in self.browser.find_elements(By.XPATH, path) if e.is_displayed()]
            return shown and shown[0].click() is None

        self.until(click_shown)

    def type(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def sign_in(self, role):
        self.sees("main", "Sign in")
        self.type(self.web.tokens.get(role, role), Keys.ENTER)

    def run(self, sql):
        self.click("SQL")
        self.until(self.find("#editor").is_displayed)
        self.find("#editor").clear()
        self.find("#editor").send_keys(sql, Keys.CONTROL, Keys.ENTER)

    def cells(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def use_scheme(self, dark):
        with self.browser.context("chrome"):
            name = "layout.css.prefers-color-scheme.content-override"
            self.browser.execute_script(f"Services.prefs.setIntPref('{name}', {int(not dark)})")
        page = "rgb(20, 22, 27)" if dark else "rgb(255, 255, 255)"
        self.until(lambda: self.find("body").value_of_css_property("background-color") == page)

    def picture(self, name):
        if folder := os.environ.get("INKWELL_SCREENSHOTS"):
            self.browser.save_full_page_screenshot(f"{folder}/{name}.png")


@pytest.fixture
def console(browser, web):
    web.restart("--default-deadline=1h", "--write-idle-timeout=1h")
    inkwell.connect(web.daemon.address).executescript(PRICES)
    yield Console(browser, web)
    browser.get("about:blank")


def test_a_token_gets_what_its_role_may(console):
    console.sign_in("unknown")
    console.sees("main", "does not know this token")
    console.picture("sign-in")
    console.sign_in("read")
    console.run("DELETE FROM price")
    console.sees("#outcome", "needs the role write")
    console.click("Monitor")
    console.sees("#activity", "needs the role admin")
    console.sees("#summary", "The file has")
    console.click("Sign out")
    console.sees("main", "Sign in")
    assert console.browser.execute_script("return sessionStorage.length") == 0


def test_tables_are_described_and_paged(console):
    console.sign_in("read")
    console.click("price")
    for text in "250 rows in", "price_by_day", "symbol, day", "primary key", "Rows 1 to 100":
        console.sees("#table", text)
    console.picture("tables")
    console.click("Next")
    console.sees("#table", "Rows 101 to 200")
    console.click("Next")
    console.sees("#table", "Rows 201 to 250")
    console.use_scheme(dark=True)
    console.browser.set_window_size(400, 800)
    console.picture("narrow")
    assert console.browser.execute_script("return document.body.scrollWidth <= innerWidth")
    console.use_scheme(dark=False)


def test_names_and_values_stay_text(console):
    console.web.rows(f"""CREATE TABLE "{MARKUP}/""#" AS SELECT '{MARKUP}' AS "<b>" """)
    console.sign_in("read")
    console.sees("#table", MARKUP + '/"#')
    console.sees("#table", "1 row in")
    assert console.cells("#table th")[-1] == "<b>"
    assert console.cells("#table td")[-1] == MARKUP
    assert console.cells("main img, main b") == []
    script = "try { document.body.innerHTML = '<b>' } catch (error) { return error.name }"
    assert console.browser.execute_script(script) == "TypeError"


def test_results_are_exact_and_download_as_csv(console, downloads):
    console.sign_in("admin")
    console.run(
        "SELECT 9223372036854775807 AS i, decimal_add('-9007199254740993.10', '0.01') AS d,"
        " 2.0 AS r, NULL AS n, 'NULL' AS t, '' AS e, x'00ff' AS b, '=1+1' AS f, 'a,\"b' AS q"
    )
    console.sees("#outcome", "1 row in")
    exact = ["9223372036854775807", "-9007199254740993.09", "2.0"]
    assert console.cells("#result td") == [*exact, "NULL", "NULL", "", "x'00ff'", "=1+1", 'a,"b']
    assert len(console.cells("#result td.null")) == 1
    console.picture("values")
    console.click("Download CSV")
    console.sees("#outcome", "apostrophe before 1 text")
    file = downloads / "result.csv"
    expected = f"""i,d,r,n,t,e,b,f,q\n{",".join(exact)},,NULL,"",x'00ff','=1+1,"a,""b"\n"""
    console.until(lambda: file.exists() and file.read_text() == expected)

    file.unlink()
    console.run(f"{ENDLESS} SELECT i FROM n LIMIT 30000")
    console.sees("#outcome", "the first 10,000 rows")
    assert len(console.cells("#result td")) == 100
    console.click("Download CSV")
    console.until(lambda: file.exists() and file.read_text().count("\n") == 30001)


def test_scripts_plans_history_and_cancel(console):
    console.sign_in("admin")
    console.run("BEGIN; DELETE FROM price;")
    console.sees("#outcome", "rolled back")
    latest = "SELECT symbol, max(day) AS day, close, note FROM price GROUP BY symbol"
    console.run(latest)
    console.sees("#outcome", "2 rows in")
    console.picture("sql")
    console.run(f"UPDATE price SET note = 1 WHERE ({ENDLESS} SELECT max(i) FROM n)")
    console.web.daemon.await_activity("UPDATE price")
    console.click("Cancel")
    console.sees("#outcome", "Cancelled")
    console.web.rows("INSERT INTO item DEFAULT VALUES")
    Select(console.find("#history")).select_by_value(latest)
    console.click("Plan")
    console.sees("#result", "USING INDEX price_by_day")


def test_the_monitor_shows_and_cancels_activity(console):
    web = console.web
    plan = [{"version": 1, "statements": ["CREATE TABLE extra (a)"]}]
    for method, request in {
        "SchemaService.ApplyMigrations": {"module": "market", "migrations": plan},
        "OutboxService.Acknowledge": {"consumer": "indexer"},
    }.items():
        answer = web.ask(f"/rpc/{method}", request)
        assert answer.status == 200, answer.body
    held = web.pipeline(execute("BEGIN"), execute("DELETE FROM price"), role="write")["baton"]
    console.sign_in("admin")
    console.click("Monitor")
    console.sees("#activity", "idle, has the writer")
    console.sees("#migrations", "market")
    console.sees("#consumers", "indexer")
    console.sees("#statements", "INSERT INTO price")
    console.until(lambda: len(console.cells("#plots polyline[points*=' ']")) == 4)
    console.use_scheme(dark=True)
    console.picture("monitor")
    console.use_scheme(dark=False)
    console.click("Cancel")
    console.sees("#cancel-outcome", "Cancelled")
    assert (
        web.pipeline(execute("COMMIT"), baton=held, role="write")["results"][0]["type"] == "error"
    )
    assert web.rows("SELECT count(*) FROM price") == [("250",)]
