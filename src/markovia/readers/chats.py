"""Detect chats and direct messages, whether or not their format is known.

When in doubt, the input is treated as private: the user can undo that with one option, whereas
wrongly treating it as public could leak it.
Each `evidence_in_...` function returns its reason in words, for the summary, or None if the input
looks public.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from markovia.readers.tables.column_names import plain

_EXAMINED = 8000  # characters at each end of a text
TEXTS_EXAMINED = 20  # how many texts are looked at, from the start of a list

_NAME = r"(?!INFO|DEBUG|WARN|ERROR)[^\s:,;\"][^\n:;\"]{0,40}"
_MONTH = r"[^\W\d]{3,9}"
_DATE = (
    r"(?:\d{1,4}[^\d\n:]{1,3}\d\d?[^\d\n:]{1,3}\d{1,4}"
    rf"|\d\d?\W\W?{_MONTH}\W\W?\d{{2,4}}|{_MONTH}\W\W?\d\d?\W\W?\d{{4}})"
)
_TIME = r"\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?(?:\W?(?:[AaPp]\W{0,2}[Mm]\.?|[^\W\da-zA-Z]{1,2}))?"
_CHAT_LINES = (
    # WhatsApp, and most logs: "12/9/20, 23:55 - Ann: Hello", "[27.10.23, 22:42:29] Ann: Hello"
    rf"{_DATE}[^\d\n]{{1,16}}{_TIME}[^\n:,;]{{0,12}}?,? {_NAME}[:：](?!\S)",
    rf"{_TIME},? {_DATE}\]? {_NAME}:\s",
    # "[23:55] Ann Lee: Hello", "23:55:01 From Ann to Bob: Hello", "23:55 ann: Hello"
    rf"{_TIME}[\])] {_NAME}:\s|\d\d?:\d\d:\d\d\s+{_NAME}:\s|\d\d?:\d\d (?:- )?\w+: ",
    # IRC: "23:55 <ann> Hello". Markup would close its tag.
    r"(?:[-\d:./T +\])]{4,30}\s)?(?<![^\n\s])<(?!(?:p|li|br)>)[ @+]?[^\s<>/!]{1,30}> (?!.*</)",
    # Discord's and Telegram's text: "[02-Jan-20 03:04 AM] ann", "Ann, [02.01.2020 03:04]"
    rf"{_DATE},? {_TIME}\] \S|{_NAME}, \[{_DATE},? {_TIME}\]",
    # Copied from an app: "Ann — Today at 23:55", "Ann  11:55 PM", "Ann (23:55): Hello"
    rf"{_NAME}(?: — [\w ./,]{{0,20}}|  \[?){_TIME}\]?\s*$",
    # The same, where a short line ends in a time. A screenplay's scene heading does not count.
    r"\d\d?:\d\d\]?\s*$|(?!INT\.|EXT\.).{0,40}\d:\d\d\W?[AaPp]\.?[Mm]\.?(?:\].{0,40})?\s*$",
    rf"{_NAME} [(\[]\d\d?:\d\d[^\n]{{0,8}}[)\]]:",
    # A table's rows: "2024-01-12 10:00:00,Ann,Hello"
    r'[-\d./]{8,10}[ T,;"]{1,3}\d\d?:\d\d[^\n,;|]{0,16}[,;|]"?[^\W\d][^\n,;|]{0,40}[,;|]',
    # LINE and WeeChat, with tabs around the name, and KakaoTalk: "[Ann] [23:55] Hello"
    rf"(?:{_DATE} )?\d\d?:\d\d(?::\d\d)?\t[^\t\n]{{1,40}}\t\S|{_NAME}\] \[\D{{0,4}}{_TIME}\] ",
)
_CHAT_LINE = rf"(?m)^[^\w\n<]{{0,4}}(?:{'|'.join(_CHAT_LINES)})"
_HINTS = (r":\d\d", r"\.\d\d", r" h \d", "> ")  # each far quicker to look for than a whole line
_FROM = r"(?:From|Von|De|Da|Van|От) ?: "
_TO = r"(?:To|Delivered-To|An|À|A|Para|Aan|Кому) ?: "
_SUBJECT = r"(?:Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp|Тема) ?: "
# Telegram's and DiscordChatExporter's HTML, and a phone's backup of its messages.
_MARKUP = r'class="(?:message (?:default|service)|chatlog)|\.chatlog\b|<smses\b'

# Each tuple in _CHAT_COLUMNS is a rule, and each string in it lists alternative column names.
# A table is a chat if, for some rule, it has a column from every string.
_SAID = "message msg"
_TEXT = f"{_SAID} text body content contents subject value"
_WITHIN_NAMES = "sender|recipient|receiver|fromme$|(?:remote|from|chat)jid"  # as in key_from_me
_CHAT_COLUMNS = (
    ("sender recipient receiver participants remotejid fromjid chatjid",),
    ("fromid fromuser touser fromme chatid chatname threadts clientmsgid",),
    ("messages chat chats conversation conversations dms directmessages",),
    ("from to absender empfänger expéditeur destinataire remitente destinatario", _TEXT),
    ("phone phonenumber contact channel channelid channelname room guild sentat", _TEXT),
    ("incoming outgoing isoutgoing handleid", _TEXT),  # a phone's database
    ("role", "content"),  # a conversation with an assistant
    ("user username userid author authorid nick nickname name conversationid", _SAID),
    ("user username userid", "ts", _TEXT),  # Slack
    ("realname members", "teamid creator"),  # the lists of people in a Slack export
    ("date", "time", "name user username author", _TEXT),  # a chat log made into a table
    ("address", "body"),  # text messages
    ("authorid attachments reactions", "author", "date", "content"),  # DiscordChatExporter
    ("id", "timestamp", "contents"),  # Discord's own data package
)

# Patterns for the cells of a chat that has no header.
_ADDRESS = r"\+\d[\d ()-]{6,20}|[\w.+-]{1,64}@[\w.-]{4,64}"
_SPEAKER = r"@?[^\W\d][\w .'#-]{0,30}"
_MOMENT = r".{0,24}\d:\d\d.{0,20}|1\d{9}(?:\d{3}|\.\d+)?"  # a time of day, or Unix time

# Columns that say of each row whether it is private, with the values that say so.
_YES = r"true|t|yes|y|1(\.0)?"
_MARKS = {
    "visibility": (
        "visibility privacy audience",
        r".*(direct|private|follower|friend|mutual|limited|specified|protected|only|circle).*|dm|self",
    ),
    "is private": ("private isprivate isdm isdirect isdirectmessage direct dm", _YES),
    "is protected": ("protected isprotected", _YES),
    "kind": ("type kind messagetype channeltype", r"dm|m?p?im|direct|(direct|private).?message"),
}
_WARNINGS = "spoilertext contentwarning cw"


def evidence_in_lines(text: str) -> str | None:
    """Return a reason if the text's lines have times and names like a chat log's, or else None.

    The script of a play has names but no times, so it does not count.
    """
    for part in dict.fromkeys((text[:_EXAMINED], text[-_EXAMINED:])):
        if any(re.search(hint, part) for hint in _HINTS):
            lines = [line for line in part.splitlines() if line.strip()]
            stamped = len(re.findall(_CHAT_LINE, "\n".join(lines)))
            is_dated = re.match(rf"\W{{0,4}}{_DATE}", part)  # its messages may be long
            if stamped and (is_dated or stamped >= max(min(2, len(lines)), len(lines) / 10)):
                return "its lines look like a chat"
    return None


def _has_headers(text: str, other: str) -> bool:
    """Whether a paragraph has e-mail headers: a `From:` line and one that matches regex `other`."""
    return text.count(": ") > 1 and any(
        all(re.search(f"(?m)^[> *]*(?:{header})", paragraph) for header in (_FROM, other))
        for paragraph in text.replace("\r\n", "\n").split("\n\n")
        if paragraph.count(": ") > 1
    )


def evidence_in_text(text: str) -> str | None:
    """Return the reason why a plain text looks like a chat or an e-mail, or None if it does not.

    This also catches a chat in HTML, XML, CSV or JSON that is being read as plain text.
    """
    opening = text[:_EXAMINED]
    if _has_headers(opening, f"{_TO}|{_SUBJECT}"):
        return "it has the headers of an e-mail"
    if opening.lstrip().startswith("<") and re.search(_MARKUP, text):
        return "it is a chat saved as HTML or XML"
    names = re.split(r"[,;\t|]", opening.partition("\n")[0])
    if re.match(r'\s*[\[{][\s\[{]*"', opening):
        names = re.findall(r'"(\w+)"\s*:', opening)
    is_header = len(names) > 1 and all(len(name.split()) <= 2 for name in names)
    return (evidence_in_names(tuple(names)) if is_header else None) or evidence_in_lines(text)


def evidence_in_cells(texts: Sequence[str]) -> str | None:
    """Return the reason why a list of texts looks like a chat or e-mails, or None if it does not.

    Only the first few texts are examined. E-mail headers count only if they include a recipient,
    since a newsgroup's public posts have headers too.
    """
    openings = [text[:1000] for text in texts[:TEXTS_EXAMINED]]
    if any(_has_headers(one, _TO) for one in openings[:3]):
        return "it has the headers of an e-mail"
    return evidence_in_lines("\n".join(openings))


def evidence_in_rows(rows: list[list[str]]) -> str | None:
    """Return the reason why the rows of a headerless table look like a chat, or else None."""
    widest = max(map(len, rows))
    columns = list(zip(*(row for row in rows if len(row) == widest), strict=True))
    if any(_all_match(_ADDRESS, column) for column in columns):
        return "one of its columns holds phone numbers or addresses"
    speakers = [one for one in columns if _all_match(_SPEAKER, one) and _take_turns(one)]
    if speakers and any(_all_match(_MOMENT, column) for column in columns):
        return "its rows have a time and a name, as a chat's do"
    # With `ann,bob` in one row and `bob,ann` in another, they write to each other.
    pairs = {
        (at, *pair)
        for row in rows
        for at, pair in enumerate(pairwise(row))
        if pair[0] != pair[1] and not any(len(cell) < 2 or cell.isdecimal() for cell in pair)
    }
    if any((at, second, first) in pairs for at, first, second in pairs):
        return "two of its columns look like senders and recipients"
    return None


def _all_match(pattern: str, cells: Sequence[str]) -> bool:
    return any(cells) and all(re.fullmatch(pattern, cell) for cell in cells if cell)


def _take_turns(names: Sequence[str]) -> bool:
    """Whether a few names keep coming back, as the speakers of a chat do."""
    return 1 < len(set(names)) <= max(2, len(names) * 2 / 3)


@lru_cache(16)  # asked again for each block of rows
def evidence_in_names(names: tuple[str, ...], are_texts: bool = True) -> str | None:
    """Return the reason why a table's column names suggest a chat, or None if they do not.

    Each part of a dotted name such as `sender.name` is checked. Pass `are_texts=False` for a table
    of events or edges, where "from" and "to" usually hold states and not people.
    """
    written = {plain(part): part.strip() for name in names for part in name.split(".")}
    for name in names:
        if person := re.search(_WITHIN_NAMES, plain(name)):
            written[person[0]] = name.strip()
    if written.keys() == {"author", "date", "content"}:
        return "it has the columns of a Discord export"
    # Among events, "from" and "to" alone are states rather than people.
    rules = (*_CHAT_COLUMNS, ("from von de", "to an para à")) if are_texts else _CHAT_COLUMNS
    for groups in rules:
        found = [[name for name in group.split() if name in written] for group in groups]
        if all(found):
            listed = " and ".join(repr(written[matches[0]]) for matches in found)
            return f"it has {listed}, as chats do"
    return None


def marking_columns(names: Sequence[str]) -> dict[str, int]:
    """Find the columns that mark a row as private or hold its content warning.

    Returns a dict from each kind of column found to its index, such as `{"visibility": 3}`.
    """
    usual = {role: known for role, (known, _) in _MARKS.items()} | {"warning": _WARNINGS}
    endings = [plain(name.rpartition(".")[2]) for name in names]
    return {
        role: endings.index(name)
        for role, known in usual.items()
        for name in reversed(known.split())
        if name in endings
    }


def private_rows(block: dict[str, list[object]]) -> set[int]:
    """Return the indices of the rows that are marked as private, as by a visibility of "direct".

    `block` maps each kind of column (see `marking_columns`) to that column's values.
    """
    found: set[int] = set()
    for role in block.keys() & _MARKS:
        values = list(map(str, block[role]))
        private = {one for one in set(values) if re.fullmatch(_MARKS[role][1], one.strip().lower())}
        found.update(row for row, value in enumerate(values) if value in private)
    return found
