"""Every feature on awkward inputs, at two sizes: does any cost grow faster than its job?"""

import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import markovia
from benchmarks import corpora
from benchmarks.measure import seconds

_USUAL = 400_000  # characters
_NOTICEABLE = 0.05  # seconds; growth from less is noise
_TO_RUSSIAN = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


def _inputs(size: int) -> dict[str, tuple[object, dict]]:
    text = corpora.large().read_text("utf-8")[:size].rpartition("\n")[0]
    words, generator = text.split(), random.Random(0)
    signs = {word: chr(0x4E00 + generator.randrange(3000)) * (1 + len(word) // 6) for word in words}
    unspaced = "".join("".join(map(signs.get, line.split())) + "。" for line in text.split("\n"))
    return {
        "lines": (text, {}),
        "prose": (text.replace("\n", " "), {}),
        "Cyrillic": (text.lower().translate(_TO_RUSSIAN), {}),
        "unspaced": (unspaced, {}),
        "lexical": (text, {"tokens": "lexical"}),
        "characters, order 6": (text, {"tokens": "char", "order": 6}),
        "regex": (text, {"tokens": re.compile(r"\w+")}),
        "order 30": (text, {"order": 30}),
        "one long line": (" ".join(words), {"split": "line"}),
        "repetitive": ("we eat bread and\n" * (size // 17), {"split": "line"}),
        "tiny documents": (words, {}),
        "lists of numbers": ([list(map(len, line.split())) for line in text.split("\n")], {}),
    }


def _times(data: object, options: dict, path: Path) -> dict[str, float]:
    model = markovia.train(data, **options)
    some = (
        data if isinstance(data, list) else [data[at : at + 99] for at in range(0, len(data), 99)]
    )
    raw = {"allow_copies": True, "balanced": False, "seed": 1}
    said = model.generate(length=20, **raw)

    def guarded() -> None:
        with suppress(markovia.GenerationError):
            model.generate(seed=1)

    jobs = {
        "train": lambda: markovia.train(data, **options),
        "save, load": lambda: model.save(path) or markovia.load(path),
        "generate": lambda: model.generate_many(200, length=20, **raw),
        "guard": guarded,
        "contains": lambda: model.generate(contains=[said.tokens[:1]], **raw),
        "page": lambda: said.trace().to_html(),
        "score": lambda: model.score_many(some),
        "add": lambda: model.add(some[:1]).generate(length=5, **raw),
        "stats": lambda: model.stats().orders,
        "analyse": lambda: model.chain.stationary(),
    }
    return {name: seconds(job) for name, job in jobs.items()}


def run() -> None:
    def cell(usual: float, large: float) -> str:
        growth = f" ({large / usual:.0f}x)" if large > max(_NOTICEABLE, 20 * usual) else ""
        return f"{1000 * large:,.0f}{growth}"

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.markov")
        names = list(_times("Warm up. Load it all.", {}, path))
        print(f"\n| 4 MB, in ms | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
        for (kind, usual), large in zip(
            _inputs(_USUAL).items(), _inputs(10 * _USUAL).values(), strict=True
        ):
            cells = map(cell, _times(*usual, path).values(), _times(*large, path).values())
            print(f"| {kind} | {' | '.join(cells)} |", flush=True)
