"""Which tools a repository's manifests call for, and in which versions."""

import operator
import re
from pathlib import Path

from git_pmem.repo.code import text_on_disk

_ALWAYS = ("git",)
_TOOLS = {
    "pyproject.toml setup.py requirements.txt Pipfile .python-version": "python3 python pip uv",
    "poetry.lock": "poetry",
    "package.json .nvmrc .node-version": "node npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock bun.lockb": "bun",
    "deno.json": "deno",
    "go.mod": "go",
    "Cargo.toml rust-toolchain.toml": "rustc cargo",
    "Gemfile .ruby-version": "ruby bundle",
    "pom.xml": "java mvn",
    "build.gradle build.gradle.kts": "java gradle",
    "composer.json": "php composer",
    "global.json": "dotnet",
    "Makefile": "make",
    "CMakeLists.txt": "cmake cc",
    "Dockerfile compose.yaml docker-compose.yml": "docker",
    ".pre-commit-config.yaml": "pre-commit",
}
_RANGE = r"v?([\d<>=^~!][\d.<>=^~!|,x* ]{0,39})"
# The tools, the file, and what stands before the version. An exact pin comes before a range.
_ASKED = (
    ("python3 python", ".python-version", r"\A\s*"),
    ("python3 python", "pyproject.toml", r"""^requires-python *= *["']"""),
    ("node", ".nvmrc", r"\A\s*"),
    ("node", ".node-version", r"\A\s*"),
    ("node npm pnpm yarn bun", "package.json", r'"engines"\s*:[^}]{0,400}?"NAME"\s*:\s*"'),
    ("npm pnpm yarn bun", "package.json", r'"packageManager"\s*:\s*"NAME@'),
    ("go", "go.mod", r"^go +"),
    ("rustc", "rust-toolchain.toml", r'^channel *= *"'),
    ("rustc", "Cargo.toml", r'^rust-version *= *"'),
    ("ruby", ".ruby-version", r"\A\s*(?:ruby-)?"),
    ("php", "composer.json", r'"php"\s*:\s*"'),
)
_GIVE_A_MINIMUM = ("go.mod", "Cargo.toml")
_COMPARISONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "!=": operator.ne,
}


def wanted_tools(root: str) -> list[str]:
    present = (
        t for files, t in _TOOLS.items() if any(Path(root, f).is_file() for f in files.split())
    )
    return list(dict.fromkeys([*" ".join(present).split(), *_ALWAYS]))


def asked_version(root: str, name: str) -> str:
    for tools, file, before in _ASKED:
        if name in tools.split():
            text = (text_on_disk(root, file) or "").removeprefix("\ufeff")
        else:
            text = ""
        if match := re.search(before.replace("NAME", name) + _RANGE, text[:200_000], re.MULTILINE):
            if file in _GIVE_A_MINIMUM:
                return ">=" + match[1].strip()
            return match[1].strip()
    return ""


def satisfies(version: str, asked: str) -> bool:
    """Whether a version is in the range that a manifest asks for.

    For the ranges of pip, npm and Composer, which differ only at their edges.
    """
    choices = (
        re.findall(r"([<>=^~!]*) *(\d+(?:\.\d+)*)(?:\.[x*])*", each)
        for each in re.split(r"\|+", asked)
    )
    return any(all(_meets(_numbers(version), *clause) for clause in each) for each in choices)


def _meets(have: list[int], sign: str, version: str) -> bool:
    want = _numbers(version)
    have = (have + [0] * len(want))[: len(want)]
    if sign in _COMPARISONS:
        return bool(_COMPARISONS[sign](have, want))
    fixed = {"^": 1 if want[0] else 2, "~": 2, "~=": len(want) - 1}.get(sign, len(want))
    return have[:fixed] == want[:fixed] and have >= want


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
