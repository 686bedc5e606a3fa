"""Each post goes out once, in each service's own form."""

import os
import re
import time
from datetime import timedelta
from email.utils import formatdate

import pytest
from bots import (
    COPIES,
    NAMES,
    assert_whole,
    contents,
    every_service,
    is_killed,
    post,
    quiet_clients,
    states,
)
from services import SECRET

from markovia import OptionError
from markovia.bot import config, operations, targets
from markovia.bot import log as logs
from markovia.bot.targets import responses
from markovia.bot.targets.links import links_in

pytestmark = quiet_clients
CAN_FIND = NAMES[:2]


def target(service):
    required = {"mastodon": {"url": "https://a.example"}, "bluesky": {"handle": "a.example"}}
    return config.make_target({"service": service} | required.get(service, {}))


def queue(settings, count):
    """Record some posts without sending them."""
    drafts = []
    for _ in range(count):
        drafts.append(operations.dry_run(settings))
        with logs.opened(settings.log) as log:
            log.record(*drafts[-1])
            log.run("update posts set finished = 1")
    return [draft.deliveries[0].body for draft in drafts]


def test_every_service_gets_its_own_form(bot, services, tmp_path):
    rest = "[site]\naddress = 'https://bot.example/é'"
    report = post(bot(*NAMES, top="content_warning = 'food'", rest=rest))
    text, link = report.post.text, "https://bot.example/é/posts/1.html"
    mastodon, bluesky, x, discord = (services.posts[name][0] for name in NAMES)
    assert not report.problems
    assert (mastodon["text"], mastodon["visibility"], mastodon["spoiler_text"]) == (
        f"{text}\n\n{link}",
        "unlisted",
        "food",
    )
    index = bluesky["record"]["facets"][0]["index"]
    assert bluesky["text"].encode()[index["byteStart"] : index["byteEnd"]] == link.encode()
    assert x["text"] == f"CW: food\n\n{text}"
    assert discord["allowed_mentions"] == {"parse": []} and "||" in discord["text"]
    assert "https://town.example/@bot/1" in (tmp_path / "site/posts/1.html").read_text()


@pytest.mark.parametrize(
    ("service", "text", "length"),
    [
        ("mastodon", "é👨‍👩‍👧 https://a.example.com/" + "b" * 99, 26),
        ("mastodon", "https://a.co/x、これは", 27),
        ("bluesky", "é👨‍👩‍👧 https://a.example/", 21),
        # X's figures are those of twitter-text 3.1.0.
        ("x", "e\u0301猫👨‍👩‍👧…“ http://a.example.com", 32),
        ("x", "a " * 134 + "Example.COM", 291),
        ("x", "https://a.co/x、これは日本語の長い文章です", 51),
        ("x", "(https://en.wikipedia.org/wiki/Tea_(meal)).", 26),
        ("x", "https://t.co/abc/more", 28),
        ("x", "http://localhost/a", 18),
        ("discord", "é猫", 2),
    ],
)
def test_lengths_are_counted_as_each_service_counts(service, text, length):
    assert target(service).length(text, "") == length


@pytest.mark.parametrize(
    ("text", "is_link"),
    [
        ("Example.COM", True),
        ("in münchen.de!", True),
        ("これはa.ioです", True),
        ("notes.txt", False),
        ("ended.then", False),
        ("e.g. the U.S.", False),
    ],
)
def test_x_links_the_names_that_end_in_a_domain(text, is_link):
    assert target("x").is_costly(text) == is_link


@pytest.mark.parametrize("around", ["{}", "({}).", "“{}”", "[{}]", "{}、これ", "{}||boo", "'{}',"])
@pytest.mark.parametrize("link", ["https://en.wikipedia.org/wiki/Tea_(meal)", "http://a.co/é?q=1"])
def test_a_link_ends_where_a_reader_sees_it_end(around, link):
    text = around.format(link)
    assert [text[start:end] for start, end in links_in(text)] == [link]


def test_nothing_in_a_post_ends_discords_spoiler():
    body = target("discord").formatted("https://a.co/x_y||boo *hi*", "a||b")
    assert body == "CW: a\\|\\|b\n||https://a.co/x_y\\|\\|boo \\*hi\\*||"


@every_service
@pytest.mark.parametrize("mishap", [422, 429, 500, 503, "drop", "stall", (200, {})])
def test_nothing_is_lost_or_doubled(bot, services, service, mishap):
    services.mishaps[service], services.honours_keys = [mishap], False
    settings = bot(service)
    first, second = post(settings), post(settings)
    state = "sent" if mishap in (422, 429) or service in CAN_FIND else "unknown"
    assert states(settings) == [state, "sent"]
    assert bool(first.problems) == (state != "sent" or mishap == 422) and not second.problems
    assert any("bot retry 1" in note for note in second.notes) == (state == "unknown")
    arrived = state == "sent" or mishap in ("drop", "stall")
    assert len(set(services.texts(service))) == len(services.texts(service)) == 1 + arrived


@pytest.mark.parametrize("service", CAN_FIND)
@pytest.mark.parametrize("then", ["drop", 422])
def test_a_post_that_arrived_is_not_sent_again(bot, services, service, then):
    services.mishaps[service], services.honours_keys = ["drop", then], False
    settings = bot(service)
    assert not post(settings).problems and states(settings) == ["sent"]
    assert services.mishaps[service] == [then] and len(services.posts[service]) == 1


def test_a_slow_server_gets_time_to_finish(bot, services):
    services.mishaps["mastodon"], services.honours_keys = ["late"], False
    settings = bot("mastodon")
    assert "may still be working" in post(settings).problems[0]
    while operations.retry(settings).problems:
        time.sleep(0.1)
    assert len(services.posts["mastodon"]) == 1


def test_an_endless_answer_and_a_wrong_clock_double_nothing(bot, services, monkeypatch):
    monkeypatch.setattr(targets.target, "_SPARE_SECONDS", 0)
    services.mishaps["mastodon"], services.honours_keys = ["trickle"], False
    services.clock_lag = timedelta(days=1)
    settings = bot("mastodon")
    assert not post(settings).problems and len(services.posts["mastodon"]) == 1


def test_a_post_in_doubt_on_two_targets_is_retried_on_one(bot, services):
    services.mishaps |= {"x": ["drop"], "discord": [503]}
    settings = bot("x", "discord")
    report = post(settings)
    assert f"  1: {report.post.text:.80}" in report.notes
    with pytest.raises(OptionError, match="--target: discord or x"):
        operations.retry(settings, 1)
    operations.retry(settings, 1, "discord")
    assert len(services.posts["x"]) == len(services.posts["discord"]) == 1


@pytest.mark.parametrize(
    ("honours_max_id", "page_size", "mishap", "state"),
    [
        (True, 2, "drop", "sent"),
        (True, 2, 503, "sent"),
        (False, 40, 503, "sent"),
        (False, 2, "drop", "pending"),
    ],
)
def test_mastodon_is_searched_as_far_as_it_shows(
    bot, services, honours_max_id, page_size, mishap, state
):
    services.mishaps["mastodon"], services.honours_keys = [mishap], False
    services.honours_max_id, services.page_size = honours_max_id, page_size
    services.lets_read = False
    settings = bot("mastodon")
    text = post(settings).post.text
    services.posts["mastodon"] += [{"text": "by hand"}] * 3
    services.lets_read = True
    operations.retry(settings)
    assert states(settings) == [state] and services.texts("mastodon").count(text) == 1


def test_a_token_that_cannot_read_holds_back_only_the_post_in_doubt(bot, services):
    services.mishaps["mastodon"], services.lets_read = [503], False
    settings = bot("mastodon")
    first, second = post(settings), post(settings)
    assert "read:statuses" in second.problems[0] and states(settings) == ["pending", "sent"]
    assert not operations.retry(settings, 1).problems
    assert services.texts("mastodon") == [second.post.text, first.post.text]


@every_service
def test_a_post_that_is_turned_down_blocks_no_other(bot, services, service):
    settings = bot(service)
    bodies = queue(settings, 6)
    services.forbidden_texts = set(bodies[:4])
    operations.retry(settings)
    operations.retry(settings)
    assert states(settings) == ["refused"] * 4 + ["sent"] * 2
    services.forbidden_texts.clear()
    operations.retry(settings, 2)
    assert sorted(services.texts(service)) == sorted([bodies[1], *bodies[4:]])


@every_service
def test_trouble_with_the_set_up_makes_posts_wait(bot, services, service):
    services.mishaps[service] = [(400, {"message": "Name a thread", "code": 220001})] * 3
    settings = bot(service)
    post(settings)
    assert f"Still waiting for {service}: posts 1, 2." in post(settings).notes
    assert not post(settings).problems and states(settings) == ["sent"] * 3


def test_a_backlog_goes_out_a_few_at_a_time_and_the_new_post_at_once(bot):
    settings = bot("discord")
    queue(settings, 5)
    assert "Still waiting for discord: posts 4, 5." in post(settings).notes
    assert states(settings) == ["sent"] * 3 + ["pending"] * 2 + ["sent"]


def test_a_failing_service_costs_at_most_one_post_a_run(bot, services):
    settings = bot("x")
    queue(settings, 3)
    services.mishaps["x"] = [503] * 3
    operations.retry(settings)
    assert states(settings) == ["unknown", "pending", "pending"]


@every_service
def test_a_bad_token_is_explained_and_holds_back_no_other(
    bot, services, service, monkeypatch, tmp_path
):
    variable = next(one for one in bot(service).targets[0].variables if "API" not in one)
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
@pytest.mark.parametrize("mishap", [429, (429, {}, {"Retry-After": 900})])
def test_a_long_rate_limit_is_obeyed_across_runs(bot, services, service, mishap):
    services.mishaps[service], services.limit_lasts = [mishap], 900
    post(bot(service))
    calls = len(services.calls)
    assert "rate limit lasts until" in post(bot(service)).problems[0]
    assert len(services.calls) == calls and states(bot(service)) == ["pending"] * 2


def test_a_pause_is_the_longest_that_the_headers_ask_for():
    now = time.time()
    daily = {"x-user-limit-24hour-remaining": "0", "x-user-limit-24hour-reset": str(now + 5000)}
    for status, headers, seconds in [
        (429, {}, 60),
        (429, {"retry-after": "3600"}, 3600),
        (503, {"retry-after": formatdate(now + 700, usegmt=True)}, 700),
        (429, daily | {"x-rate-limit-remaining": "9", "x-rate-limit-reset": str(now + 9000)}, 5000),
        (200, daily, 5000),
    ]:
        assert responses.pause_until(status, headers) == pytest.approx(now + seconds, abs=30, rel=0)


@every_service
@pytest.mark.parametrize("trouble", ["down", "no TLS"])
def test_a_post_that_never_left_waits(bot, services, service, trouble, monkeypatch):
    if trouble == "down":
        services.shutdown()
        services.server_close()
    else:
        services.url = services.url.replace("http", "https")
        monkeypatch.setenv("DISCORD_WEBHOOK", services.url)
    assert "cannot be reached" in post(bot(service)).problems[0]
    assert states(bot(service)) == ["pending"]


def test_only_a_deleted_webhook_is_left_alone(bot, services):
    services.mishaps["discord"] = [404, (404, {"message": "Unknown Webhook", "code": 10015})]
    settings = bot("discord")
    post(settings)
    post(settings)
    assert "not tried again until" in post(settings).problems[0] and len(services.calls) == 2
    assert not operations.retry(settings, 1).problems and states(settings) == ["sent"] * 3


def test_bluesky_sessions_are_kept_and_renewed(bot, services):
    services.session_lasts = 60
    services.mishaps["bluesky"] = [None, None, (400, {"error": "ExpiredToken"})]
    settings = bot("bluesky")
    assert not any(post(settings).problems for _ in range(3))
    assert len(services.posts["bluesky"]) == 3
    calls = [call.rpartition(".")[2] for call in services.calls]
    assert calls.count("createSession") == 2 and "refreshSession" in calls


def test_a_deactivated_bluesky_account_is_named_and_costs_one_login(bot, services):
    answer = {"error": "AccountDeactivated", "message": "Account is deactivated"}
    services.mishaps["bluesky"] = [(401, answer), (400, answer)]
    settings = bot("bluesky")
    assert all("Account is deactivated" in post(settings).problems[0] for _ in range(2))
    assert sum(call.endswith("createSession") for call in services.calls) == 1
    assert not post(settings).problems and len(services.posts["bluesky"]) == 3


def test_a_waiting_post_follows_its_target_to_a_new_name(bot, services, monkeypatch):
    queue(bot("mastodon"), 1)
    monkeypatch.setenv("TOWN_TOKEN", SECRET)
    assert not post(bot("mastodon", target="name = 'town'")).problems
    assert len(services.posts["mastodon"]) == 2


def test_a_post_whose_target_is_gone_is_reported_until_it_is_settled(bot, services, cli):
    queue(bot("mastodon"), 2)
    settings = bot("discord")
    assert "no longer has the target 'mastodon'" in post(settings).problems[0]
    assert "post 2" in cli("bot", "drop", 1).stderr
    assert "--target" in cli("bot", "retry", 2, fails=True).stderr
    assert "Post 2 is on discord" in cli("bot", "retry", 2, "--target", "discord").stderr
    assert states(settings) == ["dropped", "sent", "sent"]
    for command, number, message in [
        (operations.retry, 3, "has gone to"),
        (operations.drop, 9, "no post"),
    ]:
        with pytest.raises(OptionError, match=message):
            command(settings, number)


def test_the_owner_decides_about_a_post_in_doubt(bot, services):
    duplicate = 403, {"detail": "You are not allowed to create a Tweet with duplicate content."}
    services.mishaps["x"] = [503, "drop", "drop", None, duplicate]
    settings = bot("x")
    texts = [post(settings).post.text for _ in range(3)]
    operations.retry(settings, 1)
    operations.retry(settings, 2)
    assert operations.drop(settings, 3).notes == ["Post 3 will not be sent to x."]
    assert states(settings) == ["sent", "sent", "dropped"]
    assert sorted(services.texts("x")) == sorted(texts)


@pytest.mark.parametrize(("before", "after"), [("food", ""), ("", "food"), ("tea", "food")])
def test_a_waiting_post_never_loses_a_warning(bot, services, before, after):
    queue(bot(*NAMES, top=f"content_warning = '{before}'"), 1)
    settings = bot(*NAMES, top=f"content_warning = '{after}'")
    operations.retry(settings)
    assert services.posts["mastodon"][0]["spoiler_text"] == "food"
    assert all(services.texts(name)[0].startswith("CW: food\n") for name in NAMES[1:])
    for page in ("posts/1.html", "index.html"):
        assert "Content warning: <bdi>food" in (settings.site / page).read_text()


def test_a_waiting_post_goes_out_though_no_new_one_is_found(bot, services, tmp_path):
    (tmp_path / "a.txt").write_text("one line")
    services.mishaps["discord"] = [401]
    settings = bot("discord", source="a.txt", rest=COPIES)
    post(settings)
    assert "No post was found" in post(settings).problems[0]
    assert services.texts("discord") == ["one line"]


@pytest.mark.parametrize("service", ["mastodon", "discord"])
def test_a_kill_at_any_moment_loses_and_doubles_nothing(bot, services, service):
    services.honours_keys, services.page_size = False, 40
    settings = bot(service)
    post(settings)
    moment = 1
    while is_killed(lambda: post(config.load(settings.path)), moment):
        assert post(settings).post.number == moment + 1
        assert_whole(settings.site, moment + 1)
        moment += 1
    found, texts = states(settings), services.texts(service)
    assert moment > 16 and len(texts) == len(set(texts))
    if service == "mastodon":
        assert set(found) == {"sent"} and len(texts) == len(found)
    else:  # killed between noting a try and noting its answer: twice before sending, twice after
        assert found.count("unknown") == 4 and len(texts) == len(found) - 2
