import subprocess
import sys

import probes.cli
from tests.support import run_bpelab


def test_internal_error_exits_70_with_traceback():
    python_code = "import bpe, probes.cli; bpe.train = lambda *args, **kwargs: int('x'); probes.cli.main()"
    command = [sys.executable, "-c", python_code, "train", "sample", "--vocab-size=300", "-o", "out.json"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 70
    assert "Traceback" in process.stderr
    assert "bug in bpelab" in process.stderr


def test_help_has_examples_and_does_not_import_numeric_libraries():
    process = run_bpelab("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert b"typer" in process.stderr
    assert not any(module_name in process.stderr for module_name in (b"numba", b"numpy", b"transformers"))
    for line in process.stdout.decode().split("Commands:\n")[1].splitlines():
        command = line.split()[0]
        assert f"bpelab {command}" in run_bpelab(command, "--help").stdout.decode().split("Example")[1]
    assert run_bpelab("--version").stdout.startswith(b"bpelab 0.")


def test_arguments_are_not_expanded_on_windows(monkeypatch):
    app_call_options = []
    monkeypatch.setattr(probes.cli, "app", lambda **options: app_call_options.append(options))
    monkeypatch.setattr(probes.cli, "configure_logging", lambda: None)
    probes.cli.main()
    assert app_call_options[0]["windows_expand_args"] is False
