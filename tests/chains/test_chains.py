import json
import math
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import assert_drawn_from, corpora, followers, learn, lines, orders
from pytest import approx
from scipy import sparse

import markovia
from markovia import END, START, AnalysisError, Chain, InputError, MarkoviaError

LUNCH = {
    "tacos": {"pasta": 1, "soup": 1},
    "pasta": {"tacos": "2/3", "soup": Fraction(1, 3)},
    "soup": ["tacos", "tacos", "pasta"],
}
ROWS = [[0, 1 / 2, 1 / 2], [2 / 3, 0, 1 / 3], [2 / 3, 1 / 3, 0]]
SHARES = {"tacos": 0.4, "pasta": 0.3, "soup": 0.3}

weights = st.integers(1, 7).flatmap(
    lambda n: st.lists(st.sampled_from([0, 0, 0, 0, 1, 3]), min_size=n * n, max_size=n * n).map(
        lambda cells: np.reshape(cells, (n, n))
    )
)


def words_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_lunches():
    chain = Chain(LUNCH)
    assert chain.stationary() == approx(SHARES)
    assert chain.hitting_times("tacos") == approx({"tacos": 0, "pasta": 1.5, "soup": 1.5})
    assert chain.path_probability(["tacos", "soup", "pasta"]) == approx(1 / 6)
    assert chain.distribution(10**18, "soup") == approx(SHARES)
    assert chain.entropy_rate() == approx(0.4 + 0.6 * (math.log2(3) - 2 / 3))
    assert sorted(words_in(chain.to_svg())) == sorted([*["1/2", "1/3", "2/3"] * 2, *LUNCH])
    for matrix in (ROWS, np.array(ROWS), sparse.csr_matrix(ROWS)):
        assert Chain(matrix, labels=list(LUNCH)).stationary() == approx(SHARES)


@pytest.mark.parametrize(
    "content",
    [
        ",tacos,pasta,soup\ntacos,0,1/2,1/2\npasta,2/3,,1/3\nsoup,2/3,1/3,0\n",
        "Lunches\n\nfrom;tacos;pasta;soup\r\nsoup;2;1;0\r\ntacos;0;0,5;50%\r\npasta;2;0;1\r\n",
        "tacos,pasta,soup\n0,1,1\n2,0,1\n2,1,0",
        "P,To,From\n1,pasta,tacos\n1,soup,tacos\n2,tacos,pasta\n1,soup,pasta\n2,tacos,soup\n1,pasta,soup",
        "tacos,pasta,1\ntacos,soup,1\npasta,tacos,2\npasta,soup,1\nsoup,tacos,2\nsoup,pasta,1",
        json.dumps(LUNCH, default=str),
        json.dumps({"states": list(LUNCH), "matrix": ROWS}),
        json.dumps(
            [
                {"from": a, "to": b, "weight": ROWS[i][j]}
                for i, a in enumerate(LUNCH)
                for j, b in enumerate(LUNCH)
            ]
        ),
    ],
)
def test_a_chain_in_a_file(tmp_path, content):
    (tmp_path / "lunch").write_text(content, "utf-8-sig")
    assert Chain(tmp_path / "lunch").stationary() == approx(SHARES)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"a": {"b": -1}}, "Row 'a'"),
        ({"a": {"b": math.inf}}, "Row 'a'"),
        ({"a": {"b": "1,000"}}, "Row 'a'"),
        ({"a": "b"}, "Row 'a'"),
        (np.array([[1, 0], [math.nan, 1]]), "Row 1"),
        (np.ones((2, 3)), "square"),
        ([[0.9, 0.5], [0.1, 0.5]], "Transpose"),
        ({}, "no state"),
    ],
)
def test_bad_tables_are_explained(table, message):
    with pytest.raises(InputError, match=message):
        Chain(table)


@given(weights)
def test_analysis_equals_dense_arithmetic(table):
    chain, size = Chain(table), len(table)
    moves = table + np.diag(table.sum(axis=1) == 0)
    moves = moves / moves.sum(axis=1, keepdims=True)
    powers = [np.linalg.matrix_power(moves, steps) for steps in range(60)]
    reach = sum(powers) > 0
    classes = sorted({tuple(np.flatnonzero(row)) for row in reach & reach.T})
    closed = [own for own in classes if reach[own[0]].sum() == len(own)]
    assert list(map(tuple, chain.classes())) == classes
    assert list(map(tuple, chain.classes(closed=True))) == closed
    periods = [math.gcd(*(n for n in range(60) if powers[n][s, s])) for s in range(size)]
    assert [chain.period(state) for state in range(size)] == periods
    assert chain.period() == math.lcm(*(periods[own[0]] for own in closed))
    assert list(chain.distribution(9, 0).values()) == approx(powers[9][0])

    limit = np.linalg.matrix_power((moves + np.eye(size)) / 2, 2**20)
    for own, found in zip(closed, chain.stationary_distributions(), strict=True):
        assert found == approx({state: limit[state, state] for state in own})
        trapped = sum(chain.absorption(0)[state] for state in own)
        assert trapped == approx(limit[0, own].sum(), abs=1e-8)
    if len(closed) > 1:
        with pytest.raises(AnalysisError, match="not unique"):
            chain.stationary()

    avoiding = moves.copy()
    avoiding[0] = 0
    sure = np.linalg.matrix_power(avoiding, 2**20).sum(axis=1) < 1e-9
    times = np.full(size, math.inf)
    times[sure] = np.linalg.solve(
        np.eye(sure.sum()) - avoiding[sure][:, sure], np.arange(size)[sure] > 0
    )
    assert list(chain.hitting_times(0).values()) == approx(times, abs=1e-9)


def ruin(size, win):
    return {n: {n + 1: win, n - 1: 1 - win} for n in range(1, size)}


@pytest.mark.parametrize(("size", "win"), [(10, 0.4), (10, 0.5), (5000, 0.5), (600, 0.49)])
def test_the_gamblers_ruin(size, win):
    chain, start, ratio = Chain(ruin(size, win)), size // 3, (1 - win) / win
    wins = start / size if win == 0.5 else (1 - ratio**start) / (1 - ratio**size)
    steps = start * (size - start) if win == 0.5 else (start - size * wins) / (1 - 2 * win)
    assert chain.absorption(start) == approx({size: wins, 0: 1 - wins})
    assert chain.hitting_times({0, size})[start] == approx(steps)
    assert chain.hitting_times(0)[start] == math.inf


@pytest.mark.parametrize("size", [60, 400])
def test_rare_events_lose_no_digits(size):
    chain = Chain(ruin(size, 1 / 3) | {0: {0: 2, 1: 1}, size: [size - 1]})
    assert chain.hitting_times(size)[0] == approx(6 * (2.0**size - 1) - 3 * size)
    assert chain.stationary()[0] == approx(0.5)


@pytest.mark.parametrize("period", [1, 3])
def test_large_chains_equal_a_dense_solve(period):
    size, generator = 900, np.random.default_rng(1)
    sources = np.arange(size).repeat(6)
    targets = (sources + 1 + period * generator.integers(0, size, len(sources))) % size
    targets[::6] = (np.arange(size) + 1) % size
    chain = Chain(sparse.coo_array((generator.random(len(sources)), (sources, targets))))
    moves = chain.to_scipy().toarray()
    expected = np.linalg.solve((np.eye(size) - moves + 1).T, np.ones(size))
    assert list(chain.stationary().values()) == approx(expected)
    times = np.linalg.solve(np.eye(size - 1) - moves[1:, 1:], np.ones(size - 1))
    assert list(chain.hitting_times(0).values())[1:] == approx(times)
    assert chain.period() == period


@pytest.mark.kernels
def test_walks_follow_the_table():
    chain = Chain(LUNCH)
    walk = chain.walk(6000, start="soup", seed=1)
    assert walk[0] == "soup" and len(walk) == 6000 and walk[:9] == chain.walk(9, "soup", 1)
    after = [b for a, b in zip(walk, walk[1:], strict=False) if a == "pasta"]  # noqa: RUF007
    assert_drawn_from(after, {"tacos": 2, "soup": 1})
    assert {chain.walk(1, seed=seed)[0] for seed in range(40)} == set(LUNCH)


@pytest.mark.kernels
@given(weights)
def test_alias_slices_add_up_to_the_probabilities(table):
    chain = Chain(table)
    firsts, slices = map(np.asarray, chain._alias_tables)
    found = np.zeros(table.shape)
    for state, degree in enumerate(np.diff(firsts)):
        for own, other, part in slices.reshape(-1, 3)[firsts[state] :][:degree]:
            found[state, own] += part / 2**32 / degree
            found[state, other] += (1 - part / 2**32) / degree
    assert found == approx(chain.to_scipy().toarray(), abs=1e-8)


def test_case_20_a_terminal_state_has_no_moves():
    series = ["home", "cart", "home", "cart", "paid"]
    for chain in (Chain.fit([series]), Chain.fit(series)):
        assert chain.to_scipy().toarray().tolist() == [[0, 1, 0], [0.5, 0, 0.5], [0, 0, 0]]
        assert chain.probability("paid", "paid") == 0
        assert chain.walk(5, start="paid") == chain.absorbing_states() == ["paid"]
        assert chain.absorption("home") == approx({"paid": 1})


def test_higher_orders_have_tuples_for_states():
    chain = Chain.fit(np.array([[1, 2, 1, 2, 3]]), order=2)
    assert chain.states == [(1, 2), (2, 1), (2, 3)]
    assert chain.probability((1, 2), 3) == chain.probability("1 2", (2, 3)) == 0.5
    assert chain.walk(3, start=(2, 1)) == [2, 1, 2]
    assert chain.path_probability([1, 2, 1, 2, 3]) == 0.25
    with pytest.raises(MarkoviaError, match="no state"):
        chain.walk(3, start=(9, 9))


@given(corpora, orders)
def test_a_models_chain_spends_its_time_as_the_corpus_does(corpus, order):
    chain, table = learn(corpus, order=order).chain, followers(corpus, order)
    visits = {END: len(corpus)} | {
        START if context[-1] is START else context if order > 1 else context[0]: counts.total()
        for context, counts in table.items()
    }
    assert chain.stationary() == approx({s: n / sum(visits.values()) for s, n in visits.items()})
    assert chain.hitting_times(END)[START] == approx(sum(map(len, corpus)) / len(corpus) + 1)
    assert all(chain.states[chain.states.number(state)] == state for state in visits)


def test_case_24_a_loop_and_a_quarter_are_labelled():
    assert sorted(words_in(Chain({"a": {"a": 3, "b": 1}}).to_svg())) == ["1/4", "3/4", "a", "b"]


def test_labels_stay_text(cli, tmp_path):
    names = ['<script>"&amp;', "\\N\\", "=1+1", "a\x1b[31m"]
    table = dict.fromkeys(names, names)
    shown = {*names[:3], "a\ufffd[31m"}
    assert shown <= set(words_in(Chain(table).to_svg())) & set(words_in(Chain(table).to_heatmap()))
    (tmp_path / "in.json").write_text(json.dumps(table))
    cli("graph", "in.json", "-o", "out.csv")
    assert ",'=1+1," in (tmp_path / "out.csv").read_text()
    assert Chain.read(tmp_path / "out.csv", encoding="utf-8").states == names


def test_a_large_chain_is_drawn_in_part(examples):
    chain = markovia.train(examples, order=1).chain
    assert "the heaviest 12 of" in chain.to_dot(max_edges=12)
    assert {"oven", "the"} < set(words_in(chain.to_svg(around="Oven")))
    assert {"START", "END"} < set(words_in(lines("a b / a c").chain.to_svg()))


def test_one_fish(cli, tmp_path):
    stats = markovia.train("One fish two fish red fish blue fish").stats()
    assert (stats.tokens, stats.keys, stats.histogram.share("fish")) == (8, 5, 0.5)
    assert_drawn_from([stats.histogram.draw(seed=n) for n in range(500)], dict(stats.histogram))
    evenly = [stats.histogram.draw(uniform=True, seed=n) for n in range(500)]
    assert_drawn_from(evenly, dict.fromkeys(stats.histogram, 1))
    assert stats.orders[0].single_follower == approx(5 / 6)
    assert [one.copies for one in stats.orders[1:]] == [1] * 4
    assert stats.recommended_order == 1
    shown = cli("stats", "-", "--svg", "h.svg", stdin="One fish two fish red fish blue fish").stdout
    assert "50%" in shown and "small" in shown
    assert "4 (50%)" in words_in((tmp_path / "h.svg").read_text())


def test_the_commands(cli, tmp_path):
    (tmp_path / "ruin.json").write_text(json.dumps(ruin(3, 0.5)))
    options = "--start", 1, "--target", 0, "--steps", 1
    found = json.loads(cli("analyze", "ruin.json", *options, "--json").stdout)
    assert found["absorption"][0] == {"state": "0", "value": approx(2 / 3)}
    assert "not unique" in cli("analyze", "ruin.json", *options).stdout
    assert "1/2" in cli("graph", "ruin.json", "--table").stdout
    (tmp_path / "days.csv").write_text("day,sky\n1,sun\n2,rain\n3,sun\n4,sun\n5,rain\n")
    assert "--state-column" in cli("analyze", "days.csv", fails=True).stderr
    assert "rain  0.4" in cli("analyze", "days.csv", "--state-column", "sky").stdout
    cli("graph", "days.csv", "--state-column", "sky", "-o", "days.csv", fails=True)


def test_real_sequences(cli, data):
    weather = cli(
        "analyze", data / "sequences" / "seattle_weather.csv", "--state-column", "weather"
    )
    assert "5 states" in weather.stdout and "irreducible" in weather.stdout
    clicks = data / "sequences" / "wikispeedia_clicks.txt"
    assert "United_States" in cli("analyze", clicks).stdout
    assert "not unique" in cli("analyze", clicks, "--series", "--ends", "cut").stdout


@pytest.mark.parametrize(
    ("content", "states"),
    [
        (",start,end\nstart,0.9,0.1\nend,0.5,0.5", "start end"),
        ('"","from","to","Freq"\n1,A,A,90\n2,A,B,10\n3,B,A,5\n4,B,B,5', "A B"),
        ("0,1\n0.9,0.1\n0.5,0.5", "0 1"),
        ("state,0,1\n0,0.9,0.1\n1,0.5,0.5", "0 1"),
        (",sun,rain\nSun,0.9,0.1\nRain,0.5,0.5", "sun rain"),
        (",A,B,Total\nA,9,1,10\nB,5,5,10\nTotal,14,6,20", "A B"),
        ("today,tomorrow\n" + "a,a\n" * 9 + "a,b\nb,a\nb,b", "a b"),
        ('{"a": [0.9, 0.1], "b": [0.5, 0.5]}', "a b"),
    ],
)
def test_tables_that_look_like_another_kind(tmp_path, content, states):
    (tmp_path / "table").write_text(content)
    chain = Chain(tmp_path / "table")
    assert chain.states == states.split()
    assert chain.to_scipy().toarray().tolist() == [[0.9, 0.1], [0.5, 0.5]]


@pytest.mark.parametrize(
    "content",
    [
        "from,to,clicks,share\na,b,1,2",
        "A,B,oops\nA,A,1\nB,A,1",
        ",x,y\nSun,0.9,0.1\nRain,0.5,0.5",
        '[{"from": "a", "to": "b"}, {"from": "b", "to": "a", "weight": 9}]',
    ],
)
def test_doubtful_tables_are_refused(tmp_path, content):
    (tmp_path / "table").write_text(content)
    with pytest.raises(InputError, match="table: "):
        Chain(tmp_path / "table")


def test_a_models_table_can_be_piped_back(cli):
    table = cli("graph", "-", "--csv", stdin="One fish two fish red fish blue fish").stdout
    assert "7 states" in cli("analyze", "-", stdin=table).stdout


def test_a_first_edge_is_not_lost_to_the_header(tmp_path):
    (path := tmp_path / "e.csv").write_text("start,end,1\nstart,mid,3\nmid,end,1")
    assert Chain(path).probability("start", "mid") == 0.75
    path.write_text("to,from,2020\na,b,1\nc,b,3")
    with pytest.raises(InputError, match=r"'2020'.*call it weight"):
        Chain(path)
    path.write_text("a,b\nc,d\nd,c")
    with pytest.raises(InputError, match="put the header above it"):
        Chain(path)


def test_the_word_end_is_not_the_marker_in_a_written_table(cli, tmp_path):
    cli("graph", "-", "-o", "g.csv", stdin="[Verse 1]\nthe END is near,\nthe START is far,\n")
    with pytest.warns(markovia.MarkoviaWarning, match="kept apart"):
        assert {"END", "“END”", "START", "“START”"} < set(Chain(tmp_path / "g.csv").states)


def test_options_that_cannot_apply_are_refused(cli, examples):
    lunch = examples[0].with_name("lunch.csv")
    assert "--order does not apply" in cli("analyze", lunch, "--order", 2, fails=True).stderr
    assert "--lowercase" in cli("graph", examples[0], "--series", "--lowercase", fails=True).stderr
    with pytest.raises(markovia.OptionError, match="labels"):
        Chain({"a": {"b": 1}}, labels=["x", "y"])
