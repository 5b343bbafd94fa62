"""Run the property tests with very small buffer sizes, so that every buffer fills up or grows."""

import os
import subprocess
import sys

import pytest

from bpe.engine.runtime import buffer_sizes
from tests.support import ROOT

SMALL_BUFFER_SIZES = {
    "TEXT_BATCH_CHARACTERS": 16,
    "SECTION_CHARACTERS": 12,
    "MAX_SHORT_TEXT_BYTES": 8,
    "COUNTING_WINDOW_CHUNKS": 2,
    "MERGE_BATCH_SIZE": 3,
    "MERGE_BATCH_POSITIONS": 4,
    "EXTRA_PAIRS_PER_TOKEN": 0,
    "TOKEN_BATCH_SIZE": 128,
    "CACHE_CAPACITY_CHUNKS": 4,
    "CACHE_CAPACITY_BYTES": 20,
    "ENCODING_WINDOW_CHUNKS": 3,
    "GROUP_CAPACITY_CHUNKS": 2,
    "GROUP_CAPACITY_POSITIONS": 65,
    "MAX_PREALLOCATED_CHUNK_BYTES": 10,
}


def test_small_buffer_sizes_override_every_constant():
    assert set(SMALL_BUFFER_SIZES) == set(filter(str.isupper, vars(buffer_sizes)))


# Under NUMBA_DISABLE_JIT the kernels run as plain Python, where narrow NumPy integers can overflow.
@pytest.mark.parametrize(
    ("numba_option", "test_filter"),
    [("NUMBA_BOUNDSCHECK", "test"), ("NUMBA_DISABLE_JIT", "minimal or parity or ids")],
)
def test_property_tests_pass_with_small_buffer_sizes(numba_option, test_filter, tmp_path):
    pytest_arguments = ["-qx", "-Werror::RuntimeWarning", "-k", test_filter, "tests/bpe/test_properties.py"]
    code = f"""
import pytest
from bpe.engine.runtime import buffer_sizes
vars(buffer_sizes).update({SMALL_BUFFER_SIZES})
raise SystemExit(pytest.main({pytest_arguments}))
"""
    env = os.environ | {numba_option: "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout
