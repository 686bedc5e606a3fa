import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from markovia.kernels.buffers import COMPILED

pytest_plugins = ["bots"]

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("MARKOVIA_DATA", ROOT.parent / "shared" / "data"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120 if COMPILED else 15,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the third-party data; set MARKOVIA_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def examples():
    return [ROOT / "examples" / "kitchen.txt", ROOT / "examples" / "starship.txt"]


@pytest.fixture
def cli(tmp_path):
    """Run the command in a fresh process, in the test's folder."""

    def run(*arguments, stdin="", fails=False, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "markovia", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"MARKOVIA_DEBUG": "1"} | (env or {}),
        )
        assert "Traceback" not in result.stderr
        assert (result.returncode != 0) == fails, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """A browser's page, in which any error of a script or of the page's policy fails the test."""
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda message: "Policy" in message.text and errors.append(message.text))
    yield page
    page.close()
    assert not errors
