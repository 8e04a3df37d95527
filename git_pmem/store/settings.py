"""Every setting, declared once, and the `config` file that holds a team's."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from git_pmem.entry.collection import Limits, Size
from git_pmem.entry.layout import CONFIG, FORMAT
from git_pmem.entry.parse import BOM
from git_pmem.errors import UsageError
from git_pmem.git.discover import parse_config
from git_pmem.git.run import Git, GitError
from git_pmem.rules.findings import Finding

Value = TypeVar("Value")

TEAM, PERSONAL = "team", "personal"
SETTINGS: "dict[str, Setting[object]]" = {}


class Setting(Generic[Value]):
    """One setting, with its default and its meaning.

    A team setting comes from a layer's `config` alone, a personal one from git config. With
    `has_team_default`, a personal one that git config lacks comes from the layer's `config`.
    """

    def __init__(
        self,
        name: str,
        parse: Callable[[str], Value],
        default: Value,
        description: str,
        *,
        scope: str = TEAM,
        has_team_default: bool = False,
        only_in: str | None = None,
    ) -> None:
        self.key = f"pmem.{name}"
        self.parse = parse
        self.default = default
        self.description = description
        self.scope = scope
        self.scopes = (scope, TEAM) if has_team_default else (scope,)  # where it is read
        self.only_in = only_in  # the one layer whose `config` is asked
        SETTINGS[self.key.lower()] = self  # type: ignore[assignment]

    @property
    def names_path_or_program(self) -> bool:
        return self.parse is str

    def complaint(self, text: str) -> str | None:
        try:
            self.parse(text)
        except ValueError as cause:
            return f"{self.key} {cause}"
        return None


class Settings:
    """The values of one scope. A bad one reads as the default; `complaints` names it."""

    def __init__(self, texts: Mapping[str, str], defaults: Mapping[Setting[Any], Any] = {}) -> None:
        self.texts = texts
        self._defaults = defaults

    def __getitem__(self, setting: Setting[Value]) -> Value:
        if self.is_set(setting):
            return setting.parse(self.texts[setting.key.lower()])
        default: Value = self._defaults.get(setting, setting.default)
        return default

    def is_set(self, setting: Setting[Value]) -> bool:
        text = self.texts.get(setting.key.lower())
        return text is not None and not setting.complaint(text)

    def complaints(self, scope: str) -> dict[str, str]:
        complaints = {}
        for key, text in self.texts.items():
            if key in SETTINGS and scope in SETTINGS[key].scopes:
                complaint = SETTINGS[key].complaint(text)
                if complaint:
                    complaints[key] = complaint
        return complaints


def find_setting(spelling: str) -> Setting[object]:
    key = "pmem." + spelling.lower().removeprefix("pmem.").replace("-", "").replace("_", "")
    if key not in SETTINGS:
        raise UsageError(f"'{spelling}' is not a setting", "run `git pmem config` to list them")
    return SETTINGS[key]


def positive(text: str) -> int:
    digits = text.strip().replace(",", "").replace("_", "")
    if not digits.isdecimal() or len(digits) > 9 or not int(digits):
        raise ValueError("must be a whole number from 1 to 999,999,999")
    return int(digits)


def boolean(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0", ""):
        raise ValueError("must be true or false")
    return word in ("true", "yes", "on", "1")


def reminding(text: str) -> str:
    word = text.strip().lower()
    if word not in ("off", "light", "strict"):
        raise ValueError("must be off, light or strict")
    return word


def access_mode(text: str) -> str:
    if text.strip().lower().replace("_", "-") in ("read-only", "readonly"):
        return "read-only"
    try:
        return "on" if boolean(text) else "off"
    except ValueError:
        raise ValueError("must be on, read-only or off") from None


def spelled(value: object) -> str:
    """A value as git config has it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


MAX_CHARS = Setting("maxChars", positive, 24_000, "Ceiling of the core, in characters.")
MAX_BYTES = Setting("maxBytes", positive, 65_536, "Ceiling of the core, in UTF-8 bytes.")
TARGET_CHARS = Setting(
    "targetChars",
    positive,
    19_000,
    "Size that making room aims at. If unset, it moves in step with the ceiling.",
)
HAS_LIBRARY = Setting("library", boolean, False, "Keep new entries in library/, one to a file.")
ENTRY_CHARS = Setting("entryChars", positive, 8_000, "Characters in one library file.")
MAX_ENTRIES = Setting("maxEntries", positive, 20_000, "Entries in the library.")
FORMAT_VERSION = Setting("format", positive, 1, "Version of the format. The library sets it to 2.")
SUMMARY_CHARS = Setting("summaryChars", positive, 12_000, "Characters in the layer's summary.")
SUMMARY_TOKENS = Setting(
    "summaryTokens", positive, 4_000, "Estimated tokens in the layer's summary."
)
LIBRARY_CHARS = Setting(
    "libraryChars", positive, 3_000, "Characters of the library in a hook's start text."
)
PAGE_CHARS = Setting("pageChars", positive, 16_000, "Characters in one page.")
BRIEF_CHARS = Setting("briefChars", positive, 2_000, "Characters in the page `brief`.")
MAX_PAGES = Setting("maxPages", positive, 200, "Pages in the layer.")
PAGE_INDEX_CHARS = Setting(
    "pageIndexChars", positive, 3_000, "Characters of the summary for pages."
)
RECALL_ENTRIES = Setting(
    "recallEntries", positive, 3, "Entries that one recall brings.", only_in="project"
)
RECALL_CHARS = Setting(
    "recallChars", positive, 2_600, "Characters that one recall brings.", only_in="project"
)
SOUL_CHARS = Setting(
    "soulChars",
    positive,
    2_000,
    "Characters of SOUL.md that agents get.",
    only_in="global",
)
NOTE_CHARS = Setting("noteChars", positive, 600, "Characters in one shared note.")
NOTES_CHARS = Setting("notesChars", positive, 4_000, "Characters in all shared notes.")
MAX_NOTES = Setting("maxNotes", positive, 100, "Shared notes that are kept.")

REMIND = Setting(
    "remind",
    reminding,
    "light",
    "When agents are reminded to write: off, light or strict. A team may set it in `.ai/config`.",
    scope=PERSONAL,
    has_team_default=True,
    only_in="project",
)
AGENTS = Setting(
    "agents",
    access_mode,
    "on",
    "What agents may do with the memory: on, read-only or off. `PMEM_AGENTS` overrides it.",
    scope=PERSONAL,
)
SUMMARIZER = Setting(
    "summarizer",
    str,
    "",
    "Shell command that makes a shared note of a turn's text.",
    scope=PERSONAL,
)
SUMMARIZER_TIMEOUT = Setting(
    "summarizerTimeout", positive, 30, "Seconds that the summarizer may take.", scope=PERSONAL
)
AUDIT = Setting(
    "audit", boolean, True, "Keep the local audit trail and record of use.", scope=PERSONAL
)
GLOBAL_DIR = Setting("globalDir", str, "", "Folder of the global layer.", scope=PERSONAL)
LOCK_TIMEOUT = Setting(
    "lockTimeout", positive, 30, "Seconds that a writer waits for its turn.", scope=PERSONAL
)


class AgentAccess(NamedTuple):
    """What the user lets agents do."""

    mode: str
    source: str  # the variable or setting that says so
    complaint: str = ""

    @property
    def may_read(self) -> bool:
        return self.mode != "off"

    @property
    def may_write(self) -> bool:
        return self.mode == "on"

    @property
    def reason(self) -> str:
        return self.complaint or f"the user has set {self.source} to {self.mode}"


def agent_access(personal: Settings) -> AgentAccess:
    """A bad value counts as read-only: whoever typed it hardly meant the default."""
    source, text = "PMEM_AGENTS", os.environ.get("PMEM_AGENTS", "").strip()
    if not text:
        source, text = AGENTS.key, personal.texts.get(AGENTS.key, AGENTS.default)
    try:
        return AgentAccess(access_mode(text), source)
    except ValueError as cause:
        return AgentAccess("read-only", source, f"{source} {cause}, and now counts as read-only")


class TeamConfig(Settings):
    def __init__(self, git: Git, text: str, defaults: Mapping[Setting[Any], Any]) -> None:
        self._text = text.removeprefix(BOM)
        self.findings: list[Finding] = []
        super().__init__(self._parse(git), defaults)
        for key, complaint in self.complaints(TEAM).items():
            self._report("bad-config", key, complaint)
        for key in self.texts:
            if key not in SETTINGS:
                self._report("unknown-setting", key, f"{key} is not a setting, and is ignored")
            elif TEAM not in SETTINGS[key].scopes:
                self._report("unknown-setting", key, f"{key} is read from git config, never here")
        if self.is_set(TARGET_CHARS) and self[TARGET_CHARS] > self[MAX_CHARS]:
            message = f"{TARGET_CHARS.key} is above {MAX_CHARS.key}"
            self._report("bad-config", TARGET_CHARS.key, message)
        if self[FORMAT_VERSION] > FORMAT:
            message = f"the memory is in format {self[FORMAT_VERSION]}, and we know up to {FORMAT}"
            self._report("newer-format", FORMAT_VERSION.key, message)

    @property
    def limits(self) -> Limits:
        ceiling = self[MAX_CHARS]
        in_step = ceiling * TARGET_CHARS.default // MAX_CHARS.default
        if self.is_set(TARGET_CHARS):
            target = min(self[TARGET_CHARS], ceiling)
        else:
            target = in_step
        return Limits(Size(ceiling, self[MAX_BYTES]), target, self[ENTRY_CHARS], self[HAS_LIBRARY])

    def line_of(self, key: str) -> int:
        before, _, _ = self._text.lower().rpartition(key.lower().rpartition(".")[2])
        return before.count("\n") + 1

    def _parse(self, git: Git) -> dict[str, str]:
        try:
            return parse_config(git, self._text) if self._text else {}
        except GitError as error:
            line = re.search(r"\d+", error.message)
            message = "this line is not in git-config syntax"
            self.findings.append(
                Finding("bad-config", CONFIG, int(line[0]) if line else 1, message)
            )
            return {}

    def _report(self, rule: str, key: str, message: str) -> None:
        if len(self.findings) < 100:  # each costs a pass over the text
            self.findings.append(Finding(rule, CONFIG, self.line_of(key), message))
