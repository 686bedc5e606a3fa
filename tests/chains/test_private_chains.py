"""A chain made from private data is drawn or exported only by consent."""

import copy
import pickle

import pytest

import markovia
from markovia import Chain, Document, MarkoviaWarning, OptionError

CHAT = "Author,Date,Content,Attachments\nann,2027-01-01,zebra,\nann,2027-01-02,okapi,\n"


def of_model(_):
    return markovia.train(Document("zebra okapi", private=True)).derive(order=1).chain


def of_log(folder):
    (folder / "log.csv").write_text("step,state\n1,zebra\n2,NA\n3,zebra\n4,okapi")
    return Chain.fit(markovia.read(folder / "log.csv", state_column="state", private=True))


def of_chat(folder):
    (folder / "chat.csv").write_text(CHAT)
    [series] = markovia.read(folder / "chat.csv", state_column="Content")
    return Chain.fit(series)


@pytest.mark.parametrize("make", [of_model, of_log, of_chat])
@pytest.mark.parametrize("export", [Chain.to_svg, Chain.to_dot, Chain.to_heatmap, Chain.to_csv])
def test_every_picture_and_export_needs_consent(make, export, tmp_path):
    chain = make(tmp_path)
    with pytest.raises(OptionError, match="allow_private"):
        export(chain)
    assert "zebra" in export(chain, allow_private=True)


def test_what_is_made_from_a_private_chain_is_private(tmp_path):
    chain = of_log(tmp_path)
    assert Chain(chain.to_scipy(), labels=chain.states).is_private
    assert Chain.fit([chain.walk(2)]).is_private
    assert copy.deepcopy(chain).is_private and pickle.loads(pickle.dumps(chain)).is_private
    assert not Chain.fit(["zebra", "okapi"]).is_private


def test_a_notebook_and_a_warning_show_no_private_word(tmp_path):
    chain = of_model(tmp_path)
    assert chain._repr_svg_() is None
    assert repr(chain) == "<Private chain of 4 states and 4 transitions>"
    (tmp_path / "log.csv").write_text("state\nzebra\nZebra")
    with pytest.warns(MarkoviaWarning) as caught:
        Chain.fit(markovia.read(tmp_path / "log.csv", state_column="state", private=True))
    assert "zebra" not in str(caught[0].message)


@pytest.mark.parametrize(
    "command",
    [
        "graph chat.csv --series --dot",
        "graph chat.csv --state-column Content --table",
        "graph edges.csv --private --csv",
        "analyze chat.csv --text-column Content --json",
    ],
)
def test_the_commands_need_consent(cli, tmp_path, command):
    (tmp_path / "chat.csv").write_text(CHAT)
    (tmp_path / "edges.csv").write_text("from,to\nzebra,okapi")
    refused = cli(*command.split(), fails=True)
    assert "--allow-private" in refused.stderr and "zebra" not in refused.stdout + refused.stderr
    assert "zebra" in cli(*command.split(), "--allow-private").stdout


def test_a_table_of_messages_between_people_is_a_private_chain(tmp_path):
    (path := tmp_path / "table.csv").write_text("from,to,message\nann,bob,Hi\nbob,ann,Hello")
    assert Chain(path).is_private
    path.write_text("from,to,value\nhome,chat,2\nchat,home,1")
    assert not Chain(path).is_private
