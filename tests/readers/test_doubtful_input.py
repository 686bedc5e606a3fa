"""No text is silently lost or misread: a doubt names the option that decides it."""

import csv
import io
import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import markovia
from markovia import Document, InputError, MarkoviaWarning, OptionError, Tally


@pytest.fixture
def texts(tmp_path):
    def read(content, name="a.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [one.text for one in markovia.read(path, **options)]

    return read


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "table",
    [
        "ann,Good morning\nbob,Nice to see you",
        "user,Good morning\nbot,Nice to see you",
        "pos,Great\n" + "\n".join(["neg,Nice to see you"] * 12),
        "ann,Hello\nbob,Nice to see you",
        "ann,How are you today?\nbob,Nice to see you",
    ],
)
def test_a_first_row_in_doubt_names_the_option(texts, table):
    with pytest.raises(InputError, match="--header or --no-header"):
        texts(table)
    rows = [line.split(",")[1] for line in table.split("\n")]
    assert texts(table, header=False, text_column="2") == rows
    assert texts(table, header=True, text_column="2") == rows[1:]


@pytest.mark.parametrize(
    "header",
    [
        "speaker,utterance",
        "Wer,Text",
        "author,saying",
        "product,review_text",
        "Post ID,Post text",
        "id,Favourite saying",
        "Source,Comments",
    ],
)
def test_a_plain_header_needs_no_option(texts, header):
    rows = ["Good morning", "Nice to see you", "See you soon"]
    firsts = "123" if header.startswith("id") else "abc"
    assert texts("\n".join([header, *map(",".join, zip(firsts, rows, strict=True))])) == rows


@pytest.mark.parametrize("header", [None, False])
def test_leading_rows_with_an_empty_cell_are_not_titles(texts, header):
    table = "Tea is hot.,\nIce is cold.,\nMilk is white.,a\nSoot is black.,b\nSky is blue.,a\n"
    assert texts(table, header=header) == [line.split(",")[0] for line in table.splitlines()]


def test_a_title_above_a_header_of_unusual_names(texts):
    table = "speaker,saying\nann,Good morning\nbob,Nice to see you"
    expected = ["Good morning", "Nice to see you"]
    assert texts("Our report,\n,\n" + table) == texts("Our report\n" + table) == expected
    with pytest.raises(InputError, match="'speaker,saying' may be a header or data"):
        texts("Our report,\n" + table)
    assert texts("Our report,\n" + table, header=True) == expected


def test_the_header_of_a_joined_file_is_not_a_text(texts):
    assert texts("id,text\n1,Tea\nid,text\n2,Ice\n") == ["Tea", "Ice"]


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize("header", ["utterance\n", "saying\n", ""])
def test_punctuation_is_not_taken_for_a_separator(texts, header, mark):
    lines = [f"Hello{mark} my dear old world", f"Bye{mark} for now my friend"]
    for told in (None, bool(header)):
        with pytest.raises(InputError, match=r"--separator none|--header"):
            texts(header + "\n".join(lines), header=told)
    assert texts(header + "\n".join(lines), separator="none", header=bool(header)) == lines


def test_two_separators_that_both_fit(texts):
    assert texts("1;Hello, my world.\n2;Bye, my friend.") == ["Hello, my world.", "Bye, my friend."]
    assert texts("2,5;Tea is hot.\n3,5;Ice is cold.") == ["Tea is hot.", "Ice is cold."]
    table = "1;Tea is hot,or not.\n2;Ice is cold,or not."
    with pytest.raises(InputError, match=r"',' or by ';'. Choose with --separator"):
        texts(table)
    assert texts(table, separator=";") == ["Tea is hot,or not.", "Ice is cold,or not."]
    assert texts("id~text\n1~Tea", "a.txt", separator="~") == ["Tea"]
    with pytest.raises(OptionError, match="one character"):
        texts(table, separator=";;")


def test_rows_that_stray_quotes_join_are_pointed_out(texts):
    with pytest.warns(MarkoviaWarning, match="lines 2 to 4"):
        found = texts('id,text\n1,"Hello\n2,Good day\n3,He is 6 foot 2"\n4,Bye')
    assert found == ["Hello\n2,Good day\n3,He is 6 foot 2", "Bye"]
    assert texts('id,text\n1,"Dear Ann,\nyes, I will."\n') == ["Dear Ann,\nyes, I will."]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"She said ""no"""', 'She said "no"'),
        ('"Two\nlines"', "Two\nlines"),
        ('"No" she said', '"No" she said'),
    ],
)
def test_the_first_quote_of_a_tsv_may_come_late(texts, written, meant):
    table = "id\ttext\n" + "1\tTea is hot and ice is cold.\n" * 12_000 + f"2\t{written}\n3\tBye\n"
    assert texts(table, "a.tsv")[-2:] == [meant, "Bye"]


@given(
    st.lists(st.text('ab ,;|\t"\n', min_size=1).map("x{}x".format), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
@pytest.mark.filterwarnings("ignore::markovia.MarkoviaWarning")
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, cells, separator):
    # In a TSV file, lines that each look like a row are taken to be unquoted rows.
    assume(separator != "\t" or not any("\t" in cell and "\n" in cell for cell in cells))
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("id", "text"), *enumerate(cells)])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(table.getvalue(), newline="")
    assert [one.text for one in markovia.read(path)] == cells


def test_a_blank_line_of_a_single_column_is_a_missing_state(tmp_path):
    (path := tmp_path / "a.csv").write_text("sky\nsun\nrain\n\nsnow\n")
    tally = Tally()
    list(markovia.read(path, state_column="sky", tally=tally))
    assert tally.skipped.total() == 1


def test_a_late_field_can_be_named(texts):
    early = [{"title": "Tea is hot."}] * 3000
    content = json_lines([*early, {"title": "Ice", "By": {"who": "bob"}}])
    assert texts(content, "a.jsonl", author_column="by.who", author="bob") == ["Ice"]
    content = json_lines([*early, {"body": "Ice is cold."}])
    assert texts(content, "a.jsonl", text_column="body") == ["Ice is cold."]
    with pytest.raises(InputError, match=r"no column 'bdoy'. Its columns are: title, body"):
        texts(content, "a.jsonl", text_column="bdoy")
    with pytest.raises(InputError, match=r"'title' or 'body'. Choose with --text-column"):
        texts(content, "a.jsonl")


def test_only_the_exporters_own_notices_are_dropped(texts):
    said = ["Added salt to the group.", "Removed the pan from the group.", "Left the group."]
    rows = "".join(f"1,ann,2020-01-02,{text},,\n" for text in [*said, "Pinned a message."])
    assert texts("AuthorID,Author,Date,Content,Attachments,Reactions\n" + rows) == said


@pytest.mark.parametrize(
    "value",
    [
        [{"title": "A chat", "messages": [{"text": "Tea is hot."}, {"text": "So is soup."}]}],
        [{"title": one, "posts": [{"body": f"{one} is {end}."}]} for one, end in [("Tea", "hot")]]
        + [{"title": "Soup", "posts": [{"body": "So is soup."}]}],
        {"books": [{"name": "A", "lines": ["Tea is hot.", "So is soup."]}]},
        {"a": {"text": "Tea is hot."}, "b": {"text": "So is soup.", "stars": 2}},
        {"1": "Tea is hot.", "2": "So is soup."},
    ],
)
def test_texts_in_inner_lists_are_found(texts, value):
    assert texts(json.dumps(value), "a.json") == ["Tea is hot.", "So is soup."]


def test_texts_both_inside_and_beside_a_list(texts):
    content = json.dumps([{"body": "Tea?", "replies": [{"body": "Yes, tea is hot."}]}] * 2)
    with pytest.raises(InputError, match="--text-column"):
        texts(content, "a.json")
    assert texts(content, "a.json", text_column="body") == ["Tea?"] * 2
    assert texts(content, "a.json", text_column="replies.body") == ["Yes, tea is hot."] * 2


@pytest.mark.parametrize("name", ["m.json", "m.txt"])
def test_a_markovify_model_in_a_string_is_not_prose(texts, name):
    with pytest.raises(InputError, match="markovify model"):
        texts(json.dumps(json.dumps({"state_size": 2, "chain": "[]"})), name)


class Frame:
    """Like a pandas frame, it yields the names of its columns."""

    columns = ("id", "text")

    def __iter__(self):
        return iter(self.columns)


def test_a_frame_is_refused():
    model = markovia.train("Tea is hot.")
    for use in (markovia.train, model.add, markovia.read, lambda one: markovia.train([one])):
        with pytest.raises(InputError, match="one column"):
            use(Frame())


def test_a_path_or_an_open_file_is_not_learned_as_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "books").mkdir()
    (path := tmp_path / "in.txt").write_text("Tea is hot.")
    for data in (["hello", "in.txt"], "books", "missing.txt", "books/*.txt"):
        with pytest.raises(InputError, match=r"Pass Path\("):
            markovia.train(data)
    with path.open() as file:
        for data in (file, [file]):
            with pytest.raises(InputError, match="Pass its Path"):
                markovia.train(data)
    assert markovia.train(["books", "notes.txt", Document("in.txt")]).count("books") == 1


@pytest.mark.parametrize("opening", ["\ufefftext\nTea", "text\nCafé", "text\n" + "“Tea” – " * 50])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_utf8_with_stray_bytes_is_refused_with_its_line(texts, opening, name):
    with pytest.raises(InputError, match=r"line 3: not valid utf-8.*--encoding"):
        texts(opening.encode() + b"\nIt\x92s \x93hot\x94.\n", name)


@pytest.mark.parametrize("text", ["It’s a naïve idea.", "Price: £5", "It is a naïve idea."])
def test_a_few_accents_do_not_decide_the_encoding(texts, text):
    with pytest.raises(InputError, match=r"Windows-1252.*--encoding"):
        texts(text.encode("cp1252"), "a.txt")
    assert texts(text.encode("cp1252"), "a.txt", encoding="cp1252") == [text]


def test_a_real_book_in_shift_jis(data):
    path = data / "languages" / "ja_botchan.sjis.txt"
    assert [one.text for one in markovia.read(path)] == [path.read_bytes().decode("cp932")]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("RT@bob: tea", "RT: tea"),
        ("via@bob and cc＠ann", "via and cc"),
        ("こんにちは@bob さん", "こんにちは さん"),
        ("Ask @ann/@bob or @cy@dee now", "Ask/ or now"),
        ("See HTTPS://A.EXAMPLE/x now", "See now"),
        *((same, same) for same in ("rt@example.org", "josé@example.org", "ann@www.example.org")),
        *((same, same) for same in ("иван@example.org", "medium.com/@ann", "p@ssword")),
    ],
)
def test_mentions_go_and_addresses_stay(texts, text, left):
    assert texts(text, "a.txt", strip_mentions=True, strip_links=True) == [left]
