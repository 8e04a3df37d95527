"""The constraints that there are to export, with their globs."""

from itertools import accumulate, chain
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.memory.entry import Entry
from git_pmem.memory.export.globs import globs_for
from git_pmem.memory.layout import FILES
from git_pmem.memory.paths import FileSet, readings, tied_paths
from git_pmem.memory.prompt.priority import recency
from git_pmem.memory.rule_files import AGENTS_FILE, is_rule_file
from git_pmem.repo.attributes import ignore_rules
from git_pmem.repo.code import listed_files
from git_pmem.repo.places import is_link
from git_pmem.repo.program import Git
from git_pmem.store.snapshot import Snapshot


class Rule(NamedTuple):
    entry: Entry
    globs: tuple[str, ...]


class Constraints(NamedTuple):
    rules: list[Rule]  # in the order in which they get room
    gone: list[str]  # the ids of those whose paths are all gone
    files: FileSet


def constraints_of(project: Snapshot) -> Constraints:
    """Collect the constraints to export.

    The files come from git, so that every clone of a commit gets the same answer.
    """
    entries = _active_constraints(project)
    git = project.layer.git
    listed = listed_files(git)
    files = FileSet(file for file in listed if not is_rule_file(file))
    unlisted = {path for entry in entries for path in tied_paths(entry) if not files.has(path)}
    missing = unlisted - _beyond_git(git, unlisted, listed) - {".", AGENTS_FILE}
    rules, gone = [], []
    for entry in entries:
        paths = tied_paths(entry)
        if entry.values("path") and missing.issuperset(paths):
            gone.append(entry.id)
        else:
            rules.append(Rule(entry, globs_for(paths, files)))
    return Constraints(rules, sorted(gone), files)


def _active_constraints(project: Snapshot) -> list[Entry]:
    """Return the active constraints, those of the core first and then the newest.

    Refuses if any entry cannot be read.
    """
    catalogue = project.catalogue
    for finding in project.skipped():
        raise PmemError(f"{finding.place}: {finding.message}", finding.hint)
    cards = [c for c in catalogue.cards if (c.kind, c.status) == ("constraint", "active")]
    cards.sort(key=lambda card: (card.file not in FILES, recency(card)))
    return [catalogue.require(card.id).entry for card in cards]


def _beyond_git(git: Git, paths: set[str], listed: set[str]) -> set[str]:
    """Return the paths that are ignored, or inside a submodule or a link.

    They may exist on one machine and not on the next.
    """
    inside, questions = set(), {}
    for path in paths:
        for reading in readings(path):
            above = list(accumulate(reading.split("/"), lambda folder, name: f"{folder}/{name}"))
            if listed.intersection(above):
                inside.add(path)
                continue
            # Git refuses to look beyond a link, and needs the slash to know a missing folder.
            link = next((each for each in above if is_link(f"{git.directory}/{each}")), None)
            questions[path, reading] = [f"./{reading}", f"./{reading}/"]
            if link:
                questions[path, reading] = [f"./{link}"]
    if not questions:
        return inside
    ignored = ignore_rules(git, sorted(set(chain.from_iterable(questions.values()))))
    return inside | {path for (path, _), asked in questions.items() if ignored.keys() & asked}
