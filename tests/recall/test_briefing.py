from git_pmem.entry.briefing import AnnotatedEntry, brief, in_full, quoted
from git_pmem.entry.collection import near_paths
from git_pmem.entry.entry import Entry
from git_pmem.recall.sections import Budget, estimate_tokens

POOL = Entry("pool", "2026-01-05", "active", "bug", "It runs dry", ("x" * 200, "tried: more"))
HEAD = "- [bug] pool (2026-01-05): It runs dry\n"


def test_a_briefing_with_room_has_every_detail_and_dead_ends_first():
    whole = f"{HEAD}  - tried: more\n  - {'x' * 200}\n"
    assert in_full(POOL) == whole
    assert brief("# H\n", [AnnotatedEntry(POOL)], 1000) == ("# H\n" + whole, 1)


def test_a_briefing_without_room_says_what_it_left_out():
    text = f"# H\n{HEAD}  - tried: more\n  (1 more detail: `git pmem read pool`)\n"
    assert brief("# H\n", [AnnotatedEntry(POOL)], 150) == (text, 1)
    assert brief("# H\n", [AnnotatedEntry(POOL)], 30) == ("", 0)


def test_quoted_text_is_whole_or_cut_to_its_budget():
    assert quoted("# H\n", "one\n\ntwo", 100, "see it") == "# H\n> one\n> two\n"
    cut = quoted("# H\n", "word " * 100, 100, "see it")
    assert cut.endswith("…\n(Cut short: see it)\n")
    assert 90 < len(cut) <= 100


def test_ties_are_near_only_to_their_own_folder():
    assert near_paths(["src/db", "docs"], "src") == ["src/db"]
    assert near_paths(["src/db", "docs"], ".") == ["."]


def test_a_wide_character_is_a_token_and_four_others_are_one():
    assert estimate_tokens("连接池pool") == 4


def test_a_share_is_of_both_characters_and_tokens():
    assert Budget(1000, 200).share(0.25) == (250, 50)
