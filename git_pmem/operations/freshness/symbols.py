"""Finding the definitions that an entry's symbols mean."""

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
    return found


def anywhere(
    checkout: Checkout, finder: NameFinder, symbol: str, paths: Sequence[str]
) -> Definitions:
    """The definitions in the entry's paths, or else in all the code. Search for its word first."""
    found = in_files(checkout, symbol, finder.holders(symbol_word(symbol)))
    near = [each for each in found if any(covers(path, each[0]) for path in paths)]
    return near or found
