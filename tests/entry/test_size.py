from git_pmem.entry.collection import Size


def test_characters_and_bytes_are_taken_away_apart():
    assert Size(10, 30).minus(Size(4, 12)) == Size(6, 18)


def test_the_excess_names_only_the_limit_that_is_broken():
    assert Size(10, 30).excess_over(Size(10, 25)) == "30 bytes, 5 over the ceiling of 25"
