"""Each result gives, through the public API, the data that the command line prints."""

import json
from pathlib import Path

import pytest

import markovia
from markovia import Chain, Classifier, Document, InputError, OptionError

TEXTS = ["great film", "great fun", "dull film", "dull and slow"]


def test_results_give_what_the_commands_print(cli, examples):
    model = markovia.train(Path(examples[0]))

    def printed(*arguments):
        return json.loads(cli(*arguments, "--json").stdout)

    traced = printed("trace", examples[0], "into the oven")
    assert traced["spans"] == model.trace("into the oven").to_dict()["spans"]
    assert printed("stats", examples[0]) == model.stats().to_dict()
    analysis = printed("analyze", examples[0], "--order", 2)
    assert analysis["entropy_rate"] == model.chain.analyze()["entropy_rate"]


def test_followers_withhold_private_words(tmp_path):
    model = markovia.train([Document("we eat quince", private=True), Document("we eat bread")])
    assert model.followers(["we", "eat"]) == ({"bread": 0.5}, 0.5)
    assert model.followers(["we", "eat"], allow_private=True) == (model.next("we eat"), 0)
    model.export(tmp_path / "counts.markov", allow_private=True)
    with pytest.raises(OptionError, match="allow_private"):
        markovia.load(tmp_path / "counts.markov").followers(["we", "eat"])


def test_a_chain_is_read_with_options(tmp_path):
    (tmp_path / "edges.csv").write_text("from|to\né|b\nb|é\n", "latin-1")
    chain = Chain.read(tmp_path / "edges.csv", encoding="latin-1", separator="|", private=True)
    assert chain.analyze(allow_private=True)["period"] == 2
    for show in (chain.analyze, chain.to_table):
        with pytest.raises(OptionError, match="allow_private"):
            show()


def test_a_fitted_classifier_is_tested_on_new_texts_only():
    fitted = Classifier().fit(TEXTS, markovia.bin_labels([9, 8, 2, 1], [5]))
    assert fitted.bins == [5]
    assert fitted.in_vocabulary("Great") and not fitted.in_vocabulary("grate")
    result = fitted.evaluate(["GREAT film", "so dull"], markovia.bin_labels([9, 1], fitted.bins))
    assert result.to_dict()["tested"] == 1 and result.accuracy == 1
    with pytest.raises(InputError, match="2 texts but 1 labels"):
        fitted.evaluate(["so dull", "fun"], ["<5"])
