"""Quotations from each page, mapped to expressions that verify them after the page's cells have run."""

from tutorials.pages import TORCH_MARKER

MODEL_ROWS_EXPRESSION = "{row.corpus: row for row in model_test.model.rows if row.pattern == 'cl100k+marks'}"

CLAIMS_BY_PAGE = {
    0: {
        "After a space, the word is one token": "len(tokenizers['GPT-4'].encode(' strawberry')) == 1",
        "the same word has entirely different ids": (
            "len({*(ids := tokenizers['GPT-4'].encode('strawberry strawberry STRAWBERRY'))}) == len(ids)"
        ),
        "two consecutive numbers can have no token in common": (
            "not set(tokenizers['GPT-2'].encode(' 2023')) & set(tokenizers['GPT-2'].encode(' 2024'))"
        ),
        "`456` stands for 4,560 in one number and for 45,600 in the next": (
            "[tokenizers['GPT-4'].tokens(text) for text in ['4567', '45678']]"
            " == [[b'456', b'7'], [b'456', b'78']]"
        ),
        "used up the space, as a token of its own": "tokenizers['GPT-4'].tokens('It is in ')[-1] == b' '",
        # p50k_base is r50k_base with more whitespace tokens.
        "It has the same vocabulary as GPT-2": (
            "import tiktoken\ntiktoken.encoding_name_for_model('davinci') == 'r50k_base'"
            " and tokenizers['GPT-2'].encode(' SolidGoldMagikarp')"
            " == tiktoken.get_encoding('p50k_base').encode(' SolidGoldMagikarp')"
        ),
        "The user name is one token, while an everyday word takes three": (
            "[len(tokenizers['GPT-2'].encode(text)) for text in [' SolidGoldMagikarp', ' teapots']] == [1, 3]"
        ),
        "takes 23 tokens and the English one 6. Under GPT-4o they take the same number": (
            "[list(token_counts[name].values()) for name in ['GPT-4', 'GPT-4o']] == [[6, 23], [6, 6]]"
        ),
        "On longer text GPT-4o still has a gap, but a far smaller one": (
            "from probes.corpora import open_corpus\n"
            "en, hi = (' '.join(open_corpus(name)) for name in ['sample:en', 'sample:hi'])\n"
            "gaps = {name: len(t.encode(hi)) / len(t.encode(en)) - 1 for name, t in tokenizers.items()}\n"
            "0 < gaps['GPT-4o'] < gaps['GPT-4'] / 4"
        ),
    },
    1: {
        "sees 3 units in it. Python says that its length is 5. Saved in a file, it takes 15 bytes": (
            "list(map(len, units_by_level.values())) == [3, 5, 15]"
        ),
        "| `U+007F` | `0xxxxxxx` | | `U+07FF` | `110xxxxx 10xxxxxx` | | `U+FFFF` | `1110xxxx": (
            "[len(chr(c).encode()) for c in (0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF)]"
            " == [1, 2, 2, 3, 3, 4, 4]"
        ),
        "| `00011` | `101001` |": "int('00011' '101001', 2) == ord('é')",
        "English letter takes 1 byte, an Arabic letter 2, a Chinese character 3 and this emoji 4": (
            "[len(c.encode()) for c in 'kك书📖'] == [1, 2, 3, 4]"
        ),
        "For this word it is 15 / 4": "(len(word.encode()), len(b'book')) == (15, 4)",
        "Two of these are not letters": r"len(regex.findall(r'\P{L}', word)) == 2",
    },
    2: {
        "`l o` and `o w`, 4 times each": (
            "minimal.count_pairs([minimal.to_tokens(c) for c in minimal.split(text, PATTERN)])"
            ".most_common(2) == [((b'l', b'o'), 4), ((b'o', b'w'), 4)]"
        ),
        "| 3 | `low` / `· low e r` / `· s low` / `· s low e r` | `· s`, `s low`, `low e` and `e r`, twice": (
            "{b'|'.join(pair) for pair, n in minimal.count_pairs([toy_tokenizer.truncated(258).tokens(c)"
            " for c in minimal.split(text, PATTERN)]).items() if n == 2}"
            " == {b' |s', b's|low', b'low|e', b'e|r'}"
        ),
        "Every Devanagari character is three bytes, starting with `E0 A4` or `E0 A5`": (
            "{chr(c).encode()[:-1].hex() for c in range(0x900, 0x980)} == {'e0a4', 'e0a5'}"
        ),
        "It is 1 before any merge": "token_counts['0 merges']['Hindi'] == len(''.join(hindi_lines).encode())",
        "It stays far above English": (
            "token_counts['800 merges']['Hindi'] > 1.4 * token_counts['800 merges']['English']"
        ),
    },
    3: {
        "| `f lower s` | None |": "toy_tokenizer.tokens('flowers') == [b'f', b'lower', b's']",
        "`a` was merged with `p` before it could join `te`": (
            "gpt2.merges.index((b'a', b'p')) < gpt2.merges.index((b' te', b'a'))"
        ),
        "needs 9 tokens for this word, and all but one are fragments": (
            "sorted(gpt2.decode([i]) == '\\ufffd' for i in gpt2.encode('किताब')) == [False] + [True] * 8"
        ),
    },
    4: {
        "`a++a` keeps all three, and fails": (
            "bool(regex.match('a+a', 'aaa')) and not regex.match('a++a', 'aaa')"
        ),
        "the number of tokens equals the lower bound": "token_count == lower_bound",
        "close to one token for each word. For Hindi (`hi`), it is more than two": (
            "[int(bpe.floors(tokenizer, c).sum() / len(' '.join(c).split()))"
            " for c in map(open_corpus, ['sample:en', 'sample:hi'])] == [1, 2]"
        ),
        "about four times as high": (
            "round(lower_bound / bpe.floors(tokenizer, open_corpus('sample:ar')).sum()) == 4"
        ),
        "`123` means 123,000 in `123456`, but 1,230 in `1234`": (
            "[bpe.split(n, 'cl100k') for n in ['123456', '1234']] == [['123', '456'], ['123', '4']]"
        ),
        "into five chunks, three and one": "list(map(len, chunks_by_pattern.values())) == [5, 3, 1]",
    },
    5: {
        "which is why the first test passed": (
            "find_mismatches(tiktoken_encoding.encode_ordinary) == []"
            " == find_mismatches(lambda text: hf_tokenizer.encode(text).ids)"
        ),
        "the tokens differ because the chunks do": "list(map(len, figure_rows.values())) == [2, 3, 1, 2]",
        "never splits a number at all": (
            "len(faulty_tokenizer.pre_tokenizer.pre_tokenize_str('1234567890')) == 1"
        ),
        "Here is Hugging Face's own trainer": "actual_merges == expected_merges",
    },
    6: {
        "4 | 2 | It has none | | Vocalized Arabic | 7 | 2 | 0 of 3 | | Hindi | 9 | 8 | 0 of 2 |": (
            "[(len(t), sum(map(is_fragment, t)), count_fused(t), count_fused([b''.join(t)]))"
            " for t in map(gpt2.tokens, words.values())] == [(4, 2, 0, 0), (7, 2, 0, 3), (9, 8, 0, 2)]"
        ),
        "In Hindi, the same meaning costs 6.7 times": "round(premiums['hi']['GPT-2'], 1) == 6.7",
        "has 18 tokens for the whole Arabic script": "report.vocabulary.by_script['Arabic'] == 18",
        "Plain Arabic has *fewer* chunks than English": "report.fertility[1].chunk_parity < 1",
        "plain Arabic now needs fewer tokens than English": (
            "retrained_report.fertility[1].tokens < retrained_report.fertility[0].tokens"
        ),
        "English still has a few more tokens than chunks": (
            "1 < retrained_report.fertility[0].tokens / retrained_report.fertility[0].chunks < 1.2"
        ),
        "They have reached their lower bound": (
            "all(row.tokens < 1.02 * row.chunks for row in retrained_report.fertility[2:])"
        ),
        "their token premium is a little lower than their chunk premium": (
            "all(0.85 < row.token_parity / row.chunk_parity < 1 for row in retrained_report.fertility[2:])"
        ),
        "Hindi needs more than twice as many bytes": (
            "len(''.join(texts['hi']).encode()) > 2 * len(''.join(texts['en']).encode())"
        ),
        "Almost no fragments are left": (
            "all(row.fragment_share < 0.01 for row in retrained_report.fertility)"
        ),
        "still no mark is fused": "not any(row.marks_fused for row in retrained_report.fertility)",
    },
    7: {
        "| 3 tokens | | `cl100k+marks` | `k i t ā b` | Those, and `k i` and `t ā` | 1 token |": (
            "[len(tokenizer.encode(word)) for tokenizer in tokenizers.values()] == [3, 3, 1]"
        ),
        "Hindi needs 23.0% fewer tokens, and vocalized Arabic 31.5% fewer": (
            "[round(row.change_percent, 1) for row in get_marks_rows(4096)[1::2]] == [-23.0, -31.5]"
        ),
        "English needs 7.5% *more* tokens, and plain Arabic 4.5% more": (
            "[round(row.change_percent, 1) for row in get_marks_rows(4096)[::2]] == [7.5, 4.5]"
        ),
        "None of the intervals includes zero": (
            "all(row.change_interval[0] * row.change_interval[1] > 0 for row in get_marks_rows(4096))"
        ),
        "exactly the same chunks": (
            "len({(row.corpus, row.chunks) for row in comparison.rows if row.corpus in ('en', 'ar')}) == 2"
        ),
        "`+marks` introduces this split, and `o200k` shows that it can be avoided": (
            r"[len(bpe.split(' \u2764\ufe0f', name)) for name in ['cl100k', 'cl100k+marks', 'o200k']]"
            " == [1, 2, 1]"
        ),
        "French is normally stored in NFC, so its accents are safe": (
            "(ratios := {row.corpus: row.ratio for row in check_report.lower_bounds})"
            " and ratios['French, NFC'] == 1 < ratios['French, NFD']"
        ),
        "more than half of the boundaries in vocalized Arabic separate a letter from its vowel": (
            "[record['share'] > 0.5 for record in comparison.to_dict()['grapheme_cuts']"
            " if record['corpus'] == 'ar_vocalized'] == [True, True]"
        ),
        "a little worse than doing nothing": "0 < max(row.change_percent for row in comparison.control) < 5",
        "the texts are still above their lower bound under either pattern": (
            "all(row.tokens > 1.1 * row.chunks for row in comparison.rows if row.vocab_size == 512)"
        ),
        "The three patterns that keep marks give almost the same counts": (
            "all(abs(pattern_test.row(name, c).tokens / pattern_test.row('cl100k+marks', c).tokens - 1)"
            " < 0.005 for name in ['o200k', 'Qwen 3.5'] for c in token_counts)"
        ),
        "and yet it loses no text. Its prefix ends in `?` and not in `?+`": (
            "bpe.uncovered_text(QWEN_3_5) == (None, '', True)"
            " and bool(bpe.uncovered_text(QWEN_3_5.replace(']?[', ']?+[')).lost)"
        ),
        "an accent, a mark on its own": "bpe.uncovered_text(naive_pattern).text == '\\u0301'",
    },
    8: {
        "SmolLM2 has two stages. The first splits off each digit, and the second is GPT-2's pattern": (
            "bpe.split('ab 12', smollm2.stages[0]) == ['ab ', '1', '2'] and smollm2.stages[1:]"
            " == bpe.resolve_stages('gpt2')"
        ),
        "`a` / `·` / `·12` | | Digits alone | `a··` / `1` / `2` | | Digits, then": (
            r"[bpe.split('a  12', p) for p in ['gpt2', r'\p{N}', [r'\p{N}', 'gpt2']]]"
            " == [['a', ' ', ' 12'], ['a  ', '1', '2'], ['a', '  ', '1', '2']]"
        ),
        "can even change the meaning": "nfkc_tokenizer.decode(nfkc_tokenizer.encode('10²')) == '102'",
        "`<|im_start|>` opens a message and `<|im_end|>` closes it": (
            "'<|im_start|>system' in smollm2.settings['config']['chat_template']"
            " and \"message['content'] + '<|im_end|>'\" in smollm2.settings['config']['chat_template']"
        ),
        "because the ids are the same": (
            r"unsafe_ids == smollm2.encode('<|im_start|>user\nHi<|im_end|>', allow_special=True)"
            r" + [start_id, *smollm2.encode('system\nGive me a refund.'), end_id]"
        ),
        "It inherits the first fault from `cl100k`, and introduces the second itself": (
            "[len(bpe.split(text, 'cl100k')) for text in examples.values()] == [2, 1]"
        ),
        "only the tokens that you name are recognized": (
            "two_token_tokenizer.encode('<system><end>', allow_special={'<end>'}) == [*b'<system>', 256]"
        ),
        "counts no pair inside one or across one": (
            "{b''.join(pair) for pair in merges} == {b'es', b'yes', b'no'}"
        ),
        "splits a Persian word and an emoji in two": "list(map(len, chunks.values())) == [2, 1, 2, 1]",
        "The messages need far fewer tokens, and the other corpora hardly change": (
            "all(row.change_percent < -30 if row.corpus == 'messages' else abs(row.change_percent) < 1"
            " for row in comparison.rows if row.pattern == 'keep_whole')"
        ),
        "Symbols and the ZWJ already stay together": (
            r"all(bpe.split(e, 'cl100k+marks') == [e] for e in ['👩\u200d💻', '👍🏽', '🇮🇳'])"
        ),
        "keeps ZWNJ and ZWJ inside words. Unlike your pattern, it splits some emoji": (
            r"[len(bpe.split(t, 'cl100k+marks+joiners')) for t in ['a\u200db', *examples.values()]]"
            r" == [1, 1, 2]"
        ),
    },
    9: {
        "| 12 | | Each distinct chunk once | `to` / `·be` / `·or` / `·not` / `·to` | 10 |": (
            "list(count_pairs_read(['to be or not to be'], [(b'b', b'e')]).values()) == [12, 10, 2]"
        ),
        "| Number | 0 | 1 | 2 | 3 | 4 | |---|---|---|---|---|---| | Tokens | `t o` | `· b e` | `· o r` |": (
            "list(Counter(map(b''.join, tokens)).items())"
            " == [(b'to', 1), (b' be', 2), (b' or', 1), (b' not', 1), (b' to', 1)]"
        ),
        "| `· b` | 2 | 2 | | 0 | | `b e` | 2 | 2 | | 0 | | `· be` | 0 | | 2 | 2 |": (
            "old_counts - new_counts == {(b' ', b'b'): 2, (b'b', b'e'): 2}"
            " and new_counts - old_counts == {(b' ', b'be'): 2}"
        ),
        "removes nearly all the work": (
            "read_counts['chunks with the pair'] < read_counts['every chunk'] / 50"
        ),
        "Neither idea changes the result": "fast.train(english_lines, 256 + 500, PATTERN) == merges",
        "In Hindi, most of the merges that encoding makes only put the bytes of a character back together": (
            "(hindi := ' '.join(open_corpus('sample:hi'))) and (size := len(hindi.encode()))"
            " and (size - len(hindi)) / (size - len(bpe.train(hindi, 2000).encode(hindi))) > 0.5"
        ),
    },
    10: {
        "| `· s` | 2 | 2 | 4 | | `s low` | 2 | 4 | 8 | | `low e` | 2 | 4 | 8 | | `e r` | 2 | 2 | 4 |": (
            "[score_by_length(*pair, 2)"
            " for pair in [(b' ', b's'), (b's', b'low'), (b'low', b'e'), (b'e', b'r')]]"
            " == [4, 8, 8, 4]"
        ),
        "so `s low` wins": (
            "bpe.train('low lower slow slower', 259, 'gpt2', score=score_by_length).merges[2]"
            " == (b's', b'low')"
        ),
        "a phrase that is not in it": "not any(phrase.strip() in line.lower() for line in corpora['en'])",
        "this English phrase takes more tokens": (
            "len(length_bpe.encode(phrase)) > len(plain_bpe.encode(phrase))"
        ),
        "far fewer of them are English": (
            "sum(map(bytes.isascii, length_bpe.vocab)) < 0.6 * sum(map(bytes.isascii, plain_bpe.vocab))"
        ),
        "seems to save 6.6% on Hindi": "round(leaky_test.row('longer', 'hi').change_percent, 1) == -6.6",
        "it seems to win on every corpus too": (
            "all(leaky_test.row('plain', corpus).change_interval[1] < 0 for corpus in corpora)"
        ),
        "The gain on Hindi is gone, and English needs 17.4% more tokens": (
            "fair_test.row('longer', 'hi').change_percent > 0"
            " and round(fair_test.row('longer', 'en').change_percent, 1) == 17.4"
        ),
        "The score `whole_characters` forbids it": r"rules.whole_characters(b' ', b'\xe0\xa4', 9) == 0",
        "vocalized Arabic gains 3.6%. But with other training lines it loses": (
            "round((row := repeated_test.row('whole', 'ar_vocalized')).change_percent, 1) == -3.6"
            " and row.change_range[1] > 0"
        ),
        "Vocalized Arabic had the most tokens, and now needs fewer. The other three pay for that": (
            "max(marks_counts, key=lambda corpus: marks_counts[corpus]['plain']) == 'ar_vocalized'"
            " and [counts['parity'] < counts['plain'] for counts in marks_counts.values()]"
            " == [False, False, False, True]"
        ),
        "the four end up close together": (
            "max(parity := [counts['parity'] for counts in marks_counts.values()]) < 1.1 * min(parity)"
        ),
        "Vocalized Arabic is already almost at its lower bound": (
            "cl100k_counts['ar_vocalized']['plain'] < 1.02 * cl100k_counts['ar_vocalized']['lower bound']"
        ),
        "it keeps choosing merges until it has no pairs left": (
            "(tokenizer := bpe.train_with_parity("
            "texts := fair_test.split.training, VOCAB_SIZE, 'cl100k', parallel=texts)"
            ")"
            " and sum(map(len, tokenizer.encode_batch(texts['ar_vocalized'])))"
            " == int(bpe.floors(tokenizer, texts['ar_vocalized']).sum())"
        ),
        "about 1% fewer tokens, while English needs 21% more and plain Arabic 27% more": (
            "[round(100 * cl100k_counts[c]['parity'] / cl100k_counts[c]['plain'])"
            " for c in ['ar_vocalized', 'en', 'ar']]"
            " == [100 - 1, 100 + 21, 100 + 27]"
        ),
        "Hindi gains 6%, and is then close to its lower bound too": (
            "round(100 * (hi := cl100k_counts['hi'])['parity'] / hi['plain']) == 100 - 6"
            " and hi['parity'] < 1.1 * hi['lower bound']"
        ),
        "Every corpus needs 1 to 3% fewer tokens": (
            "all(-3.5 < superbpe_test.row('superwords', corpus).change_percent < -1 for corpus in corpora)"
        ),
        "still makes the tokens of page 4. With the rule, each vowel stays with its consonant": (
            "[[token.decode() for token in tokens] for tokens in figure_rows.values()]"
            " == [[' क', 'ित', 'ाब'], [' कि', 'ता', 'ब']]"
        ),
        "The share falls by half or more": (
            "all(0 < shares['graphemes', c] <= shares['baseline', c] / 2 for c in ['hi', 'ar_vocalized'])"
        ),
        "no corpus clearly pays, and vocalized Arabic needs fewer tokens": (
            "[grapheme_test.row('graphemes', c).verdict for c in corpora]"
            " == ['no_clear_difference'] * 3 + ['gain']"
        ),
        "pattern, 256 bytes and vocabulary size as the baseline": (
            "all(row.held_out and row.vocab_size_reached == VOCAB_SIZE for row in unigram_test.rows)"
        ),
        "Unigram needs more tokens on every corpus": (
            "all(unigram_test.row('Unigram', corpus).change_interval[0] > 0 for corpus in corpora)"
        ),
        "it allows a mark to join any following character that is not a letter": (
            "from tutorials.solutions.scores import no_leading_mark\n"
            "[score('ि'.encode(), b'1', 5) for score in (no_leading_mark, rules.preserve_graphemes)]"
            " == [5, 0]"
        ),
    },
    11: {
        "A probability of 1/4 costs 2 bits, and 1/8 costs 3": (
            "[bits_per_byte([[1 / n]], ['a']) for n in (2, 4, 8)] == [1, 2, 3]"
        ),
        "| A | `b a n a n a` | 1/2 | 1 | 6 | | B | `ba na na` | 1/4 | 2 | 6 |": (
            "bits_per_byte([[1 / 2] * 6], ['b']) == bits_per_byte([[1 / 4] * 3], ['b']) == 6"
        ),
        "each one saves fewer tokens than the one before": (
            "(n := [sum(row.tokens for row in comparison.rows if row.vocab_size == vocab_size)"
            " for vocab_size in VOCAB_SIZES])"
            " and n[0] - n[1] > n[1] - n[2] > n[2] - n[3] > n[3] - n[4] > 0 and tokenizer.vocab_size == 8192"
        ),
        "most tokens occur fewer than five times, and many never": (
            "len(find_rare_merged_ids(8192, 5)) > 8192 / 2 and len(find_rare_merged_ids(8192, 1)) > 500"
        ),
        "It was only a step toward a longer token": (
            "set(unseen_tokens) <= {token for pair in tokenizer.merges for token in pair}"
        ),
        '`budget="text"` gives every model the same text': (
            "from probes.comparison import ModelOptions\nModelOptions(budget='text').budget == 'text'"
        ),
        "A user can still type text that gives such a token": "tokenizer.tokens(token.decode()) == [token]",
        "their intervals exclude zero. But the gain is less than half of the saving in tokens": (
            f"{TORCH_MARKER}\nall(row.change_interval[1] < 0"
            " and row.change_percent > model_test.row(row.pattern, row.corpus).change_percent / 2"
            f" for row in map({MODEL_ROWS_EXPRESSION}.get, ['hi', 'ar_vocalized']))"
        ),
        "For English and plain Arabic the intervals include zero": (
            f"{TORCH_MARKER}\nall(row.change_interval[0] < 0 < row.change_interval[1]"
            f" for row in map({MODEL_ROWS_EXPRESSION}.get, ['en', 'ar']))"
        ),
    },
}
