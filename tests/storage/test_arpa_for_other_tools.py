"""Another tool, which knows nothing of our comment, gets our scores from the ARPA that we write."""

import math
import random

import pytest
from pytest import approx

import markovia
from markovia import ModelFileError

# Each token, and the word by which another tool is asked for it.
STRINGS = {
    **{word: word for word in ("a", "b", '"a"', "7", "null", "é", "a\u00a0b", "\x01", "#", "\\")},
    "a b": "a<U+0020>b",
    "\n": "<U+000A>",
    "": "<U+>",
    "\ud800": "<U+D800>",
    "<s>": "<U+003C>s>",
    "<unk>": "<U+003C>unk>",
    "<U+0020>": "<U+003C>U+0020>",
}
VALUES = {60: "60", 1.5: "1.5", (1, "a b"): '[1,"a<U+0020>b"]', "60": "<U+0036>0"}


def backing_off(path):
    """The log10 score of a sentence, by the rule of the ARPA format."""
    rows = [line.split(b"\t") for line in path.read_bytes().split(b"\n") if b"\t" in line]
    table = {tuple(row[1].split()): (float(row[0]), float([*row, 0][2])) for row in rows}
    order = max(map(len, table)) - 1

    def step(context, word):
        if (*context, word) in table:
            return table[*context, word][0]
        return table.get(context, (0, 0))[1] + step(context[1:], word)

    def score(words):
        known = [word.encode() if (word.encode(),) in table else b"<unk>" for word in words]
        known = [b"<s>", *known, b"</s>"]
        return sum(
            step(tuple(known[max(0, at - order) : at]), known[at]) for at in range(1, len(known))
        )

    return score


@pytest.mark.parametrize("seed", range(24))
def test_lists_of_tokens_score_alike_in_another_tool(tmp_path, seed):
    rng = random.Random(seed)
    words = STRINGS | VALUES if seed % 2 else STRINGS
    corpus = [rng.choices(list(words), k=rng.randint(1, 6)) for _ in range(12)] + [list(words)]
    options = {"order": rng.randint(1, 4), "min_count": rng.choice([1, 4]), "prune": seed % 3}
    model = markovia.train(corpus, **options)
    model.export(tmp_path / "m.arpa")
    other, again = backing_off(tmp_path / "m.arpa"), markovia.load(tmp_path / "m.arpa")
    for tokens in [*corpus, [], ["new", "a", "new"], corpus[-1][::-1]]:
        expected = approx(model.score(tokens).log_prob, abs=1e-3)
        assert other([words.get(token, token) for token in tokens]) * math.log(10) == expected
        assert again.score(tokens).log_prob == expected


def test_older_files_that_quote_their_strings_still_open(tmp_path):
    comment = '# markovia {"tokenizer": {"name": "sequence", "lowercase": false}, "split": "line"}'
    rows = '-1\t</s>\n0\t<s>\n-0.5\t"a"\n-0.25\t1'
    (tmp_path / "old.arpa").write_text(
        f"{comment}\n\\data\\\nngram 1=4\n\n\\1-grams:\n{rows}\n\n\\end\\\n"
    )
    score = markovia.load(tmp_path / "old.arpa").score(["a", 1])
    assert score.log_prob / math.log(10) == approx(-1.75)


@pytest.mark.parametrize(("size", "count"), [(1, 5), (1, 1), (2, 3), (3, 2)])
def test_a_header_with_a_wrong_count_is_named_as_the_cause(tmp_path, size, count):
    markovia.train("a b c").export(path := tmp_path / "m.arpa")
    before, _, after = path.read_text().partition(f"ngram {size}=")
    path.write_text(f"{before}ngram {size}={count}{after[1:]}")
    with pytest.raises(ModelFileError, match=f"promises {count} {size}-grams, but there are more"):
        markovia.load(path)
