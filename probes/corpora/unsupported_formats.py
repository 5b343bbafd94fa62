"""Detect and reject binary, archive and markup formats, whose raw content is not corpus text."""

import re
from collections.abc import Mapping

from .corpus import CorpusError

GIT_LFS_POINTER = re.compile(rb"version https://git-lfs\.\S+\s+(ext-.*\s+)*oid sha256:")

# Each format's name maps to its extensions, and to a regex for the start of its content or None.
type FormatTable = Mapping[str, tuple[str, str | None]]

ARCHIVE_FORMATS: FormatTable = {
    "ZIP": (".zip", r"PK(\x03\x04|\x05\x06)"),
    "tar": (".tar .tgz .tbz2 .txz", r"(?s:.{257})ustar(\x00|  \x00)"),
    "7z": (".7z", r"7z\xbc\xaf"),
    "RAR": (".rar", r"Rar!\x1a"),
    "LZ4": (".lz4", r"\x04\x22\x4d\x18"),
    "LZMA": (".lzma", None),
    "Unix compress": ("", r"\x1f\x9d"),
    "nested gzip": ("", r"\x1f\x8b"),
}
BINARY_FORMATS: FormatTable = {
    "Word": (".docx", None),
    "Excel": (".xlsx .xlsm .xlsb", None),
    "PowerPoint": (".pptx", None),
    "OpenDocument": (".odt .ods .odp", None),
    "EPUB": (".epub", None),
    "Word or Excel 97-2003": ("", r"\xd0\xcf\x11\xe0"),
    "PDF": (".pdf", r"%PDF-\d"),
    "Arrow": (".arrow .arrows .feather", r"ARROW1\x00|\xff{4}"),
    "ORC": (".orc", None),
    "Avro": (".avro", r"Obj\x01"),
    "HDF5": (".h5 .hdf5", r"\x89HDF"),
    "SQLite": (".sqlite", r"SQLite format 3\x00"),
    "NumPy": (".npy .npz", r"\x93NUMPY"),
    "Python pickle": (".pkl .pickle", r"\x80[\x02-\x05]"),
    "tiktoken rank file": (".tiktoken", None),
    "PNG": (".png", r"\x89PNG"),
    "JPEG": (".jpg .jpeg", r"\xff\xd8\xff"),
}
MARKUP_FORMATS: FormatTable = {
    "HTML": (".html .htm .xhtml .mht .mhtml", r"(?is:(<!--.*?-->\s*)?<(!doctype html|html|head|body)[\s>])"),
    "XML": (
        ".xml .tmx .xliff .xlf .tei .svg .rss .ttml",
        # A declaration, an element with an attribute, or a start tag on its own line above another tag.
        r"""<\?xml|<!DOCTYPE\s|<[\w:-]+\s+[\w:-]+=["'][^>]*>\s*[\n<]|<[\w:-]+>\n\s*<\w""",
    ),
    "SGML": (".sgm .sgml", None),
    "RTF": (".rtf", r"\{\\rtf"),
    "LaTeX": (".tex", r"\\documentclass\b"),
    "SubRip (SRT) subtitle": (".srt", r"\d+ *\n[\d:,.]+ --> \d"),
    "WebVTT subtitle": (".vtt", r"WEBVTT\s"),
    "SubStation Alpha subtitle": (".ass .ssa", r"\[Script Info\]"),
    "SubViewer subtitle": (".sbv", None),
    "LRC lyrics": (".lrc", None),
    "IOB tagging": (".iob .iob2 .bio", None),
    "gettext PO": (".po .pot", r'(#.*\n)*+\s*msgid "'),
    "WARC": (".warc .wet", r"WARC/\d"),
    "email": (".eml .mbox", None),
    "Jupyter notebook": (".ipynb", None),
}


def reject_binary(byte_prefix: bytes, source_name: str, extension: str) -> None:
    """Raise CorpusError if `extension` or the decompressed `byte_prefix` identifies a binary format."""
    if GIT_LFS_POINTER.match(byte_prefix):
        raise CorpusError(f"{source_name} is a Git LFS pointer", advice="run `git lfs pull` to download it")
    if format_name := _identify_format(BINARY_FORMATS, byte_prefix.decode("latin-1"), extension):
        advice = "export its text as plain text, CSV, JSON Lines or Parquet"
        raise CorpusError(f"{source_name}: the {format_name} format is not supported", advice=advice)
    if format_name := _identify_format(ARCHIVE_FORMATS, byte_prefix.decode("latin-1"), extension):
        reason = f"{source_name}: {format_name} archives are not supported"
        raise CorpusError(reason, advice="extract the archive first")


def reject_markup(text_prefix: str, source_name: str, extension: str) -> None:
    """Raise CorpusError if `extension` or the decoded `text_prefix` identifies a markup format."""
    if format_name := _identify_format(MARKUP_FORMATS, text_prefix.lstrip(), extension):
        advice = "convert the file to plain text, or pass --whole-files to read the markup itself"
        raise CorpusError(f"{source_name} is {format_name} markup", advice=advice)


def _identify_format(formats: FormatTable, text_prefix: str, extension: str) -> str | None:
    for format_name, (extensions, _) in formats.items():
        if extension in extensions.split():
            return format_name
    for format_name, (_, signature_regex) in formats.items():
        if signature_regex and re.match(signature_regex, text_prefix):
            return format_name
    return None
