"""Requests with constraints, and adding to a model."""

import random
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import markovify

import markovia
from benchmarks import corpora
from benchmarks.measure import heading, in_turn, repeated, row

_REQUESTS = 300


def run() -> None:
    for order in (2, 3):
        _success_rates(order)
    _constrained_speed()
    _adding()


def _success_rates(order: int) -> None:
    text = corpora.small().read_text("utf-8")
    lines = [line.split() for line in text.splitlines()]
    ours = markovia.train(text, order=order, split="line")
    theirs = markovify.NewlineText(text, order, well_formed=False).compile()
    chance = random.Random(1)
    random.seed(1)

    def words(pick: Callable[[list[str]], str]) -> list[str]:
        return [pick(line) for line in chance.sample(lines, _REQUESTS)]

    def by_retrying(wanted: Callable[[list[str]], bool]) -> bool:
        """markovify has no such option, so it gets the 100 walks of its short sentences."""
        walks = (theirs.chain.walk() for _ in range(100))
        return any(wanted(walk) and theirs.test_sentence_output(walk, 0.7, 15) for walk in walks)

    rare = chance.sample(sorted({word for line in lines for word in line}), _REQUESTS)
    again = range(_REQUESTS)
    cases: list[
        tuple[str, Iterable[Any], Callable[[Any], dict[str, Any]], Callable[[Any], Any]]
    ] = [
        ("plain", again, lambda _: {}, lambda _: theirs.make_sentence()),
        (
            "at most 80 characters",
            again,
            lambda _: {"max_chars": 80},
            lambda _: theirs.make_short_sentence(80),
        ),
        (
            "200-280 characters",
            again,
            lambda _: {"min_chars": 200, "max_chars": 280},
            lambda _: theirs.make_short_sentence(280, 200),
        ),
        (
            "an opening word",
            words(lambda line: line[0]),
            lambda w: {"start": w},
            theirs.make_sentence_with_start,
        ),
        (
            "any distinct word, contained",
            rare,
            lambda w: {"contains": w},
            lambda w: by_retrying(lambda walk: w in walk),
        ),
        (
            "a closing word",
            words(lambda line: line[-1]),
            lambda w: {"end": w},
            lambda w: by_retrying(lambda walk: walk[-1] == w),
        ),
    ]
    print(f"\n| Small corpus, order {order} | Markovia | markovify | proved impossible |")
    print("|---|--:|--:|--:|")
    for name, arguments, options, peer in cases:
        outcomes: Counter[str] = Counter()
        for seed, argument in enumerate(arguments):
            try:
                ours.generate(seed=seed, **options(argument))
                outcomes["ours"] += 1
            except markovia.GenerationError as error:
                if "is possible" in str(error):  # every possible output was listed
                    outcomes["impossible"] += 1
                    continue
            try:
                outcomes["theirs"] += bool(peer(argument))
            except KeyError, markovify.text.ParamError:
                continue
        possible = _REQUESTS - outcomes["impossible"]
        rates = f"{outcomes['ours'] / possible:.1%} | {outcomes['theirs'] / possible:.1%}"
        print(f"| {name} | {rates} | {outcomes['impossible']} of {_REQUESTS} |")


def _median_call(model: markovia.Model, requests: list[dict[str, Any]]) -> float:
    times = []
    for options in requests:
        start = time.perf_counter()
        try:
            model.generate(**options)
        except markovia.GenerationError:
            pass  # a failure's time counts too
        finally:
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def _constrained_speed() -> None:
    text = corpora.large().read_text("utf-8")
    model = markovia.train(text, split="line")
    chance = random.Random(1)
    lines = [line.split() for line in chance.sample(text.splitlines(), 4000)]
    lines = [line for line in lines if len(line) > 3]
    counts = Counter(text.split())
    rare = chance.sample(
        sorted(w for w, count in counts.items() if count == 1 and w.isalpha()), 2000
    )
    kinds: dict[str, list[dict[str, Any]]] = {
        "contains a word seen once": [{"contains": word} for word in rare[:1000]],
        "contains a word of a random line": [{"contains": chance.choice(line)} for line in lines],
        "contains two words in a row": [{"contains": " ".join(line[1:3])} for line in lines],
        "contains two words seen once": [
            {"contains": rare[at : at + 2]} for at in range(1000, 2000, 2)
        ],
        "start": [{"start": line[0]} for line in lines],
        "start, three words": [{"start": " ".join(line[:3])} for line in lines],
        "end": [{"end": line[-1]} for line in lines],
        "exclude": [{"exclude": chance.choice(line)} for line in lines],
        "at most 80 characters": [{"max_chars": 80}] * 1000,
        "200-280 characters": [{"min_chars": 200, "max_chars": 280}] * 1000,
    }
    start = time.perf_counter()
    model.generate(contains="violin", exclude="piano")
    print(f"\nThe first request derives its tables in {time.perf_counter() - start:.2f} s.")
    heading("Large corpus, median call", "20 plain guarded calls")
    for name, requests in kinds.items():
        plain = _median_call(model, [{"fluent": False}] * 5000)
        walks = [options | {"fluent": False} for options in requests[:1000]]
        row(name, _median_call(model, walks), 20 * plain, 1)
    heading("The same, fluent", "5 fluent calls with no constraint")
    for name, requests in kinds.items():
        free = _median_call(model, [{}] * 1000)
        row(name, _median_call(model, requests[:300]), 5 * free, None)


def _adding() -> None:
    lines = corpora.large().read_text("utf-8").splitlines()
    text, messages = "\n".join(lines[:53_000]), lines[-1000:]
    ours = markovia.train(text, split="line")
    theirs = markovify.NewlineText(text, well_formed=False)

    def combined() -> markovify.Text:
        return markovify.combine([theirs, markovify.NewlineText(messages[0], well_formed=False)])

    heading(f"A model of {ours.stats().tokens:,} words", "markovify")
    ours.generate()  # A model that has spoken, or was saved, has its word classes.
    grown = ours
    start = time.perf_counter()
    for message in messages:
        grown = grown.add(message)
    mean = (time.perf_counter() - start) / len(messages)
    add, combine = in_turn(lambda: ours.add(messages[0]), combined, rounds=9)
    row("add a message", add, combine, 100)
    row("add a message, mean of 1,000 in a row", mean, combine, 100)
    times = in_turn(
        lambda: ours.add(messages[0]).generate(), lambda: combined().make_sentence(), rounds=9
    )
    row("add a message and generate", *times, 3)
    after, before = in_turn(repeated(grown.generate, 2000), repeated(ours.generate, 2000), rounds=5)
    row("generate after 1,000 adds, against ourselves before", after / 2000, before / 2000, 0.5)
