"""Which rows of an event log make a sequence, in what order, and where it breaks."""

import json
import random

import pytest

import markovia
from markovia import END, Chain, InputError


@pytest.fixture
def read(tmp_path):
    """Read a log whose rows are parted by spaces. Its states are in the last column."""

    def sequences(rows, **options):
        (tmp_path / "log.csv").write_text(rows.replace(" ", "\n").replace("~", " "), "utf-8")
        state = rows.split()[0].split(",")[-1]
        found = markovia.read(tmp_path / "log.csv", state_column=state, **options)
        return " ".join(map("".join, found))

    return sequences


@pytest.mark.parametrize(
    "name",
    ["ticket_id", "TicketID", "Customer~No", "patient", "id", "case:concept:name", "parcel_id"],
)
def test_a_column_of_ids_is_used(read, name):
    assert read(f"{name},status t1,a t1,b t2,a t2,b") == "ab ab"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("id,status 1,a 2,b 3,a", "aba"),
        ("event_id,user,status 1,x,a 2,y,b 3,x,c", "ac b"),
        ("ticket_id,status t1,a t2,b", "a b"),
        ("user_id,session_id,page u,1,a u,1,b u,2,c v,3,d", "ab c d"),
        ("session_id,product_id,page 1,7,a 1,8,b 2,7,c", "ab c"),
        ("page_id,page 7,a 9,b 7,a", "aba"),
        ("loan,month,grade 1,1,2 1,2,3 2,1,1 2,2,1", "23 11"),
        ("city,date,sky x,2027-01-01,a x,2027-01-02,b", "ab"),
        ("date,wind,sky 2027-01-01,N,a 2027-01-02,S,b 2027-01-03,N,b 2027-01-04,N,a", "abba"),
        ("step,note,sky 1,,a 2,wet,b 3,,b 4,wet,a 5,dry,a", "abbaa"),
        ("temperature,sky 3.5,a 3.5,b 1.5,a 1.5,a", "abaa"),
        ("user,order,page x,1,a y,1,c x,2,b y,2,d", "ab cd"),
    ],
)
def test_groups_that_are_not_in_doubt(read, rows, expected):
    assert read(rows) == expected


@pytest.mark.parametrize(
    "rows",
    [
        "who,status ann,a ann,b bob,a bob,b",
        "who,status ann,a ann,a bob,b bob,b",
        "t,who,status 1,ann,a 2,bob,a 3,ann,b 4,bob,b",
        "ip,time,url 1.2.3.4,10:00,a 1.2.3.5,10:01,b 1.2.3.4,10:02,c",
        "acct,status 101,a 102,a 101,b 102,c",
        "team,date,result x,2027-01-01,a y,2027-01-02,b x,2027-01-03,b y,2027-01-04,a",
        "konto,status 7,a 7,b 4,a 4,b",
        "city,date,sky x,2027-01-01,a y,2027-01-01,b x,2027-01-02,b y,2027-01-02,b",
        "plot,year,cover 1,2020,a 2,2020,b 1,2021,b 2,2021,b",
        "step,status 1,a 2,b 1,a 2,b",
        "user,session,page u,1,a u,2,b v,1,c v,2,d",
        "user,part,step,move u,1,1,a u,1,2,b u,2,1,a u,2,2,b v,1,1,a v,1,2,b",
        "order,status 1,a 2,b 1,a 2,b",
        "agent_id,parcel_id,status 1,7,a 2,7,b 1,8,a 2,8,a",
        "session,page 1,a ,b 2,a 1,b",
        "session,page 1,a NA,b 2,a NA,b",
    ],
)
def test_groups_in_doubt_are_asked_for(read, rows):
    with pytest.raises(InputError, match="--group-column"):
        read(rows)


def test_the_options_settle_the_groups(read):
    rows = "who,status ann,a bob,c ann,b bob,d"
    assert read(rows, group_column="who") == "ab cd"
    assert read(rows, group_column="") == "acbd"


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("timestamp_utc", "2027-01-01T09:00Z 2027-01-01T11:00+01:00 2027-01-01T10:30Z"),
        ("when", "1 2 10"),
        ("createdAt", "2027-01-01 2027-01-02 2027-02-01"),
        ("Zeitpunkt", "30.01.2027 31.01.2027 01.02.2027"),
        ("event_time_ns", "1800000000000000001 1800000000000000002 1800000000000000003"),
        ("day", "1 2 3"),
        ("date", "01/01/2027 01/02/2027 01/03/2027"),
        ("time", "9:05 9:40 10:00"),
        ("month", "2026-12 2027-01 2027-02"),
        ("time", "2026-Q4 2027-Q1 2027-Q2"),
        ("year,month,day", "2026,12,31 2027,1,1 2027,1,2"),
        ("year,quarter", "2026,Q3 2026,Q4 2027,Q1"),
        ("year,month", "2026,Dec 2027,Jan 2027,February"),
        ("time", "2027-01-01~09:00~EST 2027-01-01~10:00~EST 2027-01-01~08:00~PST"),
        ("date,hour", "2027-01-01,23 2027-01-02,1 2027-01-02,10"),
        ("date,ts", "2027-01-01,5 2027-01-01,6 2027-01-02,7"),
    ],
)
def test_a_column_of_times_is_used(read, name, times):
    first, second, third = times.split()
    assert read(f"{name},state {second},b {third},c {first},a") == "abc"


@pytest.mark.parametrize(
    "rows",
    [
        "rank,state 20,b 30,c 10,a",
        "created,state 46402.5,b 46403.25,c 46401.5,a",
        "fecha,state 20270103,b 20270109,c 20270101,a",
        "jour,state 2,b 3,c 1,a",
        "x,state 1800000020,b 1800000035,c 1800000010,a",
        "month,state 11,a 12,b 1,c",
        "time,state 23:10,a 23:50,b 00:20,c",
        "sent,read,state 2027-01-01,2027-01-09,a 2027-01-02,2027-01-03,b",
        "date,state 2027-01-01,a soon,b",
    ],
)
def test_times_in_doubt_are_asked_for(read, rows):
    with pytest.raises(InputError, match="--time-column"):
        read(rows)
    assert read(rows, time_column="") == "".join(row[-1] for row in rows.split()[1:])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("time_spent,page 30,a 5,b 12,c", "abc"),
        ("day,sky Sat,a Sun,b Mon,c", "abc"),
        ("user,born,step,s x,01/02/1990,2,b x,01/02/1990,1,a y,02/01/1990,1,c", "ab c"),
        ("t,state 3,d 2,c 2,b 1,a", "abcd"),
        ("t,state 1,a 2,b 2,c 3,d", "abcd"),
    ],
)
def test_other_columns_leave_the_order_alone(read, rows, expected):
    assert read(rows) == expected


@pytest.mark.parametrize(
    "mark", ["", "NA", "N/A", "#N/A", "NaN", "nan", "<NA>", "NULL", "\\N", ".", "#NULL!", "#DIV/0!"]
)
def test_a_missing_value_breaks_the_series(read, mark):
    assert read(f"day,sky 3,c 1,a 2,{mark} 4,d") == "a cd"


@pytest.mark.parametrize("mark", ["None", "-", "?", "-999", "missing", ".a"])
def test_a_value_that_may_be_missing_is_asked_about(read, mark):
    rows = f"day,sky 1,a 2,{mark} 3,c 4, 5,d"
    with pytest.raises(InputError, match="--missing"):
        read(rows)
    assert read(rows, missing=mark) == "a c d"
    assert read(rows, missing="") == f"a{mark}c d"


def test_a_mark_that_resembles_the_states_is_asked_about(read):
    with pytest.raises(InputError, match="'NA' may be a state"):
        read("day,region 1,EU 2,NA 3,AS")
    assert read("day,rain 1,none 2,unknown") == "noneunknown"
    assert read("day,trend 1,+ 2,-") == "+-"


def test_a_gap_without_a_time_stays_where_it_is_and_a_total_is_none(read):
    assert read("day,mm,sky 1,0.5,a ,0.1, 3,0.2,b Total,0.8,") == "a b"


def test_a_row_of_units_is_no_gap_but_a_first_row_with_a_time_is(read):
    assert read("day,mm,sky ,-, 1,0.5,a 3,0.2,c 2,0.1,b") == "abc"
    assert read("day,mm,sky 2,, 1,0.5,a 3,0.2,c") == "a c"


def test_a_blank_line_in_a_single_column_is_a_gap(read):
    assert read("sky a  b c") == "a bc"


def test_a_gap_is_no_exit(tmp_path):
    events = [{"user": 1, "page": page} for page in ("home", None, "home", "cart")]
    (path := tmp_path / "log.json").write_text(json.dumps(events))
    chain = Chain.fit(markovia.read(path, state_column="page"), ends="exit")
    assert (chain.probability("home", END), chain.probability("cart", END)) == (0, 1)


@pytest.mark.parametrize("seed", range(20))
def test_shuffled_logs_give_back_their_sequences(read, seed):
    generator = random.Random(seed)
    sequences = ["".join(generator.choices("abc_", k=generator.randint(2, 9))) for _ in range(5)]
    rows = [
        f"2027-01-{day + 1:02},u{user},{state.strip('_')}"
        for user, sequence in enumerate(sequences)
        for day, state in enumerate(sequence)
    ]
    generator.shuffle(rows)
    found = read("seen_at,visitor_id,page " + " ".join(rows))
    assert sorted(found.split()) == sorted(" ".join(sequences).replace("_", " ").split())


def test_several_columns_make_one_group(read, cli, tmp_path):
    rows = "user,session,page u,1,a v,1,c u,1,b v,1,d u,2,e"
    with pytest.raises(InputError, match="Repeat that option"):
        read(rows)
    assert read(rows, group_column=["user", "session"]) == "ab cd e"
    with pytest.warns(markovia.MarkoviaWarning, match="add --group-column 'user'"):
        assert read(rows, group_column="session") == "acbd e"
    options = ["--state-column", "page", "--group-column", "user", "--group-column", "session"]
    table = cli("graph", str(tmp_path / "log.csv"), "--csv", *options)
    assert "group 'user' and 'session'" in table.stderr


def test_an_id_is_the_same_as_a_number_and_as_a_string(tmp_path):
    events = [{"session": one, "page": page} for one, page in [(1, "a"), ("1", "b"), (2, "c")]]
    (path := tmp_path / "log.json").write_text(json.dumps(events))
    assert list(markovia.read(path, state_column="page")) == [["a", "b"], ["c"]]


def test_interleaved_series_are_asked_about_although_each_keeps_its_state(read):
    days = " ".join(f"x,2027-01-0{day},a y,2027-01-0{day},b" for day in range(1, 8))
    with pytest.raises(InputError, match="'location' may tell"):
        read(f"location,date,sky {days}")


@pytest.mark.parametrize("mark", ["", "NULL", "NA"])
def test_events_without_a_group_are_left_out_once_its_column_is_named(read, mark):
    rows = f"user,page u1,a {mark},x u1,b {mark},y u2,c"
    with pytest.raises(InputError, match="--group-column 'user' to leave"):
        read(rows)
    tally = markovia.Tally()
    assert read(rows, group_column="user", tally=tally) == "ab c"
    assert tally.skipped["events without a group"] == 2


def test_a_region_may_be_called_na(read):
    assert read("region,sky NA,a EU,c NA,b", group_column="region") == "ab c"


@pytest.mark.parametrize("name", ["elapsed", "minutes", "days_since_signup"])
def test_time_passed_that_is_out_of_order_is_asked_about(read, name):
    rows = f"{name},state 20,b 35,c 0,a"
    with pytest.raises(InputError, match="--time-column"):
        read(rows)
    assert read(rows, time_column=name) == "abc"
    assert read(f"{name},state 0,a 20,b 35,c") == "abc"


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("date", "{0}-01-{1:02}"),
        ("year,month,day", "{0},1,{1}"),
        ("month", "{0}-{1:02}"),
        ("date,time", "{0}-01-01,{1}:00"),
    ],
)
def test_a_regular_series_breaks_where_rows_are_absent(read, name, form):
    rows = [
        f"{form.format(year, step)},{state}"
        for year, state in [(2024, "a"), (2026, "b")]
        for step in range(1, 13)
    ]
    log = f"{name},sky {' '.join(rows)}"
    assert read(log) == f"{'a' * 12} {'b' * 12}"
    assert " " not in read(log, time_column="", group_column="")


def test_trading_days_and_irregular_events_do_not_break(read):
    for days in ([day for day in range(1, 29) if day % 7 < 5], [1, 2, 3, 20]):
        rows = " ".join(f"2027-01-{day:02},a" for day in days)
        assert read(f"date,trend {rows}") == "a" * len(days)


@pytest.mark.parametrize("form", ["10/{}/2023:13:55:36~-0700", "[10/{}/2023:13:55:36~+0000]"])
def test_a_web_servers_times_are_read(read, form):
    first, second, third = map(form.format, ["Oct", "Nov", "Dec"])
    assert read(f"seen,page {third},c {first},a {second},b") == "abc"


def test_the_date_that_is_cited_is_one_in_doubt(read):
    with pytest.raises(InputError, match="'01/02/2024'"):
        read("time,page 03/03/2024,c 01/02/2024,a 02/01/2024,b")
