"""What the playground can do. Each action gives the JSON of its answer."""

from __future__ import annotations

import random
import re
from functools import lru_cache
from typing import Any

from markupsafe import escape

import markovia
from markovia import END, START, Document, GenerationError, Model, OptionError, Stats
from markovia.common.privacy import need_consent
from markovia.text.markers import Marker, Token
from markovia.views import graph, page, records, story, summaries
from markovia.views.templating import render
from markovia.views.wording import harmless, summary
from markovia.web.parameters import MOST_TEXT

Answer = dict[str, Any]

_MOST_TRACED = 20_000  # characters in all the outputs of a request
_CHOICES = 8
_BRANCHES = (5, 2)  # drawn from the current state, and from each of those


@lru_cache(8)
def _pasted(corpus: str, order: int, tokens: str) -> Model:
    return markovia.train(Document(corpus), order=order, tokens=tokens)


@lru_cache(16)
def _stats(model: Model) -> Stats:
    return model.stats()


def about(model: Model) -> str:
    return summary(_stats(model).sizes())


class Actions:
    def __init__(self, model: Model, allow_private: bool) -> None:
        self.model, self._allow_private = model, allow_private
        if not model.has_text:  # so it cannot tell which words to hide
            need_consent(model.is_private, allow_private, "serve")

    def _hides(self, model: Model) -> bool:
        return model.is_private and not self._allow_private

    def answer(self, action: str, given: dict[str, Any]) -> Answer:
        corpus, order, tokens = (given.pop(name, None) for name in ("corpus", "order", "tokens"))
        if not corpus and (order or tokens):
            raise OptionError("order and tokens apply to a pasted corpus. Send one too.")
        model = _pasted(corpus, order or 2, tokens or "word") if corpus else self.model
        html = given.pop("html", False)
        try:
            found: Answer = getattr(self, f"_{action}")(model, html, **given)
        except GenerationError as error:
            if self._hides(model):  # a suggestion could be a private word
                raise GenerationError(str(error).partition(" Did you mean ")[0]) from None
            raise
        return found | {"about": about(model)} if html else found

    def _generate(
        self,
        model: Model,
        html: bool,
        n: int = 1,
        seed: int | None = None,
        trace: bool = False,
        **options: Any,
    ) -> Answer:
        seed = random.getrandbits(32) if seed is None else seed
        if model._corpus.longest > MOST_TEXT // 10 and not options.keys() & {
            "max_tokens",
            "max_chars",
        }:
            options["max_tokens"] = MOST_TEXT
        samples = model.generate_many(n, seed=seed, threads=1, **options)
        outputs: list[Answer] = [{"text": one.text, "tokens": one.tokens} for one in samples]
        answer: Answer = {"seed": seed, "outputs": outputs}
        if trace or html:
            if sum(len(one.text) for one in samples) > _MOST_TRACED:
                raise OptionError(f"Up to {_MOST_TRACED:,} characters are traced. Ask for less.")
            stories = [self._story(model, one.text, one, html) for one in samples]
            for output, told in zip(outputs, stories, strict=True):
                output["spans"] = told["spans"]
            answer |= {"html": page.fragment(stories)} if html else {}
        return answer

    def _story(
        self, model: Model, text: str, sample: markovia.Sample | None, full: bool
    ) -> story.Story:
        if not model.has_text:
            return story.without_sources(text)
        trace = model.trace(text) if sample is None else sample.trace()
        return trace.to_story(
            allow_private=self._allow_private, sources=3 if full else 1, steps=full
        )

    def _trace(self, model: Model, html: bool, text: str = "") -> Answer:
        told, score = self._story(model, text, None, True), model.score(text)
        answer = told | records.score_record(text, score.log_prob, score.perplexity)
        if html:
            answer["html"] = render("score.html", score=score.to_dict()) + page.fragment([told])
        return answer

    def _followers(
        self, model: Model, path: list[Token], top: int
    ) -> tuple[dict[Token, float], float]:
        if path[-1:] == [END]:
            return {}, 0
        return model.followers(path, top=top, allow_private=self._allow_private)

    def _walk(
        self, model: Model, html: bool, path: list[Token] | None = None, seed: int | None = None
    ) -> Answer:
        path = path or []
        every, hidden = self._followers(model, path, 1000)
        drawn = random.Random(seed).choices(list(every), list(every.values()))[0] if every else None
        choices = list(every.items())[:_CHOICES]
        listed = [{"token": token, "probability": probability} for token, probability in choices]
        answer: Answer = {"followers": listed, "private": hidden, "drawn": drawn}
        if html:
            said = ["…" if isinstance(one, Marker) else str(one) for one in path if one is not END]
            answer["html"] = render(
                "walk.html",
                text=harmless(model._corpus.settings.tokenizer.join(said)),
                is_over=path[-1:] == [END],
                hidden=hidden,
                choices=[
                    story.token_record(*one) | {"token": records.as_json(one[0])} for one in choices
                ],
                picture=self._nearby(model, path) if choices else "",
            )
        return answer

    def _nearby(self, model: Model, path: list[Token]) -> str:
        """The graph of the next two steps. The first step's states can be clicked."""
        numbers: dict[Any, int] = {}

        def number(walked: list[Token]) -> int:
            state = (
                START if not walked else END if walked[-1] is END else tuple(walked[-model.order :])
            )
            return numbers.setdefault(state, len(numbers))

        edges, clicks = {}, {}
        here = number(path)
        for token, probability in self._followers(model, path, _BRANCHES[0])[0].items():
            onward = [*path, token]
            there = number(onward)
            edges[here, there], clicks[str(there)] = probability, token
            for further, odds in self._followers(model, onward, _BRANCHES[1])[0].items():
                edges[there, number([*onward, further])] = odds
        moves = [(*ends, probability) for ends, probability in edges.items()]
        drawn = graph.svg(graph.dot(graph.Excerpt(dict(enumerate(numbers)), moves, [here])))

        def clickable(match: re.Match[str]) -> str:
            token = escape(records.as_json(clicks.get(match[1])))
            return f'<g data-token="{token}"' if match[1] in clicks else "<g"

        return re.sub(r'<g id="state(?:-|&#45;)(\d+)"', clickable, drawn)

    def _stats(self, model: Model, html: bool) -> Answer:
        stats = _stats(model)
        top = 0 if self._hides(model) else 15
        answer = stats.to_dict(top, allow_private=self._allow_private)
        if html:
            picture = ""
            if answer.get("histogram"):
                picture = stats.histogram.to_svg(top, allow_private=self._allow_private)
            answer["html"] = summaries.stats_html(answer, picture)
        return answer
