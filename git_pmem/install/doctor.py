"""What is set up, what is broken, and the command that mends it."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from git_pmem.check.memory import judge, shared_faults
from git_pmem.entry.layout import FILE_PATHS, FILES, FOLDER, LIBRARY_PATH, LOCAL
from git_pmem.entry.text import count_entries, shell_word
from git_pmem.errors import UnreadableFileError
from git_pmem.extras.summarizer import summarizer_failure
from git_pmem.git import discover
from git_pmem.git.run import find_program
from git_pmem.install.driver import COMMAND, registered_driver
from git_pmem.install.gaps import has_bans
from git_pmem.install.hooks import find_hooks
from git_pmem.recall.status import unread_memory
from git_pmem.rules.findings import ERROR, Finding
from git_pmem.store.crashes import recent_failures
from git_pmem.store.layers import LAYER_NAMES, Layer
from git_pmem.store.settings import PERSONAL, SUMMARIZER
from git_pmem.store.snapshot import Snapshot, shared_memories
from git_pmem.store.workspace import Workspace

_SHOWN_FAILURES = 5


class Diagnosis(NamedTuple):
    subject: str
    message: str
    fix: str = ""  # empty where all is well
    is_warning: bool = False  # worth a look, though nothing is known to be broken

    def as_json(self) -> dict[str, object]:
        fields = {"subject": self.subject, "message": self.message, "fix": self.fix}
        return {"ok": not self.fix, **fields}


def diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    if not find_program("git-pmem"):
        yield Diagnosis("program", "git-pmem is not on PATH", "add its folder to PATH")
    project = Snapshot(workspace.project)
    yield from _project(project)
    yield from _repository(workspace, project)
    for memory in shared_memories(project):
        yield _shared(memory)
    for name in LAYER_NAMES[1:]:
        yield _layer(f"{name} layer", workspace.layer(name))
    if workspace.personal[SUMMARIZER] and (failure := summarizer_failure(workspace.root)):
        fix = "run the command by hand, or raise pmem.summarizerTimeout"
        yield Diagnosis("summarizer", f"it last failed {failure}; the earlier note stays", fix)
    for key, complaint in workspace.personal.complaints(PERSONAL).items():
        yield Diagnosis("settings", complaint, f"git pmem config --unset {key}")
    for headline, path in recent_failures()[:_SHOWN_FAILURES]:
        yield Diagnosis("failure", f"{headline}; see {path}", is_warning=True)


def _project(project: Snapshot) -> Iterator[Diagnosis]:
    unread = unread_memory(project)
    if any(os.path.lexists(os.path.join(project.layer.folder.path, name)) for name in FILES):
        yield _layer("memory", project.layer)
    elif not any(finding.rule == "not-checked-out" for finding in unread):
        yield Diagnosis("memory", "there is none yet", "git pmem init")
    for finding in unread:
        if finding.rule == "not-checked-out":
            yield Diagnosis("memory", finding.message, _fix(finding))
        elif finding.rule != "shared-memory":  # which has a diagnosis of its own
            yield Diagnosis("memory", f"{finding.message}; {finding.hint}", is_warning=True)


def _repository(workspace: Workspace, project: Snapshot) -> Iterator[Diagnosis]:
    if not workspace.is_checkout:
        yield Diagnosis("repository", "this folder is not in a git checkout", "git init")
        return
    rule = _rule_that_keeps_it_out(workspace)
    if rule:
        message = f"{rule} keeps {FOLDER}/ out of git, so it stays in this folder"
        yield Diagnosis("ignore rules", message)
        if has_bans(project):
            yield from _hooks(workspace)
        return
    yield from _hooks(workspace)
    if os.path.isdir(workspace.project.folder.path) and not _is_link(workspace.project):
        yield _driver(workspace)
        yield _ignore_rules(workspace)


def _fix(finding: Finding) -> str:
    return finding.hint.split("`")[1] if finding.hint.startswith("run `") else finding.hint


def _layer(subject: str, layer: Layer) -> Diagnosis:
    place = existing = layer.folder.path
    while not os.path.lexists(existing):
        existing = os.path.dirname(existing)
    if not os.path.isdir(existing) or not os.access(existing, os.W_OK):
        if layer.is_everywhere:
            fix = "git pmem config --global globalDir FOLDER"
        elif layer.is_committed:
            fix = f"chmod u+w {FOLDER}"
        else:
            fix = f"chmod u+w {shell_word(existing)}"
        return Diagnosis(subject, f"{existing} is not a folder that you can write to", fix)
    report = judge(Snapshot(layer))
    for finding in report.findings:
        if finding.severity == ERROR:
            message = f"{finding.place}: {finding.message}"
            return Diagnosis(subject, message, f"git pmem check{layer.flag}")
    return Diagnosis(subject, f"{report.size.chars:,} characters in {place}")


def _shared(memory: Snapshot) -> Diagnosis:
    for finding in shared_faults(memory):
        return Diagnosis("shared memory", finding.message, _fix(finding))
    entries = count_entries(len(memory.catalogue.ids))
    return Diagnosis("shared memory", f"{memory.layer.name} has {entries}")


def _hooks(workspace: Workspace) -> Iterator[Diagnosis]:
    for hook in find_hooks(workspace):
        if hook.is_optional:
            continue
        message, fix = hook.fault() or (str(hook.path), "")
        yield Diagnosis(f"{hook.path.name} hook", message, fix)


def _driver(workspace: Workspace) -> Diagnosis:
    command = registered_driver(workspace)
    if "pmem merge-driver" not in (command or ""):
        return Diagnosis("merge driver", "it is not registered in this clone", "git pmem init")
    for path, driver in discover.merge_drivers(workspace.git, _entry_paths(workspace)).items():
        if driver != "pmem":
            fix = "git pmem install, and remove any later merge attribute for it"
            return Diagnosis("merge driver", f"the merge attribute of {path} is {driver}", fix)
    upgrade = "" if command == COMMAND else "; `git pmem install` upgrades it"
    return Diagnosis("merge driver", f"registered{upgrade}")


def _ignore_rules(workspace: Workspace) -> Diagnosis:
    lock = f"{FOLDER}/{LOCAL}/lock"
    rules = discover.ignore_rules(workspace.git, [*_entry_paths(workspace), lock])
    if not rules.pop(lock, None):
        return Diagnosis("ignore rules", f"{FOLDER}/{LOCAL}/ is not ignored", "git pmem install")
    for path, rule in rules.items():
        fix = "printf '\\n!/.ai/\\n!/.ai/**/\\n!/.ai/**/*.md\\n' >> .gitignore, or delete that rule"
        return Diagnosis("ignore rules", f"{rule} ignores {path}, so it is never shared", fix)
    return Diagnosis("ignore rules", f"{LOCAL}/ is ignored, and the memory is not")


def _rule_that_keeps_it_out(workspace: Workspace) -> str:
    """Return the ignore rule that names `.ai/` on purpose, unless git tracks it anyway."""
    if _is_link(workspace.project):
        return ""
    rule = discover.rule_naming(workspace.git, FOLDER, FILE_PATHS[0])
    if rule and not discover.is_tracked(workspace.git, FILE_PATHS):
        return rule
    return ""


def _entry_paths(workspace: Workspace) -> list[str]:
    has_library = Snapshot(workspace.project).has_library
    return [*FILE_PATHS, *([f"{LIBRARY_PATH}/NAME.md"] if has_library else [])]


def _is_link(layer: Layer) -> bool:
    """Whether the layer's folder is a symlink.

    Git refuses to answer for a path beyond a symlink.
    """
    try:
        layer.folder.locate(LOCAL)
    except UnreadableFileError:
        return True
    return False
