"""Write a post that is new, pings nobody and fits every target."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, NamedTuple

from markovia import GenerationError, Model, OptionError, Sample
from markovia.bot.config import Config
from markovia.bot.log import Log
from markovia.views import story

_MENTION = re.compile(r"(?<![A-Za-z0-9])[@＠]\w|[@＠](everyone|here)|<@")
_TRIES = (1, 10, 100, 1000)
_REMEDIES = {
    "was posted before": "Add sources, or lower the order.",
    "mentions someone": "Set strip_mentions = true for the sources.",
    "is too long for a target": "Lower max_chars.",
    "has a link, for which X charges more": "Set strip_links = true for the sources.",
}
_REPEATS, _MENTIONS, _OVERFLOWS, _COSTS = _REMEDIES


class Draft(NamedTuple):
    number: int
    text: str
    story: story.Story
    bodies: dict[str, str]  # what each target is sent


def compose(config: Config, model: Model, log: Log) -> Draft:
    if model._corpus.is_private and not config.allow_private:
        raise OptionError(
            "The sources hold private messages, and a post may give their words away. If everyone "
            f"who wrote them agrees, set allow_private = true in {config.path}."
        )
    if not model._corpus.has_text and not config.generate.get("allow_copies"):
        raise OptionError(
            "A source is a model without its text, so no post can be checked for copying. "
            f"To post all the same, set allow_copies = true in {config.path}."
        )
    number = log.size() + 1
    link = config.address and config.link(number)
    options: Any = config.generate | {"exclude": config.banned}
    rooms = [target.room(config.content_warning, link) for target in config.targets]
    if rooms:
        options["max_chars"] = max(1, min(*rooms, options.get("max_chars", max(rooms))))

    faults: Counter[str] = Counter()
    for count in _TRIES:
        for sample in model.generate_many(count, **options):
            bodies = {
                one: one.body(sample.text, config.content_warning, link) for one in config.targets
            }
            if log.holds(sample.text):
                faults[_REPEATS] += 1
            elif _MENTION.search(sample.text):
                faults[_MENTIONS] += 1
            elif not all(one.fits(body, config.content_warning) for one, body in bodies.items()):
                faults[_OVERFLOWS] += 1
            elif any(one.is_costly(sample.text) for one in config.targets):
                faults[_COSTS] += 1
            else:
                told = _story(config, model, sample) | {"of_private": model._corpus.is_private}
                named = {target.name: body for target, body in bodies.items()}
                return Draft(number, sample.text, told, named)
    [(fault, _)] = faults.most_common(1)
    raise GenerationError(
        f"No post was found in {sum(_TRIES):,} tries: most often it {fault}. {_REMEDIES[fault]}"
    )


def _story(config: Config, model: Model, sample: Sample) -> story.Story:
    if not model._corpus.has_text:
        return story.without_sources(sample.text)
    told = story.of_trace(sample.trace(), config.show_private, keys=True)
    return told | {"shows_private": config.show_private and model._corpus.is_private}
