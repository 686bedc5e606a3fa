"""Every option that more than one interface takes, declared once.

A declaration gives the option's name, type, help, range and default:

    min_tokens: Annotated[int, Option("Say at least this many tokens.", 0, 10_000_000)] = 0

The Python API, the command line (`--min-tokens`), the web API and `bot.toml` all read it from here.
After a change, run `tests/references.py`, which rewrites the type stub and the reference pages.
"""

import datetime
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

Split = Literal["sentence", "line", "paragraph", "document"]  # Model files rely on this order.
TokenizerName = Literal["word", "whitespace", "lexical", "char"]
Smoothing = Literal["none", "kneser-ney"]
MethodName = Literal["weighted", "chains"]
Ends = Literal["exit", "cut"]
DateOrder = Literal["day-first", "month-first"]
Phrase = str | Sequence[Any]  # text to tokenize, or the tokens themselves
Column = str | int  # a column's name, or its number from 1
Names = str | int | Sequence[str | int]
SourceNames = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
Day = datetime.date | datetime.datetime | str | int

HIGHEST_ORDER = 1000
LONGEST_OUTPUT = 10_000_000  # tokens or characters


class Option(NamedTuple):
    """What a declaration says about an option, besides its type and its default."""

    help: str
    least: float = 0  # The range applies where the value is a number.
    most: float = 2**63
    metavar: str | None = None  # What stands for the value in the command line's help.
    # The type that a command, a request or bot.toml can give, where Python may pass other objects.
    # Such objects are checked by the code that uses the option.
    written: Any = None


class TrainOptions(NamedTuple):
    """How text is learned. A model keeps these settings."""

    order: Annotated[
        int | None,
        Option(
            "The tokens of context; 4 gives a 5-gram model. By default it is 2, or up to 4 for "
            "a script without spaces, such as Japanese.",
            1,
            HIGHEST_ORDER,
        ),
    ] = None
    tokens: Annotated[
        TokenizerName | re.Pattern[str],
        Option(
            "What a token is: word, whitespace, lexical, char, or each match of a regular "
            "expression, which Python must pass compiled.",
            metavar="KIND",
            written=TokenizerName,
        ),
    ] = "word"
    split: Annotated[
        Split | None,
        Option("What counts as one sentence. By default, the text's layout decides."),
    ] = None
    lowercase: Annotated[bool, Option("Learn the text in lower case.")] = False
    min_count: Annotated[
        int, Option("Tokens that occur less often than this count as UNKNOWN.", 1, 2**31)
    ] = 1
    language: Annotated[str, Option("The text's two-letter language code, such as de.")] = "en"
    prune: Annotated[
        int | Sequence[int],
        Option(
            "Score without the n-grams seen this often or less. A list gives a count per length.",
            most=2**31,
            metavar="N|N,N,...",
        ),
    ] = 0


class ScaleOptions(NamedTuple):
    """Where training runs, and what it keeps."""

    memory: Annotated[
        int | str | None,
        Option(
            "The memory to keep within, such as 2G. By default, 60% of what is free.",
            metavar="SIZE",
            written=str,
        ),
    ] = None
    cluster: Annotated[
        Any,
        Option("Share the work among Dask workers.", metavar="local|ADDRESS", written=str),
    ] = None
    output: Annotated[
        str | os.PathLike[str] | None,
        Option("Save the model in this file.", metavar="MODEL", written=str),
    ] = None
    counts_only: Annotated[
        bool, Option("Leave the text out, so that the model cannot trace or guard against copies.")
    ] = False
    scoring: Annotated[
        bool, Option("Build the scoring tables too, so that a saved model can score at once.")
    ] = False


class PrivacyOptions(NamedTuple):
    """The user's word on whether data is private."""

    private: Annotated[
        bool | None,
        Option("Mark all the data as private, or as public. By default, chats are private."),
    ] = None


def _column(holds: str) -> Option:
    return Option(f"The column that holds {holds}.", metavar="NAME")


class ReadOptions(NamedTuple):
    """How files are read."""

    encoding: Annotated[str | None, Option("The files' encoding. By default, it is detected.")] = (
        None
    )
    format: Annotated[
        str | None,
        Option("The files' format, such as text, csv, json or jsonl. By default, it is detected."),
    ] = None
    header: Annotated[
        bool | None, Option("Whether a CSV's first row names its columns. By default, detected.")
    ] = None
    separator: Annotated[
        str | None,
        Option("The character between a CSV's cells, or tab, or none.", metavar="CHARACTER"),
    ] = None
    text_column: Annotated[Column | None, _column("the text")] = None
    id_column: Annotated[Column | None, _column("each row's id")] = None
    link_column: Annotated[Column | None, _column("a link to the original")] = None
    author_column: Annotated[Column | None, _column("the author")] = None
    date_column: Annotated[Column | None, _column("the date")] = None
    label_column: Annotated[Column | None, _column("the label")] = None
    date_order: Annotated[DateOrder | None, Option("How to read a date like 01/02/2027.")] = None
    author: Annotated[Names | None, Option("Read only the documents of these authors.")] = None
    since: Annotated[
        Day | None, Option("Read only from this day or year on.", metavar="DATE", written=Day)
    ] = None
    until: Annotated[
        Day | None, Option("Read only to the end of this day or year.", metavar="DATE", written=Day)
    ] = None
    strip_links: Annotated[bool, Option("Remove links from the text.")] = False
    strip_mentions: Annotated[bool, Option("Remove mentions from the text.")] = False
    strip_hashtags: Annotated[bool, Option("Remove hashtags from the text.")] = False
    include_private: Annotated[
        bool, Option("Read an archive's direct and followers-only posts too.")
    ] = False
    include_warned: Annotated[bool, Option("Read posts under a content warning too.")] = False


class EventLogOptions(NamedTuple):
    """How a table with a row for each event is read as sequences of states."""

    state_column: Annotated[Column | None, _column("an event log's states")] = None
    group_column: Annotated[Names | None, _column("the sequence that an event belongs to")] = None
    time_column: Annotated[Column | None, _column("the order of events")] = None
    missing: Annotated[
        Names | None,
        Option("States that are missing values; '' says that none is.", -(2**63), metavar="VALUE"),
    ] = None


class SelectionOptions(NamedTuple):
    """Which of a model's documents are meant."""

    id: Annotated[Names | None, Option("The document with this id.")] = None
    author: Annotated[
        Names | None, Option("Documents by this author. Case and a leading @ do not matter.")
    ] = None
    source: Annotated[Names | None, Option("Documents from this file or folder.")] = None
    text: Annotated[Names | None, Option("Documents that contain this phrase.")] = None


class GenerateOptions(NamedTuple):
    """What each output must be like."""

    start: Annotated[Phrase | None, Option("Begin with these words.", written=str)] = None
    contains: Annotated[
        Phrase | None,
        Option("Say this word or phrase, or each of several.", written=str | list[str]),
    ] = None
    end: Annotated[Phrase | None, Option("End with these words.", written=str)] = None
    exclude: Annotated[
        Phrase | None,
        Option("Never say this word or phrase, or any of several.", written=str | list[str]),
    ] = None
    min_tokens: Annotated[int, Option("Say at least this many tokens.", 0, LONGEST_OUTPUT)] = 0
    max_tokens: Annotated[int | None, Option("Say at most this many tokens.", 1)] = None
    min_chars: Annotated[int, Option("Say at least this many characters.", 0, LONGEST_OUTPUT)] = 0
    max_chars: Annotated[int | None, Option("Say at most this many characters.", 1)] = None
    sentences: Annotated[
        int | Literal["fit"],
        Option(
            "How many sentences to say. 'fit' fills the upper limit on length.", 1, 100_000, "N|fit"
        ),
    ] = 1
    length: Annotated[
        int | None,
        Option("Say exactly this many tokens, starting from a random state.", 1, LONGEST_OUTPUT),
    ] = None
    temperature: Annotated[
        float,
        Option("0 always takes the likeliest step, and inf picks evenly.", most=float("inf")),
    ] = 1.0
    allow_copies: Annotated[
        bool | None, Option("Turn off the copy guard, which models of text have by default.")
    ] = None
    balanced: Annotated[
        bool | None, Option("Pair up quotes and brackets, as models of text do by default.")
    ] = None
    blend: Annotated[bool, Option("Borrow a phrase from every corpus of a mix.")] = False
    smoothing: Annotated[
        Smoothing | None,
        Option("kneser-ney lets any word follow any other. ARPA models have it by default."),
    ] = None
    fluent: Annotated[
        bool | None,
        Option(
            "Join few source sentences, where their grammar fits. Models of words do so by "
            "default, except with allow_copies, temperature, smoothing or length."
        ),
    ] = None
    best_of: Annotated[
        int | None,
        Option("Make this many candidates for each output, and keep the best.", 1, 10**6),
    ] = None
    author: Annotated[
        Names | None, Option("Use only the documents of this author, or of these.")
    ] = None


class JudgeOptions(NamedTuple):
    """A program's own judges of outputs. Only Python can pass them."""

    rank: Annotated[
        Callable[[list[Any]], Iterable[float]] | None,
        Option(
            "A function that takes a list of `Sample`s and gives a number for each. The highest "
            "is kept, of 16 unless `best_of` says otherwise."
        ),
    ] = None
    accept: Annotated[
        Callable[[Any], object] | None,
        Option("A function that takes a `Sample` and says whether it may be an output."),
    ] = None


class SeedOptions(NamedTuple):
    """Where the random choices come from."""

    seed: Annotated[
        int | None,
        Option("The same seed always gives the same result.", -float("inf"), float("inf")),
    ] = None


class BatchOptions(NamedTuple):
    """How many outputs are made together."""

    distinct: Annotated[bool, Option("Repeat no output, and warn if too few exist.")] = False
    threads: Annotated[
        int | None, Option("The threads to use. By default, one per core, up to 8.", 1, 1024)
    ] = None


class ClassifierOptions(NamedTuple):
    """How a classifier learns."""

    method: Annotated[
        MethodName,
        Option("chains learns a chain for each label; weighted learns a weight for each n-gram."),
    ] = "weighted"
    tokens: Annotated[
        TokenizerName | re.Pattern[str],
        Option(
            "As for train, but word sets punctuation apart. Use char to tell languages apart.",
            metavar="KIND",
            written=TokenizerName,
        ),
    ] = "word"
    order: Annotated[
        int | None,
        Option("The tokens of context. By default, it suits the method.", 1, HIGHEST_ORDER),
    ] = None
    lowercase: Annotated[bool, Option("Read every text in lower case.")] = True
    min_count: Annotated[
        int | None,
        Option("Rarer tokens count as UNKNOWN. By default, it suits the method.", 1, 2**31),
    ] = None
    seed: Annotated[
        int, Option("The seed that picks the held-out texts.", -float("inf"), float("inf"))
    ] = 0


class EvaluateOptions(NamedTuple):
    """Which texts are held out to test a classifier."""

    folds: Annotated[
        int | None, Option("Cross-validate in this many folds, instead of one split.", 2, 100)
    ] = None
    test_size: Annotated[float, Option("The share of the texts to hold out.", most=1)] = 0.2


class FitOptions(NamedTuple):
    """How a chain is fitted to observed sequences."""

    ends: Annotated[
        Ends | None,
        Option("exit: each sequence's last state led to END. cut: observation merely stopped."),
    ] = None


class DrawOptions(NamedTuple):
    """Which part of a large chain is drawn."""

    around: Annotated[
        Any, Option("Show the neighbourhood of this word or state.", metavar="WORD", written=str)
    ] = None
    # Graphviz takes minutes over more edges, and nobody could read them.
    max_edges: Annotated[int, Option("The most edges to show in a graph.", 1, 500)] = 40
    max_states: Annotated[
        int | None,
        Option("The most states to show. By default, 10 in a table and 24 in a heat map.", 1, 300),
    ] = None


class Declaration(NamedTuple):
    """One option, as the interfaces read it from its group."""

    type: Any
    default: Any
    option: Option

    def members(self, written: bool = False) -> list[Any]:
        """The types that a value may have: `int | str | None` gives `[int, str]`."""
        whole = self.option.written if written and self.option.written else self.type
        members = get_args(whole) if get_origin(whole) is Union else [whole]
        return [member for member in members if member is not NoneType]


@cache
def declarations(*groups: Any) -> dict[str, Declaration]:
    """The options of some groups, such as `GenerateOptions`, by name and in order."""
    return {
        name: Declaration(hint.__origin__, group._field_defaults[name], hint.__metadata__[0])
        for group in groups
        for name, hint in group.__annotations__.items()
    }
