"""Credentials of well-known shapes. Shapes, not entropy: a commit hash must pass.

Matching is linear because every repeat is bounded, or ends its match, or cannot hold its own start.
"""

import re
from collections.abc import Callable, Iterator

ALLOW_MARKER = "pmem:allow-secret"

_Judge = Callable[[re.Match[str]], bool]

_ASSIGNED = r"""\\?["'`]?[ \t]{0,20}[=: ][ \t]{0,20}\\?["'`]?"""
_UUID = r"[0-9a-f]{8}-[0-9a-f-]{27}"

# What it is, the ways it starts, and the value.
_TOKENS = (
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}"),
    (
        "a GitLab token",
        "glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- glsoat- glffct- "
        "glwt- GR1348941",
        r"[\w-]{20,}(?:\.\w\w\.\w{9})?",
    ),
    ("an Atlassian token", "ATATT3 ATCTT3", r"[\w=-]{30,}"),
    ("an AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}(?![A-Z0-9])"),
    ("an Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{12,}"),
    ("a Tencent Cloud key", "AKID", r"[A-Za-z0-9]{32,}"),
    ("a Volcengine key", "AKLT AKTP", r"[\w-]{16,}"),
    ("a Baidu Cloud key", "ALTAK", r"-?[A-Za-z0-9]{16,}(?:/[0-9a-f]{32,})?"),
    ("a JD Cloud key", "JDC_", r"[0-9A-F]{28,}"),
    ("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", r"[A-Za-z0-9]{40,}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Google OAuth secret", "GOCSPX- ya29.", r"(?:c\.)?[\w-]{24,}"),
    ("a model provider's key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", r"[\w-]{20,}"),
    ("a model provider's key", "sk-", r"(?:[a-z]{2,4}-)?[A-Za-z0-9]{20,}"),
    ("a model provider's key", "gsk_ xai- pplx- r8_ hf_", r"[A-Za-z0-9]{32,}"),
    ("a model provider's key", "nvapi-", r"[\w-]{40,}"),
    ("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", r"[A-Za-z0-9]{16,}"),
    ("a webhook's signing secret", "whsec_", r"[A-Za-z0-9+/]{24,}=*"),
    ("a Shopify token", "shpat_ shpca_ shppa_ shpss_", r"[A-Za-z0-9]{32,}"),
    ("a SendGrid key", "SG.", r"[\w-]{20,24}\.[\w-]{39,}"),
    (
        "a Slack token",
        "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- xwfp-",
        r"[0-9][A-Za-z0-9-]{10,}",
    ),
    ("a Telegram bot's token", ":AA", r"(?<=\d{6}:AA)[\w-]{32,}"),
    ("a package registry's token", "npm_ rubygems_", r"[A-Za-z0-9]{34,}"),
    ("a package registry's token", "pypi-AgE", r"[\w-]{30,}"),
    ("a Docker token", "dckr_pat_ dckr_oat_", r"[\w-]{24,}"),
    ("a Vault token", "hvs. hvb. hvr.", r"[\w-]{24,}"),
    (
        "a Doppler token",
        "dp.ct. dp.pt. dp.st. dp.sa. dp.said. dp.scim. dp.audit.",
        r"(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}",
    ),
    ("a Databricks token", "dapi", r"[0-9a-f]{32,}"),
    ("a Supabase key", "sbp_ sb_secret_", r"[\w-]{30,}"),
    ("a Grafana token", "glsa_ glc_", r"[\w+/]{32,}=*"),
    ("a Sentry token", "sntrys_ sntryu_", r"[\w+/=]{40,}"),
    ("a Linear key", "lin_api_", r"[A-Za-z0-9]{32,}"),
    ("a Notion token", "ntn_", r"[A-Za-z0-9]{40,}"),
    ("a Postman key", "PMAK-", r"[A-Za-z0-9-]{40,}"),
    ("a private key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    ("a JSON web token", "eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
)

# Values with no shape of their own: what it is, the label before it, what follows that, the value.
_LABELLED = (
    (
        "a cloud's secret key",
        "secret_access_key SECRET_ACCESS_KEY ecretAccessKey aws_secret_key AWS_SECRET_KEY "
        "access_key_secret ACCESS_KEY_SECRET ccessKeySecret TENCENTCLOUD_SECRET_KEY",
        _ASSIGNED,
        r"(?=[a-z0-9+/]{0,40}[A-Z])[A-Za-z0-9+/]{30,}=*",
    ),
    ("an Azure key", "AccountKey= SharedAccessKey=", "", r"[A-Za-z0-9+/]{40,}=*"),
    ("an Azure signature", "?sig= &sig=", "", r"[A-Za-z0-9%+/]{43,}=?"),
    ("a chat webhook", "hooks.slack.com/", r"[a-z]{1,12}/(?:\w{1,24}/){2,3}", r"\w{20,}"),
    (
        "a chat webhook",
        "discord.com/api/ discordapp.com/api/",
        r"(?:v\d\d?/)?webhooks/\d{1,24}/",
        r"[\w-]{30,}",
    ),
    ("a chat webhook", "/IncomingWebhook/", "", r"[0-9a-f]{32}[\w/-]*"),
    ("a chat webhook", "/robot/send?access_token=", "", r"[A-Za-z0-9]{32,}"),
    ("a chat webhook", "/bot/v2/hook/ /webhook/send?key=", "", _UUID),
    ("a token in a URL", "?access_token= &access_token= ?private_token=", "", r"[\w.%-]{20,}"),
)

# Between the lines of a key that is quoted, escaped, numbered, commented out or on one line.
_GAP = r"""(?:\\{1,4}[nr]|<br>|\d{1,5}[\s:|→]|[+/]{1,2}\s|(?!-----)[\s"'`,>#*|\\-]){0,80}+"""
_KEY_LINE = r"[A-Za-z0-9+/]{16,}+=*+"
_KEY_LINES = rf"(?P<value>{_KEY_LINE})(?:{_GAP}{_KEY_LINE})*+"
_KEY_TITLE = r" [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_FIELDS = (
    rf"(?:{_GAP}(?:(?:Proc-Type|DEK-Info): ?[\w,-]{{1,80}}+"
    r"|(?:Version|Comment): [^\n\\]{0,100}+)){0,4}"
)
_KEY_FOOTER = rf"(?:{_GAP}[A-Za-z0-9+/=]{{1,15}}+){{0,2}}{_GAP}-----END{_KEY_TITLE}"
_KEY_END = rf"(?:{_KEY_FOOTER}|{_GAP}[A-Za-z0-9+/]{{1,15}}+(?:=+|(?=\s?(?:\Z|…|\.\.\.))))?"
# A key's first line is known without its header: these are the first bytes of each encoding.
_KEY_OPENINGS = (
    "MII MIG MIH MHcCAQEE MHQCAQEE MC4CAQAw MEcCAQAw MEECAQAw b3BlbnNzaC1rZXktdjE "
    "lQOYB lQPGB lQVYB lQWGB lQcYB lQdGB lFgE lIYE"
)
# Certificates and public keys open with MII, MIG or MIH as well, and so do words in capitals.
_HARMLESS_OPENING = r"MII..(?:[DTjz](?:CC|CB|AN)|[AQgw](?:KC|YJ))|MI[GH].(?!AgE|M[EFG].GCSqG)"
_NAME_OR_PATH = r"(?:/?[A-Z]?[a-z]{2,15}+(?![a-z]))++"

_URL_CHARACTER = r"[!#-&(-?A-_a-~\xc0-\xff]"  # no space, quote or @, and no Chinese prose
_URL_LOGIN = (
    r"://(?P<user>[\w.%+~$@{}<>!*=-]{0,100}+):"
    r"(?!(?:\d{1,5}|(?i:port))[/?#,;|)\]>])"
    rf"(?P<value>{_URL_CHARACTER}{{1,200}}+(?:@[\w!#$%^*+.-]{{0,50}}+(?=@)){{0,3}})"
    r"@(?!sha\d{3}:)(?=(?P<host>\[::1\]|[\w.-]{0,100}))"
)
_PARAMETER_NAMES = "password= Password= PASSWORD= passwd= pwd= Pwd= PWD="
_PARAMETER_VALUE = r"(?P<value>[!#-%(-:<-_a-~]{1,200})"

# As in an .env file, YAML or JSON. Such a name may hold anything, so the value must look random.
_SECRET_NAMES = "password passwd secret token api_key api-key apiKey secret_key secretKey"
_NAMED_VALUE = (
    r"""\\?["'`]?[ \t]{0,20}[=:][ \t]{0,20}\\?["'`]?"""
    r"(?!0x)(?P<value>[\w+/.~!@#$%^*-]{10,}+=*+)(?!\()"
)

_FILLER = (
    r"(?i:x{6}|example|placeholder|redacted|changeme|(?:^|[_-])(?:your|dummy))"
    r"|^[0_-]+$|^Eby8vdM02xNOcqFlqUwJ"  # the last is the Azure emulator's published key
)
_WORD = r"(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,4}|\d{1,6}|[a-z]\d{1,2}[a-z]"
_VARIABLE = r"[<{\[(]|[$#%][{(]|\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_]+|\d)(?:$|/)|%[sv]$|%\w+%$|\$env:"
_PASSWORD_STAND_IN = (
    r"[xX*.#?_-]+|[A-Z_]*(?:PASS|PWD|SECRET|TOKEN|KEY)[A-Z_]*|(?i:your[\w!@-]*"
    r"|(?:my|the|some|a(?=[_-])|db|database|username|user|app|api|access|auth|personal|strong"
    r"|secure|super|password|passwd|pass|pwd|pw|secret|token|key|pat|x-oauth-basic|change|replace"
    r"|insert|enter|me|this|it|goes|here|example|sample|dummy|fake|placeholder|redacted|hidden"
    r"|masked|todo|foo|bar|[_-])++)"
)
_STOCK_PASSWORD = (
    r"(?i:(?:postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbit(?:mq)?|minio|elastic|neo4j"
    r"|oracle|tiger|root|toor|admin|guest|test(?:ing)?|dev|local|demo|docker|default|app|user|db"
    r"|p[a@]ssw[o0]rd|pass|pwd|secret|[_-])*+(?:1|123|1234|12345|123456|12345678)?!?)"
)
_LOCAL_HOST = (
    r"[\w-]*|127\.[\d.]+|0\.0\.0\.0|\[::1\]|host\.docker\.internal"
    r"|[\w.-]+\.(?:localhost|local|test)"
)


def find_credential(line: str) -> str | None:
    """What kind of credential the line holds. Never the value."""
    if ALLOW_MARKER in line:
        return None
    return next(_kinds_in(line), None)


def may_hold_credential(text: str) -> bool:
    return any(_kinds_in(text))


def redact(text: str) -> str:
    for _, pattern, is_secret in _possible(text):
        kept, position = [], 0
        for match in filter(is_secret, pattern.finditer(text)):
            kept.append(text[position : match.start()])
            position = match.end()
        text = "[redacted]".join([*kept, text[position:]])
    return text


def _kinds_in(text: str) -> Iterator[str]:
    for name, pattern, is_secret in _possible(text):
        if any(map(is_secret, pattern.finditer(text))):
            yield name


def _possible(text: str) -> Iterator[tuple[str, re.Pattern[str], _Judge]]:
    """Return the kinds of credential that the text may hold.

    Most text has none of the starts, and then no pattern needs compiling.
    """
    for start, name, template, is_secret in _SHAPES:
        if start in text:
            literal = re.escape(start)
            # A word starts here, perhaps after an escaped line break.
            word = rf"(?:(?<![A-Za-z0-9])|(?<=\\n))(?={literal})"
            pattern = template.replace("<word>", word).replace("<start>", literal)
            yield name, re.compile(pattern, re.ASCII), is_secret


def _is_token(match: re.Match[str]) -> bool:
    value = match["value"]
    parts = value.replace("_", "-").strip("-").split("-")
    is_phrase = len(parts) > 1 and all(re.fullmatch(_WORD, part) for part in parts)
    return not is_phrase and not re.search(_FILLER, value)


def _is_random(match: re.Match[str]) -> bool:
    """Whether a long word in the value changes between letters and digits more than a name does."""
    for word in re.findall(r"[A-Za-z0-9]{10,}", match["value"]):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", word)
        if len(word) < 3 * len(pieces):
            return _is_token(match)
    return False


def _is_key_body(match: re.Match[str]) -> bool:
    return _is_token(match) and not re.fullmatch(_NAME_OR_PATH, match["value"])


def _is_key_opening(match: re.Match[str]) -> bool:
    return len(match["value"]) >= 24 and not re.match(_HARMLESS_OPENING, match[0])


def _is_key_ending(match: re.Match[str]) -> bool:
    return bool(match["footer"]) and _is_key_body(match)


def _is_url_password(match: re.Match[str]) -> bool:
    user, value = match["user"], match["value"]
    # What looks like a user may be a drive, or a host with a path after its colon.
    is_path = "/" in value and (len(user) == 1 or ("." in user and value.islower()))
    return not is_path and _is_password(value, user, match["host"])


def _is_parameter_password(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    hosts = re.findall(r"(?i)(?://|(?:server|host|source)=)(\[::1\]|[\w.-]+)", before)
    users = re.findall(r"(?i)(?:user(?:name| id)?|uid)=(\w+)", before)
    value = match["value"].rstrip(".,)")
    return _is_password(value, users[-1] if users else "", hosts[-1] if hosts else "")


def _is_password(value: str, user: str, host: str) -> bool:
    if len(value) < 3 or re.match(_VARIABLE, value) or re.fullmatch(_PASSWORD_STAND_IN, value):
        return False
    is_stock = re.fullmatch(_STOCK_PASSWORD, value.removeprefix(user))
    is_stock_login = is_stock and re.fullmatch(_LOCAL_HOST, host.rstrip("."))
    return not is_stock_login and "xxxxxx" not in value.lower()


def _shapes() -> Iterator[tuple[str, str, str, _Judge]]:
    # Keys come first: a token's start inside one would otherwise cut its redaction short.
    key = "a private key"
    header = f"<start>{_KEY_TITLE}{_KEY_FIELDS}{_GAP}"
    yield "-----BEGIN", key, header + _KEY_LINES + _KEY_END, _is_key_body
    yield "DEK-Info: ", key, r"<start>[\w-]{1,20},(?P<value>[0-9A-F]{16,})", _is_token
    # The footer is optional so that lines without one are read once, not once from each line.
    yield "-----END", key, f"{_KEY_LINES}(?P<footer>{_KEY_FOOTER})?", _is_key_ending
    for start in _KEY_OPENINGS.split():
        yield start, key, f"(?<![+/])<word>{_KEY_LINES}{_KEY_END}", _is_key_opening
    for name, starts, value in _TOKENS:
        for start in starts.split():
            boundary = "<word>" if start[0].isalpha() else ""
            yield start, name, f"{boundary}<start>(?P<value>{value})", _is_token
    for name, starts, between, value in _LABELLED:
        for start in starts.split():
            yield start, name, f"<start>{between}(?P<value>{value})", _is_token
    yield "://", "a password in a URL", _URL_LOGIN, _is_url_password
    for start in _PARAMETER_NAMES.split():
        template = f"(?<=[?&;])<start>{_PARAMETER_VALUE}"
        yield start, "a password in a connection string", template, _is_parameter_password
    for name in _SECRET_NAMES.split():
        for start in dict.fromkeys([name, name.lower(), name.upper(), name[0].upper() + name[1:]]):
            yield start, "a value that is named as a secret", f"<start>{_NAMED_VALUE}", _is_random


_SHAPES = tuple(_shapes())
