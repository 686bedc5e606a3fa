"""The parsers that `run.py` can fuzz, and the inputs that each one starts from."""

import io
import json
import os
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

PARSERS = [
    "markovia.readers",
    "markovia.storage",
    "markovia.chains.chain_files",
    "markovia.chains.constructors",
]
with atheris.instrument_imports(include=PARSERS):
    import markovia
    from markovia.storage import arpa_reading, container, markovify_json  # noqa: F401

FOLDER = Path(tempfile.mkdtemp(prefix="markovia-fuzz-"))
MODEL = markovia.train(["red fox runs", "red hen sits", "a hen runs far"], min_count=2).add("fox")
WHEN = "2024-05-06T07:08:09+00:00"


def saved(name: str, data: bytes) -> Path:
    (FOLDER / name).write_bytes(data)
    return FOLDER / name


def exported(name: str) -> bytes:
    MODEL.export(FOLDER / name)
    return (FOLDER / name).read_bytes()


def use(model: markovia.Model, *allowed: type[Exception]) -> None:
    for call in (
        lambda: model.score("red fox zz runs").steps,
        lambda: model.score_many(["red hen", "é"], "none"),
        lambda: model.next("red", "kneser-ney"),
        lambda: model.generate(max_tokens=9, allow_copies=True, seed=1).trace().to_html(),
        lambda: model.generate(max_tokens=9, contains="hen", seed=1),
        lambda: model.export(FOLDER / "out.arpa"),
    ):
        with suppress(markovia.MarkoviaError, *allowed):
            call()


def arrays(data: bytes) -> None:
    """Wrong numbers under right checksums. Any error will do, but no crash and no hang."""
    description, stored = container.read(FOLDER / "whole.markov")
    changed = {name: memoryview(bytearray(view)).cast(view.format) for name, view in stored.items()}
    names = sorted(name for name in changed if changed[name])
    for at in range(0, min(len(data), 16) - 3, 4):
        view = changed[names[data[at] % len(names)]].cast("B")
        view[(data[at + 1] << 8 | data[at + 2]) % len(view)] = data[at + 3]
    container.write(FOLDER / "m.markov", description, changed, durable=False)
    use(markovia.load(FOLDER / "m.markov"), Exception)


def chain(data: bytes) -> None:
    found = markovia.Chain(saved("chain", data))
    for shares in found.stationary_distributions():
        assert abs(sum(shares.values()) - 1) < 1e-6
    found.walk(5)
    found.to_dot()


def posts() -> list[bytes]:
    tweet = {
        "id_str": "1",
        "full_text": "a",
        "created_at": "Wed Oct 11 22:18:59 +0000 2017",
        "entities": {"urls": []},
    }
    toot = {
        "type": "Create",
        "object": {"content": "<p>a</p>", "url": "u", "published": WHEN, "to": ["as:Public"]},
    }
    said = {
        "id": "3",
        "type": "Default",
        "content": "a",
        "timestamp": WHEN,
        "author": {"name": "jo"},
    }
    values = [
        {"orderedItems": [toot]},
        {"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": [said]},
        {
            "messages": [
                {"type": "message", "from": "a", "date": WHEN, "text": ["a", {"text": "b"}]}
            ]
        },
        {"data": [{"id": 1, "text": "a b", "date": WHEN, "user": {"name": "a"}}]},
    ]
    script = "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}])
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("data/tweets.js", script)
    return [*(json.dumps(value).encode() for value in values), script.encode(), packed.getvalue()]


MODEL.score("")
MODEL.save(FOLDER / "whole.markov")
TABLES = [
    b',a,b\na,0,1\nb,1/2,"0,5"\n',
    b"from,to,p\na,b,1\n",
    b'{"a": {"b": 1}, "b": ["a"]}',
    b'{"states": ["a"], "matrix": [[1]]}',
]
TARGETS = {
    "file": (
        lambda data: use(markovia.load(saved("m.markov", data))),
        [(FOLDER / "whole.markov").read_bytes()],
    ),
    "arrays": (arrays, [bytes(16)]),
    "arpa": (lambda data: use(markovia.load(saved("m.arpa", data))), [exported("m.arpa")]),
    "markovify": (lambda data: use(markovia.load(saved("m.json", data))), [exported("m.json")]),
    "archive": (lambda data: markovia.train(saved("posts", data)), posts()),
    "table": (
        lambda data: markovia.train(markovia.read(saved("t.csv", data), since=2000)),
        [b'id,date,text\n1,1/2/2027,"a, b"\n2,13/2/2027,c\n'],
    ),
    "chain": (chain, TABLES),
}


def main() -> None:
    target, seeds = TARGETS[sys.argv[1]]
    (corpus := FOLDER / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)

    def one(data: bytes) -> None:
        with suppress(markovia.MarkoviaError):
            target(data)

    warnings.simplefilter("ignore")
    limits = [
        "-max_total_time=60",
        "-timeout=20",
        "-rss_limit_mb=2000",
        f"-artifact_prefix={FOLDER}{os.sep}",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *limits, *sys.argv[2:]], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
