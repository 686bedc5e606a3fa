from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.random_walks cimport Graph, Lanes, derive_seed
from markovia.kernels.constraints cimport ConstraintChecker, Draft, Length
from markovia.kernels.guided_search cimport GuidedSearch
