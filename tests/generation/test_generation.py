"""Plain generation: its distribution, its seeds, the copy guard and `balanced`."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import RAW, assert_drawn_from, corpora, learn, lines, orders, reopened

import markovia
from markovia import GenerationError, OptionError

kernels = pytest.mark.kernels

LOOPY = [s.split() for s in ["a b c", "a b a c", "b c", "c a b b", "a b c", "a", "b a c c"]]


@kernels
@pytest.mark.parametrize("order", [1, 2])
def test_sentences_follow_the_counts(order):
    samples = learn(LOOPY, order=order).generate_many(5000, seed=1, **RAW)
    odds = oracles.sentence_odds(oracles.followers(LOOPY, order), order, 12)
    assert_drawn_from([tuple(s.tokens) for s in samples if len(s.tokens) <= 12], odds)


@kernels
@pytest.mark.parametrize("followers", [2, 4, 5, 6, 9, 60])
def test_draws_from_a_state_of_any_width(followers):
    chance = random.Random(followers)
    weights = {f"w{number}": chance.choice([1, 1, 2, 30]) for number in range(followers)}
    model = learn([["go", word] for word, weight in weights.items() for _ in range(weight)])
    assert_drawn_from([s.tokens[1] for s in model.generate_many(8000, seed=1, **RAW)], weights)


@kernels
def test_unknown_prints_a_word_that_stood_there(tmp_path):
    text = "my cat sat / my cat sat / my emu sat / my yak ran / my yak ran / a gnu ran / my / my"
    model = reopened(lines(text, order=1, min_count=3), tmp_path)
    assert model.next("my") == {markovia.UNKNOWN: 5 / 7, markovia.END: 2 / 7}
    pairs = [s.tokens[1] for s in model.generate_many(4000, seed=1, **RAW) if s.text[:3] == "my "]
    assert_drawn_from(pairs, {"cat": 2, "emu": 1, "yak": 2})


@kernels
@given(corpora, orders, st.integers(1, 30), st.integers(0, 99))
def test_length_is_exact_and_every_step_was_learned(corpus, order, length, seed):
    sample = learn(corpus, order=order).generate(length=length, seed=seed, allow_copies=True)
    assert len(sample.tokens) == length
    assert sample.text == " ".join(sample.tokens)
    assert all(step.count for step in sample.trace().steps)


@kernels
def test_length_begins_at_a_random_state_and_passes_through_end():
    samples = markovia.train([[1, 2, 3]], order=1).generate_many(150, length=4, seed=1)
    odds = {(1, 2, 3, 1): 1, (2, 3, 1, 2): 1, (3, 1, 2, 3): 1}
    assert_drawn_from([tuple(sample.tokens) for sample in samples], odds)


def test_a_seed_ignores_threads_and_batch_sizes(examples):
    model = markovia.train(examples)
    many = model.generate_many(9000, seed=3, threads=1)
    assert many == model.generate_many(9000, seed=3, threads=4)
    assert many[:7] == model.generate_many(7, seed=3)
    assert many[0] == model.generate(seed=3) != model.generate(seed=4)
    assert len({model.generate().text for _ in range(600)}) > 400


@given(corpora, orders, st.randoms(use_true_random=False))
def test_a_seed_ignores_the_order_of_learning(corpus, order, chance):
    first, second = (
        learn(sentences, order=order, min_count=2).generate_many(10, seed=1, **RAW)
        for sentences in (corpus, chance.sample(corpus, len(corpus)))
    )
    assert first == second


def test_threads_can_share_a_model(examples):
    def work(model, seed):
        sample = model.generate(seed=seed, contains=["oven", "crew", None][seed % 3])
        return sample.text, [span.count for span in sample.trace().spans], model.count("in the")

    shared, alone = markovia.train(examples), markovia.train(examples)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, [shared] * 400, range(400)))
    assert results == [work(alone, seed) for seed in range(400)]


def test_uncompiled_kernels_give_the_same_outputs(cli, examples, tmp_path):
    binaries = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(markovia.__file__).parent, tmp_path / "plain/markovia", ignore=binaries)
    plain = {"PYTHONPATH": os.fspath(tmp_path / "plain")}
    assert "uncompiled" in cli("--version", env=plain).stdout
    for options in (
        "-n 20 --trace",
        "-n 20 --no-fluent",
        "-n 9 --blend --contains oven --min-tokens 15",
        "-n 5 --start the --contains oven --end crew --min-count 2",
    ):
        command = ["generate", *examples, "--seed", 2**63 + 5, *options.split()]
        assert cli(*command).stdout == cli(*command, env=plain).stdout


long_sentences = st.lists(st.sampled_from("ab"), min_size=1, max_size=40)


@kernels
@given(st.lists(long_sentences, min_size=1, max_size=4), orders, long_sentences, st.data())
def test_guard_agrees_with_the_oracle(tmp_path, corpus, order, padding, data):
    built = learn(corpus, order=order)
    lo, hi, cut = (data.draw(st.integers(0, 40)) for _ in range(3))
    for output in padding, corpus[0], padding[:cut] + corpus[0][lo:hi] + padding[cut:][:5]:
        for model in built, reopened(built, tmp_path):
            assert not output or model.is_copy(output) == oracles.is_copy(corpus, output, order)


@given(corpora, orders)
def test_guarded_outputs_are_new_and_failure_is_true(corpus, order):
    try:
        samples = learn(corpus, order=order).generate_many(20, seed=1)
    except GenerationError:
        odds = oracles.sentence_odds(oracles.followers(corpus, order), order, 10)
        assert all(oracles.is_copy(corpus, list(sentence), order) for sentence in odds)
    else:
        assert not any(oracles.is_copy(corpus, sample.tokens, order) for sample in samples)


@kernels
def test_guard_measures_characters_in_words():
    names = lines("joanna / marianne", tokens="char")
    assert names.is_copy("joanna")
    assert not names.is_copy("joann")
    prose = lines("one two three four five six", tokens="char")
    assert prose.is_copy("two three four x")
    assert not prose.is_copy("two three fourx x")
    japanese = lines("一二三四五六七八九十 / 猫犬鳥")
    assert japanese.is_copy("一二三四五六七八猫犬")
    assert not japanese.is_copy("一二三四五六七猫犬鳥")


def test_guard_is_off_for_sequences_unless_asked():
    model = markovia.train([["a", "b"]])
    assert model.generate().tokens == ["a", "b"]
    with pytest.raises(GenerationError):
        model.generate(allow_copies=False)


def test_guard_finds_a_very_unlikely_new_sentence():
    model = markovia.train("a b c\n" * 30_000 + "x b y", order=1)
    assert {sample.text for sample in model.generate_many(20, seed=1)} == {"a b y", "x b c"}


def test_guard_holds_in_long_outputs(examples):
    text = examples[0].read_text()
    model = markovia.train(text, split="document")
    for options in {}, {"length": 3000}:
        tokens = model.generate(seed=1, **options).tokens
        assert not any(model.count(tokens[at : at + 16]) for at in range(len(tokens) - 15))


def test_names_get_a_useful_error():
    with pytest.raises(GenerationError, match="--tokens char"):
        markovia.train("ada\nbo\ncy").generate()


@kernels
@pytest.mark.parametrize(
    ("text", "balanced"),
    [
        ('he said "no" (twice [or so])', True),
        ("“yes,” «oui» „ja“「はい」", True),
        ("the dogs' bowls, ’tis the cats’ too", True),
        ("‘don’t,’ she said", True),
        ("fine :) or not :-( or very :))) (:", True),
        ("(as follows:) great:)", True),
        ("(nice :) one)", True),
        ('he said "no', False),
        ('no," he said, "never', False),
        ("“yes “no", False),
        ("yes”", False),
        ("‘no, she said", False),
        ("no,’ she said", False),
        ("so (it goes", False),
        (") (", False),
        ("([)]", False),
        ('("a)"', False),
        ("(nice :)", False),
    ],
)
def test_balanced(text, balanced):
    model = markovia.train([text, "plain"], split="line", order=12)
    texts = {sample.text for sample in model.generate_many(30, seed=1, allow_copies=True)}
    assert texts == ({text, "plain"} if balanced else {"plain"})
    assert text in {sample.text for sample in model.generate_many(30, seed=1, **RAW)}


@kernels
def test_balanced_gives_way():
    assert lines("so (it goes").generate(allow_copies=True).text == "so (it goes"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_char": 5}, "Did you mean 'max_chars'"),
        ({"seed": "x"}, "seed must be"),
        ({"length": 0}, "length must be"),
        ({"length": 10**12}, "length must be"),
        ({"min_chars": 9, "max_chars": 5}, "min_chars=9 is more than max_chars=5"),
        ({"length": 9, "max_tokens": 5}, "length=9 breaks max_tokens=5"),
        ({"temperature": -1}, "temperature"),
        ({"temperature": float("nan")}, "temperature"),
        ({"sentences": "fit"}, "needs a limit"),
        ({"sentences": "many"}, "sentences"),
        ({"contains": " "}, "no token"),
        ({"contains": [5]}, "must be text"),
        ({"blend": True}, "needs a mix"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(OptionError, match=message):
        lines("a b").generate(**options)
