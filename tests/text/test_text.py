"""Tokenizers, sentence splitting, and what `train` accepts."""

import datetime
import re
import textwrap
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from oracles import RAW, reopened

import markovia
from markovia import Document, InputError, OptionError
from markovia.text import tokenizers
from markovia.text.splitting import split_text

pytestmark = pytest.mark.kernels

PROSE = (
    "The tide went out before anyone had thought to move the boat, and there it stayed. "
    "Nobody in the village would admit to tying the knot that held it to the wrong post. "
    "By evening the gulls had moved in, and they showed no sign of wanting to leave."
)
TOKENS = ["word", "whitespace", "lexical", "char", re.compile(r"[a-zé ]"), regex.compile(r"(\w)+")]


def learned(data, **options):
    """Every training sentence, as its tokens."""
    corpus = markovia.train(data, **options)._corpus
    return [
        [shard.vocabulary.token(number) for number in shard.sentence_ids(sentence)]
        for shard in corpus.shards
        for sentence in range(shard.sentences)
    ]


@pytest.mark.parametrize(
    ("tokens", "text", "expected"),
    [
        ("word", "“Hi,” (she) said 👩‍👩‍👧", ["“Hi,”", "(she)", "said", "👩‍👩‍👧"]),
        ("word", "Python3を使う。", ["Python3", "を", "使", "う", "。"]),
        ("word", "น้ำดี", ["น้ำ", "ดี"]),
        ("word", "안녕 세상", ["안녕", "세상"]),
        ("whitespace", "猫が 寝る", ["猫が", "寝る"]),
        ("char", "é👩‍👩‍👧 🇫🇷", ["é", "👩‍👩‍👧", " ", "🇫🇷"]),
        (
            "lexical",
            'He said, "don\'t (ever)!"',
            ["He", "said", ",", '"', "don't", "(", "ever", ")", "!", '"'],
        ),
        (
            "lexical",
            "the dogs' $3,000.50 bowl... :)",
            ["the", "dogs'", "$", "3,000.50", "bowl", "...", ":)"],
        ),
        (
            "lexical",
            "see https://example.org/a?b=1, @sam",
            ["see", "https://example.org/a?b=1", ",", "@sam"],
        ),
        ("lexical", 'Yes," he said--twice.', ["Yes", ",", '"', "he", "said", "--", "twice", "."]),
        (re.compile("[a-z ]"), "ab c", ["a", "b", " ", "c"]),
        (re.compile(r"\w+"), "ab c", ["ab", "c"]),
    ],
)
def test_tokens_come_apart_and_go_back_together(tmp_path, tokens, text, expected):
    model = reopened(markovia.train(text, tokens=tokens, split="line", order=20), tmp_path)
    sample = model.generate(**RAW)
    assert (sample.tokens, sample.text) == (expected, text)


@pytest.mark.parametrize("tokens", TOKENS, ids=str)
@given(st.text("aBéİΣ猫。,\"'-:)\u0301😀\u200d \t\x1c\x85\xa0\u3000", max_size=25), st.booleans())
def test_learning_and_asking_tokenize_alike(tokens, text, lowercase):
    text = f"a{text}"
    tokenizer = tokenizers.choose(tokens, lowercase, "line")
    expected = tokenizer.tokens(text)
    assert (
        learned([text, "a"], tokens=tokens, lowercase=lowercase, split="line")[: bool(expected)]
        == [expected][: bool(expected)]
    )
    offsets = tokenizer.offsets(text)
    assert len(offsets) == len(expected)
    if isinstance(tokens, str):  # nothing is dropped
        written = "".join(text[start:end] for start, end in offsets)
        assert "".join(written.split()) == "".join(text.split())


@given(st.text('aB.!?"” \n\r。猫(', max_size=60), st.sampled_from([None, "sentence", "paragraph"]))
def test_no_split_loses_a_character(text, split):
    text = f"a{text}"
    tokens = learned(text, split=split, tokens="whitespace")
    assert "".join(map("".join, tokens)) == "".join(text.split())


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("sentence", ["One two.", "Three four.", "Five."]),
        ("line", ["One two. Three", "four.", "Five."]),
        ("paragraph", ["One two. Three four.", "Five."]),
        ("document", ["One two. Three four. Five."]),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_splits(split, expected, newline):
    text = "One two. Three\nfour.\n \nFive.\n".replace("\n", newline)
    assert list(map(" ".join, learned(text, split=split))) == expected


@pytest.mark.parametrize("width", [30, 50, 72, 100])
@pytest.mark.parametrize("paragraphs", [1, 4])
def test_wrapped_prose_is_unwrapped(width, paragraphs):
    wrapped = "\n\n".join([textwrap.fill(PROSE, width)] * paragraphs)
    assert learned(wrapped) == learned(PROSE) * paragraphs
    assert len(learned(PROSE)) == 3


@pytest.mark.parametrize(
    "items",
    [
        ["ada", "bo", "cy"],
        ["red kites fly high", "blue boats sail far"],
        ["The Long Way Round", "Dr. Moth Returns", "What Now? A Memoir"] * 5,
        ["Lost my keys. Again!", "is it friday yet", "New post is up, and it is far too long."] * 5,
    ],
)
def test_a_list_goes_by_line(items):
    assert list(map(" ".join, learned("\n".join(items)))) == items


def test_a_paragraph_on_each_line_goes_by_sentence():
    assert learned(f"A Title\n{PROSE} {PROSE} {PROSE}\n{PROSE}") == [
        ["A", "Title"],
        *learned(PROSE) * 4,
    ]


def test_speech_stays_with_its_speaker():
    assert len(learned("‘Who is there?’ said the owl. Nobody spoke.")) == 2


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***",
            "*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***",
        ),
        (
            "***START OF THIS PROJECT GUTENBERG EBOOK TIDES,\nII***\n\nProduced by a\nvolunteer",
            "End of Project Gutenberg’s Tides\n\n"
            " ***END OF THIS PROJECT GUTENBERG EBOOK TIDES,\nII***",
        ),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*",
            "End of the Project Gutenberg Etext",
        ),
    ],
)
def test_gutenberg_wrapping_is_left_out(start, end):
    title = "The Project Gutenberg EBook of Tides"
    book = f"\ufeff{title}\n\n{start}\n\n{textwrap.fill(PROSE)}\n\n{end}\n\n"
    book += "See the Project Gutenberg License.\n"
    assert learned(book.replace("\n", "\r\n")) == learned(PROSE)
    assert learned(book + book) == learned(PROSE) * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_tokens(tmp_path, encoding):
    text = "Le garçon a goûté le café. Il était déjà très chaud, mais “délicieux”."
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert learned(tmp_path / "a.txt") == learned(unicodedata.normalize("NFD", text))


def test_documents_come_back_whole(tmp_path):
    documents = [
        Document(f"word{n} here", id=n, author="Ann", date=date, label=1.5, private=bool(n % 2))
        for n, date in enumerate(
            [datetime.date(2020, 1, 2), datetime.datetime(2021, 1, 2, 3), "May"] * 100
        )
    ]
    model = reopened(markovia.train(documents), tmp_path)
    assert [source.document for source in model.trace("here").spans[0].sources] == documents


def test_values_keep_their_types(tmp_path):
    sequence = [1, 1.0, "1", True, (1, ("a", 2.5)), (), "", "a b", 10**30]
    model = reopened(markovia.train([sequence]), tmp_path)
    assert repr(model.generate().tokens) == repr(sequence)
    assert repr(markovia.train(np.array([[4, 5]])).generate().tokens) == "[4, 5]"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (__file__, "Pass Path"),
        ([__file__], "Pass Path"),
        (b"bytes", "Cannot learn from bytes"),
        ([60, 62], "two pairs of brackets"),
        (["text", [1]], "among texts"),
        ([[None]], "must be a string, a number"),
        ([[float("nan")]], "NaN"),
        ("a \ud800", "surrogate"),
        (Document(None), "must be a str"),
        (Document("a", id=object()), "fields must be"),
        (Path("no-such-file.txt"), "Cannot read no-such-file.txt"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(InputError, match=message):
        markovia.train(data)


@pytest.mark.parametrize(
    "options",
    [
        {"order": 0},
        {"order": 1.5},
        {"order": 10**6},
        {"tokens": "words"},
        {"split": "x"},
        {"min_count": 0},
    ],
)
def test_bad_options(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        markovia.train("a b", **options)


@pytest.mark.parametrize(
    "sentence", ["Mr. Fox ran far. ", "猫が庭で寝る。", "And on " * 900 + "it went. "]
)
def test_a_paragraph_of_any_length_is_cut_alike(sentence):
    found = split_text(sentence * 700, "sentence", "en")
    assert list(map(str.strip, found)) == [sentence.strip()] * 700


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_a_book_on_one_line_is_prose_however_the_line_ends(ending):
    text = "".join(f"DAY {number} WAS SO VERY MUCH LIKE THE LAST. " for number in range(5000))
    assert markovia.train(text.strip() + ending).stats().splits == {"sentence": 5000}


@pytest.mark.parametrize("space", "\xa0\x85\u2009\u3000")
def test_a_wide_space_may_stand_before_a_stop(space):
    assert markovia.train(f"Voici le plan B{space}. Il est bon.").stats().tokens == 8
