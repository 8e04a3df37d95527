"""Credentials of well-known shapes. Shapes, not entropy: a commit hash must pass."""

import re

ALLOW_MARKER = "pmem:allow-secret"

_TOKEN_SHAPES = {
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])",
    "an Alibaba Cloud key": r"LTAI[A-Za-z0-9]{12,}",
    "a Tencent Cloud key": r"AKID[A-Za-z0-9]{32,}",
    "a model provider's key": r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}",
    "a Google API key": r"AIza[\w-]{35}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "a Slack token": r"xox[abeprs]-[0-9][A-Za-z0-9-]{10,}",
    "a package registry's token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{30,}|hf_[A-Za-z0-9]{34}",
    "a JSON web token": r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
}
_PLACEHOLDER = r"[$<{%*]|(?i:pass(?:word|wd)?|pwd|secret|token|x+|\.+)@"
_SHAPES = {
    **{name: rf"(?<![A-Za-z0-9])(?:{shape})" for name, shape in _TOKEN_SHAPES.items()},
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.*",
    "a password in a URL": rf"://[^\s/:@]{{0,100}}+:(?!{_PLACEHOLDER})[^\s/@]{{3,200}}+@",
}
_ANY_SHAPE = re.compile("|".join(f"({shape})" for shape in _SHAPES.values()), re.ASCII)


def find_credential(line: str) -> str | None:
    """What kind of credential the line holds. Never the value."""
    match = None if ALLOW_MARKER in line else _ANY_SHAPE.search(line)
    return list(_SHAPES)[match.lastindex - 1] if match and match.lastindex else None


def may_hold_credential(text: str) -> bool:
    return _ANY_SHAPE.search(text) is not None


def redact(text: str) -> str:
    return _ANY_SHAPE.sub("[redacted]", text)
