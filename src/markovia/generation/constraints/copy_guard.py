"""A sentence must not copy too much of a training sentence, unless `allow_copies` is set."""

from markovia.generation.constraints import Setting
from markovia.kernels.borrowing import NotACopy


def build(setting: Setting) -> NotACopy | None:
    return NotACopy(setting.corpus.guard) if setting.rules.guarded else None
