"""The web API's four actions: generate, trace, walk and stats. Each returns a dict for JSON."""

import random
import re
from functools import lru_cache
from typing import Any

from markupsafe import escape

import markovia
from markovia import END, START, UNKNOWN, Document, GenerationError, Model, OptionError, Stats
from markovia.common.privacy import need_consent
from markovia.views import graph, records, story, summaries
from markovia.views.templating import render
from markovia.views.wording import harmless, summary
from markovia.web.parameters import MOST_TEXT

Answer = dict[str, Any]
Token = Any
Followers = dict[Token, float]

_MOST_TRACED = 20_000  # characters in all the outputs of a request
_CHOICES = 8  # next tokens that a walk offers
_FIRST_STEPS = 5  # edges drawn from a walk's current state
_SECOND_STEPS = 2  # edges drawn from each state that those lead to


@lru_cache(8)
def _pasted_model(corpus: str, **training: Any) -> Model:
    return markovia.train(Document(corpus), **training)


@lru_cache(16)
def _cached_stats(model: Model) -> Stats:
    return model.stats()


def about(model: Model) -> str:
    """The line under the playground's title, which gives the model's size."""
    return summary(_cached_stats(model).sizes())


class Actions:
    """Answers requests about one model. What is private is hidden unless `allow_private`."""

    def __init__(self, model: Model, allow_private: bool) -> None:
        self.model, self._allow_private = model, allow_private
        if not model.has_text:  # Without its text, a model cannot tell which words to hide.
            need_consent(model.is_private, allow_private, "serve")

    def _hides(self, model: Model) -> bool:
        return model.is_private and not self._allow_private

    def answer(self, action: str, given: dict[str, Any]) -> Answer:
        """Run the named action with the validated parameters `given`, and return the response data.

        If the request includes a `corpus`, a model trained on that text replaces the served one.
        """
        corpus = given.pop("corpus", None)
        training = {name: given.pop(name) for name in ("order", "tokens") if name in given}
        if training and not corpus:
            raise OptionError("order and tokens apply to a pasted corpus. Send one too.")
        model = _pasted_model(corpus, **training) if corpus else self.model
        html = given.pop("html", False)
        try:
            found: Answer = getattr(self, f"_{action}")(model, html, **given)
        except GenerationError as error:
            if self._hides(model):  # a suggestion could be a private word
                raise GenerationError(str(error).partition(" Did you mean ")[0]) from None
            raise
        return found | {"about": about(model)} if html else found

    def _generate(
        self, model: Model, html: bool, n: int = 1, trace: bool = False, **options: Any
    ) -> Answer:
        if "author" in options and self._hides(model):
            raise OptionError(
                "author would tell who wrote private words, so it is turned off here."
            )
        seed = options.pop("seed", random.getrandbits(32))
        has_limit = "max_tokens" in options or "max_chars" in options
        if not has_limit and _cached_stats(model).longest_sentence > MOST_TEXT // 10:
            options["max_tokens"] = MOST_TEXT  # or this model's outputs could be very long
        samples = model.generate_many(n, seed=seed, threads=1, **options)
        outputs: list[Answer] = [{"text": one.text, "tokens": one.tokens} for one in samples]
        answer: Answer = {"seed": seed, "outputs": outputs}
        if trace or html:
            if sum(len(one.text) for one in samples) > _MOST_TRACED:
                raise OptionError(f"Up to {_MOST_TRACED:,} characters are traced. Ask for less.")
            stories = [self._story(model, one.text, one, html) for one in samples]
            for output, sourced in zip(outputs, stories, strict=True):
                output["spans"] = sourced["spans"]
            if html:
                answer["html"] = render("stories.html", stories=stories)
        return answer

    def _story(
        self, model: Model, text: str, sample: markovia.Sample | None, full: bool
    ) -> story.Story:
        """Trace a text to its sources, and return the data for showing it (see `views/story.py`).

        `sample` is the generated output that the text came from, if any. With `full`, the result
        also lists each step, and up to three sources for a phrase instead of one.
        """
        if not model.has_text:
            return story.without_sources(text)
        trace = model.trace(text) if sample is None else sample.trace()
        return trace.to_story(
            allow_private=self._allow_private, sources=3 if full else 1, steps=full
        )

    def _trace(self, model: Model, html: bool, text: str = "") -> Answer:
        sourced, score = self._story(model, text, None, True), model.score(text)
        answer = sourced | records.score_record(text, score.log_prob, score.perplexity)
        if html:
            shaded = render("score.html", score=score.to_dict())
            answer["html"] = shaded + render("stories.html", stories=[sourced])
        return answer

    def _followers(self, model: Model, path: list[Token], top: int) -> tuple[Followers, float]:
        """Return the `top` likeliest tokens after `path`, and the total probability of hidden ones.

        A token is hidden if only private documents have it there, unless `allow_private` is set.
        """
        if path[-1:] == [END]:
            return {}, 0
        return model.followers(path, top=top, allow_private=self._allow_private)

    def _walk(
        self, model: Model, html: bool, path: list[Token] | None = None, seed: int | None = None
    ) -> Answer:
        path = path or []
        followers, hidden = self._followers(model, path, 1000)
        drawn = None
        if followers:
            [drawn] = random.Random(seed).choices(list(followers), list(followers.values()))
        choices = list(followers.items())[:_CHOICES]
        listed = [{"token": token, "probability": probability} for token, probability in choices]
        answer: Answer = {"followers": listed, "private": hidden, "drawn": drawn}
        if html:
            said = ["…" if one in (START, UNKNOWN) else str(one) for one in path if one is not END]
            answer["html"] = render(
                "walk.html",
                text=harmless(model.detokenize(said)),
                is_over=path[-1:] == [END],
                hidden=hidden,
                choices=[
                    story.token_record(*one) | {"token": records.as_json(one[0])} for one in choices
                ],
                picture=self._next_steps_svg(model, path) if choices else "",
            )
        return answer

    def _next_steps_svg(self, model: Model, path: list[Token]) -> str:
        """Draw the next two steps as SVG. The first step's states can be clicked."""
        numbers: dict[Any, int] = {}

        def number(walked: list[Token]) -> int:
            """Return the graph's node number for the state reached after the tokens `walked`."""
            state: Any = tuple(walked[-model.order :]) or START
            if walked[-1:] == [END]:
                state = END
            return numbers.setdefault(state, len(numbers))

        edges, clicks = {}, {}
        here = number(path)
        for token, probability in self._followers(model, path, _FIRST_STEPS)[0].items():
            onward = [*path, token]
            there = number(onward)
            edges[here, there], clicks[str(there)] = probability, token
            for further, chance in self._followers(model, onward, _SECOND_STEPS)[0].items():
                edges[there, number([*onward, further])] = chance
        moves = [(*ends, probability) for ends, probability in edges.items()]
        drawn = graph.svg(graph.dot(graph.Excerpt(dict(enumerate(numbers)), moves, [here])))

        def clickable(match: re.Match[str]) -> str:
            token = escape(records.as_json(clicks.get(match[1])))
            return f'<g data-token="{token}"' if match[1] in clicks else "<g"

        return re.sub(r'<g id="state(?:-|&#45;)(\d+)"', clickable, drawn)

    def _stats(self, model: Model, html: bool) -> Answer:
        stats = _cached_stats(model)
        top = 0 if self._hides(model) else 15
        answer = stats.to_dict(top, allow_private=self._allow_private)
        if html:
            picture = ""
            if answer.get("histogram"):
                picture = stats.histogram.to_svg(top, allow_private=self._allow_private)
            answer["html"] = summaries.stats_html(answer, picture)
        return answer
