"""Generate a post that is new, passes moderation and fits every target."""

from __future__ import annotations

import time
import uuid
from collections import Counter
from typing import NamedTuple

from markovia import GenerationError, Model, OptionError, Trace
from markovia.bot import moderation
from markovia.bot.config import Config, Table
from markovia.bot.log import Delivery, Log, Post
from markovia.views.story import Story, without_sources

_BATCH_SIZES = (1, 10, 100, 1000)  # the first output usually passes, so the batches start small
_REPEATS = moderation.Reason("was posted before", "Add sources, or lower the order.")
_TOO_LONG = moderation.Reason("is too long for a target", "Lower max_chars.")


class Draft(NamedTuple):
    """A post that is not yet in the log, with what each target would be sent."""

    post: Post
    deliveries: list[Delivery]


def compose(config: Config, model: Model | None, log: Log) -> Draft:
    """Make the next post. `model` is None if all its text has been forgotten."""
    if model is None:
        raise GenerationError(f"All the text has been forgotten. Add sources in {config.path}.")
    _check_consent(config, model)
    number, warning = log.size() + 1, config.content_warning
    is_public = all(target.is_public for target in config.targets)
    link = config.link(number) if is_public else ""
    text, story = _generate(config, model, log, link)
    story["of_private"] = model.is_private
    post = Post(number, str(uuid.uuid4()), time.time(), text, story, warning, is_public)
    deliveries = [
        Delivery(number, one.name, one.body(text, warning, link), one.service, one.visibility)
        for one in config.targets
    ]
    return Draft(post, deliveries)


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


def _generate(config: Config, model: Model, log: Log, link: str) -> tuple[str, Story]:
    """Generate outputs until one may be posted. Returns its text and the story for its page."""
    options: Table = config.generate | {"exclude": config.excluded}
    if config.targets:
        options["max_chars"] = _max_chars(config, link)
    rejections: Counter[moderation.Reason] = Counter()
    batches = [(size, options) for size in _BATCH_SIZES]
    if "fluent" not in options:  # A small corpus runs out of fluent sentences before plain ones.
        batches.append((_BATCH_SIZES[-1], options | {"fluent": False}))
    for size, own_options in batches:
        for sample in model.generate_many(size, **own_options):
            if reason := _reason_to_reject(config, log, sample.text, link):
                rejections[reason] += 1
            elif not model.has_text:
                return sample.text, without_sources(sample.text)
            elif moderation.borrows_contact(story := story_of(config, model, sample.trace())):
                rejections[moderation.HAS_CONTACT] += 1
            else:
                return sample.text, story
    [((problem, remedy), _)] = rejections.most_common(1)
    raise GenerationError(
        f"No post was found in {rejections.total():,} tries: most often it {problem}. {remedy}"
    )


def _max_chars(config: Config, link: str) -> int:
    """The longest that a post's text may be, given `max_chars` and every target's limit."""
    room, name = min((one.room(config.content_warning, link), one.name) for one in config.targets)
    if room < max(1, config.generate.get("min_chars", 0)):
        raise OptionError(
            f"The limit of {name} leaves {max(0, room)} characters for a post, "
            "which is too few. Shorten content_warning or the site's address, or lower min_chars."
        )
    return min(room, config.generate.get("max_chars", room))


def _reason_to_reject(config: Config, log: Log, text: str, link: str) -> moderation.Reason | None:
    warning = config.content_warning
    if log.has_posted(text):
        return _REPEATS
    if not all(one.fits(one.body(text, warning, link), warning) for one in config.targets):
        return _TOO_LONG
    return moderation.reason_to_block(text, config.excluded, config.targets)


def story_of(config: Config, model: Model, trace: Trace) -> Story:
    """Return the data for a post's page, with `shows_private` set if it may quote private text."""
    story = trace.to_story(allow_private=config.show_private)
    return story | {"shows_private": config.show_private and model.is_private}
