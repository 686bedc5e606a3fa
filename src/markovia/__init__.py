"""Markov chains for text and any other sequence, which show where every phrase came from.

Start with `train`, which gives a `Model`.
"""

from importlib import import_module

__version__ = "0.1.0"

# The public names, by the module that defines them. Each module is imported when one of its names
# is first used, since some need SciPy, which takes longer to import than most commands take to run.
# Editors and type checkers read `__init__.pyi`, which `tests/references.py` writes from this table.
_PUBLIC = {
    "model": ["Model", "train", "load", "mix"],
    "readers": ["read"],
    "readers.task_inputs": ["read_labelled", "read_series", "read_lines", "TextBatch"],
    "readers.job": ["Tally"],
    "text.document": ["Document"],
    "text.markers": ["START", "END", "UNKNOWN"],
    "generation.sample": ["Sample"],
    "corpus.tracing": ["Span", "Step"],
    "ngram.trace": ["Trace"],
    "corpus.selection": ["Selection"],
    "corpus.sources": ["Source"],
    "ngram.scores": ["Score", "Scores", "ScoreStep"],
    "ngram.statistics": ["Stats", "Histogram"],
    "chains.chain": ["Chain"],
    "classifier.estimator": ["Classifier"],
    "classifier.evaluation": ["evaluate"],
    "classifier.examples": ["bin_labels", "parse_labels"],
    "classifier.explanation": ["Explanation", "Evidence"],
    "classifier.metrics": ["Evaluation"],
    "storage.kinds": ["FileKind", "is_model"],
    "storage.outputs": ["check_output", "write_output"],
    "kernels.buffers": ["COMPILED"],
    "common.errors": [
        "MarkoviaError",
        "OptionError",
        "InputError",
        "ModelFileError",
        "GenerationError",
        "AnalysisError",
        "MarkoviaWarning",
    ],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'markovia' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"markovia.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
