"""Turn the HTML of a post, as Mastodon writes it, into plain text."""

from html.parser import HTMLParser

_BREAKS = {"p": "\n\n", "br": "\n", "li": "\n", "blockquote": "\n\n", "pre": "\n\n"}


class _TextCollector(HTMLParser):
    """Collects the text of some HTML in `pieces`, skipping the link to any quoted post.

    No space is added at inline tags, since Mastodon splits a link or a mention over several.
    """

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden: list[str] = []  # while skipping an element: its tag, once per nesting level

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden:
            if tag == self._hidden[0]:
                self._hidden.append(tag)
        elif "quote-inline" in (dict(attrs).get("class") or "").split():
            self._hidden.append(tag)
        else:
            self.pieces.append(_BREAKS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if self._hidden[-1:] == [tag]:
            self._hidden.pop()

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)


def html_to_text(html: str) -> str:
    """The text of a post with its line breaks, but without the link to any post that it quotes."""
    parser = _TextCollector()
    parser.feed(html)
    parser.close()
    return "".join(parser.pieces).strip()
