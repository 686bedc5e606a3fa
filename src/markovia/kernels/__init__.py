"""The hot loops, which work on flat arrays and do no I/O.

Cython compiles these files, and they also run as plain Python. A `.pxd` file declares what other
kernels may call at C speed.

Most loops wait for memory rather than for arithmetic. So they prefetch what they will read next,
and they often write a value unconditionally and then add 0 or 1 to a counter, where an `if` would
be mispredicted. A function that returns a constant 0 does so because Cython signals an error by -1.
"""
