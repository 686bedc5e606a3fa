from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.graph cimport Graph, Lanes, derive_seed
from markovia.kernels.judge cimport Judge
from markovia.kernels.search cimport Search
