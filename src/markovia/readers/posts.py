"""Make a `Document` of a post or a message that came from JSON."""

from datetime import date

from markovia.text.document import Document


def new_post(
    text: str,
    id: str | int | None,
    source: str,
    url: str | None,
    author: str | None,
    date: date | None,
    private: bool,
) -> Document:
    """Make the `Document` for a post, whose whole text is learned as a single sentence.

    This builds the tuple directly, which is faster than calling `Document(...)`.
    """
    text = text if text.isascii() else mended(text)
    return tuple.__new__(
        Document, (text, id, source, url, author, date, None, private, "document", None)
    )


def mended(text: str) -> str:
    """Replace each unpaired surrogate in the text with U+FFFD, so that it can be encoded.

    JSON can contain one where a service has cut a post off in the middle of an emoji.
    """
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
