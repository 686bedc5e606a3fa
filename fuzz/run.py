"""Fuzz one of our parsers: `uv run python fuzz/run.py TARGET [libFuzzer's flags]`.

Atheris has no build for Python 3.15 yet. This installs it and Markovia on Python 3.14, in
`build/fuzz`, and runs `targets.py` there.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / "build" / "fuzz"
PYTHON = ENVIRONMENT / "bin" / "python"
INSTALLED = ENVIRONMENT / "installed"


def is_current() -> bool:
    """Whether the last installation is newer than everything that it was built from."""
    kernels = ROOT / "src" / "markovia" / "kernels"
    sources = [ROOT / "pyproject.toml", ROOT / "setup.py"]
    sources += [*kernels.glob("*.py"), *kernels.glob("*.pxd")]
    newest = max(source.stat().st_mtime for source in sources)
    return INSTALLED.exists() and INSTALLED.stat().st_mtime > newest


def install() -> None:
    print("Installing Atheris and compiling the kernels for Python 3.14.", file=sys.stderr)
    create = ["venv", "--quiet", "--no-project", "--clear", "--seed", "--python", "3.14"]
    subprocess.run([os.environ.get("UV", "uv"), *create, ENVIRONMENT], check=True)
    # Unlike uv, pip can be told to overlook the project's `requires-python`.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--ignore-requires-python"]
    subprocess.run([*pip, "--group", "fuzz", "--editable", "."], cwd=ROOT, check=True)
    INSTALLED.touch()


if __name__ == "__main__":
    if not is_current():
        install()
    os.execv(PYTHON, [PYTHON, ROOT / "fuzz" / "targets.py", *sys.argv[1:]])
