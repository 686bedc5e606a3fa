"""A constraint written in ordinary Python is kept by every way of sampling."""

import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from oracles import RAW

import markovia
from markovia import GenerationError
from markovia.generation import constraints
from markovia.kernels.constraints import PythonConstraint


class NoWordTwice(PythonConstraint):
    """The state is the set of the tokens so far, as bits."""

    def next_state(self, state, token):
        return None if state >> token & 1 else state | 1 << token

    def accepts(self, state):
        return True


class EvenLength(PythonConstraint):
    def next_state(self, state, token):
        return 1 - state

    def accepts(self, state):
        return state == 0


@pytest.fixture
def register(monkeypatch):
    def add(kind):
        module = SimpleNamespace(build=lambda setting: kind(f"{kind.__name__}=True"))
        monkeypatch.setitem(sys.modules, f"{constraints.__name__}.{kind.__name__}", module)
        monkeypatch.setattr(constraints, "_MODULES", [*constraints._MODULES, kind.__name__])

    return add


@pytest.mark.kernels
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"contains": "c"},
        {"start": "a", "end": "d"},
        {"smoothing": "kneser-ney"},
        {"exclude": "c", "max_chars": 7},
    ],
)
def test_every_way_of_sampling_keeps_the_constraints(register, options):
    register(NoWordTwice)
    register(EvenLength)
    model = markovia.train("a b a c d\nb b d\na d\nc a b d d", order=1, split="line")
    for sample in model.generate_many(30, seed=1, **options, **RAW):
        assert len(set(sample.tokens)) == len(sample.tokens) in (2, 4)


def test_outputs_follow_the_chain_given_the_constraint(register):
    register(EvenLength)
    model = markovia.train("a a", order=1)  # n words have the probability 2**-n
    lengths = Counter(len(one.tokens) for one in model.generate_many(8000, seed=1, **RAW))
    assert lengths[2] / 8000 == pytest.approx(3 / 4, abs=0.02)
    assert lengths[4] / 8000 == pytest.approx(3 / 16, abs=0.02)


def test_a_failure_names_the_constraint(register):
    register(EvenLength)
    with pytest.raises(GenerationError, match="is possible: every walk misses EvenLength=True"):
        markovia.train("a b c").generate(**RAW)
