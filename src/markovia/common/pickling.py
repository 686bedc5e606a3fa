"""The switch that lets a saved model travel to a worker as the name of its file."""

from contextvars import ContextVar

# While this is true, a saved model or classifier is pickled as a reference to its file. That suits
# only a pickle that is used at once, by a process that can see the same file.
by_reference = ContextVar("by_reference", default=False)
