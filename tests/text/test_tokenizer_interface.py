"""A tokenizer that has only the interface works everywhere, and the fast path changes no id."""

import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import markovia
from markovia import training
from markovia.corpus.settings import Settings
from markovia.kernels.types import GLUE_LEFT
from markovia.options import ScaleOptions
from markovia.text import tokenizers
from markovia.text.tokenizer_base import Tokenizer

TEXT = "New York,is,big\nNew York,is,old\nLe Mans,is,old"


class Cells(Tokenizer):
    """The least that a tokenizer must have. Its tokens hold spaces, as none of ours do."""

    name = "cells"

    def tokens(self, text):
        return [text[start:end] for start, end in self.offsets(text)]

    def offsets(self, text):
        return [match.span() for match in re.finditer(r"[^,\n]+", text)]


class Subwords(Tokenizer):
    """Splits `walking` into `walk` and `##ing`, as WordPiece would."""

    name = "subwords"

    def tokens(self, text):
        return re.sub(r"\Bing\b", " ##ing", text).split()

    def offsets(self, text):
        return [match.span() for match in re.finditer(r"\w+(?=ing\b)|\S+", text)]

    def spelling(self, token):
        return token.removeprefix("##")

    def traits(self, token):
        return GLUE_LEFT if token.startswith("##") else 0


class Slowly(Tokenizer):
    """Gives another tokenizer's tokens, but hides its fast path."""

    name = "slowly"

    def __init__(self, inner):
        self.inner = inner

    def tokens(self, text):
        return self.inner.tokens(text)

    def offsets(self, text):
        return self.inner.offsets(text)


def train(text, tokenizer):
    settings = Settings(order=1, tokenizer=tokenizer, split="line", min_count=1, language="en")
    return markovia.Model(training.learn(text, settings, ScaleOptions()))


def test_a_minimal_tokenizer_counts_scores_traces_and_generates():
    model = train(TEXT, Cells())
    assert (model.count("New York,is"), model.count("New"), model.count(["Le Mans"])) == (2, 0, 1)
    assert model.next("is") == pytest.approx({"old": 2 / 3, "big": 1 / 3})

    score = model.score("Le Mans,is,big", "none")
    assert [step.probability for step in score.steps] == pytest.approx([1 / 3, 1, 1 / 3, 1])
    texts = ["Le Mans,is,big", "Paris,is,big", TEXT, ""]
    assert list(model.score_many(texts).log_probs) == pytest.approx(
        [model.score(text).log_prob for text in texts]
    )

    source = model.trace("Le Mans,is,big").spans[0].sources[0]
    assert (source.text, source.line) == ("Le Mans,is", 3)
    sample = model.generate(start="Le Mans", end="big", allow_copies=True)
    assert (sample.text, sample.tokens) == ("Le Mans is big", ["Le Mans", "is", "big"])
    assert sample.trace().spans[0].sources[0].line == 3
    assert model.add("Paris,is,big").count("is,big") == 2


def test_a_registered_kind_is_restored(tmp_path, monkeypatch):
    monkeypatch.setitem(tokenizers.KINDS, Cells.name, Cells)
    train(TEXT, Cells()).save(tmp_path / "m.markov")
    model = markovia.load(tmp_path / "m.markov")
    assert model.count("New York,is") == pickle.loads(pickle.dumps(model)).count("New York") == 2


def test_outputs_are_printed_by_spelling_and_traits():
    model = train("we like walking\nthey talk", Subwords())
    sample = model.generate(start="we", max_chars=len("we like walking"), allow_copies=True)
    assert sample.tokens == ["we", "like", "walk", "##ing"]
    assert sample.text == Subwords().join(sample.tokens) == "we like walking"
    assert sample.trace().spans[0].sources[0].text == "we like walking"


@pytest.mark.kernels
@pytest.mark.parametrize("name", [*tokenizers.NAMES, "terms"])
@given(st.lists(st.text("aB' .,\x1cÉe\u0301猫\u00a0", max_size=8), min_size=1), st.booleans())
def test_the_fast_path_agrees_with_the_general_one(name, lines, lowercase):
    tokenizer = tokenizers.choose(name, lowercase, "line")
    text = "\n".join(["a", *lines[::2]])
    fast, slow = train(text, tokenizer), train(text, Slowly(tokenizer))
    assert list(map(fast.count, lines)) == list(map(slow.count, lines))
    expected = pytest.approx([slow.score(line).log_prob for line in lines])
    assert [fast.score(line).log_prob for line in lines] == expected
    assert list(fast.score_many(lines).log_probs) == expected
