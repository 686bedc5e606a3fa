"""Values are checked against the declarations in `options.py`, alike for every interface."""

import numpy as np
import pytest

import markovia
from markovia import OptionError, options
from markovia.options import GenerateOptions, TrainOptions, declarations
from markovia.validation import checked

GROUPS = [group for name, group in vars(options).items() if name.endswith("Options")]
DECLARED = declarations(TrainOptions, GenerateOptions)


@pytest.mark.parametrize("group", GROUPS)
def test_every_default_passes_its_own_check(group):
    defaults = {name: value for name, value in group._field_defaults.items() if value is not None}
    assert checked(declarations(group), defaults) == defaults


@pytest.mark.parametrize(
    ("name", "given", "origin", "value"),
    [
        ("order", np.int64(3), "python", 3),
        ("temperature", 2, "python", 2.0),
        ("blend", np.True_, "python", True),
        ("prune", [0, 0, 1], "file", (0, 0, 1)),
        ("contains", ["a", "b c"], "file", ("a", "b c")),
        ("contains", "5", "text", "5"),
        ("sentences", "3", "text", 3),
        ("sentences", "fit", "text", "fit"),
        ("temperature", "inf", "text", float("inf")),
        ("blend", "false", "text", False),
    ],
)
def test_a_value_arrives_in_its_declared_type(name, given, origin, value):
    [found] = checked(DECLARED, {name: given}, origin).values()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "given", "origin", "wanted"),
    [
        ("order", 0, "python", "a whole number from 1 to 1,000"),
        ("order", True, "python", "a whole number from 1 to 1,000"),
        ("order", 2.5, "python", "a whole number from 1 to 1,000"),
        ("order", "3", "file", "a whole number from 1 to 1,000"),
        ("blend", "false", "python", "true or false"),
        ("temperature", float("nan"), "python", "a number from 0 up"),
        ("sentences", "all", "text", "a whole number from 1 to 100,000 or 'fit'"),
        ("contains", 5, "file", "text or a list of those"),
        ("smoothing", "kneser", "python", "'none' or 'kneser-ney'"),
    ],
)
def test_a_wrong_value_is_told_what_it_must_be(name, given, origin, wanted):
    with pytest.raises(OptionError) as error:
        checked(DECLARED, {name: given}, origin)
    assert str(error.value) == f"{name} must be {wanted}, not {given!r}."


def test_a_misspelt_option_is_a_type_error_with_a_suggestion():
    with pytest.raises(TypeError, match=r"no option 'ordre'\. Did you mean 'order'"):
        markovia.train("a b", ordre=1)


def test_a_wrong_value_is_refused_even_after_an_equal_right_one():
    model = markovia.train("a b c")
    model.generate(max_chars=80, allow_copies=True)
    for wrong in ({"max_chars": 80.0, "allow_copies": True}, {"max_chars": 80, "allow_copies": 1}):
        with pytest.raises(OptionError, match="must be"):
            model.generate(**wrong)
