"""Drawing: the same results for the terminal, for HTML and as charts."""
