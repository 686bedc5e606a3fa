"""The flags come from the declarations in `options.py`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import markovia
from markovia.cli.flags import flags
from markovia.options import EventLogOptions, GenerateOptions, ReadOptions, TrainOptions


@click.command()
@flags(GenerateOptions, TrainOptions, ReadOptions, EventLogOptions)
def echo(**given):
    return given


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", {}),
        ("--blend --no-balanced", {"blend": True, "balanced": False}),
        ("--min-tokens 0 --temperature .5", {"min_tokens": 0, "temperature": 0.5}),
        ("--contains a --contains b,c", {"contains": ["a", "b,c"]}),
        ("--group-column a --group-column 2", {"group_column": ["a", "2"]}),
        ("--text-column 2 --since 2020", {"text_column": "2", "since": "2020"}),
        ("--sentences fit --prune 1", {"sentences": "fit", "prune": 1}),
        ("--sentences 3 --prune 0,0,1", {"sentences": 3, "prune": [0, 0, 1]}),
        ("--tokens char --split line", {"tokens": "char", "split": "line"}),
        ("--tokens [a-z]", {"tokens": re.compile("[a-z]")}),
    ],
)
def test_only_given_values_are_passed_on_in_their_declared_types(arguments, expected):
    assert echo(arguments.split(), standalone_mode=False) == expected


def test_ordinary_flags_import_nothing_heavy(cli, examples):
    cli("train", *examples, "-o", "m.markov")
    options = "-n 2 --seed 1 --start The --exclude oven --exclude pan --balanced"
    options += " --max-chars 400 --sentences 2 --temperature 1 --smoothing none --allow-copies"
    result = cli("generate", "m.markov", *options.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert "click" in imported and imported.isdisjoint({"msgspec", "numpy", "rich"})


def test_the_help_begins_with_what_a_newcomer_needs(cli):
    for command, first in (([], ["generate", "train"]), (["bot"], ["init", "post"])):
        listed = cli(*command, "--help").stdout.partition("Commands:\n")[2].splitlines()
        assert [line.split()[0] for line in listed[:2]] == first


def test_one_declaration_makes_a_flag_and_a_limited_web_parameter(cli, tmp_path):
    package = shutil.copytree(Path(markovia.__file__).parent, tmp_path / "src" / "markovia")
    source = (package / "options.py").read_text("utf-8")
    line = '    new_count: Annotated[int, Option("Count anew.", 1)] = 7\n'
    (package / "options.py").write_text(source.replace("    blend:", line + "    blend:"), "utf-8")
    env = os.environ | {"PYTHONPATH": str(package.parent)}
    shown = cli("generate", "--help", env=env).stdout
    assert re.search(r"--new-count INTEGER +Count anew. +\[default: 7\]", shown)
    code = "from markovia.web.parameters import parse; parse('generate', {'new_count': '101'})"
    refused = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "new_count must be a whole number from 1 to 100," in refused.stderr
