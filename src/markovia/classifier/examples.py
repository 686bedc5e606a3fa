"""Prepare labelled texts: check them, number and bin their labels, and split them into folds."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from markovia.chains.constructors import number_in
from markovia.common.arrays import Array
from markovia.common.errors import InputError, OptionError
from markovia.common.seeds import seed_bits
from markovia.readers.frames import refuse_frame
from markovia.text.document import Document

MOST_LABELS = 1000


def listed(texts: Iterable[str | Document]) -> list[Any]:
    """Check that this is a collection of strings or `Document`s, and make a list of it."""
    refuse_frame(texts)
    if isinstance(texts, str | bytes | Document) or not isinstance(texts, Iterable):
        raise InputError("Pass a list of texts, even if there is only one.")
    found = list(texts)
    for number, text in enumerate(found):
        if not isinstance(text, str | Document):
            raise InputError(f"Text {number} is {text!r:.60}, not a string. Mend or drop it.")
    return found


def strings(texts: Iterable[str | Document]) -> list[str]:
    """Check a collection of texts, and give each as a plain string."""
    return [text.text if isinstance(text, Document) else str(text) for text in listed(texts)]


def check_counts(texts: int, labels: int) -> None:
    if texts != labels:
        raise InputError(f"There are {texts:,} texts but {labels:,} labels.")


def classes_of(labels: Iterable[Any], count: int) -> tuple[Array, Array]:
    """Give the sorted distinct labels of `count` texts, and the index of each text's label."""
    given = [label.item() if isinstance(label, np.generic) else label for label in labels]
    check_counts(count, len(given))
    for number, label in enumerate(given):
        if not isinstance(label, str | int | float) or label != label:
            raise InputError(f"Text {number} has the label {label!r:.60}. Give a word or a number.")
    if len({isinstance(label, str) for label in given}) > 1:
        raise InputError("Some labels are numbers and some are strings. Use one kind.")
    classes, numbers = np.unique(given, return_inverse=True)
    if not 2 <= len(classes) <= MOST_LABELS:
        wanted = f"A classifier needs from 2 to {MOST_LABELS:,} distinct labels"
        advice = " Put numeric ratings into bins." if len(classes) > 2 else ""
        raise InputError(f"{wanted}, not {len(classes):,}.{advice}")
    return classes, numbers.astype(np.uint32)


def as_numbers(labels: Sequence[Any]) -> list[Any] | None:
    """Convert labels such as "4" to numbers, or give None if any of them is no number."""
    numbers: list[Any] = [number_in(label) if label != "" else None for label in labels]
    if None in numbers or not all(map(math.isfinite, numbers)):
        return None
    return list(map(int, numbers)) if all(n.is_integer() for n in numbers) else numbers


def parse_labels(labels: Sequence[Any]) -> list[Any]:
    """Turn labels that were read from a table into numbers, if all of them are plain numbers.

    "4" and "4.0" both become 4. If any label is a word, or a code such as "007" or "1.10", all
    stay strings.

    Args:
        labels: The labels, such as those of the `Document`s that `read` gives.
    """
    written = list(map(str, labels))
    is_plain = re.compile(r"-?(0|[1-9]\d{0,14})(\.(0|\d*[1-9]))?").fullmatch
    return (all(map(is_plain, set(written))) and as_numbers(written)) or written


def edges_of(classes: Sequence[Any]) -> list[float] | None:
    """Recover the bin edges from labels made by `bin_labels`: "<5" and "5 and up" give [5].

    Return None if any label is not the name of a bin.
    """
    matches = [re.fullmatch(r"(?:(\S+) to )?<(\S+)|(\S+) and up", str(one)) for one in classes]
    edges = {edge for match in matches if match for edge in match.groups() if edge}
    return sorted(as_numbers(list(edges)) or []) if all(matches) else None


def bin_labels(ratings: Sequence[Any], bins: int | Sequence[float]) -> list[str]:
    """Replace each rating by the name of its range, such as "<5", "5 to <7.5" or "7.5 and up".

    Args:
        ratings: Numbers, or strings that spell numbers.
        bins: The number of ranges, which get about equal shares of the ratings; or a list of the
            edges between them.
    """
    if (numbers := as_numbers(ratings)) is None:
        bad = next(one for one in ratings if as_numbers([one]) is None)
        raise InputError(f"Only numbers can be put into bins, and one label is {bad!r:.60}.")
    if isinstance(bins, int | np.integer):
        if not 2 <= bins <= MOST_LABELS:
            raise OptionError(f"bins must be from 2 to {MOST_LABELS:,}, or a list of edges.")
        cuts = np.quantile(numbers, np.arange(1, bins) / bins, method="higher")
        bins = cuts[cuts > min(numbers)].tolist() or [max(numbers)]
    if not (edges := sorted(set(bins))):
        raise OptionError("bins needs at least one edge.")
    inner = (f"{lo:.15g} to <{hi:.15g}" for lo, hi in pairwise(edges))
    names = [f"<{edges[0]:.15g}", *inner, f"{edges[-1]:.15g} and up"]
    return [names[at] for at in np.searchsorted(edges, numbers, "right")]


def ranks_of(classes: Sequence[Any]) -> list[float] | None:
    """Give each label a position on a numeric scale, so that the size of an error can be measured.

    Numeric labels keep their values. Bins such as "<5" and "5 and up" get 0, 1 and so on, from the
    lowest. Return None for any other labels.
    """
    if numbers := as_numbers(classes):
        return numbers
    lows = as_numbers(["-1e300" if str(c)[:1] == "<" else f"{c} ".split(" ")[0] for c in classes])
    return None if lows is None else np.argsort(np.argsort(lows)).tolist()


def fingerprint(text: str) -> int:
    """A hash that is the same for texts that differ only in case or spacing."""
    if text.isascii():
        return hash(text.encode().lower().translate(None, b" \t\r\n"))
    folded = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hash(folded.encode(errors="replace"))


def split_keys(texts: Iterable[str], labels: Array, seed: int) -> Array:
    """Give each text a random key from 0 to 1, by which it is put in a fold or a test set.

    The keys of each label are evenly spaced, so any range of keys is a stratified sample. Copies
    of a text have the same key, so they are never on both sides of a split.
    """
    first: dict[int, int] = {}
    originals = np.array([first.setdefault(fingerprint(text), at) for at, text in enumerate(texts)])
    distinct = np.random.default_rng(seed_bits(seed)).permutation(np.unique(originals))
    distinct = distinct[labels[distinct].argsort(kind="stable")]
    sizes = np.bincount(labels[distinct])
    ranks = np.arange(len(distinct)) - (sizes.cumsum() - sizes).repeat(sizes)
    found = np.zeros(len(labels))
    found[distinct] = (ranks + 0.5) / sizes.repeat(sizes)
    return found[originals]
