"""What the project's own files hold."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from git_pmem.entry.layout import FOLDER, LOCAL, MAX_FILE_BYTES
from git_pmem.git.discover import git_directory, parse_config
from git_pmem.git.run import Git, GitError, decode, is_link, records
from git_pmem.git.tracked import Blob

# These speak of code, and go on naming what is gone from it.
_NOT_CODE = (".md", ".mdc", ".mdx", ".rst", ".jsonl")
_CHUNK_BYTES = 1024 * 1024
_PLAIN_SUBMODULE = (  # as `git submodule add` writes it
    r'\[submodule "([\w./-]+)"\]\n\tpath = ([\w./-]*\w)\n(?:\t(?:url|branch) = [^\\"\n]*\n)*'
)
_MAX_FILES_TO_WALK = 20_000
_EXPANDED_ID = r"\$Id: [0-9a-f]{40,64} \$"  # which the attribute `ident` fills in at checkout


def is_code(path: str) -> bool:
    return not path.endswith(_NOT_CODE) and not path.startswith(f"{FOLDER}/")


def text_on_disk(root: str, path: str) -> str | None:
    content = file_content(root, path)
    return None if content is None else decode(content)


def source_text(root: str, path: str) -> str | None:
    """Read a file of the code. None if it is no file, is too large, or cannot be read."""
    content = file_content(root, path)
    return None if content is None else decoded_source(content)


def decoded_source(content: bytes) -> str:
    """The same text for a file on disk as for its blob, whatever the encoding and line ends."""
    from git_pmem.rules.lines import text_of  # a hook seldom needs it

    text = "".join(text_of([content]))
    if "$Id: " in text:
        return re.sub(_EXPANDED_ID, "$Id$", text)
    return text


def chunks_on_disk(root: str, path: str) -> Iterator[bytes]:
    """A text file of any size, in UTF-8 and cut between lines. Raises if it cannot be read."""
    place = _regular_file(root, path)
    if place is None:
        return
    with open(place, "rb") as file:
        chunk = file.read(_CHUNK_BYTES)
        if b"\0" in chunk[:8000]:
            from git_pmem.rules.lines import decoded

            if any(decoded([chunk])):  # wide text, and no binary file
                yield (source_text(root, path) or "").encode()
            return
        while chunk:
            yield chunk + file.readline(_CHUNK_BYTES)
            chunk = file.read(_CHUNK_BYTES)


def file_content(root: str, path: str) -> bytes | None:
    with suppress(OSError):
        place = _regular_file(root, path)
        if place and os.path.getsize(place) <= MAX_FILE_BYTES:
            with open(place, "rb") as file:
                return file.read()
    return None


def _regular_file(root: str, path: str) -> str | None:
    """Return the path of a regular file.

    It never leads through a symlink, which a clone could aim anywhere.
    """
    place = os.path.join(root, os.path.normpath(path))
    top = os.path.join(root, "")
    *folders, _ = place.removeprefix(top).split(os.sep)
    if not place.startswith(top) or os.pardir in folders:  # the first names a drive or a server
        return None
    try:
        if not stat.S_ISREG(os.lstat(place).st_mode):
            return None
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    folder = root
    for name in folders:  # asked anew each time, since a checkout can make a folder a symlink
        folder += os.sep + name
        if is_link(folder):
            return None
    return place


def project_files(git: Git, submodules: Iterable[str]) -> list[str]:
    """List the files that are tracked or not ignored, also in the submodules
    that are checked out.
    """
    files = records(git.text("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    for name in submodules:
        folder = os.path.join(git.directory, name)
        if os.path.exists(os.path.join(folder, ".git")) and os.path.realpath(folder) == folder:
            inner = project_files(Git(folder), submodule_paths(folder))
            files += [f"{name}/{file}" for file in inner]
    return files


def files_below(root: str) -> list[str]:
    """List the files of a folder that is no checkout, without hidden folders and dependencies."""
    files = []
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(each for each in folders if each[0] != "." and each != "node_modules")
        prefix = os.path.relpath(folder, root).replace(os.sep, "/") + "/"
        files += [(prefix + name).removeprefix("./") for name in sorted(names)]
    return files


def listed_files(git: Git) -> set[str]:
    """What a commit of all changes would hold, in a sparse checkout too."""
    files = set(project_files(git, ()))
    return files.difference(records(git.text("ls-files", "-z", "--deleted")))


def begin_ignored_memory(git: Git) -> Callable[[], list[str]]:
    """Start listing the files in `.ai/` that git ignores and does not track."""
    paths = (FOLDER, f":(exclude){FOLDER}/{LOCAL}")
    answer = git.begin(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *paths
    )
    return lambda: records(answer())


def begin_nested_memory(git: Git) -> Callable[[], list[str]]:
    """Start listing the files in each `.ai/` below the root, except within an ignored folder.

    Untracked ones take a walk of the whole tree, which a large repository is spared.
    """
    options = ["--cached"]
    if tracked_count(git.directory) <= _MAX_FILES_TO_WALK:
        options += ["--others", "--exclude-standard", f"-x!{FOLDER}", f"-x!*/**/{FOLDER}/**"]
    answer = git.begin("ls-files", "-z", *options, "--", f"*/{FOLDER}/*")
    return lambda: records(answer())


def submodule_paths(root: str) -> list[str]:
    return list(submodule_names(root))


def submodule_names(root: str) -> dict[str, str]:
    """The name of each submodule in `.gitmodules`, by its path."""
    text = text_on_disk(root, ".gitmodules") or ""
    if re.fullmatch(f"(?:{_PLAIN_SUBMODULE})*", text):  # which spares every hook a process
        pairs = re.findall(_PLAIN_SUBMODULE, text)
    else:
        pairs = []
        with suppress(GitError):  # then git sees no submodule either
            for key, path in parse_config(Git(root), text).items():
                if found := re.fullmatch(r"submodule\.(.+)\.path", key):
                    pairs.append((found[1], path.rstrip("/")))
    return {path: name for name, path in pairs if not {"", ".", ".."} & {*path.split("/")}}


def is_at_pin(root: str, path: str, commit: str) -> bool:
    """Whether git's index plainly has a submodule at that commit. It costs no process.

    A split or compressed index may say no in error, so a no is to be checked with git.
    """
    record = re.escape(bytes.fromhex(commit)) + b".." + re.escape(os.fsencode(path)) + b"\0"
    with suppress(OSError), open(os.path.join(git_directory(root), "index"), "rb") as file:
        return bool(re.search(record, file.read(_CHUNK_BYTES), re.DOTALL))  # `.ai` sorts early
    return False


def tracked_files(git: Git) -> list[str]:
    return records(git.begin("ls-files", "-z")())


def blobs_in(git: Git, commit: str, places: Sequence[str]) -> dict[str, Blob]:
    """List a commit's files, or without a commit those of the index. No places means all."""
    if commit:
        listing = git.text("ls-tree", "-r", "-z", "--full-tree", commit, "--", *places)
    else:
        listing = git.text("ls-files", "--stage", "-z", "--", *places)
    blobs = {}
    for record in records(listing):
        fields, _, path = record.partition("\t")
        mode, second, third = fields.split()
        blobs[path] = Blob(int(mode, 8), third if commit else second)
    return blobs


def tracked_count(root: str) -> int:
    """Return how many files git tracks, from the header of its index and without a process."""
    with suppress(OSError), open(os.path.join(git_directory(root), "index"), "rb") as file:
        return int.from_bytes(file.read(12)[8:])
    return 0


def index_stamp(root: str) -> str:
    """Return a value that changes whenever git's index does, or an empty string
    if there is none.
    """
    with suppress(OSError):
        status = os.stat(os.path.join(git_directory(root), "index"))
        return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
    return ""
