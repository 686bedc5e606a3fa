"""Read an ARPA file as a model without text or counts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import IO, Any, NoReturn

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.errors import ModelFileError, OptionError, whole_number
from markovia.common.progress import report
from markovia.common.threads import in_pool, reported
from markovia.corpus import numbering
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
from markovia.text import tokenizers, values
from markovia.text.vocabulary import Vocabulary

_BLOCK = 1 << 22
_LONGEST_LINE = 1 << 26
_LEAST = 1e-37  # for <unk>, where the file has none
_RESERVED = {word: number for number, word in enumerate(SPECIALS)} | {"<UNK>": UNKNOWN}

Rows = tuple[Array, Array, Array]  # the words' ids, probabilities and back-offs


class _Lines:
    """A file's lines: one at a time, or as rows by the block."""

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

    def rows(self, size: int, count: int) -> Rows:
        found = [(np.zeros((0, size), np.uint32), *np.zeros((2, 0), np.float32))]
        done = 0
        while done < count:
            report(f"Reading {size}-grams", done, count)
            self._fill()
            room = min(count - done, (len(self._data) - self._at) // (2 * size + 2) + 1)
            starts, ends = np.empty((2, room * size), np.uint32)
            odds, backoffs = np.empty((2, room), np.float32)
            arrays = starts.data, ends.data, odds.data, backoffs.data
            read, self._at = read_rows(self._data, self._at, size, *arrays)
            ids = np.empty((read, size), np.uint32)
            places = starts.data, ends[: ids.size].data, ids.ravel().data
            self.interner.ids_of(self._data, *places, size == 1)
            if (ids == UNKNOWN).any():
                self.fail(f"a {size}-gram has a word that is not among the 1-grams", at_line=False)
            found.append((ids, odds[:read].copy(), backoffs[:read].copy()))
            done, self.number = done + read, self.number + read
            if read < room and self._at < len(self._data):
                if (line := self.next()).startswith("\\"):
                    self.fail(f"the header promises {count:,} {size}-grams, but there are {done:,}")
                self.fail(f"{line[:80]!r} is no {size}-gram with a log probability up to 0")
        ids, odds, backoffs = map(np.concatenate, zip(*found, strict=True))
        return ids, odds, backoffs


def read(file: IO[bytes], name: str) -> ModelContents:
    lines = _Lines(file, name)
    ours: dict[str, Any] = {}
    try:
        while (line := lines.next()) != "\\data\\":
            if line in ("iARPA", "qARPA"):
                lines.fail(f"this is IRSTLM's {line}; convert it with compile-lm --text=yes")
            if line.startswith(COMMENT):
                ours = dict(json.loads(line.removeprefix(COMMENT)))
        tokenizer = tokenizers.restore(ours["tokenizer"]) if ours else tokenizers.Verbatim(False)
        settings = export_metadata.settings_in(ours, 1, tokenizer)
        summary = Summary(
            splits=export_metadata.splits_in(ours) if settings.split is None else None,
            private=bool(ours.get("private")),
            unlisted_words=whole_number("rare_words", ours.get("rare_words", 0), 0, 2**32),
        )
    except (
        ValueError,
        LookupError,
        TypeError,
        re.error,
        RecursionError,
        OverflowError,
        OptionError,
    ):
        lines.fail("Markovia's comment makes no sense")
    counts: list[int] = []
    while match := re.fullmatch(
        rf"ngram\s+{len(counts) + 1}\s*=\s*(\d{{1,12}})", line := lines.next()
    ):
        counts.append(int(match[1]))
    if not 0 < len(counts) <= HIGHEST_ORDER + 1:
        lines.fail(f"the header must count from 1 to {HIGHEST_ORDER + 1:,} lengths of n-gram")

    sections = _sections(lines, line, counts)
    ids, odds, backoffs = next(sections)
    vocabulary, own_ids = _vocabulary(lines, settings, ours)
    level, backoffs = _unigrams(lines, (own_ids[ids], odds, backoffs), len(vocabulary))
    levels = [level]

    def arrange(rows: Rows) -> None:
        nonlocal backoffs
        translate(rows[0].ravel().data, own_ids.data)
        level, backoffs = _level(lines, rows, levels, backoffs)
        levels.append(level)

    with ThreadPoolExecutor(1) as pool:  # each length is put in order while the next is read
        list(reported("Arranging n-grams", in_pool(pool, arrange, sections, 2)))
    if len(levels) == 1:
        levels.append(_level(lines, lines.rows(2, 0), levels, np.ones_like(backoffs))[0])
    if summary.unlisted_words:  # the file has one word's share of <unk>, and our tables the whole
        for level in levels:
            level.probabilities[level.words == UNKNOWN] /= unknown_share(summary.unlisted_words)
    settings = settings._replace(order=len(levels) - 1)
    corpus = TextlessCorpus(settings, [Part(None, 1.0, ())], vocabulary, summary)
    return ModelContents(corpus, ngrams=[assemble(levels)])


def _sections(lines: _Lines, line: str, counts: list[int]) -> Iterator[Rows]:
    """Each length's rows. What follows them is checked first, as a wrong count explains most."""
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
    lines: _Lines, settings: Settings, ours: dict[str, Any]
) -> tuple[Vocabulary, Array]:
    """The words of the 1-grams, and the id of each of the interner's."""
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
            tokens = list(map(values.encode, values_of_words(tokens, ours.get("strings"))))
        elif ours:
            tokens = list(map(unescaped, tokens))
        stream, vocabulary = numbering.number_lists([tokens], settings.tokenizer)
    except (ValueError, TypeError, RecursionError):
        lines.fail("a word is not written as Markovia's comment says", at_line=False)
    reserved[reserved == FIRST_WORD] = stream[1:-1]
    return vocabulary, np.concatenate([np.zeros(FIRST_WORD, np.uint32), reserved])


def _unigrams(lines: _Lines, rows: Rows, size: int) -> tuple[Level, Array]:
    ids = rows[0].ravel()
    if np.bincount(ids).max() > 1:
        lines.fail("a 1-gram is listed twice", at_line=False)
    odds, backoffs = np.zeros(size, np.float32), np.ones(size, np.float32)
    odds[UNKNOWN] = _LEAST
    odds[ids], backoffs[ids] = rows[1:]
    odds[START] = 0
    return Level(np.arange(size, dtype=np.uint32), odds, ids[:0], backoffs[:0]), backoffs


def _level(lines: _Lines, rows: Rows, levels: list[Level], shorter: Array) -> tuple[Level, Array]:
    """The next level, and its back-offs. `shorter` has those of the level before."""
    ids = rows[0]
    # IRSTLM lists n-grams that run from one sentence into the next, which no score ever uses.
    usable = np.ones(len(ids), bool)
    for before, after in pairwise(ids.T):
        usable &= (before != END) & (after != START)
    ids, odds, backoffs = rows if usable.all() else (column[usable] for column in rows)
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
    return Level(keys.astype(np.uint32), odds[order], firsts, shorter), backoffs[order]
