"""Learning, generating, saving and counting, beside markovify and tokengrams."""

import random
from pathlib import Path

import markovify

import markovia
from benchmarks import corpora
from benchmarks.measure import (
    MARKOVIA,
    heading,
    in_turn,
    peak_bytes,
    process,
    python,
    repeated,
    row,
)

PEER_LEARNS = "import markovify; m = markovify.NewlineText(open({!r}).read(), well_formed=False)"
PEER_OPENS = "import markovify; m = markovify.NewlineText.from_json(open({!r}).read())"
PEER_SPEAKS = "; print(m.make_sentence())"
_WE_LEARN = (
    "import markovia; m = markovia.train(open({!r}).read(), split='line');"
    "m.generate(fluent=False).trace().spans"
)


def run() -> None:
    for name, path in (("Small corpus", corpora.small()), ("Large corpus", corpora.large())):
        heading(name, "markovify")
        _beside_markovify(path, large=path == corpora.large())
    heading("Small corpus as downloaded", "markovify")
    book = corpora.book().read_text("utf-8")
    times = in_turn(
        lambda: _ready(book, None), lambda: markovify.Text(book, well_formed=False), rounds=9
    )
    row("text to ready, finding sentences too", *times, None)
    _counting(corpora.large())
    _scaling(corpora.large())


def _ready(text: str, split: str | None = "line") -> markovia.Model:
    model = markovia.train(text, split=split)
    assert model.generate(allow_copies=True).trace().spans
    return model


def _beside_markovify(path: Path, large: bool) -> None:
    text = path.read_text("utf-8")
    rounds = 3 if large else 15

    def their_model() -> markovify.Text:
        return markovify.NewlineText(text, well_formed=False)

    times = in_turn(lambda: _ready(text), their_model, rounds=rounds)
    row("text to ready to generate and trace", *times, 8 if large else 4)
    peaks = [peak_bytes(code.format(str(path))) for code in (_WE_LEARN, PEER_LEARNS)]
    row("peak memory of that", *peaks, 4 if large else None, "B")

    ours, theirs = _ready(text), their_model()
    our_file, their_file = path.with_suffix(".markov"), path.with_suffix(".json")
    ours.save(our_file)
    their_file.write_text(theirs.to_json())
    theirs.compile(inplace=True)
    _generating(ours, theirs, large)
    del theirs

    times = in_turn(
        process(MARKOVIA, "generate", our_file, "--no-fluent"),
        python(PEER_OPENS.format(str(their_file)) + PEER_SPEAKS),
        rounds=rounds,
    )
    row("process: open a model, print a sentence", *times, 50 if large else 2)
    times = in_turn(
        process(MARKOVIA, "generate", path, "--split", "line", "--no-fluent"),
        python(PEER_LEARNS.format(str(path)) + PEER_SPEAKS),
        rounds=rounds,
    )
    row("process: text file to a sentence", *times, 6 if large else 1 / 1.5)
    row("model file", our_file.stat().st_size, their_file.stat().st_size, 1 if large else None, "B")


def _generating(ours: markovia.Model, theirs: markovify.Text, large: bool) -> None:
    n = 50_000
    times = in_turn(
        lambda: [s.text for s in ours.generate_many(n, allow_copies=True, balanced=False)],
        lambda: [
            s.text for s in ours.generate_many(n, allow_copies=True, balanced=False, threads=1)
        ],
        repeated(lambda: ours.generate(allow_copies=True, balanced=False).text, n),
        lambda: [theirs.make_sentence(test_output=False) for _ in range(n)],
        rounds=5,
    )
    batch, one_thread, single, peer = (time / n for time in times)
    row("`generate_many`, a sentence, no checks", batch, peer, 15)
    row("the same on one thread", one_thread, peer, None)
    row("one `generate()`, no checks", single, peer, 4)
    calls = 20 if large else 500
    guarded, peer = in_turn(
        repeated(lambda: ours.generate(fluent=False), n),
        repeated(theirs.make_sentence, calls),
        rounds=3,
    )
    row("one `generate()`, default checks", guarded / n, peer / calls, 2000 if large else 100)


def _counting(path: Path) -> None:
    from benchmarks import tokengrams_peer

    text = path.read_text("utf-8")
    lines = [line.split() for line in text.splitlines()]
    ids: dict[str, int] = {"\n": 0}
    stream = [ids.setdefault(word, len(ids)) for line in lines for word in [*line, "\n"]]
    ours = _ready(text)
    chance = random.Random(1)
    with tokengrams_peer.started(stream, len(ids)) as ask:
        heading("`count`, large corpus", "tokengrams")
        for size in (1, 2, 3, 5):
            chosen = (line for line in chance.sample(lines, 50_000) if len(line) >= size)
            phrases = [
                line[(at := chance.randrange(len(line) - size + 1)) : at + size] for line in chosen
            ]
            texts = [" ".join(phrase) for phrase in phrases]
            numbers = [[ids[word] for word in phrase] for phrase in phrases]
            assert list(map(ours.count, texts)) == ask(numbers)
            times = in_turn(
                lambda texts=texts: list(map(ours.count, texts)),
                lambda: ask(None),
                rounds=5,
            )
            row(
                f"{size}-word phrase (ours from text, theirs from ids)",
                *(t / len(texts) for t in times),
                2,
            )


def _scaling(path: Path) -> None:
    text = path.read_text("utf-8")
    tenth = text[: text.index("\n", len(text) // 10)]
    line = "the same few words once more ok\n"
    ordinary = text[: len(line) * 1_000_000]
    monotonous = line * 1_000_000
    jobs = [lambda t=t: _ready(t) for t in (text, tenth, monotonous, ordinary)]
    whole, part, repeats, usual = in_turn(*jobs, rounds=5)
    heading("Growth of training time", "baseline")
    row("the large corpus, against 15 times a tenth of it", whole, 15 * part, 1)
    row("one line a million times, against text of that size", repeats, usual, 1)
