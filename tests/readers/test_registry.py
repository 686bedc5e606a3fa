"""A new format is one file under `formats/` and one entry in the registry."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

import markovia
from markovia import InputError, OptionError, Tally
from markovia.readers import formats, registry
from markovia.readers.registry import Format

READERS = """
from markovia.readers.reader import Reader
from markovia.text.document import Document

class Diary(Reader):
    title, unit, is_private = "Diary", "entries", True

    def read(self, file, job):
        yield [Document(entry, source=job.name) for entry in file.text().split("|")[1:]]

class Binary(Reader):
    title = "Binary"

    def read(self, file, job):
        yield [Document(text.decode()) for text in file.stream.read().split(b"\\0")[1:]]

class Notes(Reader):
    title, unit, is_private = "Notes", "notes", True

    def read_records(self, records, job):
        return [Document(record["jotting"]) for record in records]

class Book(Reader):
    title = "Book"

    def read_archive(self, archive, job):
        for name in archive.names:
            with archive.open(name) as stream:
                yield [Document(stream.read().decode())]

class Moves(Reader):
    title, unit, is_private = "Moves", "games", True

    def read(self, file, job):
        yield [line.split() for line in file.text().splitlines()]
"""
ENTRIES = {
    "diary": Format("tiny.Diary", (".diary",), opening="Dear diary"),
    "binary": Format("tiny.Binary", (".bin",), magic=rb"\xffBIN"),
    "notes": Format("tiny.Notes", keys=("jotting",), columns=("jotting",)),
    "book": Format("tiny.Book", (".book",), member=r"\.page"),
    "moves": Format("tiny.Moves", (".moves",)),
}
TEXTS = ["Tea is hot.", "Ice is cold."]
DIARY = b"|Tea is hot.|Ice is cold."


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture(autouse=True)
def tiny_formats(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("formats")
    (folder / "tiny.py").write_text(READERS)
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(folder)])
    for name, entry in ENTRIES.items():
        monkeypatch.setitem(registry.FORMATS, name, entry)


@pytest.mark.parametrize("place", ["alone", "folder", "zip"])
@pytest.mark.parametrize(
    ("name", "content", "counted_as", "is_private"),
    [
        ("a.diary", DIARY, "Diary entries", True),
        ("a.txt", ("Dear diary" + DIARY.decode()).encode("utf-16"), "Diary entries", True),
        ("a.bin", b"\xffBIN\0Tea is hot.\0Ice is cold.", "Binary documents", False),
        ("a.json", json.dumps([{"jotting": one} for one in TEXTS]).encode(), "Notes notes", True),
        ("a.csv", b"id,Jotting\n1,Tea is hot.\n2,Ice is cold.", "Notes notes", True),
        ("a.book", zipped({"1.page": TEXTS[0], "2.page": TEXTS[1]}), "Book documents", False),
    ],
    ids=["suffix", "opening", "magic", "keys", "columns", "member"],
)
def test_each_clue_finds_its_reader(tmp_path, place, name, content, counted_as, is_private):
    if place == "zip":
        name, content = "all.zip", zipped({name: content})
    (tmp_path / name).write_bytes(content)
    tally = Tally()
    found = list(markovia.read(tmp_path if place == "folder" else tmp_path / name, tally=tally))
    assert [(one.text, one.private) for one in found] == [(one, is_private) for one in TEXTS]
    assert tally.read == {counted_as: 2}
    assert bool(tally.private) == is_private


def test_a_format_can_be_named(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(DIARY))
    assert [one.text for one in markovia.read(path, format="diary")] == TEXTS
    assert not any(one.private for one in markovia.read(path, format="diary", private=False))


def test_a_named_format_that_does_not_fit_is_explained(tmp_path):
    (tmp_path / "a.txt").write_text("Tea is hot.")
    (tmp_path / "a.json").write_text('[{"text": "Tea is hot."}]')
    for name in ("a.txt", "a.json"):
        with pytest.raises(InputError, match=r"not as Discord exports it.*Leave out --format"):
            list(markovia.read(tmp_path / name, format="discord"))


def test_an_unknown_format_is_refused_before_any_file_is_opened():
    with pytest.raises(OptionError, match="csv, diary, discord"):
        markovia.read("absent.txt", format="dairy")


def test_a_reader_may_yield_sequences(tmp_path):
    (tmp_path / "a.moves").write_text("e4 e5\nd4 d5\n")
    tally = Tally()
    assert list(markovia.read(tmp_path, tally=tally)) == [["e4", "e5"], ["d4", "d5"]]
    assert tally.read == {"Moves games": 2}
    assert markovia.train(markovia.read(tmp_path)).is_private


def test_an_archive_within_another_is_not_searched(tmp_path):
    (tmp_path / "inner").write_bytes(zipped({"a.txt": "Tea is hot."}))
    with pytest.raises(InputError, match="inner is not a text file"):
        list(markovia.read(tmp_path))


def test_plain_text_imports_no_other_reader(tmp_path):
    (path := tmp_path / "a.txt").write_text("Tea is hot.")
    script = f"import sys, markovia; list(markovia.read({str(path)!r})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    readers = [one for one in modules if ".readers.formats." in one]
    assert readers == ["markovia.readers.formats.text_file"]
