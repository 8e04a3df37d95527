"""Random writes, hand edits, tidying, undos, branches and merges, against a simple model."""

import shutil
import tempfile

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from git_pmem.edit.tidy import compact, forget
from git_pmem.edit.write import write
from git_pmem.entry.collection import Selection
from git_pmem.entry.draft import Draft
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import undo
from git_pmem.store.workspace import Workspace
from tests.support import entry, new_repository

pytestmark = pytest.mark.slow

CEILING = 900
ids, texts = st.sampled_from("abcdefgh"), st.text("x记", min_size=1, max_size=40)


class Memory(RuleBasedStateMachine):
    """The model is each id's conclusion. Details come and go with coarsening."""

    def __init__(self):
        super().__init__()
        self.repo = new_repository(tempfile.mkdtemp())
        self.repo.put(".ai/config", f"[pmem]\nmaxChars = {CEILING}\ntargetChars = 300\n")
        self.repo.put(".ai/memory.md", "# Memory\n\n")
        self.repo.pmem("install")
        self.layer = Workspace(self.repo.path).project
        self.model, self.earlier, self.base, self.other = {}, [], None, None

    def teardown(self):
        shutil.rmtree(self.repo.path)

    def text(self):
        return self.repo.get(".ai/memory.md")

    def attempt(self, operation, expected):
        before = self.text()
        try:
            operation()
        except PmemError:
            assert self.text() == before
            return
        assert len(self.text()) <= max(CEILING, len(before))
        if self.text() != before:
            self.earlier = [*self.earlier, (self.model, before, self.text())][-20:]
        self.model = expected

    @rule(name=ids, conclusion=texts, detail=st.integers(0, 200))
    def write(self, name, conclusion, detail):
        draft = Draft(name, conclusion, date="2020-01-01", add_details=("d" * detail,))
        self.attempt(lambda: write(self.layer, [draft]), self.model | {name: conclusion})

    @rule(name=ids)
    def forget(self, name):
        rest = {key: text for key, text in self.model.items() if key != name}
        self.attempt(lambda: forget(self.layer, Selection((name,)), apply=True), rest)

    @rule()
    def compact(self):
        self.attempt(lambda: compact(self.layer, apply=True), self.model)

    @rule(name=ids, conclusion=texts)
    def edit_by_hand(self, name, conclusion):
        if name not in self.model:
            self.repo.put(
                ".ai/memory.md", self.text() + entry(name, conclusion).replace("- ", "* ", 1)
            )
            self.model = self.model | {name: conclusion}

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        model, before, after = self.earlier[-1]
        is_untouched = self.text() == after
        try:
            undo(self.layer)
        except StaleWriteError:
            assert not is_untouched
        else:
            assert (is_untouched, self.text()) == (True, before)
            self.model, self.earlier = model, self.earlier[:-1]

    def commit(self):
        self.repo.git("add", "--all")
        self.repo.git("commit", "--no-verify", "--allow-empty", "-m", "Step")
        return self.repo.head()

    @rule()
    def branch_then_switch_then_merge(self):
        tip = self.commit()
        if self.base is None:
            self.base = tip, self.model
        elif self.other is None:
            self.other, self.model = (tip, self.model), self.base[1]
            self.repo.git("switch", "--detach", self.base[0])
        else:
            self.merge(self.base[1], self.model, self.other[1])
            self.base = self.other = None

    def merge(self, base, ours, theirs):
        sides = {k: (base.get(k), ours.get(k), theirs.get(k)) for k in {*base, *ours, *theirs}}
        must_conflict = any(len(set(versions)) == 3 for versions in sides.values())
        may_conflict = any((ours.get(k) or theirs.get(k)) and None in v for k, v in sides.items())
        status = self.repo.git("merge", "--no-verify", self.other[0], status=None).returncode
        if status:
            assert must_conflict or may_conflict or self.details_clash()
            self.repo.git("merge", "--abort")
        else:
            assert not must_conflict
            merged = {k: their if our == old else our for k, (old, our, their) in sides.items()}
            self.model = {key: text for key, text in merged.items() if text}

    def details_clash(self):
        ours = self.text().partition("<<<<<<<")[2].partition("=======")[0]
        return "  - d" in ours

    @invariant()
    def the_files_agree_with_the_model(self):
        snapshot = Snapshot(self.layer)
        assert sorted((e.id, e.conclusion) for e in snapshot.core.entries) == sorted(
            self.model.items()
        )
        assert snapshot.skipped() == []
        assert self.text().startswith("# Memory\n\n")


TestMemory = Memory.TestCase
TestMemory.settings = settings(max_examples=settings().max_examples // 10, stateful_step_count=40)
