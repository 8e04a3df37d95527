"""Where the memory goes unread or unenforced in this clone, and how an agent is told of that."""

from collections import Counter

from git_pmem.entry.layout import FOLDER
from git_pmem.entry.text import clipped, escape
from git_pmem.recall.status import unread_memory
from git_pmem.rules.credentials import redact
from git_pmem.rules.findings import Finding
from git_pmem.store.snapshot import Snapshot, enforced_constraints, shared_memories
from git_pmem.store.workspace import Workspace

_HEADING = "## Gaps in this memory (tell the user if one bears on the work)\n"
_TOLD_OF_EACH_RULE, _MESSAGE_CHARS = 2, 200


def gaps(snapshot: Snapshot) -> list[Finding]:
    findings = unread_memory(snapshot)
    if not snapshot.layer.is_committed or any(each.rule == "git-failed" for each in findings):
        return findings
    if has_bans(snapshot) and _lacks_commit_check(snapshot):
        message = "the memory has bans, and this clone has no commit check to enforce them"
        findings.append(Finding("no-commit-check", FOLDER, 1, message))
    return findings


def gaps_text(project: Snapshot) -> str:
    """Return the gaps as a section for an agent, or an empty string if there is none."""
    lines, seen, left_out = [], Counter[str](), 0
    for gap in gaps(project):
        seen[gap.rule] += 1
        if seen[gap.rule] > _TOLD_OF_EACH_RULE:
            left_out += 1
        else:
            message = clipped(redact(gap.message), _MESSAGE_CHARS)
            hint = clipped(redact(gap.hint), _MESSAGE_CHARS)
            lines.append(escape(f"- {message}; {hint}") + "\n")
    if left_out:
        lines.append(f"- {left_out:,} more, which `git pmem status` lists\n")
    return _HEADING + "".join(lines) if lines else ""


def has_bans(project: Snapshot) -> bool:
    """Whether a commit could break a ban. It cannot break one on a command."""
    constraints = enforced_constraints([project, *shared_memories(project)])
    return any(entry.bans_lines for entry in constraints)


def _lacks_commit_check(project: Snapshot) -> bool:
    from git_pmem.install.hooks import find_hooks  # only a memory with bans needs it

    workspace = Workspace(project.layer.git.directory, is_own=True)
    if not workspace.is_checkout:
        return False
    own = next(hook for hook in find_hooks(workspace) if hook.path.name == "pre-commit")
    return own.fault() is not None
