"""Every feature on awkward inputs, at two sizes: does any cost grow faster than its job?"""

import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import markovia
from benchmarks import corpora
from benchmarks.measure import MARKOVIA, in_turn, process, repeated, seconds
from benchmarks.serving import median_request, served

_USUAL = 570_000  # characters
_RAW = {"allow_copies": True, "balanced": False, "seed": 1}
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


def _first_calls(data: object, options: dict, path: Path) -> dict[str, float]:
    model = markovia.train(data, **options)
    some = (
        data if isinstance(data, list) else [data[at : at + 99] for at in range(0, len(data), 99)]
    )
    said = model.generate(length=20, **_RAW)

    def guarded() -> None:
        with suppress(markovia.GenerationError):
            model.generate(seed=1)

    jobs = {
        "train": lambda: markovia.train(data, **options),
        "save, load": lambda: model.save(path) or markovia.load(path),
        "generate": lambda: model.generate_many(200, length=20, **_RAW),
        "guard": guarded,
        "contains": lambda: model.generate(contains=[said.tokens[:1]], **_RAW),
        "page": lambda: said.trace().to_html(),
        "score": lambda: model.score_many(some),
        "add": lambda: model.add(some[:1]).generate(length=5, **_RAW),
        "stats": lambda: model.stats().orders,
        "analyse": lambda: model.chain.stationary(),
    }
    return {name: seconds(job) for name, job in jobs.items()}


def _later_calls(data: object, options: dict, path: Path) -> dict[str, float]:
    """One small job through each interface, on the model that `_first_calls` saved."""
    model = markovia.load(path)
    said = model.generate(length=20, **_RAW)
    asked = said.tokens if isinstance(data, list) and isinstance(data[0], list) else said.text
    calls = {
        "`generate`": lambda: model.generate(length=20, allow_copies=True),
        "`trace`": lambda: model.trace(asked).spans,
        "`score`": lambda: model.score(asked),
        "`next`": lambda: model.next(said.tokens[:1], top=5),
    }
    times = {name: in_turn(repeated(call, 20), rounds=3)[0] / 20 for name, call in calls.items()}
    commands = {"generate": ("--length", 20, "--allow-copies"), "trace": ("--", said.text)}
    for name, arguments in commands.items():
        times[f"`markovia {name}`"] = seconds(process(MARKOVIA, name, path, *arguments))
    with served(path) as port:
        request = "/api/generate?length=20&allow_copies=1&trace=1"
        return times | {"HTTP, traced": median_request(port, request, 9)}


def _cell(usual: float, large: float, noticeable: float, most_growth: float) -> str:
    growth = f" ({large / usual:.0f}x)" if large > max(noticeable, most_growth * usual) else ""
    return (f"{1000 * large:,.0f}" if large > 0.01 else f"{1000 * large:.2g}") + growth


def run() -> None:
    # What grows from less than is noticeable is noise.
    tables = {_first_calls: ("First call", 0.05, 20), _later_calls: ("A short text", 0.002, 5)}
    rows: dict[object, list[str]] = {measure: [] for measure in tables}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.markov")
        names = {measure: list(measure("Warm up. Load it all.", {}, path)) for measure in tables}
        for (kind, usual), large in zip(
            _inputs(_USUAL).items(), _inputs(10 * _USUAL).values(), strict=True
        ):
            times = [
                {one: one(*given, path).values() for one in tables} for given in (usual, large)
            ]
            for measure, (_, *limits) in tables.items():
                pairs = zip(times[0][measure], times[1][measure], strict=True)
                rows[measure].append(" | ".join([kind, *(_cell(*pair, *limits) for pair in pairs)]))
    for measure, (title, *_) in tables.items():
        print(f"\n| {title}, ms | {' | '.join(names[measure])} |")
        print(
            "|---|" + "--:|" * len(names[measure]),
            *(f"| {row} |" for row in rows[measure]),
            sep="\n",
        )
