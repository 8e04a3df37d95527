"""Finding the errors in a command's output, whatever its exit status."""

import re

_MAX_LINES = 6  # distinct ones; after the first few, the rest are mostly consequences
_MAX_LINE_CHARS = 300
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
    r"|^\(fail\)|^E {2,}\S|\bpanicked at\b|^make(?:\[\d+\])?: \*\*\*"
    r"|错误|失败|异常|无法|找不到|エラー|失敗|오류|[Оо]шибка"
)
_PHRASE = (
    r"(?i)(?:^|: )(?:cannot|can't|could not|couldn't|unable to|failed to) \w"
    r"|: (?:command )?not found|no such file or directory|permission denied|connection refused"
    r"|no module named|segmentation fault|undefined reference to|is not recognized as"
)
# Passed tests, counts of none, exit statuses, echoed commands, comments and listings of code.
_NO_ERROR = (
    r"^(?:\(pass\)|[✓✔√]|ok\b|PASS|--- PASS|\$ |> |//|/?\* |[+-]\s|\d+\s*[|│:]|[|│])"
    r"|\b(?:PASSED|\.\.\. ok)\b|(?i:\b(?:errors?|failed|failures?)[:=] ?0\b|\b0 (?:fail|error))"
    r"|(?i:exit(?:ed)?(?: with)? (?:code|status):? -?\d+\W*$)|^\(no output\)$"
    r"|[{;,(]$|(?<!\d)0 ?个?(?:错误|失败)|(?:错误|失败)[:：]? ?0(?!\d)"
    r"|(?:没有|无)(?:错误|失败|异常)"
)
_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
# Where an error happened differs from one time to the next, and so do its numbers.
_PLACE = r"(?<![\w@.:/-])(?:[A-Za-z]:\\|/)[^\s'\":]*[/\\][^\s'\":]*|[\w./\\-]+\.\w+[:(]\d+[\d:,)]*"
_NUMBER = r"(?<![\w.-])\d[\d.,]*(?:m?s)?(?![\w-])"


def error_lines(output: str, *, has_failed: bool = False) -> list[str]:
    """The first few distinct errors and the last one, without their places and numbers."""
    lines = plain_lines(output)
    found = [line for line in lines if _is_error(line)]
    if has_failed and not found:
        found = [line for line in lines[-_LAST_LINES:] if not is_routine(line)]
    distinct = list(dict.fromkeys(filter(None, map(_without_particulars, dict.fromkeys(found)))))
    if len(distinct) > _MAX_LINES:
        return [*distinct[: _MAX_LINES - 1], distinct[-1]]
    return distinct


def plain_lines(output: str) -> list[str]:
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    lines = (line.strip()[:_MAX_LINE_CHARS] for line in output.splitlines())
    return [line for line in lines if line]


def is_routine(line: str) -> bool:
    """Whether the line tells of no particular error, even if it has an error's words."""
    return re.search(_NO_ERROR, line) is not None


def _is_error(line: str) -> bool:
    lowered = line.lower()
    if not line.startswith("E  ") and not any(hint in lowered for hint in _HINTS):
        return False
    return not is_routine(line) and bool(re.search(_MARKER, line) or re.search(_PHRASE, line))


def _without_particulars(line: str) -> str:
    return " ".join(re.sub(_NUMBER, " ", re.sub(_PLACE, " ", line)).split())
