"""Cut a document's UTF-8 into the units that a chain learns, each from START to END.

Units are called sentences everywhere else, whatever `split` made them.
"""

import io
import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise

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
    data = plain_breaks(data)
    bodies = (
        gutenberg.bodies(data, stretch.in_book if stretch else None)
        if len(data) > _SHORTEST_DOWNLOAD
        else [(0, len(data))]
    )
    for lo, hi in bodies:
        if data.startswith(_BOM, lo):
            lo += len(_BOM)
        layout = Layout.PARAGRAPHS
        if split in (None, "sentence"):
            layout = stretch.layout if stretch else layout_of(data, lo, hi)
        split = split or _split_for(layout)
        body = data[lo:hi]
        sizes = _block_sizes(body, split, layout)
        if split == "sentence":
            sizes = _sentence_sizes(body, sizes, language)
        cuts = array("I", accumulate(sizes, initial=base + lo))
        first = len(spans)
        spans.frombytes(bytes(8 * len(cuts) - 8))
        spans[first::2] = cuts[:-1]
        spans[first + 1 :: 2] = cuts[1:]
    return split or "sentence"


def plain_breaks(data: bytes) -> bytes:
    """With every line break a line feed. No offset moves."""
    return data.replace(b"\r\n", b" \n").replace(b"\r", b"\n") if b"\r" in data else data


def last_break(data: bytes, split: str | None, layout: Layout, language: str | None) -> int:
    """The last place at which a cut changes no unit of a text that goes on, or 0.

    Sentences are only looked for given a `language`, and `data` must then begin with one.
    """
    split, data = split or _split_for(layout), plain_breaks(data.rstrip())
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


def _split_for(layout: Layout) -> str:
    return "line" if layout in (Layout.LIST, Layout.FEW_LINES) else "sentence"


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


def _sentence_sizes(body: bytes, blocks: Iterable[int], language: str) -> list[int]:
    unwrapped = body.replace(b"\n", b" ")
    sizes: list[int] = []
    for start, end in pairwise(accumulate(blocks, initial=0)):
        text, before = unwrapped[start:end].decode(), 0
        for stop in chain.from_iterable(_windows(text, language)):
            sentence = text[before:stop]
            # ‘Oh!’ said Alice.
            if not (_continues(text[stop : stop + 2]) and sentence.rstrip().endswith(_CLOSERS)):
                sizes.append(len(sentence.encode()))
                start, before = start + sizes[-1], stop
        sizes.append(end - start)  # the rest, so that nothing can fall between sentences
    return sizes
