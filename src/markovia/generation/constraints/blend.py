"""With `blend`, a sentence must use, from each corpus of a mix, a transition only it has."""

from markovia.generation.constraints import Setting
from markovia.kernels.borrowing import Blended


def build(setting: Setting) -> Blended | None:
    if not setting.rules.blend:
        return None
    corpus = setting.corpus
    return Blended(corpus.index, len(corpus.parts), corpus.settings.order)
