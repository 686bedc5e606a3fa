import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from operator import mul

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    RAW,
    KneserNey,
    assert_drawn_from,
    corpora,
    folded,
    followers,
    learn,
    lines,
    orders,
    reopened,
    shares,
    transitions,
    words,
)
from pytest import approx

import markovia
from markovia import END, START, UNKNOWN, Document, MarkoviaError
from markovia.text import splitting
from markovia.text.splitting import SPLITS, split_text

KN = "kneser-ney"
queries = st.lists(words | st.just("new"), max_size=8)
FOX = "red fox runs / red hen sits"


def test_the_cat_on_the_mat():
    model = markovia.train("The cat sits on the mat", order=1, lowercase=True)
    for text, probability in [
        ("The mat", 0.5),
        ("The cat sits on the mat", 0.25),
        ("The cat sits on the cat sits on the mat", 0.125),
        ("The cat", 0),
    ]:
        assert model.score(text, smoothing="none").probability == approx(probability)


@pytest.mark.kernels
@given(corpora, orders, st.integers(1, 3), st.integers(0, 2), queries)
def test_kneser_ney_equals_the_formulas(corpus, order, min_count, prune, query):
    model = learn(corpus, order=order, min_count=min_count, prune=prune)
    oracle = KneserNey(folded(corpus, min_count), order, prune=prune)
    for sentence in (query, corpus[0]):
        score = model.score(" ".join(sentence))
        steps = oracle.steps(sentence)
        expected = list(map(mul, steps, shares(corpus, min_count, sentence), strict=True))
        assert [step.probability for step in score.steps] == approx(expected, rel=1e-5)
        assert [s.unknown for s in score.steps] == [w not in oracle.words for w in [*sentence, END]]
        assert score.log_prob == approx(sum(map(math.log, expected)), abs=1e-4)
        assert model.score_many([" ".join(sentence)]).log_probs[0] == approx(score.log_prob)


@pytest.mark.kernels
@given(corpora, orders, st.integers(1, 3), queries)
def test_the_plain_chain_equals_counting(corpus, order, min_count, query):
    model, known = learn(corpus, order=order, min_count=min_count), folded(corpus, min_count)
    table, vocabulary = followers(known, order), {word for s in known for word in s}
    for sentence in (query, corpus[0]):
        steps = transitions([w if w in vocabulary else UNKNOWN for w in sentence], order)
        expected = [table[h][w] / (table[h].total() or 1) for h, w in steps]
        expected = list(map(mul, expected, shares(corpus, min_count, sentence), strict=True))
        score = model.score(sentence, "none")
        assert [step.probability for step in score.steps] == approx(expected)
        assert score.probability == approx(math.prod(expected))


@pytest.mark.kernels
@given(st.lists(corpora, min_size=1, max_size=3), orders, st.integers(0, 1), queries)
def test_probabilities_sum_to_one_and_a_mix_is_the_mean_of_its_parts(parts, order, prune, query):
    weights = [3, 1, 2][: len(parts)]
    model = markovia.mix([learn(part, order=order, prune=prune) for part in parts], weights)
    vocabulary = {word for part in parts for sentence in part for word in sentence}
    each = [KneserNey(part, order, vocabulary, prune).steps(query) for part in parts]
    for at, step in enumerate(model.score(query).steps):
        mean = sum(weight * own[at] for weight, own in zip(weights, each, strict=True))
        assert step.probability == approx(mean / sum(weights), rel=1e-5)
        following = model.next(query[:at], KN)
        assert sum(following.values()) == approx(1, abs=1e-5)
        assert following[UNKNOWN if step.unknown else step.token] == approx(step.probability)
        assert sum(model.next(query[:at]).values()) in (0, approx(1))


def test_case_18_an_unknown_word_is_marked_and_finite():
    score = lines(FOX, order=1).score("red owl runs")
    assert math.isfinite(score.log_prob)
    assert [(s.token, s.unknown, s.matched) for s in score.steps] == [
        ("red", False, 1),
        ("owl", True, 0),
        ("runs", False, 0),
        (END, False, 1),
    ]
    assert score.steps[0].context == (START,)
    assert [score.text[s.start : s.end] for s in score.steps] == ["red", "owl", "runs", ""]


def test_case_25_three_lines_use_the_fallback_discounts():
    steps = lines("x y / x z / y", order=1).score("x q").steps
    expected = [-0.371611, -1.301030, -0.574031]
    assert [math.log10(step.probability) for step in steps] == approx(expected, abs=1e-5)


@pytest.mark.parametrize("tokens", ["word", "whitespace", "lexical", "char", re.compile("[a-z ]")])
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("lowercase", [False, True])
def test_one_and_many_and_the_steps_agree(tokens, split, lowercase):
    text = "The cat sat. Café owners don't!\n猫が庭で寝る。The END :D\n\nA dog sat."
    model = markovia.train(text, tokens=tokens, split=split, lowercase=lowercase, order=3)
    texts = [
        text,
        "",
        " \n ",
        "THE cat sat.\n",
        "Cafe\u0301\u00a0owners",
        "猫が寝る。犬。",
        "?! .",
        ":D",
    ]
    texts += ["\ufeffThe cat", "a\rb", 'The cat." A dog', "\0 x"]
    many = model.score_many(texts)
    for number, one in enumerate(map(model.score, texts)):
        assert math.isfinite(one.log_prob)
        assert (many.log_probs[number], many.sizes[number]) == (approx(one.log_prob), one.size)
        assert one.log_prob == approx(sum(math.log(step.probability) for step in one.steps))
    assert many.perplexity == approx(math.exp(-many.log_probs.sum() / many.sizes.sum()))


@given(st.text("aB .!?\"')\n;:。\u037e", max_size=12), st.sampled_from(SPLITS))
def test_the_shortcut_never_skips_a_cut(text, split):
    quick = split_text(text + " ", split, "en")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "may_divide", lambda data, split: True)
        thorough = split_text(text + " ", split, "en")
    assert list(filter(None, map(str.split, quick))) == list(filter(None, map(str.split, thorough)))


def test_long_texts_and_high_orders_never_underflow():
    model = lines("a b / a a", order=1)
    assert model.score("a " * 50_000 + "b", "none").log_prob == approx(50_000 * math.log(1 / 3))
    deep = markovia.train("ab" * 600, tokens="char", order=700)
    assert math.isfinite(deep.score("ab" * 500 + "?" + "ab" * 50).log_prob)


def test_batches_keep_their_order_on_any_number_of_threads():
    model = lines(FOX)
    texts = [f"red {'fox ' * (n % 7)}runs" for n in range(30_000)]
    expected = [model.score(text).log_prob for text in texts[:7]] * 5000
    for threads in (1, 3):
        assert model.score_many(iter(texts), threads=threads).log_probs == approx(expected[:30_000])
    with ThreadPoolExecutor(4) as pool:
        assert [s.log_prob for s in pool.map(model.score, texts[:700])] == expected[:700]
    assert len(model.score_many([])) == 0


def test_documents_tokens_and_sequences_are_scored():
    model = lines(FOX)
    same = model.score_many(["red fox", Document("red fox"), ["red", "fox"]]).log_probs
    assert same == approx([same[0]] * 3)
    tunes = markovia.train([[60, 62, 64], [60, 64]], order=1)
    assert tunes.score([60, 64], "none").probability == approx(0.5)
    assert tunes.score_many([[60, 64], [1]], "none").log_probs == approx([math.log(0.5), -math.inf])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.score("a", "laplace"), "smoothing must be"),
        (lambda model: model.score(None), "Cannot score"),
        (lambda model: model.score(["red", END, "fox"]), "Leave START and END"),
        (lambda model: model.score_many("red fox"), "use score"),
        (lambda model: model.score_many(["a\ud800"]), "surrogate"),
        (lambda model: model.next("red", top=0), "top must be"),
        (lambda model: model.derive(prune=[1, 1]), "min_count"),
    ],
)
def test_bad_requests_are_explained(call, message):
    with pytest.raises(MarkoviaError, match=message):
        call(lines(FOX))


def test_next_gives_the_top_few():
    model = lines("a b / a b / a c")
    assert model.next("a", top=1) == {"b": approx(2 / 3)}
    assert list(model.next("a", KN, top=2)) == list(model.next("a", KN))[:2] == ["b", "c"]


def test_scoring_tables_are_saved_once_derived(tmp_path):
    model = markovia.mix([lines(FOX, prune=1), lines("a red hen", prune=1)])
    assert not reopened(model, tmp_path)._contents.has_ngrams
    expected = model.score("red hen runs").log_prob
    again = reopened(model, tmp_path)
    assert again._contents.has_ngrams
    assert again.score("red hen runs").log_prob == expected


@pytest.mark.kernels
@pytest.mark.parametrize("mixed", [False, True])
def test_smoothed_outputs_follow_the_scores(mixed):
    model = lines("a b / a / b b a / a b")
    model = markovia.mix([model, lines("c a / c")], [2, 1]) if mixed else model
    drawn = [s.text for s in model.generate_many(3000, seed=1, smoothing=KN, max_tokens=3, **RAW)]
    letters = ["", *"abc"[: 2 + mixed]]
    texts = {" ".join(x + y + z) for x in letters[1:] for y in letters for z in letters}
    assert_drawn_from(drawn, {text: model.score(text).probability for text in texts})


def test_a_smoothed_trace_marks_the_steps_that_backed_off():
    model = lines(FOX)
    marks = set()
    for sample in model.generate_many(40, seed=2, smoothing=KN):
        trace, score = sample.trace(), model.score(sample.text)
        assert [s.probability for s in trace.steps] == [s.probability for s in score.steps]
        for step, plain in zip(trace.steps, model.trace(sample.text).steps, strict=True):
            assert step.backed_off == (plain.count == 0)
            assert step.token is END or step.sources[0].text.endswith(step.token)
            marks.add(step.backed_off)
        assert {word for span in trace.spans for word in span.text.split()} == set(sample.tokens)
    assert marks == {True, False}


@pytest.mark.parametrize("temperature", [1, 0.7])
def test_smoothed_outputs_keep_every_rule(examples, temperature):
    model = markovia.train(examples)
    rules = {
        "start": "butter captain",
        "contains": ["salt", "ship"],
        "end": "oven",
        "exclude": "the",
    }
    options = {"smoothing": KN, "max_chars": 200, "temperature": temperature, **rules}
    samples = model.generate_many(3, seed=1, **options)
    assert samples[0] == model.generate(seed=1, **options)
    for sample in samples:
        said = re.findall(r"[\w']+", sample.text.lower())
        assert said[:2] == ["butter", "captain"] and said[-1] == "oven" and len(sample.text) <= 200
        assert {"salt", "ship"} <= set(said) and "the" not in said
    assert len(model.generate(smoothing=KN, length=40, seed=1).tokens) == 40
    assert model.generate(smoothing=KN, sentences=3, seed=1).trace().spans


def test_the_command_scores_filters_and_explains(cli, tmp_path):
    (tmp_path / "fox.txt").write_text(FOX.replace(" / ", "\n"))
    cli("train", "fox.txt", "--split", "line", "--scoring", "-o", "m.markov")
    assert markovia.load(tmp_path / "m.markov")._contents.has_ngrams
    good, bad = map(lines(FOX).score, ["red fox runs", "sits  owl"])
    rows = cli("score", "m.markov", stdin="red fox runs\r\nsits  owl").stdout.splitlines()
    assert rows == [f"{s.log_prob:.4f}\t{s.perplexity:.2f}\t{s.text}" for s in (good, bad)]
    assert cli("score", "m.markov", "red fox runs").stdout.splitlines() == rows[:1]
    records = ['{"text": "red fox runs", "n": 1.0}', "", '{"text": "sits owl"}']
    (tmp_path / "in.jsonl").write_text("\n".join(records), "utf-16")
    kept = cli("score", "m.markov", "in.jsonl", "--max-perplexity", 3)
    assert kept.stdout == records[0] + "\n" and "kept 1" in kept.stderr
    piped = cli("score", "m.markov", "--max-perplexity", 3, stdin="\n".join(records))
    assert piped.stdout == kept.stdout
    (tmp_path / "in.csv").write_text("n,said\n1,red fox runs\n")
    assert (
        cli("score", "m.markov", "in.csv", "--text-column", "said").stdout.splitlines() == rows[:1]
    )
    record = json.loads(cli("score", "m.markov", "red owl", "--json", "--steps").stdout)
    assert [step["unknown"] for step in record["steps"]] == [False, True, False]
    assert "(unknown)" in cli("score", "m.markov", "red owl", "--steps").stdout
    assert "line 1" in cli("score", "m.markov", "in.jsonl", "--field", "body", fails=True).stderr
    assert "Cannot read" in cli("score", "m.markov", "typo.txt", fails=True).stderr
    assert (
        len(cli("next", "m.markov", "red", "--smoothing", KN, "--top", 3).stdout.splitlines()) == 3
    )


def test_inputs_are_read_as_told_and_as_leniently_for_json(cli, tmp_path):
    (tmp_path / "l.txt").write_bytes(b"caf\xe9 ok\n")
    (tmp_path / "m.txt").write_text("It is ok.")
    assert "café ok" in cli("score", "m.txt", "l.txt", "--encoding", "latin-1").stdout
    (tmp_path / "r.jsonl").write_text('{"text": "a\tb"}\n')
    assert '"record"' in cli("score", "m.txt", "r.jsonl", "--json").stdout


@pytest.mark.parametrize("tokens", ["word", "whitespace", "lexical", "char"])
@pytest.mark.parametrize("lowercase", [False, True])
@given(st.lists(st.text("aAéÉe\u0301猫が \u00a0\t.", max_size=30), min_size=1, max_size=5))
def test_a_batch_reads_any_text_as_one_call_does(tokens, lowercase, texts):
    options = {"tokens": tokens, "lowercase": lowercase, "split": "line"}
    model = markovia.train(["a é 猫が É A", texts[0]], **options)
    steps = [model.score(text).steps for text in texts]
    scores = model.score_many(texts)
    assert scores.sizes.tolist() == list(map(len, steps))
    logs = [sum(math.log(step.probability) for step in own) for own in steps]
    assert scores.log_probs.tolist() == pytest.approx(logs)
