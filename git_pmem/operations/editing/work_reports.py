"""Telling a report of finished work from a lesson, by its wording."""

import re

from git_pmem.memory.entry import Entry

_DID = (
    r"(?i)^(?:(?:I|we)(?: have|['’]ve)? )?(?:successfully )?"
    r"(?:added|implemented|fixed|updated|created|refactored|removed|renamed|wrote|finished"
    r"|completed|bumped|merged) "
    r"|^我?们?(?:已经?(?:添加|新增|实现|修复|完成|更新|重构|删除)"
    r"|(?:添加|新增|实现|修复|完成|更新|重构|删除)了)"
)
_TESTS_PASS = (
    r"(?i)\b(?:tests|checks|suite|CI) (?:(?:now|still|all|are|is) )*"
    r"(?:pass(?:e[sd]|ing)?|green)\W*$"
    r"|测试(?:全部|均|都|已)*通过\W*$"
)
_TEACHES = (
    r"(?i)\b(?:because|since|so|must|never|always|should|only|unless|if|when|until|instead"
    r"|cannot|sure|ensure)\b|因为|所以|必须|不要|不能|禁止|否则|确保|才"
)
_STATES = r"(?i)\b(?:is|are|has|have|needs?|can|do|does)\b"  # as in "Removed rows are kept"


def is_work_report(entry: Entry) -> bool:
    """Whether an entry only says what was done or that the tests pass, with no rule, reason or
    cause.
    """
    if not entry.is_live or entry.kind == "constraint":
        return False
    text = entry.conclusion
    if entry.values("cause") or entry.values("tried") or re.search(_TEACHES, text):
        return False
    if re.search(_TESTS_PASS, text):
        return True
    return bool(re.search(_DID, text)) and not re.search(_STATES, text)
