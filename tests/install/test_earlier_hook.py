"""A hook that finds its role or its files through its own path works as it did before `install`."""

import os
import shutil

import pytest

from tests.support import entry, posix_only

pytestmark = posix_only

# Each prints its name, a file beside it, and a file beside the target of its link.
HOOKS = {
    "sh": """#!/bin/sh
echo "$(basename "$0")" $(cat "$(dirname "$0")/near" "$(dirname "$(readlink -f "$0")")/far")
""",
    "bash": """#!/usr/bin/env bash
me=${BASH_SOURCE[0]}
echo "${me##*/}" $(cat "${me%/*}/near" "$(dirname "$(realpath "$me")")/far")
""",
    "sh that starts itself again": """#!/bin/sh
[ "$1" = again ] || exec bash "$0" again
echo "${0##*/}" $(cat "${0%/*}/near" "$(dirname "$(realpath "$0")")/far")
""",
    "python": """#!/usr/bin/env python
from pathlib import Path
me = Path(__file__)
print(me.name, me.with_name("near").read_text() + me.resolve().with_name("far").read_text())
""",
    "perl": """#!/usr/bin/env perl
use Cwd 'abs_path'; use File::Basename;
sub text { open my $file, '<', shift or die; <$file> }
print basename($0), ' ', text(dirname($0) . '/near'), text(dirname(abs_path $0) . '/far');
""",
}


def listing(folder):
    return {
        path.name: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.iterdir()
    }


@pytest.mark.parametrize("place", ["file", "relative link", "absolute link"])
@pytest.mark.parametrize("language", HOOKS)
def test_a_hook_keeps_its_name_and_its_files(repo, language, place):
    if language == "perl" and not shutil.which("perl"):
        pytest.skip("it needs perl")
    hooks = repo.path / ".git/hooks"
    repo.put(".git/hooks/near", "beside ")
    script = repo.put(
        hooks / "pre-commit" if place == "file" else "tools/dispatch", HOOKS[language], 0o755
    )
    repo.put(script.with_name("far"), "target")
    if place != "file":
        (hooks / "pre-commit").symlink_to(script if "abs" in place else "../../tools/dispatch")
    assert "pre-commit beside target" in repo.commit().output
    before = listing(hooks)

    repo.pmem("install")
    assert repo.json("install")["changes"] == []
    assert repo.commit().output.count("pre-commit beside target") == 1
    repo.put(".ai/memory.md", entry("a", status="open"))
    repo.commit(status=1)
    assert list(repo.path.glob(".git/hooks.*")) == []

    repo.pmem("uninstall")
    assert listing(hooks) == before
    assert script.read_text() == HOOKS[language]


def test_a_linked_dispatcher_runs_its_parts_keeps_its_log_and_can_refuse(repo):
    dispatcher = """#!/bin/sh
echo ran >>"$0.log"
find "$0.d" -type f | while read -r part; do "$part" || exit; done
"""
    repo.put(".git/hooks/dispatch", dispatcher, 0o755)
    repo.put(".git/hooks/pre-commit.d/lint", "#!/bin/sh\ntest ! -e veto\n", 0o755)
    (repo.path / ".git/hooks/pre-commit").symlink_to("dispatch")
    repo.pmem("install")
    repo.commit()
    repo.put("veto", "")
    repo.commit(status=1)
    assert repo.get(".git/hooks/pre-commit.log") == "ran\nran\n"


def test_a_hook_that_runs_the_files_named_after_it_does_not_find_itself(repo):
    dispatcher = (
        '#!/bin/sh\nfor part in "$(dirname "$0")"/pre-commit.*; do echo "${part##*/}"; done'
    )
    shutil.rmtree(repo.path / ".git/hooks")
    repo.put(".git/hooks/pre-commit", dispatcher, 0o755)
    repo.put(".git/hooks/pre-commit.lint", "", 0o755)
    repo.pmem("install")
    assert repo.commit().stderr == "pre-commit.lint\n"


def test_a_hook_that_links_to_another_keeps_its_own_role_and_arguments(repo):
    repo.put(".git/hooks/pre-commit", '#!/bin/sh\necho "as ${0##*/} with $#"\n', 0o755)
    (repo.path / ".git/hooks/prepare-commit-msg").symlink_to("pre-commit")
    repo.pmem("install")
    assert repo.commit().stderr == "as pre-commit with 0\nas prepare-commit-msg with 2\n"


def test_a_hook_in_the_working_tree_stages_nothing_of_ours(repo):
    repo.put("hooks/pre-commit", "#!/usr/bin/env python\nimport os\nos.system('git add -A')", 0o755)
    repo.git("config", "core.hooksPath", "hooks")
    repo.pmem("install")
    repo.commit()
    assert {name.split("/")[0] for name in repo.git("ls-files").stdout.split()} == {"hooks"}
