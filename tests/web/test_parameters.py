"""What a request may say, and the limits that it is held to."""

import math

import pytest

from markovia import END, OptionError
from markovia.web.parameters import parse


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        *(("blend", given, True) for given in (True, 1, "1", "true", "on")),
        *(("balanced", given, False) for given in (False, 0, "0", "false")),
        ("seed", str(2**64 - 1), 2**64 - 1),
        ("seed", "-007", -7),
        ("temperature", ".5", 0.5),
        ("temperature", "inf", math.inf),
        ("sentences", "20", 20),
        ("sentences", "fit", "fit"),
        ("max_chars", 5000, 5000),
        ("start", "on", "on"),
        ("contains", ["12", "a\ud800"], ["12", "a?"]),
    ],
)
def test_values_may_be_spelled_as_a_form_sends_them(name, given, expected):
    assert parse("generate", {name: given}) == {name: expected}


@pytest.mark.parametrize(
    "given",
    [
        {"n": 101},
        {"sentences": 21},
        {"order": 11},
        {"max_tokens": 5001},
        {"seed": 2**64},
        {"temperature": "nan"},
        {"start": "a" * 501},
        {"start": ["a", "b"]},
        {"exclude": ["a"] * 101},
        {"exclude": ["a" * 501]},
        {"exclude": [["a"]]},
        {"corpus": "a" * 200_001},
        {"threads": 2},
        {"path": []},
    ],
)
def test_requests_beyond_the_limits_are_refused(given):
    with pytest.raises(OptionError, match=next(iter(given))):
        parse("generate", given)


def test_a_path_holds_any_tokens():
    path = '[-1, ["a", 2], {"marker": "END"}]'
    assert parse("walk", {"path": path}) == {"path": [-1, ("a", 2), END]}
