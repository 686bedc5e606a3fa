"""Open a file or standard input, compressed or not, and turn its bytes into text."""

from __future__ import annotations

import codecs
import io
import math
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any

from markovia.common.errors import InputError

_COMPRESSIONS = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\x00": "lzma"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
HEAD = 1 << 22  # bytes by which a stream is judged
_SURE = 0.4  # the confidence from which chardet's best guess is seldom wrong
_SLIGHT = 0.1  # and the one below which it shows nothing
_COMMONEST = "Windows-1252"
_CONTROL = "[\x80-\x9f]"  # no text has these, so an encoding that gives them is not the right one
_BLOCK = 1 << 20
_LONGEST_LINE = 1 << 28  # characters
MOST_EXPANSION = 300  # real text shrinks about tenfold at most
FREE_EXPANSION = 1 << 26  # bytes that may come from any amount


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


class _Metered(io.RawIOBase):
    """Counts what is read. If it is unpacked from `packed`, it may not outgrow that without end."""

    def __init__(self, stream: IO[bytes], name: str, packed: _Metered | None = None) -> None:
        self._stream, self._name, self._packed = stream, name, packed
        self.size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(memoryview(buffer)[:HEAD])  # type: ignore[attr-defined]
        self.size += size
        if self._packed:
            check_expansion(self._name, self._packed.size, self.size)
        return size


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREE_EXPANSION + MOST_EXPANSION * packed:
        raise InputError(
            f"{name} unpacks to over {MOST_EXPANSION} times its size, which real text never does. "
            "If you trust it, unpack it yourself."
        )


@contextmanager
def opened(path: str, head: int = HEAD) -> Iterator[io.BufferedReader]:
    """A file's unpacked bytes. `peek` gives the first `head` of them."""
    name = name_of(path)
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: PTH123
            stream: Any = io.BufferedReader(file, head)
            stack.callback(stream.detach)
            opening = stream.peek()[:10]
            for magic, module in _COMPRESSIONS.items():
                if opening.startswith(magic):
                    packed = _Metered(stream, name)
                    unpacked = stack.enter_context(import_module(module).open(packed))
                    yield io.BufferedReader(_Metered(unpacked, name, packed), head)
                    return
            yield stream
    except BrokenPipeError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from error
        if isinstance(error, OSError | EOFError) or type(error).__module__ in ("zlib", "_lzma"):
            raise damaged(name, error) from error
        raise


def damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is cut off or damaged: {error}. Download or copy it again.")


def buffered(stream: Any) -> io.BufferedReader:
    return io.BufferedReader(stream, HEAD)


def detect(data: bytes, name: str) -> str:
    """The encoding that chardet finds. Where that may be wrong, the file is refused."""
    import chardet

    era = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
    guesses = chardet.detect_all(data, True, encoding_era=era, max_bytes=len(data) or 1)
    encoding = guesses[0]["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not a text file. Save or export it as plain text.")
    if encoding != "ascii" and not encoding.lower().startswith("utf"):
        _refuse_damaged_utf8(data, name)
        if data.decode(encoding, "replace") == data.decode(_COMMONEST, "replace"):
            encoding = _COMMONEST  # it also has the curly quotes that may come after the head
        _refuse_close_guesses(data, encoding, guesses, name)
    return "utf-8" if encoding == "ascii" else encoding


def _refuse_damaged_utf8(data: bytes, name: str) -> None:
    """Other encodings form UTF-8's longer characters only by chance, so seldom."""
    text = data.decode("utf-8", "ignore")
    sound = len(text) - len(text.encode("ascii", "ignore"))
    broken = len(data.decode("utf-8", "replace")) - len(text)
    if (sound and broken <= max(sound, 5)) or data.startswith(codecs.BOM_UTF8):
        decode(data, "utf-8", name)  # its error gives the line


def _refuse_close_guesses(data: bytes, best: str, guesses: list[Any], name: str) -> None:
    """A few accents cannot tell similar encodings apart: `naïve` is `naļve` in another."""
    score = guesses[0]["confidence"]
    for guess in guesses[1:]:
        rival = guess["encoding"]
        if not rival or guess["confidence"] < score * _closeness(best, rival, score):
            continue
        text = data.decode(rival, "replace")
        if text != data.decode(best, "replace") and not re.search(_CONTROL, text):
            raise InputError(
                f"{name} is not UTF-8, and may be in {best} or in {rival}. "
                "Name the right one with --encoding."
            )


def _closeness(best: str, rival: str, score: float) -> float:
    """The share of the best guess's confidence from which a rival raises a doubt."""
    is_sure = score >= _SURE
    if rival == _COMMONEST and not is_sure:
        return 0.3 if score >= _SLIGHT else 0
    if rival == _COMMONEST or (best, rival) == (_COMMONEST, "iso8859-15"):  # ½ in one is œ
        return 0.95
    is_rare = best == _COMMONEST and not rival.startswith("Windows")  # these tie on one accent
    return math.inf if is_sure or is_rare else 0.9


@contextmanager
def decoding(encoding: str, name: str, lines_before: int = 0) -> Iterator[None]:
    try:
        "".encode(encoding)  # fails for codecs that are not of text
        yield
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}. Try utf-8.") from None
    except UnicodeError as error:
        line = lines_before + 1
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}: not valid {encoding}. "
            "Mend that line, or name the right encoding with --encoding."
        ) from None


def sniff(stream: io.BufferedReader, encoding: str | None, name: str) -> tuple[str, str]:
    """A stream's encoding, unless that is given, and its first text. It stays unread."""
    encoding = encoding or detect(stream.peek(), name)
    with decoding(encoding, name):
        decoder = codecs.getincrementaldecoder(encoding)()
        return encoding, decoder.decode(stream.peek()[: 1 << 18]).lstrip("\ufeff")


def decode(data: bytes, encoding: str | None, name: str) -> str:
    encoding = encoding or detect(data, name)
    with decoding(encoding, name):
        return data.decode(encoding).removeprefix("\ufeff")


def text_blocks(
    stream: io.BufferedReader, encoding: str, name: str, taken: bytes = b""
) -> Iterator[str]:
    """A stream of any size as it is written, in whole lines, about a megabyte at a time.

    `taken` is what has been read of it already.
    """
    with decoding(encoding, name):
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), False)
    before = io.BytesIO(taken)
    del taken
    rest: list[str] = []  # of a line
    lines, more, is_first = 0, True, True
    while more:
        if not (block := before.read(_BLOCK)):
            before, block = io.BytesIO(), stream.read(_BLOCK)
        more = bool(block)
        with decoding(encoding, name, lines):
            text = decoder.decode(block, not more)
        text, is_first = text.removeprefix("\ufeff" * is_first), False
        end = max(text.rfind("\n"), text.rfind("\r")) + 1 if more else len(text)
        if end or (any(rest) and not more):
            lines += text.count("\n")
            yield "".join([*rest, text[:end]])
            rest = []
        rest.append(text[end:])
        if sum(map(len, rest)) > _LONGEST_LINE:
            raise InputError(f"{name}, line {lines + 1}: over {_LONGEST_LINE:,} characters long.")


def line_batches(stream: io.BufferedReader, encoding: str, name: str) -> Iterator[list[str]]:
    """Likewise, as lists of lines without their endings."""
    for block in text_blocks(stream, encoding, name):
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        lines = block.split("\n")
        yield lines if lines[-1] else lines[:-1]
