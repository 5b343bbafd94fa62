import hashlib
import shutil
import subprocess

import pytest

import probes
from probes.base.shell_commands import format_shell_command
from probes.corpora import ReadOptions, open_corpora, sample
from tests.support import skip_or_fail


def test_hashes_cover_documents_and_whole_file(tmp_path):
    file_bytes = "\r\n".join(sample()[0]).encode()
    (tmp_path / "en.txt").write_bytes(file_bytes)
    comparison = probes.compare([tmp_path / "en.txt", "sample:ar"], vocab_sizes=256)
    file_record, sample_record = comparison.text_records["evaluation"]
    text = "".join(line + "\n" for line in comparison.split.evaluation["en"])
    assert file_record["sha256"] == hashlib.sha256(text.encode()).hexdigest()
    assert file_record["file_sha256"] == hashlib.sha256(file_bytes).hexdigest()
    assert sample_record["file_sha256"] is None


def test_irreproducible_run_has_no_command(tmp_path):
    lines, path = list(map(str, range(20))), tmp_path / "numbers.txt"
    path.write_text("\n".join(lines))
    assert f"compare {path} " in probes.compare([path], vocab_sizes=260).command
    for arguments in [
        {"corpora": {"numbers": lines}},
        {"corpora": open_corpora([path], ReadOptions(encoding="cp1252"))},
        {"patterns": {"a": "gpt2", "b": "gpt2"}},
        {"patterns": [[r"\d", "gpt2"]]},
        {"normalize": {"type": "Lowercase"}},
    ]:
        assert probes.compare(**{"corpora": [path], **arguments}, vocab_sizes=260).command is None


@pytest.mark.parametrize(
    "argument", ["a\nb", "\r\n1", "it's\t\\n $HOME", "\x1b7\u202e\u200cé\u00a0", "\udcff1", "a b"]
)
def test_command_is_printable_and_preserves_arguments(argument):
    if not shutil.which("bash"):
        skip_or_fail("needs bash")
    command = format_shell_command("compare", [argument], [("pattern", argument)])
    assert command.isprintable()
    output = subprocess.check_output(["bash", "-c", f"bpelab() {{ printf '%s\\0' \"$@\"; }}; {command}"])
    assert output.decode(errors="surrogateescape").split("\0") == [
        "compare",
        argument,
        f"--pattern={argument}",
        "",
    ]
