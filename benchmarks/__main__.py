import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version

from benchmarks.inputs import configure_local_data

SECTIONS = ("training", "encoding", "patterns", "startup", "commands", "scaling", "playground")
LIBRARIES = ("bpelab", "numba", "rustbpe", "tokenizers", "gigabpe", "tiktoken", "fastokens")

selected_sections = sys.argv[1:] or SECTIONS
if unknown_sections := set(selected_sections) - set(SECTIONS):
    sys.exit(f"Unknown section {unknown_sections.pop()!r}. The sections are {', '.join(SECTIONS)}.")
configure_local_data()
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
print(", ".join(f"{library} {version(library)}" for library in LIBRARIES))
for section in selected_sections:
    import_module(f"benchmarks.bench_{section}").run_benchmarks()
