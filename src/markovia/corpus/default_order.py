"""Choose the order for a model whose user gave none."""

from __future__ import annotations

from collections.abc import Iterable

from markovia.corpus.corpus import Corpus
from markovia.corpus.settings import USUAL_ORDER
from markovia.corpus.shard import Shard

_SHORTEST_SENTENCES = 10  # tokens on average; a list of names needs a low order to give new ones


def at_default_order(corpus: Corpus, shards: Iterable[Shard] | None = None) -> Corpus:
    """Give a corpus the order that suits its text, unless its user chose one.

    The order is 2, unless most tokens are characters of a script such as Chinese or Japanese. Two
    of those are less than a word of context. So the order is then 4, or 3 for a small text, in
    which few longer phrases occur twice.

    `shards` may open the corpus's shards one at a time, to save memory.
    """
    if not corpus.settings.order_is_default:
        return corpus
    order = USUAL_ORDER
    is_unspaced = 2 * sum(one.unspaced_tokens for one in shards or corpus.shards) > corpus.tokens
    if is_unspaced and corpus.tokens >= max(500, _SHORTEST_SENTENCES * corpus.sentences):
        order = 4 if corpus.tokens >= 20_000 else 3
    if order == corpus.settings.order:
        return corpus
    return Corpus(corpus.settings._replace(order=order), corpus.parts)
