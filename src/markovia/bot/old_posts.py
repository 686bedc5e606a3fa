"""Bring old posts into line with what may still be said: withdraw them, or credit them afresh."""

from __future__ import annotations

import time
from collections.abc import Iterator

from markovia import Document, Model
from markovia.bot.config import Config
from markovia.bot.drafts import story_of
from markovia.bot.log import Log, Post
from markovia.corpus.selection import Selection
from markovia.text.matching import Matcher
from markovia.views import story

# So many steps in a row that no document has are a forgotten phrase, however common its words.
_LOST_STEPS = 3


def texts_in(log: Log) -> Iterator[Document]:
    """Every post, and every passage that a page quotes or offers as another choice."""
    for post in log.every_post():
        yield Document(post.text)
        for span in post.story["spans"]:
            quotations = (source for source in span["sources"] if "words" in source)
            yield from (Document(one["before"] + one["words"] + one["after"]) for one in quotations)
        for step in post.story["steps"]:
            yield from (Document(other["text"]) for other in step["others"])


def retell(
    config: Config, log: Log, model: Model | None, selection: Selection | None = None
) -> None:
    """Go through every post after forgetting. `model` has what remains, if anything does."""
    matcher = Matcher(model._corpus.vocabulary) if model else None
    news = []
    for post in log.every_post():
        says_it = selection is not None and selection.matches(Document(post.text))
        if says_it or not model or not matcher or _has_lost_word(post, model, matcher):
            news.append(_withdraw(log, post))
        elif not model.has_text:
            log.retell(post.number, post.story | story.without_sources(post.text))
        elif _has_lost_phrase(post, model):
            news.append(_withdraw(log, post))
        else:
            story_ = story_of(config, model, model.trace(post.text))
            log.retell(post.number, story_ | {"of_private": post.story.get("of_private", False)})
    log.add_notices(*news)
    log.set_note("cleaning due", True)


def _has_lost_word(post: Post, model: Model, matcher: Matcher) -> bool:
    tokens = model._corpus.vocabulary.tokens_of(post.text)
    words = (token for token in tokens if any(map(str.isalnum, str(token))))
    return not all(map(matcher.wanted, words))


def _has_lost_phrase(post: Post, model: Model) -> bool:
    """Each span was borrowed whole from one document, whatever the settings were then."""
    size = model.order + 1
    lost_in_a_row = 0
    for span in post.story["spans"]:
        tokens = model._corpus.vocabulary.tokens_of(post.text[span["start"] : span["end"]])
        for start in range(len(tokens) - size + 1):
            lost_in_a_row = 0 if model.count(tokens[start : start + size]) else lost_in_a_row + 1
            if lost_in_a_row == _LOST_STEPS:
                return True
    return False


def _withdraw(log: Log, post: Post) -> str:
    """Withdraw a post, and say where it is still to be seen."""
    lines = [f"Withdrew post {post.number}, which has words that no remaining document has."]
    for delivery in log.deliveries("post = ?", post.number):
        sent_at = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(delivery.tried or post.created))
        if delivery.state == "sent":
            place = delivery.link or f"it was sent at {sent_at}"
            lines.append(f"  It was published on {delivery.target}. Delete it there: {place}")
        elif delivery.tried:
            lines.append(f"  It may have been published on {delivery.target}, at {sent_at}.")
    log.withdraw(post)
    return "\n".join(lines)


def hide_private(config: Config, log: Log) -> None:
    """Once `show_private` is turned off, old pages stop showing private text too."""
    if log.note("shows private", False) == config.show_private:
        return
    with log.transaction():
        if not config.show_private:
            for post in log.every_post():
                if post.story.get("shows_private"):
                    log.retell(post.number, _without_private(post.story))
            log.set_note("cleaning due", True)
        log.set_note("shows private", config.show_private)


def _without_private(story_: story.Story) -> story.Story:
    for span in story_["spans"]:
        public = [source for source in span["sources"] if not source.get("of_private")]
        span["sources"] = public or [{"private": True}]
    for step in story_["steps"]:
        step["others"] = [other for other in step["others"] if other["text"] == step["text"]]
    return story_ | {"shows_private": False}
