"""The public API is typed and documented where users look."""

import inspect
import pydoc
import re
import subprocess
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path

import pytest

import markovia
from markovia.common.lazy import derived
from markovia.options import GenerateOptions, declarations

USERS_FILE = """\
import re
from pathlib import Path

import markovia

model = markovia.train(Path("book.txt"), order=3, tokens=re.compile("."))
print(model.generate(contains=["cat", "hat"], sentences="fit", max_chars=80).trace().spans)
print(markovia.load("a.markov", markovia.Classifier).predict(["text"]))
markovia.trian("text")  # wrong
markovia.train("text", tokens="wrod")  # wrong
markovia.train("text", ordre=3)  # wrong
model.genrate()  # wrong
model.generate(max_char=80)  # wrong
model.generate_many(3, smoothing="kneser")  # wrong
model.generate().txt  # wrong
markovia.load("a.markov").genrate()  # wrong
markovia.read("posts.csv", date_order="day")  # wrong
next(markovia.read("posts.csv")).privat  # wrong
model.forget(source=[Path("book.txt")])
markovia.Classifier(method="wieghted")  # wrong
markovia.Chain.fit([[1, 2]], ends="exti")  # wrong
"""


def public_members():
    """Each public function, class, method and property, with its owner if it has one."""
    for name in markovia.__all__:
        thing = getattr(markovia, name)
        if inspect.isfunction(thing) or inspect.isclass(thing):
            yield name, thing
        for member, value in vars(thing).items() if inspect.isclass(thing) else ():
            value = getattr(value, "__func__", value)
            is_property = isinstance(value, property | cached_property | derived)
            if not member.startswith("_") and (is_property or inspect.isfunction(value)):
                yield f"{name}.{member}", value


def test_mypy_reports_the_mistakes_in_a_users_file_and_nothing_else(tmp_path):
    (tmp_path / "user.py").write_text(USERS_FILE)
    result = subprocess.run(
        [sys.executable, "-m", "mypy", "user.py"], cwd=tmp_path, capture_output=True, text=True
    )
    reported = {int(line) for line in re.findall(r"^user.py:(\d+): error", result.stdout, re.M)}
    lines = enumerate(USERS_FILE.splitlines(), 1)
    assert reported == {number for number, line in lines if line.endswith("# wrong")}, result.stdout


def test_every_public_name_and_parameter_is_explained():
    unexplained = []
    for name, thing in public_members():
        if not thing.__doc__:
            unexplained.append(name)
        elif inspect.isfunction(thing):
            unexplained += [
                f"{name}({parameter})"
                for parameter in inspect.signature(thing).parameters.keys() - {"self", "cls"}
                if not re.search(rf"^ +\**{parameter}( \(default .*\))?: ", thing.__doc__, re.M)
            ]
    assert not unexplained


@pytest.mark.parametrize("method", ["generate", "generate_many", "generate_batches", "reply"])
def test_help_shows_each_option_with_its_meaning_and_default(method):
    bound = getattr(markovia.train("a b"), method)
    shown, parameters = pydoc.render_doc(bound), inspect.signature(bound).parameters
    for name, declared in declarations(GenerateOptions).items():
        assert f"{name} (default {declared.default!r}): {declared.option.help}" in shown
        assert parameters[name].default == declared.default


def test_no_two_source_files_share_a_name():
    names = Counter(path.name for path in Path(markovia.__file__).parent.rglob("*.py"))
    assert [name for name, count in names.items() if count > 1] == ["__init__.py"]
