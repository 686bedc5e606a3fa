"""Revise old posts after text is forgotten or hidden: withdraw them, or trace them again."""

from __future__ import annotations

import time
from collections.abc import Iterator

from markovia import Document, Model, Selection
from markovia.bot.config import Config
from markovia.bot.drafts import story_of
from markovia.bot.log import Log, Post
from markovia.bot.moderation import quotations
from markovia.views.story import Story, without_sources

# If this many consecutive n-grams of a post are in no document, it contains a forgotten phrase.
_LOST_STEPS = 3


def texts_in(log: Log) -> Iterator[Document]:
    """Yield every text on the posts' pages: the posts, quoted passages and alternative tokens."""
    for post in log.every_post():
        yield Document(post.text)
        yield from (Document("".join(pieces)) for pieces in quotations(post.story))
        for step in post.story["steps"]:
            yield from (Document(other["text"]) for other in step["others"])


def revise(
    config: Config, log: Log, model: Model | None, selection: Selection | None = None
) -> None:
    """Withdraw each post that contains forgotten text, and look up the others' sources again.

    `model` is trained on the text that remains, and is None if none does. A post whose own text
    matches `selection` is withdrawn too.
    """
    notices = []
    for post in log.every_post():
        is_selected = selection is not None and selection.matches(Document(post.text))
        if is_selected or not model or _has_lost_word(post, model) or _has_lost_phrase(post, model):
            notices.append(_withdraw(log, post))
        elif model.has_text:
            log.set_story(post, post.story | story_of(config, model, model.trace(post.text)))
        else:
            log.set_story(post, post.story | without_sources(post.text))
    log.notify(*notices)
    log.set_note("cleaning due", True)


def _has_lost_word(post: Post, model: Model) -> bool:
    words = (token for token in model.tokenize(post.text) if any(map(str.isalnum, str(token))))
    return not all(map(model.knows, words))


def _has_lost_phrase(post: Post, model: Model) -> bool:
    """Return whether `_LOST_STEPS` consecutive n-grams of a post are in no remaining document.

    Only n-grams inside the post's spans (the phrases that were traced to a source) are checked.
    Those were certainly in a document, even if the model's order has changed since.
    """
    size = model.order + 1
    lost_in_a_row = 0
    for span in post.story["spans"] if model.has_text else ():
        tokens = model.tokenize(post.text[span["start"] : span["end"]])
        for start in range(len(tokens) - size + 1):
            lost_in_a_row = 0 if model.count(tokens[start : start + size]) else lost_in_a_row + 1
            if lost_in_a_row == _LOST_STEPS:
                return True
    return False


def _withdraw(log: Log, post: Post) -> str:
    """Withdraw a post. Returns a notice that says where it can still be seen."""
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
    """Remove private quotations from old posts' pages, if `show_private` has been turned off."""
    if log.note("shows private", False) == config.show_private:
        return
    with log.transaction():
        if not config.show_private:
            for post in log.every_post():
                if post.story.get("shows_private"):
                    log.set_story(post, _without_private(post.story))
            log.set_note("cleaning due", True)
        log.set_note("shows private", config.show_private)


def _without_private(story: Story) -> Story:
    for span in story["spans"]:
        public = [source for source in span["sources"] if not source.get("of_private")]
        span["sources"] = public or [{"private": True}]
    for step in story["steps"]:
        step["others"] = [other for other in step["others"] if other["text"] == step["text"]]
    return story | {"shows_private": False}
