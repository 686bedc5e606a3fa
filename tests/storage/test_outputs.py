"""An output replaces an earlier one of its own kind, and nothing else."""

import gzip
import json
import os
from pathlib import Path

import markovify
import pytest
from click.testing import CliRunner
from oracles import lines

import markovia
from markovia import FileKind, ModelFileError
from markovia.cli import commands, train

posix = pytest.mark.skipif(os.name != "posix", reason="needs links")

# Each command with the name of its output, which ends as that command wants, and what it writes.
WRITERS = [
    ("train in.txt -o", "out.markov", FileKind.MODEL),
    ("add m.markov in.txt -o", "out.markov", FileKind.MODEL),
    ("forget m.markov --text blue -o", "out.markov", FileKind.MODEL),
    ("derive m.markov --order 1 -o", "out.markov", FileKind.MODEL),
    ("mix m.markov in.txt -o", "out.markov", FileKind.MODEL),
    ("train in.txt --counts-only -o", "out.markov", FileKind.COUNTS),
    ("export in.txt -o", "out.markov", FileKind.COUNTS),
    ("mix counts.markov in.txt -o", "out.markov", FileKind.COUNTS),
    ("classifier train labelled.csv -o", "out.markov", FileKind.CLASSIFIER),
    ("export in.txt -o", "out.arpa", FileKind.ARPA),
    ("export in.txt -o", "out.arpa.gz", FileKind.ARPA),
    ("export in.txt -o", "out.json.gz", FileKind.MARKOVIFY),
    ("export in.txt --counts-only -o", "out.json", FileKind.MARKOVIFY_COUNTS),
    ("generate in.txt --allow-copies --html", "out.html", FileKind.PAGE),
    ("trace in.txt fish --html", "out.html", FileKind.PAGE),
    ("stats in.txt --svg", "out.svg", FileKind.PICTURE),
    ("graph in.txt -o", "out.svg", FileKind.PICTURE),
    ("graph in.txt --heatmap -o", "out.svg", FileKind.PICTURE),
    ("graph in.txt -o", "out.dot", FileKind.DOT),
    ("graph in.txt -o", "out.csv", FileKind.TABLE),
]
BY_HAND = [
    b"My only copy.",
    b"\x89PNG\r\n\x1a\n\0\0",
    b'<!doctype html>\n<html lang="en">\n<title>Explained by Markovia</title>',
    b'<svg xmlns="http://www.w3.org/2000/svg">\n<g id="graph0" class="graph"></g></svg>',
    b"digraph chain {\n  sun -> rain\n}\n",
    b",sun,rain\nsun,0.9,0.1\nrain,0.5,0.5\n",
    b'"","sun","rain"\n"sun",0.9,0.1\n"rain",0.5,0.5\n',
    b"from,to,probability\nsun,rain,1\n",
    b"An ARPA file opens so:\n\\data\\\nngram 1=5\n",
    b"[[[1, 2], [3, 4]]]",
    b'{"state_size": 2, "notes": "my settings"}',
    gzip.compress(b"My only copy."),
    b"\x1f\x8b\x08 cut short",
]
UPGRADES = [(FileKind.COUNTS, FileKind.MODEL), (FileKind.MARKOVIFY_COUNTS, FileKind.MARKOVIFY)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("One fish swims. Two fish swim.")
    Path("labelled.csv").write_text("text,label\nA good day,up\nA bad night,down\n")
    model = markovia.train(["A red fish.", "A blue fish."], output="m.markov")
    model.export("counts.markov")
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("Old fish swim.")


def run(command):
    return CliRunner().invoke(commands, command, catch_exceptions=False)


def never(*_, **__):
    raise AssertionError("The work began before the output was checked.")


def test_each_output_replaces_its_own_kind_alone_and_refuses_before_it_works(monkeypatch):
    made = [(FileKind.OTHER, content) for content in BY_HAND]
    for command, name, kind in WRITERS:
        for _ in range(2):
            assert run(f"{command} {name}").exit_code == 0, command
        assert FileKind.of(name) is kind
        made.append((kind, Path(name).read_bytes()))
        Path(name).unlink()

    for command, name, kind in WRITERS:
        for found, content in made:
            Path(name).write_bytes(content)
            is_allowed = found is kind or (found, kind) in UPGRADES
            with monkeypatch.context() as patch:
                if not is_allowed:
                    patch.setattr(markovia, "read", never)
                    patch.setattr(markovia, "load", never)
                    patch.setattr(train, "load", never)
                result = run(f"{command} {name}")
            assert (result.exit_code == 0) == is_allowed, (command, content[:80], result.stderr)
            if not is_allowed:
                assert name in result.stderr
                assert Path(name).read_bytes() == content


@posix
@pytest.mark.parametrize(
    "command",
    [
        "derive m.markov --order 1 -o m.markov",
        "derive m.markov --order 1 -o texts/../m.markov",
        "mix m.markov in.txt -o soft.markov",
        "mix soft.markov in.txt -o hard.markov",
        "export counts.markov -o counts.markov",
        "generate '*.html' --html page.html",
        "generate '**/p*' --html page.html",
        "generate texts --html page.html",
        "graph texts/a.txt -o table.csv --csv table.csv",
    ],
)
def test_an_input_is_kept_even_if_it_is_of_the_outputs_kind(command):
    run("trace in.txt fish --html page.html")
    run("graph in.txt -o table.csv")
    Path("soft.markov").symlink_to("m.markov")
    os.link("m.markov", "hard.markov")
    Path("texts/page.txt").symlink_to("../page.html")
    assert "which is read" in run(command).stderr


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("export texts -o texts/m.json", False),
        ("export 'text*' -o texts/m.json.gz", False),
        ("graph . -o texts/g.csv", False),
        ("train 'texts/*' -o texts/m.markov", False),
        ("train 'texts/**' -o texts/model", False),
        ("train texts -o texts/m.markov", True),
        ("export 'texts/*.txt' -o texts/m.json", True),
        ("export texts -o texts/.m.json", True),
        ("stats texts --svg texts/h.svg", True),
    ],
)
def test_an_output_never_becomes_part_of_its_input(command, is_allowed):
    for _ in range(2):
        result = run(command)
        assert (result.exit_code == 0) == is_allowed
        assert ("part of the input" in result.stderr) != is_allowed
    assert Path(command.split()[-1]).exists() == is_allowed


@posix
def test_a_link_that_leads_to_itself_is_explained():
    Path("loop").symlink_to("loop")
    assert "not a regular file" in run("train in.txt -o loop").stderr


def test_add_and_forget_work_in_place():
    for command in ("add m.markov in.txt", "forget m.markov --text blue -o m.markov"):
        assert run(command).exit_code == 0
    model = markovia.load("m.markov")
    assert (model.count("Two fish"), model.count("blue")) == (1, 0)


def test_a_model_of_another_kind_is_not_changed_in_place():
    run("export m.markov -o m.json")
    for command in ("add m.json in.txt", "forget m.json --text blue", "add counts.markov in.txt"):
        result = run(command)
        assert result.exit_code == 1
        assert "delete" not in result.stderr
    assert run("add m.json in.txt -o more.markov").exit_code == 0


def test_the_methods_are_guarded_like_the_commands():
    model, counts = markovia.load("m.markov"), markovia.load("counts.markov")
    fitted = markovia.Classifier().fit(["a", "b"], [0, 1])
    fitted.save("c.markov")
    model.export("m.json")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    for write, reason in [
        (lambda: model.export("m.markov"), "which is read"),
        (lambda: lines("a b").export("m.markov"), "bare counts would lose"),
        (lambda: counts.save("m.markov"), "bare counts would lose"),
        (lambda: counts.export("m.json"), "bare counts would lose"),
        (lambda: markovia.train("a", output="m.markov", counts_only=True), "bare counts"),
        (lambda: markovia.train("a", output="c.markov"), "is a classifier"),
        (lambda: model.save("c.markov"), "is a classifier"),
        (lambda: fitted.save("m.markov"), "not a classifier"),
        (lambda: markovia.train([Path("texts")]).export("texts/m.json"), "part of the input"),
        (lambda: model.save("missing/m.markov"), "no folder"),
        (lambda: model.save("texts"), "not a regular file"),
    ]:
        with pytest.raises(ModelFileError, match=reason):
            write()
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


@pytest.mark.parametrize("size", [0, 100, -20])
def test_an_empty_file_or_a_damaged_model_can_be_trained_again(size):
    Path("m.markov").write_bytes(Path("m.markov").read_bytes()[:size])
    assert markovia.train("a b", output="m.markov").count("a b") == 1


@pytest.mark.parametrize("retained", [False, True])
def test_markovifys_own_files_are_known_even_inside_a_string(retained):
    text = markovify.NewlineText("red fish", retain_original=retained).to_json()
    for content in (text, json.dumps(text)):
        Path("peer.json").write_text(content)
        assert FileKind.of("peer.json") is (
            FileKind.MARKOVIFY if retained else FileKind.MARKOVIFY_COUNTS
        )


@pytest.mark.parametrize("first", ["a,b", 'say "hi"', '"', "two\nlines", "", "=1"])
def test_a_table_is_known_again_whatever_its_states(first):
    Path("moves.json").write_text(json.dumps({first: {"z": 1}, "z": {first: 1}}))
    assert run("graph moves.json -o out.csv").exit_code == 0
    assert FileKind.of("out.csv") is FileKind.TABLE


def test_a_file_that_only_resembles_a_model_is_loaded_but_never_replaced():
    Path("notes").write_text("An ARPA file opens so:\n\\data\\\nngram 1=5\n")
    assert markovia.is_model(Path("notes"))
    assert not markovia.is_model("in.txt")
    for path in ("notes", "texts", "missing.markov"):
        assert FileKind.of(path) is FileKind.OTHER
    with pytest.raises(ModelFileError, match="not an ARPA file"):
        markovia.check_output("notes", FileKind.ARPA)


def test_training_can_save_the_scoring_tables_too():
    markovia.train(Path("in.txt"), output="s.markov", scoring=True, memory="256M")
    assert markovia.load("s.markov")._contents.has_ngrams
