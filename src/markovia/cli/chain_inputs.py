"""Make a chain from the SOURCE of `graph` or `analyze`, whichever kind of file that is."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import Any

import markovia
from markovia import OptionError
from markovia.cli.flags import flag_name
from markovia.cli.model_inputs import Inputs
from markovia.options import Ends, EventLogOptions, TrainOptions

_TABLE_NAME = r"(?is).*[^/]\.(csv|tsv|json)(\.(gz|bz2|xz))?"
_TABLE_ROW = rb'.*[,;\t] ?"?[\d./%]+"?[,;\t]*|\S+[,;\t]\S+'
_JSON_OPENING = rb'\{\s*"|\[\s*[\[{]'


def open_chain(inputs: Inputs, series: bool, ends: Ends | None) -> markovia.Chain:
    """Build a chain from the input files: a model, series of states, a transition table or text.

    `series` and `ends` are the values of the flags `--series` and `--ends`.
    """
    paths, training, reading = inputs
    if any(map(markovia.is_model, paths)):
        if ends:
            raise OptionError("--ends does not apply to a model, whose walks all lead to END.")
        return inputs.model().chain
    if series or "state_column" in reading:
        _refuse(inputs, {*TrainOptions._fields} - {"order"}, "series of states")
        if "state_column" not in reading:
            _refuse(inputs, ["group_column", "time_column"], "lines of states")
        return markovia.Chain.fit(inputs.read(markovia.read_series), training.get("order", 1), ends)
    if ends:
        raise OptionError("--ends applies to observed series. Add --series or --state-column.")
    if _is_table(inputs) and "text_column" not in reading:
        _refuse(inputs, TrainOptions._fields + EventLogOptions._fields, "a table of transitions")
        if len(paths) > 1:
            raise OptionError("Give one table of transitions. For texts, name their --text-column.")
        options: Any = {name: reading.get(name) for name in ("encoding", "separator", "private")}
        return markovia.Chain.read(paths[0], **options)
    _refuse(inputs, EventLogOptions._fields, "text")
    return inputs._replace(training={"order": 1} | training).train().chain


def _refuse(inputs: Inputs, options: Iterable[str], source: str) -> None:
    """Raise an error if the user gave any of `options`, since they do not apply to this input.

    `source` describes the input for the message, as in "a table of transitions".
    """
    if given := sorted({*inputs.training, *inputs.reading}.intersection(options)):
        is_for_logs = given[0] in EventLogOptions._fields
        remedy = " For an event log, name its --state-column." if is_for_logs else ""
        raise OptionError(f"{flag_name(given[0])} does not apply to {source}.{remedy}")


def _is_table(inputs: Inputs) -> bool:
    """Guess whether the input is a table, from `--format`, the file names or the start of stdin."""
    if "format" in inputs.reading:
        return inputs.reading["format"] != "text"
    if inputs.paths != ("-",):
        return any(re.fullmatch(_TABLE_NAME, path) for path in inputs.paths)
    stdin: Any = sys.stdin.buffer
    head = stdin.peek()[:4096].strip()
    lines = head.splitlines()[:20]
    rows = lines[1:-1] or lines  # the first may be a header, and the last may be cut off
    has_rows = len(lines) > 1 and all(re.fullmatch(_TABLE_ROW, row) for row in rows)
    return has_rows or bool(re.match(_JSON_OPENING, head))
