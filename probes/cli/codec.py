"""bpelab encode and bpelab decode"""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from probes.base.errors import InputError
from probes.cli import options
from probes.cli import overwrite_guard as guard
from probes.cli.output import print_corpus_summaries, print_note

OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to FILE instead of stdout.")
]
# The extensions of formats that `encode` cannot write.
UNSUPPORTED_SUFFIXES = (
    *(".npz", ".pt", ".pth", ".pkl", ".pickle", ".safetensors", ".h5", ".hdf5", ".tfrecord"),
    *(".parquet", ".arrow", ".feather", ".jsonl", ".csv", ".tsv", ".xlsx", ".mat", ".sqlite"),
    *(".gz", ".bz2", ".xz", ".zst", ".zip", ".tar"),
)


def run_encode_command(
    tokenizer_source: options.TokenizerSource,
    input_specs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...", help="A text file (standard input by default), or corpora with --documents."
        ),
    ] = None,
    output_path: OutputFile = None,
    is_corpus_input: Annotated[
        bool, typer.Option("--documents", help="Read corpora, and append EOS to each document.")
    ] = False,
    pattern: options.RankFilePattern = None,
    allow_special: options.AllowSpecial = False,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Encode one UTF-8 text verbatim, or the documents of corpora, and write the token ids.

    An output named *.npy is a NumPy array, *.bin is the same array without its header, and *.json is JSON.

    \b
    Example:
      echo "hello world" | bpelab encode tokenizer.json
      bpelab encode tokenizer.json --documents sample -o ids.npy
    """
    import bpe
    from probes import id_files
    from probes.corpora import ReadOptions, open_corpora

    read_options = ReadOptions(field, encoding, whole_files, document_separator)
    suffix = ".json" if as_json else get_suffix(output_path)
    if as_json and output_path:
        raise InputError("--json prints to stdout. To write a JSON file, give only --output FILE.json.")
    if suffix in UNSUPPORTED_SUFFIXES:
        raise InputError(f"Cannot write ids as {suffix}. Name the output *.npy, *.bin, *.json or *.txt.")
    if not is_corpus_input and (len(input_specs or []) > 1 or read_options != ReadOptions()):
        raise InputError("Several FILE arguments and the options for reading corpora require --documents.")
    corpus_specs = (input_specs or ["-"]) if is_corpus_input else []
    # Each spec is opened separately, which allows duplicate labels.
    corpora = [corpus for spec in corpus_specs for corpus in open_corpora(spec, read_options)]
    input_path = Path(input_specs[0]) if input_specs and not is_corpus_input else None
    tokenizer = bpe.load(tokenizer_source, pattern)
    if is_corpus_input and "eos" not in tokenizer.roles:
        raise InputError(
            f"{tokenizer_source} has no EOS token to end each document with. "
            "Add one with `bpelab add TOKENIZER --special 'eos=<|end|>' -o FILE`."
        )
    signatures: dict[str, Callable[[Path], bool]] = {
        ".npy": guard.NPY_IDS_FILE,
        ".bin": partial(id_files.is_bin_file, tokenizer=tokenizer),
        ".json": guard.JSON_IDS_FILE,
    }
    if output_path := get_file_path(output_path):
        signature = signatures.get(suffix, guard.DECIMAL_IDS_FILE)
        guard.validate_output_path(
            output_path, signature, force, corpora=corpora, tokenizers=[tokenizer_source], files=[input_path]
        )

    with open_input(input_path) as text_file, open_output(output_path) as id_file:
        if is_corpus_input:
            eos_text = tokenizer.roles["eos"]
            texts = (text for corpus in corpora for text in id_files.iterate_documents(corpus, eos_text))
            eos_id = tokenizer.token_to_id(eos_text)
            id_batches = id_files.encode_documents(tokenizer, texts, eos_id, allow_special)
        else:
            text_blocks = id_files.read_exact_text(text_file, describe_input(input_path))
            id_batches = bpe.encode_stream(tokenizer, text_blocks, allow_special=allow_special)
        if write_array := {".npy": id_files.write_npy, ".bin": id_files.write_bin}.get(suffix):
            id_count = write_array(id_batches, id_file, tokenizer.id_limit)
        else:
            id_files.write_ids(id_batches, id_file, as_json=suffix == ".json")
    print_corpus_summaries(corpora)
    if write_array:
        dtype = id_files.select_id_dtype(tokenizer.id_limit)
        print_note(f"Wrote {output_path}: {id_count:,} ids as little-endian {dtype.name}")


def run_decode_command(
    tokenizer_source: options.TokenizerSource,
    input_path: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Standard input by default.")
    ] = None,
    output_path: OutputFile = None,
    pattern: options.RankFilePattern = None,
    force: options.ForceFlag = False,
) -> None:
    """Decode token ids and write the exact bytes. The input is decimal text, or a *.npy or *.bin file.

    \b
    Example:
      echo "104 105" | bpelab decode tokenizer.json
    """
    import bpe
    from probes import id_files

    if output_path := get_file_path(output_path):
        guard.validate_output_path(
            output_path, guard.DECODED_TEXT_FILE, force, tokenizers=[tokenizer_source], files=[input_path]
        )
    with open_input(input_path) as id_file, open_output(output_path) as text_file:
        tokenizer = bpe.load(tokenizer_source, pattern)
        if input_path and get_suffix(input_path) == ".npy":
            id_batches: Iterable[Any] = id_files.read_npy(input_path)
        elif get_suffix(input_path) == ".bin":
            id_batches = id_files.read_bin(id_file, describe_input(input_path), tokenizer.id_limit)
        else:
            id_batches = id_files.read_ids(id_file, describe_input(input_path))
        text_file.writelines(map(tokenizer.decode_bytes, id_batches))


def get_suffix(path: Path | None) -> str:
    return path.suffix.lower() if path else ""


def get_file_path(path: Path | None) -> Path | None:
    """Return `path`, or None for the path "-", which denotes a standard stream."""
    return None if path == Path("-") else path


def describe_input(path: Path | None) -> str:
    return str(get_file_path(path) or "Standard input")


def open_input(path: Path | None) -> AbstractContextManager[BinaryIO]:
    file_path = get_file_path(path)
    return file_path.open("rb") if file_path else nullcontext(sys.stdin.buffer)


def open_output(path: Path | None) -> AbstractContextManager[BinaryIO]:
    from bpe.formats.output_files import atomic_write

    return atomic_write(path) if path else nullcontext(sys.stdout.buffer)
