"""Read an ARPA file as a model that has scoring tables, but no text and no counts.

The file counts the n-grams of each length, and then lists them, each with a log10 probability
before it and perhaps a back-off weight after it:

    \\data\\
    ngram 1=4
    ngram 2=3

    \\1-grams:
    -0.52   cat   -0.30
    ...
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import IO, Any, NamedTuple, NoReturn

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.errors import ModelFileError, whole_number
from markovia.common.progress import report
from markovia.common.threads import in_pool, reported
from markovia.corpus.corpus import Part, unknown_share
from markovia.corpus.settings import Settings
from markovia.corpus.textless import Summary, TextlessCorpus
from markovia.kernels.number_formatting import read_rows
from markovia.kernels.suffix_sorting import translate
from markovia.kernels.token_ids import Interner
from markovia.kernels.types import END, FIRST_WORD, START, UNKNOWN
from markovia.ngram.backoff_tables import Level, assemble
from markovia.ngram.contents import ModelContents
from markovia.options import HIGHEST_ORDER
from markovia.storage import export_metadata
from markovia.storage.arpa_words import SPECIALS, unescaped, values_of_words
from markovia.storage.arpa_writing import COMMENT
from markovia.storage.container import MALFORMED
from markovia.text import batch_encoding, numbering, tokenizers, values
from markovia.text.vocabulary import Vocabulary

_BLOCK = 1 << 22  # bytes
_LONGEST_LINE = 1 << 26
_LEAST = 1e-37  # the probability of <unk>, if the file gives none
_COUNT = r"ngram\s+%d\s*=\s*(\d{1,12})"
_RESERVED = {word: number for number, word in enumerate(SPECIALS)} | {"<UNK>": UNKNOWN}


class _Rows(NamedTuple):
    """The n-grams of one length, in the file's order."""

    ids: Array  # a row of word ids for each n-gram
    probabilities: Array
    backoffs: Array


class _ArpaFile:
    """Reads a file's headings a line at a time, and its n-grams a block at a time."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self.name = file, name
        self._data, self._at = b"", 0
        self.number = 0
        self.interner = Interner()

    def fail(self, problem: str, at_line: bool = True) -> NoReturn:
        place = f"{self.name}, line {self.number:,}" if at_line else self.name
        raise ModelFileError(f"{place}: {problem}. Build or copy the ARPA file again.")

    def _fill(self) -> None:
        if self._at >= len(self._data):
            self._data = self._file.read(_BLOCK) + self._file.readline(_LONGEST_LINE)
            self._at = 0
            if not self._data:
                self.fail("the file is cut off before \\end\\")
            self._data += b"" if self._data.endswith(b"\n") else b"\n"

    def next(self) -> str:
        """The next line that is not blank."""
        line = ""
        while not line:
            self._fill()
            end = self._data.index(b"\n", self._at)
            line = self._data[self._at : end].decode(errors="replace").strip("\ufeff \t\r")
            self._at, self.number = end + 1, self.number + 1
        return line

    def rows(self, size: int, count: int) -> _Rows:
        """Read `count` n-grams of `size` words. The ids are those of `interner`."""
        found = [(np.zeros((0, size), np.uint32), *np.zeros((2, 0), np.float32))]
        done = 0
        while done < count:
            report(f"Reading {size}-grams", done, count)
            self._fill()
            room = min(count - done, (len(self._data) - self._at) // (2 * size + 2) + 1)
            starts, ends = np.empty((2, room * size), np.uint32)
            chances, backoffs = np.empty((2, room), np.float32)
            arrays = starts.data, ends.data, chances.data, backoffs.data
            read, self._at = read_rows(self._data, self._at, size, *arrays)
            ids = np.empty((read, size), np.uint32)
            places = starts.data, ends[: ids.size].data, ids.ravel().data
            self.interner.ids_of(self._data, *places, size == 1)
            if (ids == UNKNOWN).any():
                self.fail(f"a {size}-gram has a word that is not among the 1-grams", at_line=False)
            found.append((ids, chances[:read].copy(), backoffs[:read].copy()))
            done, self.number = done + read, self.number + read
            if read < room and self._at < len(self._data):
                if (line := self.next()).startswith("\\"):
                    self.fail(f"the header promises {count:,} {size}-grams, but there are {done:,}")
                self.fail(f"{line[:80]!r} is no {size}-gram with a log probability up to 0")
        return _Rows(*map(np.concatenate, zip(*found, strict=True)))


def read(file: IO[bytes], name: str) -> ModelContents:
    """Read an open ARPA file. Errors call it `name`."""
    lines = _ArpaFile(file, name)
    metadata: dict[str, Any] = {}
    try:
        while (line := lines.next()) != "\\data\\":
            if line in ("iARPA", "qARPA"):
                lines.fail(f"this is IRSTLM's {line}; convert it with compile-lm --text=yes")
            if line.startswith(COMMENT):
                metadata = dict(json.loads(line.removeprefix(COMMENT)))
        tokenizer = (
            tokenizers.restore(metadata["tokenizer"]) if metadata else tokenizers.Verbatim(False)
        )
        settings = export_metadata.settings_in(metadata, 1, tokenizer)
        summary = Summary(
            splits=export_metadata.splits_in(metadata) if settings.split is None else None,
            private=bool(metadata.get("private")),
            unlisted_words=whole_number("rare_words", metadata.get("rare_words", 0), 0, 2**32),
        )
    except (*MALFORMED, re.error):
        lines.fail("Markovia's comment makes no sense")
    counts: list[int] = []
    while match := re.fullmatch(_COUNT % (len(counts) + 1), line := lines.next()):
        counts.append(int(match[1]))
    if not 0 < len(counts) <= HIGHEST_ORDER + 1:
        lines.fail(f"the header must count from 1 to {HIGHEST_ORDER + 1:,} lengths of n-gram")

    sections = _sections(lines, line, counts)
    unigrams = next(sections)
    vocabulary, own_ids = _vocabulary(lines, settings, metadata)
    level, backoffs = _unigrams(lines, unigrams, own_ids, len(vocabulary))
    levels = [level]

    def arrange(rows: _Rows) -> None:
        nonlocal backoffs
        translate(rows.ids.ravel().data, own_ids.data)
        level, backoffs = _level(lines, rows, levels, backoffs)
        levels.append(level)

    with ThreadPoolExecutor(1) as pool:  # each length is put in order while the next is read
        list(reported("Arranging n-grams", in_pool(pool, arrange, sections, 2)))
    if len(levels) == 1:  # A model has at least order 1, so give it an empty level of 2-grams.
        levels.append(_level(lines, lines.rows(2, 0), levels, np.ones_like(backoffs))[0])
    # The file gives <unk> the probability of one rare word. Our tables need that of them all.
    if summary.unlisted_words:
        for level in levels:
            level.probabilities[level.words == UNKNOWN] /= unknown_share(summary.unlisted_words)
    settings = settings._replace(order=len(levels) - 1)
    corpus = TextlessCorpus(settings, [Part(None, 1.0, ())], vocabulary, summary)
    return ModelContents(corpus, ngrams=[assemble(levels)])


def _sections(lines: _ArpaFile, line: str, counts: list[int]) -> Iterator[_Rows]:
    """Yield the file's 1-grams, then its 2-grams, and so on, as one `_Rows` for each length.

    `counts` has the number of each that the header promises, and `line` is the first line after the
    header. The next heading is checked before each yield, since a wrong count is the likeliest
    fault.
    """
    headings = [f"\\{size}-grams:" for size in range(1, len(counts) + 1)] + ["\\end\\"]
    if line != headings[0]:
        lines.fail(f"expected {headings[0]}, but found {line[:80]!r}")
    for size, count in enumerate(counts, 1):
        rows = lines.rows(size, count)
        if (line := lines.next()) != headings[size]:
            problem = f"expected {headings[size]}, but found {line[:80]!r}"
            if re.match(r"-?[\d.]", line):
                problem += f"; the header promises {count:,} {size}-grams, but there are more"
            lines.fail(problem)
        yield rows


def _vocabulary(
    lines: _ArpaFile, settings: Settings, metadata: dict[str, Any]
) -> tuple[Vocabulary, Array]:
    """Build the vocabulary from the 1-grams.

    Return it with an array that maps each id of `lines.interner` to the vocabulary's id.
    """
    try:
        words = numbering.words_of(lines.interner)
    except UnicodeDecodeError as error:
        lines.fail(f"the word {error.object[:40]!r} is not UTF-8", at_line=False)
    reserved = np.array([_RESERVED.get(word, FIRST_WORD) for word in words], np.uint32)
    for needed in (START, END):
        if needed not in reserved:
            lines.fail(f"there is no 1-gram for {SPECIALS[needed]}", at_line=False)
    tokens = [word for word in words if word not in _RESERVED]
    try:
        if isinstance(settings.tokenizer, tokenizers.Values):
            tokens = list(map(values.encode, values_of_words(tokens, metadata.get("strings"))))
        elif metadata:
            tokens = list(map(unescaped, tokens))
        stream, vocabulary = batch_encoding.learn_lists([tokens], settings.tokenizer)
    except ValueError, TypeError, RecursionError:
        lines.fail("a word is not written as Markovia's comment says", at_line=False)
    reserved[reserved == FIRST_WORD] = stream[1:-1]
    return vocabulary, np.concatenate([np.zeros(FIRST_WORD, np.uint32), reserved])


def _unigrams(lines: _ArpaFile, rows: _Rows, own_ids: Array, size: int) -> tuple[Level, Array]:
    """Build the 1-gram level of the back-off tables. Return it and its back-off weights.

    `own_ids` maps the ids in `rows` to those of the vocabulary, which has `size` ids.
    """
    ids = own_ids[rows.ids.ravel()]
    if np.bincount(ids).max() > 1:
        lines.fail("a 1-gram is listed twice", at_line=False)
    chances, backoffs = np.zeros(size, np.float32), np.ones(size, np.float32)
    chances[UNKNOWN] = _LEAST
    chances[ids], backoffs[ids] = rows.probabilities, rows.backoffs
    chances[START] = 0
    return Level(np.arange(size, dtype=np.uint32), chances, ids[:0], backoffs[:0]), backoffs


def _level(
    lines: _ArpaFile, rows: _Rows, levels: list[Level], shorter: Array
) -> tuple[Level, Array]:
    """Build the level of the back-off tables for n-grams one word longer than those in `levels`.

    `rows` has those n-grams, and `shorter` has the back-off weights of the last of `levels`. Return
    the new level and its own back-off weights.
    """
    # IRSTLM lists n-grams that run from one sentence into the next, which no score ever uses.
    usable = np.ones(len(rows.ids), bool)
    for before, after in pairwise(rows.ids.T):
        usable &= (before != END) & (after != START)
    ids, chances, backoffs = rows if usable.all() else (column[usable] for column in rows)
    size = ids.shape[1]
    contexts = ids[:, 0].copy()
    if size > 2:
        known = assemble(levels)
        for column in range(1, size - 1):
            known.trie().follow(contexts.data, ids[:, column].copy().data)
            if not contexts.all():
                lines.fail(f"a {size}-gram's context is not listed itself", at_line=False)
        contexts -= np.uint32(known.levels[-2])
    keys = contexts.astype(np.uint64) << 32 | ids[:, -1]
    order = keys.argsort()
    keys = keys[order]
    if (keys[1:] == keys[:-1]).any():
        lines.fail(f"a {size}-gram is listed twice", at_line=False)
    firsts = starts_of(np.bincount(contexts, minlength=len(shorter)))
    return Level(keys.astype(np.uint32), chances[order], firsts, shorter), backoffs[order]
