from libc.math cimport log10, pow
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer
from markovia.kernels.lexicon cimport Interner
