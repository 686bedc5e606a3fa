"""Markov chains for text and any other sequence, which show where every phrase came from."""

from importlib import import_module
from typing import TYPE_CHECKING

from markovia.common.errors import (
    AnalysisError,
    GenerationError,
    InputError,
    MarkoviaError,
    MarkoviaWarning,
    ModelFileError,
    OptionError,
)
from markovia.corpus.sources import Source
from markovia.corpus.tracing import Span, Step, Trace
from markovia.generation.sample import Sample
from markovia.loading import load
from markovia.model import Model, mix, train
from markovia.ngram.scores import Score, Scores, ScoreStep
from markovia.ngram.statistics import Histogram, Stats
from markovia.readers import read
from markovia.readers.job import Tally
from markovia.text.document import Document
from markovia.text.markers import END, START, UNKNOWN

if TYPE_CHECKING:
    from markovia.chains.chain import Chain
    from markovia.classifier.estimator import Classifier
    from markovia.classifier.evaluation import evaluate
    from markovia.classifier.examples import bin_labels

_ON_SCIPY = {
    "Chain": "markovia.chains.chain",
    "Classifier": "markovia.classifier.estimator",
    "evaluate": "markovia.classifier.evaluation",
    "bin_labels": "markovia.classifier.examples",
}


def __getattr__(name: str) -> object:
    """These need SciPy, which takes longer to import than most commands take to run."""
    if name not in _ON_SCIPY:
        raise AttributeError(f"module 'markovia' has no attribute {name!r}")
    return getattr(import_module(_ON_SCIPY[name]), name)


__version__ = "0.1.0"

__all__ = [
    "END",
    "START",
    "UNKNOWN",
    "AnalysisError",
    "Chain",
    "Classifier",
    "Document",
    "GenerationError",
    "Histogram",
    "InputError",
    "MarkoviaError",
    "MarkoviaWarning",
    "Model",
    "ModelFileError",
    "OptionError",
    "Sample",
    "Score",
    "ScoreStep",
    "Scores",
    "Source",
    "Span",
    "Stats",
    "Step",
    "Tally",
    "Trace",
    "bin_labels",
    "evaluate",
    "load",
    "mix",
    "read",
    "train",
]
