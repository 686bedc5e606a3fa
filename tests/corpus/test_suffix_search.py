"""Counts, followers and traces against naive oracles, before and after a save."""

import random
from itertools import pairwise

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import corpora, learn, orders, places, reopened, sentences

import markovia
from markovia import END, START, UNKNOWN, Document
from markovia.corpus import suffix_arrays
from markovia.ngram import counting
from markovia.text import batch_encoding

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("block", [4, 1 << 16])
@given(st.lists(st.lists(st.integers(3, 5), min_size=1, max_size=40), min_size=1, max_size=8))
def test_suffixes_are_sorted(monkeypatch, block, corpus):
    monkeypatch.setattr(suffix_arrays, "_BLOCK", block)
    stream = [0] + [token for sentence in corpus * 2 for token in [*sentence, 0]]
    suffixes, _ = suffix_arrays.sort_suffixes(np.array(stream, np.uint32), 6)

    def up_to_end(at):
        return stream[at : stream.index(0, at + 1) + 1], at

    assert suffixes.tolist() == sorted(range(len(stream) - 1), key=up_to_end)


@given(st.lists(st.text("abé\0", min_size=1, max_size=12), min_size=1, max_size=60))
def test_vocabulary_is_in_byte_order(words):
    words = ["abababab" * (number % 2) + word for number, word in enumerate(words)]
    vocabulary = markovia.train(" ".join(words), split="line")._corpus.vocabulary
    assert vocabulary.spellings[3:] == sorted(set(words), key=str.encode)


@given(corpora, orders, sentences)
def test_counts(tmp_path, corpus, order, text):
    built = learn(corpus, order=order)
    for model in built, reopened(built, tmp_path):
        for size in range(1, len(text) + 1):
            for phrase in text[:size], corpus[0][-size:]:
                expected = len(places(corpus, phrase))
                assert model.count(" ".join(phrase)) == model.count(phrase) == expected


def test_count_at_the_edges():
    model = oracles.lines("a b / b a / a")
    assert model.count("") == model.count("zebra") == model.count([UNKNOWN]) == 0
    assert model.count([START, "a"]) == 2
    assert model.count(["b", END]) == 1
    assert model.count(["b", END, "b"]) == 0


@given(corpora, orders, st.integers(1, 3))
def test_followers(tmp_path, corpus, order, min_count):
    built = learn(corpus, order=order, min_count=min_count)
    table = oracles.followers(oracles.folded(corpus, min_count), order)
    for model in built, reopened(built, tmp_path):
        assert model.stats().transitions == sum(map(len, table.values()))
        for context, counts in table.items():
            found = model.next(context)
            assert found == pytest.approx({t: n / counts.total() for t, n in counts.items()})
            assert list(found.values()) == sorted(found.values(), reverse=True)
    assert learn(corpus, order=order).next("zebra") == {}


@given(corpora, orders, sentences, st.integers(1, 3))
def test_steps(tmp_path, corpus, order, text, min_count):
    built = learn(corpus, order=order, min_count=min_count)
    known = oracles.folded(corpus, min_count)
    table = oracles.followers(known, order)
    seen = [word if any(word in sentence for sentence in known) else UNKNOWN for word in text]
    for model in built, reopened(built, tmp_path):
        steps = model.trace(" ".join(text)).steps
        assert [(step.context, step.token) for step in steps] == oracles.transitions(text, order)
        moves, shares = oracles.transitions(seen, order), oracles.shares(corpus, min_count, text)
        for step, (context, token), share in zip(steps, moves, shares, strict=True):
            count = table[context][token]
            assert step.count == count
            assert step.probability == pytest.approx(share * count / (table[context].total() or 1))
            assert [source.line for source in step.sources] == [
                line
                for line, sentence in enumerate(known, 1)
                for transition in oracles.transitions(sentence, order)
                if transition == (context, token)
            ]


@given(corpora, orders, st.integers(0, 99))
def test_spans_are_the_fewest_that_cover_a_sample(tmp_path, corpus, order, seed):
    built = learn(corpus, order=order)
    for model in built, reopened(built, tmp_path):
        sample = model.generate(seed=seed, **oracles.RAW)
        tokens, spans = sample.tokens, sample.trace().spans
        fewest = [0] + [
            1 if places(corpus, tokens[:end]) else None for end in range(1, len(tokens) + 1)
        ]
        for end in range(1, len(tokens) + 1):
            fewest[end] = fewest[end] or 1 + min(
                fewest[cut]
                for cut in range(order + 1, end)
                if places(corpus, tokens[cut - order : end])
            )
        assert len(spans) == fewest[-1]
        assert (spans[0].start, spans[-1].end) == (0, len(sample.text))
        for left, right in pairwise(spans):
            assert left.offsets[-order:] == right.offsets[:order]
        for span in spans:
            assert sample.text[span.start : span.end] == span.text
            assert [source.line for source in span.sources] == [
                line for line, _ in places(corpus, span.text.split())
            ]
            for source in span.sources:
                assert source.document.text[source.start : source.end] == span.text


@given(corpora, orders, sentences, st.integers(1, 3))
def test_spans_cover_every_learned_step_of_any_text(corpus, order, text, min_count):
    trace = learn(corpus, order=order, min_count=min_count).trace(" ".join(text))
    covered = {offset for span in trace.spans for offset in span.offsets}
    for step, offset in zip(trace.steps, trace.offsets, strict=False):
        assert offset in covered or not step.count or not places(corpus, [step.token])
    assert all(span.count == len(places(corpus, span.text.split())) > 0 for span in trace.spans)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_sources_far_into_a_document(newline):
    chance = random.Random(1)
    rows = [f"{'é猫😀 ' * chance.randrange(9)}row {number} end" for number in range(1, 3000)]
    text = newline.join(rows)
    model = markovia.train(["first", Document(text, url="https://example.org/7")], split="line")
    for number in 1, 1500, 2999:
        [source] = model.trace(f"row {number} end").spans[0].sources
        assert (source.line, source.link) == (number, "https://example.org/7")
        assert source.document.text == text
        assert text[source.start : source.end] == f"row {number} end"


def test_a_source_is_the_phrase_as_written():
    text = "İt was the   White\nRabbit, cafe\u0301 and all. More."
    trace = markovia.train(text, lowercase=True, split="sentence").trace("the white rabbit, café")
    [source] = trace.spans[0].sources
    assert text[source.start : source.end] == source.text == "the   White\nRabbit, cafe\u0301"


def test_a_text_is_traced_sentence_by_sentence():
    trace = markovia.train("We ate soup. Then we left.").trace("Then we left. We ate soup.")
    assert [span.text for span in trace.spans] == ["Then we left.", "We ate soup."]
    assert all(step.count == 1 for step in trace.steps)


def test_sequences_are_traced():
    model = markovia.train([[1, (2, "x"), 3], [7, (2, "x"), 4.5]], order=1)
    spans = model.trace([1, (2, "x"), 4.5]).spans
    assert [span.text for span in spans] == ["1 (2, 'x')", "(2, 'x') 4.5"]
    source = spans[1].sources[0]
    assert source.document.text[source.start : source.end] == "(2, 'x') 4.5"


def test_very_repetitive_text():
    model = markovia.train("la " * 3000 + "\n" + "la di da\n" * 500, split="line", order=3)
    assert model.count("la " * 2990) == 11
    assert model.count("di da") == 500


@given(st.lists(st.text("ab\0é", min_size=1, max_size=40), min_size=1, max_size=300))
def test_words_of_any_length_are_told_apart_and_sorted(words):
    words += ["a" * 300, "a" * 301, "a" * 11, "a" * 12]
    model = markovia.train(" ".join(words), split="document")
    assert model._corpus.vocabulary.spellings[3:] == sorted(set(words), key=str.encode)
    assert all(model.count(word) == words.count(word) for word in words)


def test_threads_change_nothing_in_what_is_learned(monkeypatch, tmp_path, examples):
    markovia.train(examples).save(tmp_path / "one.markov")
    monkeypatch.setenv("MARKOVIA_THREADS", "3")
    monkeypatch.setattr(batch_encoding, "_WORTH_A_THREAD", 100)
    monkeypatch.setattr(counting, "_SLOTS_AT_ONCE", 50)
    markovia.train(examples).save(tmp_path / "three.markov")
    assert (tmp_path / "one.markov").read_bytes() == (tmp_path / "three.markov").read_bytes()
