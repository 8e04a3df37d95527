import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_pmem.entry.capacity import file_names
from git_pmem.entry.layout import is_library_file

AWKWARD = [
    "a",
    "A",
    "ı",
    "i",
    "ß",
    "ss",
    "é",
    "e\u0301",
    "ａ",
    ".",
    "/",
    "\\",
    ":",
    "-",
    "池",
    "🙂",
]
ids = st.lists(st.sampled_from(AWKWARD) | st.characters(), min_size=1, max_size=200).map("".join)


def own_name(entry_id):
    return next(file_names(entry_id))


@pytest.mark.parametrize("entry_id", ["pool-dry", "连接池", "retry_2", "café"])
def test_a_plain_id_is_its_own_name(entry_id):
    assert own_name(entry_id) == f"library/{entry_id}.md"


@pytest.mark.parametrize("entry_id", ["CLAUDE", "claude", "agents", "CLAUDE.local", "con", "com1"])
def test_no_name_is_a_device_or_a_host_s_instructions(entry_id):
    assert re.fullmatch(r"library/[a-z1-]+--[0-9a-f]{8}\.md", own_name(entry_id))


@given(ids)
def test_any_id_gets_a_portable_name(entry_id):
    name = own_name(entry_id)
    assert is_library_file(name)
    assert re.fullmatch(r'library/[^<>:"/\\|?*.\s\0-\x1f]+\.md', name)
    assert len(name.encode()) < 120


@given(st.sets(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=2).map("".join)))
def test_no_file_system_confuses_two_ids(different):
    for fold in (str.upper, str.casefold):
        names = {unicodedata.normalize("NFD", fold(own_name(each))) for each in different}
        assert len(names) == len(different)
