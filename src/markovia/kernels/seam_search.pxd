from markovia.kernels.types cimport *
from markovia.kernels.constraints cimport ConstraintChecker, Draft
from markovia.kernels.phrase_paths cimport Paths, Waypoint
from markovia.kernels.random_walks cimport Graph, derive_seed
from markovia.kernels.seam_fit cimport Extent, closes_its_quotes, has_tidy_edge
from markovia.kernels.splice_finding cimport Shortlist, SpliceFinder
from markovia.kernels.splicing cimport Patchwork, Source, Splice
