"""Naive versions of what Markovia does quickly, on lists of tokens."""

from collections import Counter, defaultdict

from hypothesis import strategies as st
from scipy.stats import chisquare

import markovia
from markovia import END, START, UNKNOWN

RAW = {"allow_copies": True, "balanced": False}

words = st.sampled_from(["a", "b", "c", "dd", "é", "a-long-word", "a-long-word-too"])
sentences = st.lists(words, min_size=1, max_size=9)
corpora = st.lists(sentences, min_size=1, max_size=10)
orders = st.integers(1, 4)


def lines(text, **options):
    """A model of the lines of `a b / c d`."""
    return markovia.train(text.replace(" / ", "\n"), split="line", **options)


def as_text(corpus):
    return "\n".join(map(" ".join, corpus))


def learn(corpus, **options):
    return markovia.train(as_text(corpus), split="line", **options)


def reopened(model, folder):
    model.save(folder / "model.markov")
    return markovia.load(folder / "model.markov")


def folded(corpus, min_count):
    counts = Counter(word for sentence in corpus for word in sentence)
    return [[word if counts[word] >= min_count else UNKNOWN for word in s] for s in corpus]


def transitions(sentence, order):
    padded = [START] * order + list(sentence) + [END]
    return [(tuple(padded[at - order : at]), padded[at]) for at in range(order, len(padded))]


def followers(corpus, order):
    table = defaultdict(Counter)
    for sentence in corpus:
        for context, token in transitions(sentence, order):
            table[context][token] += 1
    return table


def places(corpus, phrase):
    return [
        (line, at)
        for line, sentence in enumerate(corpus, 1)
        for at in range(len(sentence))
        if sentence[at : at + len(phrase)] == list(phrase)
    ]


def is_copy(corpus, output, order):
    allowed = max(order + 1, min(15, 7 * len(output) // 10))
    runs = (output[at : at + allowed + 1] for at in range(len(output) - allowed))
    return output in corpus or any(places(corpus, run) for run in runs)


def sentence_odds(table, order, longest):
    """The probability of each sentence of up to `longest` tokens."""
    odds = {}
    frontier = [((), 1.0)]
    while frontier:
        said, probability = frontier.pop()
        options = table[((START,) * order + said)[-order:]]
        for token, count in options.items():
            onward = probability * count / sum(options.values())
            if token is END:
                odds[said] = onward
            elif len(said) < longest:
                frontier.append(((*said, token), onward))
    return odds


def assert_drawn_from(draws, odds):
    """A chi-square test. Unlikely outcomes, and those too long to be listed, are pooled."""
    seen = Counter(draws)
    scale = len(draws) / sum(odds.values())
    common = [outcome for outcome, odd in odds.items() if odd * scale >= 10]
    assert len(common) > 1
    observed = [seen[outcome] for outcome in common]
    expected = [odds[outcome] * scale for outcome in common]
    if (rest := len(draws) - sum(expected)) > 1e-6:
        observed.append(len(draws) - sum(observed))
        expected.append(rest)
    else:
        assert set(seen) <= set(odds)
    assert chisquare(observed, expected).pvalue > 0.001
