"""Encode chunks and decode ids. Read `merge_loop` first, then `encoder`, which caches its results."""
