import random

import pytest

import markovia


def kana(sentences, length):
    chance = random.Random(1)
    lines = ("".join(chance.choices("あいうえおかきくけこ", k=length)) for _ in range(sentences))
    return "。\n".join(lines)


@pytest.mark.parametrize(
    ("text", "order"),
    [
        (kana(1000, 25), 4),
        (kana(100, 25), 3),
        (kana(5, 25), 2),
        (kana(9000, 3), 2),
        ("a b " * 900, 2),
    ],
    ids=["book", "story", "note", "names", "spaced"],
)
def test_the_default_order_suits_the_script(text, order):
    assert markovia.train(text).order == order
    assert markovia.train(text, order=2).order == 2


def test_models_of_two_scripts_mix_at_the_lower_default(examples):
    japanese, english = markovia.train(kana(1000, 25)), markovia.train(examples[0])
    assert markovia.mix([japanese, english]).order == 2
    with pytest.raises(markovia.OptionError, match="Cannot mix order"):
        markovia.mix([japanese.derive(order=3), english])
    with pytest.raises(markovia.OptionError, match="Cannot mix order"):
        markovia.mix([japanese.derive(order=4), english])


def test_the_default_order_follows_the_text_as_it_changes(tmp_path):
    story, book = (markovia.Document(kana(n, 25), id=n) for n in (100, 1000))
    markovia.train([story]).save(tmp_path / "m.markov")
    grown = markovia.load(tmp_path / "m.markov").add([book])
    assert (grown.order, grown.forget(id=1000).order) == (4, 3)
    assert markovia.train([story], order=3).add([book]).order == 3


def test_a_mix_with_a_textless_model_counts_at_the_lower_default(tmp_path):
    markovia.train(kana(100, 20), order=2).export(tmp_path / "m.markov")
    textless, book = markovia.load(tmp_path / "m.markov"), markovia.train(kana(1000, 25))
    lowered, derived = (markovia.mix([one, textless]) for one in (book, book.derive(order=2)))
    assert (book.order, lowered.order) == (4, 2)
    sentence = kana(1, 25) + "。"
    assert lowered.score(sentence).log_prob == derived.score(sentence).log_prob
