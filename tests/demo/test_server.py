"""`zoo demo` as a process, with headless Chromium as its visitors."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import requests

import zoo

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<b>${1+1} {{value}}</b>"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_port_in_use_is_refused(star_run, refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Give another --port" in refused("demo", star_run.path, "--port", taken.getsockname()[1])


def test_without_gradio_it_says_what_to_install(refused, monkeypatch):
    monkeypatch.setattr("zoo.cli.demo.find_spec", lambda _: None)
    assert "[demo]" in refused("demo", "run")


@pytest.fixture
def demo(tiny_runs, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    runs = [tiny_runs(name).path for name in ("star", "sqar", "mgcc", "transcharttext")]
    unsafe = {"GRADIO_ALLOWED_PATHS": str(tmp_path), "GRADIO_TEMP_DIR": str(tmp_path / "kept")}
    command = [sys.executable, "-m", "zoo", "demo", *runs, "--port", "0"]
    environment = os.environ | unsafe | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://[\d.]+:\d+", process.stdout.readline())[0], scratch
        finally:
            process.kill()


def ask(page, question):
    before = page.locator(".turn:visible").count()
    (box := page.get_by_label("Question").locator("visible=true")).fill(question)
    box.press("Enter")
    page.locator(".turn:visible").nth(before).wait_for()
    eventually(lambda: not box.input_value())
    return page.locator(".turn:visible").first


def chat_and_download(page, table, tiny_runs):
    page.locator("input[type=file]").first.set_input_files(table)
    assert MARKUP in page.locator(".reading").inner_text()
    turn = ask(page, question := "What is the name?")
    assert turn.locator("h4").all_inner_texts() == ["star", "sqar"]
    answer = zoo.load(tiny_runs("sqar").path).ask(table, question)
    card = turn.locator("article").last
    assert (card.locator("pre").inner_text(), card.locator(".lead").inner_text()) == (answer.sql, answer.explanation)
    with page.expect_download() as download:
        card.get_by_text("Download").click()
    assert len(Path(download.value.path()).read_text().splitlines()) == 1 + len(answer.rows)
    assert ask(page, MARKUP).locator("h3").inner_text() == MARKUP
    page.get_by_text("Undo").click()
    eventually(lambda: page.locator(".turn h3").all_inner_texts() == [question])


def ask_and_caption(page):
    page.get_by_role("tab", name="Ask a report").click()
    page.get_by_text("An annual report").click()
    page.get_by_text("Read as 2 tables").wait_for()
    assert ask(page, "What was the change in net sales from 2022 to 2023?").locator("mark").count()
    page.get_by_role("tab", name="Caption a table").click()
    page.get_by_text("Exports by year").click()
    eventually(lambda: page.locator(".turn img").evaluate("picture => picture.naturalWidth") > 500)


def nothing_else_is_served(address, upload, secret):
    def event(path):
        file = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
        body = {"data": [[file], "", ""], "fn_index": 0, "session_hash": "other"}
        return requests.post(f"{address}/gradio_api/queue/join", json=body)

    assert requests.get(address, headers={"Host": "localhost:1"}).status_code == 200
    refusals = [requests.get(f"{address}/gradio_api/file={path}") for path in (secret, upload)]
    refusals += [event(path) for path in (secret, upload, f"{address}/theme.css")]
    refusals += [requests.get(address, headers={name: "http://site.invalid"}) for name in ("Host", "Origin")]
    assert {response.status_code for response in refusals} == {403}


@pytest.mark.slow
def test_two_visitors(demo, tiny_runs, tmp_path):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    process, address, scratch = demo
    (table := tmp_path / "people.csv").write_text(f"name,age\n{MARKUP},3\nAda,4\n")
    asked, errors = [], []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        first, second = pages = browser.new_page(), browser.new_page()
        for page in pages:
            page.set_default_timeout(90_000)
            page.on("request", lambda request: asked.append(request.url))
            page.on("response", lambda response: response.status == 403 and errors.append(response.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
        chat_and_download(first, table, tiny_runs)
        (upload,) = scratch.rglob("people.csv")
        nothing_else_is_served(address, upload, table)
        assert "No file is open" in ask(second, "Who?").inner_text()
        assert (second.locator(".turn").count(), first.locator("b").count()) == (1, 0)
        first.close()
        eventually(lambda: not upload.exists())

        second.locator("input[type=file]").first.set_input_files(table)
        second.locator(".reading").wait_for()
        ask_and_caption(second)
        assert (errors, [url for url in asked if not url.startswith((address, "data:", "blob:"))]) == ([], [])
        sockets = psutil.Process(process.pid).net_connections()
        assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}
        process.terminate()
        assert process.wait(60) == 143
    assert [*scratch.glob("zoo-demo-*"), *tmp_path.glob("kept")] == []
