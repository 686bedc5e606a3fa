"""Nothing is overwritten, left behind or shown that the user did not ask for."""

import copy
import os
import subprocess
import sys

import pytest
from oracles import lines

import markovia
from markovia import Document, InputError, ModelFileError

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, signals and a shell")


def test_a_model_replaces_only_a_model(tmp_path):
    (text := tmp_path / "only.txt").write_text("[[[ The only copy.")
    fitted = markovia.Classifier().fit(["a", "b"], [0, 1])
    for save in (lines("a b").save, fitted.save, lambda path: markovia.train(text, output=path)):
        with pytest.raises(ModelFileError, match="is not a model"):
            save(text)
    assert text.read_text() == "[[[ The only copy."


@pytest.mark.parametrize(
    "command",
    [
        "add k.json texts/a.txt",
        "train texts -o k.json",
        "generate texts --allow-copies --html k.markov",
        "generate texts --allow-copies --html texts/a.txt",
        "stats texts --svg k.json",
        "export k.markov -o texts/b.json",
    ],
)
def test_no_output_destroys_an_input_or_another_kind_of_file(cli, tmp_path, command):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("One fish.")
    (tmp_path / "texts/b.json").write_text('["Two fish."]')
    lines("red fish").export(tmp_path / "k.json")
    lines("red fish").save(tmp_path / "k.markov")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    cli(*command.split(), fails=True)
    assert {path: path.read_bytes() for path in before} == before


@posix
def test_what_a_killed_run_left_goes_with_the_next_save(tmp_path):
    path = tmp_path / "m.markov"
    kill = "os.fsync = lambda _: os.kill(os.getpid(), 9)"
    code = f"import os, markovia; {kill}; markovia.train('A secret.').save({str(path)!r})"
    subprocess.run([sys.executable, "-c", code], check=False)
    (tmp_path / ".m.markov.work").mkdir()
    (tmp_path / ".m.markov.work/shard").write_text("A secret.")
    (living := tmp_path / f".m.markov.{os.getpid()}-00000000.tmp").touch()
    assert len(list(tmp_path.iterdir())) == 3
    lines("no more").save(path)
    assert set(tmp_path.iterdir()) == {path, living}


@posix
def test_a_private_model_is_its_owners_and_is_shown_only_by_consent(cli, tmp_path):
    markovia.train(Document("We meet at noon.", private=1), output=tmp_path / "m.markov")
    assert (tmp_path / "m.markov").stat().st_mode & 0o777 == 0o600
    for command in (
        "graph m.markov -o g.svg",
        "graph m.markov --csv",
        "stats m.markov --svg g.svg",
        "serve m.markov --port 0 --allow-host localhost",
    ):
        assert "--allow-private" in cli(*command.split(), fails=True).stderr
    assert not (tmp_path / "g.svg").exists()
    assert "noon" in cli("graph", "m.markov", "--csv", "--allow-private").stdout


def test_an_id_that_two_files_use_needs_its_source():
    model = markovia.train(
        Document(text, number, source)
        for text, number, source in [("a", 1, "x"), ("b", 1, "y"), ("c", 2, "x"), ("c", 2, "y")]
    )
    with pytest.raises(InputError, match="--source too: x, y"):
        model.forget(id=1)
    assert model.forget(id=1, source="y").stats().documents == 3
    assert model.forget(id=2).count("c") == 0


@posix
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("{0} generate {1} >&-", 0, ""),
        ("{0} train {1} -o m.markov 2>&-", 0, ""),
        ("{0} train - -o m.markov <&-", 1, "no text"),
        ("ulimit -f 0; {0} --help >help.txt", 1, "too large"),
        ("ulimit -f 0; {0} bot init {1} || test -e bot.toml", 1, "Nothing was changed"),
    ],
)
def test_closed_streams_and_full_disks(tmp_path, examples, line, status, message):
    line = line.format(f"'{sys.executable}' -Bm markovia", f"'{examples[0]}'")
    result = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == status and message in result.stderr
    assert "Traceback" not in result.stderr and "Exception" not in result.stderr


@pytest.mark.parametrize("flag", [False, None, 0, True, 1, "yes"])
def test_any_true_flag_makes_a_model_private(flag):
    documents = [Document("a"), Document("b", 1, split="line"), Document("c", private=flag)]
    assert markovia.train(documents)._corpus.is_private == bool(flag)


def test_a_copy_of_an_output_can_be_traced(examples):
    sample = markovia.train(examples[0]).generate(seed=1)
    assert all(copied(sample).trace().spans for copied in (copy.copy, copy.deepcopy))


def test_a_folders_name_is_not_made_a_file(tmp_path):
    with pytest.raises(markovia.ModelFileError, match="names a folder"):
        markovia.train("Tea is hot.", output=f"{tmp_path}/models/")
