"""Which of Mulch's conventions become rules."""

import pytest

from tests.importers.test_stores import imported, lines


def put_conventions(repo, texts, classification="tactical"):
    usual = {"type": "convention", "classification": classification}
    records = (usual | {"content": text} for text in texts)
    repo.put(f".mulch/expertise/{classification}.jsonl", lines(*records))


def kinds(repo):
    return {entry["conclusion"]: entry["kind"] for entry in repo.json("read")}


def test_only_a_foundational_rule_is_a_constraint(repo):
    rules = [
        "Never log tokens",
        "Handlers must be idempotent",
        "For dates, use UTC",
        "不要提交密钥",
    ]
    descriptions = ["The cache is cleared whenever a job ends", "The parser uses a stack"]
    put_conventions(repo, rules + descriptions, "foundational")
    put_conventions(repo, ["Always rebase"])
    entries, _ = imported(repo, "mulch", ".")

    facts = dict.fromkeys([*descriptions, "Always rebase"], "fact")
    assert kinds(repo) == dict.fromkeys(rules, "constraint") | facts
    assert {entry["status"] for entry in entries.values()} == {"active"}


@pytest.mark.parametrize("form", ["--no-library", "--library"])
def test_importing_again_leaves_a_fact_that_was_made_a_constraint(repo, form):
    repo.pmem("init", form, "--no-install")
    put_conventions(repo, ["Untouched", "Promoted"])
    repo.pmem("import", "mulch", ".", "--apply")
    ids = {entry["conclusion"]: entry["id"] for entry in repo.json("read")}
    repo.pmem("write", ids["Promoted"], "Promoted", "--kind", "constraint")
    assert repo.json("import", "mulch", ".", "--apply")["files"] == []
    assert kinds(repo) == {"Untouched": "fact", "Promoted": "constraint"}


def test_a_custom_type_has_the_kind_of_the_type_that_it_extends(repo):
    types = "custom_types:\n  policy:\n    required:\n      - content\n\n    extends: convention\n"
    types += "  memo:\n    required: [content]\n  incident: {extends: failure}\n"
    repo.put(".mulch/mulch.config.yaml", types.replace("\n", "\r\n"))
    texts = {"policy": "Never log tokens", "memo": "Never mind", "incident": "It fell over"}
    usual = {"classification": "foundational"}
    records = (usual | {"type": name, "content": text} for name, text in texts.items())
    repo.put(".mulch/expertise/all.jsonl", lines(*records))
    imported(repo, "mulch", ".")
    assert [kinds(repo)[text] for text in texts.values()] == ["constraint", "fact", "bug"]
