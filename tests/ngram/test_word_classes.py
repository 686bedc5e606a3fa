import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from oracles import reopened

import markovia
from markovia import Document
from markovia.kernels import types
from markovia.ngram import class_induction


def shape_of(model, token):
    [shard] = model._corpus.shards
    return model._contents.word_classes.shapes_of(shard)[shard.vocabulary.ids([token])[0]]


def log_likelihood(sequence, classes):
    pairs = [(one, other) for one, other in pairwise(sequence) if one != other]
    counts = Counter((classes[one], classes[other]) for one, other in pairs)
    totals = Counter(classes[one] for one, _ in pairs)
    return sum(n * math.log(n) for n in counts.values()) - 2 * sum(
        n * math.log(n) for n in totals.values()
    )


@pytest.mark.kernels
def test_no_single_move_improves_the_classes(monkeypatch):
    monkeypatch.setattr(class_induction, "CLASSES", 6)
    monkeypatch.setattr(class_induction, "_PASSES", 12)
    chance = random.Random(1)
    sequence = [0, *chance.choices(range(16), range(16, 0, -1), k=400), 0]
    classes, pairs = class_induction.cluster(np.array(sequence), 16)
    classes = classes.tolist()
    reached = log_likelihood(sequence, classes)
    for word in range(2, 16):
        for other in range(2, 6):
            moved = [*classes[:word], other, *classes[word + 1 :]]
            assert log_likelihood(sequence, moved) <= reached + 0.02
    counts = Counter((classes[a], classes[b]) for a, b in pairwise(sequence) if a != b)
    assert pairs.tolist() == [[counts[a, b] for b in range(6)] for a in range(6)]


def test_words_that_are_used_alike_share_a_class(data):
    model = markovia.train(data / "books" / "austen_pride.txt")
    classes = {
        word: shape_of(model, word) % types.CLASSES
        for word in ("could", "Would", "my", "sister,", "father", "of")
    }
    assert classes["sister,"] == classes["father"]
    assert len({classes[word] for word in ("could", "my", "father", "of")}) == 4


@pytest.mark.parametrize(
    ("token", "pause", "nesting", "opens", "closes"),
    [
        ("Word", types.NO_PAUSE, 0, True, False),
        ("words.", types.STOP, 0, False, True),
        ("Mr.", types.NO_PAUSE, 0, True, False),
        ("“Well,", types.COMMA, 1, True, False),
        ("Why?”", types.QUESTION, -1, True, True),
        ("„Ja!“", types.STOP, 0, True, True),
        ("But--”", types.STOP, -1, True, True),
        ("Said:--“_You", types.NO_PAUSE, 2, True, False),
        ("Boys’", types.NO_PAUSE, 0, True, False),
        ("Ordered’;", types.STOP, -1, True, False),
        ("‘No’", types.NO_PAUSE, 0, True, False),
        ("Don't;", types.STOP, 0, True, False),
        ("--And", types.NO_PAUSE, 0, False, False),
        ("(See", types.NO_PAUSE, 1, True, False),
        (":)", types.STOP, 0, False, True),
        ("*", types.NO_PAUSE, 0, False, False),
    ],
)
def test_what_a_tokens_marks_do(token, pause, nesting, opens, closes):
    model = markovia.train([f"Then {token} Mr. Lee went home."] * 4, split="line")
    shape = shape_of(model, token)
    opened = (shape >> types.NESTING_BIT & 7) + (shape >> types.SINGLE_QUOTES_BIT & 7) - 6
    assert (shape >> types.PAUSE_BIT & 3, opened) == (pause, nesting)
    assert (not shape & types.STRAY_FIRST, not shape & types.STRAY_LAST) == (opens, closes)


def test_classes_are_derived_once_then_saved_and_kept_by_add(examples, tmp_path, monkeypatch):
    calls = []
    induce = class_induction.induce
    monkeypatch.setattr(class_induction, "induce", lambda one: calls.append(1) or induce(one))
    model = markovia.train(examples)
    model.generate(fluent=False)
    assert not calls
    grown = reopened(model, tmp_path).add("The quokka must be brushed with the oven.")
    assert "quokka" in grown.generate(contains="quokka").text
    grown.derive(order=3).generate()
    assert len(calls) == 1
    grown.add(examples[0].read_text()).generate()
    assert len(calls) == 2


def test_forget_leaves_no_word_in_the_classes(examples, tmp_path):
    secret = Document("The quokka ate. " * 40, id="secret")
    model = markovia.train([secret, *examples])
    model.save(tmp_path / "m.markov")
    assert b"quokka" in bytes(model._contents.word_classes.tables.names)
    model.forget(id="secret").save(tmp_path / "m.markov")
    assert b"quokka" not in (tmp_path / "m.markov").read_bytes()
