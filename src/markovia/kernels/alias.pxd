from markovia.kernels.types cimport *
from markovia.kernels.graph cimport advance, scramble
