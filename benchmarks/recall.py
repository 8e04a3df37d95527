"""Search and recall on labelled projects: python -m benchmarks.recall DATA [TRANSLATIONS]

`benchmarks/real.py` gives the layout of DATA. Each project's entries are written one by one, in
date order, to a library of its own.

TRANSLATIONS is a folder with a file `PROJECT.jsonl` for each project. A line has query, original
and relevant. With it, the translated queries are compared with their originals instead.
"""

import math
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.real import as_json_lines, entries_of, project_folders, rows_of
from benchmarks.scratch import run, sealed_home
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FILES
from git_pmem.recall.search import Query, search
from git_pmem.recall.select import recall
from git_pmem.store.entries import Corpus
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from git_pmem.words.ranking import Ranking, Weights
from git_pmem.words.topic import on_topic


class Question(NamedTuple):
    text: str
    answers: set[str]


class Project(NamedTuple):
    name: str
    snapshot: Snapshot
    entries: list[Entry]
    questions: list[Question]


class Outcome(NamedTuple):
    project: str
    question: Question
    ids: list[str]


Ranker = Callable[[Project], Callable[[str], list[str]]]


def load(folder: Path, root: Path) -> Project:
    entries = entries_of(folder)
    run(root.parent, "git", "init", "--quiet", root.name)
    run(root, "git", "pmem", "init", "--no-install", "--json")
    for entry in sorted(entries, key=lambda entry: entry.date):
        run(root, "git", "pmem", "write", "--stdin", stdin=as_json_lines([entry]))
    snapshot = Snapshot(Workspace(str(root)).project)
    kept = {located.entry for located in snapshot.catalogue.everything()}
    print(f"{folder.name}: {len(kept.intersection(entries))} of {len(entries)} kept whole")
    asked = rows_of(folder / "queries.jsonl")
    questions = [Question(row["query"], set(row["relevant"])) for row in asked]
    return Project(folder.name, snapshot, entries, questions)


def plain_bm25(project: Project) -> Callable[[str], list[str]]:
    texts = {e.id: " ".join([e.conclusion, *e.details]) for e in project.entries}
    bags = {name: Counter(re.findall(r"\w+", text.lower())) for name, text in texts.items()}
    holders = Counter(word for bag in bags.values() for word in bag)
    usual = mean(bag.total() for bag in bags.values())

    def score(bag: Counter[str], words: set[str]) -> float:
        damping = 1.2 * (0.25 + 0.75 * bag.total() / usual)
        rarity = {w: math.log((len(bags) + 1) / (holders[w] + 0.5)) for w in words & bag.keys()}
        return sum(worth * bag[w] * 2.2 / (bag[w] + damping) for w, worth in rarity.items())

    def rank(query: str) -> list[str]:
        words = set(re.findall(r"\w+", query.lower()))
        scores = {name: score(bag, words) for name, bag in bags.items()}
        return sorted((name for name in scores if scores[name]), key=lambda name: -scores[name])

    return rank


def our_search(project: Project) -> Callable[[str], list[str]]:
    return lambda query: [
        str(h.as_json()["id"]) for h in search([project.snapshot], Query(query), 3).hits
    ]


def our_recall(project: Project) -> Callable[[str], list[str]]:
    return lambda prompt: [hit.found.entry.id for hit in recall([project.snapshot], prompt).hits]


def outcomes(projects: Iterable[Project], ranker: Ranker) -> list[Outcome]:
    rankers = [(project, ranker(project)) for project in projects]
    return [Outcome(p.name, q, rank(q.text)[:3]) for p, rank in rankers for q in p.questions]


def hit_rate(results: Iterable[Outcome]) -> float:
    return mean(bool(q.answers & set(ids)) for _, q, ids in results if q.answers)


def firing_rate(results: Iterable[Outcome]) -> float:
    return mean(bool(ids) for _, question, ids in results if not question.answers)


def tuned_without(projects: Sequence[Project]) -> tuple[list[Outcome], list[Outcome]]:
    """Search and recall on each project, with the parameters that are best on the others."""
    grid = [Weights(*pair) for pair in product((1, 2, 3), (0.25, 0.5, 1))]
    thresholds = [step / 100 for step in range(100, 170, 2)]
    searched: dict[Weights, list[Outcome]] = {weights: [] for weights in grid}
    recalled: dict[tuple[Weights, float], list[Outcome]] = {}
    for name, snapshot, _, questions in projects:
        corpus = Corpus([snapshot.catalogue], live_only=True)
        for weights, question in product(grid, questions):
            ranking = Ranking(corpus.parts, question.text, weights)
            ids = [corpus.card(at).id for at in islice(corpus.best_first(ranking.scores), 3)]
            searched[weights].append(Outcome(name, question, ids))
            for threshold in thresholds:
                passed = on_topic(ranking, question.text, threshold)[:3]
                outcome = Outcome(name, question, [corpus.card(at).id for at in passed])
                recalled.setdefault((weights, threshold), []).append(outcome)

    held_out: tuple[list[Outcome], list[Outcome]] = ([], [])
    for name in (project.name for project in projects):

        def rest(results: list[Outcome], name: str = name) -> list[Outcome]:
            return [result for result in results if result.project != name]

        best = max(grid, key=lambda weights: hit_rate(rest(searched[weights])))
        quiet = next(t for t in thresholds if firing_rate(rest(recalled[best, t])) <= 0.05)
        for kept, results in zip(held_out, (searched[best], recalled[best, quiet]), strict=True):
            kept += [result for result in results if result.project == name]
    return held_out


def in_a_memory_of(size: int) -> Ranker:
    """Recall among one of the query's answers, if it has any, and random other entries."""

    def ranker(project: Project) -> Callable[[str], list[str]]:
        chance, entries = random.Random(size), project.entries

        def rank(prompt: str) -> list[str]:
            answers = dict(project.questions)[prompt]
            few = [entry for entry in entries if entry.id in answers][:1]
            few += chance.sample([e for e in entries if e.id not in answers], size - len(few))
            files = dict.fromkeys(FILES, "") | {FILES[0]: "".join(entry.text for entry in few)}
            small = Snapshot(project.snapshot.layer).with_changes({**files, "config": None})
            return [hit.found.entry.id for hit in recall([small], prompt, is_audited=False).hits]

        return rank

    return ranker


def print_row(title: str, results: list[Outcome], names: list[str], *, can_be_silent: bool) -> None:
    groups = [[r for r in results if not r.project.startswith("zh")]]
    groups += [[result for result in results if result.project == name] for name in names]
    cells = [f"{hit_rate(group):.3f}" for group in groups]
    firing = f"{firing_rate(results):.1%}" if can_be_silent else ""
    print("|", " | ".join([title, *cells, firing]), "|")


def print_translations(projects: Sequence[Project], folder: Path) -> None:
    print("\n| Memory | Way in | Hits: original, translated | Share | Fires with no answer |")
    print("|---|---|--:|--:|--:|")
    for language, ranker in product(("English", "Chinese"), (our_search, our_recall)):
        hits, fired = Counter[str](), Counter[str]()
        for project in projects:
            if project.name.startswith("zh") != (language == "Chinese"):
                continue
            rank = ranker(project)
            for row in rows_of(folder / f"{project.name}.jsonl"):
                counts = hits if row["relevant"] else fired
                counts["all"] += 1
                for form in ("original", "query"):
                    ids = set(rank(row[form])[:3])
                    counts[form] += bool(ids & set(row["relevant"]) if row["relevant"] else ids)
        hit, firing = (f"{n['original']}, {n['query']} of {n['all']}" for n in (hits, fired))
        share = f"{hits['query'] / max(hits['original'], 1):.2f}"
        way = ranker.__name__.removeprefix("our_")
        cells = [language, way, hit, share, firing if ranker is our_recall else ""]
        print("|", " | ".join(cells), "|")


def main(folders: list[Path], translations: Path | None) -> None:
    with sealed_home() as home:
        projects = [load(folder, home / folder.name) for folder in folders]
        if translations:
            print_translations(projects, translations)
            return
        names = [project.name for project in projects]
        print("\n| hit@3 | English |", " | ".join(names), "| Fires with no answer |")
        print("|---|" + "--:|" * (len(names) + 2))
        searched, recalled = tuned_without(projects)
        rows = {
            "plain BM25": outcomes(projects, plain_bm25),
            "search": outcomes(projects, our_search),
            "search, project left out": searched,
            "recall": outcomes(projects, our_recall),
            "recall, project left out": recalled,
            "recall, 10 entries": outcomes(projects, in_a_memory_of(10)),
            "recall, 3 entries": outcomes(projects, in_a_memory_of(3)),
        }
        for title, results in rows.items():
            print_row(title, results, names, can_be_silent=title.startswith("recall"))


if __name__ == "__main__":
    main(project_folders(__doc__, 1), Path(sys.argv[2]).resolve() if sys.argv[2:] else None)
