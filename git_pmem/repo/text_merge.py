"""Git's own merge of three texts."""

import os
import tempfile

from git_pmem.repo.program import Git, decode


def merge_text(git: Git, base: str, ours: str, theirs: str, marker_size: int) -> tuple[str, bool]:
    """The result in diff3 style, and whether it is clean."""
    with tempfile.TemporaryDirectory() as scratch:
        arguments = ["merge-file", "--stdout", "--diff3", f"--marker-size={marker_size}"]
        for label, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            with open(path := os.path.join(scratch, label), "wb") as file:
                file.write(text.encode())
            arguments += ["-L", label, path]
        conflicts, output = git.run(*arguments, ok=range(128))
    return output.decode(), not conflicts


def merge_files_as_text(
    git: Git, base: str, ours: str, theirs: str, marker_size: int
) -> tuple[str, bool]:
    """Merge three files by their paths, as git would with no driver."""
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    arguments = ("merge-file", "--stdout", f"--marker-size={marker_size}", *labels)
    conflicts, output = git.run(*arguments, "--", ours, base, theirs, ok=range(128))
    return decode(output), not conflicts
