"""Open a file or standard input, compressed or not, and turn its bytes into text."""

from __future__ import annotations

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any

from markovia.common.errors import InputError, OptionError

_COMPRESSIONS = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\x00": "lzma"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
HEAD = 1 << 22  # how many of a stream's first bytes are used to detect its encoding and format
_COMMONEST = "Windows-1252"  # the commonest of the encodings that came before UTF-8
_CLOSE = 0.95  # a guess with this fraction of the best guess's confidence counts as just as likely
_SURE = 0.9  # a guess with at least this confidence is never treated as a rival to the best one
_SLIGHT = 0.1  # if the best guess is less confident than this, _COMMONEST is a rival to it
_CONTROL = "[\x80-\x9f]"  # no text has these, so an encoding that gives them is not the right one
_BLOCK = 1 << 20
_LONGEST_LINE = 1 << 28  # characters
MOST_EXPANSION = 300  # real text shrinks about tenfold at most
FREE_EXPANSION = 1 << 26  # bytes that any file may unpack to, however small it is


def name_of(path: str) -> str:
    """Return the name to use in messages: the path itself, or "standard input" for `-`."""
    return "standard input" if path == "-" else path


class _Metered(io.RawIOBase):
    """A wrapper around a stream that counts the bytes read, to catch decompression bombs.

    If the stream is being decompressed, `packed` is the compressed stream behind it. Reading then
    raises an error once the output is far larger than the input.
    """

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
    """Refuse a decompression bomb: a small file that unpacks to a huge one."""
    if unpacked > FREE_EXPANSION + MOST_EXPANSION * packed:
        raise InputError(
            f"{name} unpacks to over {MOST_EXPANSION} times its size, which real text never does. "
            "If you trust it, unpack it yourself."
        )


@contextmanager
def opened(path: str, head: int = HEAD) -> Iterator[io.BufferedReader]:
    """Open a file (or standard input, for `-`) as bytes, decompressing gzip, bzip2 or xz.

    `head` is the size of the buffer, and so the most bytes that the stream's `peek()` can return.
    """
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
    """Guess the encoding of `data` with chardet. `name` is the file's name, for error messages.

    Raises `InputError` if the data is not text, or if a second encoding is about as likely and
    would give different text.
    """
    import chardet

    era = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
    guesses = chardet.detect_all(data, True, encoding_era=era, max_bytes=len(data) or 1)
    encoding = guesses[0]["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not a text file. Save or export it as plain text.")
    if encoding.lower().startswith(("ascii", "utf")):
        return encoding.replace("ascii", "utf-8")
    _refuse_damaged_utf8(data, name)
    text = data.decode(encoding, "replace")
    if text == data.decode(_COMMONEST, "replace"):
        return _COMMONEST  # it also covers curly quotes, which may appear later in the file
    # A few accents cannot tell similar encodings apart: `naïve` in one is `naļve` in another.
    best = guesses[0]["confidence"]
    close = [one["encoding"] for one in guesses if _CLOSE * best <= one["confidence"] < _SURE]
    for rival in filter(None, [_COMMONEST, *close] if best < _SLIGHT else close):
        other = data.decode(rival, "replace")
        if other != text and not re.search(_CONTROL, other):
            raise InputError(
                f"{name} is not UTF-8, and may be in {encoding} or in {rival}. "
                "Name the right one with --encoding."
            )
    return encoding


def _refuse_damaged_utf8(data: bytes, name: str) -> None:
    """Refuse UTF-8 with a few stray bytes, which chardet would take for another encoding.

    Text in other encodings seldom forms a valid multi-byte character of UTF-8 by chance.
    """
    text = data.decode("utf-8", "ignore")
    sound = len(text) - len(text.encode("ascii", "ignore"))
    broken = len(data.decode("utf-8", "replace")) - len(text)
    if (sound and broken <= max(sound, 5)) or data.startswith(codecs.BOM_UTF8):
        decode(data, "utf-8", name)  # its error gives the line


def check_encoding(encoding: str) -> None:
    """Raise `OptionError` unless this names a text encoding. A codec such as hex is not one."""
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        raise OptionError(f"There is no text encoding called {encoding!r}. Try utf-8.") from None


@contextmanager
def decoding(encoding: str, name: str, lines_before: int = 0) -> Iterator[None]:
    """Turn an error in decoding into an `InputError` that names the file and the line."""
    try:
        yield
    except UnicodeError as error:
        line = lines_before + 1
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}: not valid {encoding}. "
            "Mend that line, or name the right encoding with --encoding."
        ) from None


def decode(data: bytes, encoding: str | None, name: str) -> str:
    """Decode a whole file and drop its byte order mark. If `encoding` is None, detect it."""
    encoding = encoding or detect(data, name)
    with decoding(encoding, name):
        return data.decode(encoding).removeprefix("\ufeff")


def text_blocks(
    stream: io.BufferedReader, encoding: str, name: str, taken: bytes = b""
) -> Iterator[str]:
    """Yield a stream's text in blocks of whole lines, about a megabyte at a time.

    Line endings stay as they are. `taken` holds the bytes that were already read from the stream.
    """
    with decoding(encoding, name):
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), False)
    before = io.BytesIO(taken)
    del taken
    rest: list[str] = []  # the pieces of a line whose end has not come yet
    lines, more, is_first = 0, True, True
    while more:
        if not (block := before.read(_BLOCK)):
            before, block = io.BytesIO(), stream.read(_BLOCK)
        more = bool(block)
        with decoding(encoding, name, lines):
            text = decoder.decode(block, not more)
        if is_first:
            text, is_first = text.removeprefix("\ufeff"), False
        end = max(text.rfind("\n"), text.rfind("\r")) + 1 if more else len(text)
        if end or (any(rest) and not more):
            lines += text.count("\n")
            yield "".join([*rest, text[:end]])
            rest = []
        rest.append(text[end:])
        if sum(map(len, rest)) > _LONGEST_LINE:
            raise InputError(f"{name}, line {lines + 1}: over {_LONGEST_LINE:,} characters long.")
