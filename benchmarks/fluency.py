"""Fluent sentences: their speed beside markovify, their variety, and GPT-2's context gain.

`blind_labels.py` measures their quality, on the same rows.
"""

import functools
import importlib.util
import statistics
from pathlib import Path
from typing import Any, NamedTuple

import markovify

import markovia
from benchmarks import corpora
from benchmarks.core import PEER_LEARNS, PEER_OPENS, PEER_SPEAKS
from benchmarks.measure import MARKOVIA, heading, in_turn, process, python, repeated, row

_LEAST_GAIN = 0.55  # A fall below it means that seams have got worse


class Row(NamedTuple):
    """A corpus, and what is asked of it. Only the Russian one was used to fit the weights."""

    name: str
    corpora: tuple[str, ...]
    options: dict[str, Any]

    def outputs(self, count: int, **options: Any) -> list[markovia.Sample]:
        return model_of(self.corpora).generate_many(count, **{"seed": 1} | self.options | options)


def _words(least: int, most: int) -> dict[str, int]:
    return {"min_tokens": least, "max_tokens": most}


_HOLMES, _HOUND = "books/doyle_adventures.txt", "books/doyle_hound.txt"
ROWS = [
    Row("Sherlock Holmes, 12-18", (_HOLMES,), _words(12, 18)),
    Row("Sherlock Holmes, 25-35", (_HOLMES,), _words(25, 35)),
    Row("Sherlock Holmes, no limits", (_HOLMES,), {}),
    Row("The Hound of the Baskervilles, 12-18", (_HOUND,), _words(12, 18)),
    Row("Those two blended, 10-20", (_HOLMES, _HOUND), _words(10, 20) | {"blend": True}),
    Row("Alice, 10-20", ("books/carroll_alice.txt",), _words(10, 20)),
    Row("The large corpus, 12-18", ("large",), _words(12, 18)),
    Row("Text messages, no limits", ("labelled/sms_spam.csv",), {}),
    Row("An X archive of 1,200 words, no limits", ("exports/x-tweet.js",), {}),
    Row("Russian, no limits", ("languages/ru_idiot_opening.txt",), {}),
    Row("Japanese, no limits", ("languages/ja_botchan.txt",), {}),
]


@functools.cache
def model_of(names: tuple[str, ...]) -> markovia.Model:
    if len(names) > 1:
        return markovia.mix([model_of((name,)) for name in names])
    if names == ("large",):
        return markovia.train(corpora.large(), split="line")
    return markovia.train(corpora.DATA / names[0])


def real_sentences(one: Row) -> list[str]:
    """The corpus's own sentences that are within a row's limits."""
    corpus = model_of(one.corpora)._corpus
    every = (shard.sentence_ids(n) for shard in corpus.shards[:1] for n in range(shard.sentences))
    least, most = one.options.get("min_tokens", 1), one.options.get("max_tokens", 10**6)
    return [corpus.shards[0].vocabulary.render(ids) for ids in every if least <= len(ids) <= most]


def run() -> None:
    for name, path in (("Small corpus", corpora.small()), ("Large corpus", corpora.large())):
        heading(f"Fluent, {name.lower()}", "markovify")
        _speed(path, large=path == corpora.large())
    _variety()
    if importlib.util.find_spec("transformers"):
        _context_gains()
    else:
        print("\nFor GPT-2's context gain, add `--with torch --with transformers` to `uv run`.")


def _speed(path: Path, large: bool) -> None:
    text, rounds = path.read_text("utf-8"), 3 if large else 15

    def their_model() -> markovify.Text:
        return markovify.NewlineText(text, well_formed=False)

    ours, theirs = markovia.train(text, split="line"), their_model()
    our_file, their_file = path.with_suffix(".markov"), path.with_suffix(".json")
    ours.save(our_file)
    their_file.write_text(theirs.to_json())
    theirs.compile(inplace=True)
    calls = 40 if large else 500
    fluent, limited, peer = in_turn(
        repeated(ours.generate, 5000),
        repeated(lambda: ours.generate(**_words(12, 18)), 5000),
        repeated(theirs.make_sentence, calls),
        rounds=5,
    )
    row("one `generate()`", fluent / 5000, peer / calls, 300 if large else 20)
    row("the same, 12-18 words, beside no limits", limited / 5000, peer / calls, None)
    del theirs

    times = in_turn(
        lambda: markovia.train(text, split="line").generate(),
        lambda: their_model().make_sentence(),
        rounds=rounds,
    )
    row("text to a first sentence", *times, 8 if large else 1)
    times = in_turn(
        process(MARKOVIA, "generate", path, "--split", "line"),
        python(PEER_LEARNS.format(str(path)) + PEER_SPEAKS),
        rounds=rounds,
    )
    row("the same as a whole process", *times, 8 if large else 1)
    times = in_turn(
        process(MARKOVIA, "generate", our_file),
        python(PEER_OPENS.format(str(their_file)) + PEER_SPEAKS),
        rounds=rounds,
    )
    row("process: saved model to a first sentence", *times, 50 if large else 2)


def _variety() -> None:
    print("\n| Of 1,000 outputs | distinct | five-word openings | distinct, a seed each | tokens |")
    print("|---|--:|--:|--:|--:|")
    for one in ROWS:
        samples = one.outputs(1000)
        openings = {tuple(sample.tokens[:5]) for sample in samples}
        apart = {one.outputs(1, seed=seed)[0] for seed in range(1000)}
        lengths = [len(sample.tokens) for sample in samples]
        words = f"{statistics.mean(lengths):.0f}"
        if not one.options:
            corpus = model_of(one.corpora)._corpus
            words += f" (the text: {corpus.tokens / corpus.sentences:.0f})"
        print(f"| {one.name} | {len(set(samples))} | {len(openings)} | {len(apart)} | {words} |")


def _context_gains() -> None:
    print("\n| Context gain | plain | fluent | real | floor |\n|---|--:|--:|--:|--:|")
    one = ROWS[0]
    kinds = [[sample.text for sample in one.outputs(100, fluent=on)] for on in (False, True)]
    real = real_sentences(one)
    kinds.append(real[:: len(real) // 100][:100])
    plain, fluent, own = (statistics.mean(map(_context_gain, texts)) for texts in kinds)
    verdict = " MISSED" if fluent < _LEAST_GAIN else ""
    print(f"| {one.name} | {plain:.2f} | {fluent:.2f} | {own:.2f} | {_LEAST_GAIN}{verdict} |")


def _context_gain(text: str) -> float:
    """How much GPT-2 gains, in nats a token, from seeing more than the chain's own two words.

    That is the text's log probability, less that of its words in pieces of three, each of which is
    scored after only the two words before it.
    """
    words = text.split()
    whole, tokens = _log_prob([], words)
    pieces = (
        _log_prob(words[max(0, at - 2) : at], words[at : at + 3]) for at in range(0, len(words), 3)
    )
    return (whole - sum(log_prob for log_prob, _ in pieces)) / tokens


@functools.cache
def _gpt2() -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "openai-community/gpt2"
    return AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name).eval()


def _log_prob(context: list[str], words: list[str]) -> tuple[float, int]:
    """GPT-2's log probability of some words after a context, and their number of tokens."""
    import torch

    tokenizer, model = _gpt2()
    given, scored = (tokenizer.encode("".join(f" {w}" for w in part)) for part in (context, words))
    with torch.no_grad():
        logits = model(torch.tensor([[tokenizer.bos_token_id, *given, *scored]])).logits[0]
    log_probs = logits[len(given) : -1].log_softmax(-1)
    return log_probs[range(len(scored)), scored].sum().item(), len(scored)
