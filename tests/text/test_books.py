"""Real downloads, where the third-party data is at hand."""

import re

import pytest

import markovia


def test_alice_is_traced(data):
    model = markovia.train(data / "books" / "carroll_alice.txt", lowercase=True, order=1)
    spans = model.trace("escape; so much evidence").spans
    text = spans[0].sources[0].document.text
    every = len(re.findall(r"(?i)(?<!\S)so\s+much(?!\S)", text))
    assert [(s.text, s.count) for s in spans] == [
        ("escape; so", 1),
        ("so much", every),
        ("much evidence", 1),
    ]
    chapters = [re.findall(r"CHAPTER (\w+)", text[: s.sources[0].start])[-1] for s in spans[::2]]
    assert chapters == ["IV", "XI"]
    assert spans[0].sources[0].line == 931
    assert spans[0].sources[0].link == "https://www.gutenberg.org/ebooks/11"


def test_alice_in_letters(data):
    path = data / "books" / "carroll_alice.txt"
    model = markovia.train(path, lowercase=True, order=1, tokens=re.compile("[a-z ]"))
    assert all(
        re.fullmatch("[a-z ]{10}", s.text) for s in model.generate_many(200, length=10, seed=1)
    )


def test_no_book_keeps_its_licence(data):
    for path in (data / "books").iterdir():
        model = markovia.train(path)
        assert model.count("Gutenberg") == model.count("Produced by") == 0, path.name
        assert model.stats().splits.keys() == {"sentence"}, path.name


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("languages/ja_botchan.sjis.txt", "sentence"),
        ("languages/ru_idiot_opening.txt", "sentence"),
        ("languages/udhr_arb.txt", "sentence"),
        ("languages/udhr_cmn_hans.txt", "sentence"),
        ("sequences/names.txt", "line"),
        ("sequences/bach_chords.txt", "line"),
        ("kenlm/train.txt", "line"),
    ],
)
def test_default_split(data, name, split):
    assert markovia.train(data / name).stats().splits.keys() == {split}


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("limits", [{}, {"max_chars": 80}, {"min_chars": 200, "max_chars": 280}])
def test_sherlock_always_delivers(data, order, limits):
    model = markovia.train(data / "books" / "doyle_adventures.txt", order=order)
    for sample in model.generate_many(200, seed=1, **limits):
        assert limits.get("min_chars", 1) <= len(sample.text) <= limits.get("max_chars", 10**6)
        assert sample.text.count('"') % 2 == 0
    assert "violin" in model.generate(contains="violin", seed=1).text
