import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from references import DOCS, GENERATED

ROOT = DOCS.parent
MANUAL = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")])


def blocks(page):
    return re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize(
    "page", [page for page in MANUAL if blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
        else:
            code = code.replace("uv run pytest", "").replace("uv run ", "")
            result = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_the_generated_files_are_current(path):
    assert path.read_text("utf-8") == GENERATED[path](), "run tests/references.py"


def test_every_link_leads_somewhere():
    for page in MANUAL:
        for path, part in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if part:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert part in [one.lower().replace(" ", "-") for one in headings], (
                    page.name,
                    part,
                )


def test_every_file_that_the_architecture_names_exists():
    paths = [path.as_posix() for path in ROOT.glob("[sft]*/**/*.py")]
    named = re.findall(r"`([\w/]+\.py)`", (DOCS / "architecture.md").read_text("utf-8"))
    assert len(named) > 20
    assert not [name for name in named if not any(path.endswith(f"/{name}") for path in paths)]


def test_the_readme_shows_what_its_command_prints(cli, tmp_path):
    readme = (ROOT / "README.md").read_text("utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    arguments = re.search(r"uv run markovia (.*)", readme)[1].split()
    columns = (cli(*arguments, *more).stdout.splitlines() for more in ([], ["--no-fluent"]))
    assert (
        "\n".join(f"| {ours} | {plain} |" for ours, plain in zip(*columns, strict=True)) in readme
    )
