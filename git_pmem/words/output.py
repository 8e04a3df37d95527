"""Finding the errors in a command's output, whatever its exit status."""

import re
from functools import lru_cache

_MAX_LINES = 6  # distinct ones; after the first few, the rest are mostly consequences
_MAX_LINE_CHARS = 300
_SYMPTOM_LINES = 150  # at each end of an output
_LAST_LINES = 3  # which stand for the error of a failed command that words none

# Any line that is worth a closer look has one of these, in lower case.
_HINTS = (
    *("err", "fail", "fatal", "panic", "exception", "not ", "n't ", "no such", "no module"),
    *("denied", "refused", "unable", "timed out", "fault", "abort", "killed", "undefined", "***"),
    *("错误", "失败", "异常", "无法", "找不到", "エラー", "失敗", "오류", "ошибка"),
)
# Tools put a marker before an error's message, or use one of the system's own phrases.
_MARKER = (
    r"(?i:(?<![\w./-])(?:errors?|fatal|panic|failure|failed|exception)(?: ?\[[\w-]+\]| [A-Z]*\d+)?)"
    r"(?::(?!:)|：)|\b(?:ERROR|FATAL|FAIL|FAILED|FAILURE|CRITICAL|ERR!)(?![\w=-])"
    r"|(?:^|[\s.\[])\w*(?:Error|Exception)(?: \[\w+\])?(?::(?!:)|$)|^\W*(?:npm|yarn|pnpm)? ?error "
    r"|^\(fail\)|\bpanicked at\b|^\S+: \*\*\* |^Error response "
    r"|错误|失败|异常|无法|找不到|エラー|失敗|오류|[Оо]шибка"
)
_PHRASE = (
    r"(?i)(?:^|: (?:\(\d+\) )?)(?:cannot|can't|could not|couldn't|unable to|failed to) \w"
    r"|: (?:command )?not found|no such file or directory|permission denied|connection refused"
    r"|no module named|segmentation fault|undefined reference to|is not recognized as"
    r"|^(?:killed|aborted)\b"
)
# Errors that have no marker, or that may look like a listing: those of Python, Go, pytest and
# Gradle, and a marker in capitals that opens a line or a box.
_REPORT = (
    r"^(?:[a-z_]\w*\.)+[A-Z][a-z]\w*: \S|^\S+\.go:\d+:\d+: |^E {2,}\S|^\d+:\d+ +error "
    r"|^(?:│ )?(?:(?:[A-Z]\w*)?Error|ERROR|FATAL): \S|^> (?:Task \S+ FAILED|Could not )"
)
# Passed tests, counts of none, and a bare exit status.
_NO_NEWS = (
    r"^(?:\(pass\)|[✓✔√]|ok\b|PASS|--- PASS)|\bPASSED\b|\.\.\. ok\b|^\(no output\)$"
    r"|(?i:\b(?:errors?|failed|failures?)[:=] ?0\b|\b0 (?:fail|error))"
    r"|(?i:^\W*(?:process )?exit(?:ed with)? code:? -?\d+\W*$)"
    r"|(?<!\d)0 ?个?(?:错误|失败)|(?:错误|失败)[:：]? ?0(?!\d)|(?:没有|无)(?:错误|失败|异常)"
)
_EXIT_STATUS = r"(?i)exit(?:ed)?(?: with)? (?:code|status):? -?\d+\W*$"
# Echoed commands, comments and listings of code. A time of day is no line number.
_LISTING = r"^(?:\$ |> |//|/?\* |[+-]\s|\d+\s*(?:[|│]|:(?!\d\d:\d\d))|[|│]|raise |except )|[{;,(]$"
_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
# Where an error happened differs from one time to the next, and so do its numbers.
PLACE = (
    r"(?<![\w@.:/-])(?:[A-Za-z]:\\|/)[^\s'\":]*[/\\][^\s'\":]*"
    r"|(?<![\w./\\-])[\w./\\-]+\.\w+[:(]\d+[\d:,)]*"
)
_NUMBER = r"(?<![\w.-])\d[\d.,]*(?:m?s)?(?![\w-])"
# How test runners and assertions report. These are searched in lower case, by plain comparison,
# since a hook would pay for compiling a pattern.
_TEST_STARTS = ("(fail)", "--- fail", "fail ", "fail\t", "fail:", "not ok", "✗", "✕", "×", "●")
_TEST_WORDS = (
    *("assert", "expect(", "expected:", "received:", "test failed", "tests failed", "test result"),
    *("test failures", "tests run:", "failing test", ".py::", "... fail", "... error"),
)
# What only says that something else has failed.
_WRAPPER_WORDS = (
    *("exit code", "exit status", "exited with", "elifecycle", "command failed", "build failed"),
    *("] error ", "previous error", "complete log", "for more information"),
    "command timed out",
)


def error_lines(output: str, *, has_failed: bool = False) -> list[str]:
    """The first few distinct errors and the last one, without their places and numbers."""
    worded, last = _errors(output, has_failed)
    distinct = list(worded or last)
    if len(distinct) > _MAX_LINES:
        return [*distinct[: _MAX_LINES - 1], distinct[-1]]
    return distinct


def errors_beside_tests(output: str, *, has_failed: bool = False) -> list[str]:
    """The `error_lines` that are not the report of a test or an assertion."""
    worded, last = _errors(output, has_failed)
    printed = worded or last
    errors = error_lines(output, has_failed=has_failed)
    return [error for error in errors if not _is_of_a_test(printed[error])]


def preventable_errors(output: str, *, has_failed: bool = False) -> dict[str, str]:
    """The `error_lines` that a lesson could prevent, each with the line as it was printed.

    A failing test belongs to the work in hand, and a wrapper's line names no cause.
    """
    worded, last = _errors(output, has_failed)
    errors = error_lines(output, has_failed=has_failed)
    if not worded:
        if any(map(_is_of_a_test, last.values())):
            return {}
        errors = errors[-1:]
    printed = worded or last
    return {error: printed[error] for error in errors if _names_a_cause(error, printed[error])}


def symptom_lines(output: str, *, has_failed: bool = False) -> list[str]:
    """The lines in which a known symptom may stand. After a failure, it may have any form."""
    lines = _plain_lines(output)
    ends = lines[:_SYMPTOM_LINES] + lines[_SYMPTOM_LINES:][-_SYMPTOM_LINES:]
    news = [line for line in ends if not re.search(_NO_NEWS, line)]
    if has_failed:
        return news
    return [line for line in news if not _is_listing(line)]


@lru_cache(1)  # one event asks several times
def _errors(output: str, has_failed: bool) -> tuple[dict[str, str], dict[str, str]]:
    """The lines that word an error, or else the last ones, each under its general form."""
    lines = _plain_lines(output)
    found = [line for line in lines if _is_error(line)]
    if found or not has_failed:
        return _by_general_form(found), {}
    return {}, _by_general_form([line for line in lines[-_LAST_LINES:] if not _is_routine(line)])


def _by_general_form(lines: list[str]) -> dict[str, str]:
    forms = {_without_particulars(line): line for line in dict.fromkeys(lines)}
    forms.pop("", None)
    return forms


def _is_of_a_test(line: str) -> bool:
    """Whether the line, as it was printed, reports a test or an assertion."""
    lowered = line.lower()
    if line.startswith("E  "):  # pytest explains an assertion, or else names an exception
        name = line[1:].split()[0]
        if not (name.endswith(":") and name[0].isalpha()):
            return True
    if line.startswith("FAILED ") or line.endswith(" FAILED"):
        return True
    before, passed, _ = lowered.partition(" passed")
    if passed and before[-1:].isdigit():  # a count, unlike "an option passed to"
        return True
    return lowered.startswith(_TEST_STARTS) or any(word in lowered for word in _TEST_WORDS)


def _names_a_cause(error: str, line: str) -> bool:
    lowered = line.lower()
    if _is_of_a_test(line) or any(word in lowered for word in _WRAPPER_WORDS):
        return False
    is_heading = error.endswith(":") and error.count(":") == 1
    words = [word for word in error.split() if any(map(str.isalpha, word))]
    return not is_heading and (len(words) > 1 or (bool(words) and not words[0].isascii()))


def _plain_lines(output: str) -> list[str]:
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    lines = []
    for line in output.splitlines():
        text = line.strip()
        if text:
            lines.append(text[:_MAX_LINE_CHARS])
    return lines


def _is_routine(line: str) -> bool:
    """Whether the line tells of no particular error, even if it has an error's words."""
    return bool(re.search(_NO_NEWS, line) or re.search(_EXIT_STATUS, line)) or _is_listing(line)


def _is_listing(line: str) -> bool:
    return bool(re.search(_LISTING, line)) and not re.match(_REPORT, line)


def _is_error(line: str) -> bool:
    if re.match(_REPORT, line):
        return not _is_routine(line)
    lowered = line.lower()
    if not any(hint in lowered for hint in _HINTS):
        return False
    return not _is_routine(line) and bool(re.search(_MARKER, line) or re.search(_PHRASE, line))


def _without_particulars(line: str) -> str:
    return " ".join(re.sub(_NUMBER, " ", re.sub(PLACE, " ", line)).split())
