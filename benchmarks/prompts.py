"""Recall on whole issues and everyday turns: python -m benchmarks.prompts DATA TURNS ISSUES

`benchmarks/real.py` gives the layout of DATA. TURNS has lang and text on each line. ISSUES is a
folder with PROJECT.jsonl for some of the projects, which has title and description on each line.
"""

import random
import re
import sys
from pathlib import Path
from statistics import mean

from benchmarks.real import rows_of
from benchmarks.recall import Project, Question, load, our_recall, our_search
from benchmarks.scratch import sealed_home

_SAME_TITLE = 0.6  # the share of words in common; ids and names were cut from the queries
_FOREIGN_ISSUES = 40  # from each other project


def whole_issues(file: Path) -> list[str]:
    return [f"{row['title']}\n{row.get('description') or ''}" for row in rows_of(file)]


def title_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.partition("\n")[0].lower()))


def at_full_length(questions: list[Question], issues: list[str]) -> list[Question]:
    """The labelled questions that are an issue's title, each as that whole issue."""
    titles = [title_words(issue) for issue in issues]
    found = []
    for text, answers in questions:
        words = title_words(text)
        likeness = [len(words & title) / len(words | title) for title in titles]
        if answers and max(likeness) >= _SAME_TITLE:
            found.append(Question(issues[likeness.index(max(likeness))], answers))
    return found


def measure(
    project: Project, issues: dict[str, list[str]], turns: list[str]
) -> dict[str, list[bool]]:
    search, recall = our_search(project), our_recall(project)
    as_filed = at_full_length(project.questions, issues[project.name])
    forms = {
        "whole issue": as_filed,
        "after a lead-in": [Question(f"Please fix this issue:\n\n{t}", a) for t, a in as_filed],
        "as one line": [Question(" ".join(t.split()), a) for t, a in as_filed],
        "without its title": [Question(t.partition("\n")[2] or t, a) for t, a in as_filed],
    }
    rows = {}
    for form, questions in forms.items():
        for name, rank in (("search", search), ("recall", recall)):
            rows[f"{form}, {name} hit@3"] = [bool(a & set(rank(t)[:3])) for t, a in questions]
    foreign = []
    for name in sorted(issues.keys() - {project.name}):
        foreign += random.Random(0).sample(issues[name], _FOREIGN_ISSUES)
    rows["another project's issue, fires"] = [bool(recall(text)) for text in foreign]
    rows["everyday turn, fires"] = [bool(recall(text)) for text in turns]
    return rows


def main(data: Path, turns_file: Path, issues_folder: Path) -> None:
    issues = {file.stem: whole_issues(file) for file in sorted(issues_folder.glob("*.jsonl"))}
    turns = [row["text"] for row in rows_of(turns_file) if row["lang"] == "en"]
    with sealed_home() as home:
        results = [measure(load(data / name, home / name), issues, turns) for name in issues]
    print("\n| | Prompts | All |", " | ".join(issues), "|")
    print("|---|" + "--:|" * (len(issues) + 2))
    for title in results[0]:
        groups = [result[title] for result in results]
        pooled = [outcome for group in groups for outcome in group]
        cells = [f"{mean(group):.3f}" for group in [pooled, *groups]]
        print("|", " | ".join([title, str(len(pooled)), *cells]), "|")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
