"""Random pairs of edit sequences, merged as real files by what the driver runs."""

import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from git_pmem.check.merge import merge_files
from git_pmem.entry.edit import edit
from git_pmem.entry.entry import Entry
from git_pmem.entry.merge import merge_entry
from git_pmem.entry.parse import VersionReader, parse
from git_pmem.git.run import Git
from tests import strategies

BASES = st.lists(st.tuples(strategies.prose, strategies.entries), max_size=8).map(
    lambda pairs: "".join(
        prose + entry._replace(id=f"e{n}").text for n, (prose, entry) in enumerate(pairs)
    )
)
ACTIONS = ["remove", "conclusion", "status", "details", "add detail", "thin"]


def edits(numbers):
    steps = st.tuples(st.sampled_from(numbers), st.sampled_from(ACTIONS), strategies.entries)
    return st.lists(steps, max_size=6)


def edited(text, steps):
    document = parse(text)
    for number, action, other in steps:
        found = [b for b in document.blocks if b.entry and b.entry.id == f"e{number}"]
        if not found:
            document = edit(document, {}, [other._replace(id=f"e{number}")])
            continue
        old = found[0].entry
        if action == "remove":
            new = None
        elif action == "thin":
            new = old._replace(details=old.details[1:])
        elif action == "add detail":
            new = old._replace(details=tuple(dict.fromkeys(old.details + other.details[:1])))
        else:
            new = old._replace(date=other.date, **{action: getattr(other, action)})
        document = edit(document, {found[0].line: new})
    return document.text


def merged(*texts):
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, name) for name in ("base", "ours", "theirs")]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        is_clean = merge_files(Git(scratch), *map(str, paths), 7)
        return paths[1].read_bytes().decode(), is_clean


def by_id(text):
    entries = parse(text).entries
    assert len({entry.id for entry in entries}) == len(entries), "two copies"
    return {entry.id: entry for entry in entries}


@given(BASES, edits(range(0, 12, 2)), edits(range(1, 12, 2)))
def test_disjoint_edits_never_conflict(base, evens, odds):
    text, is_clean = merged(base, edited(base, evens), edited(base, odds))
    assert is_clean
    assert by_id(text) == by_id(edited(edited(base, evens), odds))
    assert prose_of(text) == prose_of(base)


def prose_of(text):
    return "".join(block.text for block in parse(text).blocks if not block.entry).split()


@given(BASES, edits(range(5)), edits(range(5)))
def test_merging_is_symmetric_and_loses_no_edit_without_a_conflict(base, one, other):
    ours, theirs = edited(base, one), edited(base, other)
    text, is_clean = merged(base, ours, theirs)
    mirrored, is_mirror_clean = merged(base, theirs, ours)
    assert (by_id(mirrored), is_mirror_clean) == (by_id(text), is_clean)
    assert mirrored == text or not is_clean

    before, result = by_id(base), by_id(text)
    contested = {name for problem in parse(text).problems for name in problem.hidden_ids}
    assert bool(contested) != is_clean
    assert not contested & result.keys()
    for side in (by_id(ours), by_id(theirs)):
        assert not (before.keys() - side.keys()) & result.keys()
        for name in side.keys() - contested:
            assert_kept(before.get(name), side[name], result.get(name))


def assert_kept(old, new, result):
    had = set(old.details if old else ())
    for field in ("status", "kind", "conclusion"):
        if old is None or getattr(old, field) != getattr(new, field):
            assert getattr(result, field) == getattr(new, field)
    has = set(result.details if result else ())
    assert set(new.details) - had <= has
    assert not (had - set(new.details)) & has


@given(strategies.markdown, strategies.markdown, strategies.markdown)
def test_any_three_texts_merge_or_conflict(base, added, other):
    ours, theirs = added + base, base + other
    if "\0" not in ours + theirs:  # which git takes for a binary file
        text, is_clean = merged(base, ours, theirs)
        assert is_clean or "<<<<<<< ours" in text
        assert "\ufdd0" not in text or "\ufdd0" in ours + theirs


@given(st.lists(strategies.markdown, max_size=4))
def test_reading_versions_piecewise_equals_parsing_each(texts):
    reader = VersionReader()
    for text in [*texts, "\n".join(texts)]:
        assert reader.entries(text) == parse(text).entries


def test_a_reopened_bug_keeps_the_details_that_the_other_side_thinned():
    base = Entry("a", "2020-01-01", "resolved", "bug", "Text", ("cause: c", "tried: t"))
    reopened, coarsened = base._replace(status="active"), base._replace(details=())
    assert (
        merge_entry(base, reopened, coarsened) == merge_entry(base, coarsened, reopened) == reopened
    )
