import os

import pytest

import bpe
from bpe.formats.output_files import atomic_write, check_output_path


def test_read_only_output_path_is_accepted_only_with_force(tmp_path):
    path = tmp_path / "output.json"
    path.write_text("earlier output")
    path.chmod(0o444)
    with pytest.raises(bpe.FormatError):
        check_output_path(path, [], is_replaceable=os.path.exists, force=False)
    check_output_path(path, [], is_replaceable=os.path.exists, force=True)


def test_failed_write_keeps_existing_file(tmp_path):
    def write_then_raise_interrupt():
        with atomic_write(path) as file:
            file.write(b"partial")
            raise KeyboardInterrupt

    (path := tmp_path / "output.json").write_text("earlier output")
    with pytest.raises(KeyboardInterrupt):
        write_then_raise_interrupt()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier output", [path])
