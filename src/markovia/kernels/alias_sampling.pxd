from markovia.kernels.types cimport *
from markovia.kernels.random_walks cimport advance, scramble
