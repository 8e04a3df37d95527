"""What an agent is told at the start."""

from collections.abc import Sequence

from git_pmem.memory.layout import MAX_FILE_BYTES, SOUL
from git_pmem.memory.quoting import quoted
from git_pmem.memory.summary import Budget, Section, Summary, summarize
from git_pmem.operations.missing_paths import stale_marks
from git_pmem.store.settings import SOUL_CHARS, SUMMARY_CHARS, SUMMARY_TOKENS
from git_pmem.store.snapshot import Snapshot


def summary(snapshots: Sequence[Snapshot], max_chars: int | None = None) -> Summary:
    """A section for each layer. An entry hides those of its id in later layers."""
    sections = []
    hidden: set[str] = set()
    for snapshot in snapshots:
        entries = [entry for entry in snapshot.memory.entries if entry.id not in hidden]
        budget = Budget(snapshot.config[SUMMARY_CHARS], snapshot.config[SUMMARY_TOKENS])
        unreadable = sum(finding.rule != "bad-config" for finding in snapshot.skipped())
        marks, pages = stale_marks(snapshot, entries), len(snapshot.page_files)
        index = _page_index(snapshot) if pages else []
        name = snapshot.layer.name
        sections.append(Section(name, entries, budget, unreadable, marks, index, pages))
        hidden |= snapshot.memory.by_id.keys()
    soul = "".join(_soul(each, max_chars) for each in snapshots if each.layer.is_global)
    rest = summarize(sections, max_chars and max_chars - len(soul))
    return rest._replace(text=soul + rest.text)


def _page_index(snapshot: Snapshot) -> list[str]:
    from git_pmem.operations.page_index import page_index  # many projects have no pages

    return page_index(snapshot)


def _soul(snapshot: Snapshot, max_chars: int | None) -> str:
    """Under a tight cap, it leaves most of the room to the entries."""
    room = min(snapshot.config[SOUL_CHARS], max_chars // 4 if max_chars else MAX_FILE_BYTES)
    rest = f"the rest is in {snapshot.layer.display(SOUL)}"
    text = quoted("## The user's role and preferences\n", snapshot.text(SOUL), room - 1, rest)
    return text and text + "\n"
