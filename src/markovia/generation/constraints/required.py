"""A sentence must say the phrases of `start`, `contains` and `end`, each in its place."""

from markovia.generation.constraints import Setting
from markovia.kernels.phrase_matching import RequiredPhrases


def build(setting: Setting) -> RequiredPhrases | None:
    places = bytes(phrase.place for phrase in setting.phrases.required)
    return RequiredPhrases(setting.phrases.flat, memoryview(places)) if places else None
