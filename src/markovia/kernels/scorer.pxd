from libc.math cimport log
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer, numbers
from markovia.kernels.graph cimport Graph
from markovia.kernels.dividing cimport may_divide
from markovia.kernels.lexicon cimport Scanner
from markovia.kernels.trie cimport Lookups, Trie
