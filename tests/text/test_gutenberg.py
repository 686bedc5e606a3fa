"""Only Project Gutenberg's own header and licence are left out, and each book keeps its author."""

import random
import re

import pytest
from budgets import shrink

import markovia
from markovia.readers import streams
from markovia.text import gutenberg

NOTICE = "This eBook is for the use of anyone anywhere at no cost."
LICENCE = (
    "Updated editions will replace the previous one.\n\nYou may give it away.\n\n"
    "This site tells of Project Gutenberg-tm, and how to\nsubscribe to our email newsletter to "
    "hear about new eBooks.\n"
)
START, END = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK TIDES ***" for edge in ("START", "END"))
SMALL_PRINT = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*"
OLD_HEADER = (
    "**The Project Gutenberg Etext of Tides, by {0}**\n\nCopyright laws are changing all over the "
    f"world.\n\nWe need your donations.\n\n{SMALL_PRINT}\n\n"
)
HEADER = (
    f"The Project Gutenberg EBook of Tides, by\nSomeone\n\n{NOTICE}\n\nTitle: Tides\n\n"
    f"Author: {{0}}\n\nRelease Date: May 2008 [EBook #7]\n\n{START}\n\n"
)
# Each has the author as {0} and the book as {1}.
DOWNLOADS = {
    "usual": f"\ufeff{HEADER}Produced by Jo van Dam and\nAl Li\n\n{{1}}\n\n"
    f"End of Project Gutenberg’s Tides, by\nSomeone\n\n{END}\n\n{LICENCE}",
    "wrapped markers": HEADER.replace("TIDES ", "TIDES,\nII")
    + f"{{1}}\n {END.replace('TIDES ', 'TIDES,')[:-3]}\nII***\n{LICENCE}"
    "\n*** END: FULL LICENSE ***\n",
    "bare": f"Title: Tides\nAuthor: {{0}}\n\n{START}\n{{1}}\n{END}\n",
    "licence cut short": f"{HEADER}{{1}}\n{END}\n\n{LICENCE[:-64]}\n\n",
    "old": f"{OLD_HEADER}{{1}}\n\nEnd of the Project Gutenberg Etext of Tides\n",
    "both markers": f"{OLD_HEADER}Title: Tides\n\n{START}\n\n{{1}}\n\n{END}\n",
    "small print last": f"{HEADER}{{1}}\n\n{END}\n\nThis file should be named tides.txt\n\n"
    f"We need your donations.\n\n{SMALL_PRINT}\n",
}


def learned(model):
    """Each learned word, with its author and line."""
    found = []
    for word in model._corpus.vocabulary.spellings[3:]:
        sources = model.trace([word]).spans[0].sources
        found += [(word, source.details.author, source.line) for source in sources]
    return sorted(found, key=str)


@pytest.mark.parametrize("seed", range(24))
def test_books_among_other_text_keep_their_words_authors_and_lines(monkeypatch, tmp_path, seed):
    rng = random.Random(seed)
    text, authors = "", {}
    for number in range(5):
        words = [f"w{number}x{at}" for at in range(rng.choice([1, 30, 200]))]
        body = rng.choice(["\n", "\n\n"]).join(words)
        is_book = rng.random() < 0.7
        authors |= dict.fromkeys(words, f"Ann {number}" if is_book else None)
        download = rng.choice(list(DOWNLOADS.values()))
        text += download.format(f"Ann {number}", body) if is_book else body + "\n"
    expected = [
        (word, authors[word], line)
        for line, word in enumerate(text.split("\n"), 1)
        if word in authors
    ]
    path = tmp_path / "joined.txt"
    path.write_text(text, "utf-8", newline=rng.choice(["\n", "\r\n", "\r"]))
    assert "".join(one.text for one in markovia.read(path)) == path.read_bytes().decode("utf-8-sig")
    assert learned(markovia.train(path)) == sorted(expected, key=str)
    as_string = [(word, None, line) for word, _, line in expected]
    assert learned(markovia.train(text)) == sorted(as_string, key=str)
    shrink(monkeypatch, 12_000)
    monkeypatch.setattr(streams, "HEAD", 1000)
    monkeypatch.setattr(streams, "_BLOCK", 300)
    assert learned(markovia.train(path)) == sorted(expected, key=str)
    assert learned(markovia.train(text, split="line")) == sorted(as_string, key=str)


@pytest.mark.parametrize("size", [50, 3000, 20_000])
def test_where_blocks_end_changes_nothing(size):
    filler = "Zebras graze.\r\n" * 5000
    text = filler + "".join(one.format("Ann", filler) + filler for one in DOWNLOADS.values())
    lines = text.splitlines(keepends=True)
    blocks = ["".join(lines[at : at + size]) for at in range(0, len(lines), size)]
    whole, pieces = list(gutenberg.passages([text])), list(gutenberg.passages(blocks))
    assert "".join(piece.text for piece in pieces) == text
    left_out = [one for one in whole if one.kind is not gutenberg.Kind.TEXT]
    assert [one for one in pieces if one.kind is not gutenberg.Kind.TEXT] == left_out
    assert len(left_out) == 2 * len(DOWNLOADS) and not any("Zebras" in one.text for one in left_out)


@pytest.mark.parametrize(
    "text",
    [
        "READ THE SMALL PRINT!\nEnd of the Project Gutenberg era is near.\nZebras graze.",
        "I LOVE PROJECT GUTENBERG EBOOKS\nEnd of Project Gutenberg's funding is near.\nOh no.",
        f"Each book opens with {START} and then\ngoes on.",
        "Produced by heat, steam drives the engine.\n\nIt turns.",
        "Produced by Nature in her wildest mood, the storm broke.\n\nIt rained.",
        "Transcribed from memory, this is my tale.\n\nIt is long.",
        "Project Gutenberg's founder typed books.\n\nMy licence came from Project Gutenberg.",
    ],
)
def test_text_that_only_looks_like_gutenbergs_is_learned(text):
    for whole in (text, DOWNLOADS["usual"].format("Ann", text), f"{START}\n\n{text}\n\n{END}\n"):
        assert markovia.train(whole).stats().tokens == len(text.split())


def test_a_book_without_its_end_is_followed_by_the_next(tmp_path):
    text = HEADER.format("Ann") + "one\n" + DOWNLOADS["usual"].format("Bob", "two")
    (path := tmp_path / "two.txt").write_text(text, "utf-8")
    assert [found[:2] for found in learned(markovia.train(path))] == [
        ("one", "Ann"),
        ("two", "Bob"),
    ]


def test_real_books_learn_together_as_they_do_apart(data, tmp_path):
    paths = sorted((data / "books").iterdir())
    notes = b"Zebras graze.\r\n"
    (joined := tmp_path / "joined.txt").write_bytes(
        notes + notes.join(p.read_bytes() for p in paths)
    )
    together, apart = (
        markovia.train(joined),
        markovia.train([*paths, *[notes.decode()] * len(paths)]),
    )
    assert together.stats() == apart.stats() and together.count("Gutenberg") == 0
    authors = [book.author for book in markovia.read(paths)]
    assert [one.author for one in markovia.read(joined)][1::2] == authors and all(authors)
    [source] = together.trace("Y-o-u-u Tom-Aunt Polly").spans[0].sources
    assert re.search(b"Y-o-u-u Tom-Aunt", joined.read_bytes().split(b"\n")[source.line - 1])


def test_the_documents_of_other_files_have_no_line(data):
    for path in sorted((data / "exports").iterdir()):
        assert {document.line for document in markovia.read(path)} == {None}, path.name
