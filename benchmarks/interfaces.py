"""Every command as a whole process, and every HTTP request, on texts of three sizes."""

import csv
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks import corpora, kenlm_programs
from benchmarks.measure import MARKOVIA, Job, beside, in_turn, process, python
from benchmarks.serving import median_request, served

_SIZES = {"1,000 words": 1000, "100,000 words": 100_000, "1,000,000 words": 1_000_000}

_LEARNS = (
    "import markovify as k; learn = lambda f: k.NewlineText(open(f).read(), well_formed=False);"
)
_OPENS = _LEARNS + "m = k.NewlineText.from_json(open('m.json').read());"
_SAVES = "; open('{}.json', 'w').write(m.to_json())"
_ROWS = "import csv, pickle; texts, labels = zip(*list(csv.reader(open('labelled.csv')))[1:]);"
_FITS = (
    "from sklearn import pipeline, svm; from sklearn.feature_extraction import text;"
    "m = pipeline.make_pipeline(text.TfidfVectorizer(ngram_range=(1, 2)), svm.LinearSVC());"
    "pickle.dump(m.fit(texts, labels), open('svm.pickle', 'wb'))"
)


def _write_inputs(words: int) -> None:
    """From the end of the large corpus, into the current folder."""
    lines = corpora.large().read_text("utf-8").replace("</s>", "").split("\n")[-words // 21 : -1]
    Path("text.txt").write_text("\n".join([*lines, ""]), "utf-8")
    Path("note.txt").write_text("One more message to learn.\n")
    with Path("labelled.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((line, number // 10 % 2) for number, line in enumerate(lines))
        csv.writer(file).writerows([("text", "label"), *rows])
    process(MARKOVIA, "train", "text.txt", "--scoring", "-o", "scoring.markov")()
    process(MARKOVIA, "bot", "init", "text.txt")()
    Path("bot.toml").write_text(Path("bot.toml").read_text().replace("order = 2", "order = 1"))
    process(MARKOVIA, "bot", "post")()


def _commands() -> list[tuple[str, str, Job]]:
    """Each command, its peer's name, and the peer. Later ones use what earlier ones wrote."""
    programs = kenlm_programs.folder()
    estimate = "-o", 3, "-S", "1G", "--discount_fallback", "--text", "text.txt", "--arpa", "k.arpa"

    def build() -> None:
        process(programs / "lmplz", *estimate)()
        process(programs / "build_binary", "k.arpa", "k.binary")()

    speaks = python(_OPENS + "print(m.make_sentence())")
    opens = "markovify's opening", python(_OPENS)
    many = "m.compile(True); [print(m.make_sentence(test_output=False)) for _ in range(10000)]"
    combines = _OPENS + "m = k.combine([m, {}])" + _SAVES.format("out")
    return [
        (
            "train text.txt -o m.markov",
            "markovify",
            python(_LEARNS + "m = learn('text.txt')" + _SAVES.format("m")),
        ),
        ("generate m.markov", "markovify", speaks),
        (
            "generate m.markov -n 10000 --allow-copies --no-balanced",
            "markovify",
            python(_OPENS + many),
        ),
        ("generate m.markov --contains the", "markovify's plain sentence", speaks),
        ("generate m.markov --trace", "markovify's plain sentence", speaks),
        ("generate m.markov --html out.html", "markovify's plain sentence", speaks),
        ("bot post", "markovify's plain sentence", speaks),
        (
            "add m.markov note.txt -o added.markov",
            "markovify",
            python(combines.format("learn('note.txt')")),
        ),
        ("mix m.markov m.markov -o out.markov", "markovify", python(combines.format("m"))),
        ("forget added.markov --source note.txt -o out.markov", *opens),
        ("trace m.markov the", *opens),
        ("next m.markov the", *opens),
        ("stats m.markov", *opens),
        ("graph m.markov -o out.svg", *opens),
        ("analyze m.markov", *opens),
        ("export text.txt -o out.arpa", "`lmplz`", process(programs / "lmplz", *estimate)),
        ("train text.txt --scoring -o out.markov", "`lmplz`, `build_binary`", build),
        (
            "score scoring.markov text.txt",
            "`query`",
            process(programs / "query", "-v", "sentence", "k.binary", stdin=Path("text.txt")),
        ),
        ("classifier train labelled.csv -o labels.markov", "scikit-learn", python(_ROWS + _FITS)),
        (
            "classifier predict labels.markov labelled.csv",
            "scikit-learn",
            python(_ROWS + "print(pickle.load(open('svm.pickle', 'rb')).predict(texts))"),
        ),
    ]


_REQUESTS = (
    "/api/generate",
    "/api/generate?n=100",
    "/api/generate?contains=the",
    "/api/generate?html=1",
    "/api/trace?text=It+is+one+of+the+best+films",
    "/api/walk?path=[%22The%22]",
    "/api/walk?path=[%22The%22]&html=1",
    "/api/stats",
)


def run() -> None:
    commands: dict[str, list[str]] = {}
    requests: dict[str, list[str]] = {}
    for words in _SIZES.values():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            _write_inputs(words)
            for command, name, peer in _commands():
                times = in_turn(process(MARKOVIA, *command.split()), peer, rounds=3)
                commands.setdefault(command, [name]).append(beside(*times))
            with served(Path("m.markov")) as port:
                for path in _REQUESTS:
                    times = [median_request(port, one) for one in (path, "/")]
                    requests.setdefault(path, ["`/`"]).append(beside(*times))
    for title, rows in (("Whole process", commands), ("HTTP, median", requests)):
        print(f"\n| {title} | beside | {' | '.join(_SIZES)} |\n|---|---|--:|--:|--:|")
        for name, cells in rows.items():
            print(f"| `{name}` | {' | '.join(cells)} |")
