import errno
import multiprocessing
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from budgets import shrink
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import RAW, corpora, lines, orders

import markovia
from markovia import Document, MarkoviaError, ModelFileError
from markovia.ngram import class_induction
from markovia.readers import streams
from markovia.storage import container
from markovia.training import assembly, budget, on_disk, pieces, stages


def chain_of(model):
    table, rare = model._contents.chain.counts
    arrays = model._corpus.vocabulary.blob, table.states, table.targets, table.totals, *(rare or ())
    return list(map(bytes, arrays))


def assert_same(model, whole, **options):
    assert chain_of(model) == chain_of(whole) and model.stats() == whole.stats()
    samples = model.generate_many(30, seed=1, **options)
    assert samples == whole.generate_many(30, seed=1, **options)
    for one in samples[:5]:
        assert model.score(one.tokens).log_prob == whole.score(one.tokens).log_prob
        places = (
            [
                (s.text, s.line, s.details)
                for span in m.trace(one.tokens).spans
                for s in span.sources
            ]
            for m in (model, whole)
        )
        assert next(places) == next(places)


@settings(max_examples=40)
@given(corpora, orders, st.integers(1, 3), st.booleans(), st.integers(600, 3000))
def test_stages_on_disk_give_the_one_piece_model(corpus, order, min_count, is_text, piece):
    data = [" ".join(s) for s in corpus] if is_text else corpus
    whole = markovia.train(data, order=order, min_count=min_count)
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch, piece)
        model = markovia.train(data, order=order, min_count=min_count)
    assert_same(model, whole, **RAW)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("kind", ["wrapped", "list", "books", "unbroken", "flat", "late list"])
def test_long_files_are_read_in_stretches(monkeypatch, tmp_path, examples, kind, encoding):
    text = examples[0].read_text()
    if kind == "list":
        text = "".join(f"{line}\n" for line in text.replace("\n", " ").split(". "))
    elif kind in ("unbroken", "flat"):
        text = 4 * text.replace("\n\n", "\n").replace("\n", "\n" if kind == "unbroken" else " ")
    elif kind == "late list":
        text = text[:3000] + 9 * text.replace(" ", "\n")
    elif kind == "books":
        marker = "*** {} OF THE PROJECT GUTENBERG EBOOK X ***\n\n"
        text = 2 * (marker.format("START") + text + marker.format("END") + "No use.\n\n" * 900)
    (path := tmp_path / "long.txt").write_text(text, encoding, newline="\r\n")
    whole = markovia.train(path)
    shrink(monkeypatch, 40_000)
    monkeypatch.setattr(streams, "HEAD", 1000)
    markovia.train(path, output=tmp_path / "m.markov")
    model = markovia.load(tmp_path / "m.markov")
    assert len(model._corpus.shards) > 1 and sorted(one.name for one in tmp_path.iterdir()) == [
        "long.txt",
        "m.markov",
    ]
    assert_same(model, whole)
    assert chain_of(model.add("One more.")) == chain_of(whole.add("One more."))


def test_a_line_is_never_cut_to_fit(monkeypatch):
    text = "a b c d " * 2000 + "\nend\n"
    whole = markovia.train(text, split="line")
    shrink(monkeypatch, 40_000)
    assert_same(markovia.train(text, split="line"), whole, **RAW)
    monkeypatch.setattr(pieces, "JUDGED", 1000)
    with pytest.raises(MarkoviaError, match="too long for memory"):
        markovia.train(text, split="line")


@pytest.mark.parametrize("spills", [False, True])
def test_counts_only_and_pruning(monkeypatch, tmp_path, examples, spills):
    whole = markovia.train(examples, prune=1)
    if spills:
        shrink(monkeypatch, 100_000)
    markovia.train(examples, prune=1, counts_only=True, output=tmp_path / "m.markov")
    model = markovia.load(tmp_path / "m.markov")
    assert (
        chain_of(model) == chain_of(whole)
        and b"the oven" not in (tmp_path / "m.markov").read_bytes()
    )
    assert model.score("in the oven").log_prob == whole.score("in the oven").log_prob


def test_a_full_disk_spares_the_old_model_and_the_next_run_resumes(monkeypatch, tmp_path, examples):
    output = tmp_path / "m.markov"
    lines("old model").save(output)
    before, whole = output.read_bytes(), markovia.train(examples)
    shrink(monkeypatch, 60_000)

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(assembly, "_guide", full)
        with pytest.raises(ModelFileError, match="No space left"):
            markovia.train(examples, output=output)
    assert output.read_bytes() == before and not list(tmp_path.rglob("*.tmp"))
    monkeypatch.setattr(stages.building, "shards_of", None)  # no shard may be built again
    assert_same(markovia.train(examples, output=output), whole)


def test_counts_and_offsets_past_32_bits(tmp_path):
    job = stages.Job(lines("a")._corpus.settings, tmp_path, ["one", "two", "three"])
    job.scratch.mkdir()
    edges = np.array([1 << 32 | 2, 1 << 32 | 3], np.uint64)
    for shard in range(3):
        job.save(
            f"renumbered{shard}", {"edges": edges, "counts": np.array([2**32 - 1, 1], np.uint32)}
        )
    job.save("numbered0", {"labels": np.ones(1, np.uint32)})
    stages.merge_edges(job, np.array([1, 2]), 0)
    assert job.load("merged0")["chain.totals"].tolist() == [3 * 2**32 - 3, 3 * 2**32]
    places = container.places({}, {"large": ("I", 2**31), "after": ("B", 1)})
    assert places["after"] - places["large"] == 2**33
    with pytest.raises(MarkoviaError, match=r"4\.2 billion"):
        assembly.check_size(2**32, "transitions")


def test_bad_budgets_are_explained():
    assert budget.parse_size("1.5 GiB") == budget.parse_size("1536m") == 3 << 29
    for memory in ("lots", 2, "10M"):
        with pytest.raises(MarkoviaError, match="such as 2G"):
            markovia.train("a b", memory=memory)


def test_a_model_goes_to_other_processes(tmp_path, examples):
    model, path = markovia.train(examples), tmp_path / "m.markov"
    expected = model.generate(seed=1)
    model.save(path)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(model.count, ["the oven"]) == [model.count("the oven")]
        assert pool.apply(model.generate, kwds={"seed": 1}) == expected
        assert pool.apply(model.score, ["the oven"]).steps == model.score("the oven").steps
    lines("another").save(path)
    assert pickle.loads(pickle.dumps(model)).generate(seed=1) == expected


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as connected:
        yield connected


on_dask = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


def die_once(stage, marker):
    """Run on each worker: the first to reach a stage's writing is killed."""
    save = stages.Job.save

    def mortal(job, name, *arguments):
        if stage and name.startswith(stage) and not Path(marker).exists():
            Path(marker).touch()
            os._exit(9)
        save(job, name, *arguments)

    stages.Job.save = mortal


@on_dask
@pytest.mark.parametrize("stage", [None, "counted", "merged"])
def test_a_cluster_gives_the_same_model_even_if_a_worker_dies(
    client, monkeypatch, tmp_path, examples, stage
):
    import cloudpickle

    cloudpickle.register_pickle_by_value(__import__(__name__))
    client.wait_for_workers(2)
    client.run(die_once, stage, str(tmp_path / "killed"))
    monkeypatch.setattr(on_disk, "LARGEST_PIECE", 80_000)
    model = markovia.train(examples, order=3, cluster=client, output=tmp_path / "m.markov")
    assert (tmp_path / "killed").exists() == bool(stage) and len(model._corpus.shards) > 4
    assert_same(markovia.load(tmp_path / "m.markov"), markovia.train(examples, order=3))


@on_dask
def test_the_commands_keep_the_inputs_order_on_a_cluster(client, cli, tmp_path, examples):
    on_cluster = "--cluster", client.scheduler.address
    cli("train", *examples, "--scoring", "-o", "m.markov", *on_cluster)
    said = [
        Document(line, label=path.stem) for path in examples for line in path.read_text().split(".")
    ]
    markovia.Classifier().fit(said).save(tmp_path / "c.markov")
    files = [tmp_path / f"{number}.txt" for number in range(6)]
    for number, path in enumerate(files):
        path.write_text("\n".join(one.text for one in random.Random(number).sample(said, 40)))
    for command in (["score", "m.markov"], ["classifier", "predict", "c.markov"]):
        assert cli(*command, *files, *on_cluster).stdout == cli(*command, *files).stdout != ""


def test_word_classes_and_the_default_order_are_those_of_training_in_memory(monkeypatch, examples):
    monkeypatch.setattr(class_induction, "_MOST_TOKENS", 2000)
    chance = random.Random(1)
    japanese = ["".join(chance.choices("あいうえおかきくけこ", k=25)) for _ in range(900)]
    for texts, order in ((examples[0].read_text().split("\n"), 2), (japanese, 4)):
        whole = markovia.train(texts)
        with pytest.MonkeyPatch.context() as patch:
            shrink(patch, 30_000 * order)
            model = markovia.train(texts)
        assert len(model._corpus.shards) > 1 and model.order == whole.order == order
        assert model._contents.known_classes.tables == whole._contents.word_classes.tables
        assert model.generate_many(20, seed=1) == whole.generate_many(20, seed=1)
