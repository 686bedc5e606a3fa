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
    (folder / "model.markov").unlink(missing_ok=True)
    model.save(folder / "model.markov")
    return markovia.load(folder / "model.markov")


def folded(corpus, min_count):
    counts = Counter(word for sentence in corpus for word in sentence)
    return [[word if counts[word] >= min_count else UNKNOWN for word in s] for s in corpus]


def shares(corpus, min_count, sentence):
    """For each word and END, how much it gets of the probability of what it is counted as."""
    counts = Counter(word for words in corpus for word in words)
    rare = sum(count < min_count for count in counts.values())
    return [1 if counts[word] >= min_count else 1 / (rare + 1) for word in sentence] + [1]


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


class KneserNey:
    """Interpolated modified Kneser-Ney, straight from its formulas."""

    def __init__(self, corpus, order, vocabulary=None, prune=0):
        self.order, self.prune = order, prune
        self.words = {END, UNKNOWN, *(vocabulary or (w for s in corpus for w in s))}
        padded = [(START, *sentence, END) for sentence in corpus]
        self.raw = Counter(
            s[at : at + n]
            for s in padded
            for n in range(1, order + 2)
            for at in range(len(s) - n + 1)
        )
        before = Counter(gram[1:] for gram in self.raw)
        self.adjusted = {
            gram: count if len(gram) > order or gram[0] is START else before[gram]
            for gram, count in self.raw.items()
            if gram != (START,)
        }

    def discount(self, gram):
        t = Counter(a for other, a in self.adjusted.items() if len(other) == len(gram))
        found = [0.5, 1, 1.5]
        if t[1] and t[2] and t[3]:
            y = t[1] / (t[1] + 2 * t[2])
            own = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            found = own if min(own) > 0 else found
        is_pruned = len(gram) > 1 and self.raw[gram] <= self.prune
        return self.adjusted[gram] if is_pruned else found[min(self.adjusted[gram], 3) - 1]

    def probability(self, context, word):
        lower = self.probability(context[1:], word) if context else 1 / len(self.words)
        seen = [gram for gram in self.adjusted if gram[:-1] == context]
        if not seen:
            return lower
        gram = (*context, word)
        own = self.adjusted[gram] - self.discount(gram) if gram in seen else 0
        return (own + sum(map(self.discount, seen)) * lower) / sum(map(self.adjusted.get, seen))

    def steps(self, sentence):
        tokens = (START, *(word if word in self.words else UNKNOWN for word in sentence), END)
        return [
            self.probability(tokens[max(0, at - self.order) : at], tokens[at])
            for at in range(1, len(tokens))
        ]
