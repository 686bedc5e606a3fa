"""Only True is consent. A string from a settings file, such as "false", is an error."""

import inspect

import pytest

import markovia
from markovia import Document, OptionError

DOCUMENTS = [Document(f"My code is {word}.", label=word, private=True) for word in ("one", "two")]


def methods_that_take_consent():
    model = markovia.train(DOCUMENTS)
    stats, classifier = model.stats(), markovia.Classifier("chains").fit(DOCUMENTS * 5)
    for result in (model, model.trace("My code"), model.chain, stats, stats.histogram, classifier):
        for name, function in inspect.getmembers(type(result), inspect.isfunction):
            if name[0] != "_" and "allow_private" in inspect.signature(function).parameters:
                yield getattr(result, name)


@pytest.mark.parametrize("method", list(methods_that_take_consent()), ids=lambda one: one.__name__)
def test_a_string_is_not_consent(method, tmp_path):
    first = {"export": tmp_path / "m.json", "followers": [], "alternatives": 3, "explain": "one"}
    arguments = [first[method.__name__]] if method.__name__ in first else []
    with pytest.raises(OptionError, match="allow_private must be True or False"):
        list(method(*arguments, allow_private="false"))
