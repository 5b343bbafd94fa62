"""tiktoken's encodings and rank files."""
