import bz2
import datetime
import gzip
import json
import lzma
import unicodedata
import zipfile

import pytest

import markovia
from markovia import InputError, Tally

TEXTS = ["Café crème is on the menu today.", 'She said "no", twice.\nThen she left.', "Über alles"]
ROWS = [
    "id,author,date,text,label",
    "1,ann,2027-01-02,Café crème is on the menu today.,a",
    '2,bob,2027-01-03,"She said ""no"", twice.\nThen she left.",b',
    "3,ann,2027-02-01,Über alles,a",
]
CLEAN = "\n".join(ROWS) + "\n"


def saved(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def texts(path, **options):
    return [unicodedata.normalize("NFC", one.text) for one in markovia.read(path, **options)]


def test_a_table_gives_documents_with_their_details(tmp_path):
    path = saved(tmp_path, "posts.csv", CLEAN)
    second = list(markovia.read(path))[1]
    date = datetime.date(2027, 1, 3)
    assert second == markovia.Document(TEXTS[1], "2", str(path), None, "bob", date, "b")


def separated(mark):
    return CLEAN.replace(", twice", "\0").replace(",", mark).replace("\0", ", twice")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        *((CLEAN, encoding) for encoding in ("utf-16", "utf-8-sig", "cp1252")),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        *((separated(mark), "utf-8") for mark in (";", "\t", "|", ", ")),
        ("sep=;\n" + separated(";"), "utf-8-sig"),
        (CLEAN.replace(ROWS[0], "ID ,Author ,DATE ,Text ,Label"), "utf-8"),
        ("Posts of the year,,,,\n,,,,\n" + CLEAN, "utf-8"),
        ("Date,2027-01-04\nAuthor,ann\n\n" + CLEAN, "utf-8"),
        ("\n\n".join(ROWS) + "\n,,,,\n  \n", "utf-8"),
        (",\n".join(ROWS) + ",", "utf-8"),
        ("\n".join(ROWS[1:]), "utf-8"),
        (unicodedata.normalize("NFD", CLEAN), "utf-8"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content, encoding):
    assert texts(saved(tmp_path, "posts.CSV", content, encoding)) == TEXTS


def test_shift_jis_one_column_and_unquoted_tsv(tmp_path):
    cats = ["吾輩は猫である。名前はまだ無い。", "どこで生れたかとんと見当がつかぬ。"]
    table = f"番号,本文\n1,{cats[0]}\n2,{cats[1]}\n"
    assert texts(saved(tmp_path, "a.csv", table, "shift_jis")) == cats
    assert texts(saved(tmp_path, "b.csv", "emma\nava\n")) == ["emma", "ava"]
    assert texts(saved(tmp_path, "c.csv", "Name\nemma\nava\n")) == ["emma", "ava"]
    assert texts(saved(tmp_path, "d.tsv", 'id\ttext\n1\t"Hi" she said\n')) == ['"Hi" she said']


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(TEXTS),
        json.dumps([{"n": 1, "body": text, "user": {"name": "a"}} for text in TEXTS], indent=1),
        json.dumps({"count": 3, "data": [{"post": {"text": text}} for text in TEXTS]}),
        json.dumps({"text": dict(enumerate(TEXTS)), "n": dict(enumerate([1, 2, 3]))}),
        json.dumps({"text": TEXTS}),
        "\r\n\r\n".join(json.dumps({"text": text}) for text in [*TEXTS, None, " "]),
    ],
)
def test_json_in_its_usual_shapes(tmp_path, content):
    assert texts(saved(tmp_path, "posts.json", content, "utf-16")) == TEXTS


def test_half_an_emoji_is_replaced(tmp_path):
    assert texts(saved(tmp_path, "a.jsonl", '{"text": "cut \\ud83d"}')) == ["cut \ufffd"]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert texts(saved(tmp_path, f"posts.csv.{suffix}", packed)) == TEXTS
    with pytest.raises(InputError, match=f"cut.csv.{suffix} is cut off"):
        texts(saved(tmp_path, f"cut.csv.{suffix}", packed[:-15]))


def test_folders_globs_and_zips(tmp_path):
    files = {"b.txt": "two", "a.txt": "one", "in/c.txt": "three", "p.png": "\0", ".git/x": "no"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as zipped:
        for name, content in files.items():
            saved(tmp_path / "[all]", name, content)
            zipped.writestr(name, content)
    for path in (tmp_path / "[all]", tmp_path / "all.zip", tmp_path / "*" / "**" / "*.txt"):
        assert texts(path) == ["one", "two", "three"]
    tally = Tally()
    texts(tmp_path / "[all]", tally=tally)
    assert str(tally) == "Read text files: 3. Skipped .png files: 1."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "question,answer\nwhy is it so,because it is\n", "'answer' or 'question'"),
        ("a.csv", "x,y\n1,2\n", "no column seems to hold text"),
        ("a.csv", CLEAN + "4,ann,2027-02-01,one, two,a\n", "a.csv, line 6: .* has 6"),
        ("a.csv", CLEAN + "4,ann,20", "a.csv, line 6: .* has 3"),
        ("a.csv", CLEAN + '4,ann,2027,"never closed,a\n5,b,c,d,e\n', "line 6: a quote"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n', "a.jsonl, line 3"),
        ("a.json", '[{"text": "a"},\n{"text"', "line 2: the JSON is cut off"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.pdf", "%PDF-1.4\n1 0 obj", "is a PDF"),
        ("a.bin", bytes(range(256)) * 4, "not a text file"),
        ("a.zip", b"PK\3\4" + bytes(40), "cut off"),
        ("a.gz", gzip.compress(b"a " * 100_000_000, 9), "unpacks to over"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_files_are_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        markovia.train(saved(tmp_path, name, content))


def test_a_zip_bomb_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_BZIP2) as zipped:
        zipped.writestr("a.txt", bytes(80_000_000))
    with pytest.raises(InputError, match="unpacks to over"):
        texts(tmp_path / "a.zip")


def test_filters_and_stripping(tmp_path):
    path = saved(tmp_path, "posts.csv", CLEAN)
    assert texts(path, author="@Ann") == TEXTS[::2]
    assert texts(path, since="2027-01-03", until=datetime.date(2027, 1, 3)) == TEXTS[1:2]
    assert texts(path, until=2026) == []
    noisy = saved(tmp_path, "a.txt", "@a @b@x.org see https://x.org/#top. Mail a@b.c #fun C# #1")
    strip = {"strip_links": True, "strip_mentions": True, "strip_hashtags": True}
    assert texts(noisy, **strip) == ["see. Mail a@b.c C# #1"]


def test_an_event_log_becomes_sequences_in_time_order(tmp_path):
    log = "Session,Time,page\nb,2/1/2027,home\na,13/1/2027,paid\na,9/1/2027,cart\nb,1/2/2027,exit\n"
    path = saved(tmp_path, "log.csv", log)
    assert list(markovia.read(path, state_column="page")) == [["home", "exit"], ["cart", "paid"]]
    path = saved(tmp_path, "log.csv", log.replace("13/", "12/"))
    with pytest.raises(InputError, match="--date-order"):
        list(markovia.read(path, state_column="page"))
    options = {"state_column": "page", "group_column": "", "date_order": "month-first"}
    assert list(markovia.read(path, **options)) == [["exit", "home", "cart", "paid"]]


def test_the_command_says_what_it_read_and_learns_nothing_from_a_bad_file(cli, tmp_path):
    saved(tmp_path, "posts.csv", CLEAN + "4,bob,2027-03-01,,a\n")
    notes = cli("train", "posts.csv", "--author", "ann", "-o", "m.markov").stderr
    assert "Read rows (column 'text'): 3. Skipped without text: 1, by others: 1." in notes
    assert "id 3, ann, 2027-02-01" in cli("trace", "m.markov", "Über alles").stdout
    before = (tmp_path / "m.markov").read_bytes()
    cli("add", "m.markov", "posts.csv", saved(tmp_path, "bad.json", "[1"), fails=True)
    assert (tmp_path / "m.markov").read_bytes() == before
    piped = cli("generate", "-", "--text-column", "author", "--allow-copies", stdin=CLEAN)
    assert piped.stdout.strip() in ("ann", "bob")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ann,Hello there friend\nBob,How are you today\nAnn,Fine thanks", "Hello How Fine"),
        ("wer,text\nann,Guten Morgen allerseits\nuser,Hallo\nann,Gut danke dir", "Guten Hallo Gut"),
        ("Author,Ann Smith\nid,text\n1,Hello there you.\n2,Bye now.", "Hello Bye"),
        (
            "Timestamp,What did you think of it?\n1/2/2027 9:00,Fine\n1/3/2027 9:00,Poor",
            "Fine Poor",
        ),
        ('text\tlabel\n"Great film\tpos\nAwful\tneg\nA 12"\tpos', '"Great Awful A'),
        ('{"title": "T", "body": "The long body of it", "tags": ["cats", "dogs"]}', "The"),
        (
            '{"message": "Fine", "data": {"posts": [{"text": "One day"}, {"text": "Two"}]}}',
            "One Two",
        ),
        ('{"columns": ["n", "text"], "index": [0], "data": [[1, "One day"]]}', "One"),
    ],
)
def test_headers_and_records_are_told_from_data(tmp_path, content, expected):
    path = saved(tmp_path, "a.json" if content[0] == "{" else "a.csv", content)
    assert [text.split()[0] for text in texts(path)] == expected.split()


def test_event_logs_without_a_header_or_with_two_time_columns(tmp_path):
    path = saved(tmp_path, "a.csv", "s1,home\ns1,cart\ns2,home")
    assert list(markovia.read(path, state_column="2", group_column="1")) == [
        ["home", "cart"],
        ["home"],
    ]
    path = saved(tmp_path, "a.csv", "date,time,state\n2024-01-02,01:00,b\n2024-01-01,23:00,a")
    assert list(markovia.read(path, state_column="state")) == [["a", "b"]]
    assert (
        len(texts(saved(tmp_path, "a.csv", "ann,Hi\nbob,Yo"), header=False, text_column="2")) == 2
    )


@pytest.mark.parametrize("encoding", ["utf-9", "hex"])
def test_an_unknown_encoding_is_refused_before_any_file_is_opened(encoding):
    with pytest.raises(markovia.OptionError, match="no text encoding"):
        markovia.read([], encoding=encoding)


@pytest.mark.parametrize(
    ("encoding", "message"), [("utf-16", "not valid utf-16"), (None, "line 2")]
)
def test_wrong_encodings_and_bare_commas_are_explained(tmp_path, encoding, message):
    with pytest.raises(InputError, match=message):
        texts(saved(tmp_path, "a.csv", "text\nHello, world.\nYes, sir."), encoding=encoding)


def test_a_field_that_comes_late_is_read(tmp_path):
    content = '{"text": "Tea is hot."}\n' * 60_000 + '{"text": "Ice.", "author": "bob"}\n'
    assert texts(saved(tmp_path, "a.jsonl", content), author="bob") == ["Ice."]


def test_no_list_of_texts_is_dropped_unsaid(tmp_path):
    said = {"ann": ["Tea is hot.", "Tea is good.", "Tea is brown."], "bob": ["Ice is cold."]}
    with pytest.raises(InputError, match="several lists of texts: ann, bob"):
        texts(saved(tmp_path, "a.json", json.dumps(said)))
    assert (
        texts(saved(tmp_path, "a.json", json.dumps(said | {"bob": [1], "tags": ["a b"]})))
        == said["ann"]
    )


def test_stripping_moves_no_line(tmp_path):
    path = saved(tmp_path, "a.txt", "\n\n\n\nThe cat sat.\n")
    model = markovia.train(markovia.read(path, strip_links=True))
    assert model.trace("The cat sat.").spans[0].sources[0].line == 5
