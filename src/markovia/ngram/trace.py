"""`Trace`, the result of tracing a text. The search itself is in `corpus/tracing.py`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from markovia.common.privacy import has_consent
from markovia.corpus.sources import Source
from markovia.corpus.tracing import Alternatives, Span, Step, Tracer
from markovia.views.passages import Passage
from markovia.views.wording import harmless

if TYPE_CHECKING:
    from rich.text import Text

    from markovia.corpus.query_splitting import Sentence

_ALTERNATIVES = 7  # for each step on a page


class Trace:
    """Where each phrase and each step of a text was learned. `Model.trace` makes one.

    Attributes:
        text: The text that was traced.
    """

    text: str

    def __init__(self, tracer: Tracer, text: str, sentences: list[Sentence]) -> None:
        self.text = text
        self._tracer = tracer
        self._sentences = sentences

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """The start and the end of each token in `text`."""
        return [offset for sentence in self._sentences for offset in sentence.offsets]

    @cached_property
    def steps(self) -> list[Step]:
        """Each transition of the text in order, whether or not it was learned."""
        return [step for sentence in self._sentences for step in self._tracer.steps(sentence)]

    @cached_property
    def spans(self) -> list[Span]:
        """The fewest phrases of the training text that cover every learned transition."""
        return [span for sentence in self._sentences for span in self._tracer.spans(sentence)]

    def alternatives(self, top: int, allow_private: bool = False) -> Iterator[Alternatives]:
        """Yield, for each step, the tokens that follow its context in the training text.

        Args:
            top: The most tokens to give for a step.
            allow_private: Also name the tokens that follow only in private documents.
        """
        for sentence in self._sentences:
            for _, phrase, _ in self._tracer.transitions(sentence):
                yield self._tracer.alternatives(tuple(phrase[:-1]), top, has_consent(allow_private))

    def to_dict(self, sources: int = 20) -> dict[str, Any]:
        """Give the spans and the steps as plain data, as `markovia trace --json` prints them.

        This is for the model's owner, and names private sources too. To publish, use `to_story`.

        Args:
            sources: The most sources to give for each span and each step.
        """

        def listed(one: Span | Step) -> dict[str, Any]:
            return {"sources": list(map(Source.to_dict, one.sources[:sources]))}

        fields = ("text", "start", "end", "count", "corpora")
        spans = [{name: getattr(one, name) for name in fields} | listed(one) for one in self.spans]
        steps = [one._asdict() | listed(one) for one in self.steps]
        return {"text": self.text, "spans": spans, "steps": steps}

    def to_lines(self, width: int = 80, *, sources: int = 20) -> Iterator[Text]:
        """Yield coloured lines for Rich to print, as `markovia trace` shows them.

        This is for the model's owner, and quotes private sources too.

        Args:
            width: The width of the terminal.
            sources: The most sources to show for each span.
        """
        from markovia.views.trace_text import Borrowing, trace_lines

        spans = []
        for span in self.spans:
            shown = span.sources[:sources]
            passages, lines = list(map(passage_of, shown)), [source.line for source in shown]
            spans.append(Borrowing(span.offsets, span.count, passages, lines))
        return trace_lines(self.text, self.offsets, spans, width)

    def to_story(
        self, *, allow_private: bool = False, sources: int = 3, steps: bool = True
    ) -> dict[str, Any]:
        """Give all that `to_html` shows, as plain data that is safe to publish.

        Args:
            allow_private: Quote private documents too.
            sources: The most sources to quote for each span.
            steps: Also list each step, with the tokens that could have come instead.
        """
        from markovia.views import story

        allow_private = has_consent(allow_private)
        spans = []
        for span in self.spans:
            shown = span.sources[:sources] if allow_private else span.sources.public(sources)
            spans.append(
                story.span_record(span.start, span.end, span.count, map(passage_of, shown))
            )
        told: dict[str, Any] = {"text": harmless(self.text), "spans": spans}
        if steps:
            others = self.alternatives(_ALTERNATIVES, allow_private)
            told["steps"] = [
                story.step_record(
                    step.context, step.token, step.count, step.probability, step.backed_off
                )
                | story.alternatives_record(*alternatives)
                for step, alternatives in zip(self.steps, others, strict=True)
            ]
        return told

    def to_html(self, *, allow_private: bool = False, sources: int = 3) -> str:
        """Make a web page that shows where each phrase came from, and needs no other file.

        Args:
            allow_private: Quote private documents too.
            sources: The most sources to quote for each span.
        """
        from markovia.views.templating import page

        return page([self.to_story(allow_private=allow_private, sources=sources)])

    def _repr_html_(self) -> str:
        from markovia.views.templating import render

        return render("notebook.html", stories=[self.to_story()])

    def __repr__(self) -> str:
        return f"<Trace of {self.text!r}: {len(self.spans)} spans>"


def passage_of(source: Source) -> Passage:
    """Gather what is needed to quote a source: its sentence, token offsets, corpus and details."""
    return Passage(source.sentence, source.offsets, source.corpus, source.details)
