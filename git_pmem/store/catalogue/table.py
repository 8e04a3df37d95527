"""A packed mapping, in which one value can be looked up without unpacking the others."""

import marshal
from collections.abc import Mapping
from itertools import accumulate
from typing import Any


def pack_table(values: Mapping[str, Any]) -> bytes:
    """Pack a mapping for `look_up`. No key may have a line break."""
    from array import array

    packed = [marshal.dumps(value) for value in values.values()]
    starts = array("I", accumulate(map(len, packed), initial=0))
    return marshal.dumps(("\n".join(["", *values, ""]), starts.tobytes(), b"".join(packed)))


def look_up(table: bytes | memoryview, key: str) -> Any:
    """Return one value of a packed mapping, or None if it lacks the key."""
    keys, packed_starts, values = marshal.loads(table)
    place = keys.find(f"\n{key}\n")
    if place < 0 or "\n" in key:
        return None
    number, starts = keys.count("\n", 0, place), memoryview(packed_starts).cast("I")
    return marshal.loads(values[starts[number] : starts[number + 1]])
