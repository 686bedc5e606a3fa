"""Work that cannot fit is refused before it starts, or streams."""

import shutil
import tracemalloc
from itertools import islice
from types import SimpleNamespace

import pytest
from hypothesis import given
from oracles import RAW, corpora, learn

import markovia
from markovia import MarkoviaError
from markovia.common import memory
from markovia.generation import distinct
from markovia.ngram import kneser_ney, table_sizes
from markovia.storage import export_limits


@pytest.fixture
def free(monkeypatch):
    """Set how many bytes of memory are free."""

    def set_free(size):
        monkeypatch.setattr(memory, "_SURELY_FREE", 0)
        monkeypatch.setattr(memory, "free_memory", lambda: size)

    return set_free


def peak_of(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def never(*_):
    raise AssertionError("The work was started.")


@given(corpora)
def test_ngrams_are_counted_exactly_at_the_powers_of_two(corpus):
    found = table_sizes.level_sizes(learn(corpus, order=7)._contents.chain.table, 7)
    padded = [["<s>", *sentence, "</s>"] for sentence in corpus]
    for n in (1, 2, 4, 8):
        ngrams = {tuple(one[at : at + n]) for one in padded for at in range(len(one) - n + 1)}
        assert found[n - 1] == len(ngrams)


@pytest.mark.parametrize(
    "options",
    [{"order": 100, "split": "document"}, {"order": 1000}, {"order": 12, "tokens": "char"}],
)
def test_the_scoring_tables_are_refused_only_if_they_would_not_fit(
    examples, free, monkeypatch, options
):
    measured = markovia.train(examples, **options)
    peak = peak_of(lambda: measured._contents.ngrams)
    free(1.3 * peak)
    assert markovia.train(examples, **options).score("the").log_prob < 0
    model = markovia.train(examples, **options)
    free(int(0.8 * peak))
    monkeypatch.setattr(kneser_ney, "estimate", never)
    with pytest.raises(MarkoviaError, match=r"scoring tables takes about .* Lower the order"):
        model.score("the")


@pytest.mark.parametrize(
    "options", [{"order": 2}, {"order": 30, "split": "document"}, {"order": 12, "tokens": "char"}]
)
def test_the_size_of_an_arpa_file_is_known_beforehand(examples, tmp_path, options):
    model = markovia.train(examples, **options)
    expected = export_limits.arpa_bytes(model._contents)
    model.export(tmp_path / "m.arpa")
    assert expected == pytest.approx((tmp_path / "m.arpa").stat().st_size, rel=0.25)


def test_an_export_that_cannot_fit_is_not_begun(examples, tmp_path, free, monkeypatch):
    huge = markovia.train(examples, order=1000, split="document")
    with monkeypatch.context() as patch:
        patch.setattr(kneser_ney, "estimate", never)
        with pytest.raises(MarkoviaError, match=r"ARPA file would take .* Lower the order"):
            huge.export(tmp_path / "m.arpa")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(MarkoviaError, match="MiB free"):
        markovia.train(examples).export(tmp_path / "m.arpa")
    free(50 << 20)
    with pytest.raises(MarkoviaError, match="markovify's JSON takes"):
        huge.export(tmp_path / "m.json")
    assert not list(tmp_path.iterdir())


def test_distinct_outputs_stream_in_the_order_of_their_seed(examples):
    model = markovia.train(examples, order=1)
    batches = islice(model.generate_batches(10**8, distinct=True, seed=1, **RAW), 3)
    texts = [sample.text for batch in batches for sample in batch]
    plain = dict.fromkeys(sample.text for sample in model.generate_many(3000, seed=1, **RAW))
    assert len(texts) > 1000
    assert texts == list(plain)[: len(texts)]


def test_more_outputs_than_memory_holds_are_refused(examples, free, monkeypatch):
    model = markovia.train(examples, order=1)
    with pytest.raises(MarkoviaError, match="generate_batches"):
        model.generate_many(10**12, **RAW)
    free(100_000)
    monkeypatch.setattr(distinct, "_UNCHECKED", 1000)
    with pytest.raises(MarkoviaError, match="Leave distinct out"):
        list(model.generate_batches(10**8, distinct=True, **RAW))
