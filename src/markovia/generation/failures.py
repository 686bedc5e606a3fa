"""Say which rule stood in the way, and what to change."""

from __future__ import annotations

from markovia.common.errors import GenerationError
from markovia.generation import phrases
from markovia.generation.request import Request
from markovia.generation.sampler import NoSentence
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.types import COPY, EXCLUDED, NOT_BLENDED, PHRASE_MISSING

_ENDLESS = 1000  # tokens in a mean sentence; walks so long nearly always copy somewhere


def explain(stuck: NoSentence, walk_index: WalkIndex, request: Request) -> GenerationError:
    rules = request.rules
    order = walk_index.corpus.settings.order
    wanted = [phrases.describe(walk_index, *phrase) for phrase in phrases.required(rules)]
    sizes = request.limits.described()
    sizes += [f"length={request.length}"] * (request.length is not None)
    sizes += [f"sentences={request.sentences!r}"] * (request.sentences != 1)
    tempered = [f"temperature={rules.options.temperature:g}"] * (rules.options.temperature < 1)
    lower_order = [f"--order {order - 1}"] * (order > 1)

    def every_walk(*conditions: str) -> str:
        return "every walk" + (f" with {_listed(list(conditions), 'and')}" if conditions else "")

    kind = "sentence"
    if stuck.verdict == COPY:
        kind = "new sentence"
        cause = (
            f"at order {order} {every_walk(*wanted, *sizes, *tempered)} repeats a training "
            f"sentence, or copies too much of one ({walk_index.corpus.tokens:,} tokens learned)"
        )
        remedies = [
            *lower_order,
            *["looser constraints"] * bool(wanted or sizes),
            "more text",
            "--allow-copies",
        ]
        if walk_index.corpus.longest <= 2 and walk_index.corpus.settings.tokenizer.name == "word":
            remedies = ["--tokens char, which makes new words", "--allow-copies"]
        elif (
            walk_index.corpus.tokens > _ENDLESS * walk_index.corpus.sentences and not request.length
        ):
            remedies = ["--length 50, as the text has few sentence ends", "another --split"]
    elif stuck.verdict == NOT_BLENDED:
        cause = (
            f"blend needs a phrase from each corpus, and {every_walk(*wanted, *sizes)} misses one"
        )
        remedies = [*lower_order, "corpora that share more phrases", "leaving blend out"]
    elif stuck.verdict == PHRASE_MISSING:
        cause = f"no walk has {_listed(wanted + sizes, 'and')} together"
        remedies = ["fewer phrases", "more sentences", *lower_order]
    elif stuck.verdict == EXCLUDED:
        cause = f"{every_walk(*wanted, *sizes)} says something that exclude bans"
        remedies = ["excluding less", "more text"]
    elif sizes:
        cause = f"{every_walk(*wanted, *tempered)} misses {_listed(sizes, 'or')}"
        remedies = ["wider limits", *["fewer phrases"] * bool(wanted)]
    else:
        cause = f"{every_walk(*wanted, *tempered)} runs on in a loop instead of ending"
        remedies = [*["a higher temperature"] * bool(tempered), "a larger max_tokens", "length"]
    finding = "is possible" if stuck.proven else f"was found in {stuck.steps:,} steps"
    return GenerationError(f"No {kind} {finding}: {cause}.\nTry {_listed(remedies, 'or')}.")


def _listed(items: list[str], conjunction: str) -> str:
    return (
        f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
    )
