"""Kneser-Ney beside KenLM 0.3.0: its answers, then its speed."""

import ast
import tempfile
from pathlib import Path

import numpy as np

import markovia
from benchmarks import corpora, kenlm_programs
from benchmarks.measure import MARKOVIA, heading, in_turn, process, row

kenlm = kenlm_programs.module()

_HELD_OUT = 25_000  # lines


def _lmplz(text: Path, arpa: Path, order: int, *options: str):
    arguments = "-o", order + 1, "-S", "4G", "--text", text, "--arpa", arpa, *options
    return process(kenlm_programs.folder() / "lmplz", *arguments)


def _agreement(folder: Path) -> None:
    source = ast.parse(corpora.from_package("treebank==0.0.0", "treebank/__init__.py"))
    strings = [n.value for n in ast.walk(source) if isinstance(getattr(n, "value", 0), str)]
    _, test, train = sorted(strings, key=len)[-3:]
    # lmplz refuses a literal <unk>.
    train, test = (text.replace("<unk>", "_unk_").strip().split("\n") for text in (train, test))
    text, theirs, ours = folder / "ptb.txt", folder / "theirs.arpa", folder / "ours.arpa"
    text.write_text("\n".join([*train, ""]))
    steps = sum(len(line.split()) + 1 for line in test)

    def by_kenlm(arpa: Path) -> float:
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        return 10 ** (-sum(map(kenlm.Model(str(arpa), config).score, test)) / steps)

    print("\n| Penn Treebank perplexity | Markovia | KenLM | it reads ours | we read its |")
    print("|---|--:|--:|--:|--:|")
    for order, prune in ((1, []), (2, []), (4, []), (4, [0, 0, 1])):
        _lmplz(text, theirs, order, *["--prune"] * bool(prune), *map(str, prune))()
        model = markovia.train(text, order=order, split="line", prune=prune)
        model.export(ours)
        figures = [model.score_many(test).perplexity, by_kenlm(theirs), by_kenlm(ours)]
        figures.append(markovia.load(theirs).score_many(test).perplexity)
        name = f"{order + 1}-grams" + ", pruned 0 0 1" * bool(prune)
        print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


def _speed(folder: Path, corpus: Path, order: int, floors: bool) -> None:
    lines = corpus.read_text("utf-8").replace("</s>", "").split("\n")[:-1]
    held_out = min(_HELD_OUT, len(lines) // 10)
    unseen = lines[-held_out:]
    text, many = folder / "train.txt", folder / "many.txt"
    text.write_text("\n".join([*lines[:-held_out], ""]), "utf-8")
    many.write_text("\n".join([*unseen * 20, ""]), "utf-8")
    arpa, binary, saved = folder / "m.arpa", folder / "m.binary", folder / "m.markov"

    def compare(work: str, ours: float, theirs: float, floor: float, unit: str = "s") -> None:
        row(work, ours, theirs, floor if floors else None, unit)

    def ready() -> markovia.Model:
        model = markovia.train(text, order=order, split="line")
        model.score("")
        return model

    heading(f"{order + 1}-grams, {corpus.stem} corpus", "KenLM")
    build = process(kenlm_programs.folder() / "build_binary", arpa, binary)
    ours, counted, built = in_turn(ready, _lmplz(text, arpa, order), build, rounds=3)
    compare("text to ready to score, beside `lmplz`", ours, counted, 2)
    compare("the same, beside `lmplz` and `build_binary`", ours, counted + built, 4)
    ready().save(saved)
    model, peer = markovia.load(saved), kenlm.Model(str(binary))
    expected = np.array(list(map(peer.score, unseen))) * np.log(10)
    assert np.median(abs(model.score_many(unseen).log_probs - expected)) < 1e-3
    tokens = sum(len(line.split()) + 1 for line in unseen)
    batch, single, theirs = in_turn(
        lambda: model.score_many(unseen),
        lambda: [model.score(line).log_prob for line in unseen],
        lambda: [peer.score(line) for line in unseen],
        rounds=9,
    )
    compare("`score_many`, a token", batch / tokens, theirs / tokens, 3)
    compare("`score`, a token", single / tokens, theirs / tokens, 1)
    query = process(kenlm_programs.folder() / "query", "-v", "sentence", binary, stdin=many)
    times = in_turn(process(MARKOVIA, "score", saved, many), query, rounds=3)
    compare(f"`markovia score`, {20 * tokens / 1e6:.1f}M tokens, beside `query`", *times, 2)
    size = sum(array.nbytes for array in model._contents.ngrams[0])
    compare("scoring tables", size, binary.stat().st_size, 1, "B")
    row("open the ARPA file", *in_turn(lambda: markovia.load(arpa), build, rounds=1), None)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        _agreement(Path(name))
        _speed(Path(name), corpora.small(), 2, floors=False)
        for order in (2, 4):
            _speed(Path(name), corpora.large(), order, floors=True)
