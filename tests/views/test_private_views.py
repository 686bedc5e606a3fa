"""A private model's words reach no file, pipe, picture or notebook without consent."""

import pickle

import pytest
from click.testing import CliRunner

import markovia
from markovia import Document, OptionError
from markovia.cli import commands
from markovia.web import app

SECRETS = [
    Document("quince tart tonight", label="food", private=True),
    Document("rain all week", label="sky", private=True),
]


@pytest.fixture
def model():
    return markovia.train(SECRETS)


def test_a_histogram_is_drawn_only_by_consent(model):
    histogram = model.stats().histogram
    assert histogram["quince"] == 1
    for one in (histogram, pickle.loads(pickle.dumps(histogram))):
        with pytest.raises(OptionError, match="allow_private"):
            one.to_svg()
        assert "quince" in one.to_svg(allow_private=True)


def test_a_notebook_shows_no_private_word(model):
    stats, trace = model.stats(), model.trace("tart tonight")
    explanation = markovia.Classifier().fit(SECRETS).explain("tart")
    for one in (model, stats, stats.histogram, trace, trace.spans, explanation):
        hooks = [getattr(one, name, str) for name in ("__repr__", "_repr_html_", "_repr_svg_")]
        assert not any("quince" in (hook() or "") for hook in hooks)
    assert "quince" in markovia.train("quince tart").stats().histogram._repr_svg_()


def test_an_explanation_weighs_freely_but_quotes_only_by_consent():
    fitted = markovia.Classifier("chains").fit(SECRETS)
    evidence = fitted.explain("quince tart").toward[0]
    with pytest.raises(OptionError, match="allow_private"):
        assert evidence.examples
    allowed = fitted.explain("quince tart", allow_private=True).toward[0]
    assert allowed.weight == evidence.weight
    assert allowed.examples[0].sentence == "quince tart tonight"


def test_the_web_app_is_shared_only_by_consent(model, tmp_path):
    model.export(tmp_path / "counts.markov", allow_private=True)
    for served, hosts in (
        (model, ["bot.example"]),
        (markovia.load(tmp_path / "counts.markov"), []),
    ):
        with pytest.raises(OptionError, match="allow_private"):
            app.create(served, hosts=hosts)
        assert app.create(served, hosts=hosts, allow_private=True).routes


@pytest.mark.parametrize(
    "command",
    [
        "stats m.markov",
        "stats m.markov --json",
        "stats m.markov --svg -",
        "classifier predict c.markov quince --explain",
        "classifier predict c.markov quince --explain --json",
    ],
)
def test_a_pipe_gets_private_words_only_by_consent(model, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    model.save("m.markov")
    markovia.Classifier("chains").fit(SECRETS).save("c.markov")
    refused = CliRunner().invoke(commands, command)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "--allow-private" in refused.stderr
    assert "tonight" in CliRunner().invoke(commands, f"{command} --allow-private").stdout
