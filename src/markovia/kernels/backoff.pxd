from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.graph cimport advance, chance_of
from markovia.kernels.trie cimport Trie
