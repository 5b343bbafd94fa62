"""Convert vocab.json and merges.txt, which hold no pattern and no added tokens, to a tokenizer.json."""

import re
from contextlib import suppress
from pathlib import Path

from bpe.errors import FormatError
from bpe.formats.huggingface import model_files, reader
from bpe.formats.huggingface.model_files import CONFIG, MERGES, MODEL_CONFIG, TOKENIZER, VOCAB
from bpe.formats.input_files import read_json, read_text
from bpe.formats.interfaces import ModelFiles

FILENAME_PAIRS = {VOCAB: MERGES, "encoder.json": "vocab.bpe"}
SPECIAL_TOKEN = re.compile(r"<[!-~]+>|\[[A-Z]+\]")
MAX_PREFIX_LENGTH = 1000


def find_vocab_merges_paths(path: Path) -> tuple[Path, Path] | None:
    """Return the vocabulary and merges paths, given either: `my-vocab.json` goes with `my-merges.txt`."""
    for vocab_name, merges_name in FILENAME_PAIRS.items():
        if path.name.endswith((vocab_name, merges_name)):
            prefix = path.name.removesuffix(vocab_name).removesuffix(merges_name)
            return path.with_name(prefix + vocab_name), path.with_name(prefix + merges_name)
    return None


def read_vocab_merges(vocab_path: Path, merges_path: Path) -> ModelFiles:
    """Read both files as ModelFiles. A tokenizer.json in their directory supplies the other components."""
    vocab, lines = read_json(vocab_path, {str: int}), re.split(r"[\r\n]+", read_text(merges_path))
    # Only the header is a comment: GPT-2 has merges that start with "#".
    merges = [line.strip(" \t") for line in lines if re.match(r"(?!#version)\s*\S", line)]
    files = model_files.read_settings_files(vocab_path.parent) | {VOCAB: vocab, MERGES: "\n".join(merges)}
    if vocab_path.with_name(TOKENIZER).is_file():
        document = read_json(vocab_path.with_name(TOKENIZER), {"model": dict})
        files[TOKENIZER] = document | {"model": document["model"] | {"vocab": vocab, "merges": merges}}
    return files


def convert_vocab_merges(files: ModelFiles, has_pattern: bool) -> ModelFiles:
    """Return `files` with the tokenizer.json that their class builds. Without a class, assume GPT-2's."""
    config, unmerged_tokens = files.get(CONFIG, {}), find_unmerged_tokens(files)
    if any(token.endswith("</w>") for token in files[VOCAB].keys() - unmerged_tokens):
        raise FormatError("The merges end words with </w> (end_of_word_suffix), which is not supported.")
    special_tokens = set(filter(SPECIAL_TOKEN.fullmatch, unmerged_tokens))
    if "<mask>" in special_tokens:  # RoBERTa and BART inherit this entry from GPT-2, and never use it.
        special_tokens.discard("<|endoftext|>")
    flags = {flag: flag == "special" for flag in reader.TOKEN_FLAGS}
    options = {"use_regex": True, "add_prefix_space": config.get("add_prefix_space") is True}
    document = {
        "added_tokens": [{"id": files[VOCAB][text], "content": text, **flags} for text in special_tokens],
        "pre_tokenizer": reader.BYTE_LEVEL | options,
        "model": {"type": "BPE", "vocab": files[VOCAB], "merges": re.findall(".+", files[MERGES])},
    }
    if class_name := config.get("tokenizer_class") or files.get(MODEL_CONFIG, {}).get("model_type"):
        model_files.load_backend(document)  # Reports a malformed file, which a pattern would not fix.
        with suppress(FormatError):
            saved_files = model_files.save_model_files(model_files.load_auto_tokenizer(files))
            reader.read_stages(saved_files[TOKENIZER]["pre_tokenizer"])
            return saved_files
        if not has_pattern:
            raise FormatError(f"transformers has no byte-level pattern for {class_name!r}. Give a pattern.")
    return {**files, TOKENIZER: document}


def find_unmerged_tokens(files: ModelFiles) -> set[str]:
    return set(files[VOCAB]).difference(files[MERGES].replace(" ", "").split("\n"))


def check_merges_complete(files: ModelFiles, added_texts: set[str]) -> None:
    """Raise FormatError if merges.txt is truncated: an unmerged token concatenates two other tokens."""
    for token in find_unmerged_tokens(files) - added_texts:
        lengths = range(1, min(len(token), MAX_PREFIX_LENGTH))
        if any(token[:length] in files[VOCAB] and token[length:] in files[VOCAB] for length in lengths):
            raise FormatError(
                f"No merge makes {token!r}: the merges are truncated, or of another vocabulary."
            )
