from pathlib import Path

import pytest

import markovia
from markovia import Document, InputError, OptionError


def texts(model):
    from markovia.corpus.editing import documents_of

    return [document.text for document in documents_of(model._corpus)]


@pytest.fixture
def chat():
    rows = [("Tea is hot.", "ann"), ("Ice is cold.", "Ann"), ("Figs are sweet.", "bob")]
    return markovia.train(
        Document(text, number, "chat.csv", author=author)
        for number, (text, author) in enumerate(rows, 1)
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"author": ["ann", "Bobby"]}, "the author 'Bobby'.*are: Ann, ann, bob"),
        ({"id": [3, 99]}, "the id '99'"),
        ({"source": ["chat.csv", "other.csv"]}, "the source 'other.csv'"),
        ({"id": [1, 3], "author": "ann"}, "the id '3' and the given author"),
        ({"text": ["tea", "coffee"]}, "the text 'coffee'"),
    ],
)
def test_every_value_must_match(chat, fields, message):
    with pytest.raises(InputError, match=message):
        chat.forget(**fields)


@pytest.mark.parametrize("fields", [{"author": ""}, {"source": " "}, {"text": ""}, {"id": []}])
def test_an_empty_value_names_nothing(chat, fields):
    with pytest.raises(OptionError):
        chat.forget(**fields)


@pytest.mark.parametrize("name", ["ann", "ANN", "@Ann "])
def test_authors_are_compared_as_reading_compares_them(chat, name):
    assert texts(chat.forget(author=name)) == ["Figs are sweet."]
    assert texts(chat.derive(author=name)) == ["Tea is hot.", "Ice is cold."]


def test_a_file_is_forgotten_under_every_spelling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in [("a/notes.txt", "Tea is hot."), ("b/notes.txt", "Ice is cold.")]:
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    Path("link.txt").symlink_to("a/notes.txt")
    names = ["a/notes.txt", tmp_path / "a/notes.txt", "link.txt", "b/notes.txt"]
    model = markovia.train(map(Path, names))
    assert texts(model.forget(source="b/../a/notes.txt")) == ["Ice is cold."]
    assert texts(model.forget(source="a")) == ["Ice is cold."]
    monkeypatch.chdir("b")  # where the relative path leads nowhere
    model = markovia.train(Document("Tea is hot.", source=str(name)) for name in names[:2])
    assert texts(model.forget(source=names[1])) == []


def test_an_id_that_unlike_documents_share_asks_which():
    rows = [("Tea is hot.", "ann"), ("Ice is cold.", "bob"), ("Figs are sweet.", "bob")]
    model = markovia.train(Document(text, 1, "result.json", author=name) for text, name in rows)
    with pytest.raises(InputError, match="--author too: ann, bob"):
        model.forget(id=1, source="result.json")
    with pytest.raises(InputError, match="--text"):
        model.forget(id=1, author="bob")
    assert texts(model.forget(id=1, text="ICE  is")) == ["Tea is hot.", "Figs are sweet."]


def test_a_phrase_is_whole_words_and_takes_no_book_by_surprise(chat):
    with pytest.raises(InputError, match="the text 'old'"):
        chat.forget(text="old")
    book = chat.add(Document("Mary Ann sang. The end.", source="book.txt"))
    with pytest.raises(InputError, match=r"book\.txt, which is one document"):
        book.forget(text="Mary Ann")
    assert texts(book.forget(text="Mary Ann", source="book.txt")) == texts(chat)


def test_everything_can_be_forgotten(chat, tmp_path):
    chat.forget(source="chat.csv").save(tmp_path / "m.markov")
    assert b"Tea" not in (tmp_path / "m.markov").read_bytes()
    empty = markovia.load(tmp_path / "m.markov")
    for question in (empty.generate, lambda: empty.score("Tea"), lambda: markovia.mix([empty])):
        with pytest.raises(InputError, match="forgotten all its text"):
            question()
    assert empty.add("Rain is wet.").generate(allow_copies=True).text == "Rain is wet."
