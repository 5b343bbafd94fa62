"""Build the JSON replies of the API, from the library's results and views."""

import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import bpe
from probes.base.errors import InputError
from probes.comparison import Comparison
from probes.comparison.example_word import find_example
from probes.corpora import CorpusError
from probes.playground import limits
from probes.playground.corpus_store import CorpusStore
from probes.playground.settings import DEFAULT_VARIANTS, DEFAULT_VOCAB_SIZE, VARIANT_IDS, RequestSettings
from probes.playground.tokenizer_cache import TokenizerCache, raise_if_canceled
from probes.views.compare.charts import plot_comparison
from probes.views.compare.report import build_overview, build_page_example
from probes.views.escaping import LEFT_TO_RIGHT_MARK, escape_controls, isolate_rtl_text
from probes.views.formatting import format_list
from probes.views.html import render_blocks
from probes.views.matplotlib_figures import render_inline_svg
from probes.views.show import render_html
from probes.views.token_layout import MAX_STEP_BYTES, build_layout

type Reply = dict[str, Any]
INPUT_ERRORS = (InputError, bpe.BPEError, OSError)  # Any other error is a bug, and its traceback is printed.
CHART_SIZE_COUNT = 4

EXAMPLES = {
    "Hindi": "बच्चों ने पुरानी किताबें मेज़ पर रख दीं।",
    "Arabic": "ذهب الولد إلى المدينة في الصباح.",
    "Arabic, vocalized": "ذَهَبَ الْوَلَدُ إِلَى الْمَدِينَةِ فِي الصَّبَاحِ.",
    "English": "The children didn't put 1,024 old books on the table.",
    "Tamil": "குழந்தைகள் புத்தகம் படிக்கிறார்கள்.",
    "Thai": "เด็ก ๆ อ่านหนังสือที่บ้าน",
    "Chinese": "孩子们把旧书放在桌子上。",
    "Emoji": "I ❤\ufe0f tokens 👩\u200d💻👍🏽",
    "Code": "def mean(xs):\n    return sum(xs) / len(xs)",
}


def build_setup_reply(tokenizer_cache: TokenizerCache) -> Reply:
    return {
        "presets": dict(bpe.PATTERNS),
        "tokenizers": tokenizer_cache.sources,
        "corpora": describe_corpora(tokenizer_cache.store),
        "variants": DEFAULT_VARIANTS,
        "sizes": limits.VOCAB_SIZES,
        "size": DEFAULT_VOCAB_SIZE,
        "text": select_default_text(tokenizer_cache),
        "examples": EXAMPLES,
        "maxDroppedBytes": limits.MAX_UPLOAD_BYTES,
    }


def describe_corpora(store: CorpusStore) -> list[Reply]:
    return [
        {
            "key": key,
            "label": entry.corpus.label,
            "title": escape_controls(" · ".join(filter(None, [entry.corpus.source, entry.corpus.credit]))),
            "byteCount": entry.byte_count,
            "isDefault": entry.is_default,
            "isDropped": entry.file_name is not None,
            "field": entry.field_name,
            "fields": entry.field_names,
        }
        for key, entry in list(store.entries.items())
    ]


def build_error_reply(error: Exception) -> Reply:
    """Return the reply for `error`. The key "option" makes the page ask for a field or an encoding."""
    reply: Reply = {"error": isolate_rtl_text(escape_controls(str(error)), LEFT_TO_RIGHT_MARK)}
    if isinstance(error, CorpusError) and error.option:
        reply |= {"option": error.option, "fields": error.fields}
    return reply


def train_variants(settings: RequestSettings) -> Reply:
    """Train or load both variants, and report the error of each variant separately."""
    corpus_entries, vocab_size = settings.entries, settings.vocab_size
    settings.tokenizer_cache.get_split(corpus_entries)  # Raise corpus errors here, not once per variant.

    def train_variant(variant_id: str) -> Reply:
        choice = settings.get_variant_choice(variant_id)
        tokenizer = settings.tokenizer_cache.get_tokenizer(choice, corpus_entries, vocab_size)
        return {"regex": "\n".join(tokenizer.stages), "isCustom": choice.is_custom_regex, "note": choice.note}

    return collect_variant_replies(train_variant)


def render_tokens(settings: RequestSettings) -> Reply:
    text, corpus_entries, vocab_size = settings.text, settings.entries, settings.vocab_size
    should_show_steps = len(text.encode(errors="replace")) <= MAX_STEP_BYTES

    def render_variant_tokens(variant_id: str) -> Reply:
        choice = settings.get_variant_choice(variant_id)
        tokenizer = settings.tokenizer_cache.get_tokenizer(choice, corpus_entries, vocab_size)
        vocabulary_note = f"{tokenizer.vocab_size:,} tokens"
        if choice.is_pretrained:
            vocabulary_note += ". A pretrained tokenizer keeps its own size."
        elif tokenizer.vocab_size < vocab_size:
            vocabulary_note += ". Training stopped there because no pairs were left to merge."
        layout = build_layout({choice.name: tokenizer}, text, should_show_steps)
        return {"html": render_html(layout, include_assets=False), "vocabulary": vocabulary_note}

    note = (
        ""
        if should_show_steps
        else f"To step through the merges, shorten the text to {MAX_STEP_BYTES} bytes."
    )
    return collect_variant_replies(render_variant_tokens) | {"note": note}


def render_comparison(settings: RequestSettings) -> Reply:
    comparison, note = run_comparison(settings, [settings.vocab_size]), ""
    if not comparison.command:
        note = "No command reads all of this text: it needs several --field or --encoding values, or a pipe."
    elif file_names := [entry.file_name for entry in settings.entries if entry.file_name]:
        file_list = format_list(file_names, max_count=len(file_names))
        note = isolate_rtl_text(f"Run it in the directory that contains {file_list}.", LEFT_TO_RIGHT_MARK)
    return {
        "example": render_blocks([build_page_example(comparison)], include_assets=False),
        "summary": render_blocks(build_overview(comparison), include_assets=False),
        "command": comparison.command or "",
        "note": note,
    }


def render_chart(settings: RequestSettings) -> Reply:
    """Plot the selected size and the powers of two just below it."""
    smaller_sizes = [
        vocab_size
        for vocab_size in limits.VOCAB_SIZES
        if vocab_size < settings.vocab_size and vocab_size.bit_count() == 1
    ]
    comparison = run_comparison(settings, [*smaller_sizes, settings.vocab_size][-CHART_SIZE_COUNT:])
    raise_if_canceled()
    figure = plot_comparison(comparison)
    raise_if_canceled()
    return {"svg": render_inline_svg(figure)}


def run_comparison(settings: RequestSettings, vocab_sizes: Sequence[int]) -> Comparison:
    choices = [settings.get_variant_choice(variant_id) for variant_id in VARIANT_IDS]
    return settings.tokenizer_cache.compare_variants(choices, settings.entries, vocab_sizes)


def serialize_tokenizer(settings: RequestSettings) -> bytes:
    choice = settings.get_variant_choice(settings.variant_id)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "tokenizer.json")
        settings.tokenizer_cache.get_tokenizer(choice, settings.entries, settings.vocab_size).save(path)
        return path.read_bytes()


def collect_variant_replies(build_reply: Callable[[str], Reply]) -> Reply:
    replies = {}
    for variant_id in VARIANT_IDS:
        try:
            replies[variant_id] = build_reply(variant_id)
        except INPUT_ERRORS as error:
            replies[variant_id] = build_error_reply(error)
    return replies


def get_default_settings(tokenizer_cache: TokenizerCache, text: str = "") -> RequestSettings:
    keys = [key for key, entry in list(tokenizer_cache.store.entries.items()) if entry.is_default]
    return RequestSettings(
        tokenizer_cache,
        {"variants": DEFAULT_VARIANTS, "corpora": keys, "size": DEFAULT_VOCAB_SIZE, "text": text},
    )


@cache
def select_default_text(tokenizer_cache: TokenizerCache) -> str:
    """Return the entry of EXAMPLES that shares the most characters with the example word, or that word."""
    example = find_example(run_comparison(get_default_settings(tokenizer_cache), [DEFAULT_VOCAB_SIZE]))
    if example is None:
        return EXAMPLES["English"]
    text = max(EXAMPLES.values(), key=lambda text: len(set(text) & set(example.word)))
    return text if set(text) & set(example.word) else example.word


def warm_up_caches(tokenizer_cache: TokenizerCache) -> None:
    """Compute the initial page, which compiles the kernels and imports matplotlib before any keystroke."""
    settings = get_default_settings(tokenizer_cache, select_default_text(tokenizer_cache))
    render_tokens(settings)
    render_comparison(settings)
    render_chart(settings)
