"""How much memory there is to work in, and how much some data will take."""

from __future__ import annotations

import re
from typing import Any

from markovia.common.errors import OptionError
from markovia.common.memory import free_memory
from markovia.corpus.settings import Settings
from markovia.text.document import Document

LEAST = 256 << 20
RESERVE = 96 << 20  # for Python and the libraries
MOST_AT_ONCE = 16 << 30  # beyond it, positions would near 32 bits
WORST_PER_CHARACTER = 120
PER_DOCUMENT = 500
_SHARE_OF_AVAILABLE = 0.6


def parse(memory: object) -> int:
    """Bytes, from a number or from text such as `2G`."""
    match = re.fullmatch(r"(?i)\s*(\d+(?:\.\d+)?)\s*([kmgt]?)i?b?\s*", str(memory))
    size = match and int(float(match[1]) * 1024 ** " kmgt".index(match[2].lower() or " "))
    if not size or size < LEAST:
        raise OptionError(f"memory must be a size of 256M or more, such as 2G, not {memory!r}.")
    return size


def room_within(memory: object) -> int:
    return parse(memory) - RESERVE


def available() -> int:
    return max(LEAST, int(_SHARE_OF_AVAILABLE * free_memory()))


def cost(item: Any, settings: Settings) -> int:
    """The bytes that learning a document or a list of tokens takes at its peak, as measured."""
    per_token = 26 + 6 * min(settings.order, 10)
    if not isinstance(item, Document):
        return PER_DOCUMENT + len(item) * (per_token + 40)
    text = item.text if isinstance(item.text, str) else ""
    scale = 1.0
    if len(text) > 1 << 20:  # a sample from all over
        step = len(text) // 16
        sample = "".join(text[at : at + (1 << 15)] for at in range(0, len(text), step))
        text, scale = sample, len(text) / len(sample)
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    tokens = text.count(" ") + 3 * text.count("\n") + (size - len(text)) // 2
    if not settings.tokenizer.keeps_ascii_chunks:
        tokens = (
            tokens * 2 if settings.tokenizer.name in ("lexical", "terms") else tokens + len(text)
        )
    return PER_DOCUMENT + int(scale * (4 * size + per_token * tokens))


def characters_within(allowance: int, sample: str, settings: Settings) -> int:
    """How much text like the sample an allowance holds."""
    each = (cost(Document(sample), settings) - PER_DOCUMENT) / max(1, len(sample))
    return max(1, int(allowance / max(each, 8)))
