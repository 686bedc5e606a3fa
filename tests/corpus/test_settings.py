"""The settings in a model's file are checked against the declared options."""

import subprocess
import sys

import pytest
from oracles import lines

import markovia
from markovia.storage import container
from markovia.text.splitting import SPLITS


def test_splits_keep_the_numbers_that_files_store():
    assert SPLITS == ("sentence", "line", "paragraph", "document")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("order", value) for value in (0, 1001, None, True, 2.5, "2")],
        *[("prune", value) for value in ([1], [0, -1], [0, 2, 1], "0")],
        ("min_count", 0),
        ("min_count", None),
        ("split", "verse"),
        ("language", 3),
    ],
)
def test_a_file_with_a_bad_setting_is_refused(tmp_path, name, value):
    lines("a b / a c").save(tmp_path / "good.markov")
    description, arrays = container.read(tmp_path / "good.markov")
    container.write(tmp_path / "bad.markov", description | {name: value}, arrays)
    with pytest.raises(markovia.ModelFileError):
        markovia.load(tmp_path / "bad.markov")


def test_checking_a_sound_file_does_not_import_msgspec(tmp_path):
    lines("a b / a c", prune=[0, 0, 1]).save(tmp_path / "m.markov")
    code = "import sys, markovia; markovia.load(sys.argv[1]); assert 'msgspec' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "m.markov"], check=True)
