"""What git still has and the working tree does not, made ready for search."""

from git_pmem.entry.collection import located_in
from git_pmem.entry.entry import is_link
from git_pmem.entry.hints import command
from git_pmem.git.objects import open_objects
from git_pmem.history.log import events
from git_pmem.recall.read import Found, HistoryMatch, Hit, Passage
from git_pmem.recall.search import AnyHit, Extra
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from git_pmem.words.ranking import Text, entry_text


def searchable_history(workspace: Workspace, now: Snapshot) -> list[Extra]:
    """The last version of each forgotten entry, and each version with details that later went."""
    present = {entry.id: entry for entry, _, _ in now.catalogue.everything()}
    seen = {entry.id: set(entry.details) for entry in present.values()}
    corpus: list[Extra] = []
    for commit, (_, version) in events(workspace):
        if version is None:
            continue
        entry, current = version.entry, present.get(version.entry.id)
        lost = [d for d in entry.details if d not in seen.get(entry.id, ()) and not is_link(d)]
        if lost or entry.id not in seen:
            # `--from` would also take back a later conclusion.
            if not current or current.says_same_as(entry):
                source = [commit.id[:12]]
            else:
                source = []
            restore = command("restore", entry.id, from_=source, apply=True)
            past = HistoryMatch(commit.id, str(restore))
            text = Text("", "\n".join(lost)) if entry.id in seen else entry_text(entry)
            corpus.append((Hit(Found(version, now.layer), past=past), text))
        seen.setdefault(entry.id, set()).update(entry.details)
    return corpus


def with_lines(workspace: Workspace, hits: list[AnyHit]) -> list[AnyHit]:
    """Add line numbers to hits from history.

    History is read without line numbers, so they are found for the few hits that are shown.
    """
    placed: list[AnyHit] = []
    with open_objects(workspace.git_here) as objects:
        for hit in hits:
            found = hit.found
            if hit.past is None or isinstance(found, Passage):
                placed.append(hit)
                continue
            then = Snapshot(workspace.project, objects.files(hit.past.commit))
            located = located_in({found.located.file: then.document(found.located.file)})
            copies = [each for each in located if each.entry.id == found.entry.id]
            placed.append(hit._replace(found=Found(copies[-1], found.layer)))
    return placed
