"""Train and apply a linear model whose features are the n-grams that a text contains.

For the texts "a b a" and "b", if the n-grams a, b, "a b" and "b a" are the nodes 3, 4, 5 and 6:

    features   3 4 5 6 4      text t has features[starts[t] : starts[t + 1]], each of them once
    starts     0 4 5

A table has a row for each feature and a column for each of `width` labels, so that one read from
memory serves all the labels.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        END,
        FIRST_WORD,
        F32s,
        MutableF32s,
        MutableU32s,
        U32s,
        f32,
        i64,
        prefetch,
    )


def gather(
    stream: U32s, nodes: U32s, seen: MutableU32s, starts: MutableU32s, features: MutableU32s
) -> None:
    """Fill `features` and `starts` with the distinct n-grams of each text in a stream.

    `nodes` has a row for each length of n-gram, with the node that ends at each position, or 0.
    `seen` is scratch space with a bit for each node, and is all zeros before and after.
    """
    size: i64 = 0
    text: i64 = 0
    at: i64
    row: i64
    with cython.nogil:
        for at in range(1, len(stream)):
            for row in range(len(nodes) // len(stream)):
                node: i64 = nodes[row * len(stream) + at]
                features[size] = node
                size += (node >= FIRST_WORD) & ~(seen[node >> 5] >> (node & 31)) & 1
                seen[node >> 5] |= cython.cast(cython.uint, 1) << (node & 31)
            if stream[at] == END:
                for row in range(starts[text], size):
                    seen[features[row] >> 5] = 0
                text += 1
                starts[text] = size


def count(
    starts: U32s, features: U32s, texts: U32s, labels: U32s, table: MutableF32s, width: i64
) -> None:
    """For each text numbered in `texts`, add 1 to table[feature, label] for all its features."""
    turn: i64
    at: i64
    with cython.nogil:
        for turn in range(len(texts)):
            for at in range(starts[texts[turn]], starts[texts[turn] + 1]):
                table[features[at] * width + labels[texts[turn]]] += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _fetch_rows(features: U32s, lo: i64, hi: i64, table: F32s, width: i64) -> cython.int:
    at: i64
    for at in range(lo, hi):
        prefetch(table, features[at] * width)
        if width > 1:
            prefetch(table, features[at] * width + width - 1)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
@cython.boundscheck(False)
def _add_rows(
    features: U32s, lo: i64, hi: i64, table: F32s, sums: MutableF32s, out: i64, width: i64
) -> cython.int:
    """Add the table's rows for features[lo:hi] to sums[out : out + width]."""
    at: i64
    label: i64
    rows: i64 = len(table) // max(width, 1)
    for at in range(lo, hi):
        if features[at] >= rows:
            with cython.gil:
                raise IndexError("a feature lies outside the weights")
    _fetch_rows(features, lo, hi, table, width)
    if width == 1:  # a sum that stays in a register
        total: f32 = sums[out]
        for at in range(lo, hi):
            total += table[features[at]]
        sums[out] = total
        return 0
    for at in range(lo, hi):
        row: i64 = features[at] * width
        for label in range(width):
            sums[out + label] += table[row + label]
    return 0


def add_up(starts: U32s, features: U32s, texts: U32s, table: F32s, sums: MutableF32s) -> None:
    """For each text numbered in `texts`, add its features' rows of `table` to its row of `sums`."""
    turn: i64
    with cython.nogil:
        for turn in range(len(texts)):
            width: i64 = len(sums) // len(texts)
            text: i64 = texts[turn]
            _add_rows(features, starts[text], starts[text + 1], table, sums, turn * width, width)


def descend(
    starts: U32s,
    features: U32s,
    texts: U32s,
    labels: U32s,
    scales: F32s,
    trust: F32s,
    curvatures: F32s,
    softness: f32,
    duals: MutableF32s,
    weights: MutableF32s,
    sums: MutableF32s,
) -> f32:
    """One pass of dual coordinate descent on each label's squared hinge loss (Hsieh et al. 2008).

    A feature's value is its text's scale times the square root of its `trust` for the label, and
    `weights` has that root multiplied in. Row 0 is the bias. Return the sum of the absolute
    gradients per text, which falls to zero as training converges.
    """
    width: i64 = len(sums)
    table: F32s = weights
    left: f32 = 0
    turn: i64
    label: i64
    at: i64
    with cython.nogil:
        for turn in range(len(texts)):
            text: i64 = texts[turn]
            for label in range(width):
                sums[label] = 0
            _add_rows(features, starts[text], starts[text + 1], table, sums, 0, width)
            for label in range(width):
                sign: f32 = 1 if labels[text] == label else -1
                dual: f32 = duals[text * width + label]
                gradient: f32 = (
                    sign * (scales[text] * sums[label] + weights[label]) - 1 + softness * dual
                )
                if dual > 0 or gradient < 0:
                    left += abs(gradient)
                    step: f32 = max(
                        -dual, -gradient / (curvatures[text * width + label] + softness)
                    )
                    duals[text * width + label] = dual + step
                    weights[label] += sign * step * trust[label]
                    step *= sign * scales[text]
                    if width == 1:
                        _fetch_rows(features, starts[text], starts[text + 1], trust, 1)
                    for at in range(starts[text], starts[text + 1]):
                        cell: i64 = features[at] * width + label
                        weights[cell] += step * trust[cell]
    return left / max(1, len(texts))
