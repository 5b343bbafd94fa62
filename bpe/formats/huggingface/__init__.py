"""Hugging Face's tokenizer.json, the files beside it, and the Hub."""
