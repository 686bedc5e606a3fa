"""Split a document into the sentences that a chain learns, each from START to END.

"Sentence" means whatever `split` makes, even if that is a line or a paragraph. A text is UTF-8
here, and a sentence is a span of its bytes, so that it can be traced to where it was written.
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
from markovia.text.layout import Body, Layout, layout_of, plain_breaks
from markovia.text.stretches import Stretch

SPLITS: tuple[str, ...] = get_args(Split)  # finest first; files and kernels use their indexes
BOM = b"\xef\xbb\xbf"

_LARGEST_DOCUMENT = 1 << 31  # bytes, since offsets have 32 bits
_WINDOW = 4000  # characters at a time, since sentencex's time grows with the square of their number
_CLOSERS = tuple("\"'”’»)」』")


def check_split(split: object) -> None:
    if split is not None and split not in SPLITS:
        raise OptionError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")


class Splitter(NamedTuple):
    """The settings for splitting texts into sentences. Training and scoring share them."""

    for_prose: str  # the split for a text that is laid out as prose
    for_lists: str  # the split for a list of items
    language: str
    layout: Layout | None = None  # By default, each text's layout is judged.

    def append_spans(
        self, data: bytes, base: int, spans: array[int], stretch: Stretch | None = None
    ) -> str:
        """Split `data` into sentences, and append each one's start and end offsets to `spans`.

        `base` is added to every offset. Pass `stretch` if `data` is one part of a long document.
        Return the name of the split that was used, such as "line".
        """
        if not stretch and not may_divide(data, self.for_prose):
            spans.extend((base, base + len(data)))
            return self.for_prose
        split, runs = self._runs(data, stretch)
        for start, sizes in runs:
            cuts = accumulate(sizes, initial=base + start)
            spans.extend(chain.from_iterable(pairwise(cuts)))
        return split

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Yield each sentence's start and end, for a caller that may need only the first few."""
        if not may_divide(data, self.for_prose):
            yield 0, len(data)
            return
        for start, sizes in self._runs(data, None)[1]:
            yield from pairwise(accumulate(sizes, initial=start))

    def _runs(
        self, data: bytes, stretch: Stretch | None
    ) -> tuple[str, list[tuple[int, Iterable[int]]]]:
        """Split `data`. Return the name of the split used, and a pair for each of its `bodies`.

        A pair is the body's start offset and the sizes of its sentences, in bytes.
        """
        data = plain_breaks(data)
        is_one_line = not stretch and b"\n" not in data and not data.startswith(BOM)
        if is_one_line and self.for_prose == "sentence":  # as most posts are
            return "sentence", [(0, _sentence_sizes(data, [len(data)], self.language))]
        bodies = stretch.bodies if stretch else self.bodies(data)
        split = self.split_for(main_layout(bodies))
        runs = []
        for lo, hi, layout in bodies:
            body = data[lo:hi]
            sizes = _block_sizes(body, split, layout)
            if not stretch and not may_divide(body, split):
                sizes = [len(body)]  # A document of just this text would be left whole too.
            elif split == "sentence":
                sizes = _sentence_sizes(body, sizes, self.language)
            runs.append((lo, sizes))
        return split, runs

    def bodies(self, data: bytes) -> list[Body]:
        """Find the byte ranges of `data` to train on, and the layout of each.

        They cover everything but Project Gutenberg's headers and footers, and a byte order mark.

        The line breaks must be line feeds, as after `plain_breaks`.
        """
        is_judged = self.for_prose == "sentence" or self.for_prose != self.for_lists
        is_judged = is_judged and may_divide(data, "line")  # A single line is a paragraph.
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
    """Make the splitter for `split`. None means to split prose by sentence and a list by line."""
    return Splitter(split or "sentence", split or "line", language)


def main_layout(bodies: list[Body]) -> Layout:
    """The layout of the largest body, which decides a document's split."""
    largest = max(bodies, key=lambda body: body.end - body.start, default=None)
    return largest.layout if largest else Layout.PARAGRAPHS


def may_divide(data: bytes, split: str) -> bool:
    """Test quickly whether a text might hold several sentences. If not, it needs no splitting."""
    return is_divisible(data, 0 if split == "sentence" else 1)


def last_break(data: bytes, split: str | None, layout: Layout, language: str | None) -> int:
    """Find the last offset at which an unfinished text can be cut without changing any sentence.

    The result is 0 if there is none. Without a `language`, only the ends of lines or paragraphs are
    tried. With one, so are the ends of sentences, and `data` must begin at the start of a sentence.
    """
    split = splitter_for(split, language or "").split_for(layout)
    data = plain_breaks(data.rstrip())
    last = sum(deque(_block_sizes(data, split, layout), 1))
    if split != "sentence" or language is None:
        return len(data) - last
    text = data[len(data) - last :].replace(b"\n", b" ").decode()
    starts = [
        end
        for *_, end in _sentence_ends(text, language)
        if end < len(text) - _WINDOW and not _continues(text[end : end + 2])
    ]
    return len(data) - last + len(text[: max(starts, default=0)].encode())


def split_text(text: str, split: str, language: str) -> list[str]:
    data = utf8(text, "the text")
    return [data[lo:hi].decode() for lo, hi in splitter_for(split, language).spans(data)]


def utf8(text: str, name: object) -> bytes:
    """Encode a text. If that fails, the error calls it `name`."""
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
    """Divide `body` into lines or paragraphs, which no sentence may span, and give their sizes.

    If `split` is "document", the whole body is one block.
    """
    if split == "document":
        return [len(body)]
    if split == "line" or (split == "sentence" and layout in (Layout.LIST, Layout.PARAGRAPHS)):
        return map(len, io.BytesIO(body))
    ends = [gap.end() for gap in re.finditer(rb"\n[ \t]*\n\s*", body)]
    return [end - start for start, end in pairwise([0, *ends, len(body)])]


def _continues(text: str) -> bool:
    """Whether a text seems to go on with the sentence before it, as `said Alice` would."""
    return text[:1].islower() or text.startswith(("と", "って"))


def _sentence_ends(text: str, language: str) -> Iterator[list[int]]:
    """Yield the offsets at which sentences end, as one list for each `_WINDOW` characters of text.

    A window's last sentence may be cut off, so the next window starts with it. The end of the
    text's final sentence is not yielded.
    """
    at, is_last = 0, False
    if not text.isascii():  # sentencex panics at a non-ASCII space between an initial and a dot
        text = re.sub(r"[^\S\0-\x7f](?=\.)", " ", text)
    while not is_last:
        is_last = len(text) - at <= _WINDOW
        whole = sentencex.segment(language, text[at : at + _WINDOW])[:-1]
        if any(whole):
            ends = list(accumulate(map(len, whole), initial=at))[1:]
            yield ends
            at = ends[-1]
        else:
            at += _WINDOW - 200  # Overlap, in case a sentence ended at the window's edge.


def _sentence_sizes(body: bytes, blocks: Iterable[int], language: str) -> Iterator[int]:
    """Yield the size in bytes of each sentence in `body`.

    `blocks` has the sizes of the body's lines or paragraphs, each of which is split separately.
    """
    unwrapped = body.replace(b"\n", b" ")
    for start, end in pairwise(accumulate(blocks, initial=0)):
        text, before = unwrapped[start:end].decode(), 0
        for stop in chain.from_iterable(_sentence_ends(text, language)):
            sentence = text[before:stop]
            # Keep a quotation with what follows it, as in: ‘Oh!’ said Alice.
            if not (_continues(text[stop : stop + 2]) and sentence.rstrip().endswith(_CLOSERS)):
                size = len(sentence.encode())
                yield size
                start, before = start + size, stop
        yield end - start  # the rest, so that nothing can fall between sentences
