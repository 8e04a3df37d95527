"""The rules on what a repository publishes under `.ai/` beside its own memory."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from git_pmem.check.commit import Commit
from git_pmem.check.states import NOT_IN_CLONE, Change, OnDisk, State
from git_pmem.entry.layout import CONFIG, FOLDER, SHARED, holds_entries, is_page
from git_pmem.entry.text import git_in, shell_word
from git_pmem.errors import UnreadableFileError
from git_pmem.git.history import merge_bases
from git_pmem.git.objects import merge_heads
from git_pmem.rules.findings import Finding
from git_pmem.rules.stored import check_names, check_text


def other_credentials(change: Change) -> Iterator[Finding]:
    """Find credentials in the tracked files that are not read as the project's memory.

    It follows the rules that try to read the memory, and so knows which files they could not.
    """
    state, memory = change.after, change.after.memory
    names = change.names if isinstance(change, Commit) else state.files.items
    for name in names:
        item = state.files.items.get(name)
        if item is None or not item.is_regular:
            continue
        is_memory = holds_entries(name) or is_page(name) or name == CONFIG
        if is_memory and memory.reads(name) and name not in memory.unreadable:
            continue
        text = b"".join(_content(state, name)).decode(errors="replace")
        findings = list(check_names([name]))
        # A NUL may end a word, or pad each letter as in UTF-16.
        for reading in dict.fromkeys([text.replace("\0", " "), text.replace("\0", "")]):
            findings += check_text(name, reading)
        yield from dict.fromkeys(each for each in findings if each.rule == "credential")


def unfetched_shared(change: Change) -> Iterator[Finding]:
    """Fail where a shared memory's rules are in force and cannot be read."""
    project = change.after.memory
    for memory in change.after.shared:
        if memory.layer.absence is NOT_IN_CLONE and project.reads(SHARED):
            name = memory.layer.name
            path, pin = f"{FOLDER}/{name}", project.source.pinned_commit(name)
            message = f"the rules of {name} cannot be checked: {NOT_IN_CLONE.reason}"
            fetch = f"git submodule update --init {shell_word(f':/{path}')} && "
            fetch += f"{git_in(path)} fetch origin {pin}"
            remedy = f"run `{fetch}`; in CI, check out with submodules and their history"
            yield Finding("unfetched-shared", name, 1, message, remedy)


def shared_rollback(commit: Commit) -> Iterator[Finding]:
    """Stop a commit that pins an older shared memory, as `commit -a` does after a pull."""
    names = [name for name in commit.after.files.submodules() if name.startswith(f"{SHARED}/")]
    head, git = commit.before.commit, commit.git
    if not names or not head:
        return
    from git_pmem.git.submodules import descends_from, pin_in, was_pinned  # few commits need it

    others = merge_heads(git)
    bases = merge_bases(git, head, others[0]) if others else []
    for name in names:
        if name not in commit.names and not others:
            continue
        path, new = f"{FOLDER}/{name}", commit.after.files.items[name].oid
        unchanged = [pin_in(git, base, path) for base in bases]
        for parent in (head, *others):
            old = pin_in(git, parent, path)
            if not old or old in (new, *unchanged) or descends_from(git.directory, path, new, old):
                continue
            if descends_from(git.directory, path, old, new) or was_pinned(git, parent, path, new):
                message = f"this commit takes {name} back from {old[:10]} to the older {new[:10]}"
                word = shell_word(f":/{path}")
                remedy = f"run `git restore --staged --source={parent[:10]} {word} && "
                remedy += f"git submodule update {word}`; to go back on purpose, use --no-verify"
                yield Finding("shared-rollback", name, 1, message, remedy)
                break


def _content(state: State, name: str) -> Iterable[bytes]:
    if isinstance(state, OnDisk):
        with suppress(UnreadableFileError):  # then what is staged is all that can be judged
            return [state.memory.source.read(name) or b""]
    return state.repository.objects.chunks(state.files.items[name].oid)
