"""The bot's commands, its schedule, its settings and its site."""

import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from itertools import islice, pairwise

import feedparser
import pytest
from bots import COPIES, NAMES, assert_whole, contents, post, quiet_clients, states
from conftest import ROOT
from services import SECRET

import markovia
from markovia import MarkoviaError, OptionError
from markovia.bot import config, operations, schedule
from markovia.bot import log as logs
from markovia.options import GenerateOptions, ReadOptions, TrainOptions, declarations

pytestmark = quiet_clients
COMMAND = [sys.executable, "-m", "markovia", "bot"]


def test_with_no_account_it_works_at_once(cli, tmp_path, examples):
    cli("bot", "init", *examples)
    before = contents(tmp_path)
    assert cli("bot", "post", "--dry-run").stdout and contents(tmp_path) == before
    said = [cli("bot", "post").stdout.strip() for _ in range(2)]
    before = contents(tmp_path)
    assert cli("bot", "post", "--dry-run").stdout and contents(tmp_path) == before
    feed = feedparser.parse(tmp_path / "site/feed.xml")
    assert [entry.title for entry in feed.entries] == said[::-1]
    shutil.rmtree(tmp_path / "site")
    cli("bot", "site")
    assert contents(tmp_path / "site").items() <= before.items()
    assert "exists" in cli("bot", "init", *examples, fails=True).stderr


def test_the_manuals_quick_start_posts_on_schedule_and_goes_on_after_a_kill(services, tmp_path):
    manual = (ROOT / "docs/bot.md").read_text("utf-8")
    [target] = re.findall(r"```toml\n(\[\[targets]].*?)```", manual, re.S)[:1]
    init, run = re.findall(r"(?m)^markovia bot ((?:init|run)\b[^#\n]*)", manual)[:2]
    shutil.copy(ROOT / "examples/kitchen.txt", tmp_path / "book.txt")
    subprocess.run([*COMMAND, *init.split()[:1], "book.txt"], cwd=tmp_path, check=True)
    written = (tmp_path / "bot.toml").read_text().replace('"6h"', '"0.5s"')
    (tmp_path / "bot.toml").write_text(written + re.sub('https://[^"]*', services.url, target))
    environment = os.environ | {re.search(r"export (\w+)=", manual)[1]: SECRET}
    for _ in range(2):
        with subprocess.Popen(
            [*COMMAND, *run.split()], cwd=tmp_path, env=environment, stdout=subprocess.PIPE
        ) as runner:
            assert runner.stdout.readline() != runner.stdout.readline()
            runner.kill()
    loaded = config.load(tmp_path / "bot.toml")
    operations.post_on_schedule(
        loaded._replace(every=3600)
    )  # it finishes what the kill interrupted
    with logs.opened(loaded.log) as log:
        posts = list(log.every_post())
    assert len(posts) >= 4 and services.texts("mastodon") == [one.text for one in posts]
    assert all(later.created - one.created >= 0.5 for one, later in pairwise(posts))
    assert_whole(loaded.site, len(posts))


def test_run_posts_at_once_and_not_again_until_it_is_time(bot):
    loaded = bot(top="every = '6h'")
    [(_, first)] = islice(schedule.run(loaded.path), 1)
    [(_, second)] = islice(schedule.run(loaded.path), 1)
    assert first.post.number == 1 and second.post is None
    assert first.notes[-1] == second.notes[-1] and "next post is due" in first.notes[-1]


def test_run_finishes_an_interrupted_post_at_once(bot, services):
    loaded = bot("mastodon", top="every = '6h'")
    with logs.opened(loaded.log) as log:
        log.record(*operations.dry_run(loaded))
    [(_, report)] = islice(schedule.run(loaded.path), 1)
    assert services.texts("mastodon") == [report.post.text] and report.post.number == 1


def test_run_stops_for_a_mistake_only_at_its_start(bot, tmp_path, examples):
    with pytest.raises(MarkoviaError, match=r"a\.txt"):
        next(schedule.run(bot(source="a.txt").path))
    turns = schedule.run(bot(top="every = '0.01s'").path)
    next(turns)
    (tmp_path / "bot.toml").write_text("every = 5")
    assert "every" in next(turns)[1].problems[0]
    bot(top="every = '0.01s'", source=examples[1])
    assert next(turns)[1].post.story["spans"][0]["sources"][0]["title"] == "starship"


def test_a_post_made_under_a_wrong_clock_does_not_stop_the_bot(bot):
    loaded = bot()
    post(loaded)
    with logs.opened(loaded.log) as log:
        log.run("update posts set created = ?", time.time() + 10**7)
    assert operations.post_on_schedule(loaded).post.number == 2


def test_two_runs_at_once_post_once(bot, tmp_path):
    loaded, started = bot(), time.time()
    pair = [subprocess.Popen([*COMMAND, "post"], cwd=tmp_path) for _ in range(2)]
    assert [run.wait() for run in pair] == [0, 0]
    assert operations.post(loaded, started).post is None
    assert_whole(loaded.site, 1)


def test_the_index_is_paged(bot):
    loaded = bot()
    assert len({post(loaded).post.text for _ in range(41)}) == 41
    assert_whole(loaded.site, 41)
    grown = contents(loaded.site)
    operations.rebuild(loaded)
    assert contents(loaded.site) == grown


def test_case_17_it_pings_nobody_and_never_repeats(bot, services, tmp_path):
    (tmp_path / "a.txt").write_text(
        "@everyone lunch is ready now\nthe lunch is ready for @sample_user\nRT@bob lunch is ready"
    )
    loaded = bot(*NAMES, source="a.txt", rest=f"[model]\nsplit = 'line'\n{COPIES}end = 'now'")
    assert post(loaded).post.text == "the lunch is ready now"
    assert "No post was found" in post(loaded).problems[0]
    assert all(services.texts(name) == ["the lunch is ready now"] for name in NAMES)


def test_a_model_that_cannot_be_checked_for_copying_needs_consent(bot, tmp_path, examples):
    markovia.train(examples[0], counts_only=True, output=tmp_path / "m.markov")
    with pytest.raises(MarkoviaError, match="allow_copies = true"):
        post(bot(source="m.markov"))
    assert post(bot(source="m.markov", rest=COPIES)).post.number == 1


def test_a_question_of_the_reader_is_answered_in_the_file(cli, tmp_path):
    (tmp_path / "a.csv").write_text("ask,reply\nIs the tea hot?,It is very hot.\n")
    assert "the setting text_column" in cli("bot", "init", "a.csv").stderr
    with pytest.raises(MarkoviaError, match="the setting text_column"):
        post(config.load(tmp_path / "bot.toml"))


MASTODON = "[[targets]]\nservice = 'mastodon'\nurl = 'https://town.example'\n"


@pytest.mark.parametrize(
    ("top", "rest", "message"),
    [
        ("allow_private = 'false'", "", "allow_private in the file must be true or false"),
        ("baned = []", "", "no option 'baned' in the file. Did you mean 'banned'"),
        ("banned = 'zebra'", "", "banned in the file must be a list"),
        ("banned = ['zebra', ' ']", "", "banned in the file must not be blank"),
        ("path = 'other.toml'", "", "no option 'path'"),
        ("site = 'here'", "", "site in the file must be a table"),
        ("every = 5", "", 'every must be like "30m"'),
        ("every = 'often'", "", "every must be"),
        ("every = '1 month'", "", "every must be"),
        ("every = '0h'", "", "every must be"),
        ("every = ", "", "line 1"),
        ("content_warning = 'ask @bob'", "", "content_warning mentions someone"),
        (
            "content_warning = 'see a.io'",
            "[[targets]]\nservice = 'x'",
            "content_warning has a link",
        ),
        ("", "weight = -1", r"weight in \[\[sources]] must be a number from 0 up"),
        ("", "weight = nan", "weight in"),
        ("", "weight = 0", "weight must be above 0"),
        ("", "encoding = 5", "encoding in"),
        ("", "encoding = 'utf-9'", "encoding.*utf-9"),
        ("", "since = 'soon'", "since must be a date"),
        ("", "[model]\norder = 0", r"order in \[model] must be a whole number from 1"),
        ("", "[generate]\ntemperature = true", "temperature in .* not true"),
        ("", "[generate]\nexclude = 3", "exclude in"),
        ("", "[generate]\nstart = ['The', 'cook']", "start in .* must be text"),
        ("", "[generate]\nmin_chars = 50\nmax_chars = 40", "min_chars in .* more than max_chars"),
        ("", "[site]\nfolder = ''", "folder in"),
        ("", "[site]\naddress = 'bot.example'", "address in"),
        ("", MASTODON + "visibility = ''", "visibility in the mastodon target must be 'public' or"),
        ("", MASTODON + "visibility = 'unlsted'", "visibility in"),
        ("", MASTODON + "limit = 0", "limit in"),
        ("", MASTODON + MASTODON + "name = 'Mastodon'", "the same name"),
        ("", MASTODON.replace("https", "http"), "url in .* https://"),
        ("", "[[targets]]\nservice = 'discord'\ntimeout = 0", "timeout in the discord target"),
        ("", "[[targets]]\nservice = 'bluesky'", "needs its handle"),
        ("", "[[targets]]\nservice = 'myspace'", "needs a service"),
    ],
)
def test_a_bad_setting_is_named_on_loading(bot, top, rest, message):
    with pytest.raises(OptionError, match=message):
        bot(top=top, rest=rest)


@pytest.mark.parametrize(
    ("heading", "group"),
    [("", ReadOptions), ("[model]", TrainOptions), ("[generate]", GenerateOptions)],
)
def test_every_option_is_a_setting_and_no_flag_takes_text(bot, heading, group):
    for name, declaration in declarations(group).items():
        is_flag = bool in declaration.members()
        wrong = "'false'" if is_flag else "false"
        with pytest.raises(OptionError, match=f"{name} in .* must be"):
            bot(rest=f"{heading}\n{name} = {wrong}")
        if is_flag:
            bot(rest=f"{heading}\n{name} = false")


def test_settings_are_kept_as_they_were_written(bot):
    """The cached model is named after them, so any change would make every bot learn again."""
    rest = "weight = 1\nsince = 2020-01-02T03:04:05\n[generate]\ncontains = ['The', 'cook']"
    loaded = bot(source="a.csv", rest=rest)
    written = tomllib.loads(loaded.path.read_text())
    assert repr([loaded.sources, loaded.generate]) == repr(
        [written["sources"], written["generate"]]
    )


def test_another_site_or_database_is_never_overwritten(bot, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(MarkoviaError, match="another site"):
        post(bot(rest="[site]\nfolder = '.'"))
    with logs.opened(tmp_path / "bot.sqlite") as log:
        log.run("pragma user_version = 0")
    with pytest.raises(MarkoviaError, match="not a bot's log"):
        post(bot())


def test_two_bots_cannot_share_a_site(bot, tmp_path):
    post(bot())
    with pytest.raises(MarkoviaError, match="another site"):
        post(config.load(shutil.copy(tmp_path / "bot.toml", tmp_path / "other.toml")))


def test_a_log_of_format_1_opens(bot, tmp_path):
    log = shutil.copy(ROOT / "tests/fixtures/log-1.sqlite", tmp_path / "bot.sqlite")
    before = log.read_bytes()
    assert operations.dry_run(bot()).post.number == 3 and log.read_bytes() == before
    assert post(bot()).post.number == 3
    assert_whole(tmp_path / "site", 3)


def test_a_busy_log_of_format_1_keeps_its_posts_its_queue_and_what_it_forgot(
    bot, services, tmp_path
):
    """That bot forgot the author zed and the row about plums, while post 2 waited."""
    shutil.copy(ROOT / "tests/fixtures/log-1-busy.sqlite", tmp_path / "bot.sqlite")
    (tmp_path / "p.csv").write_text(
        "author,text\nbob,a new row comes first\nann,we eat bread at noon\n"
        "zed,zebras eat quince at night\nann,plums are my secret\nbob,they drink tea in bed\n"
    )
    loaded = bot("mastodon", source="p.csv", rest=COPIES)
    report = operations.retry(loaded)
    assert services.texts("mastodon") == ["they drink tea in bed"]
    assert any("Withdrew post 3" in note and "@bot/2" in note for note in report.notes)
    assert states(loaded) == ["sent", "sent", "sent"]
    assert_whole(loaded.site, 2)
    assert post(loaded).post.text == "a new row comes first"
    assert "No post was found" in post(loaded).problems[0]
    assert not re.search(b"zed|quince|plums", loaded.log.read_bytes())
