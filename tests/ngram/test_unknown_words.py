"""With `min_count`, a word gets its own share of what the rare words have together."""

import math
import random

import pytest
from oracles import lines, reopened
from pytest import approx

import markovia
from markovia import UNKNOWN, MarkoviaError, MarkoviaWarning

PETS = "my cat / my cat / my dog / my eel / my fox"


def test_the_rare_words_and_one_unseen_word_share_unknown_equally(tmp_path):
    model = lines(PETS, order=1, min_count=2)
    assert model.next("my")[UNKNOWN] == approx(3 / 5)
    model.export(tmp_path / "counts.markov")
    for text in ("my dog", "my yak"):
        assert model.trace(text).steps[1].probability == approx(3 / 5 / 4)
        for each in (model, reopened(model, tmp_path), markovia.load(tmp_path / "counts.markov")):
            assert each.score(text, "none").probability == approx(3 / 5 / 4)
            assert each.score_many([text], "none").log_probs[0] == approx(math.log(3 / 5 / 4))
            pooled = each.next("my", "kneser-ney")[UNKNOWN]
            assert each.score(text).steps[1].probability == approx(pooled / 4)


@pytest.mark.parametrize("smoothing", ["none", "kneser-ney"])
def test_gibberish_scores_far_worse_than_real_text(data, smoothing):
    model = markovia.train(data / "books" / "carroll_alice.txt", min_count=5)
    rng = random.Random(1)
    words = ["".join(rng.choices("qxzjkv", k=6)) for _ in range(12)]
    real = "Alice was beginning to get very tired of sitting by her sister on the bank."
    learned = model.trace("very tired of sitting by").spans[0].sources[0].sentence
    text = learned if smoothing == "none" else real
    worse = model.score(" ".join(words), smoothing).perplexity
    assert worse > 20 * model.score(text, smoothing).perplexity


def test_arpa_keeps_min_count_and_the_shares(tmp_path):
    model = again = lines(PETS, min_count=2)
    for name in ("first.arpa", "second.arpa"):
        again.export(tmp_path / name)
        again = reopened(markovia.load(tmp_path / name), tmp_path)
        assert again.score("my yak dog").log_prob == approx(
            model.score("my yak dog").log_prob, 1e-5
        )
        assert again.next("my") == approx(model.next("my", "kneser-ney"), abs=1e-5)


def test_json_keeps_min_count_and_prune(tmp_path):
    model = lines(PETS, min_count=2, prune=2)
    with pytest.warns(MarkoviaWarning, match="min_count=2"):
        model.export(tmp_path / "m.json")
    again = markovia.load(tmp_path / "m.json")
    assert again.next("my", "kneser-ney") == model.next("my", "kneser-ney")


def test_json_that_cannot_keep_min_count_is_refused(tmp_path):
    model = lines(PETS, min_count=2)
    for each, counts_only in (
        (model, True),
        (markovia.mix([model, model]), False),
        (markovia.train([[1, 1, 2]], min_count=2), False),
    ):
        with pytest.raises(MarkoviaError, match="--min-count 1"):
            each.export(tmp_path / "m.json", counts_only=counts_only)
    assert not list(tmp_path.iterdir())
