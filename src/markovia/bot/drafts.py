"""Write a post that is new, pings nobody, gives nobody away and fits every target."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from markovia import GenerationError, Model, OptionError, Sample, Trace
from markovia.bot import moderation
from markovia.bot.config import Config
from markovia.bot.log import Delivery, Log
from markovia.views import story

_TRIES = (1, 10, 100, 1000)
_REPEATS = "was posted before"
_TOO_LONG = "is too long for a target"
_REMEDIES = {
    _REPEATS: "Add sources, or lower the order.",
    _TOO_LONG: "Lower max_chars.",
    moderation.MENTIONS: "Set strip_mentions = true for the sources.",
    moderation.COSTS_MORE: "Set strip_links = true for the sources.",
    moderation.HAS_CONTACT: "Take those out of the sources.",
    moderation.IS_BANNED: "Add sources, or ban fewer words.",
}


class Draft(NamedTuple):
    """A post as `Log.record` takes it."""

    number: int
    story: story.Story
    text: str
    warning: str
    public: bool
    deliveries: list[Delivery]


def compose(config: Config, model: Model | None, log: Log) -> Draft:
    if model is None:
        raise GenerationError(f"All the text has been forgotten. Add sources in {config.path}.")
    _check_consent(config, model)
    number = log.size() + 1
    link = config.link(number) if config.is_public else ""
    warning = config.content_warning
    options: Any = config.generate | {"exclude": config.excluded}
    if config.targets:
        options["max_chars"] = _most_characters(config, link)

    faults: Counter[str] = Counter()
    for count in _TRIES:
        for sample in model.generate_many(count, **options):
            if fault := _fault_of(config, log, sample.text, link):
                faults[fault] += 1
                continue
            story_ = _story(config, model, sample)
            if moderation.borrows_contact(story_):
                faults[moderation.HAS_CONTACT] += 1
                continue
            deliveries = [
                Delivery(
                    number,
                    target.name,
                    target.body(sample.text, warning, link),
                    service=target.service,
                    visibility=target.visibility,
                )
                for target in config.targets
            ]
            return Draft(number, story_, sample.text, warning, config.is_public, deliveries)
    [(fault, _)] = faults.most_common(1)
    raise GenerationError(
        f"No post was found in {sum(_TRIES):,} tries: most often it {fault}. {_REMEDIES[fault]}"
    )


def _check_consent(config: Config, model: Model) -> None:
    if model.is_private and not config.allow_private:
        raise OptionError(
            "The sources hold private messages, and a post may give their words away. If everyone "
            f"who wrote them agrees, set allow_private = true in {config.path}. "
            "If they are public after all, set private = false under the source's path."
        )
    if not model.has_text and not config.generate.get("allow_copies"):
        raise OptionError(
            "A source is a model without its text, so no post can be checked for copying. "
            f"To post all the same, set allow_copies = true in {config.path}."
        )


def _most_characters(config: Config, link: str) -> int:
    rooms = {target.name: target.room(config.content_warning, link) for target in config.targets}
    tightest = min(rooms, key=rooms.__getitem__)
    if rooms[tightest] < max(1, config.generate.get("min_chars", 0)):
        raise OptionError(
            f"The limit of {tightest} leaves {max(0, rooms[tightest])} characters for a post, "
            "which is too few. Shorten content_warning or the site's address, or lower min_chars."
        )
    return min(rooms[tightest], config.generate.get("max_chars", rooms[tightest]))


def _fault_of(config: Config, log: Log, text: str, link: str) -> str | None:
    warning = config.content_warning
    if log.holds(text):
        return _REPEATS
    if not all(one.fits(one.body(text, warning, link), warning) for one in config.targets):
        return _TOO_LONG
    return moderation.reason_to_block(text, config.excluded, config.targets)


def _story(config: Config, model: Model, sample: Sample) -> story.Story:
    if model.has_text:
        story_ = story_of(config, model, sample.trace())
    else:
        story_ = story.without_sources(sample.text)
    return story_ | {"of_private": model.is_private}


def story_of(config: Config, model: Model, trace: Trace) -> story.Story:
    story_ = trace.to_story(allow_private=config.show_private)
    return story_ | {"shows_private": config.show_private and model.is_private}
