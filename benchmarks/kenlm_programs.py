"""Find or build lmplz, build_binary and query, and KenLM's Python module."""

import importlib
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from types import ModuleType

from benchmarks import corpora


def folder() -> Path:
    """KenLM's programs: from the PATH, or built once (this needs CMake and Boost)."""
    if found := shutil.which("lmplz"):
        return Path(found).parent
    build = corpora.CACHE / "kenlm-0.3.0" / "build"
    if not (build / "bin" / "query").exists():
        _run("cmake", "-S", _source(), "-B", build)
        targets = ["--target", "lmplz", "build_binary", "query"]
        _run("cmake", "--build", build, *targets, "-j", os.cpu_count())
    return build / "bin"


def module() -> ModuleType:
    """KenLM's Python module, built once.

    The release holds C++ from a Cython that is too old for Python 3.15, so that is generated again.
    """
    target = corpora.CACHE / f"kenlm-{sys.implementation.cache_tag}"
    if not target.exists():
        source = _source()
        _run(sys.executable, "-m", "cython", "--cplus", source / "python" / "kenlm.pyx")
        _run(sys.executable, "-m", "pip", "install", "--quiet", "--target", target, source)
    sys.path.append(str(target))
    return importlib.import_module("kenlm")


def _source() -> Path:
    source = corpora.CACHE / "kenlm-0.3.0"
    if not source.exists():
        corpora.download("kenlm==0.3.0", "--no-binary", "kenlm")
        with tarfile.open(corpora.CACHE / "kenlm-0.3.0.tar.gz") as archive:
            archive.extractall(corpora.CACHE)
    return source


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=sys.stderr)
