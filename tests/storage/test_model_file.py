"""The model file."""

import os
from pathlib import Path

import pytest
from oracles import RAW, lines
from safetensors import safe_open

import markovia
from markovia import Document, ModelFileError
from markovia.storage import container

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.markov"


@pytest.fixture
def path(tmp_path):
    lines("red kites fly high / blue boats sail far").save(tmp_path / "m.markov")
    return tmp_path / "m.markov"


@pytest.mark.kernels
def test_format_1_still_opens():
    """The fixture is never to be written again: it stands for files that users have."""
    model = markovia.load(FORMAT_1)
    assert model.stats().parts == {"sea": 0.75, "sky": 0.25}
    assert model.next("the") == pytest.approx({markovia.UNKNOWN: 1 / 4, "boat": 3 / 4})
    assert {sample.text for sample in model.generate_many(200, seed=1, **RAW)} == {
        "the boat sails",
        "the boat sinks",
        "the kite rises",
    }
    [source] = model.trace("kite rises").spans[0].sources
    assert (source.corpus, source.line, source.text) == ("sky", 1, "Kite rises")
    assert source.document == Document("The Kite rises", 7, "sky.txt", None, "Ann", private=True)
    assert model.add("the boat floats", part="sea").count("the boat") == 4


def test_any_changed_byte_is_noticed(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        with pytest.raises(ModelFileError):
            markovia.load(path)


def test_any_truncation_is_noticed(path):
    whole = path.read_bytes()
    for size in range(0, len(whole), 7):
        path.write_bytes(whole[:size])
        with pytest.raises(ModelFileError, match=r"cut short|empty|not a Markovia model"):
            markovia.load(path)


def test_foreign_missing_and_newer_files(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT", 99)
        lines("a b").save(path)
    with pytest.raises(ModelFileError, match=r"has format 99.*Upgrade"):
        markovia.load(path)
    with pytest.raises(ModelFileError, match="not a Markovia model"):
        markovia.load(__file__)
    with pytest.raises(ModelFileError, match="Cannot open"):
        markovia.load(path.with_name("missing"))
    container.write(path, {"kind": "model"}, {})
    with pytest.raises(ModelFileError, match="do not fit together"):
        markovia.load(path)


def test_safetensors_reads_the_file(path):
    with safe_open(path, "numpy") as file:
        assert file.get_tensor("shard.0.text").tobytes().startswith(b"red kites")


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_save_changes_nothing(path, monkeypatch, failure):
    def fail(_):
        raise failure

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((KeyboardInterrupt, ModelFileError)):
        lines("a b").save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_saving_over_an_open_model_keeps_it_and_the_mode(path):
    path.chmod(0o600)
    model = markovia.load(path)
    lines("a b").save(path)
    assert (model.count("red kites"), markovia.load(path).count("a b")) == (1, 1)
    assert path.stat().st_mode & 0o777 == 0o600
