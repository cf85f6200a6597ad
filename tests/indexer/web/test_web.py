import os
import shutil
import socket
import sys

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from indexer.demo.servers import free_port
from indexer.errors import InputError
from indexer.supervision import started
from indexer.web.app import create_app
from indexer.web.guard import Access

TOKEN = "a-long-enough-token"


@pytest.fixture
def http(system, library):
    return TestClient(create_app(system.connection, library, Access()), "http://127.0.0.1:8000")


def test_tag_gives_a_result_for_each_item(http, library):
    items = [
        "Heat pumps. Heat pumps cut bills.",
        7,
        {"id": "x", "title": "深層学習による音声認識"},
        {"text": "?"},
    ]
    for body in items, {"documents": items, "top": 5}, {"documents": items, "index": library}:
        first, number, japanese, unnamed = http.post("/tag", json=body).json()["results"]
        assert first["keyphrases"][0].startswith("heat pump")
        assert (japanese["id"], "音声認識" in japanese["keyphrases"]) == ("x", True)
        assert "error" in number
        assert "title or body" in unnamed["error"]
    assert http.post("/tag", json=["x"] * 1001).status_code == 400


def test_api(http):
    found = http.get("/api/search", params={"q": "heat pump", "facet": "solar panel"}).json()
    assert found["total"] == found["facets"]["solar panel"] > 0
    assert http.get("/api/search", params={"page": 0}).status_code == 400
    assert http.get("/api/similar", params={"id": "nothing"}).status_code == 404
    assert http.get("/api/search", params={"index": "another"}).status_code == 400
    assert http.get("/api/summary", params={"format": "csv"}).text.startswith("\ufeffkeyword,")
    assert http.get("/api/status").json()["tagged"] == 151
    assert "/tag" in http.get("/openapi.json").json()["paths"]


def test_host_origin_and_token(http, system, library):
    assert http.get("/", headers={"host": "rebound.example"}).status_code == 400
    form = {"action": "block", "phrases": "heat pump"}
    for origin in "http://other.example", "null", "http://127.0.0.1:9999":
        assert http.post("/curation", data=form, headers={"origin": origin}).status_code == 403
    with pytest.raises(InputError, match="token"):
        Access.for_address("0.0.0.0", None, [])
    access = Access.for_address("0.0.0.0", TOKEN, ["tags.example"])
    guarded = TestClient(create_app(system.connection, library, access), "http://tags.example")
    assert guarded.get("/api/status").status_code == 401
    assert guarded.get("/", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert guarded.get("/", headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert guarded.get("/", auth=("", TOKEN)).status_code == 200
    assert guarded.get("/healthz").json() == {"engine": True, "watcher": True}


@pytest.fixture(scope="module")
def browser_page(shared_system, library):
    port = free_port()
    command = [sys.executable, "-m", "indexer.cli", "serve", library, f"--port={port}"]
    with started(shared_system.connection, [command]), sync_playwright() as playwright:
        # With none on PATH, Playwright's own: playwright install chromium.
        path = os.environ.get("KPINDEX_TEST_BROWSER") or next(
            filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
        )
        browser = playwright.chromium.launch(executable_path=path)
        shared_system.eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        page = browser.new_page(base_url=f"http://127.0.0.1:{port}")
        expect.set_options(timeout=30_000)
        yield page


@pytest.fixture
def page(browser_page):
    complaints = []
    browser_page.on(
        "console", lambda message: message.type == "error" and complaints.append(message.text)
    )
    browser_page.set_viewport_size({"width": 1200, "height": 800})
    yield browser_page
    assert not complaints


def test_search_by_keyboard_with_its_state_in_the_url(page):
    page.goto("/")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("soil mo")
    expect(page.locator("#completions option").first).to_have_attribute("value", "soil moisture")
    page.keyboard.type("isture\n")
    expect(page.locator("article mark").first).to_be_visible()
    facet = page.locator("#facets a", has_text="crop yield").first
    promised = facet.locator(".figure").inner_text()
    facet.press("Enter")
    expect(page.locator("#total")).to_have_text(promised)
    assert page.url.endswith("/?q=soil+moisture&facet=crop+yield")
    page.locator("article h2 a").first.press("Enter")
    expect(page.locator("#reasons li").first).to_contain_text("occurs")
    expect(page.locator("#similar a")).to_have_count(5)


def test_documents_text_stays_text(page):
    for path in "/document?id=hostile", "/?q=onerror", "/overview", '/?q="><img src=x>&facet=<b>':
        page.goto(path)
        assert page.locator("main img, main script, main b:not(#total)").count() == 0
        assert page.title() != "1"
    page.goto("/document?id=hostile")
    expect(page.locator("h1")).to_contain_text("<img src=x")


def test_every_page_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (
        "/?q=音声認識",
        "/document?id=ja1",
        "/overview",
        "/try",
        "/curation",
        "/status",
        "/docs",
    ):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_try_and_curate_from_the_page(page, system, library):
    def try_it():
        page.goto("/try")
        page.get_by_label("Text").fill(
            "深層学習を用いた音声認識の手法を提案する。音声認識の精度が向上した。"
        )
        page.get_by_role("button", name="Tag it").click()
        expect(page.locator("#reasons")).to_be_visible()
        return page.locator("#reasons .chip").all_inner_texts()

    assert "音声認識" in try_it()
    page.goto("/curation")
    page.locator("#merge [name=phrases]").fill("音声認識")
    page.locator("#merge [name=label]").fill("ASR")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("#rules")).to_contain_text("merge 音声認識 as ASR")
    system.wait(library)
    assert "ASR" in try_it()
    page.goto("/curation")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#rules")).to_contain_text("None yet")
    system.wait(library)
