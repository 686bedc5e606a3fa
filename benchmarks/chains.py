"""Walks and analysis, beside QuantEcon."""

import numpy as np
from quantecon import MarkovChain

import markovia
from benchmarks import corpora
from benchmarks.measure import heading, in_turn, peak_bytes, row, seconds

_STEPS = 2_000_000


def _random_matrix(size: int) -> np.ndarray:
    matrix = np.random.default_rng(0).random((size, size))
    return matrix / matrix.sum(axis=1, keepdims=True)


def run() -> None:
    heading("Random dense chains", "QuantEcon")
    for size, floor in ((5, None), (100, 2), (1000, None)):
        matrix = _random_matrix(size)
        ours, theirs = markovia.Chain(matrix), MarkovChain(matrix)
        jobs = (lambda: ours.walk(_STEPS), lambda: theirs.simulate(_STEPS))  # noqa: B023
        row(f"a step, {size:,} states", *(t / _STEPS for t in in_turn(*jobs, rounds=7)), floor)
    assert np.allclose(list(ours.stationary().values()), theirs.stationary_distributions[0])
    times = in_turn(
        lambda: markovia.Chain(matrix).stationary(),
        lambda: MarkovChain(matrix).stationary_distributions,
        rounds=3,
    )
    row("stationary distribution, 1,000 states", *times, None)

    model = markovia.train(corpora.large(), order=1)
    elapsed = seconds(lambda: model.chain.stationary())
    learn = f"markovia.train(pathlib.Path({str(corpora.large())!r}), order=1)"
    peak = peak_bytes(f"import markovia, pathlib; {learn}.chain.stationary()")
    print(
        f"\nThe stationary distribution of the large corpus ({len(model.chain):,} states) takes "
        f"{elapsed:.2f} s, and {peak / 1e6:.0f} MB with the training."
    )
