"""What comes back is what went, whatever happened before."""

import random

import pytest

from git_pmem.edit.drafts import draft_from_fields
from git_pmem.edit.pages import list_pages, remove_page, write_page
from git_pmem.edit.tidy import forget, promote_private
from git_pmem.edit.write import write
from git_pmem.entry.collection import Selection
from git_pmem.errors import PmemError
from git_pmem.history.restore import last_written, restore, source_for, take_back
from git_pmem.history.versions import removals
from git_pmem.store.snapshot import Snapshot, every_layer
from git_pmem.store.workspace import Workspace
from tests.support import entry


class Memory:
    """The operations, called in this process."""

    def __init__(self, repo):
        self.repo, self.workspace = repo, Workspace(str(repo.path))

    def write(self, name, layer=None, **fields):
        draft = draft_from_fields(self.workspace, {"id": name, "conclusion": "Text", **fields})
        write(self.workspace.layer(layer), [draft])

    def forget(self, name, layer=None):
        forget(self.workspace.layer(layer), Selection(ids=(name,)), apply=True)

    def restore(self, name, layer=None):
        restore(self.workspace.layer(layer), source_for(self.workspace, layer, name), apply=True)

    def promote(self, name):
        promote_private(self.workspace, name, apply=True)

    def undo(self, layer="project"):
        take_back(last_written(self.workspace, layer))

    def removed(self):
        return {(each.layer, each.version.subject.name) for each in removals(self.workspace)}

    def state(self):
        state = {}
        for now in every_layer(self.workspace):
            for each in now.catalogue.everything():
                state.setdefault((now.layer.name, each.entry.id), []).append(
                    (each.file, each.entry)
                )
            for file in now.page_files:
                state[now.layer.name, file] = [now.text(file)]
        return state


@pytest.fixture
def api(library):
    return Memory(library)


def random_write(api, rng, number):
    """Returns the layer to undo it from."""
    name, action = rng.choice("ab"), rng.choice(["write", "write", "private", "page", "promote"])
    text = rng.choice(["Retry 3 times", "Never retry"])
    if action == "page":
        pages = list_pages(Snapshot(api.workspace.project))
        write_page(api.workspace.project, "notes", text, pages[0].hash if pages else None)
    elif action == "promote" and number % 2 == 0:
        api.promote(f"mine{number}")
    elif action == "private":
        api.write(name, "private", conclusion=text)
        return "private"
    elif len(api.state().get(("project", name), ())) < 2:
        details = rng.sample(["one", "two", "tag: db"], rng.randint(1, 3))
        status, file = rng.choice(["active", "done"]), rng.choice(["memory.md", "library"])
        api.write(name, conclusion=text, details=details, status=status, file=file)
    return "project"


def random_git(repo, rng):
    action = rng.choice(["commit", "commit", "clean", "rollback", "none"])
    if action == "commit":
        repo.git("add", "-A")
        repo.git("commit", "--allow-empty", "-m", "Change")
    elif action == "clean":
        repo.git("clean", "-fd")
    elif action == "rollback":
        repo.git("checkout", rng.choice(["HEAD", "HEAD~1"]), "--", ".ai", status=None)


@pytest.mark.parametrize("seed", range(3))
def test_restore_and_undo_give_the_state_before(api, seed):
    rng = random.Random(seed)
    api.repo.put(".ai/library/db/pools.md", entry("filed"))
    for number in range(8):
        if number % 2 == 0:
            api.write(f"mine{number}", "private")
        before = api.state()
        layer = random_write(api, rng, number)
        if api.state() != before and rng.random() < 0.4:
            api.undo(layer)
            assert api.state() == before
        random_git(api.repo, rng)

        before = api.state()
        single = [key for key, copies in before.items() if len(copies) == 1]
        for layer, name in rng.sample(single, min(2, len(single))):
            if name.endswith(".md"):
                remove_page(api.workspace.layer(layer), "notes", apply=True)
            else:
                api.forget(name, layer)
            assert (layer, name) in api.removed()
            api.restore(name, layer)
            assert api.state() == before


def test_an_entry_returns_to_its_folder_as_it_last_was(api):
    for text in ("Retry 3 times", "Never retry"):
        api.repo.put(".ai/library/net/calls.md", entry("a", text))
        api.repo.commit()
    api.repo.git("checkout", "HEAD~1", "--", ".ai")
    before = api.state()
    api.forget("a")
    api.repo.commit()
    api.restore("a")
    assert api.state() == before


def test_a_deleted_detail_stays_deleted(api):
    api.write("a", details=["right", "wrong"])
    api.repo.commit()
    api.write("a", remove_details=["wrong"])
    api.repo.commit()
    before = api.state()
    api.forget("a")
    for _ in range(2):
        api.restore("a")
        assert api.state() == before


def test_a_move_is_undone_whole_after_later_writes(api):
    api.write("mine", "private")
    api.promote("mine")
    assert api.removed() == set()
    api.write("team")
    with pytest.raises(PmemError, match="newer write"):
        api.undo("private")
    api.undo()
    api.write("other", "private")
    api.repo.commit()
    api.undo()
    assert set(api.state()) == {("private", "mine"), ("private", "other")}
    assert api.removed() == {("project", "team")}


def test_a_library_that_is_off_has_lost_nothing(api):
    api.write("a")
    api.repo.pmem("config", "library", "false")
    assert api.removed() == set()
    with pytest.raises(PmemError, match="still in the library"):
        api.restore("a")


@pytest.mark.parametrize("files", [("memory.md", "library"), ("library", "memory.md")])
def test_a_reader_sees_no_part_of_a_later_move(api, files):
    api.write("a", file=files[0])
    reader = Snapshot(api.workspace.project)
    reader.text("memory.md")
    api.write("a", file=files[1])
    assert len(reader.catalogue.copies("a")) == 1


def test_a_reader_finds_an_entry_that_is_promoted_meanwhile(api):
    api.write("mine", "private")
    project, private, _ = every_layer(api.workspace)
    assert "mine" not in project.catalogue
    api.promote("mine")
    assert "mine" in private.catalogue
