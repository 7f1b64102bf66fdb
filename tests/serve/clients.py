"""Tries soupd with real clients: curl, SPARQLWrapper, and its own page in headless Chromium.

Usage: python3 tests/serve/clients.py [FOLDER_OF_BINARIES [FOLDER_FOR_SCREENSHOTS]]
Needs curl, chromium and chromedriver on PATH, and the packages in requirements.txt beside it.
"""

import http.server
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import SPARQLWrapper as sparql
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

BINARIES = Path(sys.argv[1] if len(sys.argv) > 1 else "target/debug").resolve()
SCREENSHOTS = Path(sys.argv[2]) if len(sys.argv) > 2 else None
ENVIRONMENT = {"PATH": f"{BINARIES}:{os.environ['PATH']}"}

DATA = '<urn:x:a> <urn:x:name> "Adä" <urn:x:one> .\n<urn:x:b> <urn:x:name> "Bram" <urn:x:two> .\n'
NAMES = "SELECT ?name { ?s <urn:x:name> ?name } ORDER BY ?name"
MARKUP = "<img src=x onerror=\"document.title='ran'\">"
SCRIPTED = (
    "<title>quiet</title><script>document.title = 'ran'</script><img src=/pixel>"
    f"<p class=vcard><b class=fn>{MARKUP.replace('<', '&lt;')}</b>"
)


class Site(http.server.BaseHTTPRequestHandler):
    """Serves a page with a script."""

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(SCRIPTED.encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def servers(folder: Path) -> Iterator[tuple[str, str]]:
    """The URLs of the service and of a site that it may fetch from."""
    (folder / "data.nq").write_text(DATA)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{site.server_port}"
        words = ["soupd", "--listen", "127.0.0.1:0", "--allow-host", host, "data.nq"]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT, cwd=folder) as service:
            try:
                assert service.stderr
                yield service.stderr.readline().split()[-1], f"http://{host}/"
            finally:
                service.terminate()
                site.shutdown()


def shell(line: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(line, shell=True, capture_output=True, text=True, env=ENVIRONMENT, cwd=folder, timeout=60)


def check_curl(service: str, folder: Path) -> None:
    for way in (f"-G --data-urlencode 'query={NAMES}'", f"--data-urlencode 'query={NAMES}'"):
        assert shell(f"curl -f -H 'Accept: text/csv' {way} {service}sparql", folder).stdout == "name\nAdä\nBram\n"
    direct = f"curl -f -H 'Content-Type: application/sparql-query' --data-binary 'ASK {{}}' {service}sparql?to=text"
    assert shell(direct, folder).stdout == "true\n"

    (folder / "long.html").write_text(f"<p>{'word ' * 800}" * 2000)
    post = f"curl -f --data-binary @- '{service}soup2xml?nons&pyx'"
    assert shell(f"{post} < long.html > a && soup2xml --nons --pyx < long.html | cmp - a", folder).returncode == 0
    for version in ("--http1.1", "--http1.0"):
        assert shell(f"gzip < long.html | head -c -100 | {post} {version}", folder).returncode in (18, 56)


def check_sparqlwrapper(service: str) -> None:
    def ask(query: str, form: str, method: str = "GET", way: str = sparql.URLENCODED, graph: str | None = None) -> Any:  # noqa: ANN401
        client = sparql.SPARQLWrapper(f"{service}sparql", returnFormat=form, defaultGraph=graph)
        client.setQuery(query)
        client.setMethod(method)
        client.setRequestMethod(way)
        return client.queryAndConvert()

    for method, way in (("GET", sparql.URLENCODED), ("POST", sparql.URLENCODED), ("POST", sparql.POSTDIRECTLY)):
        for graph, names in ((None, ["Adä", "Bram"]), ("urn:x:two", ["Bram"])):
            rows = ask(NAMES, sparql.JSON, method, way, graph)["results"]["bindings"]
            assert [row["name"]["value"] for row in rows] == names
    assert len(ask(NAMES, sparql.XML).getElementsByTagName("result")) == 2
    assert ask(NAMES, sparql.CSV).decode() == "name\r\nAdä\r\nBram\r\n"
    assert ask(NAMES, sparql.TSV).decode() == '?name\n"Adä"\n"Bram"\n'
    assert ask("ASK { ?s ?p 'Bram' }", sparql.JSON)["boolean"] is True
    for form in (sparql.XML, sparql.RDFXML):
        assert len(ask("CONSTRUCT WHERE { ?s ?p ?o }", form)) == 2
    for form in (sparql.TURTLE, sparql.N3):
        assert b"Bram" in ask("DESCRIBE <urn:x:b>", form)
    try:
        ask("SELECT {", sparql.JSON)
    except sparql.SPARQLExceptions.QueryBadFormed:
        return
    raise AssertionError("a bad query was answered")


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", "no-proxy-server", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--window-size=1280,900")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver") or sys.exit("chromedriver is not on PATH")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    """The page at /, as a user works it."""

    def __init__(self, browser: webdriver.Chrome) -> None:
        self.browser = browser

    def texts(self, selector: str) -> list[str]:
        found = self.browser.find_elements("css selector", selector)
        return [str(element.get_property("textContent")) for element in found]

    def text(self, selector: str) -> str:
        return self.texts(selector)[0]

    def click(self, selector: str) -> None:
        self.browser.find_element("css selector", selector).click()

    def choose(self, value: str) -> None:
        self.click(f"label:has([value={value}])")

    def type(self, selector: str, text: str) -> None:
        field = self.browser.find_element("css selector", selector)
        field.clear()
        field.send_keys(text)

    def wait(self) -> None:
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.text("#status") not in ("", "running…"))

    def run(self) -> None:
        self.click("#run")
        self.wait()

    def photograph(self, name: str) -> None:
        if SCREENSHOTS:
            self.browser.save_screenshot(SCREENSHOTS / f"{name}.png")


def check_page(browser: webdriver.Chrome, service: str, site: str, folder: Path) -> None:
    page = Page(browser)
    browser.get(service)
    page.wait()
    (folder / "page.html").write_text(page.text("#html"))
    page.click("summary")
    page.click("[name=nons]")
    page.type("[name=doctype-system]", "it's $HOME & more")
    page.run()
    page.photograph("soup2xml")
    assert "<html>" in page.text("#result") and "--nons" in page.text("#command")
    for command in ("#command", "#curl"):
        assert shell(page.text(command), folder).stdout == page.text("#result"), page.text(command)

    page.click("summary")
    page.choose("sparql-lite")
    page.run()
    page.photograph("sparql")
    assert page.texts("th") == ["name", "role", "url"]
    assert page.texts("td:first-child") == ["Ada Example", "Bram Sample"]
    for command in ("#command", "#curl"):
        assert "Bram Sample" in shell(page.text(command), folder).stdout, page.text(command)

    page.choose("served")
    page.type("#query", NAMES)
    page.run()
    assert page.texts("td") == ["Adä", "Bram"]

    page.choose("url")
    page.type("#url", site)
    page.type("#query", "SELECT ?name { ?card vcard:fn ?name }")
    page.run()
    assert page.texts("td") == [MARKUP] and not page.texts("#result img")
    page.choose("soupfix")
    page.run()
    assert page.text("#result") == SCRIPTED and not page.texts("#result *")
    assert browser.title == "Soupline"
    assert not cast(Any, browser).get_log("browser")

    page.choose("sparql-lite")
    page.type("#query", f"SELECT {MARKUP}")
    page.run()
    browser.set_window_size(420, 1100)
    page.photograph("failure")
    assert page.text("#status").startswith("400") and "<img" in page.text("#failure") and not page.texts("#failure *")


def check_converted_pages_are_inert(browser: webdriver.Chrome, service: str, site: str) -> None:
    browser.get(site)
    assert browser.title == "ran"
    for target in ("soup2xml?", "soup2xml?html&", "soupfix?"):
        browser.get(f"{service}{target}url={site}")
        assert browser.title == "quiet", target


def main() -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as name, servers(Path(name)) as (service, site):
        check_curl(service, Path(name))
        check_sparqlwrapper(service)
        with chromium() as browser:
            check_page(browser, service, site, Path(name))
            check_converted_pages_are_inert(browser, service, site)
    print("curl, SPARQLWrapper and Chromium agree")


if __name__ == "__main__":
    main()
