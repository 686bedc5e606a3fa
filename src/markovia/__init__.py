"""Markov chains for text and any other sequence, which show where every phrase came from."""

from markovia.corpus.sources import Source
from markovia.corpus.statistics import Stats
from markovia.corpus.tracing import Span, Step, Trace
from markovia.errors import (
    GenerationError,
    InputError,
    MarkoviaError,
    MarkoviaWarning,
    ModelFileError,
    OptionError,
)
from markovia.generation.sample import Sample
from markovia.model import Model, load, mix, train
from markovia.readers import read
from markovia.readers.options import Tally
from markovia.scoring.results import Score, Scores, ScoreStep
from markovia.text.document import Document
from markovia.text.markers import END, START, UNKNOWN

__version__ = "0.1.0"

__all__ = [
    "END",
    "START",
    "UNKNOWN",
    "Document",
    "GenerationError",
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
    "load",
    "mix",
    "read",
    "train",
]
