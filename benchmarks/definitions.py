"""How often the right lines are found for a symbol: python -m benchmarks.definitions CLONE:EXT...

For example `../click:py ../cobra:go`. The truth comes from tree-sitter, so install `tree-sitter`
and the grammar of each language, such as `tree-sitter-go`. Misses go to standard error.
"""

import importlib
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from git_pmem.freshness.definitions import find_definitions

FILES = 60
SAMPLE = 300
GRAMMARS = {"py": "python", "js": "javascript", "ts": "typescript", "rs": "rust"}
CONTAINER = re.compile(
    r"(class|interface|enum|record|annotation_type)_de(claration|finition)"
    r"|abstract_class_declaration|(impl|trait|mod)_item"
)
DEFINITION = re.compile(
    r"(generator_)?function_(definition|declaration|item|signature|signature_item)"
    r"|method_(definition|declaration)|type_(alias_declaration|definition|spec|alias)"
    r"|(struct|enum|union|type|const|static)_item|macro_definition|(const|var)_spec"
    r"|variable_declarator|assignment|init_declarator|preproc_(function_)?def"
    r"|(struct|enum|union)_specifier"
)
WRAPPER = re.compile(
    r"decorated_definition|export_statement|(lexical|variable|field)_declaration|declaration"
)


class Definition(NamedTuple):
    owner: str
    name: str
    lines: range


def parser(suffix: str) -> Any:
    library = importlib.import_module("tree_sitter")
    grammar = importlib.import_module(f"tree_sitter_{GRAMMARS.get(suffix, suffix)}")
    language = grammar.language_typescript() if suffix == "ts" else grammar.language()
    return library.Parser(library.Language(language))


def name_of(node: Any) -> str:
    for field in ("declarator", "name", "left", "type"):
        if inner := node.child_by_field_name(field):
            return name_of(inner)
    return str(node.text.decode()).strip("(*)")


def lines_of(node: Any) -> range:
    while WRAPPER.fullmatch(node.parent.type):
        node = node.parent
    first = node
    while first.prev_sibling and first.prev_sibling.type in ("attribute_item", "decorator"):
        first = first.prev_sibling
    start = node.start_point[0]
    return range(first.start_point[0], start + node.text.rstrip().count(b"\n") + 1)


def definitions(parent: Any, owner: str = "") -> Iterator[Definition]:
    """Yield what is defined outside functions and values."""
    for node in parent.named_children:
        if node.type == "variable_declarator" and b"= require(" in node.text:
            continue
        if CONTAINER.fullmatch(node.type):
            if node.type != "impl_item":
                yield Definition(owner, name_of(node), lines_of(node))
            yield from definitions(node, name_of(node))
        elif DEFINITION.fullmatch(node.type):
            if node.type.endswith("specifier") and not node.child_by_field_name("body"):
                continue
            receiver = node.child_by_field_name("receiver")
            within = name_of(receiver.named_children[0].children[-1]) if receiver else owner
            yield Definition(within, name_of(node), lines_of(node))
        elif not re.search(r"call|function|lambda|constructor|initializer", node.type):
            yield from definitions(node, owner)


def git(clone: str, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def code_lines(text: str, spans: list[range]) -> set[int]:
    lines = text.split("\n")
    return {n for span in spans for n in span if not re.match(r"\s*($|# |//|/?\*)", lines[n])}


def measure(clone: str, suffix: str) -> None:
    chance = random.Random(0)
    reader = parser(suffix)
    paths = git(clone, "ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")
    paths = [path for path in paths if path.endswith(f".{suffix}") and ".min." not in path]
    cases, others = [], []
    for path in chance.sample(paths, min(FILES, len(paths))):
        data = git(clone, "show", f"HEAD:{path}")
        text, tree = data.decode(errors="replace"), reader.parse(data)
        known = [d for d in definitions(tree.root_node) if d.name.isidentifier()]
        for owner, name, _ in known:
            spans = [d.lines for d in known if d.name == name and owner in ("", d.owner)]
            cases.append((path, text, f"{owner}.{name}".lstrip("."), spans))
        words = set(re.findall(r"[^\W\d]\w{3,}", text)) - {d.name for d in known}
        others += [(path, text, word) for word in sorted(words)]

    cases = chance.sample(cases, min(SAMPLE, len(cases)))
    started = time.process_time()
    answers = [find_definitions(text, symbol) for _, text, symbol, _ in cases]
    seconds = time.process_time() - started
    right = nothing = 0
    for (path, text, symbol, spans), found in zip(cases, answers, strict=True):
        if code_lines(text, found) == code_lines(text, spans):
            right += 1
        else:
            nothing += not found
            header = text.split("\n")[spans[0].start][:80]
            print(path, symbol, spans[:3], found[:3], header, file=sys.stderr)
    others = chance.sample(others, min(SAMPLE, len(others)))
    extra = [(path, word) for path, text, word in others if find_definitions(text, word)]
    print(*extra, file=sys.stderr)
    print(
        f"{clone} .{suffix}: right {right} of {len(cases)}, not found {nothing};"
        f" other words found {len(extra)} of {len(others)}; {seconds * 1000:.0f} ms"
    )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        measure(*argument.rsplit(":", 1))
