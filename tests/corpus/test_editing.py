"""An edited model answers exactly as one trained from scratch."""

from pathlib import Path

import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import RAW, as_text, corpora, lines, orders, reopened

import markovia
from markovia import Document, GenerationError, InputError, OptionError
from markovia.corpus import building, editing


def answers(model):
    samples = model.generate_many(15, seed=1, **RAW)
    try:
        samples += model.generate_many(5, seed=1, contains="a", max_tokens=8)
    except GenerationError as error:
        samples.append(str(error))
    trace = model.trace("a b dd a c")
    return (
        model.stats(),
        samples,
        model.next("a"),
        [(step.count, step.probability) for step in trace.steps],
        [[(s.document, s.start, s.line) for s in span.sources] for span in trace.spans],
    )


def documents(texts):
    return [Document(as_text(text), id=n, author="xy"[n % 2]) for n, text in enumerate(texts)]


@pytest.mark.kernels
@pytest.mark.parametrize("growth", [0, 8])
@given(st.lists(corpora, min_size=2, max_size=5), orders, st.integers(1, 3))
def test_add_and_forget(tmp_path, monkeypatch, growth, texts, order, min_count):
    monkeypatch.setattr(editing, "_GROWTH", growth)
    options = {"order": order, "min_count": min_count, "split": "line"}
    first, *rest = every = documents(texts)
    model = markovia.train(first, **options)
    for document in rest:
        model = model.add(document)
    assert answers(model) == answers(reopened(model, tmp_path))
    assert answers(model) == answers(markovia.train(every, **options))
    assert answers(model.forget(id=0)) == answers(markovia.train(rest, **options))
    assert answers(model.forget(author="y")) == answers(markovia.train(every[::2], **options))


@given(st.lists(corpora, min_size=2, max_size=4), orders)
def test_derive(tmp_path, texts, order):
    every = documents(texts)
    model = reopened(markovia.train(every, split="line", min_count=2), tmp_path)
    assert answers(model.derive(order=order, min_count=1, author="y")) == answers(
        markovia.train(every[1::2], split="line", order=order)
    )


def test_much_text_makes_several_shards(monkeypatch, examples):
    whole = markovia.train(examples)
    monkeypatch.setattr(building, "SHARD_BYTES", 1000)
    sharded = markovia.train(examples)
    assert len(sharded._corpus.shards) == 2
    assert sharded.generate_many(50, seed=1) == whole.generate_many(50, seed=1)


def test_many_adds_leave_few_shards_and_the_original_unchanged():
    model = first = lines("a b c")
    for number in range(300):
        model = model.add(f"a b {number}")
    assert (first.count("a b"), model.count("a b")) == (1, 301)
    assert len(model._corpus.shards) <= 4


def test_sequences_can_be_added():
    assert markovia.train([[1, 2]], order=1).add([[1, 3]]).next([1]) == {2: 0.5, 3: 0.5}


def test_forget_by_source_in_any_spelling(examples):
    model = markovia.train(examples)
    for source in examples[1], f"{examples[1].parent}/./{examples[1].name}":
        assert model.forget(source=source).stats() == markovia.train(examples[0]).stats()


def test_a_forgotten_source_does_not_name_a_part(tmp_path):
    group = markovia.train([Document("a b", source="secret.txt"), Document("a c", source="x.txt")])
    markovia.mix([group, lines("d e")]).forget(source="secret.txt").save(tmp_path / "m.markov")
    assert b"secret" not in (tmp_path / "m.markov").read_bytes()


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda m: m.forget(), OptionError, "Say which"),
        (lambda m: m.forget(author="Bo"), InputError, "authors are: Ann"),
        (lambda m: m.forget(source=Path("x")), InputError, "None of them has any source"),
        (lambda m: m.add(" "), InputError, "no text"),
        (lambda m: m.add([[1]]), InputError, "only add text"),
        (lambda m: m.add("a", part="x"), OptionError, "not a mix"),
        (lambda m: markovia.mix([m, m]).add("a"), OptionError, "Name the part"),
        (lambda m: markovia.mix([m, lines("a", order=1)]), OptionError, "order 2 with order 1"),
        (lambda m: markovia.mix([m, lines("a", tokens="char")]), OptionError, "unlike tokenizers"),
        (lambda m: markovia.mix([m, lines("a", lowercase=True)]), OptionError, "lowercased"),
        (lambda m: markovia.mix([m, m], [1]), OptionError, "2 models but 1 weights"),
        (lambda m: markovia.mix([m, m], [1, -1]), OptionError, "not negative"),
        (lambda m: markovia.mix([]), OptionError, "nothing to mix"),
    ],
)
def test_bad_edits(edit, error, message):
    with pytest.raises(error, match=message):
        edit(markovia.train(Document("a b", author="Ann")))


@pytest.mark.kernels
@given(corpora, corpora, orders)
def test_a_mix_weighs_sentences(tmp_path, first, second, order):
    models = [oracles.learn(corpus, order=order) for corpus in (first, second)]
    mixed = reopened(markovia.mix(models, [3, 1]), tmp_path)
    table = oracles.followers(first * 3 * len(second) + second * len(first), order)
    for context, counts in table.items():
        assert mixed.next(context) == pytest.approx(
            {t: n / counts.total() for t, n in counts.items()}
        )
    for step in mixed.generate(seed=1, **RAW).trace().steps:
        assert step.probability == pytest.approx(mixed.next(step.context)[step.token])


def test_mixes_nest_and_grow():
    a, b, c = (lines(word) for word in "abc")
    mixed = markovia.mix([markovia.mix([a, b], names=["a", "b"]), c], names=["ab", "c"])
    assert mixed.stats().parts == {"a": 0.25, "b": 0.25, "c": 0.5}
    assert mixed.add("d", part="c").next("") == pytest.approx(dict.fromkeys("abcd", 0.25))


def test_blend_draws_on_every_corpus(examples):
    mixed = markovia.mix(map(markovia.train, examples), [20, 1])
    for sample in mixed.generate_many(100, seed=1, blend=True):
        spans = sample.trace().spans
        assert {"kitchen", "starship"} <= {
            span.corpora[0] for span in spans if len(span.corpora) == 1
        }
        assert all(source.corpus in span.corpora for span in spans for source in span.sources)
    with pytest.raises(GenerationError, match="blend needs a phrase from each corpus"):
        markovia.mix([lines("a b c"), lines("d e f")]).generate(blend=True, **RAW)
