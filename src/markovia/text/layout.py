"""Judge what a document's line breaks mean: wrapped prose, paragraphs, or the items of a list."""

from enum import Enum, auto
from itertools import chain, pairwise
from typing import AnyStr, NamedTuple

# The layout is judged from this many leading bytes, so streaming a text does not change the result.
JUDGED = 1 << 22
_SAMPLE = 6_000  # bytes in each sample of a long text
_PLACES = 4  # the number of samples
_TERMINATORS = tuple(".!?…。！？؟।:")
_CLOSERS = "\"'”’»)]」』）_*"
_PARAGRAPH = 500  # characters. A longer line is probably a paragraph, and not a post.


class Layout(Enum):
    WRAPPED = auto()  # prose in which a line break is a space
    PARAGRAPHS = auto()  # prose with a paragraph on each line
    LIST = auto()  # an item on each line
    FEW_LINES = auto()  # probably a list, but too short to be sure


class Body(NamedTuple):
    """A byte range of a document that is used for training, unlike Gutenberg's licence, say."""

    start: int
    end: int
    layout: Layout


def plain_breaks[AnyStr: (bytes, str)](text: AnyStr) -> AnyStr:
    """Write every line break as a line feed. CR LF becomes a space and LF, so no offset moves."""
    if isinstance(text, str):
        return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
    return text.replace(b"\r\n", b" \n").replace(b"\r", b"\n") if b"\r" in text else text


def count_line_breaks(text: str) -> int:
    """Count the line breaks, each of which is LF, CR or CR LF."""
    breaks = text.count("\n")
    if "\r" in text:
        breaks += text.count("\r") - text.count("\r\n")
    return breaks


def layout_of(data: bytes, lo: int, hi: int) -> Layout:
    """Judge the layout of `data[lo:hi]`, whose line breaks must be line feeds."""
    hi = min(hi, lo + JUDGED)
    lines = _sample_lines(data, lo, hi) if data.find(b"\n", lo, hi) >= 0 else []
    filled = [line for line in lines if line]
    if len(filled) <= 1:
        return Layout.PARAGRAPHS
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    if breaks and _is_wrapped(lines, filled, breaks):
        return Layout.WRAPPED
    size = _size(filled)
    ended = [line for line in filled if _ends_sentence(line) or _is_cut_prose(line)]
    # Paragraphs end as sentences do. They are also long, set apart by blank lines, or indented.
    if _size(ended) > 0.5 * size and (
        _size([line for line in filled if len(line) > _PARAGRAPH]) > 0.15 * size
        or len(breaks) < 0.5 * (len(filled) - 1)
        or sum(line[0].isspace() or line[0] in "「“—–" for line in filled) > 0.5 * len(filled)
    ):
        return Layout.PARAGRAPHS
    return Layout.LIST if len(filled) >= 8 else Layout.FEW_LINES


def _size(lines: list[str]) -> int:
    return len("".join(lines).encode())


def _sample_lines(data: bytes, lo: int, hi: int) -> list[str]:
    if hi - lo <= _PLACES * _SAMPLE:
        windows = [data[lo:hi]]
    else:
        stride = (hi - lo - _SAMPLE) // (_PLACES - 1)
        windows = [
            data[at : min(hi, max(at + _SAMPLE, data.find(b"\n", at + _SAMPLE, at + 4 * _SAMPLE)))]
            for at in range(lo, hi - _SAMPLE + 1, stride)
        ]
    # A window may cut a character in two.
    text = b"\n".join(chain.from_iterable(map(bytes.splitlines, windows)))
    return list(map(str.rstrip, text.decode(errors="ignore").split("\n")))


def _ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_TERMINATORS)


def _is_cut_prose(line: str) -> bool:
    """Whether a line is prose that fills nearly a whole sample, which may have cut off its end."""
    return len(line.encode()) > 0.9 * _SAMPLE and any(stop in line for stop in (". ", "。"))


def _is_wrapped(lines: list[str], filled: list[str], breaks: list[tuple[str, str]]) -> bool:
    """Whether the text is hard-wrapped prose, in which most lines break in mid-sentence.

    `filled` has the non-blank `lines`, and `breaks` has each pair of adjacent non-blank lines.
    """
    unfinished = [(line, after) for line, after in breaks if not _ends_sentence(line)]
    if len(unfinished) < 0.5 * len(breaks) or not any(map(_ends_sentence, filled)):
        return False
    width = sorted(map(len, filled))[int(0.9 * len(filled))]
    if 25 <= width <= 132 and len(breaks) >= 3:
        # A program breaks a line only where the next word would pass the margin.
        filling = [len(line) + len(after.split(None, 1)[0][:15]) for line, after in breaks]
        if sum(size >= 0.85 * width for size in filling) >= 0.7 * len(breaks):
            return True
    # In verse, and in prose that was wrapped by hand, paragraphs end with the end of a sentence.
    last_lines = [line for line, after in pairwise([*lines, ""]) if line and not after]
    if sum(map(_ends_sentence, last_lines)) < 0.6 * len(last_lines):
        return False
    if len(last_lines) >= max(3, len(filled) / 30):
        return True
    continued = sum(after.lstrip()[0].islower() for _, after in unfinished)
    return continued >= 0.5 * len(unfinished) and not filled[0].lstrip()[0].islower()
