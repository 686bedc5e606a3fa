import argparse
import importlib
import os
import platform

from markovia.kernels.buffers import COMPILED

SUITES = (
    "core",
    "fluency",
    "constraints",
    "scoring",
    "readers",
    "chains",
    "classifier",
    "pages",
    "bot",
    "scale",
    "interfaces",
    "sweep",
)

if __name__ == "__main__":  # Dask's workers import this too
    parser = argparse.ArgumentParser(description="Time Markovia and its peers on the same work.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
    suites = parser.parse_args().suites or SUITES
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no suite called {', '.join(unknown)}")
    kernels = "compiled" if COMPILED else "UNCOMPILED"
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {kernels} kernels")
    for suite in suites:
        importlib.import_module(f"benchmarks.{suite}").run()
