"""The forms in which `check` reports."""

from git_pmem.cli import output
from git_pmem.memory.findings import ERROR, Finding
from git_pmem.memory.text import count, visible
from git_pmem.operations.check import Verdict


def say_as_text(verdict: Verdict) -> None:
    for finding in verdict.findings:
        colour = "red" if finding.severity == ERROR else "yellow"
        output.say(
            f"{finding.place}: {finding.severity}: {finding.message} [{finding.rule}]", colour
        )
        output.say(f"  hint: {finding.hint}")
    _say_plan(verdict)


def say_as_annotations(verdict: Verdict) -> None:
    for finding in verdict.findings:
        print(annotation(finding))
    _say_plan(verdict)


def say_totals(verdict: Verdict, ok: bool) -> None:
    errors = sum(finding.severity == ERROR for finding in verdict.findings)
    counts = f"{count(errors, 'error')}, {count(len(verdict.findings) - errors, 'warning')}"
    size = f"{verdict.size.chars:,} of {verdict.limits.ceiling.chars:,} characters"
    output.say(f"{'ok' if ok else 'failed'}: {counts}; {size}", "green" if ok else "red")


def verdict_json(verdict: Verdict, ok: bool) -> dict[str, object]:
    keys = ("rule", "severity", "file", "line", "message", "hint")
    return {
        "ok": ok,
        "findings": [{key: getattr(found, key) for key in keys} for found in verdict.findings],
        "plan": [step._asdict() for step in verdict.plan],
    }


def annotation(finding: Finding) -> str:
    file = _escaped(finding.file).replace(":", "%3A").replace(",", "%2C")
    text = _escaped(f"{finding.message}\nhint: {finding.hint}")
    return f"::{finding.severity} file={file},line={finding.line},title={finding.rule}::{text}"


def _escaped(text: str) -> str:
    return visible(text).replace("%", "%25").replace("\n", "%0A")


def _say_plan(verdict: Verdict) -> None:
    if verdict.plan:
        output.say(f"Tidy-up plan, toward {verdict.limits.target_chars:,} characters:")
    for number, step in enumerate(verdict.plan, start=1):
        output.say(f"  {number}. {step}")
