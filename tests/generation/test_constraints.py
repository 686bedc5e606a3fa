"""Requests get what they ask for, drawn as the chain would draw it, or a reason why not."""

import math
import random

import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import RAW, assert_drawn_from, learn, lines, places

import markovia
from markovia import GenerationError, MarkoviaWarning
from markovia.generation.request import Limits

kernels = pytest.mark.kernels

LOOPY = [
    s.split() for s in ["a b c", "a b a c", "b c", "c a b b", "a b c", "a", "b a c c", "a dd c"]
]


def keeps(tokens, start=(), contains=(), end=(), exclude=(), **limits):
    tokens = list(tokens)
    chars = len(" ".join(tokens))
    return (
        tokens[: len(start)] == list(start)
        and tokens[len(tokens) - len(end) :] == list(end)
        and all(places([tokens], phrase) for phrase in contains)
        and not any(places([tokens], phrase) for phrase in exclude)
        and limits.get("min_tokens", 0) <= len(tokens) <= limits.get("max_tokens", math.inf)
        and limits.get("min_chars", 0) <= chars <= limits.get("max_chars", math.inf)
    )


def texts(model, n=100, **options):
    return {sample.text for sample in model.generate_many(n, seed=1, **RAW | options)}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    "options",
    [
        {"start": ["b"]},
        {"start": ["a", "b", "a"]},
        pytest.param({"contains": [["b"]]}, marks=kernels),
        {"contains": [["a", "b"]]},
        {"contains": [["b", "a", "c"]]},
        {"end": ["c"]},
        {"end": ["b", "c"]},
        {"exclude": [["dd"], ["b", "b"]]},
        {"min_tokens": 4},
        {"max_tokens": 3},
        {"min_chars": 6, "max_chars": 9},
    ],
    ids=str,
)
def test_distribution_given_one_constraint(order, options):
    odds = oracles.sentence_odds(oracles.followers(LOOPY, order), order, 11)
    odds = {sentence: odd for sentence, odd in odds.items() if keeps(sentence, **options)}
    samples = learn(LOOPY, order=order).generate_many(6000, seed=1, **RAW, **options)
    assert all(keeps(sample.tokens, **options) for sample in samples)
    assert_drawn_from([tuple(s.tokens) for s in samples if len(s.tokens) <= 11], odds)


@pytest.mark.parametrize("options", [{"min_tokens": 40}, {"min_chars": 79, "max_chars": 200}])
def test_distribution_given_a_length_that_walks_never_reach(options):
    model = lines("a a / a b / b / b a / a / b b", order=1)  # 0.4 ** 39 of walks
    samples = model.generate_many(3000, seed=1, **RAW, **options)
    odds = {size: 0.4**size for size in range(40, 80)}
    assert_drawn_from([len(sample.tokens) for sample in samples], odds)


def test_distribution_where_only_listing_finds_outputs():
    model = markovia.train("a\n" * 200_000 + "b c d\n" * 3 + "e f g\n", order=1)
    samples = model.generate_many(400, seed=1, min_tokens=2, **RAW)
    assert_drawn_from([sample.text for sample in samples], {"b c d": 3, "e f g": 1})


def test_distribution_of_a_mix_and_of_rare_words():
    first, second = LOOPY[:3], LOOPY[3:]
    mixed = markovia.mix([learn(first, order=1), learn(second, order=1)], [5, 3])
    odds = oracles.sentence_odds(oracles.followers(first * 25 + second * 9, 1), 1, 10)
    samples = mixed.generate_many(6000, seed=1, contains="c", **RAW)
    odds = {sentence: odd for sentence, odd in odds.items() if "c" in sentence}
    assert_drawn_from([tuple(s.tokens) for s in samples if len(s.tokens) <= 10], odds)

    rare = lines("x emu y / x yak z / x y / y z / z x / y gnu y / z y", order=1, min_count=2)
    plain = [s.text for s in rare.generate_many(400_000, seed=1, **RAW) if "emu y" in s.text]
    odds = {text: plain.count(text) for text in set(plain) if len(text) < 12}
    asked = rare.generate_many(1500, seed=2, contains="emu y", **RAW)
    assert_drawn_from([sample.text for sample in asked if len(sample.text) < 12], odds)


simple = st.sampled_from("abcd")
phrases = st.lists(simple, min_size=1, max_size=2)
requests = st.fixed_dictionaries(
    {"max_tokens": st.integers(3, 7)},
    optional={
        "start": phrases,
        "contains": st.lists(phrases, max_size=2),
        "end": phrases,
        "exclude": st.lists(phrases, max_size=1),
        "min_tokens": st.integers(0, 3),
        "max_chars": st.integers(5, 12),
    },
)


@kernels
@given(
    st.lists(st.lists(simple, min_size=1, max_size=6), min_size=3, max_size=9),
    st.integers(1, 2),
    requests,
    st.booleans(),
)
def test_a_request_succeeds_exactly_when_it_can(corpus, order, options, allow_copies):
    odds = oracles.sentence_odds(oracles.followers(corpus, order), order, 7)
    possible = [
        sentence
        for sentence in odds
        if keeps(sentence, **options)
        and (allow_copies or not oracles.is_copy(corpus, list(sentence), order))
    ]
    try:
        sample = learn(corpus, order=order).generate(seed=1, allow_copies=allow_copies, **options)
    except GenerationError:
        assert not possible
    else:
        assert keeps(sample.tokens, **options)
        assert all(step.count for step in sample.trace().steps)
        assert tuple(sample.tokens) in possible or "start" in options


@kernels
@pytest.mark.parametrize("tokens", ["word", "lexical"])
def test_words_match_as_people_mean_them(tokens):
    model = lines(
        '"Rabbit, run!" / a RABBIT. / the rabbit’s hole / rabbits hop / no', tokens=tokens
    )
    assert texts(model, contains="rabbit") == {'"Rabbit, run!"', "a RABBIT."}
    assert texts(model, start="rabbit") == {'"Rabbit, run!"'}
    assert texts(model, end="rabbit") == texts(model, contains="rabbit.") == {"a RABBIT."}
    assert texts(model, contains="rabbit's") == {"the rabbit’s hole"}
    assert texts(model, end="!") == {'"Rabbit, run!"'}
    assert texts(model, exclude="rabbit") == {"rabbits hop", "no"}
    assert model.count("rabbit") == 0


@kernels
def test_constraints_on_characters_and_sequences():
    assert texts(lines("Anna / Hanna / Bo", tokens="char", order=4), start="an") == {"Anna"}
    assert texts(markovia.train("猫が寝る。犬が走る。"), end="走る") == {"犬が走る。"}
    tunes = markovia.train([[60, 62, (1, 2)], [60.0, 65]], order=1)
    assert texts(tunes, contains=65) == texts(tunes, start=60.0) == {"60.0 65"}
    assert texts(tunes, start=60) == texts(tunes, end=(1, 2)) == {"60 62 (1, 2)"}
    assert texts(tunes, contains=[[60, 62]]) == texts(tunes, start="60 62") == {"60 62 (1, 2)"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contains": "red boats"}, "'boats' never follows 'red'"),
        ({"end": "kites"}, "no learned sentence ends that way"),
        ({"contains": "red", "exclude": "RED"}, "exclude bans 'red'"),
        (
            {"contains": ["red", "blue"]},
            "is possible: no walk has contains='blue' and contains='red'",
        ),
        ({"exclude": ["high", "far"]}, "is possible: every walk says something that exclude bans"),
        ({"min_tokens": 5}, "is possible: every walk misses min_tokens=5"),
        ({"sentences": 3, "max_chars": 30}, "max_chars=30"),
    ],
)
def test_impossible_requests_name_the_obstacle(options, message):
    with pytest.raises(GenerationError, match=message):
        lines("red kites fly high / blue boats sail far").generate(allow_copies=True, **options)


def test_loops_cannot_run_away():
    model = lines("stabby " * 30 + "end", order=1)
    assert max(len(sample.tokens) for sample in model.generate_many(2000, seed=1, **RAW)) <= 1000
    with pytest.raises(GenerationError, match="loop"):
        model.generate(temperature=0, **RAW)


@kernels
@pytest.mark.parametrize(("temperature", "odds"), [(0.5, (16, 1)), (2, (2, 1)), (math.inf, (1, 1))])
def test_temperature(temperature, odds):
    model = markovia.train("go left\n" * 4 + "go right")
    samples = model.generate_many(2000, seed=1, temperature=temperature, **RAW)
    assert_drawn_from(
        [s.tokens[1] for s in samples], dict(zip(["left", "right"], odds, strict=True))
    )
    assert texts(model, temperature=0) == {"go left"}
    assert texts(model, temperature=0, contains="right") == {"go right"}


@pytest.fixture(scope="module")
def model(examples):
    return markovia.train(examples)


def test_many_phrases_at_once(model):
    options = {"start": "never", "contains": ["reactor", "oven", "guests"], "end": "crew"}
    for sample in model.generate_many(20, seed=1, exclude="captain", **options):
        words = [token.strip(".,;:").lower() for token in sample.tokens]
        assert keeps(words, ["never"], [["reactor"], ["oven"], ["guests"]], ["crew"], [["captain"]])
        assert all(step.count for step in sample.trace().steps)
        assert not model.is_copy(sample.text)


@pytest.mark.parametrize("options", [{}, {"end": "crew"}, {"contains": "oven"}])
def test_very_long_sentences(model, options):
    sample = model.generate(seed=1, min_chars=3000, max_chars=3020, **options)
    assert 3000 <= len(sample.text) <= 3020
    assert not model.is_copy(sample.text)
    assert all(step.count for step in sample.trace().steps)


def test_a_long_start(model, examples):
    opening = " ".join(examples[0].read_text().split()[:9])
    assert model.generate(start=opening, allow_copies=True).text.startswith(opening)


def sentence_count(sample):
    return sum(step.token is markovia.END for step in sample.trace().steps)


@pytest.mark.parametrize("wanted", [2, 4, "fit"])
def test_several_sentences(model, wanted):
    options = {"start": "The", "contains": ["oven", "reactor"], "end": "crew"}
    for sample in model.generate_many(
        20, seed=1, sentences=wanted, min_chars=200, max_chars=280, **options
    ):
        assert 200 <= len(sample.text) <= 280
        assert sample.tokens[0] == "The" and sample.tokens[-1] == "crew."
        assert "oven" in sample.text and "reactor" in sample.text
        assert wanted in ("fit", sentence_count(sample))


def test_fit_fills_the_room(model):
    samples = model.generate_many(50, seed=1, sentences="fit", max_chars=280)
    assert all(230 <= len(sample.text) <= 280 for sample in samples)


@pytest.mark.parametrize("options", [{"start": "the oven"}, {"contains": "oven"}, {"end": "crew"}])
def test_length_with_a_phrase(model, options):
    for sample in model.generate_many(10, seed=1, length=40, **options):
        assert len(sample.tokens) == 40
        assert next(iter(options.values())) in sample.text.lower()


def test_reply(model):
    for seed in range(10):
        assert "reactor" in model.reply("Is the REACTOR xyzzy?", seed=seed, max_chars=90).text
    assert model.reply("xyzzy", seed=1) == model.generate(seed=1)
    assert "reactor" not in model.reply("the reactor", exclude="reactor").text
    assert (
        "banana" in lines("a banana / a fig", tokens="char", order=3).reply("Banana?", **RAW).text
    )


def test_distinct(model):
    samples = model.generate_many(3000, seed=1, distinct=True, max_chars=60)
    assert len({sample.text for sample in samples}) == 3000


def test_distinct_says_when_fewer_exist():
    model = markovia.train("a\n" * 50_000 + "b\nc")
    with pytest.warns(MarkoviaWarning, match="Only 3 distinct outputs exist, not 5"):
        samples = model.generate_many(5, distinct=True, **RAW)
    assert sorted(map(str, samples)) == ["a", "b", "c"]


def test_a_text_without_sentence_ends_is_searched_in_about_one_walk():
    words = [f"w{number}" for number in random.Random(0).choices(range(30), k=100_000)]
    model = markovia.train(" ".join(words), split="line", order=1)
    sampler = model._generator.plan({"contains": "w7", **RAW})._sentences
    sample, steps = sampler.try_quickly(1, Limits())
    assert "w7" in sample.tokens and steps < 1_000_000
