import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime

import pytest
from oracles import lines, reopened

import markovia
from markovia import InputError, Tally

PUBLIC = "https://www.w3.org/ns/activitystreams#Public"
FOLLOWERS = "https://town.example/users/kit/followers"
LONG = "A long post that goes on for more than thirty characters & then some"


def tweet(number, text, **fields):
    when = "Wed Oct 11 22:18:59 +0000 2017"
    base = {"id_str": str(number), "full_text": text, "created_at": when, "retweeted": False}
    return {"tweet": base | fields}


def script(name, value):
    return f"window.YTD.{name}.part0 = {json.dumps(value, indent=1)}"


def x_files():
    links = {
        "urls": [{"url": "https://t.co/a", "expanded_url": "https://tea.example/"}],
        "media": [{"url": "https://t.co/m"}],
    }
    edit = {"edit": {"editControlInitial": {"editTweetIds": ["3", "4"]}}}
    note = {"noteTweetId": "99", "createdAt": "2017-10-11T22:19:00.000Z", "core": {"text": LONG}}
    message = {"messageCreate": {"text": "secret message", "senderId": "7"}}
    posts = [
        tweet(1, "tea &amp; cake &amp;lt; https://t.co/a https://t.co/m", entities=links),
        tweet(2, "RT @other: not mine"),
        tweet(3, "a tpyo"),
        tweet(5, LONG[:40] + "…"),
        tweet(6, "secret circle"),
    ]
    return {
        "data/manifest.js": 'window.__THAR_CONFIG = {"userInfo": {"userName": "kit"}}',
        "data/tweets.js": script("tweets", posts),
        "data/tweets-part1.js": script("tweets", [tweet(4, "a typo", edit_info=edit)["tweet"]]),
        "data/note-tweet.js": script("note_tweet", [{"noteTweet": note}]),
        "data/twitter-circle-tweet.js": script("twitter_circle_tweet", [tweet(6, "secret circle")]),
        "data/direct-messages.js": script(
            "direct_messages", [{"dmConversation": {"messages": [message]}}]
        ),
        "data/deleted-tweets.js": script("deleted_tweets", [tweet(8, "secret deleted")]),
        "data/like.js": script("like", [{"like": {"fullText": "secret like"}}]),
        "data/README.txt": "secret notes",
    }


def toot(number, content, to, cc=()):
    link = f"https://town.example/@kit/{number}"
    post = {
        "content": content,
        "url": link,
        "published": "2024-05-06T07:08:09Z",
        "to": to,
        "cc": cc,
    }
    return {"type": "Create", "object": post}


def mastodon_files():
    html = (
        '<p class="quote-inline">RE: <a href="x">gone</a></p><p>Hi <span class="h-card"><a>@<span>'
        'jo</span></a></span> &amp; <a><span class="invisible">https://</span>'
        '<span class="ellipsis">tea.exa</span><span class="invisible">mple/</span></a>'
        "<br />two</p><p>three</p>"
    )
    items = [
        toot(1, html, [PUBLIC], [FOLLOWERS]),
        toot(2, "<p>unlisted</p>", [FOLLOWERS], [PUBLIC]),
        toot(3, "<p>secret followers</p>", [FOLLOWERS]),
        toot(4, "<p>secret direct</p>", ["https://town.example/users/jo"]),
        {"type": "Announce", "object": "https://far.example/1"},
    ]
    context = {"@context": "https://www.w3.org/ns/activitystreams"}
    return {
        "outbox.json": json.dumps(context | {"orderedItems": items}),
        "actor.json": json.dumps(context | {"summary": "secret biography"}),
        "likes.json": json.dumps(context | {"orderedItems": ["https://far.example/secret"]}),
    }


def packed(folder, files, kind):
    path = folder / f"archive.{kind}"
    if kind == "zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
    elif kind == "tar.gz":
        with tarfile.open(path, "w:gz") as tar:
            for name, content in files.items():
                member = tarfile.TarInfo(f"./{name}")
                member.size = len(content.encode())
                tar.addfile(member, io.BytesIO(content.encode()))
    else:
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(content)
    return {"parent": folder, "glob": path / "**" / "*.js*"}.get(kind, path)


KINDS = ["zip", "tar.gz", "folder", "parent", "glob"]


@pytest.mark.parametrize("kind", KINDS[:4])
def test_an_x_archive(tmp_path, kind):
    tally = Tally()
    posts = {one.id: one for one in markovia.read(packed(tmp_path, x_files(), kind), tally=tally)}
    assert {number: one.text for number, one in posts.items()} == {
        "1": "tea & cake &lt; https://tea.example/",
        "4": "a typo",
        "5": LONG,
    }
    date = datetime(2017, 10, 11, 22, 18, 59, tzinfo=UTC)
    assert posts["4"][3:9] == (
        "https://twitter.com/kit/status/4",
        "kit",
        date,
        None,
        False,
        "document",
    )
    assert tally.skipped["reposts"] == tally.skipped["old edits"] == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_mastodon_archive(tmp_path, kind):
    first, second = markovia.read(packed(tmp_path, mastodon_files(), kind))
    assert first.text == "Hi @jo & https://tea.example/\ntwo\n\nthree"
    assert (second.text, second.author, second.url) == (
        "unlisted",
        "kit",
        "https://town.example/@kit/2",
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("files", [x_files, mastodon_files])
def test_a_direct_message_never_reaches_a_default_model(tmp_path, tmp_path_factory, files, kind):
    path, folder = packed(tmp_path, files(), kind), tmp_path_factory.mktemp("models")
    assert not reopened(markovia.train(path), folder)._corpus.is_private
    assert b"secret" not in (folder / "model.markov").read_bytes()
    asked = list(markovia.read(path, include_private=True))
    assert [one.private for one in asked] == ["secret" in one.text for one in asked]
    assert sum(one.private for one in asked) == 2


def test_the_private_mark_survives_save_add_and_mix(tmp_path):
    secret = markovia.Document("a secret word", private=True)
    model = markovia.mix([lines("x y"), lines("a b").add(secret)]).add("c d", part="corpus-2")
    model = reopened(model, tmp_path)
    assert model.trace("a secret word").spans[0].sources[0].document.private
    with pytest.raises(markovia.OptionError, match="private"):
        model.export(tmp_path / "m.json", counts_only=True)


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_a_cut_off_archive_is_explained(tmp_path, kind):
    path = packed(tmp_path, x_files(), kind)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=f"archive.{kind} is cut off"):
        markovia.train(path)


def read_text(folder, name, content):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return list(markovia.read(folder / name))


def test_telegram(tmp_path):
    said = {"type": "message", "date": "2020-01-02T03:04:05", "from": None}
    messages = [
        said | {"id": 1, "text": ["see ", {"type": "bold", "text": "th"}, "is"]},
        said | {"id": 2, "text": "not mine", "forwarded_from": None},
        {"id": 3, "type": "service", "text": "joined", "actor": "Jo"},
        said | {"id": 4, "text": "later", "from": "Jo", "date_unixtime": "86400"},
    ]
    chat = {"type": "private_supergroup", "id": 9, "messages": messages}
    first, last = read_text(tmp_path, "any name.txt", chat)
    assert (first.text, first.url, first.private) == ("see this", "https://t.me/c/9/1", True)
    assert (last.author, last.date) == ("Jo", datetime(1970, 1, 2, tzinfo=UTC))
    whole = {"chats": {"list": [chat | {"type": "personal_chat"}]}, "left_chats": {"list": [chat]}}
    assert [bool(one.url) for one in read_text(tmp_path, "result.json", whole)] == [0, 0, 1, 1]


def test_discord(tmp_path):
    said = {"id": "3", "timestamp": "2020-01-02T03:04:05.6+00:00", "author": {"name": "jo"}}
    messages = [said | {"type": kind, "content": kind} for kind in ("Default", "Reply", "Call")]
    export = {"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": messages}
    found = read_text(tmp_path, "chat.json", export)
    assert [(one.text, one.private) for one in found] == [("Default", True), ("Reply", True)]
    assert found[0].url == "https://discord.com/channels/1/2/3"
    table = 'AuthorID,Author,Date,Content,Attachments,Reactions\n"1","jo","02-Jan-20 03:04 AM",'
    [one] = read_text(tmp_path, "chat", table + '"two\nlines","",""\n1,jo,x,Pinned a message.,,\n')
    assert (one.text, one.author, one.url, one.private) == ("two\nlines", "jo", None, True)
    own = [{"ID": 1, "Timestamp": "2018-07-19 23:09:04", "Contents": "hi", "Attachments": ""}]
    assert read_text(tmp_path, "messages.json", own)[0].private
    with pytest.raises(InputError, match="not as Discord exports it"):
        read_text(tmp_path, "chat.json", export | {"messages": [{}]})


def test_the_table_of_old_x_archives(tmp_path):
    [one] = read_text(
        tmp_path,
        "tweets.csv",
        "tweet_id,timestamp,text,retweeted_status_id,expanded_urls\n"
        "1,2017-10-11 22:18:59 +0000,a &gt; http://t.co/x,,https://b.example\n"
        "2,2017-10-11 22:18:59 +0000,theirs,77,\n",
    )
    assert (one.text, one.date.year) == ("a > https://b.example", 2017)


def test_real_exports(data):
    for path in (data / "exports").iterdir():
        documents = list(markovia.read(path))
        assert documents and all(
            one.date and one.private != (path.suffix == ".js") for one in documents
        )
        assert not any(one.text.startswith("RT @") or "&amp;" in one.text for one in documents)


def test_neighbours_of_a_lone_tweets_file_and_bare_activities(tmp_path):
    files = {"data/tweets.js": script("tweets", [tweet(1, "post")]), "data/book.txt": "book"}
    assert [one.text for one in markovia.read(packed(tmp_path, files, "folder"))] == [
        "post",
        "book",
    ]
    items = json.loads(mastodon_files()["outbox.json"])["orderedItems"]
    assert len(read_text(tmp_path, "items.json", items)) == 2
