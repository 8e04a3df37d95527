"""Credentials of well-known shapes. Shapes, not entropy: a commit hash must pass."""

import re
from collections.abc import Iterator

ALLOW_MARKER = "pmem:allow-secret"

_PLACEHOLDER = r"[$<{%*]|(?i:pass(?:word|wd)?|pwd|secret|token|x+|\.+)@"

# What it is, the ways it starts, and the rest. Most text has none of the starts, and then no
# pattern needs compiling.
_SHAPES = (
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}"),
    ("a GitLab token", "glpat-", r"[\w-]{20,}"),
    ("an AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}(?![A-Z0-9])"),
    ("an Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{12,}"),
    ("a Tencent Cloud key", "AKID", r"[A-Za-z0-9]{32,}"),
    ("a model provider's key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", r"[\w-]{20,}"),
    ("a model provider's key", "sk-", r"[A-Za-z0-9]{20,}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", r"[A-Za-z0-9]{16,}"),
    ("a Slack token", "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs-", r"[0-9][A-Za-z0-9-]{10,}"),
    ("a package registry's token", "npm_ hf_", r"[A-Za-z0-9]{34,}"),
    ("a package registry's token", "pypi-AgE", r"[\w-]{30,}"),
    ("a JSON web token", "eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
    ("a private key", "-----BEGIN", r" [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.*"),
    ("a password in a URL", "://", rf"[^\s/:@]{{0,100}}+:(?!{_PLACEHOLDER})[^\s/@]{{3,200}}+@"),
)
_STARTS = [(start, name, rest) for name, starts, rest in _SHAPES for start in starts.split()]


def find_credential(line: str) -> str | None:
    """What kind of credential the line holds. Never the value."""
    found = (name for name, pattern in _possible(line) if pattern.search(line))
    return None if ALLOW_MARKER in line else next(found, None)


def may_hold_credential(text: str) -> bool:
    return any(pattern.search(text) for _, pattern in _possible(text))


def redact(text: str) -> str:
    for _, pattern in _possible(text):
        text = pattern.sub("[redacted]", text)
    return text


def _possible(text: str) -> Iterator[tuple[str, re.Pattern[str]]]:
    for start, name, rest in _STARTS:
        if start in text:
            boundary = "(?<![A-Za-z0-9])" if start[0].isalpha() else ""
            yield name, re.compile(boundary + re.escape(start) + rest, re.ASCII)
