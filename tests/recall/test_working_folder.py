"""In a package of a monorepo, the start text leads with what belongs to that package."""

import pytest

from tests.recall.test_telling import Conversation, ids
from tests.support import entry


def rules(prefix, number, *details):
    text = "keeps its own settings file and its own list of owners, in every release"
    return "".join(
        entry(f"{prefix}{n}", f"Part {prefix}{n} {text}", *details, kind="constraint")
        for n in range(number)
    )


@pytest.mark.parametrize(
    ("file", "web", "everywhere"),
    [("memory.md", 3, 2), ("memory.md", 40, 12), ("library/a.md", 40, 2), ("library/a.md", 60, 20)],
)
def test_the_package_comes_first_and_general_rules_stay(repo, file, web, everywhere):
    repo.put("packages/api/app.py", "")
    repo.put("packages/web/app.ts", "")
    if "library" in file:
        repo.pmem("config", "library", "true")
    repo.pmem("config", "summaryChars", "4000")
    facts = entry("port", "The API listens on 8080", "path: packages/api/app.py", date="2020-01-01")
    facts += entry("utc", "The API stores UTC", "path: packages/api/**", date="2020-01-01")
    others = rules("web", web, "path: packages/web/**") + rules("all", everywhere)
    repo.put(f".ai/{file}", others + facts)
    repo.commit()
    told = ids(Conversation(repo / "packages/api").send("SessionStart", source="startup"))
    assert told[:2] == ["port", "utc"]
    assert set(told[2 : 2 + everywhere]) == {f"all{n}" for n in range(everywhere)}
