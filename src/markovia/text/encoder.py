"""Convert text to token ids.

The general path works for any tokenizer: call its `tokens`, and look each token up. The fast path
gives the same ids, but needs a `ChunkTokenizer`. There a compiled `Scanner` splits the text at
whitespace and looks the words up, and `tokens` is called only for those that it cannot handle.

This file encodes one text. `batch_encoding.py` encodes many, with NumPy, which is slow to import.
No other file knows about the fast path's rules.
"""

from __future__ import annotations

from markovia.kernels.token_ids import Interner, Scanner
from markovia.text.tokenizer_base import Tokenizer
from markovia.text.tokenizers import ChunkTokenizer


class Encoder:
    """Converts text to token ids by looking tokens up in `interner`. A missing token is UNKNOWN."""

    def __init__(self, tokenizer: Tokenizer, interner: Interner) -> None:
        self.tokenizer = tokenizer
        self.interner = interner
        self._chunked = tokenizer if isinstance(tokenizer, ChunkTokenizer) else None

    def ids(self, text: str) -> list[int]:
        return self.interner.look_up(self.tokenizer.tokens(text))

    def id_of_token(self, token: str) -> int:
        return self.interner.look_up([self.tokenizer.normalize(token)])[0]

    def new_scanner(self) -> Scanner | None:
        """Make a scanner with which a kernel can encode ASCII text, if the tokenizer allows one.

        A kernel that takes a scanner reports any text that it could not read. Use `ids` for that.
        """
        if not self._chunked or not self._chunked.ascii_rule:
            return None
        at_marks = self._chunked.ascii_rule == "marks"
        return Scanner(self.interner, False, at_marks, self._chunked.lowercase)

    def settled_tokens(self, opening: bytes) -> int:
        """Count the leading tokens of a text that cannot change, whatever follows its `opening`.

        `opening` must end with a whole word. The result is a lower bound: the number of words for a
        `ChunkTokenizer`, and 0 for any other.
        """
        return len(opening.split()) if self._chunked else 0
