"""What looks like a chat is private, and ordinary public text is not."""

import json

import pytest

import markovia
from markovia import Document, OptionError, Tally
from markovia.text.series import PrivateSequence

SAID = "Meet me at the old mill"
TELEGRAM = {"id": 2, "type": "message", "date": "2020-01-02T03:04:05", "from": "Ann", "text": SAID}

CHAT_LINES = [
    "12/9/20, 23:55 - Ann: {}",
    "12/9/20, 11:55\u202fPM - Ann Lee: {}",
    "\u200e[27.10.23, 22:42:29] Ann: {}",
    "[10/27/23, 1:42:29 PM] \u202a+44 7700 900123\u202c: {}",
    "20.01.22, 13:30 - Jörg: {}",
    "20/1/2022 1:30 p. m. - Ana: {}",
    "20.1.2022 klo 13.30 - Aino: {}",
    "[20-01-2022 21.25.15] Anna: {}",
    "2022-01-20, 13 h 30 - Anne: {}",
    "2022/1/20 下午1:30 - 小安: {}",
    "2022. 1. 20. 오후 1:30 - 안나: {}",
    "2022년 1월 20일 오후 1:30, 안나 : {}",
    "20.01.2022 г., 13:30 ч. - Ана: {}",
    "20.01.22, 1:30 nachm. - Lee, Ann: {}",
    "\u200f٢٠\u200f/١\u200f/٢٠٢٢، ١:٣٠ م - آن: {}",
    "[23:55, 12/9/2020] Ann: {}",
    "Jan 20, 2022, 1:30 PM - Ann: {}",
    "20 Jan 2022 13:30 - Ann: {}",
    "2022-01-20T13:30:00Z ann: {}",
    "[2022-01-20 13:30:00] <ann> {}",
    "[23:55] <@ann> {}",
    "23:55 < ann> {}",
    "<ann> {}",
    "[23:55] Ann Lee: {}",
    "(11:55:01 PM) ann: {}",
    "23:55 ann: {}",
    "10:01:02 From Ann to Everyone: {}",
    "Ann (23:55): {}",
    "23:55\tAnn\t{}",
    "2022-01-20 13:30:00\tann\t{}",
    "[Ann] [오후 1:30] {}",
    "[02-Jan-20 03:04 AM] ann\n{}\n",
    "Ann, [02.01.2020 03:04]\n{}\n",
    "Ann — Today at 11:55 PM\n{}",
    "Ann Lee  11:55 PM\n{}",
]
CHATS = {
    "service-first.json": {"messages": [{"id": 1, "type": "service"}, TELEGRAM]},
    "unsupported-first.json": {"messages": [{"id": 1, "type": "unsupported"}, TELEGRAM]},
    "bare.json": [{"id": 1, "type": "service"}, TELEGRAM | {"text": [SAID]}],
    "list-of-chats.json": [{"name": "Ann", "messages": [TELEGRAM]}],
    "wrapped.json": {"list": [{"name": "Ann", "messages": [TELEGRAM]}]},
    "telegram.jsonl": f"{json.dumps(TELEGRAM)}\n{json.dumps(TELEGRAM)}\n",
    "dumped-twice.json": json.dumps(json.dumps({"messages": [TELEGRAM]})),
    "slack.json": [{"type": "message", "user": "U1", "text": SAID, "ts": "1600000000.1"}],
    "facebook.json": {
        "participants": [{"name": "Ann"}, {"name": "Bob"}],
        "messages": [{"sender_name": "Ann", "timestamp_ms": 1, "content": SAID}],
        "title": "Ann",
        "thread_path": "inbox/ann_1234567890123456",
    },
    "encrypted.json": [{"senderName": "Ann", "text": SAID, "timestamp": 1}],
    "nested.json": [{"sender": {"name": "Ann"}, "text": SAID}],
    "titled.json": [{"title": "A chat", "messages": [{"text": SAID}]}],
    "assistant.jsonl": json.dumps({"messages": [{"role": "user", "content": SAID}]}),
    "around.json": [{"visibility": "direct", "posts": [{"text": SAID}]}],
    "sent.csv": f"sender,recipient,text\nann,bob,{SAID}\n",
    "from-to.csv": f"From,To,Note\nann,bob,{SAID}\n",
    "no-header.csv": f"ann,bob,{SAID}.\nbob,ann,I will be there at noon.\n",
    "piped": f"sender, recipient, text\nann, bob, {SAID}\n",
    "time-first.csv": f"2024-01-12 10:00:00,Ann,{SAID}\n2024-01-12 10:01:00,Bob,{SAID}\n",
    "name-first.csv": f"Ann,1700000000,{SAID}\nBob,1700000060,{SAID}\nAnn,1700000090,{SAID}\n",
    "viber.csv": f"12/01/2024,10:00:00,Me,+447700900123,{SAID}\n" * 2,
    "database.csv": f"key_remote_jid,key_from_me,text\n4477@s.whatsapp.net,1,{SAID}\n",
    "copied-slack.txt": f"Ann Lee\n  10:00 AM\n{SAID}\nBob Ray\n  10:01\n{SAID}\n",
    "copied-teams.txt": f"[10:00 AM] Ann Lee\n{SAID}\n[10:01 AM] Bob Ray\n{SAID}\n",
    "imessage.txt": f"Jan 12, 2024  5:29:40 PM\nMe\n{SAID}\n\n" * 2,
    "log.csv": f"timestamp,user,message\n2020-01-02,ann,{SAID}\n",
    "sms.csv": f"address,date,body\n+15550100,2020-01-02,{SAID}\n",
    "discord.csv": f"AuthorID,Author,Date,Content\n1,ann,2020-01-02,{SAID}\n",
    "old-discord.csv": f"Author;Date;Content\nann;2020-01-02;{SAID}\n",
    "package.csv": f"ID,Timestamp,Contents\n1,2020-01-02,{SAID}\n",
    "mails.csv": f'file,raw text\n1,"From: a@example.org\nTo: b@example.org\n\n{SAID}"\n',
    "mail.eml": f"Date: Mon, 1 Jan 2024\nFrom: Ann <a@example.org>\nTo: Bob\n\n{SAID}\n",
    "mail.mbox": f"From a@example.org Mon\r\nSubject: Hi\r\nFrom: a@example.org\r\n\r\n{SAID}\r\n",
    "outlook.txt": f"Von: Ann\nGesendet: Montag\nAn: Bob\nBetreff: Hallo\n\n{SAID}\n",
    "messages.html": f'<html><div class="message default clearfix">{SAID}</div></html>',
    "long.txt": f"12/9/20, 23:55 - Ann: {SAID}\n" + "and one more line\n" * 50,
    "after-notes.txt": "Some notes.\n" * 2000 + f"12/9/20, 23:55 - Ann: {SAID}\n" * 200,
}
PUBLIC = {
    "play.txt": "HAMLET: Who is there?\nHORATIO: A friend.\n" * 20,
    "script.txt": "INT. MILL - 10:30 PM\n\nAnn: Hello.\nBob: Good evening.\n" * 20,
    "verses.txt": "10:11 And Moses said: Go now.\n10:12 And the king said: Stay.\n" * 20,
    "subtitles.txt": "1\n00:00:01,000 --> 00:00:02,000\nAnn: Hello.\n\n" * 20,
    "lyrics.txt": "[00:12.34] Row, row, row your boat\n" * 20,
    "diary.txt": "12/9/20\nUp at 7:30 today: far too early.\n" * 20,
    "page.txt": "<p> One paragraph\n<li> An item </li>\n<br> A line\n" * 20,
    "letter.txt": "From: the preface\n\nTo: be or not to be\n",
    "server.txt": "2022-01-20 13:30:00 INFO: started\n2022-01-20 13:30:01 ERROR: stopped\n",
    "posts.csv": "id,author,date,text\n1,ann,2027-01-02 10:00,Note: tea is hot.\n",
    "blog.csv": "title,author,date,content\nTea,ann,2027-01-02,Tea is hot and good.\n",
    "play.csv": "speaker,line\nHamlet,Who is there in the dark?\n",
    "quotes.csv": "quote,from\nTo be or not to be,Hamlet\n",
    "spam.csv": "label,message\nham,Tea is hot.\n",
    "roles.csv": "actor,role,text\nAnn,Hamlet,Who is there?\n",
    "weather.csv": "visibility,text\n10,A clear day.\n",
    "reviews.json": {"message": "OK", "data": [{"user": "ann", "text": "Tea is hot."}]},
}


def saved(folder, name, content):
    path = folder / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def assert_private(path):
    tally = Tally()
    documents = list(markovia.read(path, tally=tally))
    assert any(SAID in one.text for one in documents)
    assert all(one.private for one in documents)
    assert f"Took {path} as private, since " in str(tally)


@pytest.mark.parametrize("line", CHAT_LINES)
def test_a_chat_log_is_private(tmp_path, line):
    assert_private(saved(tmp_path, "a.txt", f"{line.format(SAID)}\n{line.format('Yes')}\n"))


@pytest.mark.parametrize("name", CHATS)
def test_messages_in_any_shape_are_private(tmp_path, name):
    assert_private(saved(tmp_path, name, CHATS[name]))


@pytest.mark.parametrize("name", PUBLIC)
def test_ordinary_text_is_public(tmp_path, name):
    tally = Tally()
    documents = list(markovia.read(saved(tmp_path, name, PUBLIC[name]), tally=tally))
    assert documents and not any(one.private for one in documents)
    assert "private" not in str(tally)


def test_real_books_and_tables_are_public(data):
    for folder in ("books", "labelled", "languages"):
        assert not any(one.private for one in markovia.read(data / folder))


def test_each_row_has_its_own_visibility(tmp_path):
    kinds = ["public", "unlisted", None, "direct", "private", "Followers-only"]
    rows = [{"text": "Tea is hot.", "visibility": kind} for kind in kinds]
    found = markovia.read(saved(tmp_path, "a.json", rows))
    assert [one.private for one in found] == [False, False, False, True, True, True]
    table = "text,is_private\nTea is hot.,FALSE\nIce is cold.,TRUE\n"
    assert [one.private for one in markovia.read(saved(tmp_path, "a.csv", table))] == [False, True]


@pytest.mark.parametrize("late", [{"visibility": "direct"}, {"recipient": "bob"}])
def test_a_late_field_can_make_a_row_private(tmp_path, late):
    rows = [{"text": "Tea is hot."}] * 3000 + [{"text": SAID} | late]
    *_, last = markovia.read(saved(tmp_path, "a.jsonl", "\n".join(map(json.dumps, rows))))
    assert last.private


def test_a_rich_telegram_message_is_read(tmp_path):
    bold = {"type": "bold", "text": {"type": "plain", "text": "hot"}}
    pieces = {"type": "concat", "text": [{"type": "plain", "text": "Tea is "}, bold]}
    item = {"content": "text", "text": {"type": "plain", "text": "Milk"}}
    blocks = [{"type": "paragraph", "text": pieces}, {"type": "list", "items": [item]}]
    message = {key: value for key, value in TELEGRAM.items() if key != "text"}
    export = {"messages": [message | {"rich_message": {"blocks": blocks}}]}
    [one] = markovia.read(saved(tmp_path, "result.json", export))
    assert one.text == "Tea is hot\nMilk"


def test_posts_under_a_content_warning_are_left_out_unless_asked_for(tmp_path):
    def toot(content, summary):
        post = {"content": content, "summary": summary, "published": "2024-05-06T07:08:09Z"}
        return {"type": "Create", "object": post | {"to": ["as:Public"]}}

    outbox = {"orderedItems": [toot("Tea", None), toot("The end", "Spoilers"), toot("Ice", "")]}
    table = "text,spoiler_text\nTea,\nThe end,Spoilers\nIce,\n"
    for path in (saved(tmp_path, "outbox.json", outbox), saved(tmp_path, "a.csv", table)):
        tally = Tally()
        assert [one.text for one in markovia.read(path, tally=tally)] == ["Tea", "Ice"]
        assert "content warning (see --include-warned): 1" in str(tally)
        assert len(list(markovia.read(path, include_warned=True))) == 3


def test_the_user_has_the_last_word(tmp_path):
    chat, play = saved(tmp_path, "a.json", [TELEGRAM]), saved(tmp_path, "a.txt", "Ann: Hello.")
    tally = Tally()
    assert [one.private for one in markovia.read(chat, private=False, tally=tally)] == [False]
    assert not tally.private
    assert [one.private for one in markovia.read(play, private=True)] == [True]
    with pytest.raises(OptionError, match="private must be"):
        markovia.read(play, private="false")


def test_training_takes_the_same_word():
    def is_private(model):
        return model._corpus.is_private

    chat = f"12/9/20, 23:55 - Ann: {SAID}\n12/9/20, 23:56 - Bob: Yes\n"
    assert is_private(markovia.train("Tea is hot.", private=True))
    assert is_private(markovia.train("Tea is hot.").add(["Ice is cold."], private=True))
    assert is_private(markovia.train(chat))
    assert is_private(markovia.train(chat.splitlines()))
    assert not is_private(markovia.train(chat, private=False))
    assert not is_private(markovia.train(Document(SAID, private=True), private=False))


def test_the_events_of_a_chat_are_private(tmp_path):
    def is_private(table, state):
        [states] = markovia.read(saved(tmp_path, "a.csv", table), state_column=state)
        return isinstance(states, PrivateSequence)

    assert is_private("recipient,mood\n,glad\n,sad\n", "mood")
    assert not is_private("from,to\nnew,open\nopen,done\n", "to")


def test_the_command_says_why_a_file_is_private(cli, tmp_path):
    saved(tmp_path, "a.txt", CHATS["long.txt"])
    notes = cli("train", "a.txt", "-o", "m.markov").stderr
    assert "Took a.txt as private, since its lines look like a chat." in notes
    assert "--allow-private" in cli("export", "m.markov", "-o", "m.json", fails=True).stderr
    cli("export", "a.txt", "--no-private", "-o", "m.json")
