"""Forgetting is whole, or it fails and changes nothing."""

import contextlib
import random
import re
import shutil

import pytest
from bots import (
    COPIES,
    assert_whole,
    contents,
    files_with,
    is_killed,
    post,
    quiet_clients,
    say,
    states,
)

import markovia
from markovia import Document, InputError, MarkoviaError
from markovia.bot import config, learning, operations
from markovia.bot import log as logs

pytestmark = quiet_clients
ANN, ZED = "ann,we eat bread at noon", "zed,zebras eat bread with quince in Elm Street"
BOB = "bob,they eat bread in bed"


@pytest.fixture
def table(tmp_path):
    def write(*rows, name="p.csv"):
        (tmp_path / name).write_text("\n".join(["author,text", *rows, ""]))

    write(ANN, ZED)
    return write


def forget(settings, **fields):
    return "\n".join(operations.forget(settings, {k: [v] for k, v in fields.items()}).notes)


def learned(settings):
    """The texts that the bot would learn now, as rows."""
    with logs.opened(settings.log, as_copy=True) as log:
        model = learning.current_model(settings, log, save=False)
    return [f"{one.author},{one.text}" for one in model.documents()] if model else []


@pytest.mark.parametrize(
    "fields", [{"author": ["zed", "Bob"]}, {"id": ["2", "99"]}, {"source": ["p.csv", "q.csv"]}]
)
def test_a_value_that_matches_nothing_changes_nothing(bot, table, tmp_path, fields):
    settings = bot(source="p.csv")
    say(settings, "zebras")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"No document has .*\. The \w+ are: "):
        operations.forget(settings, fields)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("source", ["p.csv", "m.markov", "forgotten in m.markov"])
def test_posts_with_forgotten_words_go_and_the_others_stay(bot, table, services, tmp_path, source):
    model = markovia.train(tmp_path / "p.csv")
    model.save(tmp_path / "m.markov")
    settings = bot("mastodon", source=source.split()[-1])
    assert say(settings, "we", "noon") == "we eat bread at noon"
    assert say(settings, "zebras", "noon") == "zebras eat bread at noon"
    services.mishaps["mastodon"] = [401]
    assert say(settings, "we", "Street").endswith("Elm Street")
    assert ">with<" in (settings.site / "posts/1.html").read_text()
    if " " in source:
        model.forget(author="zed").save(tmp_path / "m.markov")
        notes = "\n".join(operations.rebuild(settings).notes)
    else:
        notes = forget(settings, author="ZED")
    assert re.search(r"post 2,.*\n.*town.example/@bot/2\nWithdrew post 3", notes)
    operations.retry(settings)
    assert states(settings) == ["sent", "sent", "dropped"] and len(services.posts["mastodon"]) == 2
    assert not files_with("zebras|quince|Elm|>with<|zed\\b", settings)
    assert_whole(settings.site, 1)


def test_forgetting_reads_each_source_once(bot, table, monkeypatch):
    settings, paths, read = bot(source="p.csv"), [], markovia.read
    monkeypatch.setattr(markovia, "read", lambda path, **rest: paths.append(path) or read(path))
    forget(settings, author="zed")
    assert paths == ["p.csv"]


def test_old_pages_stay_while_sources_only_change(bot, table):
    settings = bot(source="p.csv")
    say(settings, "zebras")
    before = (settings.site / "posts/1.html").read_bytes()
    table(ANN, BOB)
    assert say(settings, "they", "noon") == "they eat bread at noon"
    operations.rebuild(settings)
    assert (settings.site / "posts/1.html").read_bytes() == before


def test_a_forgotten_phrase_goes_though_each_of_its_words_remains(bot, table):
    table("zed,we meet at 12 Elm Street", "ann,Street lamps meet Elm trees at 12 we hear")
    settings = bot(source="p.csv")
    say(settings, "we meet at 12 Elm")
    assert "Withdrew post 1" in forget(settings, author="zed")


def test_a_withdrawn_post_is_not_made_again_when_its_words_come_back(bot, table):
    settings = bot(source="p.csv")
    say(settings, "zebras", "noon")
    forget(settings, author="zed")
    table(ANN, "bob,zebras eat bread in bed")
    rules = {"start": "zebras", "end": "noon", "allow_copies": True}
    assert "was posted before" in post(settings._replace(generate=rules)).problems[0]


def test_other_posts_are_credited_afresh(bot, table):
    table("zed,we eat bread at noon", "zed,we eat bread at noon", "ann,we eat bread at noon")
    settings = bot(source="p.csv")
    say(settings, "we")
    assert "<bdi>zed</bdi>" in (settings.site / "posts/1.html").read_text()
    forget(settings, author="zed")
    page = (settings.site / "posts/1.html").read_text()
    assert "<bdi>ann</bdi>" in page and "zed<" not in page and "learned 1 time." in page


def test_an_id_means_the_row_that_has_it_now(bot, table):
    settings = bot(source="p.csv")
    say(settings, "we", "noon")
    say(settings, "zebras", "Street")
    table(BOB, ANN, ZED)
    assert "Withdrew post 1" in forget(settings, id="2")
    assert learned(settings) == [BOB, ZED] and "quince" in (settings.site / "feed.xml").read_text()


@pytest.mark.parametrize(
    "comes_back_as",
    [
        None,
        ZED,
        "Zed,Zebras eat bread with quince in Elm Street! @ann",
        "zed,zebras ate bread with quince in Elm Street today",
        "zed2,zebras eat bread with quince in Elm Street",
    ],
)
def test_a_forgotten_row_is_known_by_its_content(bot, table, comes_back_as):
    table(ZED, ANN)
    forget(bot(source="p.csv"), id="1")
    table(ANN, "zed,zebras sleep standing up", *filter(None, [comes_back_as]))
    table(BOB, name="q.csv")
    assert learned(bot(source="*.csv")) == [ANN, "zed,zebras sleep standing up", BOB]


def test_a_forgotten_author_stays_forgotten_and_unnamed(bot, table):
    settings = bot(top="allow_private = true", source="p.csv", rest="private = true")
    forget(settings, author="zed")
    table(ANN, "Zed,something quite new")
    assert learned(settings) == [ANN] and not files_with("(?i)zed\\b", settings)
    table(ANN)
    assert "nothing more" in forget(settings, author="zed")


def test_a_phrase_can_be_forgotten_after_it_was_edited_away(bot, table):
    settings = bot(source="p.csv")
    say(settings, "zebras", "Street")
    say(settings, "zebras", "noon")
    table(ANN, ZED.replace("Elm Street", "town"))
    say(settings, "we", "town")
    forget(settings, text="elm")
    assert not files_with("Elm", settings)
    assert_whole(settings.site, 2)


def test_an_author_can_be_forgotten_after_their_rows_were_deleted(bot, table):
    settings = bot(top="allow_private = true", source="p.csv", rest="private = true")
    say(settings, "zebras")
    table(ANN)
    say(settings, "we")
    forget(settings, author="zed")
    assert not files_with("zebras", settings)


@pytest.mark.parametrize(
    "steps", ["forget move", "move forget", "move post forget", "delete forget"]
)
@pytest.mark.parametrize("absolute", [False, True])
def test_a_source_is_forgotten_wherever_it_goes(bot, table, tmp_path, steps, absolute):
    table(ANN, BOB)
    table(ZED, name="q.csv")
    settings = bot(source="p.csv", rest="[[sources]]\npath = 'q.csv'")
    say(settings, "zebras")
    for step in steps.split():
        if step == "forget":
            forget(settings, source=str(tmp_path / "q.csv") if absolute else "q.csv")
        elif step == "post":
            say(settings, "they")
        elif step == "delete":
            (tmp_path / "q.csv").unlink()
        else:
            (tmp_path / "q.csv").rename(tmp_path / "r.csv")
            settings = bot(source="p.csv", rest="[[sources]]\npath = 'r.csv'")
    assert say(settings, "we", "bed") and not files_with("zebras", settings)
    table(ZED, name="again.csv")
    table("cy,other words at the old path", name="q.csv")
    assert learned(bot(source="*.csv")) == [ANN, BOB, "cy,other words at the old path"]


def test_a_forgotten_file_that_grows_stays_forgotten(bot, table):
    forget(bot(source="p.csv"), source="p.csv")
    table(ANN, ZED, BOB)
    assert learned(bot(source="p.csv")) == []


def test_everything_can_be_forgotten(bot, table, examples):
    settings = bot(source="p.csv", rest=f"weight = 2\n[[sources]]\npath = '{examples[0]}'")
    say(settings, "zebras")
    forget(settings, source="p.csv")
    assert post(settings).post.number == 2
    forget(settings, source=str(examples[0]))
    operations.rebuild(settings)
    assert_whole(settings.site, 0)
    assert "All the text has been forgotten" in post(settings).problems[0]
    assert post(bot(source=examples[1])).post.number == 3


def test_leftovers_and_former_sites_lose_the_text_too(bot, table, tmp_path):
    (tmp_path / "home").mkdir()
    say(bot(source="p.csv", rest="[site]\nfolder = 'a/b/c/d/old'"), "zebras", "noon")
    settings = bot(source="p.csv")
    say(settings, "zebras", "Street")
    shutil.copytree(settings.site, tmp_path / "home/copy")
    for folder in (settings.site / "posts", tmp_path / "home/copy/posts"):
        shutil.copy(folder / "1.html", folder / ".1.html.77-0a0a0a0a.tmp")
    shutil.copy(settings.site / "posts/1.html", settings.cache / ".a.markov.77-0a0a0a0a.tmp")
    forget(settings, author="zed")
    assert [path.name for path, data in contents(tmp_path).items() if b"zebras" in data] == [
        "p.csv"
    ]


def test_a_model_without_its_text_is_forgotten_only_whole(bot, table, tmp_path):
    markovia.train(Document("zebras graze", author="zed"), counts_only=True).save(
        tmp_path / "m.markov"
    )
    settings = bot(source="p.csv", rest="[[sources]]\npath = 'm.markov'")
    with pytest.raises(InputError, match="came without its text"):
        forget(settings, author="zed")
    forget(settings, source="m.markov")
    forget(settings, author="zed")
    assert learned(settings) == [ANN]


def test_a_forgotten_id_may_come_again_in_a_saved_model(bot, tmp_path):
    documents = [Document(*row) for row in [("One.", 1, "a"), ("Two.", 2, "a"), ("Three.", 1, "b")]]
    markovia.train(documents[:2], output=tmp_path / "m.markov")
    settings = bot(source="m.markov")
    forget(settings, id="1")
    markovia.train(documents, output=tmp_path / "m.markov")
    assert learned(settings) == ["None,Two.", "None,Three."]


class World:
    """A table whose every row has a word of its own, and what a bot on it should have done."""

    def __init__(self, seed, settings, services):
        self.random, self.settings, self.services = random.Random(seed), settings, services
        self.rows, self.forgotten, self.made = [], set(), 0
        self.posts = {}  # the texts that the log should hold, by number
        for _ in range(6):
            self.insert()

    def insert(self):
        self.made += 1
        mark, choose = f"q{self.made}x", self.random.choice
        text = f"the {choose(['cat', 'dog'])} saw the {mark} by the {choose(['sea', 'old mill'])}"
        row = {"author": f"author{self.made // 2}z", "mark": mark, "text": text}
        if row["author"] not in self.forgotten:
            self.rows.insert(self.random.randint(0, len(self.rows)), row)
        self.write()

    def edit(self):
        self.random.choice(self.rows)["text"] += " today"
        self.random.shuffle(self.rows)
        self.write()

    def delete(self):
        if len(self.rows) > 3:
            self.rows.pop(self.random.randrange(len(self.rows)))
            self.write()

    def write(self):
        for file in self.settings.path.parent.glob("*.csv"):
            file.unlink()
        lines = ["author,text", *(f"{row['author']},{row['text']}" for row in self.rows)]
        name = self.random.choice(["p.csv", "q.csv"])
        (self.settings.path.parent / name).write_text("\n".join(lines))

    def maybe_killed(self, work):
        """Whether the work was cut short."""
        if self.random.random() < 0.5:
            return is_killed(work, self.random.randint(1, 30))
        work()
        return False

    def post(self):
        def work():
            with contextlib.suppress(MarkoviaError):  # nothing may be left to learn
                post(config.load(self.settings.path))

        self.services.mishaps["mastodon"] = self.random.choice([[], [], [401], ["drop"], [503]])
        self.maybe_killed(work)
        with logs.opened(self.settings.log) as log:
            self.posts |= {one.number: one.text for one in log.every_post()}

    def forget(self):
        number = self.random.randrange(len(self.rows))
        row = self.rows[number]
        if self.random.random() < 0.5:
            fields, words = {"id": [str(number + 1)]}, {row["mark"]}
        else:
            fields = {"author": [row["author"].upper()]}
            words = {one["mark"] for one in self.rows if one["author"] == row["author"]}
            words.add(row["author"])
        if self.maybe_killed(lambda: operations.forget(self.settings, fields)):
            operations.forget(self.settings, fields)
        self.forgotten |= words
        self.sent_before = len(self.services.posts["mastodon"])

        with logs.opened(self.settings.log) as log:
            kept = {one.number: one.text for one in log.every_post()}
        rows = [row["text"] for row in self.rows if row["mark"] not in self.forgotten]
        for number, text in self.posts.items():
            words = text.split()
            steps = [" ".join(words[at : at + 3]) for at in range(len(words) - 2)]
            lost = [not any(step in row for row in rows) for step in steps]
            if not set(words) <= set(" ".join(rows).split()):
                assert number not in kept
            elif not any(all(lost[at : at + 3]) for at in range(len(lost) - 2)):
                assert kept[number] == text
        self.posts = kept

    def check(self):
        if self.forgotten:
            pattern = "|".join(self.forgotten)
            assert not files_with(pattern, self.settings)
            assert not re.search(pattern, str(self.services.texts("mastodon")[self.sent_before :]))


@pytest.mark.parametrize("seed", range(6))
def test_random_posts_edits_forgets_and_kills(bot, services, monkeypatch, seed):
    services.honours_keys, services.page_size = False, 40
    settings = bot("mastodon", source="*.csv", rest=COPIES)
    world = World(seed, settings, services)
    generate_many = markovia.Model.generate_many
    monkeypatch.setattr(
        markovia.Model,
        "generate_many",
        lambda *arguments, **rules: generate_many(
            *arguments, seed=world.random.getrandbits(32), **rules
        ),
    )
    actions = [world.post] * 6 + [world.insert] * 2 + [world.edit, world.delete, world.forget]
    for _ in range(40):
        world.random.choice(actions)()
        world.check()

    services.mishaps["mastodon"] = []
    post(settings)
    while "pending" in states(settings):
        operations.retry(settings)
    world.check()
    with logs.opened(settings.log) as log:
        kept = {one.number: one.text for one in log.every_post()}
    sent = services.texts("mastodon")
    assert world.posts.items() <= kept.items()
    assert len(sent) == len(set(sent)) and set(kept.values()) <= set(sent)
    assert_whole(settings.site, len(kept))
