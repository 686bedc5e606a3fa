"""Estimate how often generated sentences copy the training text, to help choose an order."""

from markovia.generation.generator import Generator
from markovia.kernels.types import END
from markovia.ngram.contents import ModelContents

_WALKS = 1000
_MOST_WALKED = 2_000_000  # tokens


def copy_rate(contents: ModelContents) -> float:
    """Generate up to 1,000 sentences with a fixed seed, and return the share that are copies."""
    corpus = contents.corpus
    walks = max(5, min(_WALKS, _MOST_WALKED * corpus.sentences // corpus.tokens))
    plan = Generator(contents).plan({"allow_copies": True, "balanced": False})
    sentences = ([END, *sample._ids()[1:]] for sample in plan.batch(0, 0, walks))
    return sum(corpus.finder.is_copy(corpus.guard, ids) for ids in sentences) / walks
