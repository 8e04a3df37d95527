import re
import time

import pytest

from git_pmem.entry.text import find_hidden
from git_pmem.rules import credentials
from git_pmem.rules.credentials import find_credential, may_hold_credential, redact
from tests.support import fake_token

MIXED = "q7Lw2ZrT9vKd4NbH" * 8
HEX = "3f9a0c7e" * 8
UUID = "-".join([HEX[:8], HEX[:4], HEX[4:8], HEX[:4], HEX[:12]])
HEADER = "-----BEGIN " + "RSA PRIVATE KEY-----"
FOOTER = "-----END " + "RSA PRIVATE KEY-----"
BODY = ["MII" + "EowIBAAKCAQEA" + MIXED[:48], MIXED[:64], MIXED[3:67], MIXED[:10] + "=="]


def login(user, password, host):
    return "scheme:/" + f"/{user}:{password}@{host}/shop"


SECRETS = [
    fake_token(),
    "AK" + "IA" + "ABCD2345" * 2,
    "AK" + "LT" + MIXED[:28],
    "bce-v3/AL" + "TAK-" + MIXED[:21] + "/" + HEX[:40],
    "sk-" + "ant-api03-" + "aB3_" * 10,
    "sk-" + "0a1b" * 8,
    "xox" + "b-1234567890-abcdefghij",
    "xa" + "pp-1-A0246813579-" + HEX,
    "gl" + "dt-" + MIXED[:20],
    "GOC" + "SPX-" + MIXED[:28],
    "wh" + "sec_" + MIXED[:32],
    "S" + "G." + MIXED[:22] + "." + MIXED[:43],
    "dckr" + "_pat_" + MIXED[:27],
    "hv" + "s." + MIXED[:24],
    "dp" + ".st.dev." + MIXED[:42],
    "246813579:" + "AA" + MIXED[:33],
    '"Secret' + 'AccessKey": "' + MIXED[:40],
    "ALIBABA_CLOUD_ACCESS_KEY" + "_SECRET=" + MIXED[:30],
    "Account" + "Key=" + MIXED[:86] + "==",
    "hooks.sl" + "ack.com/services/T0246/B0246/" + MIXED[:24],
    "disc" + "ord.com/api/webhooks/246813579/" + MIXED[:68],
    "/robot/send?access" + "_token=" + HEX,
    "/open-apis/bot/v2/" + "hook/" + UUID,
    "/cgi-bin/webhook/send?" + "key=" + UUID,
    "Server=db;User Id=sa;Pass" + "word=" + MIXED[:12],
    "/shop?user=app&pass" + "word=" + MIXED[:12],
    "DB_PASS" + "WORD=" + MIXED[:12],
    "export DEPLOY_TO" + "KEN='" + HEX[:32],
    "client_sec" + "ret: " + MIXED[:20] + "-" + MIXED[:6] + "==",
    '{"api' + 'Key": "' + MIXED[:24],
    "SECRET" + "_KEY = `!" + MIXED[:16],
    login("app", "s3cr3tpw", "db"),
    login("app", "%23" + MIXED[:8], "db"),
    login("app", "$" + MIXED[:8], "localhost"),
    login("app", "q7Lw/2ZrT", "db"),
    login("app", "q@7Lw2ZrT", "db"),
    login("", MIXED[:8], "db"),
    login("ann@example.com", MIXED[:8], "mail"),
    login("postgres", "postgres", "db.example.com"),
]


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_known_shapes_are_found_and_redacted(secret):
    assert find_credential(f"密钥是{secret}")
    redacted = redact(f"use {secret} now")
    assert redacted.endswith(" now")
    assert "[redacted]" in redacted
    assert MIXED[:4] not in redacted
    assert HEX[:8] not in redacted
    assert not may_hold_credential(redacted)
    assert not find_credential(f"{secret} pmem:allow-secret")


@pytest.mark.parametrize(
    "text",
    [
        'fixed in "9fceb02d0ae598e95dc970b74767f19372d61af8"',
        "password: see the vault",
        "DB_PASSWORD=${DB_PASSWORD}",
        "token = refreshOAuth2AccessToken",
        "token = getS3V4Token2(user)",
        "secret: k8s/db/v2/app.yml",
        "token: 0x" + HEX[:40],
        "the token broke in " + HEX[:12],
        "task-abcdefghijklmnopqrstuvwxyz",
        "http://localhost:8080/a@b",
        "http://localhost:5173?to=ann@example.com",
        "http://localhost:port/@vite/client",
        "http://[::1]:8080/@ann",
        "服务在 http://api:8080，有事找@李四",
        "docker://node:22-slim@sha256:" + HEX,
        "ssh://git@example.com:team/shop@main",
        "file://C:/Users/ann@example.com",
        "sk-" + "proj-412-move-billing-to-v2",
        "sk-" + "ant-api03-" + "X" * 40,
        "gh" + "p_" + "your_personal_access_token_goes_here",
        "AK" + "IA" + "ABCD23456EXAMPLE",
        "/bot/v2/" + "hook/" + re.sub(r"\w", "0", UUID),
        "aws_secret" + "_access_key = ${AWS_SECRET}",
        "mysql://localhost/shop?user=root&pass" + "word=root.",
        "/shop?user=app&pass" + "word=<password>",
        "MIGRATIONS/2024/orders/backfill",
        f"{HEADER} `config/keys/signing`",
        HEADER,
        f"It opens with {HEADER} and closes with {FOOTER}",
        f"{HEADER}\n...\n{FOOTER}",
        f"{HEADER}\n{'x' * 64}\n{FOOTER}",
        f"-----BEGIN CERTIFICATE-----\nMIIDdzCCA{MIXED[:55]}\n-----END CERTIFICATE-----",
        "MIIBIjANBgkq" + MIXED[:52],
    ],
)
def test_ordinary_text_passes(text):
    assert find_credential(text) is None
    assert redact(text) == text


@pytest.mark.parametrize(
    "password",
    "${PW} $DB_PASS $(pw) %s %PW% {{pw}} <pw> [pw] **** ... DB_PASSWORD your-db-password "
    "mysecretpassword changeme REPLACE_ME 密码".split(),
)
def test_placeholders_pass_on_any_host(password):
    assert find_credential(login("app", password, "db.example.com")) is None


@pytest.mark.parametrize("host", ["localhost:5432", "127.0.0.1", "[::1]", "db", "shop.test"])
@pytest.mark.parametrize(
    "pair", ["guest:guest", "root:123456", "minioadmin:minioadmin", "shop:shop", "shop:shop_dev"]
)
def test_stock_logins_pass_on_a_local_host(pair, host):
    assert find_credential(login(*pair.split(":"), host)) is None


@pytest.mark.parametrize("gap", ["\n", "\r\n", " ", "", "\\n", "\n> ", '\\n" +\n  "', "\n 12\t"])
@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, *BODY, FOOTER],
        [
            HEADER,
            "Proc-Type: 4,ENCRYPTED ",
            f"DEK-Info: AES-128-CBC,{HEX[:32]} ",
            *BODY[1:],
            FOOTER,
        ],
        [HEADER, *BODY[1:3], MIXED[:9]],
        [*BODY[1:], FOOTER],
        BODY,
    ],
    ids=["whole", "encrypted", "end cut", "start cut", "bare"],
)
def test_a_key_is_redacted_to_its_last_line(lines, gap):
    text = "Why? " + gap.join(lines)
    assert may_hold_credential(text)
    assert redact(text) == "Why? [redacted]"


@pytest.mark.parametrize("opening", [BODY[0], "MHcC" + "AQEE", "b3BlbnNz" + "aC1rZXktdjE"])
def test_the_first_line_of_a_key_is_known_alone(opening):
    assert find_credential(opening + MIXED[:40]) == "a private key"


def test_text_without_a_start_compiles_nothing(monkeypatch):
    monkeypatch.setattr(credentials, "re", None)
    text = "Keep the login in the vault, 不要提交"
    assert (find_credential(text), may_hold_credential(text), redact(text)) == (None, False, text)


def test_pumped_input_takes_linear_time():
    units = [start + end for start, *_ in credentials._SHAPES for end in ("", "-")]
    units += [
        "://a:",
        "://a:b@",
        ";pwd=",
        "token=",
        HEADER,
        HEADER + "Comment: ",
        MIXED[:20] + " ",
        " ",
        "1 ",
    ]
    for unit in units:
        text = unit * (60_000 // len(unit)) + "!-----END"
        began = time.process_time()
        redact(text)
        assert time.process_time() - began < 1, unit


@pytest.mark.parametrize("character", ["\x00", "\x1b", "\x9b", "\u202e", "\u2066", "\U000e0041"])
def test_hidden_characters_are_named(character):
    assert f"U+{ord(character):04X}" in find_hidden(f"a{character}b")


def test_emoji_are_not_hidden_characters():
    scotland = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    assert find_hidden(f"👩\u200d💻 {scotland}\t中文") is None
