import os
import subprocess
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from oracles import lines

import markovia
from markovia.storage import container

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def test_many_threads_share_a_fresh_model(examples):
    def work(model, seed):
        sample = model.generate(
            seed=seed, contains="the", smoothing=["none", "kneser-ney"][seed % 2]
        )
        return (
            sample.text,
            sample.trace().to_html(),
            model.score(sample.text).log_prob,
            model.count("the"),
        )

    shared, alone = (markovia.train(examples[0]).add(examples[1]) for _ in range(2))
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(work, [shared] * 96, range(96))) == [work(alone, n) for n in range(96)]


@pytest.mark.parametrize("command", ["generate {0} -n 999999", "score {0} {0} {0} {0} {0} --steps"])
def test_a_closed_pipe_ends_quietly(examples, command):
    arguments = [sys.executable, "-m", "markovia", *command.format(examples[0]).split()]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_an_ascii_locale_changes_nothing(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Кот спит дома.", "utf-8")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for arguments in (
        ["generate", "a.txt", "--allow-copies", "--start", "Кот"],
        ["score", "a.txt", "a.txt"],
    ):
        assert "Кот спит дома." in cli(*arguments, env=plain).stdout
    cli("train", "a.txt", "-o", "кот.markov", env=plain)
    cli("generate", "кот.markov", "--allow-copies", "--html", "кот.html", env=plain)
    assert (tmp_path / "кот.html").exists()
    assert "fish" in cli("stats", "-", stdin="one fish", env=plain).stdout


@posix
@pytest.mark.parametrize(
    "mishap",
    [
        "resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))",
        "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)",
    ],
)
def test_a_full_disk_or_a_kill_during_a_save_spares_the_old_model(tmp_path, examples, mishap):
    lines("old model").save(tmp_path / "m.markov")
    code = f"import os, resource, signal; from markovia.cli import main; {mishap}; main()"
    command = [sys.executable, "-B", "-c", code, "train", examples[0], "-o", tmp_path / "m.markov"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == -9 or "Nothing was changed" in result.stderr
    assert markovia.load(tmp_path / "m.markov").count("old model") == 1


@pytest.mark.parametrize(
    "name", ["chain.states", "part.0.ngrams.firsts", "shard.0.vocabulary.offsets"]
)
def test_wrong_offsets_under_right_checksums_are_refused(tmp_path, name):
    model = lines("red fox runs / red hen sits")
    model.score("")
    model.save(tmp_path / "m.markov")
    description, arrays = container.read(tmp_path / "m.markov")
    changed = memoryview(bytearray(arrays[name])).cast("I")
    changed[4] = 2**32 - 1
    container.write(tmp_path / "bad.markov", description, {**arrays, name: changed})
    with pytest.raises(markovia.ModelFileError, match="do not fit"):
        markovia.load(tmp_path / "bad.markov")


def test_a_loop_of_states_that_print_nothing_ends(tmp_path):
    model = markovia.train(["red fox runs", "red hen sits", "a hen runs far", "fox"], min_count=2)
    model.save(tmp_path / "m.markov")
    description, arrays = container.read(tmp_path / "m.markov")
    states = memoryview(bytearray(arrays["chain.states"])).cast("I")
    for state in range(2, len(states) // 2 - 1):
        states[2 * state + 1] = min(states[2 * state + 1], 2)
    targets = memoryview(array("I", [2] * len(arrays["chain.targets"])))
    changed = {**arrays, "chain.states": states, "chain.targets": targets}
    container.write(tmp_path / "bad.markov", description, changed)
    with pytest.raises(markovia.GenerationError):
        markovia.load(tmp_path / "bad.markov").generate(max_tokens=9)
