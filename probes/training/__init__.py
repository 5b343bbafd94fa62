"""Apply the options of `bpelab train` to labeled corpora."""
