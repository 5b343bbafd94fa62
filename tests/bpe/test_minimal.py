import shutil
import subprocess
import sys

from bpe import minimal
from tests.support import ROOT


def test_minimal_module_runs_standalone_and_has_at_most_100_lines(tmp_path):
    shutil.copy(minimal.__file__, tmp_path)
    code = "import sys; sys.modules.update(bpe=None, numpy=None); exec(open('minimal.py').read())"
    stdout = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert stdout.endswith("[258, 261, 32, 103, 257]\ndecoded: lowest glow\n")
    assert len((tmp_path / "minimal.py").read_text("utf-8").splitlines()) <= 100


def test_importing_minimal_and_rules_loads_neither_numba_nor_numpy():
    code = "import sys; from bpe import minimal, rules; print(*{'numba', 'numpy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b""
