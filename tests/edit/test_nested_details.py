from tests.support import entry

NESTED = entry("cache", "Which cache", "rejected\n    - redis\n      - too big\n    - kafka", "pg")


def test_fmt_leaves_nested_details_and_check_says_how_to_mend_them(repo):
    repo.put(".ai/memory.md", NESTED + entry("plain").replace("- ", "*  ", 1))
    repo.pmem("fmt")
    assert repo.get(".ai/memory.md") == NESTED + entry("plain")
    assert "word each to stand alone" in repo.pmem("check").output


def test_an_update_keeps_the_nesting(repo):
    repo.put(".ai/memory.md", NESTED)
    repo.pmem("write", "cache", "--tag", "db")
    assert repo.get(".ai/memory.md").endswith(NESTED.partition("\n")[2] + "  - tag: db\n")
    repo.pmem("write", "cache", "--remove-detail", "too big")
    assert "  - rejected\n    - redis\n    - kafka\n  - pg\n" in repo.get(".ai/memory.md")


def test_a_move_keeps_the_nesting(library):
    library.put(".ai/memory.md", NESTED)
    for place, file in [("library", "library/cache.md"), ("bugs.md", "bugs.md")]:
        library.pmem("write", "cache", "--in", place)
        assert library.get(f".ai/{file}").endswith(NESTED.partition("\n")[2])
