"""The same data is read alike, whatever holds it: a list, a JSON wrapper, or an encoding."""

import json

import numpy as np
import pytest

import markovia
from markovia import InputError

CHAT = [f"12/9/20, 23:{10 + n} - {'Ann' if n % 2 else 'Bob'}: Tea is hot." for n in range(30)]
VISITS = [
    {"id": "a", "user": "ann", "events": [{"id": 1, "page": "home"}, {"id": 2, "page": "cart"}]},
    {"id": "b", "user": "ann", "events": [{"id": 3, "page": "home"}, {"id": 4, "page": "help"}]},
    {"id": "c", "user": "bob", "events": [{"id": 5, "page": "cart"}]},
]
PAGES = [["home", "cart"], ["home", "help"], ["cart"]]
CZECH = "Příliš žluťoučký kůň se šel napít k řece, protože všechny studny už vyschly. "
RUSSIAN = "В конце ноября, в оттепель, часов в девять утра, поезд подходил к Петербургу. "
GERMAN = "Die Würde des Menschen ist für alle gültig, größer als Ärger über höhere Gebühren. "


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.json", **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(markovia.read(path, **options))

    return read


def texts(documents):
    return [one.text for one in documents]


@pytest.mark.parametrize("holder", [list, iter, set, np.array])
def test_chat_lines_are_private_in_any_holder(holder):
    assert markovia.train(holder(CHAT))._contents.corpus.is_private
    assert not markovia.train(holder(CHAT), private=False)._contents.corpus.is_private
    assert not markovia.train(holder(["Tea is hot.", "Ice is cold."]))._contents.corpus.is_private


def test_a_classifier_of_chat_lines_is_private():
    classifier = markovia.Classifier().fit(iter(CHAT), ["bob", "ann"] * 15)
    assert classifier._fitted().corpus.is_private


@pytest.mark.parametrize("column", ["events.page", "page"])
@pytest.mark.parametrize("visits", [VISITS, {"visits": VISITS}])
def test_each_list_of_events_is_a_sequence(read, visits, column):
    if isinstance(visits, dict) and column != "page":
        column = f"visits.{column}"
    assert read(visits, state_column=column) == PAGES


def test_an_option_may_name_a_field_around_the_list(read):
    assert read(VISITS, state_column="events.page", group_column="id") == PAGES
    by_user = read(VISITS, state_column="events.page", group_column="user")
    assert by_user == [["home", "cart", "home", "help"], ["cart"]]
    threads = [{"who": "ann", "posts": [{"text": "Tea."}]}, {"who": "bob", "posts": ["Ice."]}]
    found = read(threads, text_column="posts.text", author_column="who")
    assert [(one.author, one.text) for one in found] == [("ann", "Tea."), ("bob", "Ice.")]


def test_lists_of_bare_states_and_lists_by_id_are_sequences(read):
    assert read([{"pages": pages} for pages in PAGES], state_column="pages") == PAGES
    assert read({one["id"]: one["events"] for one in VISITS}, state_column="page") == PAGES


def test_pages_of_a_mixed_log_name_the_group_column(read):
    events = [{"session": one, "page": page} for one, page in zip("aba", "xyz", strict=True)]
    with pytest.raises(InputError, match="--group-column"):
        read([{"data": events}] * 2, state_column="page")
    assert read({"data": events}, state_column="page") == [["x", "z"], ["y"]]


@pytest.mark.parametrize("column", ["daily.code", "code"])
def test_columns_under_a_key_are_a_table(read, column):
    daily = {"time": ["2024-01-02", "2024-01-01", "2024-01-03"], "code": ["sun", "fog", "sun"]}
    assert read({"latitude": 1, "daily": daily}, state_column=column) == [["fog", "sun", "sun"]]


def test_a_spreadsheets_values_are_a_table(read):
    rows = [["id", "text", "note"], [1, "Tea is hot.", "x"], [2, "Ice is cold."]]
    assert texts(read({"range": "Sheet1!A1:C3", "values": rows})) == ["Tea is hot.", "Ice is cold."]


def test_a_field_is_found_in_the_one_list_that_has_it(read):
    answer = {"data": [{"text": "Tea."}], "meta": {"next_token": "b26v89c19zqg8o3f"}}
    assert texts(read(answer, text_column="text")) == ["Tea."]
    with pytest.raises(InputError, match=r"data\.text or includes\.tweets\.text"):
        read(answer | {"includes": {"tweets": [{"text": "Ice."}]}}, text_column="text")


@pytest.mark.parametrize("separator", "\t,;|")
def test_a_table_named_as_text_names_the_format(read, separator):
    table = "ID,Review,Stars\n0,Tea is hot.,3\n1,Ice is cold.,4\n".replace(",", separator)
    with pytest.raises(InputError, match="--format csv"):
        read(table.encode("utf-16"), "a.txt")
    assert texts(read(table, "a.txt", format="csv")) == ["Tea is hot.", "Ice is cold."]
    assert texts(read(table, "a.txt", format="text")) == [table]


@pytest.mark.parametrize(
    "prose",
    [
        "Time, name, date\nAll, all, gone\nHere, there, nowhere\n",
        "Title\tTides\nAuthor\tAnn\n\nThe tide came in.\nIt went out.\n",
        "\tThe tide came in.\n\tIt went out.\n",
        "|id|text|\n|-|-|\n|1|Tea|\n",
        "He had 1,000 sheep.\nShe had 2,000.\n",
    ],
)
def test_prose_is_no_table(read, prose):
    assert texts(read(prose, "a.txt")) == [prose]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CZECH, "iso8859-2"),
        (CZECH, "cp1250"),
        (RUSSIAN, "cp866"),
        (RUSSIAN, "mac-cyrillic"),
        (GERMAN, "cp850"),
        ("She sat in the café and thought of the long way home. ", "cp1252"),
    ],
)
def test_a_text_in_an_older_encoding_is_read(read, text, encoding):
    assert texts(read((text * 20).encode(encoding), "a.txt")) == [text * 20]


@pytest.mark.parametrize("content", ['[{"body": "Tea."}]', '{"body": "Tea."}\n'])
def test_a_field_is_found_in_json_of_one_line(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    [batch] = markovia.read_lines(tmp_path / "a.json", field="body")
    assert batch.texts == ["Tea."]
