"""Prepare outputs to be labelled blind, and tally the labels.

    python -m benchmarks.blind_labels write FOLDER
    python -m benchmarks.blind_labels tally FOLDER

`write` shuffles fluent outputs, plain walks and real sentences into `FOLDER/sheets/N.txt`.
Give a language model the instructions there and the sheets, but not `FOLDER/key.json`.
"""

import json
import random
import re
import sys
from collections import defaultdict
from itertools import batched
from pathlib import Path

from benchmarks.fluency import ROWS, real_sentences

_COUNTS = {"fluent": 300, "plain": 100, "real": 40}  # for each row
_INSTRUCTIONS = """\
Each line of a sheet is a number and a text: a sentence or a short piece of dialogue, in the style
of a novel, a review or a chat. Some are real and some are machine-made. Read each to its end, and
give it one label, by your own judgement and with no script:

2  It is grammatical and sensible: it could stand in such a text, given a suitable context.
1  It is grammatical, but absurd, self-contradictory or incoherent.
0  It is not grammatical: a clause lacks its verb or has two, a construction is left unfinished,
   words do not agree, or it cannot be parsed.

Old-fashioned style, dialect, comma splices and fragments that are natural in speech are no errors.
For the sheet N.txt, write N.out, with a pair `number:label` for every line.
"""


def write(folder: Path) -> None:
    chance = random.Random(1)
    items = []
    for row in ROWS:
        for kind, count in _COUNTS.items():
            if kind == "real":
                texts = chance.sample(real_sentences(row), count)
            else:
                texts = [
                    sample.text for sample in row.outputs(count, seed=2, fluent=kind == "fluent")
                ]
            items += [(row.name, kind, text) for text in texts]
    chance.shuffle(items)
    (folder / "sheets").mkdir(parents=True)
    (folder / "key.json").write_text(json.dumps(items))
    (folder / "sheets" / "instructions.md").write_text(_INSTRUCTIONS)
    lines = (f"{number} {text}\n" for number, (_, _, text) in enumerate(items))
    for number, sheet in enumerate(batched(lines, 100, strict=False)):
        (folder / "sheets" / f"{number}.txt").write_text("".join(sheet), "utf-8")


def tally(folder: Path) -> None:
    items = json.loads((folder / "key.json").read_text())
    answers = " ".join(path.read_text() for path in (folder / "sheets").glob("*.out"))
    given = dict(re.findall(r"(\d+):([012])", answers))
    labels = defaultdict(list)
    for number, (name, kind, _) in enumerate(items):
        labels[name, kind].append(int(given[str(number)]))
    print(f"| Grammatical, sensible | {' | '.join(_COUNTS)} |\n|---|--:|--:|--:|")
    for row in ROWS:
        cells = []
        for kind in _COUNTS:
            own = labels[row.name, kind]
            cells.append(f"{1 - own.count(0) / len(own):.0%}, {own.count(2) / len(own):.0%}")
        print(f"| {row.name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    {"write": write, "tally": tally}[sys.argv[1]](Path(sys.argv[2]))
