"""Helpers shared by the tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
BPELAB_COMMAND = [sys.executable, "-m", "probes.cli"]


def skip_or_fail(reason):
    """Skip the test with `reason`, or fail it in CI, where every test dependency must be available."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def run_bpelab(*arguments, input=b"", cwd=None, env=None):
    """Run the `bpelab` command in a subprocess, and capture stdout and stderr as bytes."""
    command = [*BPELAB_COMMAND, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1", "COLUMNS": "80"} | (env or {})
    return subprocess.run(command, input=input, capture_output=True, cwd=cwd, env=env, timeout=600)


def read_nonblank_lines(path):
    return [line for line in path.read_text("utf-8").split("\n") if line.strip()]
