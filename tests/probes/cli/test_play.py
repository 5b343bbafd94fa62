import signal
import socket
import subprocess

import pytest

from tests.support import BPELAB_COMMAND, run_bpelab


def test_play_exits_2_if_port_is_in_use():
    with socket.create_server(("127.0.0.1", 0)) as listening_socket:
        port = listening_socket.getsockname()[1]
        process = run_bpelab("play", "--port", port)
    assert (process.returncode, process.stdout) == (2, b"")
    assert process.stderr.decode().startswith(f"Error: Port {port} is in use. Choose another with --port")


@pytest.mark.parametrize("arguments", [["missing.txt"], ["--tokenizer", "./missing.json"]])
def test_play_rejects_invalid_arguments_before_startup(arguments):
    process = run_bpelab("play", "--port=0", *arguments)
    assert (process.returncode, process.stdout) == (2, b"")
    assert b"missing" in process.stderr and b"Traceback" not in process.stderr


def test_play_exits_0_on_sigint_without_traceback():
    command = [*BPELAB_COMMAND, "play", "--port=0", "sample:en"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs inherit SIG_IGN.
    ) as server_process:
        try:
            assert b"ready at http://127.0.0.1:" in server_process.stdout.readline()
            server_process.send_signal(signal.SIGINT)
            _, stderr = server_process.communicate(timeout=60)
        finally:
            server_process.kill()
    assert server_process.returncode == 0 and b"Traceback" not in stderr
