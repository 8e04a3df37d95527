"""Where a repository keeps things, and what its config, attributes and ignore rules say."""

import os
import re
from collections.abc import Sequence

from git_pmem.git import kept
from git_pmem.git.run import Git, records, true_path

_AS_WE_WRITE_IT = r"\[pmem\]\n(?:\t[A-Za-z]+ = [a-z0-9]+\n)*"


def find_root(directory: str) -> str | None:
    """The root of the git checkout that has this directory. It costs no process."""
    root = find_working_copy(directory)
    if root is None or _is_jj_alone(root):
        return None
    return root


def find_working_copy(directory: str) -> str | None:
    """The nearest directory upward that is a git checkout or a jj workspace."""
    while not (os.path.exists(os.path.join(directory, ".git")) or _is_jj_alone(directory)):
        directory, name = os.path.split(directory)
        if not name:
            return None
    return directory


def git_directory(root: str) -> str:
    """`.git`, or where it points in a linked worktree or a submodule."""
    pointer = _text(root, ".git").removeprefix("gitdir:").strip()
    return true_path(os.path.join(root, pointer or ".git"))


def common_directory(root: str) -> str:
    """The git directory that all worktrees and jj workspaces share."""
    if _is_jj_alone(root) and (behind := _git_behind_jj(root)):
        return behind
    own = git_directory(root)
    common = _text(own, "commondir").strip()
    return true_path(os.path.join(own, common)) if common else own


def shallow_ends(root: str) -> set[str]:
    """The commits before which a shallow clone has nothing."""
    return set(_text(common_directory(root), "shallow").split())


def head_commit(git: Git) -> str:
    """Return the id of HEAD, or an empty string before the first commit.

    A loose or a packed ref is read without a process.
    """
    head = _text(git_directory(git.directory), "HEAD").strip()
    if head.startswith("ref: refs/heads/"):
        common, branch = common_directory(git.directory), head.removeprefix("ref: ")
        head = _text(common, branch).strip()
        if not head:
            before, is_packed, _ = _text(common, "packed-refs").partition(f" {branch}\n")
            head = before.rpartition("\n")[2] if is_packed else ""
    if len(head) in (40, 64) and head.isalnum():
        return head
    return git.begin("rev-parse", "--quiet", "--verify", "HEAD")().strip()


def current_branch(git: Git) -> str:
    """The full name of the branch that is checked out, or `HEAD` if there is none."""
    head = _text(git_directory(git.directory), "HEAD").strip()
    if head == "ref: refs/heads/.invalid":  # reftable keeps it elsewhere
        return git.ask("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    return head.removeprefix("ref: ") if head.startswith("ref: ") else "HEAD"


def is_sparse(root: str) -> bool:
    own = git_directory(root)
    if not os.path.exists(os.path.join(own, "info", "sparse-checkout")):
        return False
    settings = _text(common_directory(root), "config") + _text(own, "config.worktree")
    return re.findall(r"(?i)sparseCheckout *= *(\w+)", settings)[-1:] == ["true"]


def hook_directories(git: Git) -> dict[str, tuple[str, bool]]:
    """One directory, or with a relative `core.hooksPath` one in each worktree.

    With each comes its worktree, and whether the user's or the system's config names it for all.
    """
    answer = git.ask("config", "--show-scope", "--type=path", "--get", "core.hooksPath")
    scope, _, configured = (answer or "").partition("\t")
    if answer is None:
        configured = os.path.join(common_directory(git.directory), "hooks")
    configured = configured or os.devnull  # git finds no hook then
    is_inherited = scope in ("global", "system") and os.path.isabs(configured)
    directories: dict[str, tuple[str, bool]] = {}
    for root in (git.directory, *_worktrees(git)):
        directory = true_path(os.path.join(root, configured))
        if directory not in directories or directory.startswith(os.path.join(root, "")):
            directories[directory] = (root, is_inherited)
    return directories


def _is_jj_alone(directory: str) -> bool:
    is_workspace = os.path.isdir(os.path.join(directory, ".jj", "working_copy"))
    return is_workspace and not os.path.exists(os.path.join(directory, ".git"))


def _git_behind_jj(root: str) -> str | None:
    """Return the git directory behind a jj workspace.

    In a further workspace, `.jj/repo` is a file that names the first one's.
    """
    own = os.path.join(root, ".jj")
    store = os.path.join(own, _text(own, "repo").strip() or "repo", "store")
    target = true_path(os.path.join(store, _text(store, "git_target").strip()))
    if os.path.isfile(os.path.join(target, "HEAD")):
        return target
    return None


def known_worktrees(git: Git) -> list[str]:
    """Every worktree that git lists, the first one first, even if its folder is gone."""
    lines = git.text("worktree", "list", "--porcelain").split("\n")  # `-z` needs git 2.36
    paths = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    return list(map(true_path, paths))


def _worktrees(git: Git) -> list[str]:
    return [path for path in known_worktrees(git) if os.path.exists(os.path.join(path, ".git"))]


def _text(directory: str, name: str) -> str:
    path = os.path.join(directory, name)
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read())


def parse_config(git: Git, text: str) -> dict[str, str]:
    """Parse a config file into lower-case keys and their last values.

    Includes are never followed.
    """
    if re.fullmatch(_AS_WE_WRITE_IT, text):  # which spares every hook a process
        return {f"pmem.{key.lower()}": value for key, value in re.findall(r"(\w+) = (\w+)", text)}
    question = ("config", "--file=-", "--no-includes", "--list", "-z")
    request = text.encode(errors="surrogateescape")
    if kept.has_kept_config(git):
        return _values(kept.kept_answer(git, _config(git), None, question, request))
    return _values(git.begin(*question, stdin=request)())


def user_config(git: Git, *scope: str) -> dict[str, str]:
    if scope:
        return _values(git.begin("config", *scope, "-z", "--get-regexp", r"^pmem\.")())
    return {key: value for _, key, value in _config(git).settings if key.startswith("pmem.")}


def _config(git: Git) -> kept.Config:
    def git_directories() -> list[str]:
        if not os.path.exists(os.path.join(git.directory, ".git")):
            return []
        own = git_directory(git.directory)
        if not os.path.isfile(os.path.join(own, "HEAD")):  # git would look further up
            return []
        return [own, common_directory(git.directory)]

    return kept.current_config(git, git_directories)


def get_config(git: Git, scope: str, key: str) -> str | None:
    return git.ask("config", scope, "--get", key)


def remove_config_section(git: Git, scope: str, section: str) -> None:
    git.run("config", scope, "--remove-section", section)


def set_config(git: Git, scope: str, key: str, value: str | None) -> None:
    """Set a key in git config, or with None unset it."""
    if value is None:
        git.run("config", scope, "--unset-all", key, ok=range(0, 6, 5))  # 5: it was not set
    else:
        git.run("config", scope, "--replace-all", key, value)


def edited_config(git: Git, text: str, key: str, value: str | None) -> str:
    """`text` with one key set or unset, comments and all."""
    import tempfile  # readers never need it

    with tempfile.TemporaryDirectory() as scratch:
        path = os.path.join(scratch, "config")
        with open(path, "wb") as file:
            file.write(text.encode())
        set_config(git, f"--file={path}", key, value)
        with open(path, "rb") as file:
            return with_comment_kept(text, file.read().decode(), key)


def _values(listing: str | None) -> dict[str, str]:
    values = {}
    for record in records(listing):
        key, has_value, value = record.partition("\n")
        values[key] = value if has_value else "true"
    return values


def with_comment_kept(before: str, after: str, key: str) -> str:
    """Put back a comment that an edit of the config has dropped.

    Git drops the comment at the end of a line that it rewrites or removes.
    """
    name = re.escape(key.rpartition(".")[2])
    setting = rf'(?im)^[ \t]*{name}\b(?:[^"#;\\\r\n]|\\.|"(?:[^"\\\r\n]|\\.)*+")*+'
    newline = "\r\n" if "\r\n" in before else "\n"
    for line in re.finditer(setting + r"([#;][^\r\n]*)", before):
        if line[0] in after:
            continue
        if bare := re.search(setting + r"(?=\r?$)", after):
            after = f"{after[: bare.end()]} {line[1]}{after[bare.end() :]}"
        else:
            place = _place_of(line, after)
            indent = line[0].removesuffix(line[0].lstrip())
            after = after[:place] + indent + line[1] + newline + after[place:]
    return after


def _place_of(line: re.Match[str], after: str) -> int:
    """Where a line that git removed would stand. Git may have removed its section's name too."""
    below = line.string[line.end() :].partition("\n")[2]
    if after.endswith(below):
        return len(after) - len(below)
    lines_above = line.string.count("\n", 0, line.start())
    return sum(map(len, after.splitlines(keepends=True)[:lines_above]))


def file_that_sets(git: Git, scope: str, key: str) -> str | None:
    origin = records(git.ask("config", scope, "--show-origin", "-z", "--get", key))
    if origin:
        return os.path.join(git.directory, origin[0].removeprefix("file:"))
    return None


def merge_drivers(git: Git, paths: Sequence[str]) -> dict[str, str]:
    fields = records(git.text("check-attr", "-z", "merge", "--", *paths))
    return dict(zip(fields[::3], fields[2::3], strict=True))


def is_converted(git: Git, path: str) -> bool:
    """Whether a filter or an encoding makes the file on disk differ from what git stores."""
    answer = git.begin("check-attr", "-z", "filter", "working-tree-encoding", "--", path)
    for value in records(answer())[2::3]:
        if not value.upper().startswith(("UNSPECIFIED", "UNSET", "UTF-")):
            return True
    return False


def is_ignored(git: Git, path: str) -> bool:
    """Whether git ignores the path and does not track it, so that no commit will have it."""
    return bool(git.begin("check-ignore", "--", f"./{path}")())


def ignore_rules(git: Git, paths: Sequence[str]) -> dict[str, str]:
    """`file:line` of the rule for each path that is ignored."""
    return {path: place for path, place, _ in _ignoring(git, paths)}


def rule_naming(git: Git, folder: str, file: str) -> str:
    """Where the rule that ignores `file` stands, if its pattern is just that folder."""
    rules = _ignoring(git, [file])
    return next((place for _, place, rule in rules if rule.strip().strip("/*") == folder), "")


def _ignoring(git: Git, paths: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each path that is ignored, with the place and the pattern of its rule."""
    request = "".join(f"{path}\0" for path in paths).encode()
    command = ("check-ignore", "-z", "--verbose", "--no-index", "--stdin")
    if kept.has_kept_config(git):
        config = _config(git)
        state = kept.ignore_state(git.directory, common_directory(git.directory), config, paths)
        fields = records(kept.kept_answer(git, config, state, command, request))
    else:
        fields = records(git.begin(*command, stdin=request)())
    ignored = []
    for start in range(0, len(fields), 4):
        file, line, rule, path = fields[start : start + 4]
        if not rule.startswith("!"):
            ignored.append((path, f"{file}:{line}", rule))
    return ignored


def is_tracked(git: Git, paths: Sequence[str]) -> bool:
    """Whether git tracks any of the paths."""
    return bool(git.text("ls-files", "--", *paths))
