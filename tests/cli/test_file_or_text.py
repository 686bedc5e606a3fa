"""`score` and `classifier predict` take files and texts, and refuse what might be either."""

from pathlib import Path

import pytest

import markovia
from markovia import InputError
from markovia.cli.file_or_text import files_among

KNOWS = markovia.train("the great notes and/or in.txt").knows


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in ("in.txt", "notes.txt", "two words"):
        Path(name).write_text("the great\n")


@pytest.mark.parametrize(
    "text",
    [
        "red fox",
        "yes and/or no",
        "see example.com",
        "Great!",
        "猫が寝る",
        ":)",
        "",
        "a b" * 900,
        "great",
    ],
)
def test_a_phrase_or_a_learned_word_is_a_text(text):
    assert files_among([text], KNOWS) == set()


def test_whatever_exists_is_a_file():
    assert files_among(["in.txt", "red fox", "two words", "-"], KNOWS) == {
        "in.txt",
        "two words",
        "-",
    }


@pytest.mark.parametrize(
    "arguments",
    [
        *([name] for name in ("missing_file", "heldout", "and/or", "typo.txt", "*.txt", "notes")),
        *([name] for name in ("my notes.txt", "data/held out", "./a b", "猫.txt", "data")),
        ["in.txt", "great"],
    ],
)
def test_what_might_be_a_mistyped_file_is_refused(arguments):
    with pytest.raises(InputError, match="--text"):
        files_among(arguments, KNOWS)


def test_score_refuses_before_it_prints_and_says_what_its_reader_did(cli):
    refused = cli("score", "notes.txt", "in.txt", "missing_file", fails=True)
    assert refused.stdout == "" and "--text missing_file" in refused.stderr
    assert cli("score", "notes.txt", "--text", "and/or").stdout.endswith("\tand/or\n")
    Path("rows.csv").write_text("id,text\n1,the great\n2,\n")
    said = cli("score", "notes.txt", "rows.csv").stderr
    assert "column 'text'" in said and "Skipped" in said
