from libc.math cimport log
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer, numbers
from markovia.kernels.random_walks cimport Graph
from markovia.kernels.sentence_breaks cimport may_divide
from markovia.kernels.token_ids cimport Scanner
from markovia.kernels.ngram_trie cimport LookupBatch, Trie
