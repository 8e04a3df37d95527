"""What a file's front matter says: of the one record in it, or of where its rules apply."""

import re
from typing import NamedTuple

from git_pmem.entry.pages import split_front_matter
from git_pmem.entry.paths import alternatives, is_exclusion
from git_pmem.importers.markdown.outline import ROW, Piece

# Brackets are a list's, unless they are part of a name such as `[id]/` or `*.[ch]`.
_PIECE = r"""(?s)\[[\w.-]+\](?=/)|(?<=[\w./*])\[[\w.!-]+\]|."""
_SEPARATORS = frozenset(" \t\n,\"'[]")
_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_OF_A_RECORD = {"status", "date", "problem_type", "symptoms", "root_cause"}
_LABELS = {
    "status": "Status: ",
    "superseded_by": "Status: Superseded by ",
    "date": "Date: ",
    "symptom": "Symptom: ",
    "symptoms": "Symptom: ",
    "tags": "Tags: ",
}
_EMPTY = ("", "null", "~", "[]")
_MAX_GLOBS = 20


class FrontMatter(NamedTuple):
    fields: dict[str, str]  # the items of a list are on lines of their own
    body: str

    @property
    def title(self) -> str:
        return self.fields.get("description" if self.note_type else "title", "")

    @property
    def is_record(self) -> bool:
        """Whether it is that of one lesson, decision or solved problem."""
        return bool(self.note_type or self.fields.keys() & _OF_A_RECORD)

    @property
    def pieces(self) -> list[Piece]:
        """What it says of the record, as labelled lines."""
        pieces = []
        for key, label in _LABELS.items():
            value = self.fields.get(key, "")
            quoted = re.findall(r"""[\[,] *(?:"([^"]*)"|'([^']*)'|([^,\]]+))""", value)
            items = map("".join, quoted) if value.startswith("[") else value.split("\n")
            texts = (item.strip("\"' ") for item in items)
            pieces += [Piece(ROW, label + text, range(0)) for text in texts if text not in _EMPTY]
        return pieces

    def scope(self, package: str) -> tuple[str, ...]:
        """The paths that its rules are for. A package's globs start from that package."""
        if not package:
            return self.globs
        globs = [] if any(not is_exclusion(glob) for glob in self.globs) else [package]
        for glob in self.globs:
            mark, path = ("!", glob[1:]) if is_exclusion(glob) else ("", glob)
            globs.append(f"{mark}{package}/{path.lstrip('/').removeprefix(f'{package}/')}")
        return tuple(globs)

    @property
    def globs(self) -> tuple[str, ...]:
        """The files that its rules are for, or none if they are for all."""
        given = " ".join(self.fields.get(key, "") for key in _GLOB_KEYS)
        if self.fields.get("alwaysapply", "").lower() == "true":
            return ()
        if self.fields.get("inclusion", "").lower() == "always":
            return ()
        written = _split(given[:2_000])
        globs = [each for glob in written for each in alternatives(glob) if each]
        if len(globs) > _MAX_GLOBS:
            globs = written
        excluded = [glob for glob in globs if is_exclusion(glob)]
        included = [glob for glob in globs if not is_exclusion(glob)]
        if {"*", "**", "**/*"}.intersection(included):
            included = []
        anywhere = (
            f"**/{glob}" if glob[0] == "*" and "/" not in glob else glob for glob in included
        )
        return (
            *list(dict.fromkeys(anywhere))[:_MAX_GLOBS],
            *list(dict.fromkeys(excluded))[:_MAX_GLOBS],
        )

    @property
    def note_type(self) -> str:
        """The type of a memory note of Claude Code, which keeps one lesson to a file."""
        nested = re.search(r"\btype: (\w+)", self.fields.get("metadata", ""))
        given = nested[1] if nested else self.fields.get("type", "")
        return given if self.fields.keys() >= {"name", "description"} else ""

    @property
    def details(self) -> list[str]:
        """The fields that nothing else of the entry holds."""
        used = {*_LABELS, *_GLOB_KEYS, "alwaysapply", "inclusion", "trigger", "title"}
        pairs = [(key, value) for key, value in self.fields.items() if key not in used]
        return [f"{key}: {value}" for key, value in pairs if value not in (*_EMPTY, self.title)]

    @property
    def request(self) -> str:
        """When its rules apply, if a host loads them only on request."""
        has_globs = any(_split(self.fields.get(key, "")[:2_000]) for key in _GLOB_KEYS)
        is_off = self.fields.get("alwaysapply", "").lower() == "false" and not has_globs
        mode = self.fields.get("inclusion") or self.fields.get("trigger", "")
        if not is_off and mode.lower() not in ("manual", "auto", "model_decision"):
            return ""
        about = self.fields.get("description", "")[:120].rstrip(".。")
        return f"Only on request ({about})" if about else "Only on request"


def front_matter_of(text: str) -> FrontMatter:
    return FrontMatter(*split_front_matter(text))


def _split(given: str) -> list[str]:
    """Split a list of globs at the commas, spaces and quotes that are outside braces."""
    globs, depth = [""], 0
    for piece in re.findall(_PIECE, given):
        if piece == "{":
            depth += 1
        elif piece == "}" and depth:
            depth -= 1
        if piece in _SEPARATORS and not depth:
            globs.append("")
        else:
            globs[-1] += piece
    return [glob for glob in globs if glob not in _EMPTY]
