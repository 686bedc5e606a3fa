import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import corpora, learn, orders
from pytest import approx

import markovia
from markovia import Document

HOSTILE = '<img src=x onerror="alert(1)"></script>'
DOCUMENTS = [
    Document("the cat sat on the mat", source="/home/ann/my_cats.txt", author="Ann", date="2020"),
    Document(f"he sat on the {HOSTILE}", author=HOSTILE, url="javascript:alert(1)"),
    Document("we sat on the moon today", url="https://moon.example/?a=1&b=2"),
    Document(
        "a cat sat under zebra crossings", author="Zed", url="https://zed.example", private=True
    ),
]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def model():
    return markovia.train(DOCUMENTS)


def test_corpus_text_stays_text_and_only_web_links_are_links(model):
    html = model.trace(f"cat sat on the {HOSTILE}\nsat on the").to_html()
    page = Parsed(html)
    assert HOSTILE in page.text and "my cats" in page.text and "/home" not in html
    assert [tag for tag, _ in page.tags if tag in ("img", "script")] == ["script"]
    links = {found["href"] for tag, found in page.tags if tag == "a"}
    assert {link for link in links if link[0] != "#"} == {"https://moon.example/?a=1&b=2"}


@pytest.mark.parametrize("min_count", [1, 2])
@pytest.mark.parametrize("sharded", [False, True])
def test_private_documents_stay_out_unless_allowed(sharded, min_count):
    model = markovia.train(DOCUMENTS + DOCUMENTS[-1:], min_count=min_count)
    if sharded:
        model = markovia.mix(
            [
                markovia.train(part, min_count=min_count)
                for part in (DOCUMENTS[:3], DOCUMENTS[3:] * 2)
            ]
        )
    trace = model.trace("a cat sat on the mat")
    for html in (trace.to_html(), trace._repr_html_()):
        assert "a private message" in html
        assert not re.search("zebra|Zed|zed.example|>under<", html)
    assert all(part in trace.to_html(allow_private=True) for part in ("zebra", "Zed", ">under<"))
    assert "zebra" not in model._repr_html_()


@given(corpora, corpora, orders, st.integers(1, 2))
def test_alternatives_are_the_chains_own(first, second, order, min_count):
    model = markovia.mix(
        [learn(one, order=order, min_count=min_count) for one in (first, second)], [2, 1]
    )
    for at, found in enumerate(model.trace(first[0]).alternatives(99)):
        assert found.likeliest == approx(model.next(first[0][:at]))


def test_the_commands_write_pages(cli, tmp_path, examples):
    said = cli("generate", *examples, "-n", 2, "--html", "out.html").stdout.splitlines()
    assert len(said) == 2 and all(
        one in Parsed((tmp_path / "out.html").read_text()).text for one in said
    )
    assert (
        "<mark>" in cli("trace", examples[0], "into the oven", "--order", 1, "--html", "-").stdout
    )


def test_the_page_in_a_browser(tab, model, tmp_path):
    (tmp_path / "p.html").write_text(model.trace("the cat sat on the moon today").to_html())
    tab.goto((tmp_path / "p.html").as_uri())
    assert tab.locator(".output").inner_text() == "the cat sat on the moon today"
    assert tab.locator(".borrowed .borrowed").inner_text() == "on the"
    tab.locator(".borrowed").last.hover()
    assert tab.locator(".sources .lit mark").all_inner_texts() == ["on the moon today"]
    tab.locator(".sources li").first.hover()
    assert "".join(tab.locator(".borrowed.lit").all_inner_texts()) == "the cat sat on the"
    tab.keyboard.press("Tab")
    tab.keyboard.press("Tab")
    assert tab.locator(".sources .lit mark").all_inner_texts() == ["on the moon today"]
    tab.locator("summary", has_text="moon").press("Enter")
    assert "mat" in tab.locator("details[open]").inner_text()
    tab.set_viewport_size({"width": 340, "height": 600})
    assert tab.evaluate("document.documentElement.scrollWidth") == 340
