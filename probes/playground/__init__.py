"""The local web page of `bpelab play`.

`corpus_store` holds the corpora, `tokenizer_cache` caches tokenizers, `replies` renders the results, and
`server` routes requests.
"""
