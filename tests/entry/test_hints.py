import pickle
import shlex
from types import SimpleNamespace

import pytest

from git_pmem.entry.hints import Wording, browser_text, command, for_layer

PRIVATE = SimpleNamespace(flag=" --private", is_read_only=False)
SHARED = SimpleNamespace(flag=" --shared org", is_read_only=True)


@pytest.mark.parametrize("word", ["it's", "a b", "$(id)", "`x`", "*.py", "连接池", "", "~", "a\n"])
def test_a_shell_gets_each_word_back(word):
    printed = str(command("write", word, remove_detail=[word, word]))
    options = ["--remove-detail", word] * 2
    assert shlex.split(printed) == ["git", "pmem", "write", word, *options]


def test_an_argument_is_never_taken_for_an_option():
    printed = str(command("forget", "-x", layer=PRIVATE, apply=True))
    assert printed == "git pmem forget --private --apply -- -x"


def test_only_commands_reach_a_layer_and_not_the_text_around_them():
    hint = Wording("did you mean '`git pmem read`'? If not, ", Wording("run ", command("read")))
    expected = "did you mean '`git pmem read`'? If not, run `git pmem read --private`"
    assert for_layer(hint, PRIVATE) == expected


def test_a_shared_memory_is_only_read():
    hint = Wording(command("read"), " ", command("fmt"))
    assert for_layer(hint, SHARED) == "`git pmem read --shared org` `git pmem fmt`"


def test_the_wording_for_a_browser_survives_a_layer_and_a_worker_process():
    hint = Wording("if not, ", Wording("run ", command("read"), in_browser="look under Entries"))
    sent = pickle.loads(pickle.dumps(for_layer(hint, PRIVATE)))
    assert sent == "if not, run `git pmem read --private`"
    assert browser_text(sent) == "if not, look under Entries"
