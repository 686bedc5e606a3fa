import json
import pickle
import random
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import corpora, learn, orders, reopened

import markovia
from markovia import Document, GenerationError, OptionError
from markovia.corpus import building

kernels = pytest.mark.kernels


@pytest.fixture(scope="module")
def model(examples):
    return markovia.train(examples)


@pytest.fixture(scope="module")
def mixed(examples):
    return markovia.mix([markovia.train(path) for path in examples])


def seams(sample):
    return len(sample.trace().spans) - 1


def assert_is_a_new_walk(model, sample):
    assert all(step.count for step in sample.trace().steps)
    assert not model.is_copy(sample.tokens)


@kernels
def test_outputs_are_new_walks_with_fewer_seams_than_plain_ones(model):
    limits = {"seed": 1, "min_tokens": 12, "max_tokens": 18}
    fluent, plain = (model.generate_many(40, fluent=on, **limits) for on in (None, False))
    for sample in fluent:
        assert_is_a_new_walk(model, sample)
        assert 12 <= len(sample.tokens) <= 18
    assert statistics.mean(map(seams, fluent)) < 0.7 * statistics.mean(map(seams, plain))


@kernels
def test_the_seam_that_keeps_the_grammar_is_preferred():
    """After "in the", a sentence that has had its verb must not go on to a second one."""
    chance = random.Random(1)
    nouns = [f"noun{letter}" for letter in "abcdefghijkl"]
    verbs, places = [f"verb{one}" for one in "abcdef"], [f"place{one}" for one in "abcdefgh"]
    sentences = []
    for _ in range(150):
        one, other, third = chance.sample(nouns, 3)
        verb, place = chance.choice(verbs), chance.choice(places)
        sentences.append(f"A {one} {verb} some {other} in the {place} beside any {third}.")
        sentences.append(f"A {one} beside any {other} in the {place} {verb} some {third}.")
    model = markovia.train("\n".join(sentences), split="line")

    def share_with_one_verb(**options):
        samples = model.generate_many(60, seed=1, **options)
        return statistics.mean(sample.text.count("verb") == 1 for sample in samples)

    assert share_with_one_verb() > 0.8 > 0.7 > share_with_one_verb(fluent=False)


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"start": "The captain"}, r"^The captain\b"),
        ({"start": "with a"}, r"^[Ww]ith a\b"),
        ({"contains": "oven"}, r"\boven\b"),
        ({"contains": "of the"}, r"\bof the\b"),
        ({"contains": ["oven", "butter"]}, r"(?i)^(?=.*\boven\b)(?=.*\bbutter\b)"),
        ({"end": "oven"}, r"\boven\.$"),
        ({"start": "The", "end": "oven"}, r"^The .* oven\.$"),
        ({"exclude": ["the", "a"]}, r"^(?i:(?!.*\b(the|a)\b))"),
        ({"max_chars": 45}, r"^.{1,45}$"),
        ({"min_chars": 150, "max_chars": 170}, r"^.{150,170}$"),
        ({"min_tokens": 450}, r"^(\S+ ){449}"),
    ],
)
def test_constraints_hold(model, options, pattern):
    for sample in model.generate_many(2 if "min_tokens" in options else 25, seed=2, **options):
        assert re.search(pattern, sample.text)
        assert_is_a_new_walk(model, sample)


@pytest.mark.parametrize("options", [{"contains": "oven"}, {"end": "oven"}, {"start": "The"}])
def test_a_required_phrase_keeps_outputs_fluent(model, options):
    options |= {"seed": 3, "min_tokens": 12, "max_tokens": 18}
    fluent, plain = (model.generate_many(60, fluent=on, **options) for on in (None, False))
    assert statistics.mean(map(seams, fluent)) < 0.75 * statistics.mean(map(seams, plain))


def test_a_blend_joins_the_two_corpora_at_a_seam(mixed):
    samples = mixed.generate_many(50, seed=1, blend=True, max_chars=100)
    for sample in samples:
        sole = {span.corpora[0] for span in sample.trace().spans if len(span.corpora) == 1}
        assert sole == {"kitchen", "starship"}
    assert statistics.median(map(seams, samples)) == 1


def test_a_mix_opens_from_each_part_by_its_weight(examples):
    model = markovia.mix([markovia.train(path) for path in examples], [4, 1])
    openings = [one.trace().spans[0].corpora for one in model.generate_many(400, seed=1)]
    share = openings.count(["kitchen"]) / (
        openings.count(["kitchen"]) + openings.count(["starship"])
    )
    assert share == pytest.approx(0.8, abs=0.07)


def test_a_passage_is_filled_with_fluent_sentences(model):
    samples = model.generate_many(20, seed=1, sentences="fit", max_chars=280)
    assert all(230 < len(sample.text) <= 280 for sample in samples)
    assert all(one.text.count(".") >= 3 for one in model.generate_many(9, seed=1, sentences=3))


def test_outputs_are_about_as_long_as_the_corpus_has_them(model):
    stats = model.stats()
    length = statistics.mean(len(one.tokens) for one in model.generate_many(500, seed=1))
    assert length == pytest.approx(stats.tokens / stats.sentences, rel=0.2)


@kernels
@given(corpora, orders, st.integers(1, 2), st.data())
def test_what_the_plain_chain_can_say_never_fails(corpus, order, min_count, data):
    model = learn(corpus, order=order, min_count=min_count)
    word = st.sampled_from(corpus[0])
    optional = {"start": word, "contains": word, "end": word, "max_tokens": st.integers(1, 12)}
    options = data.draw(st.fixed_dictionaries({}, optional=optional))
    try:
        model.generate(seed=1, fluent=False, **options)
    except GenerationError:
        return
    tokens = model.generate(seed=1, **options).tokens
    assert not oracles.is_copy(corpus, tokens, order)
    assert len(tokens) <= options.get("max_tokens", len(tokens))
    if "start" not in options:
        assert model.score(tokens, smoothing="none").probability > 0


@pytest.mark.parametrize("tokens", ["word", "lexical"])
def test_dialogue_is_tidy(tokens):
    chance = random.Random(1)
    shapes = [
        "“Come to the {0} by the {1},” said Ann, “and wait for the {2} there.”",
        "Bo ran to the {0} (it was by the {1}) and sat on the {2}.",
        "‘It is _not_ by the {0}, and _never was by the {1}_ or on the {2}!’",
        "They call the {0} by the {1} ‘the {2} on the hill’; and so it is.",
        "“He said 'by the {0} or on the {1},' and sat by the {2}.”",
        "She sat on the {0} by the {1} and said to the {2}:",
        "--and then to the {0} by the {1} or on the {2}.",
    ]
    nouns = ["mill", "barn", "gate", "pond", "well", "road", "yard", "wall", "hill", "tree"]
    lines = [chance.choice(shapes).format(*chance.sample(nouns, 3)) for _ in range(300)]
    model = markovia.train("\n".join(lines), split="line", tokens=tokens)
    for sample in model.generate_many(300, seed=1):
        text = sample.text
        assert re.match(r"[“‘]?[A-Z]", text) and re.search(r"[.!][”’]?$", text), text
        assert all(text.count(one) == text.count(other) for one, other in ("“”", "‘’", "()")), text
        assert tokens == "lexical" or text.count("_") % 2 == text.count("'") % 2 == 0, text


def test_no_output_begins_with_a_whole_training_sentence(examples):
    sentence = "The quokka ate a pizza in the oven."
    lines = [
        sentence,
        *(f"{one} sat in the oven. It was warm there and so was the {one}." for one in "ABC"),
    ]
    model = markovia.train([*lines, *examples[0].read_text().split("\n")], split="line")
    assert not any(
        one.text.startswith(sentence) for one in model.generate_many(50, seed=1, contains="pizza")
    )


def test_chat_keeps_its_lower_case_and_its_emoticons():
    days, things = ["mon", "tue", "wed", "thu", "fri"], ["tea", "jam", "pie", "ham", "rum"]
    lines = [f"{a} is off so we meet at the cafe on {b} ok :)" for a in things for b in days[:2]]
    lines += [f"{a} was fine but we meet at the pub by {b} lol" for a in days for b in things[:2]]
    texts = [one.text for one in markovia.train(lines).generate_many(30, seed=1)]
    assert any(text.endswith(":)") for text in texts) and any(t.endswith("lol") for t in texts)


@pytest.mark.parametrize(
    "options",
    [{"allow_copies": True}, {"temperature": 0.7}, {"length": 9}, {"smoothing": "kneser-ney"}],
)
def test_some_options_need_a_plain_walk(model, options):
    assert model.generate(seed=1, **options) == model.generate(seed=1, fluent=False, **options)
    if "allow_copies" not in options:
        with pytest.raises(OptionError, match=f"fluent cannot go with {next(iter(options))}"):
            model.generate(fluent=True, **options)


def test_fluent_needs_words_and_their_text(model, tmp_path):
    with pytest.raises(OptionError, match="needs a model of words"):
        markovia.train("anna\nhanna\nnoah", tokens="char").generate(fluent=True)
    model.export(tmp_path / "counts.markov")
    with pytest.raises(markovia.InputError, match="needs the training text"):
        markovia.load(tmp_path / "counts.markov").generate(fluent=True)


def test_a_seed_gives_the_same_outputs_however_the_model_is_held(examples, tmp_path, monkeypatch):
    lines = examples[0].read_text().split("\n") + examples[1].read_text().split("\n")

    def outputs(model):
        requests = [{}, {"min_tokens": 15}, {"contains": "the"}, {"end": "oven"}, {"best_of": 3}]
        return [model.generate_many(20, seed=1, **options) for options in requests]

    whole = markovia.train(lines)
    expected = outputs(whole)
    assert (
        outputs(reopened(whole, tmp_path)) == outputs(pickle.loads(pickle.dumps(whole))) == expected
    )
    earlier = markovia.train(lines[:-9])
    assert outputs(earlier.add(lines[-9:])) == expected
    earlier.generate()
    assert outputs(earlier.add(lines[-9:])) == expected
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(outputs, [whole] * 3)) == [expected] * 3
    monkeypatch.setattr(building, "SHARD_BYTES", 5000)
    assert outputs(markovia.train(lines)) == expected


def test_distinct_outputs_go_on_with_plain_walks_when_fluent_ones_run_out(examples):
    model = markovia.train(examples[0].read_text()[:2500])
    fluent = set(model.generate_many(2000, seed=1))
    wanted = len(set(model.generate_many(2000, seed=1, fluent=False)))
    samples = model.generate_many(wanted, seed=1, distinct=True)
    assert len(set(samples)) == wanted > len(fluent)
    assert fluent.issuperset(samples[:20])


def test_a_file_without_word_classes_derives_them():
    model = markovia.load(Path(__file__).parents[1] / "fixtures" / "format-1.markov")
    assert model._contents.known_classes is None
    assert model.generate(seed=1, fluent=True, allow_copies=True).trace().spans


def test_the_command_has_the_same_options(cli, examples, model):
    for flags, options in [
        ([], {}),
        (["--no-fluent"], {"fluent": False}),
        (["--best-of", 5], {"best_of": 5}),
    ]:
        printed = cli("generate", *examples, "--seed", 4, *flags).stdout
        assert printed == f"{model.generate(seed=4, **options)}\n"


def test_an_author_speaks_alone(examples, cli, tmp_path):
    texts = [path.read_text() for path in examples]
    group = markovia.train([Document(texts[0], author="Cook"), Document(texts[1], author="Pilot")])
    samples = group.generate_many(30, seed=1, author="@cook")
    assert samples == group.derive(author="Cook").generate_many(30, seed=1)
    assert {word for sample in samples for word in sample.tokens} <= set(texts[0].split())
    assert group.reply("captain oven", author="Cook").keyword == "oven"
    assert group.reply("captain oven", author="Pilot").keyword != "oven"
    with pytest.raises(markovia.MarkoviaError, match="Nobody"):
        group.generate(author="Nobody")
    group.save(tmp_path / "group.markov")
    printed = cli("generate", "group.markov", "--author", "Cook", "--seed", 1).stdout
    assert printed == f"{samples[0]}\n"


def test_a_reply_names_its_keyword(model, cli, examples):
    reply = model.reply("Is the Oven, zzz?", seed=1)
    assert reply.keyword == pickle.loads(pickle.dumps(reply)).keyword == "Oven"
    assert "oven" in reply.text
    printed = cli("generate", *examples, "--reply", "Is the Oven, zzz?", "--json").stdout
    assert json.loads(printed)["keyword"] == "Oven"
    with pytest.raises(OptionError, match="prompt must be text"):
        model.reply(reply)
    assert model.reply("zzz").keyword is model.generate().keyword is None
    assert markovia.train([[1, 2, 3], [3, 2, 4]], order=1).reply([9, 4]).keyword == 4


def test_a_novel_gives_varied_outputs(data):
    model = markovia.train(data / "books" / "austen_pride.txt")
    samples = model.generate_many(1000, seed=1, min_tokens=12, max_tokens=18)
    assert len(set(samples)) >= 950
    assert len({tuple(sample.tokens[:5]) for sample in samples}) >= 800
