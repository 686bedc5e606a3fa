import json

import markovify
import pytest
from hypothesis import given
from oracles import RAW, as_text, corpora, learn, lines, orders, reopened
from pytest import approx

import markovia
from markovia import MarkoviaError, MarkoviaWarning, ModelFileError


def opened(peer, folder):
    (folder / "peer.json").write_text(peer.to_json())
    return markovia.load(folder / "peer.json")


def exported(model, folder, **options):
    (folder / "ours.json").unlink(missing_ok=True)
    model.export(folder / "ours.json", **options)
    return markovify.Text.from_json((folder / "ours.json").read_text())


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("retained", [False, True])
@given(corpora, orders)
def test_a_round_trip_keeps_every_count(tmp_path_factory, compiled, retained, corpus, order):
    folder = tmp_path_factory.getbasetemp()
    peer = markovify.NewlineText(as_text(corpus), order, retain_original=retained)
    model = reopened(opened(peer.compile() if compiled else peer, folder), folder)
    back = exported(model, folder)
    assert (
        back.chain.model
        == peer.chain.model
        == exported(learn(corpus, order=order), folder).chain.model
    )
    assert getattr(back, "parsed_sentences", None) == (corpus if retained else None)
    own = learn(corpus, order=order)
    assert model.generate(seed=1, **RAW) == own.generate(seed=1, **RAW)
    assert model.score("a b c").log_prob == approx(own.score("a b c").log_prob)


def test_a_weighted_combine_keeps_its_weights(tmp_path):
    peer = markovify.combine(
        [markovify.NewlineText(t) for t in ("a b", "c d", "e f")], [1.5, 0.5, 0]
    )
    with pytest.warns(MarkoviaWarning, match="only the counts") as caught:
        assert opened(peer, tmp_path).next("") == {"a": 0.75, "c": 0.25}
    assert caught[0].filename == __file__


def test_a_bare_chain_of_numbers(tmp_path):
    model = opened(markovify.Chain([[60, 62, 64]], 1), tmp_path)
    assert model.generate().tokens == [60, 62, 64] == exported(model, tmp_path).chain.walk()


@given(corpora, corpora, orders)
def test_counts_only_models_mix_and_score_like_whole_ones(tmp_path_factory, one, other, order):
    folder = tmp_path_factory.getbasetemp()
    first, second = learn(one, order=order), learn(other, order=order)
    whole = markovia.mix([first, second], [3, 1])
    first.export(folder / "first.markov")
    whole.export(folder / "whole.markov")
    mixed = markovia.mix([markovia.load(folder / "first.markov"), second], [3, 1])
    for model in (reopened(mixed, folder), markovia.load(folder / "whole.markov")):
        for smoothing in ("none", "kneser-ney"):
            expected = whole.score_many(one + other, smoothing).log_probs
            assert model.score_many(one + other, smoothing).log_probs == approx(expected)


def test_counts_only_files_hold_no_sentence(tmp_path):
    model = markovia.train(markovia.Document("plums are purple", author="ann"))
    for name in ("m.markov", "m.json"):
        model.export(tmp_path / name, counts_only=True)
        assert not any(part in (tmp_path / name).read_bytes() for part in (b"plums are", b"ann"))
        assert markovia.load(tmp_path / name).next("plums") == {"are": 1}


def test_markovifys_markers_cannot_be_exported_as_words(tmp_path):
    with pytest.raises(MarkoviaError, match="___END__"):
        lines("type ___END__ now").export(tmp_path / "m.json")


@pytest.mark.parametrize(
    "chain",
    [
        [],
        [[["___BEGIN__"], {"a": 1}]],
        [[["___BEGIN__"], {"___END__": -1}]],
        [[["a"], {"a": 1}]],
        "{",
    ],
)
def test_a_broken_model_is_explained(tmp_path, chain):
    (tmp_path / "m.json").write_text(json.dumps({"state_size": 1, "chain": chain}))
    with pytest.raises(ModelFileError, match=r"m\.json"):
        markovia.load(tmp_path / "m.json")


def test_sentences_and_tokenizers_survive(tmp_path):
    assert opened(markovify.Text("\ufeffThe cat sat. The dog ran."), tmp_path).count("The dog") == 1
    exported(markovia.train("Mira", tokens="char", lowercase=True), tmp_path)
    again = markovia.load(tmp_path / "ours.json")
    assert (again.generate(**RAW).text, again.count("MI")) == ("mira", 1)
