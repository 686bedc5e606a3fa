"""A sentence must not contain any word or phrase that is listed in `exclude`."""

from markovia.generation.constraints import Setting
from markovia.kernels.phrase_matching import ExcludedPhrases


def build(setting: Setting) -> ExcludedPhrases | None:
    exclusion = setting.phrases.exclusion
    return ExcludedPhrases(exclusion.flat, memoryview(exclusion.bans)) if exclusion.bans else None
