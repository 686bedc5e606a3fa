from libc.math cimport log
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.graph cimport Graph
from markovia.kernels.lexicon cimport Interner, is_plain
from markovia.kernels.trie cimport Trie
