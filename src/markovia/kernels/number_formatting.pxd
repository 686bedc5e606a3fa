from libc.math cimport exp, log10, pow
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer
