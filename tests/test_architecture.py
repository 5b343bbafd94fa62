"""Imports are layered and acyclic, `bpe` never prints, and the public signatures can be inspected."""

import ast
import inspect
import re
from graphlib import TopologicalSorter

import pytest

import bpe
import probes
from tests.support import ROOT

# A module may import from its own layer and from earlier layers. The longest matching prefix gives its layer.
LAYERS = [
    ["bpe.minimal", "bpe.errors", "bpe.limits"],
    ["bpe.rules", "bpe.batches", "bpe.padding"],
    ["bpe.engine.__init__", "bpe.engine.runtime"],
    ["bpe.engine.regex", "bpe.engine.merge_reconstruction"],
    ["bpe.patterns", "bpe.vocabulary", "bpe.added"],
    ["bpe.pretokenization", "bpe.engine.training", "bpe.engine.encoding"],
    ["bpe.counts", "bpe.analysis"],
    ["bpe.formats"],
    ["bpe.tokenizer"],
    ["bpe.trainer", "bpe.explain", "bpe.loading"],
    ["bpe.api"],
    ["probes.base"],
    ["probes.corpora"],
    ["probes.id_files", "probes.measures", "probes.checks"],
    ["probes.training"],
    ["probes.comparison"],
    ["probes.views"],
    ["probes.reports"],
    ["probes.playground"],
    ["probes.cli"],
]
SYNTAX_TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in ("bpe", "probes")
    for path in (ROOT / package).rglob("*.py")
    if path != ROOT / package / "__init__.py"  # The top-level packages lazily import every layer.
}


def get_layer_index(module_name):
    layer_indexes = {prefix: index for index, prefixes in enumerate(LAYERS) for prefix in prefixes}
    matching_prefixes = [prefix for prefix in layer_indexes if f"{module_name}.".startswith(f"{prefix}.")]
    return layer_indexes[max(matching_prefixes, key=len)]


def iter_imported_names(module_name):
    for node in ast.walk(SYNTAX_TREES[module_name]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent_packages = module_name.split(".")[: -node.level] if node.level else []
            for alias in node.names:
                yield ".".join(filter(None, [*parent_packages, node.module, alias.name]))


def find_containing_module(dotted_name):
    """Return the module in SYNTAX_TREES that defines `dotted_name`, or None."""
    for module_name in (dotted_name, f"{dotted_name}.__init__"):
        if module_name in SYNTAX_TREES:
            return module_name
    return find_containing_module(dotted_name.rpartition(".")[0]) if "." in dotted_name else None


IMPORT_GRAPH = {
    module: set(map(find_containing_module, iter_imported_names(module))) - {None, module}
    for module in SYNTAX_TREES
}


@pytest.mark.parametrize("module", sorted(SYNTAX_TREES))
def test_imports_follow_layer_order(module):
    for imported_module in IMPORT_GRAPH[module]:
        assert get_layer_index(imported_module) <= get_layer_index(module), imported_module


def test_import_graph_is_acyclic():
    assert set(TopologicalSorter(IMPORT_GRAPH).static_order()) == set(SYNTAX_TREES)


def test_bpe_package_never_prints():
    for module_name, tree in SYNTAX_TREES.items():
        # Calls under `if __name__ == "__main__"` are exempt.
        statements = [node for node in tree.body if not ast.unparse(node).startswith("if __name__")]
        identifiers = {
            node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)
        }
        assert not (module_name.startswith("bpe.") and "print" in identifiers), module_name


def test_every_exported_name_is_documented():
    manual_text = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [name for name in bpe.__all__ if not re.search(rf"(`|bpe\.|import ){name}\b", manual_text)] == []


def test_public_signatures_can_be_inspected():
    public_objects = [getattr(package, name) for package in (bpe, probes) for name in package.__all__]
    members = [member for cls in filter(inspect.isclass, public_objects) for member in vars(cls).values()]
    functions = filter(inspect.isfunction, public_objects + members)
    signatures = {function: inspect.signature(function) for function in functions}
    assert bpe.Tokenizer.to_tiktoken in signatures
