"""What the bot keeps out of its posts and off its pages."""

import re

import pytest
from bots import COPIES, assert_whole, contents, files_with, post, quiet_clients, say, states
from services import SECRET

import markovia
from markovia import MarkoviaError
from markovia.bot import moderation, operations

pytestmark = quiet_clients


def published(settings):
    return b"".join(contents(settings.site).values()).decode()


@pytest.mark.parametrize(
    "text",
    [
        "write to jane.doe+bot@mail.example.org.",
        "tom%40mail.example",
        "jane (at) example.org",
        "call +44 20 7946 0958 now",
        "(415) 555-0123",
        "555-0123",
        "06.12.34.56.78",
        "030/123456",
        "電話は０９０１２３４５６７８です",
    ],
)
def test_contact_details_are_found(text):
    assert moderation.reason_to_block(text, [], []) == moderation.HAS_CONTACT


@pytest.mark.parametrize(
    "text", ["from 1914-1918", "on 2027-01-05 12:30", "05.01.2027", "1,000,000 at 3.14", "tea @ 5"]
)
def test_dates_and_amounts_are_no_phone_numbers(text):
    assert moderation.reason_to_block(text, [], []) is None


@pytest.mark.parametrize(
    ("banned", "text", "says"),
    [
        ("zebra", "A ZEBRA’s _stripes_", True),
        ("zebra", "_zebra_", True),
        ("zebra", "zebrafish", False),
        ("zebra", "ze\xadbra", True),
        ("zebra", "#MyZebraLives", True),
        ("red zebra", "#redzebra", True),
        ("ass", "#classic", False),
        ("don't go", "Don’t\ngo", True),
        ("café", "cafe\u0301", True),
        ("猫", "黒猫が寝る", True),
    ],
)
def test_banned_words_are_found_as_a_reader_sees_them(banned, text, says):
    assert moderation.is_clean(text, [banned]) != says


def test_contact_details_reach_no_post_or_page(bot, tmp_path):
    rows = [
        "jane@mail.example,you can write to jane.doe@mail.example for the tea",
        "+1 415 555 0123,you can call me on 020 7946 0958 for the cake",
        "ann,you can call me on Friday",
        "ann,she will write to me " + "soon " * 9 + "at 020 7946 0958",
        "ann,never write to strangers",
        "ann,take bus 020 7946 home",
    ]
    (tmp_path / "p.csv").write_text("\n".join(["author,text", *rows]))
    settings = bot(source="p.csv", rest=f"private = false\n{COPIES}")
    assert say(settings, "you can call") == "you can call me on Friday"
    while post(settings).post:
        pass
    without_random_digits = re.sub(r"urn:uuid:[-\w]+|2027", "", published(settings))
    for part in ("jane", "mail.example", "7946", "0958", "555", "020"):
        assert part not in without_random_digits
    assert "[…]" in published(settings)


def test_a_banned_word_is_on_no_page(bot, tmp_path):
    (tmp_path / "zebra.csv").write_text(
        "author,url,text\nZebra Fan,https://a.example/zebra,the cat saw the zebra run\n"
        "ann,,a dog saw the moon\nbob,,zebra stripes\n"
    )
    settings = bot(source="zebra.csv")
    assert say(settings, "the cat", "moon") == "the cat saw the moon"
    assert say(settings, "zebra stripes") == "zebra stripes"
    settings = bot(top="banned = ['zebra']", source="zebra.csv")
    operations.rebuild(settings)
    assert "zebra" not in published(settings).lower()
    assert_whole(settings.site, 1)


@pytest.mark.parametrize("visibility", ["private", "direct"])
def test_a_post_that_is_not_public_has_no_page(bot, services, visibility):
    rest = "[site]\naddress = 'https://bot.example'"
    post(bot("mastodon", rest=rest))
    services.mishaps["mastodon"] = [401]
    hidden = post(bot("mastodon", rest=rest, target=f"visibility = '{visibility}'")).post
    settings = bot("mastodon", rest=rest)
    post(settings)
    assert services.posts["mastodon"][1]["visibility"] == visibility
    assert services.texts("mastodon")[1] == hidden.text
    assert "2.html" not in published(settings)
    assert_whole(settings.site, 2)


def test_a_waiting_post_loses_its_page_if_it_goes_out_in_private(bot, services):
    services.mishaps["mastodon"] = [401]
    post(bot("mastodon"))
    settings = bot("mastodon", target="visibility = 'private'")
    operations.retry(settings)
    assert_whole(settings.site, 0)


def test_private_sources_need_consent_and_are_not_quoted(bot, tmp_path):
    markovia.train(
        markovia.Document("we eat quince\nwe eat bread\nwe eat figs", author="Zed Q", private=True)
    ).save(tmp_path / "m.markov")
    options = {"source": "m.markov", "rest": COPIES}
    with pytest.raises(MarkoviaError, match="allow_private"):
        post(bot(**options))
    settings = bot(top="allow_private = true\nbanned = ['Quince', 'figs']", **options)
    assert post(settings).post.text == "we eat bread"
    assert all(name.endswith(".markov") for name in files_with("quince|Zed Q", settings))


def test_stricter_settings_reach_old_pages_and_waiting_posts(bot, services, tmp_path, monkeypatch):
    secret = markovia.Document("we eat quince. we eat figs.", author="Zed Q", private=True)
    markovia.train(secret).save(tmp_path / "m.markov")
    options = {"source": "m.markov", "rest": COPIES}
    monkeypatch.setenv("MASTODON_TOKEN", "wrong")
    post(bot("mastodon", top="allow_private = true\nshow_private = true", **options))
    assert "Zed Q" in (tmp_path / "site/posts/1.html").read_text()
    monkeypatch.setenv("MASTODON_TOKEN", SECRET)
    settings = bot("mastodon", **options)
    assert "allow_private" in post(settings).problems[0]
    assert states(settings) == ["refused"] and not services.posts["mastodon"]
    assert all(name.endswith(".markov") for name in files_with("Zed Q", settings))


def test_posts_under_a_content_warning_are_left_out(bot, tmp_path):
    (tmp_path / "p.csv").write_text("text,spoiler_text\nThe butler did it.,ending\n")
    with pytest.raises(MarkoviaError, match="the setting include_warned"):
        post(bot(source="p.csv", rest=COPIES))
    assert post(bot(source="p.csv", rest=f"include_warned = true\n{COPIES}")).post


def test_only_its_owner_can_read_the_log(bot):
    settings = bot()
    for _ in range(2):
        post(settings)
        assert settings.log.stat().st_mode & 0o777 == 0o600
        settings.log.chmod(0o644)


def test_the_bot_goes_on_with_plain_walks_when_fluent_sentences_run_out(bot, tmp_path):
    """Only a plain walk may end on a comma, so here every fluent sentence is soon used up."""
    (tmp_path / "t.txt").write_text(
        "Ann sat down by the old mill all through the day.\n"
        "Bo ran off to the old mill and hid in there,\n"
    )
    settings = bot(source="t.txt")
    settings = settings._replace(model={"split": "line"})
    endings = set()
    while made := post(settings).post:
        endings.add(made.text[-1])
    assert endings == {".", ","}
