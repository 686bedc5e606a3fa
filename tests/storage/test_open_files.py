"""An open model, a pickle and a copy do not depend on what later happens to the file."""

import copy
import os
import pickle
import shutil
import subprocess
import sys
import time

import pytest
from oracles import RAW, lines

import markovia
from markovia import MarkoviaWarning, ModelFileError
from markovia.common.workers import _Task
from markovia.storage import snapshots

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs file leases")


@pytest.fixture
def path(tmp_path, examples):
    markovia.train(examples, output=tmp_path / "m.markov")
    return tmp_path / "m.markov"


@pytest.fixture
def large(monkeypatch):
    """Treat every file as one that is too large to copy as a matter of course."""
    monkeypatch.setattr(snapshots, "SMALL", 0)


def answers(model):
    outputs = [sample.text for sample in model.generate_many(20, seed=1, **RAW)]
    return outputs, model.count("the oven"), model.trace("the oven").spans[0].sources[0].text


def overwrite(path):
    lines("a b").save(path.with_name("other.markov"))
    shutil.copyfile(path.with_name("other.markov"), path)


def scribble(path):
    with path.open("r+b") as file:
        file.write(b"\xff" * path.stat().st_size)


def refuse(*_):
    raise PermissionError


@pytest.mark.parametrize("harm", [overwrite, scribble, lambda path: os.truncate(path, 0)])
@pytest.mark.parametrize("held", ["small", pytest.param("leased", marks=linux), "unleased"])
def test_an_open_model_keeps_its_answers(path, monkeypatch, harm, held):
    expected = answers(markovia.load(path))
    if held != "small":
        monkeypatch.setattr(snapshots, "SMALL", 0)
    if held == "unleased" and sys.platform == "linux":
        monkeypatch.setattr("markovia.storage.leases._take_lease", refuse)
    model = markovia.load(path)
    harm(path)
    assert answers(model) == expected


@linux
def test_a_large_model_is_mapped_and_is_let_go_with_its_lease(path, large):
    def holders():
        with open("/proc/locks") as locks:  # noqa: PTH123
            return locks.read().count(f":{path.stat().st_ino} ")

    model = markovia.load(path)
    with open("/proc/self/maps") as maps:  # noqa: PTH123
        assert str(path) in maps.read()
    assert holders() == 1
    del model
    for _ in range(100):
        if holders():
            time.sleep(0.05)
    assert holders() == 0


def test_a_model_larger_than_memory_opens_without_a_lease(path, large, monkeypatch):
    expected = answers(markovia.load(path))
    if sys.platform == "linux":
        monkeypatch.setattr("markovia.storage.leases._take_lease", refuse)
    monkeypatch.setattr(snapshots, "free_memory", lambda: 1000)
    monkeypatch.setattr(snapshots, "_copied", refuse)
    assert answers(markovia.load(path)) == expected


@linux
def test_a_forked_child_keeps_its_answers_too(path):
    code = f"""
import os, markovia
from markovia.storage import snapshots
snapshots.SMALL = 0
model = markovia.load({str(path)!r})
if os.fork() == 0:
    os.truncate({str(path)!r}, 0)
else:
    assert os.wait()[1] == 0
print(model.count("the oven"), flush=True)
"""
    expected = markovia.load(path).count("the oven")
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout.split() == [b"%d" % expected] * 2


@linux
def test_a_model_that_cannot_be_kept_says_so(path, large, monkeypatch):
    model = markovia.load(path)
    monkeypatch.setattr(os, "sendfile", refuse)
    with pytest.warns(MarkoviaWarning, match="Load it again"):
        path.open("r+b").close()
    assert model.order == 2


def test_a_pickle_and_a_copy_of_a_model_need_no_file(path):
    model = markovia.load(path)
    expected, stored = answers(model), pickle.dumps(model)
    copies = [copy.copy(model), copy.deepcopy(model)]
    path.unlink()
    assert [answers(one) for one in (*copies, pickle.loads(stored))] == [expected] * 3


def test_a_pipeline_and_copies_of_a_classifier_stand_alone(tmp_path):
    from sklearn.pipeline import make_pipeline

    path, texts = tmp_path / "c.markov", ["good day", "bad night"]
    markovia.Classifier().fit(texts, ["up", "down"]).save(path)
    saved = markovia.load(path).set_params(method="chains")
    stored = pickle.dumps(make_pipeline(saved))
    first, second = copy.deepcopy(saved), copy.deepcopy(saved)
    path.unlink()
    first.fit(texts, ["one", "two"])
    for one in (saved, second, pickle.loads(stored)):
        assert one.predict(texts).tolist() == ["up", "down"]
    assert second.get_params() == saved.get_params()


def test_a_task_for_a_worker_refers_to_a_saved_model(path):
    model = markovia.load(path)
    task = pickle.dumps(_Task(model.count, ("the oven",)))
    assert len(task) < 1000 < path.stat().st_size < len(pickle.dumps(model)) * 2
    assert pickle.loads(task)() == model.count("the oven")

    lines("a b").save(path)
    assert pickle.loads(pickle.dumps(_Task(model.count, ("the oven",))))() > 0
    task = pickle.dumps(_Task(markovia.load(path).count, ("a b",)))
    path.unlink()
    with pytest.raises(ModelFileError, match="cannot see it"):
        pickle.loads(task)()
