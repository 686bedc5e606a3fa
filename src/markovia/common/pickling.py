"""A flag that makes a saved model pickle as its file's path, for sending to worker processes."""

from contextvars import ContextVar

# While this is true, a saved model or classifier is pickled as a reference to its file. That suits
# only a pickle that is used at once, by a process that can see the same file.
by_reference = ContextVar("by_reference", default=False)
