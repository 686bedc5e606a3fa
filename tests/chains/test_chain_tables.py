"""Tables of transitions: what is read, what is refused, and what is pointed out."""

import numpy as np
import pytest
from pytest import approx

from markovia import Chain, InputError, MarkoviaWarning


@pytest.fixture
def chain_of(tmp_path):
    """The chain in a table whose rows are parted by spaces."""

    def chain(rows):
        (tmp_path / "table.csv").write_text(rows.replace(" ", "\n").replace("~", " "), "utf-8")
        return Chain(tmp_path / "table.csv")

    return chain


@pytest.mark.parametrize(
    "rows",
    [
        "loan,month,grade 1,1,2 1,2,3 2,1,1 2,2,1",
        "loan,month,grade 1,1,2 1,2,3 2,1,1",
        "Kredit,Monat,Note 1,1,2 1,2,3 2,1,1",
        "Kredit,Monat,Note 1,1,2 1,2,3 2,1,1 2,2,1",
        "id,t,x,state 1,1,5,2 1,2,4,3 2,1,7,1 2,2,3,1",
        "1,1,2 1,2,3 2,1,1 2,2,1",
        "1,1,2 1,2,3 2,1,1",
        "day,level 1,2 2,1 3,3",
        "day,level 1,2 2,1",
        "1,1,5,2 1,2,4,3 2,1,7,1 2,2,3,1",
        "id,state,end 1,a,0 1,b,1 2,a,1",
        "day,sky 1,sun 2,rain",
        "ticket,status t1,open t1,done t2,open",
        "user,page,n ann,home,1 ann,cart,2",
        "a,b,c ann,home,1 ann,cart,2",
        "start,end,activity 2027-01-01,2027-01-02,rest 2027-01-02,2027-01-05,work",
        "start,end,activity 0,5,rest 5,9,work",
        '{"day":[1,2,3],"sky":["sun","rain","sun"]}',
        '{"day":{"0":1,"1":2,"2":3},"grade":{"0":2,"1":2,"2":1}}',
        "start_date,end_date 2027-01-01,2027-01-03 2027-01-03,2027-01-08",
        "temp_before,temp_after,sky 3,4,sun 4,7,rain",
        "day,sky,rain 1,sun,0 2,rain,4",
    ],
)
def test_what_may_be_an_event_log_is_refused(chain_of, rows):
    with pytest.raises(InputError, match="--state-column"):
        chain_of(rows)


@pytest.mark.parametrize(
    "rows",
    [
        ",a,b,notes a,0.75,0.25,mostly~stays b,0.5,0.5,",
        ",a,b a,0.75,0.25,mostly~stays b,0.5,0.5",
        "state,a,b a,0.75,0.25,stays b,0.5,0.5,either",
        ",why,a,b a,stays,3,1 b,either,1,1",
        ",a,,b a,0.75,,0.25 b,0.5,,0.5",
        ",,a,b ,a,0.75,0.25 ,b,0.5,0.5",
        ",a,b,extra a,0.75,0.25, b,0.5,0.5,",
        "a,b,from 0.75,0.25,a 0.5,0.5,b",
        "a,,b 3,a,1 1,b,1",
        ",state,a,b 0,a,0.75,0.25 1,b,0.5,0.5",
        "id,state,a,b 17,a,3,1 23,b,1,1",
        ",a,b,n a,0.75,0.25,40 b,0.5,0.5,12",
        ",Total,a,b a,4,3,1 b,2,1,1",
        ",a,b a,3,1 b,1,1 Total,4,2",
        ",a,b,All a,3,1,4 b,1,1,2 All,4,2,6",
        ",a,b a,3,1 b,1,1 Source:~our~survey",
        "a,b,notes 0.75,0.25,stays 0.5,0.5,either",
        "a,b a,3,1 b,1,1",
        "a,b 75,25 50,50",
        "from,to,weight,notes a,a,3,stays a,b,1 b,a,1 b,b,1",
        "from,to,n a,a,3~000 a,b,1~000 b,a,1 b,b,1 Total,,4002",
        '{"from":["a","a","b","b"],"to":["a","b","a","b"],"n":[3,1,1,1]}',
        "ticket_id,from,to 7,a,a 7,a,a 7,a,a 7,a,b 8,b,a 9,b,b",
        "from,to,year a,a,2020 a,a,2021 a,a,2022 a,b,2023 b,a,2020 b,b,2024",
    ],
)
def test_what_stands_beside_the_transitions_is_left_out(chain_of, rows):
    chain = chain_of(rows)
    assert chain.states == ["a", "b"]
    assert chain.to_scipy().toarray().tolist() == [[0.75, 0.25], [0.5, 0.5]]


@pytest.mark.parametrize(
    "rows",
    [
        "from,to,weight 1,1,3 1,2,1 2,1,1",
        "i,j,count 1,1,3 1,2,1 2,1,1",
        "1,1,0.75 1,2,0.25 2,1,1 3,1,1",
        ",1,2 1,3,1",
    ],
)
def test_states_may_be_numbers(chain_of, rows):
    assert chain_of(rows).probability("1", "2") == 0.25


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (",sun,rain sun,0.9,0.1 rian,0.5,0.5", "row 'rian'.*column 'rain'"),
        (",sun,rian,fog sun,1,1,1 rain,1,1,1 fog,1,1,1", "row 'rain'.*column 'rian'"),
        (",sun,rain sun,0.9,0.1 sun,0.5,0.5", "two rows for 'sun'"),
        (",sun,rain sun,0.9,O.1 rain,0.5,0.5", "'O.1'"),
        (",a,b,Total a,3,1,9 b,1,1,2", "'Total'"),
        (",a,b a,,0.3 b,0.5,0.5", "row 'a' has an empty cell"),
        ("from;to;n a;b;1.200 a;c;300", "may be 1200"),
        ("state,next a,b b,NA b,a", "'NA'"),
    ],
)
def test_a_slip_is_named(chain_of, rows, message):
    with pytest.raises(InputError, match=message):
        chain_of(rows)


@pytest.mark.parametrize(
    "rows",
    [
        ",a,b a,0.67,0.25 b,0.33,0.74",
        ",a,b a,67,25 b,33,74",
        ",a,b a,67%,25% b,33%,75%",
        ",a,b a,0.7,0.4 b,0.3,0.6",
        ",a,b,c a,0.66,0.2,0 b,0.16,0.3,0 c,0.16,0.5,0",
        "0.9,0.5 0.1,0.5",
        "from,to,p a,a,.9 a,b,.5 b,a,.1 b,b,.5",
    ],
)
def test_a_matrix_by_columns_is_told_to_transpose(chain_of, rows):
    with pytest.raises(InputError, match="Transpose"):
        chain_of(rows)


def test_so_is_a_dict_of_columns():
    with pytest.raises(InputError, match="Transpose"):
        Chain({"a": {"a": 0.9, "b": 0.5}, "b": {"a": 0.1, "b": 0.5}})


@pytest.mark.parametrize(
    ("scale", "decimals"), [(1, 2), (1, 3), (1, 9), (100, 0), (100, 1), (1000, 0), (360, 0), (7, 2)]
)
def test_rows_and_columns_are_told_apart_at_any_scale_and_rounding(scale, decimals):
    generator = np.random.default_rng(0)
    for size in [2, 3, 4, 8] * 25:
        exact = generator.dirichlet(np.ones(size), size)
        rounded = np.round(exact * scale, decimals)
        assert Chain(rounded).to_scipy().toarray() == approx(exact, abs=0.03)
        if abs(exact.sum(axis=0) - 1).max() > 0.08:
            with pytest.raises(InputError, match="Transpose"):
                Chain(rounded.T)


def test_counts_are_not_mistaken_for_a_matrix_by_columns():
    assert Chain([[5, 5], [6, 6]]).probability(0, 1) == 0.5
    assert Chain([[0, 1, 1], [1, 0, 0], [0, 0, 0]]).probability(0, 1) == 0.5


@pytest.mark.parametrize("other", ["Home", "home.", "HOME!", "ho\u200bme", "'home'", "home/"])
def test_states_that_look_alike_are_pointed_out(chain_of, other):
    with pytest.warns(MarkoviaWarning, match="'home' and "):
        assert len(chain_of(f"from,to home,cart cart,{other}")) == 3
    with pytest.warns(MarkoviaWarning, match="'home' and "):
        Chain.fit(["home", "cart", other], order=2)


def test_marks_that_mean_something_are_not_pointed_out():
    states = ["A", "A+", "A-", "C", "C#", "1", "-1", "1.5", "15", ".5", "5", ".", ","]
    assert Chain.fit(states).states == states


@pytest.mark.parametrize(
    "names",
    [
        "page,previous_page",
        "new_status,old_status",
        "page,referrer",
        "ToState,FromState",
        "next,current",
        "curr,prev",
        "state,prev_state",
        "status_after,status_before",
    ],
)
def test_the_header_tells_the_direction(chain_of, names):
    first, second = names.split(",")
    backward = chain_of(f"{names},count b,a,3 c,a,1 a,b,5")
    forward = chain_of(f"{second},{first},trip_count a,b,3 a,c,1 b,a,5")
    unweighed = chain_of(f"{names} b,a b,a b,a c,a a,b")
    assert [one.probability("a", "b") for one in (backward, forward, unweighed)] == [0.75] * 3


@pytest.mark.parametrize("header", ["child,parent,count", "x,y,weight", "prev,current,next"])
def test_a_header_that_tells_no_direction_is_refused(chain_of, header):
    with pytest.raises(InputError, match="from,to,weight"):
        chain_of(f"{header} a,b,3 b,a,1")


@pytest.mark.parametrize("first_row", ["x,y", "start,x"])
def test_a_first_row_that_may_be_an_edge_is_refused(chain_of, first_row):
    with pytest.raises(InputError, match="put the header above it"):
        chain_of(first_row + " a,b b,a" * 10)


@pytest.mark.parametrize("ends", ["from,to", "page,referrer"])
@pytest.mark.parametrize("name", ["days", "cost", "n_days", "p_value", "time_spent"])
def test_numbers_that_are_not_named_as_weights_are_refused(chain_of, ends, name):
    with pytest.raises(InputError, match=f"'{name}'.*call it weight"):
        chain_of(f"{ends},{name} a,b,10 b,a,1")


@pytest.mark.parametrize(
    ("view", "name"),
    [("--heatmap", "h.csv"), ("--csv", "x.svg"), ("--dot", "x.SVG"), ("--heatmap", "h.png")],
)
def test_an_ending_of_another_kind_is_refused(cli, tmp_path, view, name):
    (table := tmp_path / "table.csv").write_text("from,to\na,b\nb,a")
    result = cli("graph", str(table), view, "-o", str(tmp_path / name), fails=True)
    assert f"{view} writes" in result.stderr
    assert not (tmp_path / name).exists()
