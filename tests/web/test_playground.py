import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx2
import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

import markovia
from markovia.web import actions, app


@pytest.fixture(scope="module")
def address(examples):
    command = [sys.executable, "-m", "markovia", "serve", *examples, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
        server.terminate()
        assert "Traceback" not in server.stderr.read()


@pytest.fixture
def client(address):
    with httpx2.Client(base_url=address, trust_env=False) as opened:
        yield opened


def test_the_api_answers_as_the_library_does(client, examples):
    model = markovia.train(examples)
    expected = model.generate(seed=3, contains=["oven", "the"])
    query = {"seed": 3, "contains": ["oven", "the"], "trace": True}
    for response in (
        client.get("api/generate", params=query),
        client.post("api/generate", json=query),
    ):
        [output] = response.json()["outputs"]
        assert output["text"] == expected.text
        assert [span["count"] for span in output["spans"]] == [
            s.count for s in expected.trace().spans
        ]
    assert (
        client.get("api/trace?text=the+oven").json()["log_prob"] == model.score("the oven").log_prob
    )
    [first, *_] = client.post("api/walk", json={"path": ["The"]}).json()["followers"]
    assert {first["token"]: first["probability"]} == pytest.approx(model.next("The", top=1))
    assert client.get("api/stats").json()["tokens"] == model.stats().tokens


@pytest.mark.parametrize(
    ("path", "request_options", "status"),
    [
        ("api/generate", {"json": {"n": 10**6}}, 400),
        ("api/generate", {"json": {"length": 10**6}}, 400),
        ("api/generate", {"json": {"temperature": "hot"}}, 400),
        ("api/generate", {"json": {"model": "examples/kitchen.txt"}}, 400),
        ("api/generate", {"json": {"start": "zzz"}}, 422),
        ("api/generate", {"json": {"corpus": "a b", "tokens": "(a+)+"}}, 400),
        ("api/walk", {"json": {"path": [{"marker": "X"}]}}, 400),
        ("api/trace", {"json": {"text": "a" * 6000}}, 400),
        ("api/trace", {"content": b"[" * 5000}, 400),
        ("api/trace", {"content": bytes(2 << 20)}, 413),
        ("api/trace", {"content": [bytes(1 << 20)] * 2}, 413),
        ("api/stats", {"headers": {"Host": "other.example"}}, 400),
        ("api/stats", {"headers": {"Origin": "http://other.example"}}, 403),
        ("api/stats", {"headers": {"Sec-Fetch-Site": "cross-site"}}, 403),
        ("api/answer", {}, 404),
        ("README.md", {}, 404),
    ],
)
def test_bad_requests_are_refused(client, path, request_options, status):
    response = client.post(path, **request_options)
    assert (response.status_code, bool(response.json()["error"])) == (status, True)


def test_a_pasted_file_name_is_only_text(client, examples):
    answer = client.post("api/generate", json={"corpus": str(examples[0]), "allow_copies": True})
    assert answer.json()["outputs"][0]["text"] == str(examples[0])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_private_words_are_not_served_and_a_slow_request_blocks_no_other(monkeypatch):
    model = markovia.train(["we eat bread", markovia.Document("we eat quince", private=True)])
    with TestClient(app.create(model), "http://localhost") as client:
        for action, query in (
            ("trace", {"text": "we eat bread"}),
            ("walk", {"path": ["we"]}),
            ("stats", {}),
        ):
            answer = client.post(f"/api/{action}", json=query | {"html": True})
            assert answer.is_success and "quince" not in answer.text
        assert "quince" not in client.get("/api/generate?contains=quinc").text
        started, finish = Event(), Event()
        monkeypatch.setattr(
            actions.Actions, "_stats", lambda *_: {"waited": started.set() or finish.wait(30)}
        )
        with ThreadPoolExecutor() as pool:
            slow = pool.submit(client.get, "/api/stats")
            assert started.wait(30) and client.get("/api/walk").is_success and not slow.done()
            finish.set()


def test_generating_keeps_its_seed_in_the_url(tab, address):
    tab.goto(address)
    tab.get_by_label("Contains").fill("oven")
    tab.locator("button[name=fresh]").click()
    expect(tab.locator(".output")).to_contain_text("oven")
    said = tab.locator(".output").inner_text()
    assert "contains=oven" in tab.url and "seed=" in tab.url
    tab.reload()
    expect(tab.locator(".output")).to_have_text(said)
    expect(tab.locator(".sources mark").first).to_be_visible()
    tab.get_by_label("Contains").fill("ovn")
    tab.get_by_label("Contains").press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("Did you mean 'oven'")


def test_tracing_and_scoring(tab, address):
    tab.goto(address + "?tab=trace")
    tab.locator("[name=text]").fill("The captain likes <b>zebras</b>")
    tab.locator("#trace button").click()
    expect(tab.locator(".surprise .unknown").last).to_have_text("<b>zebras</b>")
    expect(tab.locator("#result")).to_contain_text("Perplexity")


def test_a_pasted_corpus_can_be_walked_and_reordered(tab, address):
    tab.goto(address + "?tab=walk")
    tab.get_by_text("Try a corpus").click()
    tab.locator("[name=corpus]").fill("One fish two fish red fish blue fish")
    tab.get_by_label("Order").focus()
    expect(tab.locator("button[data-token]")).to_have_text(["One 100%"])
    tab.locator("button[data-token]").click()
    tab.locator("g[data-token]", has_text="One fish").click()
    expect(tab.locator(".walked")).to_have_text("One fish")
    tab.get_by_role("button", name="Random step").click()
    expect(tab.locator(".walked")).to_have_text("One fish two")
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator(".walked")).to_contain_text("blue fish The end.", timeout=20_000)
    tab.get_by_role("button", name="Back").click()
    expect(tab.locator(".walked")).to_have_text("One fish two fish red fish blue fish")
    tab.get_by_label("Order").fill("1")
    tab.get_by_label("Order").blur()
    expect(tab.locator("#about")).to_contain_text("at order 1")
    tab.get_by_role("button", name="Statistics").click()
    expect(tab.locator("#result svg")).to_contain_text("4 (50%)")


def test_a_private_model_does_not_tell_who_wrote_what():
    model = markovia.train(markovia.Document("we eat quince", author="ann", private=True))
    request = {"author": "ann", "allow_copies": True}
    with pytest.raises(markovia.OptionError, match="who wrote private words"):
        actions.Actions(model, allow_private=False).answer("generate", dict(request))
    answer = actions.Actions(model, allow_private=True).answer("generate", dict(request))
    assert answer["outputs"][0]["text"] == "we eat quince"
