"""Finding the definitions that an entry's symbols mean."""

import re
from collections.abc import Sequence

from git_pmem.memory.citations import symbol_word
from git_pmem.memory.paths import covers
from git_pmem.operations.freshness.checkout import Checkout, require_time
from git_pmem.operations.freshness.names import NameFinder

Definitions = list[tuple[str, str]]  # each with its file and its digest


def in_files(checkout: Checkout, symbol: str, files: Sequence[str]) -> Definitions:
    found = []
    for file in files:
        require_time()
        found += [(file, digest) for digest in checkout.definitions(file, symbol)]
    qualifiers = re.findall(r"\w+", symbol.partition("(")[0])[:-1]
    if len(found) < 2 or not qualifiers:
        return found
    # `Pool.acquire` means the one in that class, and `pool.acquire` the one in that module.
    owned = [each for each in found if checkout.definitions(each[0], symbol, strict=True)]
    in_module = [each for each in found if qualifiers[-1] in re.findall(r"\w+", each[0])]
    return owned or in_module or found


def anywhere(
    checkout: Checkout, finder: NameFinder, symbol: str, paths: Sequence[str]
) -> Definitions:
    """The definitions in the entry's paths, or else in all the code. Search for its word first."""
    found = in_files(checkout, symbol, finder.holders(symbol_word(symbol)))
    near = [each for each in found if any(covers(path, each[0]) for path in paths)]
    return near or found
