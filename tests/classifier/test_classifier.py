import json
import math
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import KneserNey, corpora
from pytest import approx
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import markovia
from markovia import Classifier, Document, MarkoviaError
from markovia.classifier import examples, metrics

methods = pytest.mark.parametrize("method", ["weighted", "chains"])
TOY = ["A great film!", "Great fun, truly.", "A dull film.", "Dull and slow."]
TOY_LABELS = ["good", "good", "bad", "bad"]


def reviews(count, noise=0.0, seed=0):
    """Sorted by label. Only the order of `not good` tells the middle label from the others."""
    generator = random.Random(seed)
    phrases = ["good not bad", "neither here nor there", "bad not good"]
    labels = sorted(generator.randrange(3) for _ in range(count))

    def text(label):
        label = generator.randrange(3) if generator.random() < noise else label
        filler = [f"w{generator.randrange(60)}" for _ in range(6)]
        return " ".join([*filler[:3], phrases[label], *filler[3:]])

    return list(map(text, labels)), labels


@pytest.mark.kernels
@methods
def test_a_toy_problem(method, tmp_path):
    fitted = Classifier(method).fit(TOY, TOY_LABELS)
    fitted.save(tmp_path / "c.markov")
    texts = ["GREAT", "so dull", "", "unheard of"]
    for one in (fitted, markovia.load(tmp_path / "c.markov"), pickle.loads(pickle.dumps(fitted))):
        assert one.classes_.tolist() == ["bad", "good"] and one.get_params() == fitted.get_params()
        assert one.predict(texts[:2] + TOY).tolist() == ["good", "bad", *TOY_LABELS]
        assert one.predict_proba(texts) == approx(fitted.predict_proba(texts))
        assert one.predict_proba(texts).sum(axis=1) == approx(1)
    assert fitted.predict([]).shape == (0,)


@given(corpora, corpora)
def test_chains_follow_bayes_rule(first, second):
    labels = [0] * len(first) + [1] * len(second)
    fitted = Classifier("chains", tokens="whitespace", min_count=1).fit(
        map(" ".join, first + second), labels
    )
    vocabulary, query = {word for s in first + second for word in s}, ["a", "b", "new"]
    joint = [
        len(own) * math.prod(KneserNey(own, 1, vocabulary).steps(query)) for own in (first, second)
    ]
    trust = 0.1 + 1 / math.sqrt(4)
    assert fitted.decision_function(["a b new"])[0] == approx(
        trust * math.log(joint[1] / joint[0]), abs=1e-4
    )


@methods
def test_word_order_is_learned_and_probabilities_are_calibrated(method):
    fitted = Classifier(method).fit(*reviews(1500, noise=0.3))
    texts, labels = reviews(1500, noise=0.3, seed=1)
    accuracy = fitted.score(texts, labels)
    assert accuracy > (0.76 if method == "weighted" else 0.6)  # 0.8 is the most there can be
    assert fitted.predict_proba(texts).max(axis=1).mean() == approx(
        accuracy, abs=0.06 if method == "weighted" else 0.15
    )


@methods
def test_an_explanation_sums_to_the_decision(method):
    fitted = Classifier(method).fit(*reviews(200))
    text = "w1 w1 Bad not good, new w2"
    odds = fitted.predict_proba([text])[0]
    for label in (None, 0):
        found = fitted.explain(text, label)
        assert found.log_odds == approx(found.bias + sum(one.weight for one in found.evidence))
        assert found.log_odds == approx(math.log(odds[found.label] / odds[found.rival]), abs=1e-3)
    best = fitted.explain(text).toward[0]
    assert "not" in best.text and len(best.examples) == 3
    assert all(one.document.label == 2 and one.text == best.text for one in best.examples)


@methods
def test_unequal_classes_single_examples_and_empty_texts(method):
    texts, labels = reviews(300)
    texts, labels = [*texts[:110], "", "a lone zebra"], [*labels[:110], 0, 9]
    fitted = Classifier(method, min_count=1).fit(texts, labels)
    assert fitted.predict(["", "good not bad", "neither here nor there"]).tolist() == [0, 0, 1]
    assert np.isfinite(fitted.predict_proba(["a lone zebra"])).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Classifier().fit(TOY, ["a"] * 4), "from 2 to"),
        (lambda: Classifier().fit(TOY, ["a", "b"]), "4 texts but 2 labels"),
        (lambda: Classifier().fit(TOY, ["a", 1, 2, 3]), "one kind"),
        (lambda: Classifier().fit(["a", math.nan], [1, 2]), "Text 1"),
        (lambda: Classifier().fit(["a", " "], [1, 2]), "labelled 2 is empty"),
        (lambda: Classifier("svm").fit(TOY, TOY_LABELS), "method must be"),
        (lambda: Classifier().predict(TOY), "Call fit"),
        (lambda: Classifier().fit(TOY, TOY_LABELS).predict("one"), "list of texts"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(MarkoviaError, match=message):
        call()


def test_scikit_learn_takes_it_for_its_own():
    texts, labels = reviews(90)
    assert cross_val_score(Classifier(), texts, labels, cv=3, scoring="neg_log_loss").min() > -0.7
    pipeline = make_pipeline(
        FunctionTransformer(lambda given: [t.upper() for t in given]), Classifier()
    )
    search = GridSearchCV(pipeline, {"classifier__method": ["weighted", "chains"]}, cv=2)
    assert search.fit(np.array(texts), labels).best_score_ > 0.9


def test_evaluation_keeps_copies_together_and_admits_defeat():
    generator = random.Random(0)
    texts = [f"{generator.random()} {generator.random()}" for _ in range(100)]
    labels = [generator.random() < 0.7 for _ in texts]
    found = markovia.evaluate(Classifier(), texts + [f" {t}" for t in texts], labels * 2, folds=4)
    assert found.tested == 200 and found.accuracy < 0.8 and not found.beats_baseline
    assert found.baseline == approx(np.mean(labels))


def test_measures_equal_scikit_learns():
    truth, guess = np.random.default_rng(0).integers(0, 3, (2, 50))
    found = metrics.measure([1, 2, 5], truth, guess, truth * 0)
    assert found.macro_f1 == approx(f1_score(truth, guess, average="macro"))
    assert found.confusion == confusion_matrix(truth, guess).tolist()
    assert found.mean_error == approx(abs(np.array([1, 2, 5])[[truth, guess]].T @ [1, -1]).mean())


def test_ratings_are_binned():
    assert markovia.bin_labels(["1", "7,5", 9], [5, 9]) == ["<5", "5 to <9", "9 and up"]
    assert markovia.bin_labels(range(4), 2) == ["<2", "<2", "2 and up", "2 and up"]
    with pytest.raises(markovia.OptionError, match="at least one edge"):
        markovia.bin_labels([1, 2], [])
    assert examples.ranks_of(["10 and up", "5 to <10", "<5"]) == [2, 1, 0]


def test_the_commands(cli, tmp_path):
    texts, labels = reviews(120)
    rows = (f"{text},{label + 0.5}\n" for text, label in zip(texts, labels, strict=True))
    (tmp_path / "r.csv").write_text("review,stars\n" + "".join(rows))
    assert "--label-column" in cli("classifier", "evaluate", "r.csv", fails=True).stderr
    shown = cli(
        "classifier", "evaluate", "r.csv", "--label-column", "stars", "--bins", "1,2"
    ).stdout
    assert all(
        part in shown for part in ("mean error", "macro-F1", "1 to <2", "beats the baseline")
    )
    for number, (text, label) in enumerate(zip(TOY, TOY_LABELS, strict=True)):
        (tmp_path / "films" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "films" / label / f"{number}.txt").write_text(text)
    cli("classifier", "train", "films", "-o", "c.markov")
    rows = cli("classifier", "predict", "c.markov", stdin="great\n\nso dull\n").stdout.splitlines()
    assert [row.split("\t")[::2] for row in rows[::2]] == [["good", "great"], ["bad", "so dull"]]
    assert "[great]" in cli("classifier", "predict", "c.markov", "great", "--explain").stdout
    record = json.loads(
        cli("classifier", "predict", "c.markov", "dull", "--explain", "--json").stdout
    )
    assert record["label"] == "bad" and record["evidence"][0]["examples"]
    assert (
        "learned every one" in cli("classifier", "evaluate", "c.markov", "films", fails=True).stderr
    )
    assert "is a classifier" in cli("generate", "c.markov", fails=True).stderr


@pytest.mark.kernels
@given(st.text("aZ9' ’é猫_.<\u0301\u00a0\x00“", min_size=1))
def test_the_scan_cuts_terms_as_the_tokenizer_does(text):
    model = markovia.train(Document(f"x {text}"), tokens="terms", lowercase=True, split="document")
    expected = model._corpus.settings.tokenizer.tokens(f"x {text}")
    assert (
        list(map(model._corpus.vocabulary.token, model._corpus.shards[0].sentence_ids(0)))
        == expected
    )


def test_labels_and_parameters_keep_their_meaning(tmp_path):
    assert markovia.parse_labels(["4.0", "4"]) == [4, 4] and markovia.parse_labels(
        ["007", "7"]
    ) == [
        "007",
        "7",
    ]
    assert examples.edges_of(markovia.bin_labels([1000001, 1000002, 1000003], np.int64(3))) == [
        1000002,
        1000003,
    ]
    with pytest.raises(MarkoviaError, match="1,200"):
        markovia.bin_labels(["1,200", "900"], [1000])
    Classifier(order=np.int64(1), seed=np.int64(1)).fit(TOY, TOY_LABELS).save(tmp_path / "c.markov")
    assert markovia.load(tmp_path / "c.markov").order == 1
