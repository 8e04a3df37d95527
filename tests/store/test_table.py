"""A packed table answers as the mapping that it was made from."""

import random

from git_pmem.store.index import look_up, pack_table


def test_every_key_gives_its_own_value_and_no_other_text_gives_any():
    chance = random.Random(1)

    def word(letters):
        return "".join(chance.choices(letters, k=chance.randint(1, 3)))

    for size in range(40):
        values = {word("ab@é池"): [number, b"\n" * number] for number in range(size)}
        table = memoryview(pack_table(values))
        for key in [*values, "", *(word("ab@é池\n") for _ in range(40))]:
            assert look_up(table, key) == values.get(key)
