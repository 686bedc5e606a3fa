"""Find or build lmplz, build_binary and query."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks import corpora


def folder() -> Path:
    """KenLM's programs: from the PATH, or built once (this needs CMake and Boost)."""
    if found := shutil.which("lmplz"):
        return Path(found).parent
    build = corpora.CACHE / "kenlm-0.3.0" / "build"
    if not (build / "bin" / "query").exists():
        corpora.download("kenlm==0.3.0", "--no-binary", "kenlm")
        with tarfile.open(corpora.CACHE / "kenlm-0.3.0.tar.gz") as source:
            source.extractall(corpora.CACHE, filter="data")
        targets = ["--target", "lmplz", "build_binary", "query", "-j", str(os.cpu_count())]
        for command in (["-S", build.parent, "-B", build], ["--build", build, *targets]):
            subprocess.run(["cmake", *map(str, command)], check=True, stdout=sys.stderr)
    return build / "bin"
