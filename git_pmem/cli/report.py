"""The forms in which `check` reports."""

import os
from collections import Counter

from git_pmem.check.report import Report
from git_pmem.check.run import check_commit, check_framework_run
from git_pmem.cli import output
from git_pmem.entry.text import clipped, count, visible
from git_pmem.rules.findings import ERROR, NOTICE, SEVERITIES, WARNING, Finding
from git_pmem.store.workspace import Workspace

_COLOURS = {ERROR: "red", WARNING: "yellow", NOTICE: ""}
_CONCLUSION_CHARS = 200
_WARNINGS_IN_A_HOOK = 5  # of each rule
_ANNOTATIONS = 10  # of each severity: GitHub shows no more for one step


def judge_commit() -> Report | None:
    """Check what the calling hook is about, and note the entries that a commit touches."""
    workspace = Workspace(is_own=True)
    if "GIT_INDEX_FILE" not in os.environ:  # git sets it for a commit; `pre-commit run` does not
        start, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
        return check_framework_run(workspace, start, tip)
    report, (related, left_out) = check_commit(workspace)
    for found, (file, *_) in related:
        entry = found.entry
        conclusion = clipped(entry.conclusion, _CONCLUSION_CHARS)
        output.message("note", f"{file} has the {entry.kind} '{entry.id}': {conclusion}")
    if left_out:
        hint = "`git pmem recall --path FILE` shows a file's"
        output.message("note", f"the changed files have {left_out:,} more; {hint}")
    return report


def say_report(
    report: Report | None, form: str = "text", *, strict: bool = False, in_hook: bool = False
) -> int:
    """Print a report in the chosen form, and return the exit status."""
    if report is None:
        return 0
    ok = report.passes(strict=strict)
    if form == "json":
        output.say_json(_report_json(report, ok))
    elif report.findings or not in_hook:
        if form == "github":
            _say_as_annotations(report)
        else:
            _say_as_text(report, is_brief=in_hook)
        _say_totals(report, ok)
    return 0 if ok else 1


def _say_as_text(report: Report, *, is_brief: bool = False) -> None:
    seen = Counter[str]()
    for finding in report.findings:
        seen[finding.rule] += finding.severity != ERROR
        if is_brief and seen[finding.rule] > _WARNINGS_IN_A_HOOK:
            continue
        colour = _COLOURS[finding.severity]
        output.say(
            f"{finding.place}: {finding.severity}: {finding.message} [{finding.rule}]", colour
        )
        output.say(f"  hint: {finding.hint}")
    for rule, number in seen.items():
        if is_brief and number > _WARNINGS_IN_A_HOOK:
            output.say(f"{number - _WARNINGS_IN_A_HOOK:,} more of [{rule}]: run `git pmem check`")
    _say_plan(report)


def _say_as_annotations(report: Report) -> None:
    for severity in SEVERITIES:
        findings = [finding for finding in report.findings if finding.severity == severity]
        lines, rest = list(map(annotation, findings[:_ANNOTATIONS])), findings[_ANNOTATIONS:]
        if rest:
            lines[-1] += _escaped(f"\nThe log of this step lists {len(rest):,} more.")
        for line in [*lines, *map(_log_line, rest)]:
            print(line)
    _say_plan(report)


def _say_totals(report: Report, ok: bool) -> None:
    counts = _counts(report.findings)
    if report.old:
        output.say(f"Not listed, since the base has them too: {_counts(report.old)}.")
    size = f"{report.size.chars:,} of {report.limits.ceiling.chars:,} characters"
    output.say(f"{'ok' if ok else 'failed'}: {counts}; {size}", "green" if ok else "red")


def _counts(findings: list[Finding]) -> str:
    found = _by_severity(findings)
    counts = []
    for severity in SEVERITIES:
        if found[severity] or severity != NOTICE:
            counts.append(count(found[severity], severity))
    return ", ".join(counts)


def _by_severity(findings: list[Finding]) -> dict[str, int]:
    found = Counter(finding.severity for finding in findings)
    return {severity: found[severity] for severity in SEVERITIES}


def _report_json(report: Report, ok: bool) -> dict[str, object]:
    keys = ("rule", "severity", "file", "line", "message", "hint")
    result: dict[str, object] = {}
    if report.touched:
        related, left_out = report.touched
        result["related"] = [{**found.as_json(), "files": files} for found, files in related]
        result["related_omitted"] = left_out
    if report.old is not None:
        result["old"] = _by_severity(report.old)
    findings = []
    for finding in report.findings:
        findings.append({key: getattr(finding, key) for key in keys})
    plan = [step._asdict() for step in report.plan]
    return result | {"ok": ok, "findings": findings, "plan": plan}


def annotation(finding: Finding) -> str:
    file = _escaped(finding.file).replace(":", "%3A").replace(",", "%2C")
    # The log shows the message alone, so that has the place too.
    text = _escaped(f"{finding.message} ({finding.place})\nhint: {finding.hint}")
    return f"::{finding.severity} file={file},line={finding.line},title={finding.rule}::{text}"


def _log_line(finding: Finding) -> str:
    """Format a finding for the log of a CI step.

    A runner obeys `::` at the start of a line and `##[` anywhere, so neither may be there.
    """
    text = f"{finding.place}: {finding.message} [{finding.rule}]; hint: {finding.hint}"
    return f"{finding.severity}: " + visible(text).replace("\n", " ").replace("##[", "## [")


def _escaped(text: str) -> str:
    return visible(text).replace("%", "%25").replace("\n", "%0A")


def _say_plan(report: Report) -> None:
    if report.touched and report.touched.left_out:
        output.say(f"{report.touched.left_out:,} more entries are tied less closely to the change.")
    if report.plan:
        output.say(f"Tidy-up plan, toward {report.limits.target_chars:,} characters:")
    for number, step in enumerate(report.plan, start=1):
        output.say(f"  {number}. {step}")
