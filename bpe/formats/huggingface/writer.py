"""Write a tokenizer.json. The source's pre-tokenizer, decoder and post-processor are kept if they apply."""

import json
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import regex

from bpe.added import AddedToken
from bpe.errors import FormatError
from bpe.formats.dialects.regex_compatibility import split_disagreement
from bpe.formats.dialects.translation import translate_to_library
from bpe.formats.export_check import check_exported_ids
from bpe.formats.huggingface.model_files import load_backend
from bpe.formats.huggingface.reader import BYTE_LEVEL, PREFIX_SPACE, TOKEN_FLAGS, is_ambiguous_text
from bpe.formats.interfaces import Exportable, Json
from bpe.vocabulary import BYTE_TO_UNICODE

if TYPE_CHECKING:
    import tokenizers


def to_huggingface(tokenizer: Exportable) -> tokenizers.Tokenizer:
    """Return a `tokenizers.Tokenizer`, verified to give the same ids."""
    backend: tokenizers.Tokenizer = load_backend(build_document(tokenizer))
    check_exported_ids(
        tokenizer, "Hugging Face", lambda text: backend.encode(text, add_special_tokens=False).ids
    )
    return backend


def build_document(tokenizer: Exportable) -> dict[str, Any]:
    vocabulary, added_tokens = tokenizer.vocabulary, tokenizer.pretokenizer.added_tokens
    token_texts = {token_id: to_byte_level_text(token) for token, token_id in vocabulary.ids.items()}
    vocab = {token_text: token_id for token_id, token_text in token_texts.items()}
    vocab |= {text: token_id for token_id, text in tokenizer.raw_entries.items()}
    for token in added_tokens:  # tokenizers renumbers an added token that the model lacks.
        has_text_conflict = vocab.setdefault(token.text, token.id) != token.id
        if has_text_conflict or token_texts.get(token.id, token.text) != token.text:
            raise FormatError(
                f"Hugging Face cannot give the added token {token.text!r} its id {token.id}: "
                "the token conflicts with an entry of the vocabulary."
            )
    merges = [(token_texts[left], token_texts[right]) for left, right, _ in vocabulary.merge_ids.tolist()]
    processor_json = json.dumps(tokenizer.settings.get("post_processor"))
    return {
        "truncation": tokenizer.settings.get("truncation"),
        "padding": tokenizer.settings.get("padding"),
        "added_tokens": [{"id": token.id} | build_token_entry(token) for token in added_tokens],
        "normalizer": tokenizer.pretokenizer.normalizer,
        "pre_tokenizer": build_pre_tokenizer(tokenizer),
        "post_processor": json.loads(processor_json, object_hook=partial(update_role_tokens, tokenizer)),
        "decoder": build_decoder(tokenizer),
        "model": {"type": "BPE", "ignore_merges": vocabulary.whole_chunks, "vocab": vocab, "merges": merges},
    }


def build_token_entry(token: AddedToken) -> dict[str, Any]:
    return {"content": token.text} | {flag: getattr(token, flag) for flag in TOKEN_FLAGS}


def to_byte_level_text(token: bytes) -> str:
    return token.decode("latin-1").translate(BYTE_TO_UNICODE)


def build_pre_tokenizer(tokenizer: Exportable) -> Json:
    stages, space_index = tokenizer.pretokenizer.stages, tokenizer.pretokenizer.prefix_space
    source = tokenizer.settings.get("source") or {}
    if (source.get("pattern"), source.get("prefix_space")) == (list(stages), space_index):
        return dict(source["pre_tokenizer"])
    if disagreement := split_disagreement(stages, "huggingface"):
        raise FormatError(f"This pattern cannot be exported. {disagreement}")
    steps: list[Json] = [
        {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
        for pattern in (translate_to_library(stage, "huggingface") for stage in stages)
    ]
    if space_index is not None:
        steps.insert(space_index, PREFIX_SPACE)
    return {"type": "Sequence", "pretokenizers": [*steps, BYTE_LEVEL]}


def build_decoder(tokenizer: Exportable) -> Json:
    """Return the source's decoder, which may invert the normalizer, or ByteLevel if that has changed."""
    source, normalizer = tokenizer.settings.get("source") or {}, tokenizer.pretokenizer.normalizer
    decoder: Json = (source.get("normalizer") == normalizer and source.get("decoder")) or BYTE_LEVEL
    steps = decoder.get("decoders", [decoder])
    # ByteLevel would decode an ambiguous added token as other bytes, so convert it to byte-level text first.
    replacements = [
        {
            "type": "Replace",
            "pattern": {"Regex": rf"\A{regex.escape(text)}\z"},
            "content": to_byte_level_text(text.encode()),
        }
        for text in filter(is_ambiguous_text, (token.text for token in tokenizer.pretokenizer.added_tokens))
    ]
    new_steps = [step for step in replacements if step not in steps]
    return {"type": "Sequence", "decoders": [*new_steps, *steps]} if new_steps else decoder


def update_role_tokens(tokenizer: Exportable, processor: dict[str, Any]) -> Json:
    """Make `processor` add the new token of each role that was reassigned after loading."""
    source_roles = (tokenizer.settings.get("source") or {}).get("roles", {})
    new_tokens = {  # The key is the old text, and whether the role ends a sequence.
        (source_roles[role], role in ("eos", "sep")): (text, tokenizer.token_to_id(text))
        for role in ("bos", "eos", "cls", "sep")
        if role in source_roles and (text := tokenizer.roles.get(role)) and text != source_roles[role]
    }
    match processor:
        case {"cls": [cls_text, _] as cls, "sep": [sep_text, _] as sep}:  # RoBERTa's or BERT's processor.
            processor["cls"] = new_tokens.get((cls_text, False), cls)
            processor["sep"] = new_tokens.get((sep_text, True), sep)
        case {"type": "TemplateProcessing", "single": single_template, "pair": pair_template} if new_tokens:
            texts = [piece.get("SpecialToken", {}).get("id") for piece in single_template]
            pieces: list[dict[str, Any]] = [{}, *single_template, {}, *pair_template]
            for previous_piece, piece in pairwise(pieces):
                old_text = piece.get("SpecialToken", {}).get("id")
                # One token may be both BOS and EOS. It is then EOS directly after a sequence.
                is_end_token = old_text == texts[-1] and (
                    old_text != texts[0] or "Sequence" in previous_piece
                )
                if (old_text, is_end_token) in new_tokens:
                    text, token_id = new_tokens[old_text, is_end_token]
                    piece["SpecialToken"]["id"] = text
                    processor["special_tokens"][text] = {"id": text, "ids": [token_id], "tokens": [text]}
    return processor
