"""Planning where our git hooks go beside other people's, and how they come out again.

A hook that is in our way is renamed, and ours runs it first. It may read its role from its own
name, and look for its files beside itself or beside the target of its link. So it must not notice.
"""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from git_pmem.errors import PmemError
from git_pmem.git.discover import common_directory, hook_directories
from git_pmem.git.run import Git, find_program
from git_pmem.install import managers
from git_pmem.install.driver import registered_driver
from git_pmem.install.managers import HAS_ASKED, WayIn, stops_on_our_check, text_of
from git_pmem.store.workspace import Workspace

HOOKS = ("pre-commit", "pre-merge-commit")
KEPT = ".before-pmem"
_INIT, _INSTALL = "git pmem init", "git pmem install"
_MARKER = "\n# git pmem:"
_GATE = f"{HAS_ASKED} || exit 0"
# Where the pre-commit framework and lefthook move a hook that they find.
_LEGACY, _OLD = ".legacy", ".old"
# A line of our hook that has one of these is ours to renew, whatever else it says.
_OUR_WORDS = (KEPT, "git-pmem check ")

_SCRIPT = """\
#!/bin/sh
# git pmem: warns when {what} brings back a forgotten entry, or misplaces an edit.
{condition} || exit 0
git-pmem check --replay </dev/null >&2 || git-pmem --version >/dev/null 2>&1 ||
    echo "warning: git-pmem does not start: put it on PATH, or reinstall it" >&2
exit 0
"""
_IS_PICK = (
    "git rev-parse --quiet --verify CHERRY_PICK_HEAD >/dev/null && "
    'test ! -d "$(git rev-parse --git-path rebase-merge)"'
)

# A rebase is judged at its end, since it drops a commit that has become empty with no hook.
# Git LFS wants post-commit for itself, so a cherry-pick is judged just before its commit.
REPLAY_HOOKS = {
    "post-rewrite": _SCRIPT.format(what="a rebase", condition='test "$1" = rebase'),
    "prepare-commit-msg": _SCRIPT.format(what="a cherry-pick", condition=_IS_PICK),
}

# Only a shell can be told a false name. Any other hook runs from a stand-in for the hooks' folder,
# which is beside it so that relative links and paths lead to the same places.
STAND_IN = f"""\
run_earlier() (
    hook=$1 && shift
    hooks=$(CDPATH='' cd -P "$(dirname "$0")" && pwd) || exit
    stand_in=$(mktemp -d "$hooks.XXXXXX" 2>/dev/null) || exec "$hooks/$hook{KEPT}" "$@"
    trap 'rm -rf "$stand_in"' EXIT
    trap 'exit 1' HUP INT TERM
    echo '*' >"$stand_in/.gitignore"
    for file in "$hooks"/* "$hooks"/.[!.]*; do
        name=${{file##*/}}
        if [ ! -e "$file" ] || [ -e "$file{KEPT}" ] || [ "$name" = .gitignore ]; then
            continue
        elif [ "$name" != "${{name%{KEPT}}}" ]; then
            cp -Pp "$file" "$stand_in/${{name%{KEPT}}}" || exit
        elif [ -x "$file" ] && [ "$name" != "${{name#"$hook"}}" ]; then
            cp -RPp "$file" "$stand_in" || exit # such as pre-commit.d, where `find` skips links
        else
            ln -s "$file" "$stand_in" || exit
        fi
    done
    "$stand_in/$hook" "$@"
    status=$?
    rm -f "$stand_in/.gitignore"
    for file in "$stand_in"/* "$stand_in"/.[!.]*; do # what it saved beside itself
        if [ -e "$file" ] && [ ! -e "$hooks/${{file##*/}}" ]; then mv "$file" "$hooks"; fi
    done
    exit $status
)""".splitlines()

_SHELL = re.compile(r"#! *((?:\S*/env +|\S*/)(?:ba|da)?sh(?: -[a-z]+)?) *\n")
# A sourced script can take $0 apart. It cannot read or run it, and a glob would find the kept file.
_NAME_ONLY = re.compile(r'(?:dirname|basename) +(?:-- +)?"?\$\{?0|\$\{0[#%]')
_NEEDS_ITS_FILE = re.compile(r"BASH_SOURCE|\$\{?0|[.\w]\*")


@dataclass
class Plan:
    """What installing or removing a hook would change.

    `files` are for `replacing`, in an order that keeps every hook running at each step.
    """

    files: dict[Path, str | Path | None] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)
    spares_tracked: bool = False  # whether a file that git tracks must stay as it is


class Hook:
    """A place where git looks for a hook."""

    def __init__(self, workspace: Workspace, root: str, path: Path, is_inherited: bool) -> None:
        self._workspace, self._root, self._is_inherited = workspace, Path(root), is_inherited
        self.path, self._kept = path, Path(f"{path}{KEPT}")
        self._git_directory = Path(common_directory(workspace.root))
        self._is_private = self._git_directory in path.parents
        self._is_shared = is_inherited or not (self._is_private or self._root in path.parents)
        self.is_optional = path.name in REPLAY_HOOKS  # it goes only where it needs no one's help
        self._is_foreign = os.path.lexists(path) and not _is_ours(path)

    def plan_install(self, plan: Plan) -> None:
        if self.is_optional:
            if self._is_private and not (self._is_shared or self._is_switched_off or self._way_in):
                self._plan_script(plan)
            return
        if self._is_switched_off:
            plan.to_do.append(f"core.hooksPath switches hooks off. Run: {self._switch_on}")
            return
        if not self._way_in or _is_ours(self.path):
            self._plan_script(plan)
        elif self._way_in.calls_us and not _runs(self.path):
            plan.to_do.append(f"{self.path} does not run. Run: {self._activation}")
        coming = managers.coming_managers(self.path.name, self._root)
        ways = [self._way_in] if self._way_in else list(coming)
        plan.to_do += [way.advice for way in ways if not way.calls_us]

    def plan_uninstall(self, plan: Plan) -> None:
        places = [self.path, Path(f"{self.path}{_LEGACY}"), Path(f"{self.path}{_OLD}")]
        scripts = [place for place in places if _is_ours(place)]
        for script in scripts:
            self._plan_removal(script, plan)
        if not scripts and os.path.lexists(self._kept) and not _is_tracked(self._kept):
            if not self._is_foreign:
                self._plan_removal(self.path, plan)
            elif text_of(self._kept) == text_of(self.path):
                plan.files[self._kept] = None
                plan.changes.append(f"remove {self._kept}, a copy of {self.path.name}")
            else:
                plan.to_do.append(f"{self._kept} is an earlier hook, which no longer runs.")
        if self.path not in scripts and self._way_in and self._way_in.calls_us:
            plan.to_do.append(f"Take git pmem's lines out of {self._way_in.file} by hand.")

    def fault(self) -> tuple[str, str] | None:
        """Why a commit would not be checked, and what mends that."""
        if self._is_switched_off:
            return "core.hooksPath switches hooks off", self._switch_on
        script, way_in = text_of(self.path), self._way_in
        if HAS_ASKED in script and registered_driver(self._workspace) is None:
            return f"{self.path} passes over this repository", _INIT
        if _is_ours(self.path):
            return self._own_fault(script)
        if not way_in:
            if _runs(self.path) and stops_on_our_check(script):
                return None
            return (f"{self.path} does not run git pmem", _INIT)
        legacy = Path(f"{self.path}{_LEGACY}")
        if not way_in.calls_us and not (_is_ours(legacy) and _runs(legacy)):
            return f"{way_in.file} does not run git pmem", way_in.advice
        if _runs(self.path):
            return None
        return (f"{self.path} does not run", self._activation)

    def _own_fault(self, script: str) -> tuple[str, str] | None:
        if not _runs(self.path):
            return f"{self.path} is not executable", f"chmod +x {shlex.quote(str(self.path))}"
        if KEPT in script and not _runs(self._kept):
            return f"{self.path} fails, since it cannot run {self._kept.name}", _INSTALL
        if not stops_on_our_check(script):
            fix = f"rm {shlex.quote(str(self.path))} && {_INSTALL}, after saving your lines in it"
            return f"{self.path} was edited, and no longer runs git pmem", fix
        return None

    @cached_property
    def _way_in(self) -> WayIn | None:
        """Return the hook manager that owns this hook, or None if we may write it."""
        manager = managers.manager_of(self.path, self._root)
        if manager:
            return manager
        if self._is_shared and (
            self._is_foreign or (self._is_inherited and not _is_ours(self.path))
        ):
            reason = "Other repositories may use these hooks, so they are left as they are"
            return managers.script_way_in(self.path, reason, is_shared=True)
        if not _is_ours(self.path) and _is_tracked(self.path):
            return managers.script_way_in(self.path, "The hook is tracked, so it is left alone")
        return None

    @property
    def _is_switched_off(self) -> bool:
        for folder in self.path.parents:
            if os.path.exists(folder):
                return not folder.is_dir()
        return True  # a drive can be missing

    @property
    def _switch_on(self) -> str:
        folder = shlex.quote(str(self._git_directory / "hooks"))
        return f"git config core.hooksPath {folder} && {_INSTALL}"

    @property
    def _activation(self) -> str:
        if self._way_in and self._way_in.activation and not self.path.exists():
            return f"cd {shlex.quote(str(self._root))} && {self._way_in.activation}"
        return f"chmod +x {shlex.quote(str(self.path))}"

    def _plan_script(self, plan: Plan) -> None:
        path, kept = self.path, self._kept
        if _is_edited(path) and _runs(path):
            return
        _refuse_edited(path, "make it executable, or delete it")
        script = self._script(path if self._is_foreign else kept)
        if plan.spares_tracked and _is_tracked(path):
            if text_of(path) != script or not _runs(path):
                plan.to_do.append(f"{path} is tracked, so it stays. `{_INSTALL}` renews it.")
            return
        if self._is_foreign:
            if os.path.lexists(kept) and text_of(kept) != text_of(path):
                spare = _spare_name(kept)
                plan.files[spare] = kept
                plan.changes.append(f"save {kept}, which no longer ran, as {spare.name}")
            plan.files[kept] = path
        if text_of(path) != script or not _runs(path):
            plan.files[path] = script
            first = f", which first runs {kept.name}" if self._is_foreign else ""
            plan.changes.append(f"install {path}{first}")
        is_committable = not (self._is_private or self._is_shared or self._way_in)
        if is_committable and KEPT in script and not _is_tracked(kept):
            plan.to_do.append(f"{path} needs {kept.name}: if you commit it, `git add` both.")

    def _plan_removal(self, script: Path, plan: Plan) -> None:
        _refuse_edited(script, "take git pmem's lines out of it by hand")
        if _GATE in text_of(script):
            has_kept = os.path.lexists(self._kept)
            words = ["mv", str(self._kept)] if has_kept else ["rm"]
            plan.to_do.append(
                f"{script} stays for other repositories, and passes over this one. "
                f"If none needs it, run: {shlex.join([*words, str(script)])}"
            )
        elif not os.path.lexists(self._kept) or self._kept in plan.files:
            plan.files[script] = None
            plan.changes.append(f"remove {script}")
        elif _is_tracked(self._kept):
            move = shlex.join(["git", "mv", "--force", str(self._kept), str(script)])
            plan.to_do.append(f"The earlier hook is tracked. To put it back, run: {move}")
        else:
            plan.files |= {script: self._kept, self._kept: None}
            plan.changes.append(f"put back the earlier {script}")

    def _script(self, earlier: Path) -> str:
        shebang, purpose, *body = _shipped(self.path)
        additions, program = [], find_program("git-pmem")
        if _runs(earlier):
            additions += _lines_to_run(earlier, self.path.name)
        if self._is_shared:
            additions.append(_GATE)
        elif self._is_private and program:
            # Editors and git GUIs often run hooks without the shell's PATH.
            additions += lines_to_reach(Path(program).parent)
        return "\n".join([shebang, purpose, *additions, *body, ""])


def find_hooks(workspace: Workspace) -> Iterator[Hook]:
    workspace.require_checkout()
    for directory, (root, is_inherited) in hook_directories(workspace.git).items():
        for name in (*HOOKS, *REPLAY_HOOKS):
            yield Hook(workspace, root, Path(directory, name), is_inherited)


def lines_to_reach(folder: PurePath) -> list[str]:
    """Return the shell lines that put a folder on PATH.

    PATH splits at every colon, so a drive is written as the shell of Git for Windows has it.
    """
    name = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    if ":" in name:
        return []
    return [f'PATH="$PATH":{shlex.quote(name)}']


def _lines_to_run(earlier: Path, name: str) -> list[str]:
    """Return the lines that run `earlier`, once it is kept beside our hook of that name."""
    content = text_of(earlier)
    shell = _SHELL.match(content)
    needs_its_file = _NEEDS_ITS_FILE.search(_NAME_ONLY.sub("", content))
    if not shell or needs_its_file or earlier.is_symlink():
        return [*STAND_IN, f'run_earlier {name} "$@" || exit # {name}{KEPT}']
    kept = f'"$(dirname "$0")/{name}{KEPT}"'
    original = f'"$(dirname "$0")/{name}"'
    return [f"""{shell[1]} -c '. {kept}' {original} "$@" || exit"""]


def _spare_name(kept: Path) -> Path:
    number = 1
    while os.path.lexists(f"{kept}.{number}"):
        number += 1
    return Path(f"{kept}.{number}")


def _is_ours(hook: Path) -> bool:
    return _MARKER in text_of(hook) and not hook.is_symlink()


def _runs(hook: Path) -> bool:
    return hook.is_file() and os.access(hook, os.X_OK)


def _is_tracked(path: Path) -> bool:
    """Whether git tracks the file.

    Asked from its own folder, which may be in a submodule or in no checkout at all.
    """
    question = ("ls-files", "--", path.name)
    return bool(Git(str(path.parent)).run(*question, ok=range(129))[1])


def _is_edited(hook: Path) -> bool:
    if not _is_ours(hook):
        return False
    ours = {"", _GATE, *STAND_IN, *_shipped(hook)}
    for line in text_of(hook).splitlines():
        if line in ours or line.startswith('PATH="$PATH":'):
            continue
        if not any(words in line for words in _OUR_WORDS):
            return True
    return False


def _refuse_edited(hook: Path, hint: str) -> None:
    if _is_edited(hook):
        raise PmemError(f"{hook} has lines that are not ours, so nothing was changed", hint)


def _shipped(hook: Path) -> list[str]:
    if hook.stem in REPLAY_HOOKS:
        return REPLAY_HOOKS[hook.stem].splitlines()
    from importlib import metadata  # too slow for the start of a conversation

    script = metadata.distribution("git-pmem").locate_file(f"git_pmem/hooks/{hook.stem}")
    return Path(str(script)).read_text(encoding="utf-8").splitlines()
