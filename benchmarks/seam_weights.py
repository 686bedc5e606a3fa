"""Fit the weights of `kernels/seam_fit.py`, and print them: `python -m benchmarks.seam_weights`.

`seam_labels.csv` has a row for each of some sentences with one seam. `head` and `tail` are the
positions of the last shared token in the corpus's stream of ids. The label was given by a language
model that saw only the sentence: 2 if it is grammatical and sensible, 1 if it is grammatical but
absurd, and 0 if it is neither. A third of the seams were drawn nearly at random, and the rest were
chosen by earlier fits. `strict` marks those for which the model was told to judge as a copy editor
would. None is from a corpus that quality is reported on.
"""

import csv
import gzip
import re
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut

import markovia
from benchmarks import corpora
from markovia.kernels.seam_fit import Place, SeamFit, ShapedStream, Weights

_NAMES = [name for name in dir(Weights()) if not name.startswith("_")]
_FILES = {
    "pride": "books/austen_pride.txt",
    "sawyer": "books/twain_sawyer.txt",
    "glass": "books/carroll_looking_glass.txt",
    "idiot": "languages/ru_idiot_opening.txt",
}


def _model(name: str) -> markovia.Model:
    if name in _FILES:
        return markovia.train(corpora.DATA / _FILES[name])
    with gzip.open(corpora.DATA / "labelled" / "movie_stars.csv.gz", "rt") as file:
        reviews = [row["text"] for row in csv.DictReader(file)][:1500]
    # These reviews have spaces around their punctuation.
    return markovia.train(
        [re.sub(r" ([,.;:?!)])", r"\1", one).replace("( ", "(") for one in reviews]
    )


def _fit_of_one(measure: str, likeness: memoryview) -> SeamFit:
    """A judge whose log odds are just one measure of a seam."""
    fit = SeamFit(likeness)
    for name in _NAMES:
        setattr(fit.weights, name, float(name == measure))
    return fit


def _measures(name: str, rows: list[dict[str, str]]) -> list[list[float]]:
    contents = _model(name)._contents
    [shard], classes = contents.corpus.shards, contents.word_classes
    ids = shard.tokens.stream
    stream = ShapedStream(ids, classes.shapes_of(shard))
    fits = [_fit_of_one(measure, classes.tables.likeness) for measure in _NAMES]
    head, tail = Place(), Place()
    measures = []
    for row in rows:
        here, there = int(row["head"]), int(row["tail"])
        head.move_to(stream, here)
        tail.move_to(stream, there)
        head.read_on()
        tail.read_on()
        head.kept.measure(stream, here, -1, 100)
        tail.kept.measure(stream, there + 1, 1, 100)
        shared = 0
        while ids[here - shared] == ids[there - shared]:
            shared += 1
        assert shared >= 2, "The corpus is no longer cut as it was when the seams were labelled."
        for fit in fits:
            fit.judge_before(head, tail, shared, abs(here - there))
            fit.judge_after(head, tail)
        # The last measure takes up the difference between the two standards, and is then dropped.
        measures.append([*(fit.log_odds for fit in fits), float(row["strict"])])
    return measures


def _fit(measures: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression, in which an absurd sentence counts as two-thirds bad."""
    thrice, is_bad = np.vstack([measures] * 3), np.concatenate([labels < 1, labels < 2, labels < 2])
    return LogisticRegression(fit_intercept=False, max_iter=5000).fit(thrice, is_bad).coef_[0]


def main() -> None:
    with Path(__file__).with_name("seam_labels.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["corpus"])
    names = [row["corpus"] for row in rows]
    groups = {name: [row for row in rows if row["corpus"] == name] for name in sorted({*names})}
    measures = np.vstack([_measures(name, own) for name, own in groups.items()])
    labels = np.array([int(row["label"]) for row in rows])
    for name, weight in zip(_NAMES, _fit(measures, labels)[:-1], strict=True):
        print(f"        self.{name} = {weight:.3f}")
    print("\nAUC on a corpus that the fit has not seen: grammatical, sensible")
    for seen, unseen in LeaveOneGroupOut().split(measures, groups=names):
        fits = -measures[unseen, :-1] @ _fit(measures[seen], labels[seen])[:-1]
        areas = [roc_auc_score(labels[unseen] >= least, fits) for least in (1, 2)]
        print(f"{names[unseen[0]]}: {areas[0]:.3f}, {areas[1]:.3f} ({len(unseen):,} seams)")


if __name__ == "__main__":
    main()
