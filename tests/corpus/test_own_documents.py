"""A text is cut in asking as it was in learning, so a model finds its own documents possible."""

import math
import random
import re
import textwrap
import weakref

import pytest
from oracles import reopened
from pytest import approx

import markovia
from markovia import Document
from markovia.text.splitting import SPLITS

TOKENS = ["word", "whitespace", "lexical", "char", re.compile(r"\w+|[.!]"), re.compile(r"[\s\S]")]
WORDS = [
    *("the", "cat", "Hi", "Go", "Mr.", "sat", "It", "É", "e\u0301", "ΟΔΟΣ", "猫が寝る。", "3.5"),
    *('"Oh!"', "“No.", "Yes,”", "done.", "why?", "end.", "(so.)", "\0", ":D", "<s>", "\ufeff"),
]
GAPS = [" "] * 12 + [
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\t",
    "\u00a0",
    " \u2028 ",
    "\x0c",
    "\x1c",
    "",
]
START, END = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK TIDES ***" for edge in ("START", "END"))


def random_text(rng):
    size = rng.choice([1, 2, 4, 8, 30, 150])
    text = "".join(rng.choice(WORDS) + rng.choice(GAPS) for _ in range(size))
    kind = rng.randrange(8)
    if kind == 0:
        return textwrap.fill(text, 40)
    if kind == 1:
        return "\n".join(text.split())
    if kind == 2:
        return f"{random_text(rng)}\n{START}\n\n{text}\n\n{END}\n{random_text(rng)}"
    return text


def random_documents(rng, first_id):
    splits = rng.choice([[None], [None, "document"], [None, *SPLITS]])
    ids = range(first_id, first_id + rng.randint(2, 5))
    return [Document(f"{random_text(rng)} x", id=n, split=rng.choice(splits)) for n in ids]


def assert_scores_agree(model, texts, smoothing):
    many, each = model.score_many(texts, smoothing), [model.score(t, smoothing) for t in texts]
    assert many.log_probs.tolist() == approx([score.log_prob for score in each])
    assert many.sizes.tolist() == [score.size for score in each]
    return each


def assert_knows(model, documents, has_text=True):
    for asked in (documents, [document.text for document in documents]):
        assert_scores_agree(model, asked, "kneser-ney")
        for text, score in zip(asked, assert_scores_agree(model, asked, "none"), strict=True):
            assert score.log_prob > -math.inf, text
            assert sum(math.log(step.probability) for step in score.steps) == approx(score.log_prob)
            if has_text:
                steps = model.trace(text).steps
                assert len(steps) == score.size and all(step.count for step in steps), text
                assert model.is_copy(text), text


@pytest.mark.parametrize("seed", range(18))
def test_own_documents_stay_possible_through_every_edit(tmp_path, seed):
    rng = random.Random(seed)
    options = {
        "tokens": TOKENS[seed % len(TOKENS)],
        "lowercase": rng.random() < 0.3,
        "order": rng.randint(1, 3),
        "min_count": rng.choice([1, 1, 2]),
    }
    # A pattern reads line breaks otherwise in whole documents, and such models do not mix.
    splits = [None, None, None, *(SPLITS if isinstance(options["tokens"], str) else SPLITS[:3])]
    first, added, other = (random_documents(rng, start) for start in (0, 10, 20))
    model = markovia.train(first, split=rng.choice(splits), **options)
    assert_knows(model, first)
    model = model.add(added)
    assert_knows(model, first + added)
    model = markovia.mix([model, markovia.train(other, split=rng.choice(splits), **options)])
    assert_knows(model, first + added + other)
    model = reopened(model.forget(id=[0, 20]), tmp_path)
    kept = first[1:] + added + other[1:]
    assert_knows(model, kept)
    model.export(tmp_path / "counts.markov")
    assert_knows(markovia.load(tmp_path / "counts.markov"), kept, has_text=False)
    strangers = ["", " \n", *(random_text(rng) for _ in range(8))]
    for smoothing in ("none", "kneser-ney"):
        assert_scores_agree(model, strangers, smoothing)


def test_each_text_is_cut_by_its_own_layout():
    model = markovia.train(["a\nb", "Hi. Go."])
    for text in ("a\nb", "Hi. Go.", "Go. Hi."):
        assert model.score(text, "none").probability == approx(1 / 16)
    assert model.score("New. Words.").size == model.score("new\nwords").size == 4


def test_a_list_goes_by_line_even_where_whole_posts_are_the_majority():
    model = markovia.train([*[Document("Hi. Go.", split="document")] * 3, "a\nb"])
    assert model.score_many(["x\ny", "No. Yes."]).sizes.tolist() == [4, 3]
    assert [model.score(text).size for text in ("x\ny", "No. Yes.")] == [4, 3]


def test_a_split_that_was_never_used_is_never_tried():
    model = markovia.train("a b\nHi.\nGo.", split="line")
    assert model.score("a\nb", "none").probability == 0
    assert model.score("Hi. Go.", "none").probability == 0


def test_adding_prose_leaves_a_lists_lines_possible():
    model = markovia.train("Dr. No. Part two\nJaws\n").add("One. Two. Three. Four.")
    assert model.score("Dr. No. Part two", "none").probability == approx(1 / 6)


def test_a_document_that_is_asked_about_keeps_its_own_split():
    model = markovia.train("Hi. Go.")
    assert model.score(Document("Run. Stop.", split="document")).size == 3
    assert model.score(Document("Run. Stop.")).size == 4
    fixed = markovia.train("Hi. Go.", split="sentence")
    assert fixed.score(Document("Run. Stop.", split="document")).size == 4


def test_a_text_is_a_copy_if_any_of_its_sentences_is():
    model = markovia.train("The cat sat down. A dog ran off. Birds sing well.")
    assert model.is_copy("The cat sat down. A dog ran off.")
    assert model.is_copy("Zebras graze all day long. Birds sing well.")
    assert not model.is_copy("The cat ran off. A dog sat down.")
    assert not model.is_copy("")


def test_an_output_that_looks_like_two_sentences_is_judged_as_the_walk_that_it_was():
    model = markovia.train('Ann said "I go now. Come and see" twice. We go now and then.', order=1)
    text = "We go now. Come and then."
    assert model.score(text, "none").probability > 0
    assert model.score_many([text], "none").sizes.tolist() == [7]
    assert not model.is_copy(text)


def test_a_dropped_model_is_freed_at_once_and_its_scores_still_explain():
    model = markovia.train(["a\nb", "Hi. Go."])
    score, contents = model.score("b\nHi."), weakref.ref(model._contents)
    assert model.is_copy("Go. Hi.")
    del model
    assert contents() is None
    assert [step.token for step in score.steps][::2] == ["b", "Hi."]


def test_steps_point_into_the_book_and_not_its_header():
    text = f"{START}\n\nTIDES\n\n{END}\n"
    [step, _] = markovia.train(text, split="document").score(text).steps
    assert (step.start, step.end) == (len(START) + 2, len(START) + 7)


def test_json_and_arpa_remember_that_splits_differed(tmp_path):
    texts = ["a\nb\nc", "Hi. Go."]
    model = markovia.train(texts)
    for name, counts_only in (("m.json", False), ("counts.json", True), ("m.arpa", False)):
        model.export(tmp_path / name, counts_only=counts_only)
        scores = markovia.load(tmp_path / name).score_many(texts).log_probs
        assert scores == approx(model.score_many(texts).log_probs, abs=1e-4)


@pytest.mark.parametrize("method", ["weighted", "chains"])
def test_a_classifier_predicts_on_the_text_that_it_would_learn(method):
    licence = "dull dull dull Project Gutenberg License"
    book = f"{START}\ngreat fun\n{END}\n\n{licence}\n"
    fitted = markovia.Classifier(method).fit(["great fun", book, "dull", "so dull"], list("aabb"))
    odds = fitted.predict_proba([book, book + book, "dull"])
    assert odds == approx(fitted.predict_proba(["great fun", "great fun great fun", "dull"]))
    shown = [[one.text for one in fitted.explain(text).evidence] for text in (book, "great fun")]
    assert shown[0] == shown[1]


def test_real_posts_and_paragraphs_are_possible(data):
    posts = [post.text for post in markovia.read(data / "labelled" / "20news_train.csv.gz")][:300]
    path = data / "books" / "carroll_alice.txt"
    book = path.read_text("utf-8-sig")
    paragraphs = re.split(r"\n\n+", book[book.index("CHAPTER I.") : book.index("THE END")].strip())
    for learned, asked in ((posts, posts), (paragraphs, paragraphs), (path, [book, *paragraphs])):
        model = markovia.train(learned)
        assert model.score_many(asked, "none").perplexity < math.inf
        assert all(map(model.is_copy, asked))
    whole = markovia.train(path, split="document")
    assert_scores_agree(whole, [book, book.encode("ascii", "ignore").decode()], "none")
