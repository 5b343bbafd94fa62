"""Test numba's disk cache and options. Most tests run a copy of the package in a subprocess."""

import ast
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bpe.engine.runtime.jit import list_kernel_sources
from tests.support import ROOT

SPLIT_SCRIPT = "import logging, bpe; logging.basicConfig(level='INFO'); print(bpe.split('a b', 'gpt2'))"


@pytest.fixture
def package_directory():
    """Yield a temporary directory that holds a copy of the `bpe` package, without cached kernels."""
    with tempfile.TemporaryDirectory() as directory:
        shutil.copytree(ROOT / "bpe", Path(directory, "bpe"), ignore=shutil.ignore_patterns("__pycache__"))
        yield Path(directory)


def run_python(script, directory, **env):
    base_env = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    return subprocess.run(
        [sys.executable, "-c", script], cwd=directory, env=base_env | env, capture_output=True, text=True
    )


def is_compiled_function(node):
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return not {"kernel", "inline", "inline_if_compiled"}.isdisjoint(map(ast.unparse, decorators))


def test_fingerprint_covers_kernel_sources_and_imports():
    dependencies = set()
    for path in (ROOT / "bpe").rglob("*.py"):
        module = ast.parse(path.read_bytes())
        kernels = filter(is_compiled_function, module.body)
        nodes = [node for kernel in kernels for statement in kernel.body for node in ast.walk(statement)]
        used_names = {node.id for node in nodes if isinstance(node, ast.Name)}
        if nodes:
            dependencies.add(path)
        for node in module.body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bpe"):
                import_path = ROOT / node.module.replace(".", "/")
                for alias in (alias for alias in node.names if alias.name in used_names):
                    module_path = import_path / alias.name if import_path.is_dir() else import_path
                    dependencies.add(module_path.with_suffix(".py"))
    assert {ROOT / "bpe/batches.py", ROOT / "bpe/limits.py"} < dependencies <= set(list_kernel_sources())


def test_only_engine_source_edits_invalidate_kernel_cache(package_directory):
    assert run_python(SPLIT_SCRIPT, package_directory).stderr.startswith("INFO:bpe:")  # Compilation log.
    for filename in ("rules.py", "minimal.py"):
        with (package_directory / "bpe" / filename).open("a") as file:
            file.write("# An edit.\n")
    cached_run = run_python(SPLIT_SCRIPT, package_directory)
    assert (cached_run.stdout, cached_run.stderr) == ("['a', ' b']\n", "")
    # The DFA matcher's kernel imports this constant from another file.
    dfa_path = package_directory / "bpe/engine/regex/dfa.py"
    dfa_path.write_bytes(dfa_path.read_bytes().replace(b"START_STATE = 0, 1", b"START_STATE = 0, 0"))
    assert run_python(SPLIT_SCRIPT, package_directory).stdout == "['a b']\n"


def test_boundscheck_detects_overrun_despite_cached_kernel(package_directory):
    overrun_script = """
import numpy as np
from bpe.engine.encoding.decoder import concatenate_tokens
short_buffer = np.empty(16, np.uint8)[:1]
concatenate_tokens(bytes(16), np.array([[0, 1]], np.int32), np.zeros(1, np.int64), short_buffer)
"""
    assert run_python(overrun_script, package_directory).returncode == 0
    assert "IndexError" in run_python(overrun_script, package_directory, NUMBA_BOUNDSCHECK="1").stderr


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_kernels_run_without_writable_cache_directory(package_directory):
    for directory in (package_directory, *package_directory.rglob("*/")):
        directory.chmod(0o555)
    # Root can write anywhere, so switch to an unprivileged user while numba selects a cache directory.
    script = f"""
import os
if os.geteuid() == 0:
    from numba.core import caching
    original_method = caching._CacheLocator.ensure_cache_path
    def ensure_path_unprivileged(self):
        os.seteuid(65534)
        try:
            original_method(self)
        finally:
            os.seteuid(0)
    caching._CacheLocator.ensure_cache_path = ensure_path_unprivileged
{SPLIT_SCRIPT}
"""
    process = run_python(script, package_directory, HOME=str(package_directory), PYTHONDONTWRITEBYTECODE="1")
    assert process.stdout == "['a', ' b']\n", process.stderr
    assert not list(package_directory.rglob("*.nbi"))


@pytest.mark.parametrize("file_glob", ["*.nbi", "*.nbc"])
def test_truncated_cache_file_is_rebuilt(package_directory, file_glob):
    run_python(SPLIT_SCRIPT, package_directory)
    for cache_path in package_directory.rglob(file_glob):
        cache_path.write_bytes(b"")
    assert run_python(SPLIT_SCRIPT, package_directory).stdout == "['a', ' b']\n"
    assert run_python(SPLIT_SCRIPT, package_directory).stderr == ""


def test_kernels_run_when_cache_write_fails(package_directory):
    file_size_limit_script = "import bpe, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); "
    assert run_python(file_size_limit_script + SPLIT_SCRIPT, package_directory).stdout == "['a', ' b']\n"


def test_import_does_not_affect_other_numba_code():
    script = "import bpe, numba; scope = {}; exec('def get_one(): return 1', scope); "
    script += "print(numba.njit(scope['get_one'])())"
    assert run_python(script, ROOT).stdout == "1\n"
