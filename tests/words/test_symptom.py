import random
import string

import pytest

from git_pmem.words.symptoms import as_symptom, quoting
from git_pmem.words.terms import telling_terms

LABELLED = [
    "header Authorization: Bearer {}",
    "header Authorization: Custom {}",
    "X-Tenant: {}",
    "X-Tenant:{}",
    "ANY_NAME={}",
    "any_name = {}",
    "any_name='two {}'",
    ":name => '{}'",
    '{{"anything": "{}"}}',
    '{{"a":1,"anything":"the {}"}}',
    '{{\\"anything\\": \\"{}\\"}}',
    "{{'anything': ['a', '{}']}}",
    "login --anything {}",
    "mysql -p{}",
    "curl -u bob:{}",
    "<anything>{}</anything>",
    "https://bob:{}@db/app",
    "https://db/app?a=1&anything={}",
    "Cookie: a=1; sid={}",
    "the passphrase: correct horse {}",
    "the password {}",
    "the password is {}",
    "the password for user bob is {}",
    "任意字段＝{}",
    "DB_PASSWORD=correct horse {}",
    "the API key '{}'",
    "the password\t{}",
    "token:/{}",
    'any="a\\" {}"',
    "the password 'my {}' today",
    "密码：{}",
    "密码是{}",
    "令牌{}",
    "任意字段：{}",
]


@pytest.mark.parametrize("form", LABELLED)
def test_a_labelled_value_is_left_out_whatever_its_shape(form):
    for value in ("tunafish", "hunter2", "4821", "Zq8vN3kLp0Xw7RtB5mYc", "p@ss/w0rd!"):
        line = f"Error: upload refused with {form.format(value)} at the gateway"
        symptom = as_symptom(line)
        assert value[:4] not in symptom
        assert value[-4:] not in symptom
        assert symptom.startswith("Error: upload refused with ")
        assert as_symptom(symptom) == symptom
        assert quoting([(0, telling_terms(symptom))], [line.replace(value, "other")])


@pytest.mark.parametrize(
    "alphabet",
    [
        string.ascii_lowercase,
        string.ascii_uppercase,
        string.ascii_letters,
        string.digits,
        string.hexdigits[:16],
        string.ascii_letters + string.digits + "-_",
        string.ascii_letters + string.digits + "+/",
        string.ascii_letters + string.digits + string.punctuation,
    ],
)
def test_a_random_value_needs_no_label(alphabet):
    chance = random.Random(1)
    values = ["".join(chance.choices(alphabet, k=chance.randint(16, 40))) for _ in range(300)]
    assert [each for each in values if each in as_symptom(f"Error: refused {each} today")] == []


@pytest.mark.parametrize(
    "line",
    [
        "ModuleNotFoundError: No module named 'psycopg2'",
        "bash: pnpm: command not found",
        "error[E0432]: unresolved import `serde_json`",
        "error TS2304: Cannot find name 'describe'.",
        "Error: Cannot find module '@babel/core'",
        "java.lang.NullPointerException: Cannot invoke getName",
        "fatal: not a git repository (or any of the parent directories): …",
        "Error: listen EADDRINUSE: address already in use",
        "ImportError: libGL.so.1: cannot open shared object file: No such file or directory",
        "psql: error: connection to server failed: Connection refused",
        "错误：无法连接数据库",
    ],
)
def test_an_error_without_values_stays(line):
    assert as_symptom(line) == line
