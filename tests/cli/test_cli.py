"""The command line, as whole processes."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rich.cells import cell_len

import markovia


def test_train_then_generate(cli, examples, tmp_path):
    trained = cli("train", *examples, "-o", "m.markov")
    assert trained.stdout == ""
    assert "from 2 documents, at order 2" in trained.stderr
    expected = markovia.load(tmp_path / "m.markov").generate_many(3, seed=1, max_chars=80)
    printed = cli("generate", "m.markov", "-n", 3, "--seed", 1, "--max-chars", 80).stdout
    assert printed.splitlines() == [sample.text for sample in expected]


def test_opening_a_model_imports_nothing_heavy(cli, examples):
    cli("train", *examples, "-o", "m.markov")
    imports = cli("generate", "m.markov", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " click" in imports
    assert not any(f" {name}" in imports for name in ("numpy", "rich", "chardet", "regex"))


def test_json(cli):
    options = ["--order", 1, "--allow-copies", "--json", "--trace"]
    record = json.loads(cli("generate", "-", *options, stdin="a b").stdout)
    assert (record["text"], record["tokens"]) == ("a b", ["a", "b"])
    assert record["steps"][-1]["token"] == {"marker": "END"}
    assert record["spans"][0]["sources"][0]["source"] == "standard input"


@pytest.mark.parametrize(
    ("text", "traced", "width"),
    [
        ("the cat sat on the mat\na hat landed on the moon", "the cat sat on the moon", 80),
        ("猫が庭で寝る。\n大きな犬が庭で走る。", "猫が庭で走る。", 80),
        (
            "one two three four five six seven\nso six seven eight",
            "one two three four five six seven eight",
            28,
        ),
    ],
)
def test_trace_lines_up(cli, text, traced, width):
    printed = cli("trace", "-", traced, stdin=text, env={"COLUMNS": str(width)}).stdout
    *bands, citations = printed.split("\n\n")
    assert citations.splitlines() == ["1  standard input:1", "2  standard input:2"]
    for band in bands:
        headline, *rows = band.splitlines()
        for row in rows:
            assert cell_len(row) <= width
            start = row.index("[") + 1 if "[" in row else 3
            words = row[start:].partition("]")[0]
            assert cell_len(headline[: headline.index(words)]) == cell_len(row[:start])


def test_trace_has_colour_but_no_control_codes_from_the_text(cli):
    text = "a \x1b]0;title\x07 [red] b"
    printed = cli(
        "trace", "-", text, "--steps", "--encoding", "utf-8", stdin=text, env={"FORCE_COLOR": "1"}
    ).stdout
    assert "\x1b[36m" in printed and "[red]" in printed
    assert "\x1b]" not in printed and "\x07" not in printed


def test_next_and_stats(cli):
    fish = "One fish two fish red fish blue fish"
    followers = cli("next", "-", "fish", "--order", 1, stdin=fish).stdout.split()
    assert followers == ["0.25", "END", "0.25", "blue", "0.25", "red", "0.25", "two"]
    figures = json.loads(cli("stats", "-", "--json", stdin=fish).stdout)
    assert (figures["tokens"], figures["keys"]) == (8, 5)


def test_mix_add_forget_derive(cli, examples, tmp_path):
    (tmp_path / "note.txt").write_text("The quince is in the airlock.")
    cli("mix", *examples, "--weights", "3,1", "-o", "m.markov")
    cli("add", "m.markov", "note.txt", "--part", "kitchen")
    assert "(kitchen) note.txt:1" in cli("trace", "m.markov", "The quince is").stdout
    cli("derive", "m.markov", "--order", 1, "--source", "note.txt", "-o", "note.markov")
    assert (
        markovia.load(tmp_path / "note.markov").stats().sizes().items()
        >= {"order": 1, "documents": 1, "sentences": 1, "tokens": 6}.items()
    )
    cli("forget", "m.markov", "--source", "./note.txt")
    assert b"quince is in" not in (tmp_path / "m.markov").read_bytes()
    assert markovia.load(tmp_path / "m.markov").stats().parts == {"kitchen": 0.75, "starship": 0.25}


def test_simultaneous_updates_lose_nothing(cli, examples, tmp_path):
    cli("train", *examples, "-o", "m.markov")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: cli("add", "m.markov", "-", stdin=f"xyzzy {n}"), range(6)))
    assert markovia.load(tmp_path / "m.markov").count("xyzzy") == 6


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("generate missing.markov", "Cannot open missing.markov"),
        ("generate missing.txt", "Cannot read missing.txt"),
        ("generate a.txt", "No new sentence is possible"),
        ("generate a.txt --tokens words", "tokens must be one of"),
        ("generate a.txt --tokens [a", "not a valid regular expression"),
        ("generate a.txt --encoding klingon", "no text encoding called"),
        ("generate a.txt --encoding ascii", "a.txt, line 2: not valid ascii"),
        ("generate picture.png", "not a text file"),
        ("train a.txt -o a.txt", "exists and is not a model"),
        ("train a.txt -o nowhere/m.markov", "no folder nowhere"),
        ("add a.txt a.txt", "not a model"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, command, message):
    (tmp_path / "a.txt").write_text("a b\nc é", "utf-8")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    result = cli(*command.split(), fails=True)
    assert message in result.stderr
    assert result.stdout == ""
    assert (tmp_path / "a.txt").read_text("utf-8") == "a b\nc é"


def test_a_closed_pipe_is_quiet(examples):
    command = [sys.executable, "-m", "markovia", "generate", examples[0], "-n", "100000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_long_work_shows_a_bar_and_stops_at_ctrl_c(examples):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "markovia", "generate", examples[0], "-n", "1000000000"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment
    ) as process:
        os.close(terminal)
        shown, deadline = b"", time.monotonic() + 60
        while b"Generating" not in shown and time.monotonic() < deadline:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    os.close(screen)
    assert b"Generating" in shown
