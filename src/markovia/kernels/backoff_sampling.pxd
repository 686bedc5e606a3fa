from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.random_walks cimport advance, chance_of, first_above
from markovia.kernels.ngram_trie cimport Trie
