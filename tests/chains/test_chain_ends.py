"""What a fitted chain makes of the places where its sequences stop."""

import json
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from markovia import END, AnalysisError, Chain, Document, InputError, OptionError

VISITS = [["home", "cart", "paid"], ["home", "cart"], ["home"], ["home"]]


def moves_of(chain):
    weights = chain.weights.tocoo()
    triples = zip(weights.row, weights.col, weights.data, strict=True)
    return {(chain.states[a], chain.states[b]): count for a, b, count in triples}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    "question",
    [
        lambda chain: chain.absorption(chain.states[0]),
        lambda chain: chain.hitting_times("paid"),
        lambda chain: chain.hitting_probabilities("paid"),
        lambda chain: chain.distribution(9, chain.states[0]),
        Chain.absorbing_states,
        Chain.stationary,
        Chain.stationary_distributions,
        Chain.entropy_rate,
    ],
)
def test_a_question_about_where_walks_end_needs_ends(question, order):
    with pytest.raises(AnalysisError, match="--ends exit"):
        question(Chain.fit(VISITS, order))


def test_other_questions_do_not():
    chain = Chain.fit(VISITS)
    assert chain.probability("home", "cart") == 1
    assert chain.distribution(1, "home")["cart"] == 1
    assert chain.classes() == [["home"], ["cart"], ["paid"]]
    weather = Chain.fit([["sun", "rain", "sun"], ["rain", "rain", "sun"]])
    assert weather.stationary() == approx({"sun": 0.4, "rain": 0.6})


def test_sequences_that_stop_only_where_all_do_need_no_option():
    won_or_lost = [["new", "won"], ["new", "lost", "lost"], ["new", "new", "lost"]]
    assert Chain.fit(won_or_lost).absorption("new") == approx({"won": 1 / 3, "lost": 2 / 3})


def test_one_long_series_needs_no_option_even_with_gaps():
    chain = Chain.fit(["sun", "rain", "sun", None, "rain", "rain", math.nan, "rain", "sun"])
    assert moves_of(chain) == {("sun", "rain"): 1, ("rain", "sun"): 2, ("rain", "rain"): 1}
    assert chain.hitting_times("sun")["rain"] == approx(1.5)


def test_exits_lead_to_the_end():
    chain = Chain.fit(VISITS, ends="exit")
    assert chain.hitting_probabilities("paid") == approx(
        {"home": 0.25, "cart": 0.5, "paid": 1, END: 0}
    )
    assert chain.hitting_times(END)["home"] == approx(7 / 4)
    assert chain.hitting_times("paid")["home"] == math.inf
    assert chain.absorption("home") == approx({END: 1})
    assert Chain.fit(VISITS, ends="cut").absorption("home") == approx({"paid": 1})


def test_exits_above_the_first_order():
    chain = Chain.fit(VISITS, order=2, ends="exit")
    assert chain.hitting_probabilities("paid")["home", "cart"] == approx(0.5)
    assert chain.probability(("home", "cart"), END) == 0.5
    assert chain.path_probability(["home", "cart", "paid", END]) == 0.5
    assert chain.walk(9, ("cart", "paid")) == ["cart", "paid", END]
    assert chain.walk(9, END) == [END]
    assert 'label="END"' in chain.to_dot()


@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "END", None]), max_size=9), max_size=6),
    st.integers(1, 3),
    st.sampled_from([None, "cut", "exit"]),
)
def test_a_chain_holds_exactly_the_moves_that_were_seen(sequences, order, ends):
    sequences = [["a"] * order, *sequences]
    expected = Counter()
    for sequence in sequences:
        items = [*sequence, END] if ends == "exit" else sequence
        for start in range(len(items) - order):
            if None not in (window := tuple(items[start : start + order + 1])):
                source, target = (window[:-1], window[1:]) if order > 1 else window
                expected[source, END if window[-1] is END else target] += 1
    assert moves_of(Chain.fit(sequences, order, ends)) == expected


@given(
    st.lists(
        st.lists(st.sampled_from([0, 0, 1, 2]), min_size=5, max_size=5), min_size=5, max_size=5
    )
)
def test_hitting_probabilities_equal_a_long_walk(rows):
    chain = Chain(np.array(rows))
    moves = chain.to_scipy().toarray()
    moves[0] = np.eye(5)[0]
    expected = np.linalg.matrix_power(moves, 2**16)[:, 0]
    assert list(chain.hitting_probabilities(0).values()) == approx(expected, abs=1e-9)


class Frame:
    columns = ("day", "sky")

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (Frame(), "frames"),
        ([Frame()], "frames"),
        ([Document("a b")], "documents"),
        ("log.csv", "state_column"),
        ({"a", "b"}, "list of states"),
        ([[["a"]]], "A state must be"),
    ],
)
def test_what_is_no_series_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        Chain.fit(data)


def test_a_frame_is_not_taken_for_a_matrix():
    with pytest.raises(InputError, match="frames"):
        Chain(Frame())


def test_an_unknown_kind_of_end_is_refused():
    with pytest.raises(OptionError, match="'exit' or 'cut'"):
        Chain.fit(VISITS, ends="stop")


def test_the_commands_take_ends(cli, tmp_path):
    (tmp_path / "visits.txt").write_text("\n".join(map(" ".join, VISITS)))
    assert "--ends" in cli("analyze", "visits.txt", "--series", fails=True).stderr
    options = "--series", "--ends", "exit", "--start", "home", "--target", "paid", "--json"
    found = json.loads(cli("analyze", "visits.txt", *options).stdout)
    assert found["hitting_probabilities"] == [{"state": "home", "value": approx(0.25)}]
    last = {one["state"]: one["value"] for one in found["last_states"]}
    assert last == approx({"home": 0.5, "cart": 0.25, "paid": 0.25})
    table = cli("graph", "-", "--series", "--ends", "exit", "--csv", stdin="a b NA a\nb").stdout
    assert table.split() == [",a,b,END", "a,0,0.5,0.5", "b,0,0,1.0", "END,0,0,0"]
    assert "--series" in cli("graph", "visits.txt", "--ends", "cut", fails=True).stderr


def test_a_trap_out_of_reach_gets_no_share_at_all():
    ring = {n: [(n + 1) % 300, (7 * n) % 300, "lost"] for n in range(300)}
    assert Chain(ring | {"new": ["won"]}).absorption("new") == {"won": 1, "lost": 0}
