import os
import shutil
import sys

import pytest

from tests.support import ROOT, Folder, entry

pytestmark = pytest.mark.slow


def test_a_built_wheel_works_outside_the_checkout(repo, tmp_path, pip_environment, without_pmem):
    repo.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT)
    repo.run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python"]
    repo.run(*pip, "install", *tmp_path.glob("*.whl"), env=pip_environment)
    env = {"PATH": f"{tmp_path}/venv/bin:{without_pmem['PATH']}"}
    repo.pmem("install", env=env)
    repo.put(".ai/memory.md", entry("a", status="open"))
    assert "near-miss" in repo.commit(status=1, env=env).output
    assert "_git_pmem" in repo.pmem("completion", "bash", env=env).stdout
    assert (tmp_path / "venv/share/man/man1/git-pmem.1").is_file()


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@needs("man")
def test_git_s_help_opens_the_man_page(repo):
    assert "git pmem write" in repo.pmem("--help", env={"MANPAGER": "cat"}).stdout


def test_help_groups_commands_and_a_typo_gets_a_guess(repo):
    assert "Write:\n  write" in repo.pmem("-h").stdout
    assert "git pmem summary" in repo.pmem("sumary", status=2).stderr


BASH = """
eval "$(git pmem completion bash)"
COMP_WORDS=(git pmem "$@"); COMP_CWORD=$(($# + 1)); _git_pmem; printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["wr"], "write"),
        (["read", "po"], "pool"),
        (["forget", "--id", "po"], "pool"),
        (["write", "a", "--kind", "b"], "bug"),
        (["read", "--js"], "--json"),
        (["read", "x"], r"x\$\(evil\)"),
    ],
)
def test_bash_completion(repo, words, offered):
    repo.put(".ai/memory.md", entry("pool") + entry("x$(evil)"))
    assert repo.run("bash", "-c", BASH, "bash", *words).stdout == f"{offered} \n"


@needs("fish")
@pytest.mark.parametrize("program", ["git pmem", "git-pmem"])
def test_fish_completion(repo, program):
    repo.put(".ai/memory.md", entry("pool"))
    script = f"git pmem completion fish | source; complete -C '{program} read po'"
    assert repo.run("fish", "-c", script).stdout.split() == ["pool"]


ZSH = """
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'autoload compinit; compinit -u -D; eval "$(git pmem completion zsh)"'
zpty -w shell $'git pmem read po\\t'
zpty -w shell exit
zpty -r shell
"""


@needs("zsh")
def test_zsh_completion(repo):
    repo.put(".ai/memory.md", entry("pool", "Reached"))
    assert "Reached" in repo.run("zsh", "-c", ZSH, env={"TERM": "dumb"}).stdout


def test_the_demo_runs(tmp_path):
    output = Folder(tmp_path).run("sh", ROOT / "scripts/demo.sh", env=os.environ).output
    assert "## Project memory" in output
    assert "over the ceiling" in output
    assert "=== Connect an agent ===" in output
