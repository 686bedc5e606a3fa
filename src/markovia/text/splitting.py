"""Cut a document's UTF-8 into the units that a chain learns, each from START to END.

Units are called sentences everywhere else, whatever `split` made them.
"""

import io
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, get_args

import sentencex

from markovia.common.errors import InputError, OptionError
from markovia.kernels.sentence_breaks import is_divisible
from markovia.options import Split
from markovia.text import gutenberg
from markovia.text.layout import Layout, layout_of, plain_breaks
from markovia.text.stretches import Stretch

SPLITS: tuple[str, ...] = get_args(Split)  # finest first; files and kernels use their indexes
BOM = b"\xef\xbb\xbf"

_LARGEST_DOCUMENT = 1 << 31  # bytes; offsets have 32 bits
_WINDOW = 4000  # characters; sentencex's time grows with the square of what it is given
_CLOSERS = tuple("\"'”’»)」』")


class Body(NamedTuple):
    """Some bytes of a document that are to be learned."""

    start: int
    end: int
    layout: Layout


def check_split(split: object) -> None:
    if split is not None and split not in SPLITS:
        raise OptionError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")


class Splitter(NamedTuple):
    """One way to cut texts. Learning and asking both go through it, so that they cut alike."""

    for_prose: str
    for_lists: str
    language: str
    layout: Layout | None = None  # what line breaks mean, if that is not to be judged

    def append_spans(
        self, data: bytes, base: int, spans: "array[int]", stretch: Stretch | None = None
    ) -> str:
        """Append each unit's start and end, plus `base`, to `spans`. Gives the split used."""
        if not stretch and not may_divide(data, self.for_prose):
            spans.extend((base, base + len(data)))
            return self.for_prose
        split, runs = self._runs(data, stretch)
        for start, sizes in runs:
            cuts = array("I", accumulate(sizes, initial=base + start))
            first = len(spans)
            spans.frombytes(bytes(8 * len(cuts) - 8))
            spans[first::2] = cuts[:-1]
            spans[first + 1 :: 2] = cuts[1:]
        return split

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """The same starts and ends, for a caller that may need only the first few."""
        if not may_divide(data, self.for_prose):
            yield 0, len(data)
            return
        for start, sizes in self._runs(data, None)[1]:
            yield from pairwise(accumulate(sizes, initial=start))

    def _runs(
        self, data: bytes, stretch: Stretch | None
    ) -> tuple[str, list[tuple[int, Iterable[int]]]]:
        """The split; and for each body of text, where it starts and the sizes of its units."""
        data = plain_breaks(data)
        is_one_line = not stretch and b"\n" not in data and not data.startswith(BOM)
        if is_one_line and self.for_prose == "sentence":  # as most posts are
            return "sentence", [(0, _sentence_sizes(data, [len(data)], self.language))]
        if stretch:
            bodies = [Body(lo, hi, stretch.layout) for lo, hi in stretch.bodies]
        else:
            bodies = self.bodies(data)
        split = self.split_for(main_layout(bodies))
        runs = []
        for lo, hi, layout in bodies:
            body = data[lo:hi]
            sizes = _block_sizes(body, split, layout)
            if not stretch and not may_divide(body, split):
                sizes = [len(body)]  # as if it stood alone
            elif split == "sentence":
                sizes = _sentence_sizes(body, sizes, self.language)
            runs.append((lo, sizes))
        return split, runs

    def bodies(self, data: bytes) -> list[Body]:
        """All but Gutenberg's headers and footers and a byte order mark. Breaks must be plain."""
        is_judged = self.for_prose == "sentence" or self.for_prose != self.for_lists
        is_judged = is_judged and may_divide(data, "line")  # a single line is a paragraph
        found = []
        for lo, hi in gutenberg.bodies(data):
            if data.startswith(BOM, lo):
                lo += len(BOM)
            layout = self.layout or (layout_of(data, lo, hi) if is_judged else Layout.PARAGRAPHS)
            found.append(Body(lo, hi, layout))
        return found

    def split_for(self, layout: Layout) -> str:
        return self.for_lists if layout in (Layout.LIST, Layout.FEW_LINES) else self.for_prose


@cache
def splitter_for(split: str | None, language: str) -> Splitter:
    """Without a split, prose goes by sentence and a list by line."""
    return Splitter(split or "sentence", split or "line", language)


def main_layout(bodies: list[Body]) -> Layout:
    """The layout of the largest body, which decides a document's split."""
    if len(bodies) == 1:
        return bodies[0].layout
    largest = max(bodies, key=lambda body: body.end - body.start, default=None)
    return largest.layout if largest else Layout.PARAGRAPHS


def may_divide(data: bytes, split: str) -> bool:
    """A quick look, which is false for most texts that are one unit as they stand."""
    return is_divisible(data, 0 if split == "sentence" else 1)


def last_break(data: bytes, split: str | None, layout: Layout, language: str | None) -> int:
    """The last place at which a cut changes no unit of a text that goes on, or 0.

    Sentences are only looked for given a `language`, and `data` must then begin with one.
    """
    split = splitter_for(split, language or "").split_for(layout)
    data = plain_breaks(data.rstrip())
    last = sum(deque(_block_sizes(data, split, layout), 1))
    if split != "sentence" or language is None:
        return len(data) - last
    text = data[len(data) - last :].replace(b"\n", b" ").decode()
    starts = [
        end
        for *_, end in _windows(text, language)
        if end < len(text) - _WINDOW and not _continues(text[end : end + 2])
    ]
    return len(data) - last + len(text[: max(starts, default=0)].encode())


def split_text(text: str, split: str, language: str) -> list[str]:
    data = utf8(text, "the text")
    return [data[lo:hi].decode() for lo, hi in splitter_for(split, language).spans(data)]


def utf8(text: str, name: object) -> bytes:
    if not isinstance(text, str):
        raise InputError(f"The text of {name} must be a str, not {type(text).__name__}.")
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"Character {error.start} of {name} is half of a surrogate pair, which is not text. "
            "Decode it again with the right encoding."
        ) from None
    if len(data) > _LARGEST_DOCUMENT:
        raise InputError(f"Split {name}: it is over 2 GiB, the limit for one document.")
    return data


def _block_sizes(body: bytes, split: str, layout: Layout) -> Iterable[int]:
    """Of the lines or paragraphs that no unit runs out of."""
    if split == "document":
        return [len(body)]
    if split == "line" or (split == "sentence" and layout in (Layout.LIST, Layout.PARAGRAPHS)):
        return map(len, io.BytesIO(body))
    ends = [gap.end() for gap in re.finditer(rb"\n[ \t]*\n\s*", body)]
    return [end - start for start, end in pairwise([0, *ends, len(body)])]


def _continues(text: str) -> bool:
    return text[:1].islower() or text.startswith(("と", "って"))


def _windows(text: str, language: str) -> Iterator[list[int]]:
    """The sentences' ends, a window at a time. Each window's last sentence is left to the next."""
    at, is_last = 0, False
    if not text.isascii():  # sentencex panics at a wide space between an initial and its stop
        text = re.sub(r"[^\S\0-\x7f](?=\.)", " ", text)
    while not is_last:
        is_last = len(text) - at <= _WINDOW
        whole = sentencex.segment(language, text[at : at + _WINDOW])[:-1]
        if any(whole):
            yield (ends := list(accumulate(map(len, whole), initial=at))[1:])
        at = ends[-1] if any(whole) else at + _WINDOW - 200


def _sentence_sizes(body: bytes, blocks: Iterable[int], language: str) -> Iterator[int]:
    unwrapped = body.replace(b"\n", b" ")
    for start, end in pairwise(accumulate(blocks, initial=0)):
        text, before = unwrapped[start:end].decode(), 0
        for stop in chain.from_iterable(_windows(text, language)):
            sentence = text[before:stop]
            # ‘Oh!’ said Alice.
            if not (_continues(text[stop : stop + 2]) and sentence.rstrip().endswith(_CLOSERS)):
                size = len(sentence.encode())
                yield size
                start, before = start + size, stop
        yield end - start  # the rest, so that nothing can fall between sentences
