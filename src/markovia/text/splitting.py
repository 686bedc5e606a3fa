"""Cut a document's UTF-8 into the units that a chain learns, each from START to END.

Units are called sentences everywhere else, whatever `split` made them.
"""

import io
import re
from array import array
from collections.abc import Iterable
from itertools import accumulate, pairwise

import sentencex

from markovia.errors import InputError, OptionError
from markovia.kernels.dividing import is_divisible
from markovia.text import gutenberg
from markovia.text.layout import Layout, layout_of
from markovia.text.stretches import Stretch

SPLITS = ("sentence", "line", "paragraph", "document")

_LARGEST_DOCUMENT = 1 << 31  # bytes; offsets have 32 bits
_BOM = b"\xef\xbb\xbf"
_SHORTEST_DOWNLOAD = 80  # bytes: no shorter text holds Gutenberg's markers
_SHORT = 500  # bytes: a post, which is often a single sentence
_WINDOW = 4000  # characters; sentencex's time grows with the square of what it is given
_CLOSERS = tuple("\"'”’»)」』")


def check_split(split: object) -> None:
    if split is not None and split not in SPLITS:
        raise OptionError(f"split must be one of {', '.join(SPLITS)}, not {split!r}.")


def cut(
    data: bytes,
    split: str | None,
    language: str,
    base: int,
    spans: "array[int]",
    stretch: Stretch | None = None,
) -> str:
    """Append each unit's start and end, plus `base`, to `spans`. Gives the split that was used."""
    if (
        len(data) <= _SHORT
        and not stretch
        and not is_divisible(data, split in ("line", "paragraph"))
    ):
        spans.extend((base, base + len(data)))
        return split or "sentence"
    if b"\r" in data:
        data = data.replace(b"\r\n", b" \n").replace(b"\r", b"\n")  # no offset moves
    bodies = (
        gutenberg.bodies(data, stretch.in_book if stretch else None)
        if len(data) > _SHORTEST_DOWNLOAD
        else [(0, len(data))]
    )
    for lo, hi in bodies:
        if data.startswith(_BOM, lo):
            lo += len(_BOM)
        layout = Layout.PARAGRAPHS
        if split in (None, "sentence") and b"\n" in data:
            layout = stretch.layout if stretch else layout_of(data, lo, hi)
        if split is None:
            split = "line" if layout in (Layout.LIST, Layout.FEW_LINES) else "sentence"
        body = data[lo:hi]
        sizes: Iterable[int]
        if split == "document":
            sizes = [len(body)]
        elif split == "line":
            sizes = _line_sizes(body)
        elif split == "paragraph":
            sizes = _paragraph_sizes(body)
        else:
            unwrap = layout in (Layout.WRAPPED, Layout.FEW_LINES)
            blocks = _paragraph_sizes(body) if unwrap else _line_sizes(body)
            sizes = _sentence_sizes(body, blocks, language)
        cuts = array("I", accumulate(sizes, initial=base + lo))
        first = len(spans)
        spans.frombytes(bytes(8 * len(cuts) - 8))
        spans[first::2] = cuts[:-1]
        spans[first + 1 :: 2] = cuts[1:]
    return split or "sentence"


def split_text(text: str, split: str, language: str) -> list[str]:
    data = utf8(text, "the text")
    spans = array("I")
    cut(data, split, language, 0, spans)
    return [data[start:end].decode() for start, end in zip(spans[::2], spans[1::2], strict=True)]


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


def _line_sizes(body: bytes) -> Iterable[int]:
    return map(len, io.BytesIO(body))


def _paragraph_sizes(body: bytes) -> list[int]:
    ends = [gap.end() for gap in re.finditer(rb"\n[ \t]*\n\s*", body)]
    return [end - start for start, end in pairwise([0, *ends, len(body)])]


def _continues(text: str) -> bool:
    return text[:1].islower() or text.startswith(("と", "って"))


def _sentences(text: str, language: str) -> list[str]:
    found: list[str] = []
    start = at = 0  # of the open sentence, and of the window
    while len(text) - at > _WINDOW:
        whole = sentencex.segment(language, text[at : at + _WINDOW])[:-1]
        for sentence in whole:
            at += len(sentence)
            found.append(text[start:at])
            start = at
        at += 0 if any(whole) else _WINDOW - 200
    first, *others = sentencex.segment(language, text[at:]) or [""]
    return [*found, text[start:at] + first, *others]


def _sentence_sizes(body: bytes, blocks: Iterable[int], language: str) -> list[int]:
    unwrapped = body.replace(b"\n", b" ")
    sizes: list[int] = []
    for start, end in pairwise(accumulate(blocks, initial=0)):
        sentences = _sentences(unwrapped[start:end].decode(), language)
        size = 0
        for sentence, following in pairwise(sentences):
            size += len(sentence.encode())
            # ‘Oh!’ said Alice.
            if not (sentence.rstrip().endswith(_CLOSERS) and _continues(following)):
                sizes.append(size)
                start, size = start + size, 0
        sizes.append(end - start)  # the rest, so that nothing can fall between sentences
    return sizes
