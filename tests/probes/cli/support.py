def assert_input_error(process, expected_cause):
    """Assert that `process` exited with status 2 and one error line that contains `expected_cause`."""
    assert process.returncode == 2
    (message,) = [line for line in process.stderr.decode().splitlines() if not line.startswith("Compiling")]
    assert expected_cause in message
