"""Explain why no sentence was found: which constraint stood in the way, and what to change."""

from __future__ import annotations

from markovia.common.errors import GenerationError
from markovia.generation import constraints
from markovia.generation.request import Request
from markovia.generation.sampler import NoSentence
from markovia.kernels.constraints import PythonConstraint
from markovia.kernels.types import COPY, EXCLUDED, NOT_BLENDED, PHRASE_MISSING, UNMET

_ENDLESS = 1000  # tokens in a mean sentence; walks so long nearly always copy somewhere


def explain(failure: NoSentence, request: Request, setting: constraints.Setting) -> GenerationError:
    corpus, temperature = setting.corpus, request.rules.options.temperature
    order = corpus.settings.order
    # Each of these lists is empty where the request does not have what it describes.
    phrases = list(map(setting.phrases.describe, setting.phrases.required))
    sizes = _sizes(request)
    built = constraints.build_all(setting)
    others = [one.description for one in built if isinstance(one, PythonConstraint)]
    cooled = [f"temperature={temperature:g}"] if temperature < 1 else []
    lower_order = [f"--order {order - 1}"] if order > 1 else []

    wanted = "sentence"
    if failure.verdict == COPY:
        wanted = "new sentence"
        cause = (
            f"at order {order} {_every_walk(phrases + sizes + others + cooled)} repeats a training "
            f"sentence, or copies too much of one ({corpus.tokens:,} tokens learned)"
        )
        loosen = ["looser constraints"] if phrases or sizes or others else []
        remedies = [*lower_order, *loosen, "more text", "--allow-copies"]
        if corpus.longest <= 2 and corpus.settings.tokenizer.name == "word":
            remedies = ["--tokens char, which makes new words", "--allow-copies"]
        elif corpus.tokens > _ENDLESS * corpus.sentences and not request.length:
            remedies = ["--length 50, as the text has few sentence ends", "another --split"]
    elif failure.verdict == NOT_BLENDED:
        walks = _every_walk(phrases + sizes + others)
        cause = f"blend needs a phrase from each corpus, and {walks} misses one"
        remedies = [*lower_order, "corpora that share more phrases", "leaving blend out"]
    elif failure.verdict == PHRASE_MISSING:
        cause = f"no walk has {_listed(phrases + sizes + others, 'and')} together"
        remedies = ["fewer phrases", "more sentences", *lower_order]
    elif failure.verdict == UNMET:
        cause = f"{_every_walk(phrases + sizes)} misses {_listed(others, 'or')}"
        remedies = ["looser constraints", "more text", *lower_order]
    elif failure.verdict == EXCLUDED:
        cause = f"{_every_walk(phrases + sizes)} says something that exclude bans"
        remedies = ["excluding less", "more text"]
    elif sizes:
        cause = f"{_every_walk(phrases + cooled)} misses {_listed(sizes, 'or')}"
        remedies = ["wider limits", "fewer phrases"] if phrases else ["wider limits"]
    else:
        cause = f"{_every_walk(phrases + cooled)} runs on in a loop instead of ending"
        remedies = ["a larger max_tokens", "length"]
        if cooled:
            remedies.insert(0, "a higher temperature")
    finding = "is possible" if failure.proven else f"was found in {failure.steps:,} steps"
    return GenerationError(f"No {wanted} {finding}: {cause}.\nTry {_listed(remedies, 'or')}.")


def _sizes(request: Request) -> list[str]:
    sizes = request.limits.described()
    if request.length is not None:
        sizes.append(f"length={request.length}")
    if request.sentences != 1:
        sizes.append(f"sentences={request.sentences!r}")
    return sizes


def _every_walk(conditions: list[str]) -> str:
    return f"every walk with {_listed(conditions, 'and')}" if conditions else "every walk"


def _listed(items: list[str], conjunction: str) -> str:
    """Join items as in "a, b or c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
