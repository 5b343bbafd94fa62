"""Error types and shell command formatting, shared by all subpackages of `probes`."""
