"""Small inputs that Markov libraries are known to get wrong."""

from collections import Counter

import pytest
from oracles import lines, reopened

import markovia
from markovia import END, Document, GenerationError, InputError

pytestmark = pytest.mark.kernels

KITES = "red kites fly high / blue boats sail far"
FISH = "One fish two fish red fish blue fish"


def outputs(model, n=200, **options):
    return {sample.text for sample in model.generate_many(n, seed=1, allow_copies=True, **options)}


def test_fish_at_order_1():
    model = markovia.train(FISH, order=1)
    assert model.next("fish") == {"two": 0.25, "red": 0.25, "blue": 0.25, END: 0.25}
    assert "One fish" in {sample.text for sample in model.generate_many(50, seed=1)}


def test_fish_at_order_2_can_only_be_copied():
    model = markovia.train(FISH)
    assert outputs(model) == {FISH}
    with pytest.raises(GenerationError, match=r"(?s)is possible: at order 2.*8 tokens.*--order 1"):
        model.generate()


@pytest.mark.parametrize(
    "text", ["good morning :) / see you (maybe)", "the dogs' bowls are full / we don't mind"]
)
def test_brackets_and_apostrophes_are_learned(text):
    assert outputs(lines(text)) == set(text.split(" / "))


@pytest.mark.parametrize("nothing", ["", "\n \n\t\n", "\ufeff\u00a0", [], [""], [[]]])
def test_no_text(nothing):
    with pytest.raises(InputError, match=r"no text"):
        markovia.train(nothing)


def test_every_output_would_be_a_copy():
    with pytest.raises(GenerationError, match=r"No new sentence is possible"):
        lines("the cat sat down / the dog ran off").generate()


def test_start_in_mid_sentence():
    assert outputs(lines(KITES), start="kites") == {"kites fly high"}


def test_start_longer_than_the_order():
    assert outputs(lines(KITES), start="red kites fly") == {"red kites fly high"}


def test_start_that_cannot_fit():
    with pytest.raises(GenerationError, match=r"is possible.*start='red'.*max_chars=5"):
        lines(KITES).generate(start="red", max_chars=5, allow_copies=True)


def test_unknown_word_gets_a_suggestion():
    with pytest.raises(GenerationError, match=r"never learned 'kiets'. Did you mean 'kites'"):
        lines(KITES).generate(start="kiets")


def test_russian_sentences():
    model = markovia.train("Кот спит дома. Мой день был долгим.")
    assert outputs(model) == {"Кот спит дома.", "Мой день был долгим."}


def test_japanese_sentences():
    model = markovia.train("猫が庭で寝る。犬が庭で走る。鳥が空で歌う。")
    assert model.stats().sentences == 3
    assert "猫が庭で走る。" in outputs(model)


def test_lowercase_sentences():
    model = markovia.train("we ate soup. then we left. it rained.")
    assert outputs(model) == {"we ate soup.", "then we left.", "it rained."}


def test_rare_word_at_the_first_call():
    model = markovia.train("we eat bread\n" * 5000 + "we eat quince")
    assert model.generate(contains="quince", allow_copies=True).text == "we eat quince"


def test_mix_weights_ignore_size():
    model = markovia.mix([lines("tea is hot\n" * 99), lines("ice is cold")], [1, 1])
    counts = Counter(map(str, model.generate_many(2000, seed=1, allow_copies=True)))
    assert counts.keys() == {"tea is hot", "ice is cold"}
    assert 900 < counts["ice is cold"] < 1100


def test_tokenizer_is_saved(tmp_path):
    assert outputs(reopened(markovia.train("mira", tokens="char"), tmp_path)) == {"mira"}


def test_integers_stay_integers(tmp_path):
    tokens = reopened(markovia.train([[60, 62, 64]], order=1), tmp_path).generate().tokens
    assert repr(tokens) == "[60, 62, 64]"


def test_forgotten_text_is_nowhere(tmp_path):
    kites = Document(KITES.replace(" / ", "\n"), id="kites")
    model = markovia.train([kites, Document("my secret word is plum", id="secret")], split="line")
    model.forget(id="secret").save(tmp_path / "forgot.markov")
    markovia.train(kites, split="line").save(tmp_path / "never.markov")
    saved = (tmp_path / "forgot.markov").read_bytes()
    assert b"plum" not in saved
    assert saved == (tmp_path / "never.markov").read_bytes()


def test_add_equals_learning_at_once():
    added = lines("red fox runs / red hen sits", order=1).add("red owl hoots")
    whole = lines("red fox runs / red hen sits / red owl hoots", order=1)
    assert added.next("red") == whole.next("red")
    assert added.generate_many(30, seed=1, allow_copies=True) == whole.generate_many(
        30, seed=1, allow_copies=True
    )


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--length 30 --min-count 2",
        "--contains reactor --contains oven --contains the --exclude vicar --temperature 2",
        "--sentences fit --max-chars 200 --tokens lexical --distinct",
    ],
)
def test_a_seed_means_the_same_in_every_process(cli, examples, options):
    command = ["generate", *examples, "-n", 3, "--seed", 5, *options.split()]
    first = cli(*command, env={"PYTHONHASHSEED": "1", "MARKOVIA_THREADS": "1"}).stdout
    assert first == cli(*command, env={"PYTHONHASHSEED": "2", "MARKOVIA_THREADS": "3"}).stdout
    assert len(first.splitlines()) == 3


def test_guard_compares_whole_tokens_within_a_sentence():
    assert not lines("a scat naps here").is_copy("cat nap")
    assert not lines("we saw owls / hunt at night").is_copy("owls hunt")
    assert not lines("we saw owls / hunt at night", order=1).is_copy("saw owls hunt at")
    assert lines("we saw owls / hunt at night").is_copy("we saw owls")


def test_marker_lookalikes_are_words():
    line = "type ___END__ or </s> or END to stop"
    assert outputs(lines(line)) == {line}
