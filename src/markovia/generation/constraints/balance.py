"""With `balanced`, a sentence's quotes and brackets must pair up.

If no such sentence is found, the samplers return an unbalanced one instead of failing.
"""

from markovia.generation.constraints import Setting
from markovia.kernels.balanced_marks import Balanced


def build(setting: Setting) -> Balanced | None:
    return Balanced() if setting.rules.balanced else None
