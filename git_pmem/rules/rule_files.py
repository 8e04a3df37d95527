"""Where each host reads its rules, and the front matter that ties one to files."""

import re
from typing import NamedTuple

from git_pmem.entry.text import text_digest

AGENTS_FILE = "AGENTS.md"
RULES_BLOCK = ("<!-- git pmem export: begin -->", "<!-- git pmem export: end -->")
AGENTS_BYTES = 32 * 1024  # Codex reads no more of the file
_PREFIX = "pmem-"
_NAME_CHARS = 60


class RuleFolder(NamedTuple):
    """The folder in which a host reads rule files.

    Its files have no subfolder, since CodeRabbit looks into none.
    """

    path: str
    suffix: str
    always: str  # the front matter of a rule for all files
    scoped: str  # and of one for some, with a place for its globs
    separator: str = ","
    floats_names: bool = False  # whether `src/**` matches any `src`, as in .gitignore

    def front_matter(self, globs: tuple[str, ...]) -> str:
        fields = self.always
        if globs:
            fields = self.scoped.format(self.separator.join(globs))
        return fields and f"---\n{fields}\n---\n\n"

    def file_of(self, entry_id: str) -> str:
        """Return the name of an entry's rule file.

        No two ids get one name, even on a disk that ignores letter case.
        """
        name = re.sub(r"[^a-z0-9]+", "-", entry_id.lower())[:_NAME_CHARS].strip("-")
        if name != entry_id:
            name += f"--{text_digest(entry_id)}"
        return f"{self.path}/{_PREFIX}{name}{self.suffix}"

    @property
    def placeholder(self) -> str:
        """Return the file that marks a host as exported while it has no rule. No host loads it."""
        return f"{self.path}/{_PREFIX}no-rules.txt"

    def may_be_ours(self, file: str) -> bool:
        folder, _, name = file.rpartition("/")
        is_rule = folder == self.path and name.startswith(_PREFIX) and name.endswith(self.suffix)
        return is_rule or file == self.placeholder


FOLDERS = {
    "copilot": RuleFolder(
        ".github/instructions", ".instructions.md", 'applyTo: "**"', 'applyTo: "{}"'
    ),
    # Cursor does not read this as YAML, and would take quotes for part of a glob.
    "cursor": RuleFolder(
        ".cursor/rules", ".mdc", "alwaysApply: true", "globs: {}\nalwaysApply: false"
    ),
    "claude": RuleFolder(
        ".claude/rules", ".md", "", 'paths:\n  - "{}"', '"\n  - "', floats_names=True
    ),
}
AGENTS_MD = "agents-md"
HOSTS = (*FOLDERS, AGENTS_MD)


def is_rule_file(file: str) -> bool:
    """Whether a file is an exported rule file, judged by its place and name alone."""
    return _PREFIX in file and any(folder.may_be_ours(file) for folder in FOLDERS.values())
