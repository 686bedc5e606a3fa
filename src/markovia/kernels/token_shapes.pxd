from markovia.kernels.types cimport *
