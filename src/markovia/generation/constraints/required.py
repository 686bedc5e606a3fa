"""A sentence must begin with `start`, include each phrase of `contains`, and finish with `end`."""

from markovia.generation.constraints import Setting
from markovia.kernels.phrase_matching import RequiredPhrases


def build(setting: Setting) -> RequiredPhrases | None:
    places = bytes(phrase.place for phrase in setting.phrases.required)
    return RequiredPhrases(setting.phrases.flat, memoryview(places)) if places else None
