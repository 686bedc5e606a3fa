from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport numbers
