import math
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import feedparser
import pytest
from services import SECRET, Services

import markovia
from markovia import MarkoviaError
from markovia.bot import config, delivery, running, targets
from markovia.bot import log as logs

NAMES = ["mastodon", "bluesky", "x", "discord"]
RETRYING = NAMES[:2]
every_service = pytest.mark.parametrize("service", NAMES)
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


@pytest.fixture
def services(monkeypatch):
    server = Services()
    for name in (
        "MASTODON_TOKEN",
        "BLUESKY_PASSWORD",
        "X_API_KEY",
        "X_API_SECRET",
        "X_ACCESS_TOKEN",
        "X_ACCESS_SECRET",
    ):
        monkeypatch.setenv(name, SECRET)
    monkeypatch.setenv("DISCORD_WEBHOOK", f"{server.url}/api/webhooks/1/{SECRET}")
    monkeypatch.setattr(delivery, "_WAITS", (0, 0))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def bot(tmp_path, examples, services):
    def make(*names, top="", source=examples[0], rest=""):
        lines = [top, f"[[sources]]\npath = '{source}'", rest]
        for name in names:
            lines += ["[[targets]]", f"service = '{name}'", "timeout = 1"]
            lines += [f"url = '{services.url}'"] * (name != "discord") + [
                "handle = 'bot.example'"
            ] * (name == "bluesky")
        (tmp_path / "bot.toml").write_text("\n".join(lines))
        return config.load(tmp_path / "bot.toml")

    return make


def post(settings):
    return running.post(settings, math.inf)


def states(settings):
    with logs.opened(settings.log) as log:
        return [one.state for one in log.deliveries("1 order by post, target")]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_whole(site, count):
    """Every link leads somewhere, every post is reached from the index, and the feed parses."""
    seen, waiting = set(), [site / "index.html"]
    while waiting:
        if (page := waiting.pop().resolve()) not in seen:
            seen.add(page)
            text = page.read_text()
            assert text.rstrip().endswith(("</html>", "</feed>"))
            links = re.findall(r'href="([^"]*)"', text) if page.suffix == ".html" else []
            assert all(f'id="{link[1:]}"' in text for link in links if link[0] == "#")
            waiting += [page.parent / link for link in links if not re.match(r"#|\w+:", link)]
    assert sum(page.parent.name == "posts" for page in seen) == count
    feed = feedparser.parse(site / "feed.xml")
    assert not feed.bozo and len({entry.id for entry in feed.entries}) == min(count, 20)
    assert not list(site.rglob("*.tmp"))


def test_with_no_account_it_works_at_once(cli, tmp_path, examples):
    cli("bot", "init", *examples)
    before = contents(tmp_path)
    assert cli("bot", "post", "--dry-run").stdout and contents(tmp_path) == before
    said = [cli("bot", "post").stdout.strip() for _ in range(2)]
    before = contents(tmp_path)
    assert cli("bot", "post", "--dry-run").stdout and contents(tmp_path) == before
    assert [entry.title for entry in feedparser.parse(tmp_path / "site/feed.xml").entries] == said[
        ::-1
    ]
    shutil.rmtree(tmp_path / "site")
    cli("bot", "site")
    assert contents(tmp_path / "site").items() <= before.items()
    assert "exists" in cli("bot", "init", *examples, fails=True).stderr


def test_the_index_is_paged(bot):
    settings = bot()
    assert len({post(settings).text for _ in range(41)}) == 41
    assert_whole(settings.site, 41)
    grown = contents(settings.site)
    running.rebuild(settings)
    assert contents(settings.site) == grown


def test_every_service_gets_its_own_form(bot, services, tmp_path):
    rest = "[site]\naddress = 'https://bot.example/é'"
    report = post(bot(*NAMES, top="content_warning = 'food'", rest=rest))
    link = "https://bot.example/é/posts/1.html"
    mastodon, bluesky, x, discord = (services.posts[name][0] for name in NAMES)
    assert not report.problems
    assert (mastodon["text"], mastodon["visibility"], mastodon["spoiler_text"]) == (
        f"{report.text}\n\n{link}",
        "unlisted",
        "food",
    )
    index = bluesky["record"]["facets"][0]["index"]
    assert bluesky["text"].encode()[index["byteStart"] : index["byteEnd"]] == link.encode()
    assert x["text"] == f"CW: food\n\n{report.text}"
    assert discord["allowed_mentions"] == {"parse": []} and "||" in discord["text"]
    assert "https://town.example/@bot/1" in (tmp_path / "site/posts/1.html").read_text()


@pytest.mark.parametrize(
    ("service", "text", "length"),
    [
        ("mastodon", "é👨‍👩‍👧 https://a.example/" + "b" * 99, 26),
        ("bluesky", "é👨‍👩‍👧 https://a.example/", 21),
        ("x", "e\u0301猫👨‍👩‍👧…“ http://a.example", 32),
        ("x", "a.io", 23),
        ("discord", "é猫", 2),
    ],
)
def test_lengths_are_counted_as_each_service_counts(service, text, length):
    kind = targets.kind_of(service)
    assert kind(kind.defaults() | {"url": "https://a.example"}).length(text, "") == length


@every_service
@pytest.mark.parametrize("mishap", [422, 429, 500, 503, "drop", "stall"])
def test_nothing_is_lost_or_doubled(bot, services, service, mishap):
    services.mishaps[service] = [mishap]
    settings = bot(service)
    first, second = post(settings), post(settings)
    state = (
        "refused"
        if mishap == 422
        else "sent"
        if mishap == 429 or service in RETRYING
        else "unknown"
    )
    assert states(settings) == [state, "sent"]
    assert bool(first.problems) == (state != "sent") and not second.problems
    arrived = state == "sent" or mishap in ("drop", "stall")
    assert len(set(services.texts(service))) == len(services.texts(service)) == 1 + arrived


@every_service
def test_a_bad_token_is_explained_and_holds_back_no_other(
    bot, services, service, monkeypatch, tmp_path
):
    variable = next(one for one in bot(service).targets[0].variables() if "API" not in one)
    right = os.environ[variable]
    monkeypatch.setenv(variable, right.replace(SECRET, "wrong-token"))
    [problem] = post(bot(*NAMES)).problems
    assert variable in problem and "wrong-token" not in problem
    assert [len(services.posts[name]) for name in NAMES] == [name != service for name in NAMES]
    monkeypatch.setenv(variable, right)
    assert not post(bot(*NAMES)).problems and len(services.posts[service]) == 2
    assert not any(
        re.search(b"s3cret|wrong-token|eyJ", data) for data in contents(tmp_path).values()
    )


@every_service
def test_a_long_rate_limit_is_obeyed_across_runs(bot, services, service):
    services.mishaps[service], services.limit_lasts = [429], 900
    post(bot(service))
    calls = len(services.calls)
    assert "rate limit lasts until" in post(bot(service)).problems[0]
    assert len(services.calls) == calls and states(bot(service)) == ["pending"] * 2


@every_service
def test_a_service_that_is_down_gets_the_post_later(bot, services, service):
    services.shutdown()
    services.server_close()
    assert "cannot be reached" in post(bot(service)).problems[0]
    assert states(bot(service)) == ["pending"]


@pytest.mark.parametrize("mishap", ["drop", 503])
def test_mastodon_is_asked_once_its_key_has_lapsed(bot, services, mishap):
    services.mishaps["mastodon"] = [mishap] * 3
    settings = bot("mastodon")
    text = post(settings).text
    services.keys.clear()
    services.posts["mastodon"] += [{"text": "by hand"}] * 3
    with logs.opened(settings.log) as log:
        log.run("update deliveries set tried = tried - 4000")
    assert not running.retry(settings) and services.texts("mastodon").count(text) == 1


def test_bluesky_sessions_are_kept_and_renewed(bot, services):
    services.session_lasts, services.mishaps["bluesky"] = 60, [None, None, "expired"]
    settings = bot("bluesky")
    assert (
        not any(post(settings).problems for _ in range(3)) and len(services.posts["bluesky"]) == 3
    )
    calls = [call.rpartition(".")[2] for call in services.calls]
    assert calls.count("createSession") == 2 and "refreshSession" in calls


KILLED = """
import math, os, sys
from markovia.bot import config, log, running, site
from markovia.bot.targets.target import Target
left = int(sys.argv[1])
def mortal(call):
    def tick():
        global left
        left -= 1
        if left == 0:
            os._exit(9)
    def wrapped(*arguments):
        tick()
        result = call(*arguments)
        tick()
        return result
    return wrapped
log.Log.record, log.Log.update = mortal(log.Log.record), mortal(log.Log.update)
Target.attempt, os.fsync = mortal(Target.attempt), mortal(os.fsync)
running.post(config.load("bot.toml"), math.inf)
"""


@pytest.mark.parametrize("service", ["mastodon", "discord"])
def test_a_kill_at_any_stage_loses_and_doubles_nothing(bot, services, tmp_path, service):
    settings = bot(service)
    post(settings)
    for stage in range(1, 99):
        if not subprocess.run([sys.executable, "-c", KILLED, str(stage)], cwd=tmp_path).returncode:
            break
        assert post(settings).number == stage + 1
        assert_whole(settings.site, stage + 1)
    found, texts = states(settings), services.texts(service)
    assert stage > 16 and len(texts) == len(set(texts))
    if service == "mastodon":
        assert set(found) == {"sent"} and len(texts) == len(found)
    else:  # killed between noting a try and noting its answer: twice before sending, twice after
        assert found.count("unknown") == 4 and len(texts) == len(found) - 2


def test_two_runs_at_once_post_once_and_run_keeps_a_schedule(bot, tmp_path):
    settings = bot(top="every = '0.3s'")
    command = [sys.executable, "-m", "markovia", "bot"]
    pair = [subprocess.Popen([*command, "post"], cwd=tmp_path) for _ in range(2)]
    assert [run.wait() for run in pair] == [0, 0]
    assert_whole(settings.site, 1)
    with subprocess.Popen([*command, "run"], cwd=tmp_path, stdout=subprocess.PIPE) as runner:
        assert runner.stdout.readline() != runner.stdout.readline()
        runner.terminate()
    with logs.opened(settings.log) as log:
        third, second = log.posts("number in (2, 3)")
    assert third.created - second.created >= 0.3


def test_case_17_it_pings_nobody_and_never_repeats(bot, services, tmp_path):
    (tmp_path / "a.txt").write_text(
        "@everyone lunch is ready now\nthe lunch is ready for @sample_user"
    )
    settings = bot(
        *NAMES, source="a.txt", rest="[model]\nsplit = 'line'\n[generate]\nallow_copies = true"
    )
    assert post(settings).text == "the lunch is ready now"
    with pytest.raises(MarkoviaError, match="No post was found"):
        post(settings)
    assert all(services.texts(name) == ["the lunch is ready now"] for name in NAMES)


def test_banned_words_and_private_sources(bot, tmp_path):
    markovia.train(
        markovia.Document("we eat quince\nwe eat bread\nwe eat figs", author="Zed Q", private=True)
    ).save(tmp_path / "m.markov")
    options = {"source": "m.markov", "rest": "[generate]\nallow_copies = true"}
    with pytest.raises(MarkoviaError, match="allow_private"):
        post(bot(**options))
    settings = bot(top="allow_private = true\nbanned = ['Quince', 'figs']", **options)
    assert post(settings).text == "we eat bread"
    published = [*contents(settings.site).values(), settings.log.read_bytes()]
    assert not any(re.search(b"quince|Zed Q", data) for data in published)


@pytest.mark.parametrize("source", ["posts.csv", "m.markov"])
def test_old_pages_stay_and_forgotten_text_goes(bot, tmp_path, source):
    table = tmp_path / "posts.csv"
    table.write_text("author,text\nann,we eat bread at noon\nzed,zebras eat bread with quince\n")
    model = markovia.train(table)
    model.save(tmp_path / "m.markov")
    settings = bot(
        source=source, rest="[generate]\nstart = 'we'\nallow_copies = true\nexclude = 'with'"
    )
    post(settings)
    page = settings.site / "posts/1.html"
    assert b">with<" in page.read_bytes()
    settings = bot(
        source=source, rest="[generate]\nstart = 'zebras'\nend = 'noon'\nallow_copies = true"
    )
    assert post(settings).text == "zebras eat bread at noon"
    before = page.read_bytes()
    time.sleep(0.01)
    table.write_text(table.read_text() + "bob,they eat bread in bed\n")
    model.add("they eat bread in bed").save(tmp_path / "m.markov")
    running.rebuild(settings)
    assert page.read_bytes() == before
    assert (
        post(
            bot(source=source, rest="[generate]\nstart = 'they'\nend = 'noon'\nallow_copies = true")
        ).text
        == "they eat bread at noon"
    )
    if source == "m.markov":
        markovia.load(tmp_path / source).forget(author="zed").save(tmp_path / source)
        running.rebuild(settings)
    else:
        running.forget(settings, {"author": ["zed"]})
    kept = [
        *contents(settings.site).values(),
        *contents(settings.workshop).values(),
        settings.log.read_bytes(),
    ]
    assert not any(b"quince" in data for data in kept) and b">with<" not in page.read_bytes()
    assert "since been forgotten" in (settings.site / "posts/2.html").read_text()


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("allow_private = 'false'", "true or false"),
        ("baned = []", "no setting 'baned'"),
        ("every = 'often'", "every must be"),
        ("every = '1 month'", "every must be"),
        ("[generate]\nexclude = 3", "must list words"),
        ("every = ", "line 1"),
        ("[[targets]]\nservice = 'mastodon'\nurl = 'http://town.example'", "https://"),
        ("[[targets]]\nservice = 'myspace'", "needs a service"),
    ],
)
def test_a_bad_file_is_explained(bot, top, message):
    with pytest.raises(MarkoviaError, match=message):
        bot(top=top)


def test_another_site_is_never_overwritten(bot, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(MarkoviaError, match="another site"):
        post(bot(rest="[site]\nfolder = '.'"))


def test_a_log_of_format_1_opens(bot, tmp_path):
    shutil.copy(Path(__file__).parent / "fixtures" / "log-1.sqlite", tmp_path / "bot.sqlite")
    assert post(bot()).number == 3
    assert_whole(tmp_path / "site", 3)


def test_stricter_settings_reach_old_pages_and_waiting_posts(bot, services, tmp_path, monkeypatch):
    secret = markovia.Document("we eat quince. we eat figs.", author="Zed Q", private=True)
    markovia.train(secret).save(tmp_path / "m.markov")
    options = {"source": "m.markov", "rest": "[generate]\nallow_copies = true"}
    monkeypatch.setenv("MASTODON_TOKEN", "wrong")
    post(bot("mastodon", top="allow_private = true\nshow_private = true", **options))
    assert "Zed Q" in (tmp_path / "site/posts/1.html").read_text()
    monkeypatch.setenv("MASTODON_TOKEN", SECRET)
    with pytest.raises(MarkoviaError, match="allow_private"):
        post(settings := bot("mastodon", **options))
    assert states(settings) == ["refused"] and not services.posts["mastodon"]
    assert not any(
        b"Zed Q" in data for data in [*contents(settings.site).values(), settings.log.read_bytes()]
    )


def test_a_waiting_post_goes_out_though_no_new_one_is_found(bot, services, tmp_path):
    (tmp_path / "a.txt").write_text("one line")
    services.mishaps["discord"] = [401]
    settings = bot("discord", source="a.txt", rest="[generate]\nallow_copies = true")
    post(settings)
    with pytest.raises(MarkoviaError, match="No post was found"):
        post(settings)
    assert services.texts("discord") == ["one line"]


def test_two_bots_cannot_share_a_site(bot, tmp_path):
    post(bot())
    with pytest.raises(MarkoviaError, match="another site"):
        post(config.load(shutil.copy(tmp_path / "bot.toml", tmp_path / "other.toml")))


def test_a_forgotten_row_stays_forgotten_when_its_number_changes(bot, tmp_path):
    rows = ["The SECRET plan is here @ann.", "The plan is good."]
    (table := tmp_path / "p.csv").write_text("\n".join(["text", *rows]))
    running.forget(bot(source=table), {"id": ["1"]})
    table.write_text("\n".join(["text", "A new row.", *rows]))
    settings = bot(source=table, rest="strip_mentions = true\n[generate]\nallow_copies = true")
    assert {post(settings).text, post(settings).text} == {"A new row.", "The plan is good."}
    with pytest.raises(MarkoviaError, match="was posted before"):
        post(settings)


def test_a_model_that_cannot_be_checked_for_copying_needs_consent(bot, tmp_path, examples):
    markovia.train(examples[0], counts_only=True, output=tmp_path / "m.markov")
    with pytest.raises(MarkoviaError, match="allow_copies = true"):
        post(bot(source="m.markov"))
    assert post(bot(source="m.markov", rest="[generate]\nallow_copies = true")).number == 1


def test_a_forgotten_row_stays_forgotten_when_it_is_edited(bot, tmp_path):
    (table := tmp_path / "p.csv").write_text("text\nGood day.\nThe cat sat.\nGood day.")
    settings = bot(source=table, rest="[generate]\nallow_copies = true")
    running.forget(settings, {"id": ["3"]})
    table.write_text("text\nGood day.\nThe cat sat.\nGood day to all.")
    assert post(settings).text == "The cat sat."
    with pytest.raises(MarkoviaError, match="was posted before"):
        post(settings)


def test_a_forgotten_id_may_come_again_in_a_saved_model(bot, tmp_path):
    rows = [("One.", 1, "a"), ("Two.", 2, "a"), ("Three.", 1, "b")]
    documents = [markovia.Document(*row) for row in rows]
    markovia.train(documents[:2], output=tmp_path / "m.markov")
    settings = bot(source="m.markov", rest="[generate]\nallow_copies = true")
    running.forget(settings, {"id": ["1"]})
    markovia.train(documents, output=tmp_path / "m.markov")
    assert post(settings).text == "Two."
