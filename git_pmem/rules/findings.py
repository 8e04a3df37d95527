"""The check rules by name, and what one reports."""

from typing import NamedTuple

from git_pmem.entry.hints import Wording, command

SEVERITIES = ERROR, WARNING, NOTICE = "error", "warning", "notice"  # a notice fails nothing

_PIN = Wording("pin it with `--in FILE`", in_browser="pin it to the core")
_REVIEW = Wording("run `git pmem stale`", in_browser="look under Review")
_RESTORE = command("restore", "ID", apply=True)
_OR_ANY_WRITE = ", or any other write, to finish it"
_SET_VALUE = Wording(
    "set the value with ",
    command("config", "KEY", "VALUE"),
    in_browser="set the value under Settings",
)
_REMOVE_PAGES = Wording(
    "run ",
    command("page remove", "NAME", apply=True),
    " on those you can spare",
    in_browser="remove those you can spare",
)


def forget_a_copy(entry_id: str, file: str) -> Wording:
    forget = command("forget", id=entry_id, in_=file, apply=True)
    return Wording(
        "rename one, or run ", forget, in_browser="rename one, or forget one on the entry's page"
    )


# Name: severity, and the usual remedy. Scripts rely on the names; docs/checks.md explains each.
RULES = {
    "over-ceiling": (ERROR, Wording("run ", command("check"), " for a tidy-up plan")),
    "near-miss": (ERROR, "write it as `- 2026-10-04 [id=x] [status=active] [kind=fact]: Text`"),
    "duplicate-id": (ERROR, forget_a_copy("ID", "FILE")),
    "conflict-markers": (ERROR, "keep the right version and delete the markers; indent an example"),
    "unclosed-fence": (ERROR, "close it, or delete the line that opens it"),
    "not-utf8": (ERROR, "save the file as UTF-8"),
    "symlink": (ERROR, ""),
    "too-large": (ERROR, ""),
    "unreadable": (ERROR, ""),
    "forbidden": (ERROR, ""),
    "bad-pattern": (ERROR, "mend it, or it forbids nothing; RE2 has no lookaround"),
    "bad-name": (ERROR, "rename it, or move it higher up"),
    "name-clash": (ERROR, "rename one: some teammates cannot check out both"),
    "credential": (ERROR, "remove and revoke it, or if harmless add pmem:allow-secret to the line"),
    "hidden-character": (ERROR, "delete the character"),
    "page-too-long": (ERROR, "shorten it, or move part of it to another page"),
    "too-many-pages": (ERROR, _REMOVE_PAGES),
    "entry-too-long": (ERROR, Wording("move its long text to a page, or ", _PIN)),
    "too-many-entries": (ERROR, "forget what is retired or finished, or raise pmem.maxEntries"),
    "unstaged-move": (ERROR, "run `git add .ai`"),
    "misplaced-edit": (ERROR, ""),
    "rename-conflict": (ERROR, "run `git merge -s resolve BASE` on this branch, and push"),
    "shared-rollback": (ERROR, ""),
    "unfetched-shared": (ERROR, ""),
    "newer-format": (ERROR, "upgrade git-pmem"),
    "tracked-local": (ERROR, "run `git rm -r .ai/.local`, or with --cached if it is your own"),
    "bad-config": (ERROR, Wording("mend the line, or ", _SET_VALUE)),
    "unknown-setting": (WARNING, Wording("run ", command("config"), " to list the settings")),
    "not-canonical": (WARNING, Wording("run ", command("fmt"))),
    "nested-entry": (WARNING, "if it is an entry of its own, remove the indent"),
    "loose-line": (WARNING, "indent it to join the entry, or put a blank line above it"),
    "split-entry": (WARNING, "move it below the details, or into a page"),
    "long-conclusion": (WARNING, "move the rest into detail lines"),
    "vanished-entry": (WARNING, Wording("if that is a mistake, run ", _RESTORE)),
    "missing-path": (WARNING, Wording(_REVIEW, " to see where it went")),
    "dangling-link": (WARNING, "restore that entry, or forget this one too"),
    "constraint-changed": (WARNING, "make sure that the team agrees"),
    "limit-raised": (WARNING, "make sure that the team agrees"),
    "moved-and-changed": (WARNING, ""),
    "submodule": (WARNING, "run `git pmem check` in a checkout that has it"),
    "unfinished-write": (WARNING, Wording("run ", command("fmt"), _OR_ANY_WRITE)),
    "related-entry": (NOTICE, "check the change against it"),
    "similar-entry": (NOTICE, Wording("keep one, or retire one with ", command("correct"))),
    "idle-ban": (NOTICE, "give it the kind constraint, or remove the bans"),
    "free-form": (NOTICE, Wording("say it in an entry, with ", command("write", "ID", "TEXT"))),
    "not-checked-out": (NOTICE, "run `git sparse-checkout add .ai`"),
    "past-credential": (NOTICE, "revoke it: it stays in the history unless that is rewritten"),
    "unstaged-entry": (NOTICE, "run `git add .ai` to commit them too"),
    "unread-library": (NOTICE, ""),
    "nested-memory": (NOTICE, ""),
    "ignored-memory": (NOTICE, "to share it, delete the rule that `git check-ignore -v` names"),
    "git-failed": (NOTICE, ""),
    "no-commit-check": (NOTICE, "run `git pmem init`"),
    "shared-memory": (NOTICE, ""),
    "hides-shared": (NOTICE, ""),
    "broken-link": (NOTICE, "mend the link, or take it out"),
    "unlinked-page": (NOTICE, "link to it from a page, or give an entry the detail `page: NAME`"),
    "outdated-export": (NOTICE, "run `git pmem export`, and commit the result"),
    "forge-conflict": (NOTICE, "merge the base on your machine, where the driver runs, and push"),
}  # fmt: skip

WHOLE_FILE_RULES = ("not-utf8", "symlink", "too-large", "unreadable")


class Finding(NamedTuple):
    rule: str
    file: str
    line: int
    message: str
    remedy: str = ""  # where it is more exact than the rule's
    amount: int = 0  # how much there is, where the fault is that there is too much
    subject: str = ""  # what it is about, where the message also names a place that can shift

    @property
    def severity(self) -> str:
        return RULES[self.rule][0]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def hint(self) -> str:
        return self.remedy or RULES[self.rule][1]
