"""Compile the kernels. Without a C compiler the same files run as plain Python."""

import os
import platform
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SHARED = "markovia.kernels._shared"
KERNELS = [
    path
    for path in sorted(Path("src/markovia/kernels").glob("*.py"))
    if path.stem not in ("__init__", "types")
]

if sys.platform == "win32":
    options = {"define_macros": [("MARKOVIA_PREFETCH", "(void)")]}
else:
    options = {
        "define_macros": [("MARKOVIA_PREFETCH", "__builtin_prefetch")],
        # Fused multiply-adds would make a seed's output depend on the processor.
        "extra_compile_args": [
            "-O3",
            "-g0",
            "-ffp-contract=off",
            "-fvisibility=hidden",
            *(["-mpopcnt"] if platform.machine() == "x86_64" else []),  # NumPy needs it too
        ],
    }

extensions = cythonize(
    [Extension(SHARED, ["build/_shared.c"], **options)]
    + [Extension(f"markovia.kernels.{path.stem}", [str(path)], **options) for path in KERNELS],
    build_dir="build",
    include_path=["src"],
    shared_utility_qualified_name=SHARED,
    show_all_warnings=False,
    compiler_directives={
        "language_level": 3,
        "wraparound": False,
        "initializedcheck": False,
        "cdivision": True,
        "auto_pickle": False,
        "show_performance_hints": False,
    },
)
for extension in extensions:
    extension.optional = True

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
