"""What the commands do, a program can do with the public API."""

import markovia
from markovia import Tally


def test_replies_are_those_of_the_command(cli, examples):
    model = markovia.train(examples)
    replies = list(model.replies("the oven", 3, seed=5))
    assert replies[0] == model.reply("the oven", seed=5) and len(set(replies)) > 1
    printed = cli("generate", *examples, "--reply", "the oven", "-n", 3, "--seed", 5).stdout
    assert printed.splitlines() == [reply.text for reply in replies]


def test_a_model_joins_tokens_and_describes_itself():
    model = markovia.train(["one two three", "four"])
    assert model.detokenize(model.tokenize("new  words, here")) == "new words, here"
    assert model.has_counts and model.stats().longest_sentence == 3


def test_lines_keep_their_records(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "a b"}\n{"body": "c"}\n')
    [batch] = markovia.read_lines(tmp_path / "a.jsonl", field="body")
    assert (batch.texts, batch.lines[1], batch.are_records) == (["a b", "c"], '{"body": "c"}', True)


def test_a_missing_value_breaks_a_series(tmp_path):
    (tmp_path / "a.txt").write_text("sun rain NA sun\nrain\n")
    tally = Tally()
    series = list(markovia.read_series(tmp_path / "a.txt", tally=tally))
    assert series == [["sun", "rain"], ["sun"], ["rain"]] and tally.skipped["missing states"] == 1


def test_folders_give_labels(tmp_path):
    for name in ("spam/a.txt", "ham/old/b.txt", "loose.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Some text.")
    tally = Tally()
    assert {one.label for one in markovia.read_labelled(tmp_path, tally=tally)} == {"ham", "spam"}
    assert tally.skipped["texts without a label"] == 1
    both = markovia.read_labelled([tmp_path / "spam", tmp_path / "ham"])
    assert [one.label for one in both] == ["spam", "old"]
