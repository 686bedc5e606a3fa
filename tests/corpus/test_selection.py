"""What a program needs to forget by rules of its own, as the bot does."""

import pytest

import markovia
from markovia import Document, InputError, Selection

ANN = Document("We eat bread at noon.", 1, author="ann")
ZED = Document("Zebras eat quince by the rabbit-hole.", 2, author="Zed")


@pytest.mark.parametrize("fields", [{"author": "@zed"}, {"id": 2}, {"text": "EAT quince"}])
def test_a_selection_finds_what_forget_removes(fields):
    model, selection = markovia.train([ANN, ZED]), Selection(**fields)
    assert list(filter(selection.matches, model.documents())) == [ZED]
    assert selection.pick([ANN, ZED]) == {1}
    assert list(model.forget(**fields).documents()) == [ANN]


def test_every_value_must_match_unless_it_is_optional():
    selection = Selection(author=["ann", "bob"])
    with pytest.raises(InputError, match=r"author 'bob'.*The authors are: Zed, ann"):
        selection.check([ANN, ZED])
    selection.check([ANN, ZED], optional=[("author", "bob")])


def test_derive_keeps_the_documents_that_a_function_accepts():
    model = markovia.train([ANN, ZED])
    kept = model.derive(keep=lambda document: document.id == 1)
    assert list(kept.documents()) == [ANN] and not kept.knows("quince")
    assert not list(model.derive(keep=lambda document: False).documents())
    with pytest.raises(InputError, match="needs the training text"):
        markovia.train([ANN], counts_only=True).derive(keep=bool)


def test_a_model_knows_its_words_in_any_form():
    model = markovia.train([ANN, ZED])
    assert all(map(model.knows, ["zebras", "NOON", "rabbit"])) and not model.knows("zebra")
    assert model.count(model.tokenize("eat bread at")) == 1
    assert model.tokenize("unheard words") == ["unheard", "words"]
