import pytest

from git_pmem.memory.credentials import find_credential, redact
from git_pmem.memory.text import find_hidden
from tests.support import fake_token

SECRETS = [
    fake_token(),
    "AK" + "IA" + "ABCD2345" * 2,
    "sk-" + "ant-api03-" + "aB3_" * 10,
    "sk-" + "0a1b" * 8,
    "xox" + "b-1234567890-abcdefghij",
    "postgres://app:" + "s3cr3tpw" + "@db/app",
    "-----BEGIN " + "RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_known_shapes_are_found_and_redacted(secret):
    assert find_credential(f"密钥是{secret}")
    assert secret not in redact(f"use {secret}")
    assert not find_credential(f"{secret} pmem:allow-secret")


@pytest.mark.parametrize(
    "text",
    [
        'fixed in "9fceb02d0ae598e95dc970b74767f19372d61af8"',
        "password: see the vault",
        "postgres://app:${PASSWORD}@db/app",
        "task-abcdefghijklmnopqrstuvwxyz",
        "http://localhost:8080/a@b",
    ],
)
def test_ordinary_text_passes(text):
    assert find_credential(text) is None


@pytest.mark.parametrize("character", ["\x00", "\x1b", "\x9b", "\u202e", "\u2066", "\U000e0041"])
def test_hidden_characters_are_named(character):
    assert f"U+{ord(character):04X}" in find_hidden(f"a{character}b")


def test_emoji_are_not_hidden_characters():
    scotland = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    assert find_hidden(f"👩\u200d💻 {scotland}\t中文") is None
