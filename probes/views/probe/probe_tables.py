"""The tables of a probe report, each with the definitions of its measures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from probes.measures import ProbeResult
from probes.measures.catalog import HIGHER, LOWER, MeasureSubject, select_measures
from probes.views.formatting import MISSING_VALUE, format_number
from probes.views.report_blocks import Cell, Columns, Table, transpose_rows

TOP_SCRIPT_COUNT = 5  # The main table lists this many of each vocabulary's largest scripts.
RANK_CELLS = {True: Cell("best", "gain"), False: Cell(MISSING_VALUE), None: Cell("lossy", "loss")}
RANKING_NOTE = "best: the fewest tokens for that text. lossy: loses some of that text, and is not ranked."
TRANSLATION_KEYS = {
    "English": "english_tokens",
    "Translated": "tokens",
    "English, after a space": "english_tokens_after_space",
    "Translated, after a space": "tokens_after_space",
}

# Each group is a row label and one record per tokenizer.
type RecordGroups = Sequence[tuple[str, Sequence[Any]]]
type CellsByHeading = Mapping[str, Sequence[str | Cell]]


def get_measure_keys(subject: MeasureSubject) -> dict[str, str]:
    return {measure.heading: measure.key for measure in select_measures(subject) if measure.heading}


def get_definitions(subject: MeasureSubject) -> dict[str, str]:
    return {measure.heading: measure.description for measure in select_measures(subject) if measure.heading}


def collect_attribute(report: ProbeResult, attribute: str) -> list[Any]:
    """Return the value of the dotted path `attribute` for each tokenizer of `report`."""
    return list(map(attrgetter(attribute), report.tokenizers))


def group_records(report: ProbeResult, attribute: str, label_format: str) -> RecordGroups:
    """Group the records in `attribute` of each tokenizer. `label_format` formats a group's first record."""
    groups = zip(*collect_attribute(report, attribute), strict=True)
    return [(label_format.format(group[0]), group) for group in groups]


def format_values(records: Sequence[Any], key: str) -> Sequence[str | Cell]:
    if key == "fewest_tokens":
        return [RANK_CELLS[record.fewest_tokens] for record in records]
    return [format_number(getattr(record, key, None), key.endswith("share")) for record in records]


def build_record_table(
    report: ProbeResult, title: str, groups: RecordGroups, subject: MeasureSubject, **keys_by_heading: str
) -> Table:
    """Build a row per label and tokenizer. The columns are `keys_by_heading`, then `subject`'s measures."""
    records = [record for _, group in groups for record in group]
    keys = {**keys_by_heading, **get_measure_keys(subject)}
    values = {heading: format_values(records, key) for heading, key in keys.items()}
    values = {heading: cells for heading, cells in values.items() if set(cells) - {MISSING_VALUE}}
    labels: Columns = [("", [label for label, group in groups for _ in group])]
    if len(report.tokenizers) > 1:
        labels.append(("Tokenizer", collect_attribute(report, "name") * len(groups)))
    return Table(title, [*labels, *values.items()], len(labels), definitions=get_definitions(subject))


def build_tokenizer_table(report: ProbeResult, title: str, values: CellsByHeading) -> Table:
    """Build a table with a column per tokenizer, and a row per applicable measure."""
    rows = [[str(label), *cells] for label, cells in values.items() if set(cells) - {MISSING_VALUE}]
    return Table(title, transpose_rows(["", *collect_attribute(report, "name")], rows))


def format_histograms(report: ProbeResult, attribute: str) -> dict[Any, list[str]]:
    """Format the histogram `attribute` as each key's count per tokenizer, largest total first."""
    histograms = [getattr(profile, attribute, None) for profile in collect_attribute(report, "vocabulary")]
    return {
        key: [MISSING_VALUE if counts is None else format_number(counts.get(key, 0)) for counts in histograms]
        for key, _ in sum(map(Counter, histograms), Counter[Any]()).most_common()
    }


def build_main_tables(report: ProbeResult) -> Iterator[Table]:
    text_groups = group_records(report, "fertility", "{.corpus}")
    title_suffix = f"; parity is relative to {text_groups[0][0]}" if report.parallel else ""
    title = f"Tokens for each text{title_suffix}"
    keys, note = ({"Rank": "fewest_tokens"}, RANKING_NOTE) if len(report.tokenizers) > 1 else ({}, "")
    yield replace(build_record_table(report, title, text_groups, MeasureSubject.TEXT, **keys), note=note)
    marked_groups = [group for group in text_groups if any(row.marks or row.tokens_plain for row in group[1])]
    yield build_record_table(report, "Marks in the texts", marked_groups, MeasureSubject.MARKS)
    groups = group_records(report, "morphology", "{.source}")
    yield build_record_table(
        report, "Morpheme boundaries", groups, MeasureSubject.MORPHOLOGY, Words="word_count"
    )
    yield from (build_vocabulary_table(report), build_word_list_table(report))


def build_vocabulary_table(report: ProbeResult) -> Table:
    profiles, script = collect_attribute(report, "vocabulary"), report.script
    script_counts, main_scripts = format_histograms(report, "by_script"), [script, *report.scripts]
    for name in main_scripts:  # A script of the text gets a row even if no vocabulary has it.
        script_counts.setdefault(name, ["0" if profile else MISSING_VALUE for profile in profiles])
    for profile in filter(None, profiles):
        main_scripts += list(profile.by_script)[:TOP_SCRIPT_COUNT]
    values = {
        "Entries": format_values(profiles, "entries"),
        **{f"  {name}": counts for name, counts in script_counts.items() if name in main_scripts},
        "  Fragments": format_values(profiles, "fragments"),
        "Share of fragments": format_values(profiles, "fragment_share"),
        "Added tokens": format_values(profiles, "added"),
        f"With {script} letters": format_values(profiles, "entries_with_letter"),
        "  Mean run": format_values(profiles, "mean_run"),
        "  Longest run": format_values(profiles, "longest_run"),
    }
    definitions = {
        "Entries": "The tokens of the vocabulary, in total and by script.",
        "Fragments": "Entries that are not valid UTF-8. The single bytes account for 128.",
        "Share of fragments": f"Fragments divided by entries. {LOWER}",
        "Added tokens": "Tokens such as <|endoftext|>, which no merge produces. They are not entries.",
        f"With {script} letters": f"Entries with at least one such letter. {HIGHER}",
        "Mean run": f"The mean of the longest run of {script} characters in those entries. {HIGHER}",
        "Longest run": f"The longest run in any of them. {HIGHER}",
    }
    table = build_tokenizer_table(report, "The vocabulary and its main scripts", values)
    return replace(table, definitions=definitions)


def build_word_list_table(report: ProbeResult) -> Table:
    totals, translations = collect_attribute(report, "diacritics"), collect_attribute(report, "two_scripts")
    values = {
        **{
            heading: format_values(totals, key)
            for heading, key in get_measure_keys(MeasureSubject.TERMS).items()
        },
        "Distinct vowel pairs": [
            f"{sum(pair.distinct for pair in pairs)}/{len(pairs)}" if pairs else MISSING_VALUE
            for pairs in collect_attribute(report, "discrimination")
        ],
        "Tokens /English": format_values(translations, "ratio"),
        "  After a space": format_values(translations, "ratio_after_space"),
    }
    definitions = get_definitions(MeasureSubject.TERMS) | {
        "Distinct vowel pairs": "Words that differ in one vowel should always get different ids.",
        "Tokens /English": f"The tokens of some words, divided by their tokens in English. {LOWER}",
        "After a space": f"The same with a space before each word, as in a sentence. {LOWER}",
    }
    title = f"Word list: {report.word_list}, {len(report.tokenizers[0].terms)} terms"
    return replace(build_tokenizer_table(report, title, values), definitions=definitions)


def build_term_token_table(report: ProbeResult) -> Table:
    words = (word for row in report.tokenizers[0].terms for word in (row.term, row.plain) if word)
    rows: list[list[str | Cell]] = [
        [word, tokenizer_probes.name, Cell.from_pieces(tokenizer_probes.term_tokens[word])]
        for word in dict.fromkeys(words)
        for tokenizer_probes in report.tokenizers
    ]
    columns = transpose_rows(["Term", "Tokenizer", "Tokens"], rows)
    return Table("The tokens of each term", columns, label_count=2, is_last_column_text=True)


def build_detail_tables(report: ProbeResult) -> Iterator[Table]:
    yield build_record_table(
        report, "Term by term", group_records(report, "terms", "{.term}"), MeasureSubject.TERM
    )
    groups = group_records(report, "discrimination", "{0.first} / {0.second}")
    values = {label: ["differ" if pair.distinct else "same" for pair in pairs] for label, pairs in groups}
    yield build_tokenizer_table(report, "Ids of spellings that differ in one vowel", values)
    word_groups = group_records(report, "two_scripts.words", "{0.english} / {0.word}")
    title = "Tokens of the same word in two scripts"
    yield build_record_table(report, title, word_groups, MeasureSubject(0), **TRANSLATION_KEYS)
    run_counts = dict(sorted(format_histograms(report, "run_histogram").items()))
    title = f"Entries by their longest run of {report.script} characters"
    yield build_tokenizer_table(report, title, run_counts)
    yield build_tokenizer_table(report, "Entries by script", format_histograms(report, "by_script"))
