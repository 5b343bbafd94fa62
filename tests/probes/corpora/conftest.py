import pytest

from probes.corpora import CorpusError, ReadOptions, open_corpus


@pytest.fixture
def write_file(tmp_path, monkeypatch):
    """Return a function that writes text or bytes to a path in a temporary working directory."""
    monkeypatch.chdir(tmp_path)

    def write_content(file_name, content):
        path = tmp_path / file_name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file_name

    return write_content


@pytest.fixture
def read_documents(write_file):
    """Return a function that writes a file and reads its documents with the given read options."""
    return lambda file_name, content, **options: list(
        open_corpus(write_file(file_name, content), ReadOptions(**options))
    )


@pytest.fixture
def capture_read_error(read_documents):
    """Return a function that writes a file and returns the CorpusError raised by reading the file."""

    def capture_error(file_name, content, **options):
        with pytest.raises(CorpusError) as exception_info:
            read_documents(file_name, content, **options)
        assert file_name in exception_info.value.reason
        assert str(exception_info.value).isprintable()
        return exception_info.value

    return capture_error
