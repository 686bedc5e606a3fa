import gzip
import math
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import RAW, corpora, learn, lines, orders, reopened
from pytest import approx

import markovia
from markovia import Document, MarkoviaError, MarkoviaWarning, ModelFileError

LN10 = math.log(10)
TINY = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-0.4\t</s>
-0.5\ta\t-0.25
-1e0\tb

\\2-grams:
-0.1\t<s> a
-0.2\ta b

\\end\\
"""


def entries(path):
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines() if "\t" in line)
    return {row[1]: [float(row[0]), float([*row, 0][2])] for row in rows}


def through_arpa(model, folder, name="model.arpa"):
    model.export(folder / name)
    return markovia.load(folder / name)


def test_every_entry_and_score_equals_kenlms(data, tmp_path):
    folder = data / "kenlm"
    model = markovia.train(folder / "train.txt", tokens="whitespace", split="line")
    model.export(tmp_path / "ours.arpa")
    ours, theirs = entries(tmp_path / "ours.arpa"), entries(folder / "train.3gram.arpa")
    assert ours.keys() == theirs.keys()
    assert all(ours[gram] == approx(row, abs=1e-4) for gram, row in theirs.items())
    texts = (folder / "test.txt").read_text("utf-8").splitlines()
    [scores] = folder.glob("test*log10*")
    expected = [float(line.split()[0]) for line in scores.read_text().splitlines()]
    for scorer in (model, markovia.load(folder / "train.3gram.arpa")):
        assert scorer.score_many(texts).log_probs / LN10 == approx(expected, abs=1e-4)


@pytest.mark.kernels
@given(corpora, orders, st.integers(1, 2), st.integers(0, 2))
def test_a_round_trip_keeps_every_score(tmp_path_factory, corpus, order, min_count, prune):
    folder = tmp_path_factory.mktemp("arpa")
    model = learn(corpus, order=order, min_count=min_count, prune=prune)
    texts = [" ".join(sentence) for sentence in [*corpus, corpus[0][::-1], ["new", "a"]]]
    again = reopened(through_arpa(model, folder, "model.arpa.gz"), folder)
    assert again.score_many(texts).log_probs == approx(model.score_many(texts).log_probs, abs=1e-4)


@pytest.mark.parametrize(
    ("data", "options", "query"),
    [
        ("say <unk> or </s> or <s> <U+0020> <UNK> a\u200bb", {}, "say </s> <U+0020> <unk> zz"),
        ("One fish. Two fish.", {"tokens": "char", "lowercase": True}, "one Two. Fish."),
        ([[1, "1", (1, "a b"), "", 1.5]], {}, [1, (1, "a b"), "", "1"]),
    ],
)
def test_awkward_tokens_survive(tmp_path, data, options, query):
    model = markovia.train(data, **options)
    again = through_arpa(model, tmp_path)
    assert again.next("") == approx(model.next("", "kneser-ney"), abs=1e-6)
    assert again.score(query).log_prob == approx(model.score(query).log_prob, abs=1e-4)
    assert (
        len([g for g in entries(tmp_path / "model.arpa") if " " not in g]) == model.stats().keys + 3
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_foreign_file_scores_by_backing_off(tmp_path, newline):
    (tmp_path / "tiny.lm").write_text("made by hand\n" + TINY, newline=newline)
    model = markovia.load(tmp_path / "tiny.lm")
    assert model.score("a b a").log_prob / LN10 == approx(-0.1 - 0.2 - 0.5 - 0.25 - 0.4)
    assert math.isfinite(model.score("zz").log_prob)


def test_a_model_without_text_generates_and_says_what_it_cannot_do(tmp_path):
    model = through_arpa(lines("red fox runs / red hen sits"), tmp_path)
    with pytest.warns(MarkoviaWarning, match="copy guard") as caught:
        assert model.generate(start="hen", seed=1).tokens[0] == "hen"
        assert "fox" in model.reply("a fox?", seed=1).tokens
    assert len(caught) == 1
    for call in (
        lambda: model.trace("red"),
        lambda: model.generate(**RAW).trace(),
        lambda: model.add("more"),
        lambda: model.forget(id=1),
        lambda: model.count("red"),
        lambda: model.derive(order=1),
    ):
        with pytest.raises(MarkoviaError, match="needs the training text"):
            call()
    with pytest.raises(MarkoviaError, match="no plain chain"):
        model.score("red", "none")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\\n", "", "cut off"),
        ("2=2", "2=3", "promises 3 2-grams, but there are 2"),
        ("2=2", "2=1", r"line 13: expected \\end"),
        ("2=2", "2=999999999999", "promises"),
        ("-0.2\t", "0.2\t", "line 13"),
        ("-0.2\t", "nan\t", "line 13"),
        ("a b", "a", "line 13"),
        ("a b", "a c", "not among the 1-grams"),
        ("a b", "<s> a", "twice"),
        ("</s>", "c", "no 1-gram for </s>"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, old, new, message):
    (tmp_path / "bad.arpa").write_text(TINY.replace(old, new))
    with pytest.raises(ModelFileError, match=message):
        markovia.load(tmp_path / "bad.arpa")


def test_a_cut_off_gzip_is_explained(tmp_path):
    (tmp_path / "bad.arpa.gz").write_bytes(gzip.compress(TINY.encode())[:-20])
    with pytest.raises(ModelFileError, match="cut off"):
        markovia.load(tmp_path / "bad.arpa.gz")


def test_export_refuses_mixes_and_private_text(tmp_path):
    with pytest.raises(MarkoviaError, match="mix"):
        markovia.mix([lines("a"), lines("b")]).export(tmp_path / "m.arpa")
    secret = markovia.train(Document("my secret", private=True))
    for name in ("m.arpa", "m.markov"):
        with pytest.raises(MarkoviaError, match="private"):
            secret.export(tmp_path / name)
        assert not (tmp_path / name).exists()
        secret.export(tmp_path / name, allow_private=True)
        with pytest.raises(MarkoviaError, match="private"):
            markovia.load(tmp_path / name).export(tmp_path / "again.arpa")


def test_the_command_exports_and_generates_from_arpa(cli, examples):
    cli("export", examples[0], "--prune", "0,0,1", "-o", "k.arpa.gz")
    result = cli("generate", "k.arpa.gz", "-n", 3, "--contains", "butter")
    assert result.stdout.lower().count("butter") >= 3 and result.stderr.count("copy guard") == 1


@pytest.mark.skipif(not shutil.which("irstlm"), reason="needs Debian's irstlm")
def test_irstlms_files_score_as_it_scores_them(tmp_path, examples):
    texts = [" ".join(line.split()) for line in examples[0].read_text().splitlines() if line]
    (tmp_path / "in.txt").write_text("".join(f"<s> {text} </s>\n" for text in texts))
    for command in ("tlm -tr=in.txt -n=3 -lm=wb -o=i.arpa", "compile-lm i.arpa --eval=in.txt"):
        run = subprocess.run(
            ["irstlm", *command.split()], cwd=tmp_path, capture_output=True, text=True
        )
    model = markovia.load(tmp_path / "i.arpa")
    expected = float(re.search(r"PP=([\d.]+)", run.stdout)[1])
    assert model.score_many(texts).perplexity == approx(expected, abs=0.01)
    assert model.generate(seed=1, **RAW).tokens
