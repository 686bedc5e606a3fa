"""Hot loops on flat arrays, with no I/O. Cython compiles them; they also run as they are."""
