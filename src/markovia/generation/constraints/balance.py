"""With `balanced`, the quotes and brackets of a sentence must pair up, where any sentence's do."""

from markovia.generation.constraints import Setting
from markovia.kernels.balanced_marks import Balanced


def build(setting: Setting) -> Balanced | None:
    return Balanced() if setting.rules.balanced else None
