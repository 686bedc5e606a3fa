"""Labelled texts: checked, binned, and dealt into folds."""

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
    refuse_frame(texts)
    if isinstance(texts, str | bytes | Document) or not isinstance(texts, Iterable):
        raise InputError("Pass a list of texts, even if there is only one.")
    found = list(texts)
    for number, text in enumerate(found):
        if not isinstance(text, str | Document):
            raise InputError(f"Text {number} is {text!r:.60}, not a string. Mend or drop it.")
    return found


def plain(texts: Iterable[str | Document]) -> list[str]:
    return [text.text if isinstance(text, Document) else str(text) for text in listed(texts)]


def classes_of(labels: Iterable[Any], count: int) -> tuple[Array, Array]:
    """The distinct labels in order, and each text's place among them."""
    given = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if len(given) != count:
        raise InputError(f"There are {count:,} texts but {len(given):,} labels.")
    for number, label in enumerate(given):
        if not isinstance(label, str | int | float) or label != label:
            raise InputError(f"Text {number} has the label {label!r:.60}. Give a word or a number.")
    if len({isinstance(label, str) for label in given}) > 1:
        raise InputError("Some labels are numbers and some are strings. Use one kind.")
    classes, numbers = np.unique(given, return_inverse=True)
    if not 2 <= len(classes) <= MOST_LABELS:
        raise InputError(
            f"A classifier needs from 2 to {MOST_LABELS:,} distinct labels, not {len(classes):,}."
            + " Put numeric ratings into bins." * (len(classes) > 2)
        )
    return classes, numbers.astype(np.uint32)


def as_numbers(labels: Sequence[Any]) -> list[Any] | None:
    """Labels as numbers, if all are: a table gives them as text."""
    numbers: list[Any] = [number_in(label) if label != "" else None for label in labels]
    if None in numbers or not all(map(math.isfinite, numbers)):
        return None
    return list(map(int, numbers)) if all(n.is_integer() for n in numbers) else numbers


def as_read(labels: Sequence[Any]) -> list[Any]:
    """A table's labels: 4.0 is 4, but codes such as 007 and 1.10 stay as they are written."""
    written = list(map(str, labels))
    is_plain = re.compile(r"-?(0|[1-9]\d{0,14})(\.(0|\d*[1-9]))?").fullmatch
    return (all(map(is_plain, set(written))) and as_numbers(written)) or written


def edges_of(classes: Sequence[Any]) -> list[float] | None:
    """Those by which labels were put into bins, if they were."""
    matches = [re.fullmatch(r"(?:(\S+) to )?<(\S+)|(\S+) and up", str(one)) for one in classes]
    edges = {edge for match in matches if match for edge in match.groups() if edge}
    return sorted(as_numbers(list(edges)) or []) if all(matches) else None


def bin_labels(ratings: Sequence[Any], bins: int | Sequence[float]) -> list[str]:
    """Ratings as ranges: so many of about equal size, or those between the given edges."""
    if (numbers := as_numbers(ratings)) is None:
        bad = next(one for one in ratings if as_numbers([one]) is None)
        raise InputError(f"Only numbers can be put into bins, and one label is {bad!r:.60}.")
    if isinstance(bins, int | np.integer):
        if not 2 <= bins <= MOST_LABELS:
            raise OptionError(f"bins must be from 2 to {MOST_LABELS:,}, or a list of edges.")
        cuts = np.quantile(numbers, np.arange(1, bins) / bins, method="higher")
        bins = cuts[cuts > min(numbers)].tolist() or [max(numbers)]
    edges = sorted(set(bins))
    inner = (f"{lo:.15g} to <{hi:.15g}" for lo, hi in pairwise(edges))
    names = [f"<{edges[0]:.15g}", *inner, f"{edges[-1]:.15g} and up"]
    return [names[at] for at in np.searchsorted(edges, numbers, "right")]


def ranks_of(classes: Sequence[Any]) -> list[float] | None:
    """Where each label lies on a scale, if they are numbers or the names of bins."""
    if numbers := as_numbers(classes):
        return numbers
    lows = as_numbers(["-1e300" if str(c)[:1] == "<" else f"{c} ".split(" ")[0] for c in classes])
    return None if lows is None else np.argsort(np.argsort(lows)).tolist()


def essence(text: str) -> int:
    """Equal for texts that differ only in case or spacing."""
    if text.isascii():
        return hash(text.encode().lower().translate(None, b" \t\r\n"))
    folded = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hash(folded.encode(errors="replace"))


def places(essences: Iterable[int], labels: Array, seed: int) -> Array:
    """A seeded place from 0 to 1 for each text: evenly spread in each class, shared by copies."""
    first: dict[int, int] = {}
    leaders = np.array([first.setdefault(one, number) for number, one in enumerate(essences)])
    distinct = np.random.default_rng(seed_bits(seed)).permutation(np.unique(leaders))
    distinct = distinct[labels[distinct].argsort(kind="stable")]
    sizes = np.bincount(labels[distinct])
    ranks = np.arange(len(distinct)) - (sizes.cumsum() - sizes).repeat(sizes)
    found = np.zeros(len(labels))
    found[distinct] = (ranks + 0.5) / sizes.repeat(sizes)
    return found[leaders]
